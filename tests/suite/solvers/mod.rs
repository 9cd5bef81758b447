//! The solvers, held to LAPACK's test ratios over hard matrices.

mod cholesky;
mod cholesky_extras;
mod least_squares;
mod lu;
mod mixed;
mod public;
mod qr;
mod spectra;
mod structured;
mod system;

use crate::prelude::*;
use crate::routines::{OPS, SIDES, assert_close, assert_orthonormal, combinations, extreme_scales};

pub fn register(suite: &mut Suite) {
    cholesky::register(suite);
    cholesky_extras::register(suite);
    least_squares::register(suite);
    lu::register(suite);
    mixed::register(suite);
    public::register(suite);
    qr::register(suite);
    spectra::register(suite);
    structured::register(suite);
    system::register(suite);
}

fn epsilon<T: Scalar>() -> f64 {
    T::epsilon().to_f64()
}

/// Square, tall and wide shapes next to the boundaries of tiles, each with its tile size.
fn shapes_around_tiles() -> impl Iterator<Item = ((usize, usize), usize)> {
    let orders = [1, 2, 5, 16].into_iter().flat_map(|nb| [nb - 1, nb, nb + 1, 2 * nb + 1, 3 * nb].map(|n| (n, nb)));
    orders.flat_map(|(n, nb)| [(n, n), (2 * n + 3, n), (n, 2 * n + 3)].map(|shape| (shape, nb)))
}

/// Condition numbers from 1 to `1/ε`.
fn conditions<T: Scalar>() -> [f64; 4] {
    [1.0, epsilon::<T>().powf(-0.5), 0.1 / epsilon::<T>(), 1.0 / epsilon::<T>()]
}

/// Scales within `ε` of overflow and of underflow.
fn edge_scales<T: Scalar>() -> [f64; 2] {
    let small = T::Real::MIN_POSITIVE.to_f64() / epsilon::<T>();
    [small, small.recip()]
}

/// Values that fall from 1 to `1/condition` in equal ratios.
fn geometric(n: usize, condition: f64) -> Vec<f64> {
    (0..n).map(|i| condition.powf(-(i as f64) / (n.max(2) - 1) as f64)).collect()
}

/// A product of random reflectors, real if `T` is.
fn unitary<T: Scalar>(n: usize, seed: u64) -> Dense {
    (0..n as u64).fold(Dense::identity(n), |q, step| {
        let v = Dense::random::<T>((n, 1), 1000 * seed + step);
        &q - &(&(&q * &v) * &v.op(Op::ConjTrans)).scaled(2.0 / v.norm().powi(2))
    })
}

fn with_singular_values<T: Scalar>((m, n): (usize, usize), values: &[f64]) -> Dense {
    let middle =
        Dense::from_fn(m, n, &|i, j| if i == j { values.get(i).map_or(c64::ZERO, c64::from) } else { c64::ZERO });
    (&(&unitary::<T>(m, 1) * &middle) * &unitary::<T>(n, 2)).rounded::<T>()
}

fn with_eigenvalues<T: Scalar>(values: &[f64]) -> Dense {
    let q = unitary::<T>(values.len(), 3);
    (&(&q * &Dense::diagonal(values)) * &q.op(Op::ConjTrans)).hermitian(Uplo::Lower).rounded::<T>()
}

/// One matrix of this shape for each condition number, and a well-conditioned one at each edge of the range.
fn hard_matrices<T: Scalar>(shape: (usize, usize)) -> Vec<Dense> {
    let graded = |condition| with_singular_values::<T>(shape, &geometric(shape.0.min(shape.1), condition));
    let scaled = edge_scales::<T>().map(|scale| graded(4.0).scaled(scale).rounded::<T>());
    conditions::<T>().map(graded).into_iter().chain(scaled).collect()
}

fn one_norm(a: &Dense) -> f64 {
    (0..a.shape().1).map(|j| (0..a.shape().0).map(|i| a[(i, j)].norm()).sum()).fold(0.0, f64::max)
}

/// Asserts that `x` solves a system within a few `ε` of `a·x = b`.
#[track_caller]
fn assert_solves<T: Scalar>(a: &Dense, x: &Dense, b: &Dense) {
    assert_close::<T>(&(a * x), b, a.norm() * x.norm() + b.norm());
}

/// Asserts that an estimate is no lower than the reciprocal condition, and at most ten times too high.
#[track_caller]
fn assert_rcond(estimate: impl RealScalar, a: &Dense, inverse: &Dense) {
    let ratio = estimate.to_f64() * one_norm(a) * one_norm(inverse);
    assert!((0.9..10.0).contains(&ratio), "the estimate {estimate:e} is {ratio} times the truth");
}

fn real_parts<R: RealScalar, B: Backend>(values: &Matrix<R, B>, ctx: &ExecutionContext<B>) -> Result<Vec<f64>> {
    Ok(values.to_col_major(ctx)?.into_iter().map(R::to_f64).collect())
}

fn column(values: &[f64]) -> Dense {
    Dense::from_fn(values.len(), 1, &|i, _| values[i].into())
}

/// A system that is only badly scaled. Its solution is all ones.
fn badly_scaled() -> (Dense, Dense) {
    (Dense::real(&[[1e16, -1e15, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]), column(&[9e15, 1.0, 1.0]))
}

fn one_to_nine() -> Dense {
    Dense::real(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]])
}

/// Powers of two that jump about between `ε²` and `1/ε`.
fn wild_scale<T: Scalar>(i: usize) -> f64 {
    (epsilon::<T>().log2() * ((i * 7 % 10) as f64 / 3.0 - 1.0)).round().exp2()
}

fn large_orders<B: Backend>() -> &'static [usize] {
    match B::NAME {
        "cuda" => &[777, 2501, 9001],
        "cpu" => &[333, 1101],
        _ => &[401],
    }
}

/// `‖A·X − B‖ ≤ √n·ε·‖A‖·‖X‖`, on the device: rounding errors add up like a random walk.
#[track_caller]
fn assert_small_residual<T: Scalar, B: Backend>(
    a: &Matrix<T, B>,
    x: &Matrix<T, B>,
    b: &Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (mut residual, norm) =
        (Matrix::from_tile(b, ctx)?, |a: &_| tile::lange(Norm::Frobenius, a, ctx).map(RealScalar::to_f64));
    tile::gemm(Op::NoTrans, Op::NoTrans, -T::one(), a, x, T::one(), &mut residual, ctx)?;
    let error = norm(&residual)? / (norm(a)? * norm(x)? * epsilon::<T>());
    assert!(error <= (a.rows() as f64).sqrt(), "{a:?} has a backward error of {error} ε");
    Ok(())
}
