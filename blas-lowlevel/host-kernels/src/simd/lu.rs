//! A left-looking LU factorization with partial pivoting, of a matrix that is not wide and fits in the cache.
//!
//! `L` is kept as strips, with zeros on and over its diagonal. The rows of `U` go straight to their place.

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use num_traits::{Float, One, Zero};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Block, Column, Corner, for_each_column};
use super::{TALLEST, Vectorized, WIDTH};

/// The values of scratch that an `m` by `n` matrix needs.
pub fn lu_scratch_len(m: usize, n: usize) -> usize {
    let order = n.next_multiple_of(WIDTH);
    m.next_multiple_of(TALLEST) * (order + WIDTH) + order * WIDTH
}

pub fn lu<T: Vectorized>(a: MatMut<'_, T>, pivots: &mut [i32], scratch: &mut [T]) {
    assert!(a.nrows() >= a.ncols() && pivots.len() == a.ncols());
    Arch::new().dispatch(Lu { a, pivots, scratch });
}

struct Lu<'a, T> {
    a: MatMut<'a, T>,
    pivots: &'a mut [i32],
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Lu<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut a, pivots, scratch } = self;
        let ((m, n), height) = (a.shape(), strip::height::<T, S>());
        let (order, strips) = (n.next_multiple_of(WIDTH), m.div_ceil(height));
        let (columns, weights) = scratch.split_at_mut(strips * height * (order + WIDTH));
        let (l, panel) = bytemuck::cast_slice_mut::<T, Column<T, S>>(columns).split_at_mut(strips * order);
        let (panel, weights) = (panel.as_chunks_mut::<WIDTH>().0, weights.as_chunks_mut::<WIDTH>().0);

        for left in (0..n).step_by(WIDTH) {
            let width = WIDTH.min(n - left);
            let mut current = a.rb_mut().subcols_mut(left, width);
            swap_in_columns(current.rb_mut(), pivots[..left].iter().map(|&pivot| pivot as usize).enumerate());
            for (index, (done, block)) in l.chunks_exact(order).zip(&mut *panel).enumerate() {
                let top = index * height;
                let mut loaded = Block::<T, S>::zeroed();
                strip::load_block::<T, S>(current.rb().subrows(top, height.min(m - top)), &mut loaded);
                *block = strip::accumulate::<T, S>(simd, loaded, &done[..left.min(top)], weights);
                if top < left {
                    solve_rows::<T, S>(simd, block, &done[top..left.min(top + height)], &mut weights[top..]);
                }
            }
            let (first, made) = (left / height, &mut pivots[left..left + width]);
            let corner = weights[left..].first_chunk_mut().expect("room for a corner");
            factor_panel::<T, S>(simd, &mut panel[first..], left % height, made, corner);
            for (row, pivot) in (left..).zip(made) {
                *pivot += (first * height) as i32;
                swap_rows::<T, S>(l, order, left, row, *pivot as usize);
            }
            for (done, block) in l.chunks_exact_mut(order).zip(&*panel).skip(first) {
                done[left..left + WIDTH].copy_from_slice(block);
            }
            for (c, column) in current.col_iter_mut().enumerate() {
                let column = column.try_as_col_major_mut().expect("contiguous columns").as_slice_mut();
                column[..=left + c].iter_mut().zip(&*weights).for_each(|(entry, row)| *entry = -row[c]);
            }
        }
        for (top, done) in (0..m).step_by(height).zip(l.chunks_exact(order)) {
            strip::store_part::<T, S>(done, |i| 0..n.min(top + i), a.rb_mut().subrows_mut(top, height.min(m - top)));
        }
    }
}

/// Swaps pairs of rows. Columns are taken a few at a time, so that one's swaps need not wait for each other.
#[inline(always)]
pub fn swap_in_columns<T: Copy>(a: MatMut<'_, T>, pairs: impl Iterator<Item = (usize, usize)> + Clone) {
    assert!(a.row_stride() == 1);
    let (m, n) = a.shape();
    for left in (0..n).step_by(WIDTH) {
        let tops: [*mut T; WIDTH] =
            std::array::from_fn(|c| a.as_ptr_mut().wrapping_offset((left + c) as isize * a.col_stride()));
        for (first, second) in pairs.clone() {
            assert!(first < m && second < m);
            for_each_column!(c => if left + c < n {
                // SAFETY: the rows and the column are in the matrix.
                unsafe { std::ptr::swap(tops[c].add(first), tops[c].add(second)) }
            });
        }
    }
}

#[inline(always)]
fn row_of<T: Vectorized, S: Simd>(block: &mut Block<T, S>, i: usize) -> [T; WIDTH] {
    let mut row = [T::zero(); WIDTH];
    for_each_column!(c => row[c] = strip::entries::<T, S>(&mut block[c])[i]);
    row
}

#[inline(always)]
fn set_row<T: Vectorized, S: Simd>(block: &mut Block<T, S>, i: usize, row: [T; WIDTH]) {
    for_each_column!(c => strip::entries::<T, S>(&mut block[c])[i] = row[c]);
}

