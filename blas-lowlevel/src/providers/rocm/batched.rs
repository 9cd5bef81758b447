//! AMD's strided batched solves and factorizations.

use tileblas_handles::Rocm;

use super::rocsolver::require_usable;
use super::sys::{blas, solver};
use crate::prelude::*;
use crate::providers::gpu::batched::{LARGEST_BATCH, NOTHING_TO_READ, factor_cholesky, factor_lu, strided};
use crate::providers::gpu::binding::{Aligned, int, raw};
use crate::providers::require;

/// A layer of the `rocblas` provider.
pub(crate) struct BlasBatches;

/// A layer of the `rocsolver` provider.
pub(crate) struct SolverBatches;

// SAFETY: rocBLAS is given the batches, with their own shapes and strides, and a handle bound to the context's stream.
// Only a missing symbol declines, which it does for the first piece.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Rocm> for BlasBatches {
    fn trsm_batched(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: BatchRef<T, Rocm>,
        b: BatchMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require(!alpha.is_zero(), NOTHING_TO_READ)?;
        let (m, n, alpha) = (int(b.shape().0), int(b.shape().1), Aligned(alpha));
        b.placed_chunks(LARGEST_BATCH).try_for_each(|(places, b)| {
            let ((a, lda, sa), count, (b, ldb, sb)) = (strided(&a.serving(places)), int(b.count()), strided(&b));
            unsafe { blas::trsms(ctx, side, uplo, op, diag, m, n, alpha.as_ptr(), a, lda, sa, b, ldb, sb, count) }
        })
    }
}

// SAFETY: as above, for rocSOLVER.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Rocm> for SolverBatches {
    fn potrf_batched(
        &self,
        uplo: Uplo,
        a: BatchMut<T, Rocm>,
        statuses: ViewMut<i32, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable::<T>(&[])?;
        factor_cholesky(a, statuses, ctx, |a, info| {
            let (first, lda, stride) = strided(&a);
            unsafe { solver::potrfs(ctx, uplo, int(a.shape().0), first, lda, stride, info, int(a.count())) }
        })
    }

    fn getrf_batched(
        &self,
        a: BatchMut<T, Rocm>,
        pivots: BatchPivotsMut<Rocm>,
        statuses: ViewMut<i32, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable::<T>(&[])?;
        factor_lu(a, pivots, statuses, ctx, |a, rows, info| {
            let (n, (first, lda, stride)) = (int(a.shape().0), strided(&a));
            unsafe { solver::getrfs(ctx, n, n, first, lda, stride, rows, n.into(), info, int(a.count())) }
        })
    }

    fn getrs_batched(
        &self,
        op: Op,
        a: BatchRef<T, Rocm>,
        pivots: BatchPivotsRef<Rocm>,
        b: BatchMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable::<T>(&[])?;
        let (n, sides) = (int(b.shape().0), int(b.shape().1));
        b.placed_chunks(LARGEST_BATCH).try_for_each(|(places, b)| {
            let (rows, apart) = raw(&pivots.indices().col(places.start.min(a.count() - 1)));
            let apart = if a.count() == 1 { 0 } else { i64::from(apart) };
            let ((a, lda, sa), count, (b, ldb, sb)) = (strided(&a.serving(places)), int(b.count()), strided(&b));
            unsafe { solver::getrss(ctx, op, n, sides, a, lda, sa, rows, apart, b, ldb, sb, count) }
        })
    }
}
