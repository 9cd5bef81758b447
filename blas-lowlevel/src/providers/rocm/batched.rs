//! AMD's strided batched routines. Their statuses miss NaN and infinities, so the host completes them, which waits.

use std::ffi::c_int;

use tileblas_handles::{Access, BatchView, HostRef, Rocm};

use super::reductions::{LARGEST_BATCH, peek};
use super::rocsolver::require_usable;
use super::sys::{blas, solver};
use crate::prelude::*;
use crate::providers::gpu::binding::{Aligned, int, raw};
use crate::providers::gpu::blas::gemms;
use crate::providers::require;
use crate::views;

/// A layer of the `rocblas` provider.
pub(crate) struct BlasBatches;

/// A layer of the `rocsolver` provider.
pub(crate) struct SolverBatches;

const NOTHING_TO_READ: &str = "leaves a call that must not read its inputs to a loop";

/// The first item, its leading dimension and the stride.
fn strided<T: Scalar, A: Access>(batch: &BatchView<T, Rocm, A>) -> (*mut T, c_int, i64) {
    (raw(batch.storage()).0, int(batch.ld()), batch.stride() as i64)
}

// SAFETY: rocBLAS is given the batches, with their own shapes and strides, and a handle bound to the context's stream.
// Only a missing symbol declines, which it does for the first piece.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Rocm> for BlasBatches {
    fn gemm_batched(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: BatchRef<T, Rocm>,
        b: BatchRef<T, Rocm>,
        beta: T,
        c: BatchMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        let (m, n, k) = (int(c.shape().0), int(c.shape().1), int(op_a.shape(a.shape()).1));
        require(k > 0 && !alpha.is_zero(), NOTHING_TO_READ)?;
        let (alpha, beta) = (Aligned(alpha), Aligned(beta));
        c.placed_chunks(LARGEST_BATCH).try_for_each(|(places, c)| {
            let ((a, lda, sa), (b, ldb, sb)) = (strided(&a.serving(places.clone())), strided(&b.serving(places)));
            let (count, (c, ldc, sc), alpha, beta) = (int(c.count()), strided(&c), alpha.as_ptr(), beta.as_ptr());
            unsafe { gemms(ctx, op_a, op_b, m, n, k, alpha, a, lda, sa, b, ldb, sb, beta, c, ldc, sc, count) }
        })
    }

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

// SAFETY: as above, for rocSOLVER. Its pivots are brought into range before they become ours.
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
        let n = a.shape().0;
        a.chunks(LARGEST_BATCH).zip(statuses.row_chunks(LARGEST_BATCH)).try_for_each(|(a, statuses)| {
            let ((first, lda, stride), count) = (strided(&a), a.count());
            unsafe { solver::potrfs(ctx, uplo, int(n), first, lda, stride, raw(&statuses).0, int(count)) }?;
            let diagonals = ctx.workspace(n, count, |mut diagonals| {
                (0..n).try_for_each(|i| diagonals.reborrow().row(i).copy_from(a.as_view().across(i, i), ctx))?;
                peek(diagonals.as_view(), ctx)
            })?;
            Ok(amend(statuses, ctx, |item, info| {
                let not_finite = diagonals[item * n..][..n].iter().position(|pivot| !pivot.is_finite());
                not_finite
                    .map(|place| place as i32 + 1)
                    .into_iter()
                    .chain((info > 0).then_some(info))
                    .min()
                    .unwrap_or(0)
            })?)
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
        let (n, plain) = (a.shape().0, Op::NoTrans);
        let pieces = a.chunks(LARGEST_BATCH).zip(pivots.chunks(LARGEST_BATCH)).zip(statuses.row_chunks(LARGEST_BATCH));
        { pieces }.try_for_each(|((a, pivots), statuses)| {
            let ((first, lda, stride), count, info) = (strided(&a), a.count(), raw(&statuses).0);
            let mut rows = ctx.workspace::<c_int, _>(n, count, |found| {
                let (rows, apart) = (raw(&found).0, found.ld() as i64);
                let factored =
                    unsafe { solver::getrfs(ctx, int(n), int(n), first, lda, stride, rows, apart, info, int(count)) };
                Ok(factored.and_then(|()| Ok(peek(found.as_view(), ctx)?)))
            })??;
            rows.iter_mut().for_each(|row| *row = (*row).clamp(1, int(n)));
            unsafe { pivots.into_raw() }.upload(HostRef::col_major(n, count, &rows)?, ctx)?;
            // Zeros times a factor are zeros, unless it holds NaN or an infinity.
            let products = ctx.workspace(n, count + 1, |both| {
                let [mut zeros, mut products] = both.split_cols(1);
                views::clear(zeros.reborrow(), ctx)?;
                let (zeros, into) =
                    (BatchView::new(zeros.as_view(), (n, 1), n)?, BatchView::new(products.reborrow(), (n, 1), n)?);
                views::gemm_batched(Op::Trans, plain, T::one(), a.as_view(), zeros, T::zero(), into, ctx)?;
                peek(products.as_view(), ctx)
            })?;
            Ok(amend(
                statuses,
                ctx,
                |item, info| if products[item * n..][..n].iter().all(T::is_zero) { info.max(0) } else { -1 },
            )?)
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

/// Replaces each item's `info` by what `status` makes of its place and of that.
fn amend(
    mut statuses: ViewMut<i32, Rocm>,
    ctx: &ExecutionContext<Rocm>,
    status: impl Fn(usize, i32) -> i32,
) -> Result<()> {
    let amended: Vec<_> =
        peek(statuses.as_view(), ctx)?.into_iter().enumerate().map(|(item, info)| status(item, info)).collect();
    statuses.upload(HostRef::col_major(amended.len(), 1, &amended)?, ctx)
}
