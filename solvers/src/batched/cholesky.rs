//! Cholesky factors of a batch.

use std::marker::PhantomData;

use tileblas_handles::BatchRef;
use tileblas_tiles::{AsBatch, AsBatchMut, Batch};

use super::{Factored, map_diagonals};
use crate::cholesky::factor_ops;
use crate::prelude::*;

/// The Cholesky factors of a batch, held in `M`: a batch that it owns, or a borrowed one.
#[derive(Debug)]
pub struct Cholesky<T, B: Backend, M = Batch<T, B>> {
    factors: M,
    uplo: Uplo,
    scalar_and_backend: PhantomData<(T, B)>,
}

/// Factors each Hermitian positive definite item in place, from its named triangle. It waits.
pub fn cholesky<T: Scalar, B: Backend, M: AsBatchMut<T, B>>(
    mut a: M,
    uplo: Uplo,
    ctx: &ExecutionContext<B>,
) -> Result<Factored<Cholesky<T, B, M>>> {
    let (failures, nan) = (tile::potrf_batched(uplo, &mut a, ctx)?, T::from_f64(f64::NAN));
    // What is left of a failed item could give a solution that looks right.
    for &(item, _) in failures.items() {
        tile::laset(Part::Full, nan, nan, &mut a.as_batch_mut().item(item).diagonal(), ctx)?;
    }
    Ok(Factored { factors: Cholesky { factors: a, uplo, scalar_and_backend: PhantomData }, failures })
}

impl<T: Scalar, B: Backend, M: AsBatch<T, B>> Cholesky<T, B, M> {
    /// The storage. The other triangles are as they were.
    pub fn factors(&self) -> BatchRef<'_, T, B> {
        self.factors.as_batch()
    }

    /// The storage, and the triangle of each item that holds its factor.
    pub fn into_parts(self) -> (M, Uplo) {
        (self.factors, self.uplo)
    }

    /// `Aᵢ⁻¹·Bᵢ`, with an item for each of `b`. There are as many factors, or one.
    pub fn solve(&self, b: &impl AsBatch<T, B>, ctx: &ExecutionContext<B>) -> Result<Batch<T, B>> {
        let mut x = Batch::from_batch(b, ctx)?;
        self.solve_in_place(&mut x, ctx).map(|()| x)
    }

    /// `Bᵢ ← Aᵢ⁻¹·Bᵢ`
    pub fn solve_in_place(&self, b: &mut impl AsBatchMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let solve = |op| tile::trsm_batched(Side::Left, self.uplo, op, Diag::NonUnit, T::one(), &self.factors, b, ctx);
        factor_ops(self.uplo).into_iter().try_for_each(solve)
    }

    /// Each `Aᵢ⁻¹`, with both triangles.
    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Batch<T, B>> {
        let mut x = Batch::identities(self.factors().count(), self.factors().shape().0, ctx)?;
        self.solve_in_place(&mut x, ctx).map(|()| x)
    }

    /// The natural logarithm of each determinant: NaN for an item that failed. It waits.
    pub fn logdets(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T::Real>> {
        map_diagonals(self.factors(), ctx, |_, diagonal| crate::cholesky::logdet_of(diagonal))
    }
}
