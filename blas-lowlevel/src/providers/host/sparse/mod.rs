//! Sparse products on the host. Threads take runs of rows with about the same number of entries.

mod rows;

use rows::{Dense, Product};
use tileblas_handles::{Buffer, Cpu, Element};

use super::matrices::with_scratch;
use super::parallel::Team;
use crate::prelude::*;
use crate::providers::sparse::{Algorithm, SparseKernels};
use crate::sparse::Indices;

/// The most entries and rows in a run, which stays in the cache while the dense columns pass.
const RUN: usize = 16_384;

/// The rows of a dense matrix that a thread transposes at once.
const PACKED_ROWS: usize = 2048;

// SAFETY: the kernel stays within the views, since the pattern's indices are in range, and has finished on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for SparseKernels {
    fn spmm(
        &self,
        conjugate: bool,
        alpha: T,
        a: SparseRef<T, Cpu>,
        x: View<T, Cpu>,
        beta: T,
        y: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        fn slices<I: Element>(both: &[Buffer<I, Cpu>; 2]) -> [&[I]; 2] {
            both.each_ref().map(|column| column.view().into_col_slice(0))
        }
        let (algorithm, values, block) = (self.algorithm(a, y.cols()), a.values.into_col_slice(0), a.pattern.block());
        let weights = [alpha, beta].map(|factor| (self.weight(factor), factor));
        Ok(match &a.pattern.indices {
            Indices::I32(both) => {
                multiply(algorithm, &Product { indices: slices(both), values, block, conjugate, weights }, x, y, ctx)
            }
            Indices::I64(both) => {
                multiply(algorithm, &Product { indices: slices(both), values, block, conjugate, weights }, x, y, ctx)
            }
        }?)
    }
}

fn multiply<T: Scalar, I: Element + Into<i64>>(
    algorithm: Algorithm,
    product: &Product<T, I>,
    x: View<T, Cpu>,
    y: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<()> {
    // An entry takes as long as many multiply-adds of a dense product.
    let team = Team::new::<T>((product.values.len() + y.rows()).saturating_mul(16 + 4 * y.cols()), ctx);
    match algorithm {
        Algorithm::Columns if y.cols() <= 4 => across_columns::<T, I, 4>(team, product, x, y, ctx),
        Algorithm::Columns => across_columns::<T, I, 8>(team, product, x, y, ctx),
        _ => {
            team.share(ctx, runs(team, product, y), |(first_row, y)| {
                let grouped = if algorithm == Algorithm::Entries { y.cols() / 4 * 4 } else { 0 };
                let ([x_groups, x_rest], [groups, rest]) = (x.split_cols(grouped), y.split_cols(grouped));
                // SAFETY: these columns have a row for each of the pattern's columns.
                unsafe {
                    x_groups
                        .col_chunks(4)
                        .zip(groups.col_chunks(4))
                        .for_each(|(x, y)| product.multiply::<4, false>(first_row, Dense::of(x), y));
                    x_rest
                        .col_chunks(1)
                        .zip(rest.col_chunks(1))
                        .for_each(|(x, y)| product.multiply::<1, false>(first_row, Dense::of(x), y));
                }
            });
            Ok(())
        }
    }
}

/// Takes `WIDTH` dense columns at a time, and lays each of their rows out as a vector.
fn across_columns<T: Scalar, I: Element + Into<i64>, const WIDTH: usize>(
    team: Team,
    product: &Product<T, I>,
    x: View<T, Cpu>,
    y: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<()> {
    let mut groups = x.col_chunks(WIDTH).zip(y.col_chunks(WIDTH));
    with_scratch(x.rows().saturating_mul(WIDTH), ctx, |scratch: &mut [T]| {
        let (packed, _) = scratch[..x.rows() * WIDTH].as_chunks_mut::<WIDTH>();
        team.together(ctx, || {
            for (x, y) in &mut groups {
                team.for_each(packed.chunks_mut(PACKED_ROWS).zip(x.row_chunks(PACKED_ROWS)), |(packed, x)| {
                    let columns: [&[T]; WIDTH] = std::array::from_fn(|j| x.into_col_slice(j.min(x.cols() - 1)));
                    packed.iter_mut().enumerate().for_each(|(i, row)| *row = columns.map(|column| column[i]));
                });
                let rows = Dense::packed(packed.as_flattened());
                // SAFETY: there is a packed row for each of the pattern's columns.
                team.for_each(runs(team, product, y), |(first_row, y)| unsafe {
                    product.multiply::<WIDTH, true>(first_row, rows, y)
                });
            }
        });
        Ok(())
    })
}

/// Cuts `y` between rows of blocks, and gives each part the first of its own.
fn runs<'a, T: Scalar, I: Element + Into<i64>>(
    team: Team,
    product: &'a Product<T, I>,
    y: ViewMut<'a, T, Cpu>,
) -> impl Iterator<Item = (usize, ViewMut<'a, T, Cpu>)> + Send {
    let (starts, block) = (product.indices[0], product.block);
    let run = product.values.len().div_ceil(team.pieces(4)).clamp(block * block, RUN);
    let (mut first, mut rest) = (0, Some(y));
    std::iter::from_fn(move || {
        let ends = starts.get(first + 1..starts.len().min(first + 1 + RUN / block)).filter(|ends| !ends.is_empty())?;
        let last = starts[first].into() + (run / block / block) as i64;
        let rows = ends.partition_point(|&end| end.into() <= last).max(1);
        let [own, others] = rest.take()?.split_rows(rows * block);
        (rest, first) = (Some(others), first + rows);
        Some((first - rows, own))
    })
}
