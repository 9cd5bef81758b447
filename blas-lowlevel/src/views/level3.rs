//! Matrix-matrix products and solves.

use super::{clear, lascl, make_diagonal_real};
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
    if k == 0 || alpha.is_zero() {
        return lascl(Part::Full, beta, c, ctx);
    }
    let (op_a, op_b) = (op_a.for_scalar::<T>(), op_b.for_scalar::<T>());
    dispatch(Call::new::<T>(routine, (m, n)).depth(k), &operands, ctx, |provider| {
        provider.gemm(op_a, op_b, alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `C ← alpha·op(A)·op(A)ᵀ + beta·C` or the same with `ᴴ`, on one triangle.
pub fn rank_k<T: Scalar, B: Backend>(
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
    let (op, alpha, beta) = (routine.symmetric_op::<T>(symmetry, op)?, symmetry.weight(alpha), symmetry.weight(beta));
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
    if alpha.is_zero() {
        return clear(b, ctx);
    }
    dispatch(Call::new::<T>(routine, b.shape()).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.trsm(side, uplo, op.for_scalar::<T>(), diag, alpha, a, b.reborrow(), ctx)
    })
}

/// `C ← alpha·op(A)·op(B) + beta·C` on one triangle.
pub fn gemmt<T: Scalar, B: Backend>(
    uplo: Uplo,
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Gemmt;
    let (n, k) = op_a.shape(a.shape());
    let operands =
        [routine.any_shape("a", &a)?, routine.shaped("b", &b, op_b.shape((k, n)))?, routine.shaped("c", &c, (n, n))?];
    if k == 0 || alpha.is_zero() {
        return lascl(uplo.into(), beta, c, ctx);
    }
    let (op_a, op_b) = (op_a.for_scalar::<T>(), op_b.for_scalar::<T>());
    dispatch(Call::new::<T>(routine, (n, n)).depth(k).uplo(uplo), &operands, ctx, |provider| {
        provider.gemmt(uplo, op_a, op_b, alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `C ← alpha·A·B + beta·C` or `C ← alpha·B·A + beta·C`, for a symmetric or Hermitian `A`.
pub fn symm<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    side: Side,
    uplo: Uplo,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Symm, Routine::Hemm);
    let order = side.order(b.shape());
    let operands =
        [routine.shaped("a", &a, (order, order))?, routine.any_shape("b", &b)?, routine.shaped("c", &c, b.shape())?];
    if alpha.is_zero() {
        return lascl(Part::Full, beta, c, ctx);
    }
    dispatch(Call::new::<T>(routine, c.shape()).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.symm(symmetry.for_scalar::<T>(), side, uplo, alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `C ← alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C`, or its Hermitian form, on one triangle.
pub fn rank_2k<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = symmetry.pick(Routine::Syr2k, Routine::Her2k);
    let (op, beta) = (routine.symmetric_op::<T>(symmetry, op)?, symmetry.weight(beta));
    let (n, k) = op.shape(a.shape());
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?, routine.shaped("c", &c, (n, n))?];
    if k == 0 || alpha.is_zero() {
        return scale_triangle(symmetry, uplo, beta, c, ctx);
    }
    dispatch(Call::new::<T>(routine, (n, n)).depth(k).uplo(uplo), &operands, ctx, |provider| {
        provider.rank_2k(symmetry.for_scalar::<T>(), uplo, op, alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `B ← alpha·op(A)·B` or `B ← alpha·B·op(A)`, for a triangular `A`.
pub fn trmm<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, order) = (Routine::Trmm, side.order(b.shape()));
    let operands = [routine.shaped("a", &a, (order, order))?, routine.any_shape("b", &b)?];
    if alpha.is_zero() {
        return clear(b, ctx);
    }
    dispatch(Call::new::<T>(routine, b.shape()).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.trmm(side, uplo, op.for_scalar::<T>(), diag, alpha, a, b.reborrow(), ctx)
    })
}

/// `C ← alpha·op(A)·B` or `C ← alpha·B·op(A)`, for a triangular `A`.
pub fn trmm_into<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, order) = (Routine::Trmm, side.order(b.shape()));
    let operands =
        [routine.shaped("a", &a, (order, order))?, routine.any_shape("b", &b)?, routine.shaped("c", &c, b.shape())?];
    if alpha.is_zero() {
        return clear(c, ctx);
    }
    dispatch(Call::new::<T>(routine, c.shape()).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.trmm_into(side, uplo, op.for_scalar::<T>(), diag, alpha, a, b, c.reborrow(), ctx)
    })
}
