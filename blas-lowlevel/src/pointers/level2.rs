//! Matrix-vector products and solves.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `y ← alpha·op(A)·x + beta·y`
///
/// `A` itself is `m` by `n`.
pub unsafe fn gemv<T: Scalar, B: Backend>(
    op: Op,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    x: Ptr<T, B>,
    incx: usize,
    beta: T,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (rows, cols) = op.shape((m, n));
    unpack!(Gemv: input a((m, n), lda), input x((1, cols), incx), output y((1, rows), incy));
    views::gemv(op, alpha, a, x, beta, y, ctx)
}

/// `A ← alpha·x·yᵀ + A`
pub unsafe fn ger<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    alpha: T,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Ger: input x((1, m), incx), input y((1, n), incy), output a((m, n), lda));
    views::ger(Symmetry::Symmetric, alpha, x, y, a, ctx)
}

/// `A ← alpha·x·yᴴ + A`
pub unsafe fn gerc<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    alpha: T,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Gerc: input x((1, m), incx), input y((1, n), incy), output a((m, n), lda));
    views::ger(Symmetry::Hermitian, alpha, x, y, a, ctx)
}

/// `y ← alpha·A·x + beta·y`, for a symmetric `A`.
pub unsafe fn symv<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    x: Ptr<T, B>,
    incx: usize,
    beta: T,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Symv: input a((n, n), lda), input x((1, n), incx), output y((1, n), incy));
    views::symv(Symmetry::Symmetric, uplo, alpha, a, x, beta, y, ctx)
}

/// `y ← alpha·A·x + beta·y`, for a Hermitian `A`.
pub unsafe fn hemv<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    x: Ptr<T, B>,
    incx: usize,
    beta: T,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Hemv: input a((n, n), lda), input x((1, n), incx), output y((1, n), incy));
    views::symv(Symmetry::Hermitian, uplo, alpha, a, x, beta, y, ctx)
}

/// `x ← op(A)·x`, for a triangular `A`.
pub unsafe fn trmv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    x: PtrMut<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Trmv: input a((n, n), lda), output x((1, n), incx));
    views::trmv(uplo, op, diag, a, x, ctx)
}

/// `x ← op(A)⁻¹·x`, for a triangular `A`.
pub unsafe fn trsv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    x: PtrMut<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Trsv: input a((n, n), lda), output x((1, n), incx));
    views::trsv(uplo, op, diag, a, x, ctx)
}
