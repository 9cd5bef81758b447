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
    views::syrk(uplo, op, alpha, a.as_tile(), beta, c.as_tile_mut(), ctx)
}

/// `C ← alpha·op(A)·op(A)ᴴ + beta·C` on one triangle of `C`.
///
/// `op(A)` is n by k, and `C` is n by n. For complex data, `op` is `NoTrans` or `ConjTrans`, and the diagonal of `C`
/// is taken as real. For real data this is [`syrk`].
pub fn herk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T::Real,
    a: &impl AsTile<T, B>,
    beta: T::Real,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::herk(uplo, op, alpha, a.as_tile(), beta, c.as_tile_mut(), ctx)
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
