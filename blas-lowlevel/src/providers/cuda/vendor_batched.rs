//! NVIDIA's batched solves and factorizations, which take arrays of pointers.

use std::ffi::c_int;

use tileblas_handles::{Access, BatchView, Cuda, HostRef};

use crate::COMPOSED;
use crate::prelude::*;
use crate::providers::gpu::Vendor;
use crate::providers::gpu::batched::{LARGEST_BATCH, NOTHING_TO_READ, factor_cholesky, factor_lu, peek};
use crate::providers::gpu::binding::{Aligned, bind, int, names, raw, require_32_bits};
use crate::providers::require;

/// A layer of the `cublas` provider.
pub(crate) struct CublasBatches;

/// A layer of the `cusolver` provider.
pub(crate) struct CusolverBatches;

mod blas {
    use super::*;

    bind! { BLAS;
        fn trsms = names!("trsmBatched"), (side: Side, uplo: Uplo, op: Op, diag: Diag, m: c_int, n: c_int, alpha: *const T,
            a: *mut u64, lda: c_int, b: *mut u64, ldb: c_int, count: c_int);
        fn getrfs = names!("getrfBatched"), (n: c_int, a: *mut u64, lda: c_int, pivots: *mut c_int, info: *mut c_int,
            count: c_int);
    }
}

bind! { SOLVER;
    fn potrfs = names!("potrfBatched"), (uplo: Uplo, n: c_int, a: *mut u64, lda: c_int, info: *mut c_int, count: c_int);
}

fn items_in_a_copy<T: Scalar>(batch: &BatchMut<T, Cuda>) -> usize {
    ((512 << 20) / size_of::<T>() / batch.storage().rows()).max(1)
}

/// Lends `call` the addresses of the items that serve `count` places, and their leading dimension.
fn with_addresses<T: Scalar, A: Access>(
    batch: &BatchView<T, Cuda, A>,
    count: usize,
    ctx: &ExecutionContext<Cuda>,
    call: impl FnOnce(*mut u64, c_int) -> Attempt,
) -> Attempt {
    let (first, apart) = (batch.storage().as_ptr().address(), (batch.stride() * size_of::<T>()) as u64);
    let addresses: Vec<u64> = (0..count as u64).map(|place| first + place * apart).collect();
    ctx.workspace(count, 1, |mut array| {
        array.upload(HostRef::col_major(count, 1, &addresses)?, ctx)?;
        Ok(call(raw(&array).0, int(batch.ld())))
    })?
}

// SAFETY: cuBLAS is given the addresses of the items, with their own shapes, and a handle bound to the context's stream.
// Only a missing symbol declines, which it does for the first piece.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for CublasBatches {
    fn trsm_batched(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: BatchRef<T, Cuda>,
        b: BatchMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(!alpha.is_zero(), NOTHING_TO_READ)?;
        require_32_bits(&[a.item(0), b.as_view().item(0)])?;
        let (m, n, alpha) = (int(b.shape().0), int(b.shape().1), Aligned(alpha));
        b.placed_chunks(LARGEST_BATCH).try_for_each(|(places, b)| {
            let count = b.count();
            with_addresses(&a.serving(places), count, ctx, |a, lda| {
                with_addresses(&b, count, ctx, |b, ldb| unsafe {
                    blas::trsms(ctx, side, uplo, op, diag, m, n, alpha.as_ptr(), a, lda, b, ldb, int(count))
                })
            })
        })
    }

    fn getrf_batched(
        &self,
        a: BatchMut<T, Cuda>,
        pivots: BatchPivotsMut<Cuda>,
        statuses: ViewMut<i32, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(a.shape().0 <= 512, "is slower than a loop for items this large")?;
        require_32_bits(&[a.as_view().item(0)])?;
        let (n, len) = (a.shape().0, items_in_a_copy(&a));
        a.chunks(len).zip(pivots.chunks(len)).zip(statuses.row_chunks(len)).try_for_each(
            |((mut a, mut pivots), mut statuses)| {
                ctx.workspace(a.storage().rows(), a.count(), |mut copy| {
                    copy.copy_from(a.storage().as_view(), ctx)?;
                    let factored =
                        factor_lu(a.reborrow(), pivots.reborrow(), statuses.reborrow(), ctx, |a, rows, info| {
                            let count = a.count();
                            with_addresses(&a, count, ctx, |a, lda| unsafe {
                                blas::getrfs::<T, _>(ctx, int(n), a, lda, rows, info, int(count))
                            })
                        });
                    if factored.is_err() {
                        return Ok(factored);
                    }
                    // It overflows on a subnormal pivot, and may not finish after a zero one, so an item that failed is
                    // factored again by itself.
                    let (found, before) =
                        (peek(statuses.as_view(), ctx)?, BatchView::new(copy.as_view(), (n, n), a.ld())?);
                    let items = a.chunks(1).zip(pivots.chunks(1)).zip(statuses.row_chunks(1)).enumerate();
                    for (place, ((mut item, pivots), status)) in items.filter(|(place, _)| found[*place] != 0) {
                        item.reborrow().item(0).copy_from(before.item(place), ctx)?;
                        COMPOSED.getrf_batched(item, pivots, status, ctx).map_err(Refusal::into_error)?;
                    }
                    Ok(Ok(()))
                })?
            },
        )
    }
}

// SAFETY: as above, for cuSOLVER.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for the call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for CusolverBatches {
    /// It may use the other triangles as workspace, so it gets a copy.
    fn potrf_batched(
        &self,
        uplo: Uplo,
        a: BatchMut<T, Cuda>,
        statuses: ViewMut<i32, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require_32_bits(&[a.as_view().item(0)])?;
        let len = items_in_a_copy(&a);
        a.chunks(len).zip(statuses.row_chunks(len)).try_for_each(|(a, statuses)| {
            factor_cholesky(a, statuses, ctx, |a, info| {
                let (n, ld, count, mut storage) = (a.shape().0, a.ld(), a.count(), a.into_storage());
                let stored =
                    |j: usize| if uplo == Uplo::Lower { j * ld + j..j * ld + n } else { j * ld..j * ld + j + 1 };
                ctx.workspace(storage.rows(), count, |mut copy| {
                    copy.copy_from(storage.as_view(), ctx)?;
                    let factored =
                        with_addresses(&BatchView::new(copy.reborrow(), (n, n), ld)?, count, ctx, |a, lda| unsafe {
                            potrfs::<T, _>(ctx, uplo, int(n), a, lda, info, int(count))
                        });
                    for j in (0..n).filter(|_| factored.is_ok()) {
                        storage.reborrow().slice(stored(j), ..).copy_from(copy.as_view().slice(stored(j), ..), ctx)?;
                    }
                    Ok(factored)
                })?
            })
        })
    }
}
