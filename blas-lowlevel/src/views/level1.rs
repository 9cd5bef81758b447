//! Routines on vectors, which may be rows, columns or diagonals.

use tileblas_handles::Operand;

use super::{clear, laset, read_back, real_result};
use crate::choice::dispatch;
use crate::prelude::*;

impl<'a, T: Scalar, B: Backend> Alpha<'a, T, B> {
    fn operand(self, routine: Routine) -> Result<Operand<'a, B>> {
        match self {
            Self::Host(_) => Ok(Operand::absent()),
            Self::Device(alpha) => routine.shaped("alpha", &alpha, (1, 1)),
        }
    }
}

/// `y ← alpha·x + y`
#[inline]
pub fn axpy<T: Scalar, B: Backend>(
    alpha: Alpha<T, B>,
    x: View<T, B>,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Axpy;
    let (x, from) = routine.vector("x", x, None)?;
    let (mut y, to) = routine.vector("y", y, Some(x.cols()))?;
    let operands = [alpha.operand(routine)?, from, to];
    if x.is_empty() || matches!(alpha, Alpha::Host(alpha) if alpha.is_zero()) {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, y.shape()), &operands, ctx, |provider| provider.axpy(alpha, x, y.reborrow(), ctx))
}

/// `x ← alpha·x`
#[inline]
pub fn scal<T: Scalar, B: Backend>(alpha: Alpha<T, B>, x: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let routine = Routine::Scal;
    let (mut x, operand) = routine.vector("x", x, None)?;
    let operands = [alpha.operand(routine)?, operand];
    if x.is_empty() || matches!(alpha, Alpha::Host(alpha) if alpha.is_zero()) {
        return laset(Part::Full, T::zero(), T::zero(), x.into_column_if_contiguous(), ctx);
    }
    dispatch(Call::new::<T>(routine, x.shape()), &operands, ctx, |provider| provider.scal(alpha, x.reborrow(), ctx))
}

/// `y ← x`
#[inline]
pub fn copy<T: Scalar, B: Backend>(x: View<T, B>, y: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (x, from) = Routine::Copy.vector("x", x, None)?;
    let (mut y, to) = Routine::Copy.vector("y", y, Some(x.cols()))?;
    dispatch(Call::new::<T>(Routine::Copy, y.shape()), &[from, to], ctx, |provider| provider.copy(x, y.reborrow(), ctx))
}

/// `x ↔ y`
#[inline]
pub fn swap<T: Scalar, B: Backend>(x: ViewMut<T, B>, y: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (mut x, first) = Routine::Swap.vector("x", x, None)?;
    let (mut y, second) = Routine::Swap.vector("y", y, Some(x.cols()))?;
    dispatch(Call::new::<T>(Routine::Swap, x.shape()), &[first, second], ctx, |provider| {
        provider.swap(x.reborrow(), y.reborrow(), ctx)
    })
}

/// `x ← c·x + s·y` and `y ← c·y − conj(s)·x`
#[inline]
pub fn rot<T: Scalar, B: Backend>(
    x: ViewMut<T, B>,
    y: ViewMut<T, B>,
    c: T::Real,
    s: T,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (mut x, first) = Routine::Rot.vector("x", x, None)?;
    let (mut y, second) = Routine::Rot.vector("y", y, Some(x.cols()))?;
    dispatch(Call::new::<T>(Routine::Rot, x.shape()), &[first, second], ctx, |provider| {
        provider.rot(x.reborrow(), y.reborrow(), c, s, ctx)
    })
}

/// `result ← xᵀ·y` or `result ← xᴴ·y`
#[inline]
pub fn dot<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    x: View<T, B>,
    y: View<T, B>,
    mut result: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Dot, Routine::Dotc);
    let (x, first) = routine.vector("x", x, None)?;
    let (y, second) = routine.vector("y", y, Some(x.cols()))?;
    let operands = [first, second, routine.shaped("result", &result, (1, 1))?];
    if x.is_empty() {
        return clear(result, ctx);
    }
    dispatch(Call::new::<T>(routine, x.shape()), &operands, ctx, |provider| {
        provider.dot(symmetry.for_scalar::<T>(), x, y, result.reborrow(), ctx)
    })
}

/// `result ← ‖x‖₂`, where `result` is real or of the type of `x`.
#[inline]
pub fn nrm2<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    x: View<T, B>,
    result: ViewMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (x, operand) = Routine::Nrm2.vector("x", x, None)?;
    let (mut result, output) = real_result(Routine::Nrm2, result, x.is_empty(), ctx)?;
    dispatch(Call::new::<T>(Routine::Nrm2, x.shape()), &[operand, output], ctx, |provider| {
        provider.nrm2(x, result.reborrow(), ctx)
    })
}

/// `result ← Σ |re xᵢ| + |im xᵢ|`, where `result` is real or of the type of `x`.
#[inline]
pub fn asum<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    x: View<T, B>,
    result: ViewMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (x, operand) = Routine::Asum.vector("x", x, None)?;
    let (mut result, output) = real_result(Routine::Asum, result, x.is_empty(), ctx)?;
    dispatch(Call::new::<T>(Routine::Asum, x.shape()), &[operand, output], ctx, |provider| {
        provider.asum(x, result.reborrow(), ctx)
    })
}

/// The first place of the largest `|re xᵢ| + |im xᵢ|`, counted from 0, if `x` is not empty.
#[inline]
pub fn iamax<T: Scalar, B: Backend>(x: View<T, B>, ctx: &ExecutionContext<B>) -> Result<Option<usize>> {
    let routine = Routine::Iamax;
    let (x, operand) = routine.vector("x", x, None)?;
    if x.cols() > i32::MAX as usize {
        return Err(routine.invalid("x", format_args!("has more than {} elements", i32::MAX)));
    }
    let place: i32 = read_back(ctx, |mut result| {
        let operands = [operand, result.operand("result")];
        dispatch(Call::new::<T>(routine, x.shape()), &operands, ctx, |provider| {
            provider.iamax(x, result.reborrow(), ctx)
        })
    })?;
    // Libraries differ on NaN, but whatever they say is made a place in `x`.
    Ok((!x.is_empty()).then(|| (place.max(1) as usize).min(x.cols()) - 1))
}
