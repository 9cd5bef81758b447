//! Factorizations of one tile.

use super::prelude::*;

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U`, which replaces the named triangle.
///
/// `A` is n by n, and its diagonal is taken as real. A pivot that is not positive and finite gives
/// [`NotPositiveDefinite`](tileblas_handles::Error::NotPositiveDefinite), with its column in the matrix that the tile
/// is part of. The triangle is then unspecified.
pub fn potrf<T: Scalar, B: Backend>(uplo: Uplo, a: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::potrf(uplo, a.as_tile_mut(), ctx)
}
