//! The likelihood of a Gaussian process, and its gradient. No matrix leaves the device.

use tileblas::prelude::*;

/// The log marginal likelihood of the observations `y` under the kernel matrix `K`, and its derivative along `dK`:
/// `−½·(yᵀ·α + log det K + n·log 2π)` and `½·⟨α·αᵀ − K⁻¹, dK⟩`, where `α = K⁻¹·y`.
pub fn likelihood<B: Backend>(
    k: &Matrix<f64, B>,
    dk: &Matrix<f64, B>,
    y: &Matrix<f64, B>,
    ctx: &ExecutionContext<B>,
) -> Result<(f64, f64)> {
    let (factor, _jitter) = solvers::cholesky_with_jitter(k, Uplo::Lower, 1e-6, ctx)?;
    let alpha = factor.solve(y, ctx)?;
    let constant = y.rows() as f64 * std::f64::consts::TAU.ln();
    let value = -0.5 * (tile::dot(y, &alpha, ctx)? + factor.logdet(ctx)? + constant);

    let mut weights = factor.inverse(ctx)?;
    tile::ger(-1.0, &alpha, &alpha, &mut weights, ctx)?;
    Ok((value, -0.5 * tile::inner(&weights, dk, ctx)?))
}

/// The same for samples of a sine, under a squared-exponential kernel with noise. The derivative is by its `length`.
pub fn likelihood_of_length<B: Backend>(length: f64, ctx: &ExecutionContext<B>) -> Result<(f64, f64)> {
    let (n, x) = (200, |i: usize| i as f64 / 20.0);
    let distance = |i, j| ((x(i) - x(j)) / length).powi(2);
    let kernel = |i, j| (-0.5 * distance(i, j)).exp();
    let k = Matrix::from_fn(n, n, |i, j| kernel(i, j) + if i == j { 0.01 } else { 0.0 }, ctx)?;
    let dk = Matrix::from_fn(n, n, |i, j| kernel(i, j) * distance(i, j) / length, ctx)?;
    let y = Matrix::from_fn(n, 1, |i, _| x(i).sin() + 0.17 * tileblas::random::element::<f64>(1, i, 0), ctx)?;
    likelihood(&k, &dk, &y, ctx)
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cpu>::new()?;
    for length in [0.5, 1.0, 2.0, 4.0] {
        let (value, slope) = likelihood_of_length(length, &ctx)?;
        println!("length {length:3}: log likelihood {value:8.2}, slope {slope:7.2}");
    }
    Ok(())
}
