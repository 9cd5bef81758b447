//! A generalized eigenproblem: the lowest modes of a string, from linear finite elements.

use tileblas::prelude::*;
use tileblas::solvers::{Eigenpairs, Eigenproblem};

/// The lowest `count` solutions of `K·x = λ·M·x` on `n` inner nodes of the unit interval. Mode `k` has `λ ≈ (k·π)²`.
pub fn modes<B: Backend>(n: usize, count: usize, ctx: &ExecutionContext<B>) -> Result<Eigenpairs<f64, B>> {
    let h = 1.0 / (n + 1) as f64;
    let tridiagonal = |bands: [f64; 2]| Matrix::from_fn(n, n, |i, j| *bands.get(i.abs_diff(j)).unwrap_or(&0.0), ctx);
    let (stiffness, mass) = (tridiagonal([2.0 / h, -1.0 / h])?, tridiagonal([4.0 * h / 6.0, h / 6.0])?);
    Eigenproblem::new(&stiffness, Uplo::Lower).with_b(&mass).range(..count).pairs(ctx)
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cpu>::new()?;
    for value in modes(200, 4, &ctx)?.values.to_col_major(&ctx)? {
        println!("frequency {:.4}·π", value.sqrt() / std::f64::consts::PI);
    }
    Ok(())
}
