//! LU panels and row interchanges.

use tileblas_handles::Cpu;

use super::elementwise::in_panels;
use super::vectors;
use crate::prelude::*;
use crate::providers::composed::{Swap, factor_lu_in_halves, on_pool_if_large};

/// The widest panel that is factored column by column.
const LEAF: usize = 8;

/// Applies interchanges to a block whose first row is row `top` to the pivots.
pub fn swap_rows<T: Scalar>(
    direction: Direction,
    pivots: PivotsRef<Cpu>,
    top: usize,
    a: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) {
    if pivots.steps() == 0 {
        return;
    }
    let (first, pivots) = (pivots.first_step() - top, pivots.indices().into_col_slice(0));
    in_panels(a, pivots.len(), ctx, |mut panel| {
        for j in 0..panel.cols() {
            let (column, mut steps) = (panel.col_as_mut_slice(j), pivots.iter().enumerate());
            let swap = |(row, &pivot): (usize, &i32)| column.swap(first + row, pivot as usize - 1 - top);
            if direction == Direction::Forward { steps.by_ref().for_each(swap) } else { steps.rev().for_each(swap) }
        }
    });
}

pub fn factor<T: Scalar>(a: ViewMut<T, Cpu>, pivots: PivotsMut<Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let (first, steps) = (pivots.first_step(), pivots.steps());
    if a.cols() <= LEAF {
        // SAFETY: it writes only rows of `a`.
        factor_columns(a, first, unsafe { pivots.into_raw() }.into_col_slice(0));
        return Ok(());
    }
    let swap: Swap<T, Cpu> = |pivots, top, a, ctx| {
        swap_rows(Direction::Forward, pivots, top, a, ctx);
        Ok(())
    };
    let k = (steps / 2).max(1).next_multiple_of(LEAF).min(steps);
    on_pool_if_large(steps, a.rows().max(a.cols()), ctx, |ctx| factor_lu_in_halves(a, pivots, k, swap, ctx))
}

fn factor_columns<T: Scalar>(mut a: ViewMut<T, Cpu>, first: usize, pivots: &mut [i32]) {
    for (j, pivot) in pivots.iter_mut().enumerate() {
        let row = j + vectors::place_of_largest(&a.col_as_slice(j)[j..]);
        *pivot = (first + row) as i32 + 1;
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
