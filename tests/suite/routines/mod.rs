//! Every routine, with every flag, on every provider, against the plain reference.

mod arguments;
mod batched;
mod cholesky;
mod eigen;
mod elementwise;
mod every_call;
mod level1;
mod level2;
mod level3;
mod lu;
mod properties;
mod providers;
mod qr;
mod reductions;
mod sparse;

pub use cholesky::assert_cholesky_factor;
pub use level1::extreme_scales;
pub use level3::triangle;
pub use lu::assert_lu_factor;
use providers::on_each_provider;
pub use qr::nearly_diagonal;

use crate::prelude::*;

pub const OPS: [Op; 3] = [Op::NoTrans, Op::Trans, Op::ConjTrans];
const PARTS: [Part; 3] = [Part::Full, Part::Lower, Part::Upper];
pub const SIDES: [Side; 2] = [Side::Left, Side::Right];
pub const DIAGS: [Diag; 2] = [Diag::NonUnit, Diag::Unit];

pub fn register(suite: &mut Suite) {
    arguments::register(suite);
    batched::register(suite);
    cholesky::register(suite);
    eigen::register(suite);
    elementwise::register(suite);
    every_call::register(suite);
    level1::register(suite);
    level2::register(suite);
    level3::register(suite);
    lu::register(suite);
    properties::register(suite);
    providers::register(suite);
    qr::register(suite);
    reductions::register(suite);
    sparse::register(suite);
}

/// A vector in a frame, as a column or as a row, whose elements are then far apart.
fn vector<T: Scalar, B: Backend>(column: &Dense, is_row: bool, ctx: &ExecutionContext<B>) -> Result<Framed<T, B>> {
    Framed::new(&column.op(if is_row { Op::Trans } else { Op::NoTrans }), ctx)
}

/// The elements of a vector, as a column.
#[track_caller]
fn elements<T: Scalar, B: Backend>(vector: &Framed<T, B>, ctx: &ExecutionContext<B>) -> Result<Dense> {
    let values = vector.values(ctx)?;
    Ok(Dense::from_fn(values.values().len(), 1, &|i, _| values.values()[i]))
}

/// An output that must be written, and not read.
fn blank<T: Scalar, B: Backend>(shape: (usize, usize), ctx: &ExecutionContext<B>) -> Result<Framed<T, B>> {
    Framed::new(&Dense::filled(shape, UNTOUCHED), ctx)
}

/// Asserts `‖actual − expected‖ ≤ 10·n·ε·scale`: the form of the bounds for orthogonal transformations. LAPACK's own
/// tests allow 30.
#[track_caller]
pub fn assert_close<T: Scalar>(actual: &Dense, expected: &Dense, scale: f64) {
    let (error, n) = ((actual - expected).norm(), actual.shape().0.max(actual.shape().1));
    assert!(
        error <= 10.0 * n as f64 * T::epsilon().to_f64() * scale,
        "{:?} is off by {error:e} at a scale of {scale:e}",
        actual.shape()
    );
}

#[track_caller]
pub fn assert_orthonormal<T: Scalar>(q: &Dense) {
    let (rows, cols) = q.shape();
    assert_close::<T>(&(&q.op(Op::ConjTrans) * q), &Dense::identity(cols), (rows as f64 / cols.max(1) as f64).max(1.0));
}

/// `a·x` on the left, or `x·a` on the right.
pub fn apply(side: Side, a: &Dense, x: &Dense) -> Dense {
    if side == Side::Left { a * x } else { x * a }
}

/// The matrix that one triangle stands for.
fn symmetric(a: &Dense, uplo: Uplo, is_hermitian: bool) -> Dense {
    if is_hermitian {
        a.hermitian(uplo)
    } else {
        a.map(&|i, j, value| if (uplo == Uplo::Lower) == (i > j) { value } else { a[(j, i)] })
    }
}

/// Pairs of `alpha` and `beta`, with each special value. They are exact in every scalar.
fn scalings<T: Scalar>() -> [(T, T); 5] {
    let (general, other) = (T::from_c64(c64::new(0.75, -0.5)), T::from_c64(c64::new(-1.25, 0.25)));
    [(general, other), (-T::one(), T::one()), (general, T::zero()), (T::zero(), other), (T::zero(), T::zero())]
}

/// `values`, or NaN if its `weight` of zero means that it must not be read.
fn unless_unread<T: Scalar>(values: &Dense, weight: T) -> Dense {
    if weight.is_zero() { Dense::filled(values.shape(), UNTOUCHED) } else { values.clone() }
}

/// `alpha·x + beta·y`
fn combine<T: Scalar>(alpha: T, x: &Dense, beta: T, y: &Dense) -> Dense {
    &x.scaled(alpha.to_c64()) + &y.scaled(beta.to_c64())
}

/// `|alpha|·|x| + |beta|·|y|`
fn magnitude<T: Scalar>(alpha: T, x: &Dense, beta: T, y: &Dense) -> Dense {
    combine(alpha.abs().to_f64(), &x.abs(), beta.abs().to_f64(), &y.abs())
}

/// Every way to take one item from each list.
macro_rules! combinations {
    ($first:expr, $second:expr) => {
        $first.into_iter().flat_map(|a| $second.into_iter().map(move |b| (a, b)))
    };
    ($first:expr, $second:expr, $third:expr) => {
        combinations!(combinations!($first, $second), $third).map(|((a, b), c)| (a, b, c))
    };
    ($first:expr, $second:expr, $third:expr, $fourth:expr) => {
        combinations!(combinations!($first, $second, $third), $fourth).map(|((a, b, c), d)| (a, b, c, d))
    };
}
pub(crate) use combinations;
