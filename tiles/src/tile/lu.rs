//! The LU factorization.

use super::prelude::*;

/// The LU factorization `P·A = L·U` with partial pivoting, in place. `L` has ones on its diagonal, which are not stored.
///
/// `A` is m by n, and `pivots` were made for that shape. A zero pivot gives [`Singular`](tileblas_handles::Error::Singular)
/// and a complete factor; NaN or an infinity in the factor gives [`NotFinite`](tileblas_handles::Error::NotFinite).
pub fn getrf<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    pivots: &mut Pivots<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrf(a.as_tile_mut(), pivots.view_mut(), ctx)
}

/// `B ← op(A)⁻¹·B`, where `a` and the pivots come from [`getrf`].
///
/// `A` is n by n, and `B` has n rows.
pub fn getrs<T: Scalar, B: Backend>(
    op: Op,
    a: &impl AsTile<T, B>,
    pivots: &Pivots<B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrs(op, a.as_tile(), pivots.view(), b.as_tile_mut(), ctx)
}

/// `A ← P·A` forward, or `A ← Pᵀ·A` backward.
///
/// `A` has the number of rows that the pivots are for.
pub fn laswp<T: Scalar, B: Backend>(
    direction: Direction,
    pivots: &Pivots<B>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::laswp(direction, pivots.view(), a.as_tile_mut(), ctx)
}
