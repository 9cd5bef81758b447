//! Matrix norms.

use tileblas_handles::Cpu;

use super::matrices::with_scratch;
use super::vectors::{self, larger};
use crate::prelude::*;

/// The stored entries of column `j` that are off the diagonal, the row at which they start, and the diagonal's modulus.
fn column<'a, T: Scalar>(structure: Structure, a: View<'a, T, Cpu>, j: usize) -> (&'a [T], usize, T::Real) {
    let entries = a.into_col_slice(j);
    let (uplo, diagonal) = match structure {
        Structure::General => return (entries, 0, Zero::zero()),
        Structure::Hermitian(uplo) => (uplo, entries.get(j).map(|value| value.re().abs())),
        Structure::Triangular(uplo, Diag::NonUnit) => (uplo, entries.get(j).map(|value| value.abs())),
        Structure::Triangular(uplo, Diag::Unit) => (uplo, (j < entries.len()).then(One::one)),
    };
    let rows = if uplo == Uplo::Lower { entries.len().min(j + 1)..entries.len() } else { 0..entries.len().min(j) };
    (&entries[rows.clone()], rows.start, diagonal.unwrap_or_else(Zero::zero))
}

pub fn norm<T: Scalar>(
    norm: Norm,
    structure: Structure,
    a: View<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<T::Real> {
    let columns = (0..a.cols()).map(|j| column(structure, a, j));
    let (zero, is_mirrored) = (T::Real::zero(), matches!(structure, Structure::Hermitian(_)));
    match norm {
        Norm::Max => {
            Ok(columns.map(|(off, _, diagonal)| larger(diagonal, vectors::largest(off, T::abs))).fold(zero, larger))
        }
        Norm::One if !is_mirrored => {
            Ok(columns.map(|(off, _, diagonal)| diagonal + vectors::sum_of_moduli(off)).fold(zero, larger))
        }
        Norm::One | Norm::Infinity => with_scratch(a.rows(), ctx, |sums: &mut [T::Real]| {
            sums.fill(zero);
            for (j, (off, top, diagonal)) in columns.enumerate() {
                vectors::zip_with(off, &mut sums[top..], |value, sum| *sum += value.abs());
                if let Some(sum) = sums.get_mut(j) {
                    *sum += if is_mirrored { diagonal + vectors::sum_of_moduli(off) } else { diagonal };
                }
            }
            Ok(vectors::largest(sums, |sum| sum))
        }),
        Norm::Frobenius => with_scratch(3 * a.cols(), ctx, |norms: &mut [T::Real]| {
            for (norms, (off, _, diagonal)) in norms.as_chunks_mut().0.iter_mut().zip(columns) {
                let off = vectors::norm(off);
                *norms = [diagonal, off, if is_mirrored { off } else { zero }];
            }
            Ok(vectors::norm(norms))
        }),
    }
}
