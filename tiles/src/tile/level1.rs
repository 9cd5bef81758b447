//! Routines on vectors. A vector is a row, a column or a diagonal.

use super::prelude::*;

/// `y ← alpha·x + y`
///
/// `x` and `y` are vectors of one length.
pub fn axpy<T: Scalar, B: Backend>(
    alpha: T,
    x: &impl AsTile<T, B>,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::axpy(Alpha::Host(alpha), x.as_tile(), y.as_tile_mut(), ctx)
}

/// [`axpy`] with `alpha` read from a 1 by 1 block on the device. A zero there need not hide a NaN in `x`.
pub fn axpy_from<T: Scalar, B: Backend>(
    alpha: &impl AsTile<T, B>,
    x: &impl AsTile<T, B>,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::axpy(Alpha::Device(alpha.as_tile()), x.as_tile(), y.as_tile_mut(), ctx)
}

/// `x ← alpha·x`
pub fn scal<T: Scalar, B: Backend>(alpha: T, x: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::scal(Alpha::Host(alpha), x.as_tile_mut(), ctx)
}

/// [`scal`] with `alpha` read from a 1 by 1 block on the device. A zero there need not hide a NaN in `x`.
pub fn scal_from<T: Scalar, B: Backend>(
    alpha: &impl AsTile<T, B>,
    x: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::scal(Alpha::Device(alpha.as_tile()), x.as_tile_mut(), ctx)
}

/// `y ← x`
///
/// `x` and `y` are vectors of one length. For matrices there is [`lacpy`](super::lacpy).
pub fn copy<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::copy(x.as_tile(), y.as_tile_mut(), ctx)
}

/// `x ↔ y`
///
/// `x` and `y` are vectors of one length.
pub fn swap<T: Scalar, B: Backend>(
    x: &mut impl AsTileMut<T, B>,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::swap(x.as_tile_mut(), y.as_tile_mut(), ctx)
}

/// The plane rotation `x ← c·x + s·y`, `y ← c·y − conj(s)·x`.
///
/// `x` and `y` are vectors of one length.
pub fn rot<T: Scalar, B: Backend>(
    x: &mut impl AsTileMut<T, B>,
    y: &mut impl AsTileMut<T, B>,
    c: T::Real,
    s: T,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::rot(x.as_tile_mut(), y.as_tile_mut(), c, s, ctx)
}

/// `xᵀ·y`. It waits, and returns any deferred failure.
///
/// `x` and `y` are vectors of one length.
pub fn dot<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    views::read_back(ctx, |slot| views::dot(Symmetry::Symmetric, x.as_tile(), y.as_tile(), slot, ctx))
}

/// [`dot`] into a 1 by 1 `result` on the device, without a wait.
pub fn dot_into<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::dot(Symmetry::Symmetric, x.as_tile(), y.as_tile(), result.as_tile_mut(), ctx)
}

/// `xᴴ·y`. It waits, and returns any deferred failure.
///
/// `x` and `y` are vectors of one length.
pub fn dotc<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    views::read_back(ctx, |slot| views::dot(Symmetry::Hermitian, x.as_tile(), y.as_tile(), slot, ctx))
}

/// [`dotc`] into a 1 by 1 `result` on the device, without a wait.
pub fn dotc_into<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    y: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::dot(Symmetry::Hermitian, x.as_tile(), y.as_tile(), result.as_tile_mut(), ctx)
}

/// `‖x‖₂`, without needless overflow or underflow. It waits, and returns any deferred failure.
pub fn nrm2<T: Scalar, B: Backend>(x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<T::Real> {
    views::read_back(ctx, |slot| views::nrm2(x.as_tile(), slot, ctx))
}

/// [`nrm2`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub fn nrm2_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    x: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::nrm2(x.as_tile(), result.as_tile_mut(), ctx)
}

/// `Σ |re xᵢ| + |im xᵢ|`. It waits, and returns any deferred failure.
pub fn asum<T: Scalar, B: Backend>(x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<T::Real> {
    views::read_back(ctx, |slot| views::asum(x.as_tile(), slot, ctx))
}

/// [`asum`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub fn asum_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    x: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::asum(x.as_tile(), result.as_tile_mut(), ctx)
}

/// The first place of the largest `|re xᵢ| + |im xᵢ|`, counted from 0, unless `x` is empty. It waits.
///
/// With a NaN in `x`, it is some place in `x`.
pub fn iamax<T: Scalar, B: Backend>(x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Option<usize>> {
    views::iamax(x.as_tile(), ctx)
}
