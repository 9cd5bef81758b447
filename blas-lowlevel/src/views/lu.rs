//! The LU factorization with partial pivoting.

use super::{check_diagonal_as, check_finite_as};
use crate::choice::dispatch;
use crate::prelude::*;

/// `P·A = L·U`, in place.
pub fn getrf<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    pivots: PivotsMut<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    ctx.as_one_routine(|ctx| {
        getrf_unchecked(a.reborrow(), pivots, ctx)?;
        check_finite_as(Routine::Getrf, Part::Full, a.as_view(), ctx)?;
        check_diagonal_as(Routine::Getrf.name(), a.as_view(), ctx)
    })
}

/// The same without a look at the factor.
pub fn getrf_unchecked<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    mut pivots: PivotsMut<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, rows) = (Routine::Getrf, a.rows().saturating_add(pivots.first_step()));
    let operands = [routine.any_shape("a", &a)?, pivots.operand(routine, rows, a.rows().min(a.cols()))?];
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.getrf(a.reborrow(), pivots.reborrow(), ctx)
    })
}

/// `B ← op(A)⁻¹·B`, from the LU factor of `A`.
pub fn getrs<T: Scalar, B: Backend>(
    op: Op,
    a: View<T, B>,
    pivots: PivotsRef<B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, n) = (Routine::Getrs, a.rows());
    let operands = [routine.square("a", &a)?, pivots.operand(routine, n, n)?, routine.shaped("b", &b, (n, b.cols()))?];
    dispatch(Call::new::<T>(routine, b.shape()).depth(n), &operands, ctx, |provider| {
        provider.getrs(op.for_scalar::<T>(), a, pivots, b.reborrow(), ctx)
    })
}

/// Interchanges the rows of `A`.
pub fn laswp<T: Scalar, B: Backend>(
    direction: Direction,
    pivots: PivotsRef<B>,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, steps) = (Routine::Laswp, pivots.indices().rows());
    let operands = [pivots.operand(routine, a.rows(), steps.min(a.rows()))?, routine.any_shape("a", &a)?];
    if steps == 0 {
        return Ok(());
    }
    dispatch(Call::new::<T>(routine, a.shape()).depth(steps), &operands, ctx, |provider| {
        provider.laswp(direction, pivots, a.reborrow(), ctx)
    })
}
