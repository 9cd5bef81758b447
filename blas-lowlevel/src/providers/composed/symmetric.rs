//! Recursions on matrices of which one triangle is stored.

use super::triangular::apply;
use super::{halve, on_pool_if_large};
use crate::prelude::*;
use crate::views;

pub fn product_on_triangle<T: Scalar, B: Backend>(
    uplo: Uplo,
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let Some(k) = halve::<B>(Routine::Gemmt, c.rows()) else {
        return ctx.workspace(c.rows(), c.cols(), |mut full| {
            views::gemm(op_a, op_b, alpha, a, b, T::zero(), full.reborrow(), ctx)?;
            views::geadd(uplo.into(), Op::NoTrans, T::one(), full.as_view(), beta, c, ctx)
        });
    };
    let ([a1, a2], [b1, b2]) =
        ([op_a.slice(a, ..k, ..), op_a.slice(a, k.., ..)], [op_b.slice(b, .., ..k), op_b.slice(b, .., k..)]);
    let [c11, panel, c22] = uplo.split(c, k);
    let (rows, cols) = if uplo == Uplo::Lower { (a2, b1) } else { (a1, b2) };
    views::gemmt(uplo, op_a, op_b, alpha, a1, b1, beta, c11, ctx)?;
    views::gemm(op_a, op_b, alpha, rows, cols, beta, panel, ctx)?;
    views::gemmt(uplo, op_a, op_b, alpha, a2, b2, beta, c22, ctx)
}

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
    views::gemmt(uplo, op, symmetry.opposite(op), alpha, a, b, beta, c.reborrow(), ctx)?;
    views::gemmt(
        uplo,
        op,
        symmetry.opposite(op),
        symmetry.pick(alpha, alpha.conj()),
        b,
        a,
        T::one(),
        c.reborrow(),
        ctx,
    )?;
    if symmetry == Symmetry::Hermitian { views::make_diagonal_real(c, ctx) } else { Ok(()) }
}

pub fn multiply<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    side: Side,
    uplo: Uplo,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = a.rows();
    on_pool_if_large(order, side.opposite().order(b.shape()), ctx, |ctx| {
        let Some(k) = halve::<B>(Routine::Symm, order) else {
            return ctx.workspace(order, order, |mut full| {
                views::lacpy(uplo.into(), a, full.reborrow(), ctx)?;
                views::mirror(symmetry, uplo, full.reborrow(), ctx)?;
                apply(side, Op::NoTrans, alpha, full.as_view(), b, beta, c, ctx)
            });
        };
        let ([a11, panel, a22], [b1, b2], [mut c1, mut c2]) = (uplo.split(a, k), side.split(b, k), side.split(c, k));
        // The flag with which the stored panel carries the first half of `B` into the second half of `C`.
        let onward = if (uplo == Uplo::Lower) == (side == Side::Left) { Op::NoTrans } else { symmetry.op() };
        views::symm(symmetry, side, uplo, alpha, a11, b1, beta, c1.reborrow(), ctx)?;
        views::symm(symmetry, side, uplo, alpha, a22, b2, beta, c2.reborrow(), ctx)?;
        apply(side, onward, alpha, panel, b1, T::one(), c2, ctx)?;
        apply(side, symmetry.opposite(onward), alpha, panel, b2, T::one(), c1, ctx)
    })
}

pub fn mirror<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (other, one, zero) = (uplo.after(Op::Trans), T::one(), T::zero());
    let Some(k) = halve::<B>(Routine::Mirror, a.rows()) else {
        return ctx.workspace(a.rows(), a.cols(), |mut image| {
            views::geadd(other.into(), symmetry.op(), one, a.as_view(), zero, image.reborrow(), ctx)?;
            views::lacpy(other.into(), other.strictly(image.as_view()), other.strictly(a.reborrow()), ctx)?;
            if symmetry == Symmetry::Hermitian { views::make_diagonal_real(a, ctx) } else { Ok(()) }
        });
    };
    let [[a11, a12], [a21, a22]] = a.split_at(k, k);
    let (source, target) = if uplo == Uplo::Lower { (a21, a12) } else { (a12, a21) };
    views::geadd(Part::Full, symmetry.op(), one, source.as_view(), zero, target, ctx)?;
    views::mirror(symmetry, uplo, a11, ctx)?;
    views::mirror(symmetry, uplo, a22, ctx)
}
