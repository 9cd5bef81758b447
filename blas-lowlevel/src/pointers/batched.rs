//! The routines on `count` matrices that lie a stride apart. An input's stride may be zero.

use tileblas_handles::{BatchView, Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::{BatchPivotsView, views};

/// Shadows each pointer with a batch, as `unpack!` does with a view.
macro_rules! unpack_batch {
    ($routine:ident, $count:ident: $($kind:ident $pointer:ident($shape:expr, $ld:ident, $stride:ident)),+) => {$(
        let too_close = |_| Routine::$routine.invalid(stringify!($ld), format_args!("{} does not fit the shape", $ld));
        let len = BatchRef::<T, B>::item_len($shape, $ld).map_err(too_close)?;
        let is_lone = $count <= 1 || ($stride == 0 && stringify!($kind) == "input");
        let (items, $stride) = if is_lone { ($count.min(1), len) } else { ($count, $stride) };
        unpack!($routine: $kind $pointer((len, items), $stride));
        let $pointer = BatchView::new($pointer, $shape, $ld)?;
    )+};
}

/// `Cᵢ ← alpha·op(Aᵢ)·op(Bᵢ) + beta·Cᵢ`
pub unsafe fn gemm_batched<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    m: usize,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    stride_a: usize,
    b: Ptr<T, B>,
    ldb: usize,
    stride_b: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    stride_c: usize,
    count: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack_batch!(GemmBatched, count: input a(op_a.shape((m, k)), lda, stride_a));
    unpack_batch!(GemmBatched, count: input b(op_b.shape((k, n)), ldb, stride_b), output c((m, n), ldc, stride_c));
    views::gemm_batched(op_a, op_b, alpha, a, b, beta, c, ctx)
}

/// `Bᵢ ← alpha·op(Aᵢ)⁻¹·Bᵢ` or `Bᵢ ← alpha·Bᵢ·op(Aᵢ)⁻¹`
pub unsafe fn trsm_batched<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    stride_a: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    stride_b: usize,
    count: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack_batch!(TrsmBatched, count: input a((order, order), lda, stride_a), output b((m, n), ldb, stride_b));
    views::trsm_batched(side, uplo, op, diag, alpha, a, b, ctx)
}

/// The Cholesky factorization of each item. Its status is 0, or the place of its first bad pivot, counted from 1.
pub unsafe fn potrf_batched<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    stride_a: usize,
    statuses: PtrMut<i32, B>,
    count: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack_batch!(PotrfBatched, count: output a((n, n), lda, stride_a));
    unpack!(PotrfBatched: output statuses((count, 1)));
    views::potrf_batched(uplo, a, statuses, ctx)
}

/// The LU factorization of each item. `ipiv` gets `n` rows for each, counted from 1. Its status is −1 if the factor is
/// not finite, else the place of its first zero pivot, counted from 1, else 0.
pub unsafe fn getrf_batched<T: Scalar, B: Backend>(
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    stride_a: usize,
    ipiv: PtrMut<i32, B>,
    statuses: PtrMut<i32, B>,
    count: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack_batch!(GetrfBatched, count: output a((n, n), lda, stride_a));
    unpack!(GetrfBatched: output ipiv((n, count)), output statuses((count, 1)));
    // SAFETY: they are only written.
    views::getrf_batched(a, unsafe { BatchPivotsView::from_raw(ipiv) }, statuses, ctx)
}

/// `Bᵢ ← op(Aᵢ)⁻¹·Bᵢ`, where `a` and the pivots come from [`getrf_batched`].
///
/// For each item of `a`, `ipiv` must hold `n` rows between 1 and `n`.
pub unsafe fn getrs_batched<T: Scalar, B: Backend>(
    op: Op,
    n: usize,
    nrhs: usize,
    a: Ptr<T, B>,
    lda: usize,
    stride_a: usize,
    ipiv: Ptr<i32, B>,
    b: PtrMut<T, B>,
    ldb: usize,
    stride_b: usize,
    count: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack_batch!(GetrsBatched, count: input a((n, n), lda, stride_a), output b((n, nrhs), ldb, stride_b));
    unpack!(GetrsBatched: input ipiv((n, a.count())));
    // SAFETY: the caller vouches for the pivots.
    views::getrs_batched(op, a, unsafe { BatchPivotsView::from_raw(ipiv) }, b, ctx)
}
