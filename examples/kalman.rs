//! A square-root Kalman filter. It keeps the covariance as its Cholesky factor, so that it stays positive definite.

use tileblas::prelude::*;
use tileblas::solvers::{Cholesky, Triangular};

/// The state moves as `x ← F·x + G·w`, and is seen as `z = H·x + R·v`. The noises `w` and `v` have unit covariance.
#[allow(missing_docs, reason = "the names are those of the formulas")]
pub struct Model<B: Backend> {
    pub f: Matrix<f64, B>,
    pub g: Matrix<f64, B>,
    pub h: Matrix<f64, B>,
    pub r: Matrix<f64, B>,
}

/// What is known of the state.
pub struct Estimate<B: Backend> {
    /// Its mean.
    pub mean: Matrix<f64, B>,
    /// Its covariance `P = Uᵀ·U`.
    pub covariance: Cholesky<f64, B>,
}

fn times<B: Backend>(
    a: &Matrix<f64, B>,
    op: Op,
    b: &Matrix<f64, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<f64, B>> {
    let mut product = Matrix::zeros(a.rows(), op.shape(b.shape()).1, ctx)?;
    tile::gemm(Op::NoTrans, op, 1.0, a, b, 0.0, &mut product, ctx).map(|()| product)
}

/// The factor of `Aᵀ·A + N·Nᵀ`, without forming it.
fn factor_of_sum<B: Backend>(
    a: Matrix<f64, B>,
    noise: &Matrix<f64, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Cholesky<f64, B>> {
    let mut factor = Cholesky::from_parts(solvers::qr(a, ctx)?.r(ctx)?, Uplo::Upper)?;
    factor.update(noise, ctx).map(|()| factor)
}

/// Moves the estimate one step on, and takes in the measurement `z`, which has no more entries than the state.
pub fn step<B: Backend>(
    model: &Model<B>,
    estimate: Estimate<B>,
    mut z: Matrix<f64, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Estimate<B>> {
    let mut mean = times(&model.f, Op::NoTrans, &estimate.mean, ctx)?;
    let moved = times(&estimate.covariance.to_triangular(ctx)?, Op::Trans, &model.f, ctx)?;
    let mut covariance = factor_of_sum(moved, &model.g, ctx)?;

    // With `H·P·Hᵀ + R·Rᵀ = Sᵀ·S` and `W = P·Hᵀ·S⁻¹`, the mean gains `W·S⁻ᵀ·(z − H·x)` and the covariance loses `W·Wᵀ`.
    let u = covariance.to_triangular(ctx)?;
    let seen = times(&u, Op::Trans, &model.h, ctx)?;
    let mut w = Triangular::new(&u, Uplo::Upper, Diag::NonUnit)?.multiply(Side::Left, Op::Trans, &seen, ctx)?;
    let (s, _) = factor_of_sum(seen, &model.r, ctx)?.into_parts();
    let s = Triangular::new(&s, Uplo::Upper, Diag::NonUnit)?;
    s.solve_in_place(Side::Right, Op::NoTrans, &mut w, ctx)?;
    tile::gemv(Op::NoTrans, -1.0, &model.h, &mean, 1.0, &mut z, ctx)?;
    s.solve_in_place(Side::Left, Op::Trans, &mut z, ctx)?;
    tile::gemv(Op::NoTrans, 1.0, &w, &z, 1.0, &mut mean, ctx)?;
    covariance.downdate(&w, ctx)?;
    Ok(Estimate { mean, covariance })
}

/// Estimates the position and the speed of a body from noisy `positions`, one for each unit of time.
pub fn track<B: Backend>(positions: &[f64], ctx: &ExecutionContext<B>) -> Result<Estimate<B>> {
    let matrix = |rows, data: &[f64]| Matrix::from_row_major(rows, data.len() / rows, data, ctx);
    let (f, g) = (matrix(2, &[1.0, 1.0, 0.0, 1.0])?, matrix(2, &[0.05, 0.1])?);
    let model = Model { f, g, h: matrix(1, &[1.0, 0.0])?, r: matrix(1, &[0.5])? };
    let covariance = solvers::cholesky(matrix(2, &[100.0, 0.0, 0.0, 100.0])?, Uplo::Upper, ctx)?;
    let start = Estimate { mean: Matrix::zeros(2, 1, ctx)?, covariance };
    positions.iter().try_fold(start, |estimate, &z| step(&model, estimate, matrix(1, &[z])?, ctx))
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cpu>::new()?;
    let positions: Vec<_> = (1..=50).map(|t| 2.0 * t as f64 + tileblas::random::element::<f64>(1, t, 0)).collect();
    println!("position and speed: {:.2?}", track(&positions, &ctx)?.mean.to_col_major(&ctx)?);
    Ok(())
}
