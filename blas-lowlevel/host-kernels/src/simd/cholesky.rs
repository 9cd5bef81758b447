//! A left-looking Cholesky factorization of one small triangle.

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Column, Corner, for_each_column};
use super::{TALLEST, Vectorized, WIDTH};

/// The values of scratch that a triangle of order `n` needs.
pub fn cholesky_scratch_len(n: usize) -> usize {
    let padded = n.next_multiple_of(WIDTH);
    (padded + TALLEST + WIDTH) * padded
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

    /// A slice that has the first `len` entries of row `i`, `HEIGHT` apart.
    #[inline(always)]
    fn row(&self, i: usize, len: usize) -> &[T] {
        &bytemuck::cast_slice(&self.columns[i / Self::HEIGHT * self.order..])[i % Self::HEIGHT..][..len * Self::HEIGHT]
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

        for (top, columns) in (0..).step_by(height).zip(l.strips_from(0)) {
            // A strip may be all padding.
            let end = if top < n { n.min(top + height) } else { 0 };
            if top < n {
                strip::load_part::<T, S>(a.rb().get(top..end, ..), |i| 0..top + i + 1, columns);
            }
            columns[end..order.min((top + height).next_multiple_of(WIDTH))].fill(Zeroable::zeroed());
        }
        let mut outcome = Ok(());
        for left in (0..n).step_by(WIDTH) {
            let rows: [&[T]; WIDTH] = std::array::from_fn(|c| l.row(left + c, left));
            for (k, weights) in weights[..left].iter_mut().enumerate() {
                for_each_column!(c => weights[c] = -rows[c][k * height].conjugate());
            }
            for columns in l.strips_from(left) {
                let (done, open) = columns.split_at_mut(left);
                let block = open.first_chunk_mut().expect("a padded strip");
                *block = strip::accumulate::<T, S>(simd, *block, done, weights);
            }
            let mut diagonal: [[T; WIDTH]; WIDTH] = Zeroable::zeroed();
            for_lower_entries(|i, j| diagonal[i][j] = *l.at(left + i, left + j));
            match factor_block(&mut diagonal, n - left) {
                Ok(corner) => {
                    for columns in l.strips_from(left + WIDTH - 1) {
                        let block = columns[left..].first_chunk_mut().expect("a padded strip");
                        *block = strip::substitute::<T, S>(simd, *block, &corner);
                    }
                }
                Err(position) => outcome = Err(left + position),
            }
            for_lower_entries(|i, j| *l.at(left + i, left + j) = diagonal[i][j]);
            if outcome.is_err() {
                break;
            }
        }
        for (top, columns) in (0..n).step_by(height).zip(l.strips_from(0)) {
            strip::store_part::<T, S>(columns, |i| 0..top + i + 1, a.rb_mut().get_mut(top..n.min(top + height), ..));
        }
        outcome
    }
}

#[inline(always)]
fn for_lower_entries(mut visit: impl FnMut(usize, usize)) {
    for_each_column!(j => for_each_column!(i => if i >= j {
        visit(i, j);
    }));
}

/// Factors a diagonal block, of which rows from `order` on are padding. Returns the corner that solves the rows below.
#[inline(always)]
fn factor_block<T: Vectorized>(block: &mut [[T; WIDTH]; WIDTH], order: usize) -> Result<Corner<T>, usize> {
    let mut corner = Corner::<T>::zeroed();
    for_each_column!(k => {
        (block[k][k], corner[k][k]) = if k < order { block[k][k].pivot_root().ok_or(k)? } else { (T::one(), T::one()) };
        for_each_column!(i => if i > k {
            block[i][k] *= corner[k][k];
            corner[k][i] = -block[i][k].conjugate();
            for_each_column!(j => if k < j && j <= i {
                block[i][j] += block[i][k] * corner[k][j];
            });
        });
    });
    Ok(corner)
}
