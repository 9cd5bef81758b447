//! Products and solves with one triangle of a matrix and one vector, in a single pass over the triangle.
//!
//! Columns go in groups, which share each pass over the vector. A group is a rectangle and a small corner.

use std::ops::Range;

use tileblas_handles::Cpu;
use tileblas_host_kernels::faer::Conj;
use tileblas_host_kernels::{GROUP, Sweep};

use super::matrices::kernels;
use super::vectors;
use crate::prelude::*;

/// The rows among `within` that column `j` of a triangle has off its diagonal.
fn off_diagonal(uplo: Uplo, j: usize, within: &Range<usize>) -> Range<usize> {
    if uplo == Uplo::Lower { j + 1..within.end } else { within.start..j }
}

/// The columns of each group, and the rows of its rectangle. The short group is the one that has no rectangle.
fn groups(uplo: Uplo, n: usize) -> impl DoubleEndedIterator<Item = (Range<usize>, Range<usize>)> {
    let missing = if uplo == Uplo::Lower { 0 } else { n.next_multiple_of(GROUP) - n };
    (0..n.div_ceil(GROUP)).map(move |group| {
        let columns = (group * GROUP).saturating_sub(missing)..n.min((group + 1) * GROUP - missing);
        let rows = if uplo == Uplo::Lower { columns.end..n } else { 0..columns.start };
        (columns, rows)
    })
}

/// What `value` gives for each column of a group. A short group repeats its last column.
#[inline(always)]
fn for_group<V>(columns: &Range<usize>, value: impl Fn(usize) -> V) -> [V; GROUP] {
    std::array::from_fn(|c| value((columns.start + c).min(columns.end - 1)))
}

fn conj(symmetry: Symmetry) -> Conj {
    symmetry.pick(Conj::No, Conj::Yes)
}

/// `y ← y + alpha·A·x`
pub fn add_symmetric_product<T: Scalar>(
    symmetry: Symmetry,
    uplo: Uplo,
    alpha: T,
    a: View<T, Cpu>,
    x: &[T],
    y: &mut [T],
) {
    for (columns, rows) in groups(uplo, x.len()) {
        let rectangle = for_group(&columns, |j| &a.into_col_slice(j)[rows.clone()]);
        let weights = for_group(&columns, |j| alpha * x[j]);
        let (dot, add) = (Some((conj(symmetry), &x[rows.clone()])), Some((weights, &mut y[rows])));
        let dots = (kernels().sweep)(Sweep { columns: rectangle, add, dot });
        for (j, (mut dot, weight)) in columns.clone().zip(dots.into_iter().zip(weights)) {
            let column = a.col_as_slice(j);
            for i in off_diagonal(uplo, j, &columns) {
                y[i] += column[i] * weight;
                dot += symmetry.pick(column[i], column[i].conj()) * x[i];
            }
            y[j] += symmetry.weight(column[j]) * weight + alpha * dot;
        }
    }
}

/// `x ← op(A)·x`, or `x ← op(A)⁻¹·x` for `Divide`.
pub fn apply_triangle<T: Scalar>(operation: Pointwise, uplo: Uplo, op: Op, diag: Diag, a: View<T, Cpu>, x: &mut [T]) {
    let is_solve = operation == Pointwise::Divide;
    let symmetry = if op == Op::ConjTrans { Symmetry::Hermitian } else { Symmetry::Symmetric };
    let entry = |i: usize, j: usize| symmetry.pick(a[(i, j)], a[(i, j)].conj());
    let by_diagonal = |value: T, j: usize| match (diag, is_solve) {
        (Diag::Unit, _) => value,
        (Diag::NonUnit, true) => vectors::quotient(value, entry(j, j)),
        (Diag::NonUnit, false) => value * entry(j, j),
    };
    let is_forward = (uplo.after(op) == Uplo::Lower) == is_solve;
    for (columns, rows) in in_order(groups(uplo, x.len()), is_forward) {
        let rectangle = for_group(&columns, |j| &a.into_col_slice(j)[rows.clone()]);
        if op == Op::NoTrans {
            let mut weights = [T::zero(); GROUP];
            for j in in_order(columns.clone(), is_forward) {
                let old = x[j];
                x[j] = by_diagonal(old, j);
                let weight = if is_solve { -x[j] } else { old };
                off_diagonal(uplo, j, &columns).for_each(|i| x[i] += entry(i, j) * weight);
                weights[j - columns.start] = weight;
            }
            (kernels().sweep)(Sweep { columns: rectangle, add: Some((weights, &mut x[rows])), dot: None });
        } else {
            let dots =
                (kernels().sweep)(Sweep { columns: rectangle, add: None, dot: Some((conj(symmetry), &x[rows])) });
            for j in in_order(columns.clone(), is_forward) {
                let sum = dots[j - columns.start] + off_diagonal(uplo, j, &columns).map(|i| entry(i, j) * x[i]).sum();
                x[j] = if is_solve { by_diagonal(x[j] - sum, j) } else { by_diagonal(x[j], j) + sum };
            }
        }
    }
}

fn in_order<I: DoubleEndedIterator>(mut items: I, is_forward: bool) -> impl Iterator<Item = I::Item> {
    std::iter::from_fn(move || if is_forward { items.next() } else { items.next_back() })
}
