//! The recursive Cholesky factorization, and what is built on its factor.

use super::triangular::{explicit, panel_side};
use super::{halve, on_pool_if_large};
use crate::prelude::*;
use crate::views;

/// The flag with which `herk` takes a panel of this triangle.
fn panel_op(uplo: Uplo) -> Op {
    if uplo == Uplo::Lower { Op::NoTrans } else { Op::ConjTrans }
}

pub fn factor_in_halves<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: ViewMut<T, B>,
    k: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = a.rows();
    let [mut a11, mut panel, mut a22] = uplo.split(a, k);
    let one = T::one();
    on_pool_if_large(order, order, ctx, |ctx| {
        ctx.as_one_routine(|ctx| {
            views::potrf(uplo, a11.reborrow(), ctx)?;
            if ctx.has_failed() {
                return Ok(());
            }
            views::trsm(
                panel_side(uplo),
                uplo,
                Op::ConjTrans,
                Diag::NonUnit,
                one,
                a11.as_view(),
                panel.reborrow(),
                ctx,
            )?;
            views::rank_k(Symmetry::Hermitian, uplo, panel_op(uplo), -one, panel.as_view(), one, a22.reborrow(), ctx)?;
            views::potrf(uplo, a22, ctx)
        })
    })
}

pub fn solve<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let ops = [panel_op(uplo), Symmetry::Hermitian.opposite(panel_op(uplo))];
    ops.into_iter().try_for_each(|op| views::trsm(Side::Left, uplo, op, Diag::NonUnit, T::one(), a, b.reborrow(), ctx))
}

/// `Lᴴ·L` or `U·Uᴴ`
pub fn square_factor<T: Scalar, B: Backend>(uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (hermitian, one, order) = (Symmetry::Hermitian, T::one(), a.rows());
    let op = hermitian.opposite(panel_op(uplo));
    let Some(k) = halve::<B>(Routine::Lauum, order) else {
        return ctx.workspace(order, order, |mut full| {
            explicit(uplo, Diag::NonUnit, a.as_view(), full.reborrow(), ctx)?;
            views::rank_k(hermitian, uplo, op, one, full.as_view(), T::zero(), a.reborrow(), ctx)
        });
    };
    let [mut a11, panel, a22] = uplo.split(a, k);
    on_pool_if_large(order, order, ctx, |ctx| {
        views::lauum(uplo, a11.reborrow(), ctx)?;
        views::rank_k(hermitian, uplo, op, one, panel.as_view(), one, a11, ctx)?;
        views::trmm(panel_side(uplo).opposite(), uplo, Op::ConjTrans, Diag::NonUnit, one, a22.as_view(), panel, ctx)?;
        views::lauum(uplo, a22, ctx)
    })
}

/// `L⁻¹·A·L⁻ᴴ` or `Lᴴ·A·L`, and their mirror images.
pub fn reduce_pencil<T: Scalar, B: Backend>(
    pencil: Pencil,
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    b: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (hermitian, plain, adjoint, diag) = (Symmetry::Hermitian, Op::NoTrans, Op::ConjTrans, Diag::NonUnit);
    let (one, half, order, op) = (T::one(), T::from_f64(0.5), a.rows(), panel_op(uplo));
    let Some(k) = halve::<B>(Routine::Hegst, order) else {
        return ctx.workspace(order, order, |mut full| {
            views::lacpy(uplo.into(), a.as_view(), full.reborrow(), ctx)?;
            views::mirror(hermitian, uplo, full.reborrow(), ctx)?;
            for (side, op) in [(Side::Left, op), (Side::Right, hermitian.opposite(op))] {
                match pencil {
                    Pencil::Quotient => views::trsm(side, uplo, op, diag, one, b, full.reborrow(), ctx)?,
                    Pencil::Product => {
                        views::trmm(side, uplo, hermitian.opposite(op), diag, one, b, full.reborrow(), ctx)?
                    }
                }
            }
            views::lacpy(uplo.into(), full.as_view(), a.reborrow(), ctx)
        });
    };
    let ([mut a11, mut a21, mut a22], [b11, b21, b22]) = (uplo.split(a, k), uplo.split(b, k));
    let (near, far) = (panel_side(uplo), panel_side(uplo).opposite());
    on_pool_if_large(order, order, ctx, |ctx| {
        views::hegst(pencil, uplo, a11.reborrow(), b11, ctx)?;
        if pencil == Pencil::Quotient {
            views::trsm(near, uplo, adjoint, diag, one, b11, a21.reborrow(), ctx)?;
            views::symm(hermitian, near, uplo, -half, a11.as_view(), b21, one, a21.reborrow(), ctx)?;
            views::rank_2k(hermitian, uplo, op, -one, a21.as_view(), b21, one, a22.reborrow(), ctx)?;
            views::symm(hermitian, near, uplo, -half, a11.as_view(), b21, one, a21.reborrow(), ctx)?;
            views::trsm(far, uplo, plain, diag, one, b22, a21, ctx)?;
        } else {
            views::trmm(near, uplo, plain, diag, one, b11, a21.reborrow(), ctx)?;
            views::symm(hermitian, far, uplo, half, a22.as_view(), b21, one, a21.reborrow(), ctx)?;
            views::rank_2k(hermitian, uplo, hermitian.opposite(op), one, a21.as_view(), b21, one, a11, ctx)?;
            views::symm(hermitian, far, uplo, half, a22.as_view(), b21, one, a21.reborrow(), ctx)?;
            views::trmm(far, uplo, adjoint, diag, one, b22, a21, ctx)?;
        }
        views::hegst(pencil, uplo, a22, b22, ctx)
    })
}

/// Runs `work` on a copy of the triangle that lies in the lower half of a square of workspace, and copies it back.
///
/// An upper triangle is transposed without conjugation: if `Aᵀ = L·Lᴴ`, then `A = Uᴴ·U` with `U = Lᵀ`.
pub fn on_lower_copy<T: Scalar, B: Backend>(
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
    work: impl FnOnce(ViewMut<T, B>) -> Result<()>,
) -> Result<()> {
    let op = if uplo == Uplo::Lower { Op::NoTrans } else { Op::Trans };
    ctx.workspace(a.rows(), a.cols(), |copy| {
        let mut copy = copy.with_origin(a.origin());
        views::geadd(Part::Lower, op, T::one(), a.as_view(), T::zero(), copy.reborrow(), ctx)?;
        // Programs read the rows that a failed factorization has finished.
        let worked = work(copy.reborrow());
        if worked.as_ref().err().is_none_or(Error::is_numerical) {
            views::geadd(uplo.into(), op, T::one(), copy.as_view(), T::zero(), a.reborrow(), ctx)?;
        }
        worked
    })
}
