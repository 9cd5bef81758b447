//! LU factors of a batch.

use std::marker::PhantomData;

use tileblas_handles::{BatchRef, c64};
use tileblas_lowlevel::BatchPivots;
use tileblas_tiles::{AsBatch, AsBatchMut, Batch};

use super::{Factored, map_diagonals};
use crate::Determinant;
use crate::prelude::*;

/// The LU factors of a batch of square matrices, held in `M`: a batch that it owns, or a borrowed one.
#[derive(Debug)]
pub struct Lu<T, B: Backend, M = Batch<T, B>> {
    factors: M,
    pivots: BatchPivots<B>,
    scalar: PhantomData<T>,
}

/// Factors each square item in place, with partial pivoting. A singular one counts as failed. It waits.
pub fn lu<T: Scalar, B: Backend, M: AsBatchMut<T, B>>(
    mut a: M,
    ctx: &ExecutionContext<B>,
) -> Result<Factored<Lu<T, B, M>>> {
    let mut pivots = BatchPivots::new(a.as_batch().shape().0, a.as_batch().count(), ctx)?;
    let (failures, nan) = (tile::getrf_batched(&mut a, &mut pivots, ctx)?, T::from_f64(f64::NAN));
    // Dividing by an infinite pivot would give a solution that looks right.
    for (item, _) in failures.items().iter().filter(|(_, error)| matches!(error, Error::NotFinite { .. })) {
        tile::laset(Part::Full, nan, nan, &mut a.as_batch_mut().item(*item).diagonal(), ctx)?;
    }
    Ok(Factored { factors: Lu { factors: a, pivots, scalar: PhantomData }, failures })
}

impl<T: Scalar, B: Backend, M: AsBatch<T, B>> Lu<T, B, M> {
    /// The storage: each `U`, and under it `L` without its diagonal of ones.
    pub fn factors(&self) -> BatchRef<'_, T, B> {
        self.factors.as_batch()
    }

    /// The storage and the pivots.
    pub fn into_parts(self) -> (M, BatchPivots<B>) {
        (self.factors, self.pivots)
    }

    /// `Aᵢ⁻¹·Bᵢ`, with an item for each of `b`. There are as many factors, or one.
    pub fn solve(&self, b: &impl AsBatch<T, B>, ctx: &ExecutionContext<B>) -> Result<Batch<T, B>> {
        let mut x = Batch::from_batch(b, ctx)?;
        self.solve_in_place(&mut x, ctx).map(|()| x)
    }

    /// `Bᵢ ← Aᵢ⁻¹·Bᵢ`
    pub fn solve_in_place(&self, b: &mut impl AsBatchMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        self.solve_in_place_with(Op::NoTrans, b, ctx)
    }

    /// `Bᵢ ← op(Aᵢ)⁻¹·Bᵢ`
    pub fn solve_in_place_with(&self, op: Op, b: &mut impl AsBatchMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        tile::getrs_batched(op, &self.factors, &self.pivots, b, ctx)
    }

    /// Each `Aᵢ⁻¹`.
    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Batch<T, B>> {
        let mut x = Batch::identities(self.factors().count(), self.factors().shape().0, ctx)?;
        self.solve_in_place(&mut x, ctx).map(|()| x)
    }

    /// The sign and the logarithm of each determinant. It waits.
    pub fn determinants(&self, ctx: &ExecutionContext<B>) -> Result<Vec<Determinant<T>>> {
        let rows = self.pivots.view().indices().to_col_major(ctx)?;
        map_diagonals(self.factors(), ctx, |item, diagonal| {
            let swaps = (1..).zip(&rows[item * diagonal.len()..]);
            Determinant::of_diagonal(diagonal, swaps.map(|(step, &row)| if row == step { c64::ONE } else { -c64::ONE }))
        })
    }
}
