//! Matrix-vector products and solves.

use super::scal;
use crate::choice::dispatch;
use crate::prelude::*;

/// `y ← alpha·op(A)·x + beta·y`
pub fn gemv<T: Scalar, B: Backend>(
    op: Op,
    alpha: T,
    a: View<T, B>,
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, (m, n)) = (Routine::Gemv, op.shape(a.shape()));
    let ((x, from), (mut y, to)) = (routine.vector("x", x, Some(n))?, routine.vector("y", y, Some(m))?);
    let operands = [routine.any_shape("a", &a)?, from, to];
    if n == 0 || alpha.is_zero() {
        return scal(Alpha::Host(beta), y, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.gemv(op.for_scalar::<T>(), alpha, a, x, beta, y.reborrow(), ctx)
    })
}

/// `A ← alpha·x·yᵀ + A` or `A ← alpha·x·yᴴ + A`
pub fn ger<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    alpha: T,
    x: View<T, B>,
    y: View<T, B>,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Ger, Routine::Gerc);
    let ((x, first), (y, second)) = (routine.vector("x", x, Some(a.rows()))?, routine.vector("y", y, Some(a.cols()))?);
    let operands = [first, second, routine.any_shape("a", &a)?];
    if alpha.is_zero() {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.ger(symmetry.for_scalar::<T>(), alpha, x, y, a.reborrow(), ctx)
    })
}

/// `y ← alpha·A·x + beta·y`, for a symmetric or Hermitian `A`.
pub fn symv<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    alpha: T,
    a: View<T, B>,
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Symv, Routine::Hemv);
    let matrix = routine.square("a", &a)?;
    let ((x, from), (mut y, to)) = (routine.vector("x", x, Some(a.rows()))?, routine.vector("y", y, Some(a.rows()))?);
    if alpha.is_zero() {
        return scal(Alpha::Host(beta), y, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()).uplo(uplo), &[matrix, from, to], ctx, |provider| {
        provider.symv(symmetry.for_scalar::<T>(), uplo, alpha, a, x, beta, y.reborrow(), ctx)
    })
}

/// `x ← op(A)·x`, for a triangular `A`.
pub fn trmv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: View<T, B>,
    x: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (matrix, (mut x, vector)) = (Routine::Trmv.square("a", &a)?, Routine::Trmv.vector("x", x, Some(a.rows()))?);
    dispatch(Call::new::<T>(Routine::Trmv, a.shape()).uplo(uplo), &[matrix, vector], ctx, |provider| {
        provider.trmv(uplo, op.for_scalar::<T>(), diag, a, x.reborrow(), ctx)
    })
}

/// `x ← op(A)⁻¹·x`, for a triangular `A`.
pub fn trsv<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: View<T, B>,
    x: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (matrix, (mut x, vector)) = (Routine::Trsv.square("a", &a)?, Routine::Trsv.vector("x", x, Some(a.rows()))?);
    dispatch(Call::new::<T>(Routine::Trsv, a.shape()).uplo(uplo), &[matrix, vector], ctx, |provider| {
        provider.trsv(uplo, op.for_scalar::<T>(), diag, a, x.reborrow(), ctx)
    })
}
