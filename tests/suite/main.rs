//! The tests of the public interface. One body serves every backend, and usually every scalar.

/// Adds generic tests for each backend, after the suite's method for a further need if one is named.
macro_rules! on_every_backend {
    ($suite:ident, $needing:ident: $($test:ident $(::<$scalar:ty>)?),+ $(,)?) => {$(
        let name = test_name!($test $(, $scalar)?);
        $suite.$needing().add_on::<Cpu>(&name, $test::<$($scalar,)? Cpu>);
        $suite.$needing().add_on::<Lazy>(&name, $test::<$($scalar,)? Lazy>);
        $suite.$needing().add_on::<Cuda>(&name, $test::<$($scalar,)? Cuda>);
        #[cfg(feature = "rocm")]
        $suite.$needing().add_on::<Rocm>(&name, $test::<$($scalar,)? Rocm>);
    )+};
    ($suite:ident: $($tests:tt)+) => {
        on_every_backend!($suite, needing_nothing: $($tests)+);
    };
}

/// Adds generic tests for each scalar on each backend.
macro_rules! for_every_scalar {
    ($suite:ident: $($test:ident),+ $(,)?) => {$(
        on_every_backend!($suite: $test::<f32>, $test::<f64>, $test::<c32>, $test::<c64>);
    )+};
}

/// Adds tests that are written for one backend.
macro_rules! on_backend {
    ($suite:ident, $backend:ty: $($test:ident),+ $(,)?) => {$(
        $suite.add_on::<$backend>(&test_name!($test), $test);
    )+};
}

macro_rules! test_name {
    ($test:ident $(, $scalar:ty)?) => {
        [module_path!().trim_start_matches("suite::"), stringify!($test) $(, stringify!($scalar))?].join("::")
    };
}

mod allocations;
mod choice;
#[cfg(feature = "cuda")]
mod cuda;
mod deferred;
mod dynamic;
mod examples;
mod fast_paths;
mod files;
mod join;
mod matrix;
#[cfg(feature = "cuda")]
mod matrix_units;
mod rocm;
mod routines;
mod sharing;
mod solvers;
mod tuning;

mod prelude {
    pub use tileblas::prelude::*;
    pub use tileblas::{Routine, random};
    pub use tileblas_lazy_backend::Lazy;
    pub use tileblas_testkit::{Dense, Framed, Suite, UNTOUCHED, assert_within};

    pub const UPLOS: [Uplo; 2] = [Uplo::Lower, Uplo::Upper];

    /// The position in a failure of Cholesky.
    #[track_caller]
    pub fn failure_position<R>(result: Result<R>) -> usize {
        match result.map(drop) {
            Err(Error::NotPositiveDefinite { position, .. }) => position,
            other => panic!("expected NotPositiveDefinite, got {other:?}"),
        }
    }

    /// The routine and the argument that a refusal names.
    #[track_caller]
    pub fn refused<R>(result: Result<R>) -> (&'static str, &'static str) {
        match result.map(drop) {
            Err(Error::InvalidArgument { routine, argument, .. }) => (routine, argument),
            other => panic!("expected InvalidArgument, got {other:?}"),
        }
    }

    /// Whether `body` panics. The panic's message is printed, as any is.
    pub fn panics<R>(body: impl FnOnce() -> R) -> bool {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err()
    }

    /// Sets every element.
    pub fn fill<B: Backend>(value: f64, a: &mut impl AsTileMut<f64, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        tile::laset(Part::Full, value, value, a, ctx)
    }

    /// `b ← b + a`
    pub fn add<B: Backend>(
        a: &impl AsTile<f64, B>,
        b: &mut impl AsTileMut<f64, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        tile::geadd(Part::Full, Op::NoTrans, 1.0, a, 1.0, b, ctx)
    }

    /// Asserts that every element is `value`.
    #[track_caller]
    pub fn assert_filled<B: Backend>(a: &impl AsTile<f64, B>, value: f64, ctx: &ExecutionContext<B>) {
        let values = a.as_tile().to_col_major(ctx).unwrap();
        assert!(!values.is_empty());
        assert_eq!(values.iter().find(|&&found| found != value), None, "expected {value} everywhere");
    }
}

fn main() {
    let mut suite = prelude::Suite::default();
    allocations::register(&mut suite);
    choice::register(&mut suite);
    #[cfg(feature = "cuda")]
    cuda::register(&mut suite);
    deferred::register(&mut suite);
    dynamic::register(&mut suite);
    examples::register(&mut suite);
    fast_paths::register(&mut suite);
    files::register(&mut suite);
    join::register(&mut suite);
    matrix::register(&mut suite);
    #[cfg(feature = "cuda")]
    matrix_units::register(&mut suite);
    rocm::register(&mut suite);
    routines::register(&mut suite);
    sharing::register(&mut suite);
    solvers::register(&mut suite);
    tuning::register(&mut suite);
    suite.run()
}
