//! Routines that treat each element alone.

use crate::choice::dispatch;
use crate::prelude::*;

/// `B ← A` on a part.
pub fn lacpy<T: Scalar, B: Backend>(
    part: Part,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Lacpy;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?];
    if b.is_empty() {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, b.shape()), &operands, ctx, |provider| provider.lacpy(part, a, b.reborrow(), ctx))
}

/// Sets a part of `A` to `off_diagonal`, and its diagonal to `diagonal`.
pub fn laset<T: Scalar, B: Backend>(
    part: Part,
    off_diagonal: T,
    diagonal: T,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let operands = [Routine::Laset.any_shape("a", &a)?];
    if a.is_empty() {
        return Ok(());
    }
    dispatch(Call::new::<T>(Routine::Laset, a.shape()), &operands, ctx, |provider| {
        provider.laset(part, off_diagonal, diagonal, a.reborrow(), ctx)
    })
}

/// `A ← alpha·A` on a part. An `alpha` of zero does not read `A`.
pub fn lascl<T: Scalar, B: Backend>(
    part: Part,
    alpha: T,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let operands = [Routine::Lascl.any_shape("a", &a)?];
    if a.is_empty() || alpha.is_one() {
        return Ok(());
    }
    if alpha.is_zero() {
        return laset(part, T::zero(), T::zero(), a, ctx);
    }
    dispatch(Call::new::<T>(Routine::Lascl, a.shape()), &operands, ctx, |provider| {
        provider.lascl(part, alpha, a.reborrow(), ctx)
    })
}

/// `B ← alpha·op(A) + beta·B` on a part of `B`.
pub fn geadd<T: Scalar, B: Backend>(
    part: Part,
    op: Op,
    alpha: T,
    a: View<T, B>,
    beta: T,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Geadd;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, op.shape(a.shape()))?];
    if b.is_empty() || alpha.is_zero() {
        return lascl(part, beta, b, ctx);
    }
    dispatch(Call::new::<T>(routine, b.shape()), &operands, ctx, |provider| {
        provider.geadd(part, op.for_scalar::<T>(), alpha, a, beta, b.reborrow(), ctx)
    })
}

/// Sets the imaginary parts of the diagonal to zero.
pub(crate) fn make_diagonal_real<T: Scalar, B: Backend>(a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let imaginary_parts = a.diagonal().into_real_parts().slice(1.., ..);
    laset(Part::Full, Zero::zero(), Zero::zero(), imaginary_parts, ctx)
}
