//! Recursions on triangular matrices, which move most of the work into `gemm`.

use super::{halve, on_pool_if_large};
use crate::prelude::*;
use crate::views;

/// The side from which the first diagonal block of a triangle acts on the block off the diagonal.
pub fn panel_side(uplo: Uplo) -> Side {
    if uplo == Uplo::Lower { Side::Right } else { Side::Left }
}

/// Writes a triangle or a trapezoid out in full, with its zeros and its ones.
pub fn explicit<T: Scalar, B: Backend>(
    uplo: Uplo,
    diag: Diag,
    a: View<T, B>,
    mut full: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::laset(uplo.after(Op::Trans).into(), T::zero(), T::one(), full.reborrow(), ctx)?;
    match diag {
        Diag::NonUnit => views::lacpy(uplo.into(), a, full, ctx),
        Diag::Unit => views::lacpy(uplo.into(), uplo.strictly(a), uplo.strictly(full), ctx),
    }
}

/// `C ← alpha·op(A)·B + beta·C` or `C ← alpha·B·op(A) + beta·C`
pub fn apply<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    alpha: T,
    a: View<T, B>,
    b: View<T, B>,
    beta: T,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    match side {
        Side::Left => views::gemm(op, Op::NoTrans, alpha, a, b, beta, c, ctx),
        Side::Right => views::gemm(Op::NoTrans, op, alpha, b, a, beta, c, ctx),
    }
}

type Half<'a, T, B> = (View<'a, T, B>, ViewMut<'a, T, B>);

/// Cuts `op(A)` and `B`: the half that depends only on itself, the block that couples it to the other, and the other.
fn halves<'a, T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    a: View<'a, T, B>,
    b: ViewMut<'a, T, B>,
    k: usize,
) -> (Half<'a, T, B>, View<'a, T, B>, Half<'a, T, B>) {
    let ([a11, coupling, a22], [b1, b2]) = (uplo.split(a, k), side.split(b, k));
    if (uplo.after(op) == Uplo::Lower) == (side == Side::Left) {
        ((a11, b1), coupling, (a22, b2))
    } else {
        ((a22, b2), coupling, (a11, b1))
    }
}

pub fn solve_in_halves<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, B>,
    b: ViewMut<T, B>,
    k: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    on_pool_if_large(a.rows(), side.opposite().order(b.shape()), ctx, |ctx| {
        let ((a_first, mut first), coupling, (a_last, mut last)) = halves(side, uplo, op, a, b, k);
        views::trsm(side, uplo, op, diag, alpha, a_first, first.reborrow(), ctx)?;
        apply(side, op, -T::one(), coupling, first.as_view(), alpha, last.reborrow(), ctx)?;
        views::trsm(side, uplo, op, diag, T::one(), a_last, last, ctx)
    })
}

pub fn multiply<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = a.rows();
    on_pool_if_large(order, side.opposite().order(b.shape()), ctx, |ctx| {
        let Some(k) = halve::<B>(Routine::Trmm, order) else {
            return ctx.workspace(order, order, |mut full| {
                explicit(uplo, diag, a, full.reborrow(), ctx)?;
                ctx.workspace(b.rows(), b.cols(), |mut copy| {
                    views::lacpy(Part::Full, b.as_view(), copy.reborrow(), ctx)?;
                    apply(side, op, alpha, full.as_view(), copy.as_view(), T::zero(), b.reborrow(), ctx)
                })
            });
        };
        let ((a_first, first), coupling, (a_last, mut last)) = halves(side, uplo, op, a, b, k);
        views::trmm(side, uplo, op, diag, alpha, a_last, last.reborrow(), ctx)?;
        apply(side, op, alpha, coupling, first.as_view(), T::one(), last, ctx)?;
        views::trmm(side, uplo, op, diag, alpha, a_first, first, ctx)
    })
}

pub fn invert<T: Scalar, B: Backend>(
    uplo: Uplo,
    diag: Diag,
    a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (order, one) = (a.rows(), T::one());
    let Some(k) = halve::<B>(Routine::Trtri, order) else {
        return ctx.workspace(order, order, |mut inverse| {
            views::laset(Part::Full, T::zero(), one, inverse.reborrow(), ctx)?;
            views::trsm(Side::Right, uplo, Op::NoTrans, diag, one, a.as_view(), inverse.reborrow(), ctx)?;
            match diag {
                Diag::NonUnit => views::lacpy(uplo.into(), inverse.as_view(), a, ctx),
                Diag::Unit => views::lacpy(uplo.into(), uplo.strictly(inverse.as_view()), uplo.strictly(a), ctx),
            }
        });
    };
    // A product with one half's inverse and then a solve with the other half keep `X·A − I` as small as LAPACK does. Two
    // solves, or two products, can be wrong in every digit for the factor of a smooth kernel.
    let [a11, mut panel, a22] = uplo.split(a, k);
    let (mut in_its_rows, in_its_columns) = if uplo == Uplo::Lower { (a22, a11) } else { (a11, a22) };
    on_pool_if_large(order, order, ctx, |ctx| {
        views::trtri_unchecked(uplo, diag, in_its_rows.reborrow(), ctx)?;
        views::trmm(Side::Left, uplo, Op::NoTrans, diag, -one, in_its_rows.as_view(), panel.reborrow(), ctx)?;
        views::trsm(Side::Right, uplo, Op::NoTrans, diag, one, in_its_columns.as_view(), panel, ctx)?;
        views::trtri_unchecked(uplo, diag, in_its_columns, ctx)
    })
}
