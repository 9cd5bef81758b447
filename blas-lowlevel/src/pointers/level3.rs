//! Matrix-matrix products and solves.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `C ← alpha·op(A)·op(B) + beta·C`, where `C` is `m` by `n` and `op(A)` is `m` by `k`.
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

/// `C ← alpha·op(A)·op(A)ᵀ + beta·C` on one triangle, where `op(A)` is `n` by `k`.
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
    views::syrk(uplo, op, alpha, a, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(A)ᴴ + beta·C` on one triangle, where `op(A)` is `n` by `k`.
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
    views::herk(uplo, op, alpha, a, beta, c, ctx)
}

/// `B ← alpha·op(A)⁻¹·B` or `B ← alpha·B·op(A)⁻¹`, where `B` is `m` by `n` and `A` is triangular.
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
