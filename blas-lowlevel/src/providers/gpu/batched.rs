//! What the vendors' batched routines share. Their statuses miss NaN and infinities, so the host completes them, which waits.

use std::ffi::c_int;

use tileblas_handles::{Access, BatchView, Element, HostRef};

use super::Vendor;
use super::binding::{Aligned, int, raw};
use super::blas::gemms;
use crate::prelude::*;
use crate::providers::require;
use crate::views;

/// A layer of the BLAS providers.
pub(crate) struct BatchedProducts;

/// The most items in one batched call: the limit of a launch grid.
pub const LARGEST_BATCH: usize = 65535;

pub const NOTHING_TO_READ: &str = "leaves a call that must not read its inputs to a loop";

/// A block's values, in a scope of its own, so that the copy does not stop at an earlier deferred failure.
pub fn peek<E: Element, V: Vendor>(block: View<E, V>, ctx: &ExecutionContext<V>) -> Result<Vec<E>> {
    ctx.deferred(|ctx| block.to_col_major(ctx))
}

/// The first item, its leading dimension and the stride.
pub fn strided<T: Scalar, V: Vendor, A: Access>(batch: &BatchView<T, V, A>) -> (*mut T, c_int, i64) {
    (raw(batch.storage()).0, int(batch.ld()), batch.stride() as i64)
}

// SAFETY: the library is given the batches, with their own shapes and strides, and a handle bound to the context's stream.
// Only a missing symbol declines, which it does for the first piece.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for the call")]
unsafe impl<T: Scalar, V: Vendor> Routines<T, V> for BatchedProducts {
    fn gemm_batched(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: BatchRef<T, V>,
        b: BatchRef<T, V>,
        beta: T,
        c: BatchMut<T, V>,
        ctx: &ExecutionContext<V>,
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
}

/// Runs `factor` on each piece of a batch, with room for its `info`s.
pub fn factor_cholesky<T: Scalar, V: Vendor>(
    a: BatchMut<T, V>,
    statuses: ViewMut<i32, V>,
    ctx: &ExecutionContext<V>,
    factor: impl Fn(BatchMut<T, V>, *mut c_int) -> Attempt,
) -> Attempt {
    let n = a.shape().0;
    a.chunks(LARGEST_BATCH).zip(statuses.row_chunks(LARGEST_BATCH)).try_for_each(|(mut a, statuses)| {
        factor(a.reborrow(), raw(&statuses).0)?;
        let diagonals = ctx.workspace(n, a.count(), |mut diagonals| {
            (0..n).try_for_each(|i| diagonals.reborrow().row(i).copy_from(a.as_view().across(i, i), ctx))?;
            peek(diagonals.as_view(), ctx)
        })?;
        Ok(amend(statuses, ctx, |item, info| {
            let not_finite = diagonals[item * n..][..n].iter().position(|pivot| !pivot.is_finite());
            not_finite.map(|place| place as i32 + 1).into_iter().chain((info > 0).then_some(info)).min().unwrap_or(0)
        })?)
    })
}

/// The same with room for the pivots too, which are contiguous. They are brought into range before they become ours.
pub fn factor_lu<T: Scalar, V: Vendor>(
    a: BatchMut<T, V>,
    pivots: BatchPivotsMut<V>,
    statuses: ViewMut<i32, V>,
    ctx: &ExecutionContext<V>,
    factor: impl Fn(BatchMut<T, V>, *mut c_int, *mut c_int) -> Attempt,
) -> Attempt {
    let (n, plain) = (a.shape().0, Op::NoTrans);
    let pieces = a.chunks(LARGEST_BATCH).zip(pivots.chunks(LARGEST_BATCH)).zip(statuses.row_chunks(LARGEST_BATCH));
    { pieces }.try_for_each(|((mut a, pivots), statuses)| {
        let count = a.count();
        let mut rows = ctx.workspace::<c_int, _>(n * count, 1, |found| {
            Ok(factor(a.reborrow(), raw(&found).0, raw(&statuses).0).and_then(|()| Ok(peek(found.as_view(), ctx)?)))
        })??;
        rows.iter_mut().for_each(|row| *row = (*row).clamp(1, int(n)));
        // SAFETY: they are in range.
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

/// Replaces each item's `info` by what `status` makes of its place and of that.
fn amend<V: Vendor>(
    mut statuses: ViewMut<i32, V>,
    ctx: &ExecutionContext<V>,
    status: impl Fn(usize, i32) -> i32,
) -> Result<()> {
    let amended: Vec<_> =
        peek(statuses.as_view(), ctx)?.into_iter().enumerate().map(|(item, info)| status(item, info)).collect();
    statuses.upload(HostRef::col_major(amended.len(), 1, &amended)?, ctx)
}
