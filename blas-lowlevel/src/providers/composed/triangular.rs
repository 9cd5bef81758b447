//! Recursions on triangular matrices, which move most of the work into `gemm`.

use crate::prelude::*;
use crate::views;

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
    let [a11, coupling, a22] = uplo.split(a, k);
    let [b1, b2] = if side == Side::Left { b.split_rows(k) } else { b.split_cols(k) };
    let is_forward = (uplo.after(op) == Uplo::Lower) == (side == Side::Left);
    let ((a_first, mut first), (a_last, mut last)) =
        if is_forward { ((a11, b1), (a22, b2)) } else { ((a22, b2), (a11, b1)) };

    views::trsm(side, uplo, op, diag, alpha, a_first, first.reborrow(), ctx)?;
    match side {
        Side::Left => views::gemm(op, Op::NoTrans, -T::one(), coupling, first.as_view(), alpha, last.reborrow(), ctx)?,
        Side::Right => views::gemm(Op::NoTrans, op, -T::one(), first.as_view(), coupling, alpha, last.reborrow(), ctx)?,
    }
    views::trsm(side, uplo, op, diag, T::one(), a_last, last, ctx)
}
