//! The recursive LU factorization with partial pivoting.

use tileblas_handles::Cpu;

use super::elementwise::in_panels;
use super::vectors;
use crate::prelude::*;
use crate::views;

/// The widest panel that is factored column by column.
const LEAF: usize = 8;

/// Applies interchanges that are counted from 1, starting with row `first`.
pub fn swap_rows<T: Scalar>(
    direction: Direction,
    first: usize,
    pivots: &[i32],
    a: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) {
    in_panels(a, pivots.len(), ctx, |mut panel| {
        for j in 0..panel.cols() {
            let (column, mut steps) = (panel.col_as_mut_slice(j), pivots.iter().enumerate());
            let swap = |(row, &pivot): (usize, &i32)| column.swap(first + row, pivot as usize - 1);
            if direction == Direction::Forward { steps.by_ref().for_each(swap) } else { steps.rev().for_each(swap) }
        }
    });
}

/// At every moment, each of the `min(rows, cols)` pivots is either as it was or a row of `a`, counted from 1.
pub fn factor<T: Scalar>(a: ViewMut<T, Cpu>, pivots: &mut [i32], ctx: &ExecutionContext<Cpu>) -> Result<()> {
    if a.cols() <= LEAF || pivots.is_empty() {
        factor_columns(a, pivots);
        return Ok(());
    }
    let k = (pivots.len() / 2).max(1).next_multiple_of(LEAF).min(pivots.len());
    let ([mut left, mut right], (first, second)) = (a.split_cols(k), pivots.split_at_mut(k));
    factor(left.reborrow(), first, ctx)?;
    swap_rows(Direction::Forward, 0, first, right.reborrow(), ctx);

    let ([l11, l21], [mut u12, mut a22], one) = (left.split_rows(k), right.split_rows(k), T::one());
    views::trsm(Side::Left, Uplo::Lower, Op::NoTrans, Diag::Unit, one, l11.as_view(), u12.reborrow(), ctx)?;
    views::gemm(Op::NoTrans, Op::NoTrans, -one, l21.as_view(), u12.as_view(), one, a22.reborrow(), ctx)?;
    factor(a22, second, ctx)?;
    swap_rows(Direction::Forward, 0, second, l21, ctx);
    second.iter_mut().for_each(|pivot| *pivot += k as i32);
    Ok(())
}

fn factor_columns<T: Scalar>(mut a: ViewMut<T, Cpu>, pivots: &mut [i32]) {
    for (j, pivot) in pivots.iter_mut().enumerate() {
        let row = j + vectors::place_of_largest(&a.col_as_slice(j)[j..]);
        *pivot = row as i32 + 1;
        (0..a.cols()).for_each(|column| a.col_as_mut_slice(column).swap(j, row));

        let [multipliers, mut rest] = a.reborrow().slice(j.., j..).split_cols(1);
        let (&mut value, multipliers) =
            multipliers.into_col_slice(0).split_first_mut().expect("the pivot's row is there");
        if value.abs() >= T::Real::MIN_POSITIVE {
            let reciprocal = vectors::quotient(T::one(), value);
            vectors::map(multipliers, |entry| entry * reciprocal);
        } else if !value.is_zero() {
            vectors::map(multipliers, |entry| vectors::quotient(entry, value));
        }
        for column in 0..rest.cols() {
            let (&mut top, below) = rest.col_as_mut_slice(column).split_first_mut().expect("the pivot's row is there");
            vectors::zip_with(multipliers, below, |multiplier, entry| *entry -= multiplier * top);
        }
    }
}
