//! Products and solves with one triangle of a matrix and one vector, in a single pass over the triangle.

use std::ops::Range;

use tileblas_handles::Cpu;

use super::vectors;
use crate::prelude::*;

/// The rows of column `j` that a triangle has off its diagonal.
fn off_diagonal(uplo: Uplo, j: usize, n: usize) -> Range<usize> {
    if uplo == Uplo::Lower { j + 1..n } else { 0..j }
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
    for j in 0..x.len() {
        let (rows, column, weight) = (off_diagonal(uplo, j, x.len()), a.col_as_slice(j), alpha * x[j]);
        let off = &column[rows.clone()];
        y[j] += symmetry.weight(column[j]) * weight + alpha * vectors::dot(symmetry, off, &x[rows.clone()]);
        vectors::zip_with(off, &mut y[rows], move |entry, sum| *sum += entry * weight);
    }
}

/// `x ← op(A)·x`, or `x ← op(A)⁻¹·x` for `Divide`.
pub fn apply_triangle<T: Scalar>(operation: Pointwise, uplo: Uplo, op: Op, diag: Diag, a: View<T, Cpu>, x: &mut [T]) {
    let (n, is_solve) = (x.len(), operation == Pointwise::Divide);
    let symmetry = if op == Op::ConjTrans { Symmetry::Hermitian } else { Symmetry::Symmetric };
    let is_forward = (uplo.after(op) == Uplo::Lower) == is_solve;
    for j in (0..n).map(|step| if is_forward { step } else { n - 1 - step }) {
        let (rows, column) = (off_diagonal(uplo, j, n), a.col_as_slice(j));
        let by_diagonal = |value: T| match (diag, symmetry.pick(column[j], column[j].conj())) {
            (Diag::Unit, _) => value,
            (Diag::NonUnit, entry) => {
                if is_solve {
                    vectors::quotient(value, entry)
                } else {
                    value * entry
                }
            }
        };
        let off = &column[rows.clone()];
        if op == Op::NoTrans {
            let weight = if is_solve { -by_diagonal(x[j]) } else { x[j] };
            x[j] = by_diagonal(x[j]);
            vectors::zip_with(off, &mut x[rows], move |entry, sum| *sum += entry * weight);
        } else {
            let sum = vectors::dot(symmetry, off, &x[rows]);
            x[j] = if is_solve { by_diagonal(x[j] - sum) } else { by_diagonal(x[j]) + sum };
        }
    }
}
