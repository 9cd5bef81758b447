//! The recursive LU factorization with partial pivoting.

use crate::prelude::*;
use crate::views;

/// Applies interchanges that `getrf` has just made to a block whose first row is the given one to the pivots.
pub type Swap<T, B> = fn(PivotsRef<B>, usize, ViewMut<T, B>, &ExecutionContext<B>) -> Result<()>;

pub fn factor_lu_in_halves<T: Scalar, B: Backend>(
    a: ViewMut<T, B>,
    pivots: PivotsMut<B>,
    k: usize,
    swap: Swap<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (top, [mut left, mut right], [mut first, mut second]) =
        (pivots.first_step(), a.split_cols(k), pivots.split_at(k));
    views::getrf_unchecked(left.reborrow(), first.reborrow(), ctx)?;
    swap(first.as_view(), top, right.reborrow(), ctx)?;

    let ([l11, l21], [mut u12, mut a22], one) = (left.split_rows(k), right.split_rows(k), T::one());
    views::trsm(Side::Left, Uplo::Lower, Op::NoTrans, Diag::Unit, one, l11.as_view(), u12.reborrow(), ctx)?;
    views::gemm(Op::NoTrans, Op::NoTrans, -one, l21.as_view(), u12.as_view(), one, a22.reborrow(), ctx)?;
    views::getrf_unchecked(a22, second.reborrow(), ctx)?;
    swap(second.as_view(), top + k, l21, ctx)
}

/// The steps of `getrs`, on one matrix or on a batch.
pub fn solve_by_lu<X>(
    op: Op,
    mut b: X,
    swap: impl Fn(Direction, &mut X) -> Result<()>,
    solve: impl Fn(Uplo, Diag, &mut X) -> Result<()>,
) -> Result<()> {
    if op == Op::NoTrans {
        swap(Direction::Forward, &mut b)?;
        solve(Uplo::Lower, Diag::Unit, &mut b)?;
        solve(Uplo::Upper, Diag::NonUnit, &mut b)
    } else {
        solve(Uplo::Upper, Diag::NonUnit, &mut b)?;
        solve(Uplo::Lower, Diag::Unit, &mut b)?;
        swap(Direction::Backward, &mut b)
    }
}