/// Forward substitution within a strip, whose first rows become rows of `−U` and, if any others are left, zeros.
#[inline(always)]
fn solve_rows<T: Vectorized, S: Simd>(
    simd: S,
    block: &mut Block<T, S>,
    diagonal: &[Column<T, S>],
    weights: &mut [[T; WIDTH]],
) {
    if diagonal.len() == strip::height::<T, S>() {
        // The block is not needed afterwards, so its rows can be taken all at once.
        let weights = &mut weights[..strip::height::<T, S>()];
        for i in 0..weights.len() {
            let mut row = row_of::<T, S>(block, i).map(|entry| -entry);
            for k in 0..i {
                let multiplier: T = bytemuck::cast_slice(&diagonal[k])[i];
                for_each_column!(c => row[c] -= multiplier * weights[k][c]);
            }
            weights[i] = row;
        }
        return;
    }
    for (i, (column, weights)) in diagonal.iter().zip(weights).enumerate() {
        *weights = row_of::<T, S>(block, i).map(|entry| -entry);
        *block = strip::add_outer::<T, S>(simd, *block, *column, weights);
    }
    (0..diagonal.len()).for_each(|i| set_row::<T, S>(block, i, Zeroable::zeroed()));
}

/// Factors the rows from `top` on; those before are zeros. `corner` gets `−U`, and the panel is left with `L` alone.
///
/// A pivot's row is taken out and replaced by zeros, so that each pass can run over whole strips.
#[inline(always)]
fn factor_panel<T: Vectorized, S: Simd>(
    simd: S,
    panel: &mut [Block<T, S>],
    top: usize,
    pivots: &mut [i32],
    corner: &mut Corner<T>,
) {
    let height = strip::height::<T, S>();
    let (mut multipliers, mut reciprocal) = (Corner::<T>::zeroed(), T::one());
    for_each_column!(c => if c < pivots.len() {
        let mut sizes = [T::Part::zero(); TALLEST];
        for block in panel.iter_mut() {
            let mut column = block[c];
            for_each_column!(k => if k < c {
                if k + 1 == c {
                    block[k] = strip::scaled::<T, S>(simd, block[k], reciprocal);
                }
                column = strip::add_multiple::<T, S>(simd, column, block[k], corner[k][c]);
            });
            block[c] = column;
            for (size, entry) in sizes.iter_mut().zip(strip::entries::<T, S>(&mut column)) {
                *size = larger(*size, entry.l1_norm());
            }
        }
        let (own, largest) = (top + c, sizes[..height].iter().fold(T::Part::zero(), |a, &b| larger(a, b)));
        let pivot = if largest > T::Part::zero() { place_of::<T, S>(largest, panel, c) } else { own };
        pivots[c] = pivot as i32;

        let mut row = row_of::<T, S>(&mut panel[pivot / height], pivot % height);
        let displaced = row_of::<T, S>(&mut panel[own / height], own % height);
        set_row::<T, S>(&mut panel[pivot / height], pivot % height, displaced);
        set_row::<T, S>(&mut panel[own / height], own % height, Zeroable::zeroed());
        for_each_column!(k => if k < c {
            multipliers[c][k] = row[k];
            for_each_column!(j => if j > c {
                row[j] += row[k] * corner[k][j];
            });
        });
        corner[c] = row.map(|entry| -entry);
        reciprocal = reciprocal_of_pivot::<T, S>(simd, row[c], panel, c);
        if c + 1 == pivots.len() {
            scale_column::<T, S>(simd, panel, c, reciprocal);
        }
    });
    for (row, multipliers) in (top..).zip(&multipliers[..pivots.len()]) {
        set_row::<T, S>(&mut panel[row / height], row % height, *multipliers);
    }
}

#[inline(always)]
fn scale_column<T: Vectorized, S: Simd>(simd: S, panel: &mut [Block<T, S>], c: usize, factor: T) {
    for block in panel {
        block[c] = strip::scaled::<T, S>(simd, block[c], factor);
    }
}

/// NaN is never the larger.
#[inline(always)]
fn larger<R: PartialOrd>(a: R, b: R) -> R {
    if b > a { b } else { a }
}

/// The first row in which column `c` has an entry of this size.
#[inline(always)]
fn place_of<T: Vectorized, S: Simd>(size: T::Part, panel: &mut [Block<T, S>], c: usize) -> usize {
    for (index, block) in panel.iter_mut().enumerate() {
        let entries = strip::entries::<T, S>(&mut block[c]).iter().enumerate();
        let matches = entries.fold(0u32, |bits, (i, entry)| bits | u32::from(entry.l1_norm() == size) << i);
        if matches != 0 {
            return index * strip::height::<T, S>() + matches.trailing_zeros() as usize;
        }
    }
    unreachable!("the size is that of an entry")
}

/// What column `c` is to be multiplied by. A subnormal pivot has no reciprocal, so then both are first scaled, exactly.
#[inline(always)]
fn reciprocal_of_pivot<T: Vectorized, S: Simd>(simd: S, pivot: T, panel: &mut [Block<T, S>], c: usize) -> T {
    let two = T::Part::one() + T::Part::one();
    if pivot.l1_norm() >= two * T::Part::min_positive_value() {
        return pivot.reciprocal();
    }
    if pivot == T::zero() {
        return T::one();
    }
    let scale = Float::powi(T::Part::epsilon(), -2);
    scale_column::<T, S>(simd, panel, c, scale.into());
    pivot.times_part(scale).reciprocal()
}

/// Swaps the first `len` entries of two rows of the strips.
#[inline(always)]
fn swap_rows<T: Vectorized, S: Simd>(l: &mut [Column<T, S>], order: usize, len: usize, first: usize, second: usize) {
    let height = strip::height::<T, S>();
    let entries = std::cell::Cell::from_mut(bytemuck::cast_slice_mut::<_, T>(l)).as_slice_of_cells();
    let row = |i: usize| entries[i / height * order * height + i % height..][..len * height].chunks_exact(height);
    row(first).zip(row(second)).for_each(|(x, y)| x[0].set(y[0].replace(x[0].get())));
}
