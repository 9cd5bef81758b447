//! Loops over the elements of a host matrix.

use std::sync::atomic::{AtomicBool, Ordering};

use tileblas_handles::Cpu;

use super::matrices::matrix;
use super::parallel::Team;
use super::vectors;
use crate::prelude::*;

/// An element that comes from memory costs about as much as this many multiply-adds in a product.
const WORK_PER_ELEMENT: usize = 12;

/// Transposed reads go in squares of this order, so that they use whole cache lines.
const SQUARE: usize = 32;

/// Calls `run`, which touches `height` elements in a column, on blocks of the columns of `a`. Their origins count
/// from `a`'s first element.
pub fn in_panels<T: Scalar>(
    a: ViewMut<T, Cpu>,
    height: usize,
    ctx: &ExecutionContext<Cpu>,
    run: impl Fn(ViewMut<T, Cpu>) + Sync,
) {
    if a.is_empty() {
        return;
    }
    let team = Team::new::<T::Real>((height * a.cols()).saturating_mul(WORK_PER_ELEMENT), ctx);
    let width = team.piece_len(a.cols(), 4, 1);
    team.share(ctx, a.with_origin((0, 0)).col_chunks(width), run);
}

/// [`for_columns`] over the pool.
pub fn change_columns<T: Scalar>(
    part: Part,
    a: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    change: impl Fn(&mut [T], usize, usize) + Sync,
) {
    let height = a.rows();
    in_panels(a, height, ctx, |panel| for_columns(part, panel, &change));
}

/// Calls `change` on each element of a part of `b`, with the element of `a` in the same place.
pub fn zip_elements<S: Scalar, T: Scalar>(
    part: Part,
    a: View<S, Cpu>,
    b: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    change: impl Fn(S, &mut T) + Sync,
) {
    change_columns(part, b, ctx, |column, top, j| vectors::zip_with(&a.col_as_slice(j)[top..], column, &change));
}

/// Whether `test` holds for the share of `part` in each column.
pub fn all_columns<T: Scalar>(
    part: Part,
    a: View<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    test: impl Fn(&[T]) -> bool + Sync,
) -> bool {
    // A scan often follows a library's call, whose threads still hold the cores. So it wakes ours only for much work.
    let weight = if ctx.queue().is_on_pool() { WORK_PER_ELEMENT } else { 2 };
    let (team, all) = (Team::new::<T::Real>((a.rows() * a.cols()).saturating_mul(weight), ctx), AtomicBool::new(true));
    team.share(ctx, a.with_origin((0, 0)).col_chunks(team.piece_len(a.cols(), 4, 1)), |panel| {
        let share = |j| &panel.into_col_slice(j)[part.rows_in_column(panel.origin().1 + j, a.rows())];
        all.fetch_and((0..panel.cols()).map(share).all(&test), Ordering::Relaxed);
    });
    all.into_inner()
}

/// Calls `visit` with each column's share of `part`, and the row and the column at which that starts.
pub fn for_columns<T: Scalar>(part: Part, mut block: ViewMut<T, Cpu>, mut visit: impl FnMut(&mut [T], usize, usize)) {
    let (top, left) = block.origin();
    for j in 0..block.cols() {
        let rows = part.rows_in_column(left + j, top + block.rows());
        let start = rows.start.max(top);
        if start < rows.end {
            visit(&mut block.col_as_mut_slice(j)[start - top..rows.end - top], start, left + j);
        }
    }
}

/// `factor·value`, where a real factor does not mix the two parts, so that one of them may be infinite.
#[inline(always)]
pub fn scaled<T: Scalar>(factor: T, value: T) -> T {
    if factor.im().is_zero() { value.mul_real(factor.re()) } else { factor * value }
}

/// `b ← alpha·op(a) + beta·b` on a part, for one block of `b`.
pub fn add<T: Scalar>(part: Part, op: Op, alpha: T, a: View<T, Cpu>, beta: T, b: ViewMut<T, Cpu>) {
    let combine = move |from: T, to: &mut T| {
        let term = scaled(alpha, if op == Op::ConjTrans { from.conj() } else { from });
        *to = if beta.is_zero() { term } else { term + scaled(beta, *to) };
    };
    if op == Op::NoTrans {
        return for_columns(part, b, |column, top, j| {
            vectors::zip_with(&a.col_as_slice(j)[top..], column, combine);
        });
    }
    for square in b.col_chunks(SQUARE).flat_map(|panel| panel.row_chunks(SQUARE)) {
        for_columns(part, square, |column, top, j| {
            matrix(a).row(j).subcols(top, column.len()).iter().zip(column).for_each(|(&from, to)| combine(from, to));
        });
    }
}
