//! Loops over the elements of a host matrix.

use tileblas_host_kernels::Factor;
use tileblas_host_kernels::faer::reborrow::ReborrowMut;
use tileblas_host_kernels::faer::{Conj, MatMut};

use super::parallel::Team;
use crate::prelude::*;

/// An element that comes from memory costs about as much as this many multiply-adds in a product.
pub const WORK_PER_ELEMENT: usize = 12;

/// Calls `visit` with each column's share of `part`, and the row and column at which that starts.
pub fn for_columns<T: Scalar>(part: Part, a: MatMut<'_, T>, team: Team, visit: impl Fn(&mut [T], usize, usize) + Sync) {
    team.by_columns(a, 0, &|block, first| {
        for (j, column) in (first..).zip(block.col_iter_mut()) {
            let column = column.try_as_col_major_mut().expect("a column-major matrix").as_slice_mut();
            let rows = part.rows_in_column(j, column.len());
            visit(&mut column[rows.clone()], rows.start, j);
        }
    });
}

/// `factor·value`, where a real factor does not mix the two parts, so that one of them may be infinite.
#[inline(always)]
pub fn scaled<T: Scalar>(factor: T, value: T) -> T {
    if factor.im().is_zero() { value.mul_real(factor.re()) } else { factor * value }
}

/// `a ← alpha·a` on a part of a column-major or row-major matrix. An `alpha` of zero does not read `a`.
pub fn scale<T: Scalar>(part: Part, alpha: T, a: MatMut<'_, T>, team: Team) {
    if a.row_stride() != 1 {
        return scale(part.transposed(), alpha, a.transpose_mut(), team);
    }
    for_columns(part, a, team, |column, _, _| match alpha.is_zero() {
        true => column.fill(T::zero()),
        false => column.iter_mut().for_each(|value| *value = scaled(alpha, *value)),
    });
}

/// `b ← alpha·a + beta·b` on a part.
pub fn add<T: Scalar>(part: Part, alpha: T, (a, conj): Factor<'_, T>, beta: T, b: MatMut<'_, T>, team: Team) {
    let combine = |from: T, to: T| {
        let term = scaled(alpha, if conj == Conj::Yes { from.conj() } else { from });
        if beta.is_zero() { term } else { term + scaled(beta, to) }
    };
    if let Some(a) = a.try_as_col_major() {
        return for_columns(part, b, team, |column, top, j| {
            column.iter_mut().zip(&a.col(j).as_slice()[top..]).for_each(|(to, &from)| *to = combine(from, *to));
        });
    }
    // Squares, so that the transposed side uses whole cache lines too.
    const SQUARE: usize = 32;
    team.by_columns(b, 0, &|mut block, first| {
        let (rows, cols) = block.shape();
        for left in (0..cols).step_by(SQUARE) {
            for top in (0..rows).step_by(SQUARE) {
                for j in left..cols.min(left + SQUARE) {
                    let wanted = part.rows_in_column(first + j, rows);
                    let wanted = wanted.start.max(top)..wanted.end.min(top + SQUARE);
                    if !wanted.is_empty() {
                        let pairs =
                            block.rb_mut().get_mut(wanted.clone(), j).iter_mut().zip(a.get(wanted, first + j).iter());
                        pairs.for_each(|(to, &from)| *to = combine(from, *to));
                    }
                }
            }
        }
    });
}
