//! A bank of Kalman filters that share one model, and all take each step at once.

use tileblas::prelude::*;
use tileblas::solvers::batched;

/// The state moves as `x ← F·x + w` and is seen as `z = H·x + v`, with noises of covariance `Q` and `R`.
///
/// Each is a batch of one item, which serves all the filters.
#[allow(missing_docs, reason = "the names are those of the formulas")]
pub struct Model<B: Backend> {
    pub f: Batch<f64, B>,
    pub q: Batch<f64, B>,
    pub h: Batch<f64, B>,
    pub r: Batch<f64, B>,
}

/// What each filter knows of its state.
pub struct Bank<B: Backend> {
    /// The means.
    pub x: Batch<f64, B>,
    /// The covariances.
    pub p: Batch<f64, B>,
}

/// `Aᵢ·op(Bᵢ)`, plus the one item of `offset`.
fn times<B: Backend>(
    a: &Batch<f64, B>,
    op: Op,
    b: &Batch<f64, B>,
    offset: Option<&Batch<f64, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<Batch<f64, B>> {
    let (count, shape) = (a.count().max(b.count()), (a.shape().0, op.shape(b.shape()).1));
    let mut product = Batch::zeros(count, shape, ctx)?;
    tile::gemm_batched(Op::NoTrans, op, 1.0, a, b, 0.0, &mut product, ctx)?;
    if let Some(offset) = offset {
        // As a tile, a batch has an item in each column.
        tile::ger(1.0, offset, &Matrix::from_fn(count, 1, |_, _| 1.0, ctx)?, &mut product, ctx)?;
    }
    Ok(product)
}

/// Moves every filter one step on, and takes in its measurement.
pub fn step<B: Backend>(
    model: &Model<B>,
    bank: &Bank<B>,
    mut z: Batch<f64, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Bank<B>> {
    let (plain, transposed) = (Op::NoTrans, Op::Trans);
    let mut x = times(&model.f, plain, &bank.x, None, ctx)?;
    let mut p = times(&times(&model.f, plain, &bank.p, None, ctx)?, transposed, &model.f, Some(&model.q), ctx)?;

    // With `H·P·Hᵀ + R = L·Lᵀ` and `W = L⁻¹·H·P`, the mean gains `Wᵀ·L⁻¹·(z − H·x)` and the covariance loses `Wᵀ·W`.
    let mut w = times(&model.h, plain, &p, None, ctx)?;
    let s = batched::cholesky(times(&w, transposed, &model.h, Some(&model.r), ctx)?, Uplo::Lower, ctx)?.all()?;
    tile::gemm_batched(plain, plain, -1.0, &model.h, &x, 1.0, &mut z, ctx)?;
    for sides in [&mut w, &mut z] {
        tile::trsm_batched(Side::Left, Uplo::Lower, plain, Diag::NonUnit, 1.0, &s.factors(), sides, ctx)?;
    }
    tile::gemm_batched(transposed, plain, 1.0, &w, &z, 1.0, &mut x, ctx)?;
    tile::gemm_batched(transposed, plain, -1.0, &w, &w, 1.0, &mut p, ctx)?;
    Ok(Bank { x, p })
}

/// The speed of a body along an axis of the plane.
pub fn speed(body: usize, axis: usize) -> f64 {
    3.0 * tileblas::random::element::<f64>(0, body, axis)
}

/// Estimates the positions and the speeds of `count` bodies from their noisy positions at `steps` times.
pub fn track<B: Backend>(count: usize, steps: u64, ctx: &ExecutionContext<B>) -> Result<Bank<B>> {
    let diagonal =
        |count, shape, value: f64| Batch::from_fn(count, shape, |_, i, j| if i == j { value } else { 0.0 }, ctx);
    let f = Batch::from_fn(1, (4, 4), |_, i, j| f64::from(j == i || j == i + 2), ctx)?;
    let model =
        Model { f, q: diagonal(1, (4, 4), 1e-6)?, h: diagonal(1, (2, 4), 1.0)?, r: diagonal(1, (2, 2), 1.0 / 3.0)? };
    let start = Bank { x: Batch::zeros(count, (4, 1), ctx)?, p: diagonal(count, (4, 4), 100.0)? };
    (1..=steps).try_fold(start, |bank, time| {
        let seen = |body, axis, _| time as f64 * speed(body, axis) + tileblas::random::element::<f64>(time, body, axis);
        step(&model, &bank, Batch::from_fn(count, (2, 1), seen, ctx)?, ctx)
    })
}

/// The root mean square of the errors in the speeds.
pub fn error_of<B: Backend>(bank: &Bank<B>, ctx: &ExecutionContext<B>) -> Result<f64> {
    let states = bank.x.to_col_major(ctx)?;
    let squares =
        states.chunks(4).enumerate().flat_map(|(body, x)| [0, 1].map(|axis| (x[2 + axis] - speed(body, axis)).powi(2)));
    Ok((squares.sum::<f64>() / (2 * bank.x.count()) as f64).sqrt())
}

/// Runs the example.
pub fn main() -> Result<()> {
    let (ctx, start) = (ExecutionContext::<Cpu>::new()?, std::time::Instant::now());
    let error = error_of(&track(100_000, 20, &ctx)?, &ctx)?;
    println!("100000 filters took 20 steps in {:.2?}, and know the speeds to {error:.3}", start.elapsed());
    Ok(())
}
