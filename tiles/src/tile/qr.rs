//! The QR factorization. The names `orgqr` and `ormqr` work too, for any scalar.

use super::prelude::*;

/// The QR factorization `A = Q·R`, in LAPACK's layout.
///
/// `A` is m by n, and `tau` is a column of k = min(m, n). `R` replaces the upper triangle. `Q = H₁·…·Hₖ`, where
/// `Hᵢ = I − tauᵢ·vᵢ·vᵢᴴ`, and `vᵢ` is stored under the diagonal, on which it has a one. NaN or an infinity in the factor
/// gives [`NotFinite`](tileblas_handles::Error::NotFinite).
pub fn geqrf<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    tau: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::geqrf(a.as_tile_mut(), tau.as_tile_mut(), ctx)
}

/// [`geqrf`] for a panel of a larger factorization, which looks for NaN in its whole factor once.
pub fn geqrf_unchecked<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    tau: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::geqrf_unchecked(a.as_tile_mut(), tau.as_tile_mut(), ctx)
}

/// [`geqrf_unchecked`] and [`larft`] in one, for a panel.
///
/// `A` is m by n with n ≤ m. `T` is n by n; it gets `tau` as its diagonal, and zeros under that. On a GPU it may wait.
pub fn geqrt<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    t: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::geqrt(a.as_tile_mut(), t.as_tile_mut(), ctx)
}

/// The upper triangle `T` for which `H₁·…·Hₖ = I − V·T·Vᴴ`.
///
/// `V` is m by k with k ≤ m, as [`geqrf`] leaves it. `tau` is a column of k, and `T` is k by k.
pub fn larft<T: Scalar, B: Backend>(
    v: &impl AsTile<T, B>,
    tau: &impl AsTile<T, B>,
    t: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::larft(v.as_tile(), tau.as_tile(), t.as_tile_mut(), ctx)
}

/// `C ← op(Q)·C` on the left, or `C ← C·op(Q)` on the right, for `Q = I − V·T·Vᴴ` from [`larft`].
///
/// `C` is m by n. `V` has k columns, and m rows on the left or n on the right. For complex data, `op` is `NoTrans` or
/// `ConjTrans`.
pub fn larfb<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: &impl AsTile<T, B>,
    t: &impl AsTile<T, B>,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::larfb(side, op, v.as_tile(), t.as_tile(), c.as_tile_mut(), ctx)
}

/// The first columns of `Q`, which replace its reflectors from [`geqrf`].
///
/// `A` is m by n with n ≤ m. `tau` is a column of k ≤ n, and the first k columns of `A` hold the reflectors.
pub fn ungqr<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    tau: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::ungqr(a.as_tile_mut(), tau.as_tile(), ctx)
}

/// `C ← op(Q)·C` on the left, or `C ← C·op(Q)` on the right, for the `Q` of [`geqrf`].
///
/// `C` is m by n. `V` has k columns, and m rows on the left or n on the right. For complex data, `op` is `NoTrans` or
/// `ConjTrans`.
pub fn unmqr<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: &impl AsTile<T, B>,
    tau: &impl AsTile<T, B>,
    c: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::unmqr(side, op, v.as_tile(), tau.as_tile(), c.as_tile_mut(), ctx)
}

pub use self::{ungqr as orgqr, unmqr as ormqr};
