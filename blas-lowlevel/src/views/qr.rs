//! The QR factorization, and its Householder reflectors in LAPACK's layout.

use tileblas_handles::Operand;

use super::{check_finite_as, laset};
use crate::choice::dispatch;
use crate::prelude::*;

/// Declares a matrix that has `rows` rows, and no more columns than rows.
fn reflectors<'a, T: Scalar, B: Backend>(routine: Routine, v: View<'a, T, B>, rows: usize) -> Result<Operand<'a, B>> {
    routine.shaped("v", &v, (rows, v.cols().min(rows)))
}

/// `A = Q·R`, in place.
pub fn geqrf<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    mut tau: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    ctx.as_one_routine(|ctx| {
        geqrf_unchecked(a.reborrow(), tau.reborrow(), ctx)?;
        check_finite_as(Routine::Geqrf, Part::Full, a.as_view(), ctx)?;
        check_finite_as(Routine::Geqrf, Part::Full, tau.as_view(), ctx)
    })
}

/// The same without a look at the factor.
pub fn geqrf_unchecked<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    tau: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Geqrf;
    let (matrix, (mut tau, scalars)) =
        (routine.any_shape("a", &a)?, routine.array("tau", tau, Some(a.rows().min(a.cols())))?);
    dispatch(Call::new::<T>(routine, a.shape()), &[matrix, scalars], ctx, |provider| {
        provider.geqrf(a.reborrow(), tau.reborrow(), ctx)
    })
}

/// `A = Q·R` for a panel that is not wide, and all of the `T` of its reflectors, without a look at the factor.
pub fn geqrt<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    mut t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, (m, n)) = (Routine::Geqrt, a.shape());
    let operands = [routine.shaped("a", &a, (m, n.min(m)))?, routine.shaped("t", &t, (n, n))?];
    dispatch(Call::new::<T>(routine, (m, n)), &operands, ctx, |provider| {
        provider.geqrt(a.reborrow(), t.reborrow(), ctx)
    })
}

/// The upper triangle `T` for which the product of the reflectors is `I − V·T·Vᴴ`.
pub fn larft<T: Scalar, B: Backend>(
    v: View<T, B>,
    tau: View<T, B>,
    mut t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, k) = (Routine::Larft, v.cols());
    let (matrix, (tau, scalars)) = (reflectors(routine, v, v.rows())?, routine.array("tau", tau, Some(k))?);
    let operands = [matrix, scalars, routine.shaped("t", &t, (k, k))?];
    dispatch(Call::new::<T>(routine, (k, k)).depth(v.rows()), &operands, ctx, |provider| {
        provider.larft(v, tau, t.reborrow(), ctx)
    })
}

/// `C ← op(Q)·C` or `C ← C·op(Q)`, for `Q = I − V·T·Vᴴ`.
pub fn larfb<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    t: View<T, B>,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, k) = (Routine::Larfb, v.cols());
    let op = routine.symmetric_op::<T>(Symmetry::Hermitian, op)?;
    let operands =
        [reflectors(routine, v, side.order(c.shape()))?, routine.shaped("t", &t, (k, k))?, routine.any_shape("c", &c)?];
    if k == 0 {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, c.shape()).side(side).depth(k), &operands, ctx, |provider| {
        provider.larfb(side, op, v, t, c.reborrow(), ctx)
    })
}

/// The first columns of `Q`, over the reflectors in the first columns of `A`.
pub fn ungqr<T: Scalar, B: Backend>(mut a: ViewMut<T, B>, tau: View<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let routine = Routine::Ungqr;
    let matrix = routine.shaped("a", &a, (a.rows(), a.cols().min(a.rows())))?;
    let (tau, scalars) = routine.array("tau", tau, Some((tau.rows() * tau.cols()).min(a.cols())))?;
    if tau.is_empty() {
        return laset(Part::Full, T::zero(), T::one(), a, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()).depth(tau.rows()), &[matrix, scalars], ctx, |provider| {
        provider.ungqr(a.reborrow(), tau, ctx)
    })
}

/// `C ← op(Q)·C` or `C ← C·op(Q)`, for the product `Q` of the reflectors.
pub fn unmqr<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    tau: View<T, B>,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, k) = (Routine::Unmqr, v.cols());
    let op = routine.symmetric_op::<T>(Symmetry::Hermitian, op)?;
    let (matrix, (tau, scalars)) =
        (reflectors(routine, v, side.order(c.shape()))?, routine.array("tau", tau, Some(k))?);
    let operands = [matrix, scalars, routine.any_shape("c", &c)?];
    if k == 0 {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, c.shape()).side(side).depth(k), &operands, ctx, |provider| {
        provider.unmqr(side, op, v, tau, c.reborrow(), ctx)
    })
}
