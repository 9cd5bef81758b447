//! The Cholesky factorization, and the inverses of triangles.

use super::prelude::*;

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U`, which replaces the named triangle.
///
/// `A` is n by n, and its diagonal is taken as real. A pivot that is not positive and finite gives
/// [`NotPositiveDefinite`](tileblas_handles::Error::NotPositiveDefinite), with its column in the matrix that the tile
/// is part of. The triangle is then unspecified.
pub fn potrf<T: Scalar, B: Backend>(uplo: Uplo, a: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::potrf(uplo, a.as_tile_mut(), ctx)
}

/// `B ← A⁻¹·B`, where `a` holds the factor from [`potrf`].
///
/// `A` is n by n, and `B` has n rows.
pub fn potrs<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::potrs(uplo, a.as_tile(), b.as_tile_mut(), ctx)
}

/// One triangle of `A⁻¹`, which replaces the factor from [`potrf`].
///
/// `A` is n by n. A zero on the diagonal gives [`Singular`](tileblas_handles::Error::Singular), and an unspecified triangle.
pub fn potri<T: Scalar, B: Backend>(uplo: Uplo, a: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::potri(uplo, a.as_tile_mut(), ctx)
}

/// The inverse of a triangular matrix, in place.
///
/// `A` is n by n. A zero on the diagonal gives [`Singular`](tileblas_handles::Error::Singular), and an unspecified triangle.
pub fn trtri<T: Scalar, B: Backend>(
    uplo: Uplo,
    diag: Diag,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trtri(uplo, diag, a.as_tile_mut(), ctx)
}

/// One triangle of `Lᴴ·L` or of `U·Uᴴ`, in place.
///
/// `A` is n by n, and its diagonal is taken as real.
pub fn lauum<T: Scalar, B: Backend>(uplo: Uplo, a: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::lauum(uplo, a.as_tile_mut(), ctx)
}
