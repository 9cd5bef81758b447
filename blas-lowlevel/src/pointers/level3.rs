//! Matrix-matrix products and solves.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `C ← alpha·op(A)·op(B) + beta·C`
pub unsafe fn gemm<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    m: usize,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Gemm: input a(op_a.shape((m, k)), lda), input b(op_b.shape((k, n)), ldb), output c((m, n), ldc));
    views::gemm(op_a, op_b, alpha, a, b, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(B) + beta·C` on one triangle of `C`.
pub unsafe fn gemmt<T: Scalar, B: Backend>(
    uplo: Uplo,
    op_a: Op,
    op_b: Op,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Gemmt: input a(op_a.shape((n, k)), lda), input b(op_b.shape((k, n)), ldb), output c((n, n), ldc));
    views::gemmt(uplo, op_a, op_b, alpha, a, b, beta, c, ctx)
}

/// `C ← alpha·A·B + beta·C` on the left, or `C ← alpha·B·A + beta·C` on the right, for a symmetric `A`.
pub unsafe fn symm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Symm: input a((order, order), lda), input b((m, n), ldb), output c((m, n), ldc));
    views::symm(Symmetry::Symmetric, side, uplo, alpha, a, b, beta, c, ctx)
}

/// `C ← alpha·A·B + beta·C` on the left, or `C ← alpha·B·A + beta·C` on the right, for a Hermitian `A`.
pub unsafe fn hemm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Hemm: input a((order, order), lda), input b((m, n), ldb), output c((m, n), ldc));
    views::symm(Symmetry::Hermitian, side, uplo, alpha, a, b, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(A)ᵀ + beta·C` on one triangle of `C`.
pub unsafe fn syrk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Syrk: input a(op.shape((n, k)), lda), output c((n, n), ldc));
    views::rank_k(Symmetry::Symmetric, uplo, op, alpha, a, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(A)ᴴ + beta·C` on one triangle of `C`.
pub unsafe fn herk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    n: usize,
    k: usize,
    alpha: T::Real,
    a: Ptr<T, B>,
    lda: usize,
    beta: T::Real,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Herk: input a(op.shape((n, k)), lda), output c((n, n), ldc));
    views::rank_k(Symmetry::Hermitian, uplo, op, T::from_real(alpha), a, T::from_real(beta), c, ctx)
}

/// `C ← alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C` on one triangle of `C`.
pub unsafe fn syr2k<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Syr2k: input a(op.shape((n, k)), lda), input b(op.shape((n, k)), ldb), output c((n, n), ldc));
    views::rank_2k(Symmetry::Symmetric, uplo, op, alpha, a, b, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(B)ᴴ + conj(alpha)·op(B)·op(A)ᴴ + beta·C` on one triangle of `C`.
pub unsafe fn her2k<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    n: usize,
    k: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    beta: T::Real,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Her2k: input a(op.shape((n, k)), lda), input b(op.shape((n, k)), ldb), output c((n, n), ldc));
    views::rank_2k(Symmetry::Hermitian, uplo, op, alpha, a, b, T::from_real(beta), c, ctx)
}

/// `B ← alpha·op(A)·B` on the left, or `B ← alpha·B·op(A)` on the right.
pub unsafe fn trmm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Trmm: input a((order, order), lda), output b((m, n), ldb));
    views::trmm(side, uplo, op, diag, alpha, a, b, ctx)
}

/// [`trmm`] into `C`, which has the shape of `B`.
pub unsafe fn trmm_into<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Trmm: input a((order, order), lda), input b((m, n), ldb), output c((m, n), ldc));
    views::trmm_into(side, uplo, op, diag, alpha, a, b, c, ctx)
}

/// `B ← alpha·op(A)⁻¹·B` on the left, or `B ← alpha·B·op(A)⁻¹` on the right.
pub unsafe fn trsm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Trsm: input a((order, order), lda), output b((m, n), ldb));
    views::trsm(side, uplo, op, diag, alpha, a, b, ctx)
}
