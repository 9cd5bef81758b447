//! Matrix-matrix products and solves.

use super::prelude::*;

/// `C ← alpha·op(A)·op(B) + beta·C`
///
/// `op(A)` is m by k, `op(B)` is k by n, and `C` is m by n.
pub fn gemm<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gemm(op_a, op_b, alpha, a.as_tile(), b.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·op(A)·op(B) + beta·C` on one triangle of `C`.
///
/// `op(A)` is n by k, `op(B)` is k by n, and `C` is n by n.
pub fn gemmt<T: Scalar, B: Backend>(
    uplo: Uplo,
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gemmt(uplo, op_a, op_b, alpha, a.as_tile(), b.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·A·B + beta·C` on the left, or `C ← alpha·B·A + beta·C` on the right, for a symmetric `A`.
///
/// `B` and `C` are m by n. Only the named triangle of `A` is read.
pub fn symm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::symm(Symmetry::Symmetric, side, uplo, alpha, a.as_tile(), b.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·A·B + beta·C` on the left, or `C ← alpha·B·A + beta·C` on the right, for a Hermitian `A`.
///
/// `B` and `C` are m by n. Only the named triangle of `A` is read. Its diagonal is taken as real.
pub fn hemm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::symm(Symmetry::Hermitian, side, uplo, alpha, a.as_tile(), b.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·op(A)·op(A)ᵀ + beta·C` on one triangle of `C`.
///
/// `op(A)` is n by k, and `C` is n by n. For complex data, `op` is `NoTrans` or `Trans`.
pub fn syrk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::rank_k(Symmetry::Symmetric, uplo, op, alpha, a.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·op(A)·op(A)ᴴ + beta·C` on one triangle of `C`.
///
/// `op(A)` is n by k, and `C` is n by n. For complex data, `op` is `NoTrans` or `ConjTrans`, and the diagonal of `C`
/// is taken as real.
pub fn herk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T::Real,
    a: &impl AsTile<T, B>,
    beta: T::Real,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::rank_k(
        Symmetry::Hermitian,
        uplo,
        op,
        T::from_real(alpha),
        a.as_tile(),
        T::from_real(beta),
        c.as_tile_mut(),
        ctx,
    )
}

/// `C ← alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C` on one triangle of `C`.
///
/// The operands are as in [`syrk`], and `B` has the shape of `A`.
pub fn syr2k<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::rank_2k(Symmetry::Symmetric, uplo, op, alpha, a.as_tile(), b.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·op(A)·op(B)ᴴ + conj(alpha)·op(B)·op(A)ᴴ + beta·C` on one triangle of `C`.
///
/// The operands are as in [`herk`], and `B` has the shape of `A`.
pub fn her2k<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    beta: T::Real,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::rank_2k(
        Symmetry::Hermitian,
        uplo,
        op,
        alpha,
        a.as_tile(),
        b.as_tile(),
        T::from_real(beta),
        c.as_tile_mut(),
        ctx,
    )
}

/// `B ← alpha·op(A)·B` on the left, or `B ← alpha·B·op(A)` on the right.
///
/// `B` is m by n. `A` is triangular, of order m on the left and n on the right.
pub fn trmm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trmm(side, uplo, op, diag, alpha, a.as_tile(), b.as_tile_mut(), ctx)
}

/// [`trmm`] into `C`, which has the shape of `B`.
pub fn trmm_into<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trmm_into(side, uplo, op, diag, alpha, a.as_tile(), b.as_tile(), c.as_tile_mut(), ctx)
}

/// `B ← alpha·op(A)⁻¹·B` on the left, or `B ← alpha·B·op(A)⁻¹` on the right.
///
/// `B` is m by n. `A` is triangular, of order m on the left and n on the right. As in the BLAS, a zero on its diagonal
/// is not looked for, and gives infinities.
pub fn trsm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trsm(side, uplo, op, diag, alpha, a.as_tile(), b.as_tile_mut(), ctx)
}
