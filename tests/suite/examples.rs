//! The examples, on every backend.

#[path = "../../examples/low_level.rs"]
mod low_level;
#[path = "../../examples/own_cholesky.rs"]
mod own_cholesky;
#[path = "../../examples/swap_backend.rs"]
mod swap_backend;

use crate::prelude::*;
use crate::routines::assert_cholesky_factor;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: a_users_own_cholesky, two_libraries_in_one_function, one_function_on_any_backend);
    suite.add("examples::low_level", low_level::main);
    suite.add("examples::own_cholesky", own_cholesky::main);
    suite.add("examples::swap_backend", swap_backend::main);
}

fn a_users_own_cholesky<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let a = Dense::positive_definite::<T>(45, 1);
    let mut tiles = a.keep(Uplo::Lower, UNTOUCHED).upload::<T, B>(ctx)?.tiled(10);
    own_cholesky::cholesky(&mut tiles, ctx)?;
    assert_cholesky_factor::<T>(&Dense::of(&tiles, ctx)?, Uplo::Lower, &a);

    let mut indefinite = Dense::diagonal(&[1.0, 1.0, 1.0, -1.0, -1.0]).upload::<T, B>(ctx)?.tiled(2);
    assert_eq!(failure_position(own_cholesky::cholesky(&mut indefinite, ctx)), 3);
    Ok(())
}

fn two_libraries_in_one_function<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, x) = (Dense::random::<T>((60, 5), 1), Dense::random::<T>((5, 2), 2));
    let (on_device, b) = (a.upload::<T, B>(ctx)?, (&a * &x).upload(ctx)?);
    let (solved, report) = ctx.explain(|ctx| low_level::normal_equations(&on_device, &b, ctx));
    assert!((&Dense::of(&solved?, ctx)? - &x).norm() < 60.0 * T::epsilon().to_f64() * x.norm());
    if B::NAME == "cuda" {
        assert!(report.ran(Routine::Gemm, "cublas") && report.ran(Routine::Potrf, "cusolver"), "{report}");
    }
    Ok(())
}

fn one_function_on_any_backend<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let deflection = swap_backend::deflection::<T, B>(5, ctx)?;
    assert_eq!(deflection.len(), 5);
    for (value, exact) in deflection.into_iter().zip([2.5, 4.0, 4.5, 4.0, 2.5]) {
        assert!((value.to_c64() - exact).norm() < 14.0 * exact * T::epsilon().to_f64(), "the condition is 14");
    }
    Ok(())
}
