//! Loops over the elements of a host matrix.

use tileblas_handles::Cpu;

use super::parallel::Team;
use crate::prelude::*;

/// An element that comes from memory costs about as much as this many multiply-adds in a product.
const WORK_PER_ELEMENT: usize = 12;

/// Transposed reads go in squares of this order, so that they use whole cache lines.
const SQUARE: usize = 32;

/// Calls `run` on blocks of the columns of `a`, whose origins count from `a`'s first element.
pub fn in_panels<T: Scalar>(a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>, run: impl Fn(ViewMut<T, Cpu>) + Sync) {
    let team = Team::new::<T::Real>((a.rows() * a.cols()).saturating_mul(WORK_PER_ELEMENT), ctx);
    let width = team.piece_len(a.cols(), 4, 1);
    team.for_each(a.with_origin((0, 0)).col_chunks(width), run);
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
    let combine = |from: T, to: &mut T| {
        let term = scaled(alpha, if op == Op::ConjTrans { from.conj() } else { from });
        *to = if beta.is_zero() { term } else { term + scaled(beta, *to) };
    };
    if op == Op::NoTrans {
        return for_columns(part, b, |column, top, j| {
            column.iter_mut().zip(&a.col_as_slice(j)[top..]).for_each(|(to, &from)| combine(from, to));
        });
    }
    for square in b.col_chunks(SQUARE).flat_map(|panel| panel.row_chunks(SQUARE)) {
        for_columns(part, square, |column, top, j| (top..).zip(column).for_each(|(i, to)| combine(a[(j, i)], to)));
    }
}
