//! The lowest modes of a string by LOBPCG, which mixes sparse products with dense calls on one context.

use tileblas::prelude::*;
use tileblas::random;
use tileblas::solvers::Eigenproblem;
use tileblas::sparse::SparseMatrix;

/// The `count` lowest eigenvalues of a Hermitian `A`, whose order is at least three times that.
pub fn lowest<T: Scalar, B: Backend>(
    a: &SparseMatrix<T, B>,
    count: usize,
    tolerance: f64,
    ctx: &ExecutionContext<B>,
) -> Result<Vec<T::Real>> {
    let (n, one, zero, plain) = (a.shape().0, T::one(), T::zero(), Op::NoTrans);
    // The current vectors, their residuals, and the steps that led to them. At first all are random.
    let (mut search, mut image) = (random::general::<T, B>(n, 3 * count, 1, ctx)?, Matrix::zeros(n, 3 * count, ctx)?);
    for _ in 0..10 * n {
        let basis = solvers::qr(&mut search, ctx)?.thin_q(ctx)?;
        sparse::spmm(plain, one, a, &basis, zero, &mut image, ctx)?;
        let mut projected = Matrix::zeros(3 * count, 3 * count, ctx)?;
        tile::gemm(Op::ConjTrans, plain, one, &basis, &image, zero, &mut projected, ctx)?;
        let best = Eigenproblem::new(&projected, Uplo::Lower).range(..count).pairs(ctx)?;

        let [mut vectors, rest] = search.as_tile_mut().split_cols(count);
        let [mut residuals, mut steps] = rest.split_cols(count);
        tile::gemm(plain, plain, one, &basis, &best.vectors, zero, &mut vectors, ctx)?;
        let (new_directions, weights) = (basis.as_tile().slice(.., count..), best.vectors.as_tile().slice(count.., ..));
        tile::gemm(plain, plain, one, &new_directions, &weights, zero, &mut steps, ctx)?;

        let mut values = Matrix::<T, B>::zeros(count, 1, ctx)?;
        tile::convert(Part::Full, &best.values, &mut values, ctx)?;
        tile::lacpy(Part::Full, &vectors, &mut residuals, ctx)?;
        tile::scale_cols(&values, &mut residuals, ctx)?;
        tile::gemm(plain, plain, one, &image, &best.vectors, -one, &mut residuals, ctx)?;
        if tile::lange(Norm::Frobenius, &residuals, ctx)?.to_f64() <= tolerance {
            return best.values.to_col_major(ctx);
        }
    }
    Err(Error::NoConvergence { routine: "lobpcg" })
}

/// The second differences of `n` points between fixed ends.
pub fn string<T: Scalar, B: Backend>(n: usize, ctx: &ExecutionContext<B>) -> Result<SparseMatrix<T, B>> {
    let couplings = (1..n).flat_map(|i| [(i, i - 1, -T::one()), (i - 1, i, -T::one())]);
    SparseMatrix::from_triplets((n, n), &Vec::from_iter(couplings.chain((0..n).map(|i| (i, i, T::from_f64(2.0))))), ctx)
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cpu>::new()?;
    println!("{:.6?}", lowest(&string::<f64, _>(100, &ctx)?, 4, 1e-6, &ctx)?);
    Ok(())
}
