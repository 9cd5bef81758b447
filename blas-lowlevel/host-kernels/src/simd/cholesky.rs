//! A left-looking Cholesky factorization of one small triangle.

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Column, Corner};
use super::{VECTORS, Vectorized, WIDTH};

/// The values of scratch that a triangle of order `n` needs, with vectors of up to 16 values.
pub fn cholesky_scratch_len(n: usize) -> usize {
    let padded = n.next_multiple_of(WIDTH);
    (padded + 16 * VECTORS + WIDTH) * padded
}

pub fn cholesky<T: Vectorized>(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize> {
    Arch::new().dispatch(Cholesky { a, scratch })
}

struct Cholesky<'a, T> {
    a: MatMut<'a, T>,
    scratch: &'a mut [T],
}

/// The triangle as strips of `order` columns each. Entries above the diagonal are worked on too, and never used.
struct Strips<'a, T: Vectorized, S: Simd> {
    columns: &'a mut [Column<T, S>],
    order: usize,
}

impl<T: Vectorized, S: Simd> Strips<'_, T, S> {
    const HEIGHT: usize = strip::height::<T, S>();

    #[inline(always)]
    fn at(&mut self, i: usize, j: usize) -> &mut T {
        &mut strip::entries::<T, S>(&mut self.columns[i / Self::HEIGHT * self.order + j])[i % Self::HEIGHT]
    }

    /// The strips from the one that holds row `i` down.
    #[inline(always)]
    fn strips_from(&mut self, i: usize) -> std::slice::ChunksExactMut<'_, Column<T, S>> {
        self.columns[i / Self::HEIGHT * self.order..].chunks_exact_mut(self.order)
    }
}

impl<T: Vectorized> WithSimd for Cholesky<'_, T> {
    type Output = Result<(), usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<(), usize> {
        let Self { mut a, scratch } = self;
        let (n, height) = (a.nrows(), strip::height::<T, S>());
        let order = n.next_multiple_of(WIDTH);
        let (weights, scratch) = scratch.split_at_mut(WIDTH * order);
        let weights = weights.as_chunks_mut::<WIDTH>().0;
        let columns = bytemuck::cast_slice_mut(&mut scratch[..order.next_multiple_of(height) * order]);
        let mut l = Strips::<T, S> { columns, order };
        // The rows of `a`, on or under the diagonal, that column `j` has in the strip that starts at row `top`.
        let rows = |top: usize, j: usize| top.max(j)..n.min(top + height);

        for (top, columns) in (0..).step_by(height).zip(l.strips_from(0)) {
            for (j, column) in columns.iter_mut().enumerate().take((top + height).next_multiple_of(WIDTH)) {
                *column = match rows(top, j) {
                    rows if rows.is_empty() => Zeroable::zeroed(),
                    rows => strip::load::<T, S>(a.rb().get(rows.clone(), j), rows.start - top),
                };
            }
        }
        for left in (0..n).step_by(WIDTH) {
            for c in 0..WIDTH {
                let row = left + c;
                let columns = &mut l.columns[row / height * order..][..left];
                for (weights, column) in weights.iter_mut().zip(columns) {
                    weights[c] = -strip::entries::<T, S>(column)[row % height].conjugate();
                }
            }
            for columns in l.strips_from(left) {
                let (done, open) = columns.split_at_mut(left);
                let block = open.first_chunk_mut().expect("a padded strip");
                *block = strip::accumulate::<T, S>(simd, *block, done, weights);
            }
            let mut diagonal: [[T; WIDTH]; WIDTH] = Zeroable::zeroed();
            for_lower_entries(|i, j| diagonal[i][j] = *l.at(left + i, left + j));
            let corner = factor_block(&mut diagonal, n - left).map_err(|position| left + position)?;
            for columns in l.strips_from(left + WIDTH - 1) {
                let block = columns[left..].first_chunk_mut().expect("a padded strip");
                *block = strip::substitute::<T, S>(simd, *block, &corner);
            }
            for_lower_entries(|i, j| *l.at(left + i, left + j) = diagonal[i][j]);
        }
        for (top, columns) in (0..n).step_by(height).zip(l.strips_from(0)) {
            for (j, column) in columns.iter().enumerate().take(n.min(top + height)) {
                let rows = rows(top, j);
                strip::store::<T, S>(column, rows.start - top, a.rb_mut().get_mut(rows, j));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn for_lower_entries(mut visit: impl FnMut(usize, usize)) {
    for j in 0..WIDTH {
        for i in j..WIDTH {
            visit(i, j);
        }
    }
}

/// Factors a diagonal block, of which rows from `order` on are padding. Returns the corner that solves the rows below.
#[inline(always)]
fn factor_block<T: Vectorized>(block: &mut [[T; WIDTH]; WIDTH], order: usize) -> Result<Corner<T>, usize> {
    let mut corner = Corner::<T>::zeroed();
    for k in 0..WIDTH {
        (block[k][k], corner[k][k]) = if k < order { block[k][k].pivot_root().ok_or(k)? } else { (T::one(), T::one()) };
        for i in k + 1..WIDTH {
            block[i][k] *= corner[k][k];
            corner[k][i] = -block[i][k].conjugate();
        }
        for (i, row) in block.iter_mut().enumerate().skip(k + 1) {
            for j in k + 1..=i {
                row[j] += row[k] * corner[k][j];
            }
        }
    }
    Ok(corner)
}
