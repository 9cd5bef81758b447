//! The routines on batches. An input has as many items as the output, or one that serves them all.

use tileblas_handles::Error;
use tileblas_lowlevel::BatchPivots;

use super::prelude::*;
use crate::{AsBatch, AsBatchMut, Failures};

/// `Cᵢ ← alpha·op(Aᵢ)·op(Bᵢ) + beta·Cᵢ`, with the shapes of [`gemm`](super::gemm).
///
/// `a` and `b` each have as many items as `c`, or one that serves them all.
pub fn gemm_batched<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: &impl AsBatch<T, B>,
    b: &impl AsBatch<T, B>,
    beta: T,
    c: &mut impl AsBatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gemm_batched(op_a, op_b, alpha, a.as_batch(), b.as_batch(), beta, c.as_batch_mut(), ctx)
}

/// `Bᵢ ← alpha·op(Aᵢ)⁻¹·Bᵢ` or `Bᵢ ← alpha·Bᵢ·op(Aᵢ)⁻¹`, with the shapes of [`trsm`](super::trsm).
///
/// `a` has as many items as `b`, or one that serves them all.
pub fn trsm_batched<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: &impl AsBatch<T, B>,
    b: &mut impl AsBatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trsm_batched(side, uplo, op, diag, alpha, a.as_batch(), b.as_batch_mut(), ctx)
}

/// [`potrf`](super::potrf) of each item. One that fails does not disturb the others. It waits, and returns those.
pub fn potrf_batched<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: &mut impl AsBatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Failures> {
    ctx.workspace(a.as_batch().count(), 1, |mut statuses| {
        views::potrf_batched(uplo, a.as_batch_mut(), statuses.reborrow(), ctx)?;
        let describe = |status: i32| Error::NotPositiveDefinite { routine: "potrf", position: status as usize - 1 };
        Failures::read(statuses.as_view(), describe, ctx)
    })
}

/// [`getrf`](super::getrf) of each square item. One that fails does not disturb the others. It waits, and returns those.
pub fn getrf_batched<T: Scalar, B: Backend>(
    a: &mut impl AsBatchMut<T, B>,
    pivots: &mut BatchPivots<B>,
    ctx: &ExecutionContext<B>,
) -> Result<Failures> {
    ctx.workspace(a.as_batch().count(), 1, |mut statuses| {
        views::getrf_batched(a.as_batch_mut(), pivots.view_mut(), statuses.reborrow(), ctx)?;
        let describe = |status: i32| match usize::try_from(status - 1) {
            Ok(position) => Error::Singular { routine: "getrf", position },
            Err(_) => Error::NotFinite { routine: "getrf" },
        };
        Failures::read(statuses.as_view(), describe, ctx)
    })
}

/// `Bᵢ ← op(Aᵢ)⁻¹·Bᵢ`, where `a` and the pivots come from [`getrf_batched`].
///
/// `a` has as many items as `b`, or one that serves them all.
pub fn getrs_batched<T: Scalar, B: Backend>(
    op: Op,
    a: &impl AsBatch<T, B>,
    pivots: &BatchPivots<B>,
    b: &mut impl AsBatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrs_batched(op, a.as_batch(), pivots.view(), b.as_batch_mut(), ctx)
}
