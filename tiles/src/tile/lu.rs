//! The LU factorization.

use super::prelude::*;

/// The LU factorization `P·A = L·U` with partial pivoting, in place. `L` has ones on its diagonal, which are not stored.
///
/// `A` is m by n, and `pivots` were made for that shape. A zero pivot gives [`Singular`](tileblas_handles::Error::Singular)
/// and a complete factor; NaN or an infinity in the factor gives [`NotFinite`](tileblas_handles::Error::NotFinite).
pub fn getrf<'p, T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    pivots: impl Into<PivotsMut<'p, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrf(a.as_tile_mut(), pivots.into(), ctx)
}

/// [`getrf`] for a panel of a larger factorization, which checks its whole factor once: a zero pivot is no failure here,
/// and NaN need not be.
///
/// Both take a range of steps, from [`split_at`](tileblas_lowlevel::PivotsView::split_at), with the rows of the whole
/// matrix from the first of those steps down.
pub fn getrf_unchecked<'p, T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    pivots: impl Into<PivotsMut<'p, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrf_unchecked(a.as_tile_mut(), pivots.into(), ctx)
}

/// `B ← op(A)⁻¹·B`, where `a` and the pivots come from [`getrf`].
///
/// `A` is n by n, and `B` has n rows.
pub fn getrs<'p, T: Scalar, B: Backend>(
    op: Op,
    a: &impl AsTile<T, B>,
    pivots: impl Into<PivotsRef<'p, B>>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::getrs(op, a.as_tile(), pivots.into(), b.as_tile_mut(), ctx)
}

/// `A ← P·A` forward, or `A ← Pᵀ·A` backward.
///
/// `A` has the number of rows that the pivots are for, also if they are a range of the steps.
pub fn laswp<'p, T: Scalar, B: Backend>(
    direction: Direction,
    pivots: impl Into<PivotsRef<'p, B>>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::laswp(direction, pivots.into(), a.as_tile_mut(), ctx)
}
