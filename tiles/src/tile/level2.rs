//! Matrix-vector products and solves.

use super::prelude::*;

/// `y ← alpha·op(A)·x + beta·y`
///
/// `op(A)` is m by n, `x` has n elements, and `y` has m.
pub fn gemv<T: Scalar, B: Backend>(
    op: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    x: &impl AsTile<T, B>,
    beta: T,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gemv(op, alpha, a.as_tile(), x.as_tile(), beta, y.as_tile_mut(), ctx)
}

/// `A ← alpha·x·yᵀ + A`
///
/// `A` is m by n, `x` has m elements, and `y` has n.
pub fn ger<T: Scalar, B: Backend>(
    alpha: T,
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::ger(Symmetry::Symmetric, alpha, x.as_tile(), y.as_tile(), a.as_tile_mut(), ctx)
}

/// `A ← alpha·x·yᴴ + A`
///
/// `A` is m by n, `x` has m elements, and `y` has n.
pub fn gerc<T: Scalar, B: Backend>(
    alpha: T,
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::ger(Symmetry::Hermitian, alpha, x.as_tile(), y.as_tile(), a.as_tile_mut(), ctx)
}

/// `y ← alpha·A·x + beta·y`, for a symmetric `A`.
///
/// `A` is n by n, and only the named triangle is read.
pub fn symv<T: Scalar, B: Backend>(
    uplo: Uplo,
    alpha: T,
    a: &impl AsTile<T, B>,
    x: &impl AsTile<T, B>,
    beta: T,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::symv(Symmetry::Symmetric, uplo, alpha, a.as_tile(), x.as_tile(), beta, y.as_tile_mut(), ctx)
}

/// `y ← alpha·A·x + beta·y`, for a Hermitian `A`.
///
/// `A` is n by n, and only the named triangle is read. Its diagonal is taken as real.
pub fn hemv<T: Scalar, B: Backend>(
    uplo: Uplo,
    alpha: T,
    a: &impl AsTile<T, B>,
    x: &impl AsTile<T, B>,
    beta: T,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::symv(Symmetry::Hermitian, uplo, alpha, a.as_tile(), x.as_tile(), beta, y.as_tile_mut(), ctx)
}

/// `x ← op(A)·x`, for a triangular `A`.
///
/// `A` is n by n, and `x` has n elements.
pub fn trmv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: &impl AsTile<T, B>,
    x: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trmv(uplo, op, diag, a.as_tile(), x.as_tile_mut(), ctx)
}

/// `x ← op(A)⁻¹·x`, for a triangular `A`.
///
/// `A` is n by n, and `x` has n elements.
pub fn trsv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: &impl AsTile<T, B>,
    x: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trsv(uplo, op, diag, a.as_tile(), x.as_tile_mut(), ctx)
}
