//! The recursive Cholesky factorization.

use crate::prelude::*;
use crate::views;

pub fn factor_in_halves<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: ViewMut<T, B>,
    k: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let [mut a11, mut panel, mut a22] = uplo.split(a, k);
    let (side, op) = if uplo == Uplo::Lower { (Side::Right, Op::NoTrans) } else { (Side::Left, Op::ConjTrans) };
    let one = T::Real::one();
    ctx.as_one_routine(|ctx| {
        views::potrf(uplo, a11.reborrow(), ctx)?;
        if ctx.has_failed() {
            return Ok(());
        }
        views::trsm(side, uplo, Op::ConjTrans, Diag::NonUnit, T::one(), a11.as_view(), panel.reborrow(), ctx)?;
        views::herk(uplo, op, -one, panel.as_view(), one, a22.reborrow(), ctx)?;
        views::potrf(uplo, a22, ctx)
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
        work(copy.reborrow())?;
        views::geadd(uplo.into(), op, T::one(), copy.as_view(), T::zero(), a.reborrow(), ctx)
    })
}
