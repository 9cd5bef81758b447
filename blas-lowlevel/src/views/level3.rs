//! Matrix-matrix products and solves.

use super::{lascl, laset, make_diagonal_real};
use crate::choice::dispatch;
use crate::prelude::*;

/// `C ← alpha·op(A)·op(B) + beta·C`
#[inline]
pub fn gemm<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Gemm;
    let ((m, k), n) = (op_a.shape(a.shape()), op_b.shape(b.shape()).1);
    let operands =
        [routine.any_shape("a", &a)?, routine.shaped("b", &b, op_b.shape((k, n)))?, routine.shaped("c", &c, (m, n))?];
    if c.is_empty() || k == 0 || alpha.is_zero() {
        return lascl(Part::Full, beta, c, ctx);
    }
    let (op_a, op_b) = (op_a.for_scalar::<T>(), op_b.for_scalar::<T>());
    dispatch(Call::new::<T>(routine, (m, n)).depth(k), &operands, ctx, |provider| {
        provider.gemm(op_a, op_b, alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `C ← alpha·op(A)·op(A)ᵀ + beta·C` on one triangle.
pub fn syrk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: View<T, B>,
    beta: T,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    rank_k(Symmetry::Symmetric, uplo, op, alpha, a, beta, c, ctx)
}

/// `C ← alpha·op(A)·op(A)ᴴ + beta·C` on one triangle.
pub fn herk<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    alpha: T::Real,
    a: View<T, B>,
    beta: T::Real,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    rank_k(Symmetry::Hermitian, uplo, op, T::from_real(alpha), a, T::from_real(beta), c, ctx)
}

pub(crate) fn rank_k<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: View<T, B>,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Syrk, Routine::Herk);
    let op = routine.symmetric_op::<T>(symmetry, op)?;
    let (n, k) = op.shape(a.shape());
    let operands = [routine.any_shape("a", &a)?, routine.shaped("c", &c, (n, n))?];
    if a.is_empty() || alpha.is_zero() {
        return scale_triangle(symmetry, uplo, beta, c, ctx);
    }
    dispatch(Call::new::<T>(routine, (n, n)).depth(k).uplo(uplo), &operands, ctx, |provider| {
        provider.rank_k(symmetry.for_scalar::<T>(), uplo, op, alpha, a, beta, c.reborrow(), ctx)
    })
}

/// What is left of a symmetric update that has nothing to add.
fn scale_triangle<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    if symmetry == Symmetry::Hermitian && !beta.is_one() {
        make_diagonal_real(c.reborrow(), ctx)?;
    }
    lascl(uplo.into(), beta, c, ctx)
}

/// `B ← alpha·op(A)⁻¹·B` or `B ← alpha·B·op(A)⁻¹`, for a triangular `A`.
pub fn trsm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Trsm;
    let order = side.order(b.shape());
    let operands = [routine.shaped("a", &a, (order, order))?, routine.any_shape("b", &b)?];
    if b.is_empty() || alpha.is_zero() {
        return laset(Part::Full, alpha, alpha, b, ctx);
    }
    dispatch(Call::new::<T>(routine, b.shape()).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.trsm(side, uplo, op.for_scalar::<T>(), diag, alpha, a, b.reborrow(), ctx)
    })
}
