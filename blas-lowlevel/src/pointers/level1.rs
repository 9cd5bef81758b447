//! Routines on vectors.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `y ← alpha·x + y`
pub unsafe fn axpy<T: Scalar, B: Backend>(
    n: usize,
    alpha: T,
    x: Ptr<T, B>,
    incx: usize,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Axpy: input x((1, n), incx), output y((1, n), incy));
    views::axpy(Alpha::Host(alpha), x, y, ctx)
}

/// [`axpy`] with `alpha` read from a 1 by 1 block on the device. A zero there need not hide a NaN in `x`.
pub unsafe fn axpy_from<T: Scalar, B: Backend>(
    n: usize,
    alpha: Ptr<T, B>,
    x: Ptr<T, B>,
    incx: usize,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Axpy: input alpha((1, 1)), input x((1, n), incx), output y((1, n), incy));
    views::axpy(Alpha::Device(alpha), x, y, ctx)
}

/// `x ← alpha·x`
pub unsafe fn scal<T: Scalar, B: Backend>(
    n: usize,
    alpha: T,
    x: PtrMut<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Scal: output x((1, n), incx));
    views::scal(Alpha::Host(alpha), x, ctx)
}

/// [`scal`] with `alpha` read from a 1 by 1 block on the device. A zero there need not hide a NaN in `x`.
pub unsafe fn scal_from<T: Scalar, B: Backend>(
    n: usize,
    alpha: Ptr<T, B>,
    x: PtrMut<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Scal: input alpha((1, 1)), output x((1, n), incx));
    views::scal(Alpha::Device(alpha), x, ctx)
}

/// `y ← x`
pub unsafe fn copy<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Copy: input x((1, n), incx), output y((1, n), incy));
    views::copy(x, y, ctx)
}

/// `x ↔ y`
pub unsafe fn swap<T: Scalar, B: Backend>(
    n: usize,
    x: PtrMut<T, B>,
    incx: usize,
    y: PtrMut<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Swap: output x((1, n), incx), output y((1, n), incy));
    views::swap(x, y, ctx)
}

/// The plane rotation `x ← c·x + s·y`, `y ← c·y − conj(s)·x`.
pub unsafe fn rot<T: Scalar, B: Backend>(
    n: usize,
    x: PtrMut<T, B>,
    incx: usize,
    y: PtrMut<T, B>,
    incy: usize,
    c: T::Real,
    s: T,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Rot: output x((1, n), incx), output y((1, n), incy));
    views::rot(x, y, c, s, ctx)
}

/// `xᵀ·y`. It waits, and returns any deferred failure.
pub unsafe fn dot<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    unpack!(Dot: input x((1, n), incx), input y((1, n), incy));
    views::read_back(ctx, |slot| views::dot(Symmetry::Symmetric, x, y, slot, ctx))
}

/// [`dot`] into a 1 by 1 `result` on the device, without a wait.
pub unsafe fn dot_into<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    result: PtrMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Dot: input x((1, n), incx), input y((1, n), incy), output result((1, 1)));
    views::dot(Symmetry::Symmetric, x, y, result, ctx)
}

/// `xᴴ·y`. It waits, and returns any deferred failure.
pub unsafe fn dotc<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    unpack!(Dotc: input x((1, n), incx), input y((1, n), incy));
    views::read_back(ctx, |slot| views::dot(Symmetry::Hermitian, x, y, slot, ctx))
}

/// [`dotc`] into a 1 by 1 `result` on the device, without a wait.
pub unsafe fn dotc_into<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    y: Ptr<T, B>,
    incy: usize,
    result: PtrMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Dotc: input x((1, n), incx), input y((1, n), incy), output result((1, 1)));
    views::dot(Symmetry::Hermitian, x, y, result, ctx)
}

/// `‖x‖₂`, without needless overflow or underflow. It waits, and returns any deferred failure.
pub unsafe fn nrm2<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    unpack!(Nrm2: input x((1, n), incx));
    views::read_back(ctx, |slot| views::nrm2(x, slot, ctx))
}

/// [`nrm2`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub unsafe fn nrm2_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    result: PtrMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Nrm2: input x((1, n), incx), output result((1, 1)));
    views::nrm2(x, result, ctx)
}

/// `Σ |re xᵢ| + |im xᵢ|`. It waits, and returns any deferred failure.
pub unsafe fn asum<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    unpack!(Asum: input x((1, n), incx));
    views::read_back(ctx, |slot| views::asum(x, slot, ctx))
}

/// [`asum`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub unsafe fn asum_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    result: PtrMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Asum: input x((1, n), incx), output result((1, 1)));
    views::asum(x, result, ctx)
}

/// The first place of the largest `|re xᵢ| + |im xᵢ|`, counted from 0, unless `x` is empty. It waits.
pub unsafe fn iamax<T: Scalar, B: Backend>(
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    ctx: &ExecutionContext<B>,
) -> Result<Option<usize>> {
    unpack!(Iamax: input x((1, n), incx));
    views::iamax(x, ctx)
}
