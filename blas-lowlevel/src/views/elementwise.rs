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
    if alpha.is_one() {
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
    if alpha.is_zero() {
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

/// Sets every element to zero.
pub(crate) fn clear<T: Scalar, B: Backend>(a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    laset(Part::Full, T::zero(), T::zero(), a, ctx)
}

/// `B ← A` on a part, from another scalar. Complex data cannot become real.
pub fn convert<S: Scalar, T: Scalar, B: Backend>(
    part: Part,
    a: View<S, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Convert;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?];
    if S::IS_COMPLEX && !T::IS_COMPLEX {
        return Err(routine.invalid("b", format_args!("is {}, which cannot hold {}", T::DTYPE, S::DTYPE)));
    }
    dispatch(Call::new::<T>(routine, b.shape()), &operands, ctx, |provider| {
        provider.convert(part, AnyView::new(a), b.reborrow(), ctx)
    })
}

/// `bᵢⱼ ← bᵢⱼ·aᵢⱼ` or `bᵢⱼ ← bᵢⱼ/aᵢⱼ`
pub fn pointwise<T: Scalar, B: Backend>(
    operation: Pointwise,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = if operation == Pointwise::Multiply { Routine::Multiply } else { Routine::Divide };
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?];
    dispatch(Call::new::<T>(routine, b.shape()), &operands, ctx, |provider| {
        provider.pointwise(operation, a, b.reborrow(), ctx)
    })
}

/// `A ← diag(x)·A` or `A ← A·diag(x)`
pub fn scale_by<T: Scalar, B: Backend>(
    side: Side,
    x: View<T, B>,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = if side == Side::Left { Routine::ScaleRows } else { Routine::ScaleCols };
    let (x, vector) = routine.vector("x", x, Some(side.order(a.shape())))?;
    let operands = [vector, routine.any_shape("a", &a)?];
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.scale_by(side, x, a.reborrow(), ctx)
    })
}

/// `A ← A + alpha·I`
pub fn shift_diagonal<T: Scalar, B: Backend>(alpha: T, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::ShiftDiagonal.any_shape("a", &a)?];
    if alpha.is_zero() {
        return Ok(());
    }
    dispatch(Call::new::<T>(Routine::ShiftDiagonal, a.shape()), &operands, ctx, |provider| {
        provider.shift_diagonal(alpha, a.reborrow(), ctx)
    })
}

/// `A ← conj(A)`
pub fn conjugate<T: Scalar, B: Backend>(mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::Conjugate.any_shape("a", &a)?];
    if !T::IS_COMPLEX {
        return Ok(());
    }
    dispatch(Call::new::<T>(Routine::Conjugate, a.shape()), &operands, ctx, |provider| {
        provider.conjugate(a.reborrow(), ctx)
    })
}

/// Fills the other triangle from the named one.
pub fn mirror<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let operands = [Routine::Mirror.square("a", &a)?];
    dispatch(Call::new::<T>(Routine::Mirror, a.shape()).uplo(uplo), &operands, ctx, |provider| {
        provider.mirror(symmetry.for_scalar::<T>(), uplo, a.reborrow(), ctx)
    })
}

/// Column `j` of `B` becomes column `indices[j]` of `A`.
pub fn gather_columns<T: Scalar, B: Backend>(
    indices: &[usize],
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::GatherColumns;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, (a.rows(), indices.len()))?];
    if let Some(index) = indices.iter().find(|&&index| index >= a.cols()) {
        return Err(routine.invalid("indices", format_args!("holds {index}, and there are {} columns", a.cols())));
    }
    dispatch(Call::new::<T>(routine, b.shape()), &operands, ctx, |provider| {
        provider.gather_columns(indices, a, b.reborrow(), ctx)
    })
}
