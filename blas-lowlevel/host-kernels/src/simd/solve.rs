//! A triangular solve with many right-hand sides, which run down the strips.

use std::mem::MaybeUninit;

use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Column};
use super::{LEAF_ORDER, Vectorized, WIDTH, pack};
use crate::Factor;

/// The values that a packed triangle of order `n` takes.
pub fn packed_triangle_len(n: usize) -> usize {
    let blocks = n.div_ceil(WIDTH);
    blocks * (blocks + 1) / 2 * WIDTH * WIDTH
}

/// For each block of rows, stores the negated entries left of the diagonal block, then that block as a corner.
pub fn pack_lower<T: Vectorized>((l, conj): Factor<'_, T>, unit: bool, packed: &mut [T]) {
    let n = l.nrows();
    let entry = |i: usize, k: usize| l[(i, k)].conjugate_if(conj);
    let mut rest = packed.as_chunks_mut::<WIDTH>().0;
    for top in (0..n).step_by(WIDTH) {
        let (weights, corner) = rest.split_off_mut(..top + WIDTH).expect("room for the triangle").split_at_mut(top);
        pack::panels(l.get(top..n.min(top + WIDTH), ..top), WIDTH, |_, k, values| {
            weights[k] = std::array::from_fn(|c| -values[c].conjugate_if(conj));
        });
        for (k, weights) in (top..).zip(corner) {
            *weights = std::array::from_fn(|c| match top + c {
                i if i < n && i > k => -entry(i, k),
                i if i < n && i == k && !unit => T::recip_impl(&entry(i, i)),
                i if i == k => T::one(),
                _ => T::zero(),
            });
        }
    }
}

pub fn solve_packed<T: Vectorized>(packed: &[T], alpha: T, b: MatMut<'_, T>) {
    Arch::new().dispatch(Solve { packed: packed.as_chunks().0, alpha, sides: b.transpose_mut() });
}

struct Solve<'a, T> {
    packed: &'a [[T; WIDTH]],
    alpha: T,
    /// One right-hand side in each row.
    sides: MatMut<'a, T>,
}

impl<T: Vectorized> WithSimd for Solve<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (count, n) = self.sides.shape();
        let is_scaled = self.alpha != T::one();
        let mut storage = [MaybeUninit::<Column<T, S>>::uninit(); LEAF_ORDER.next_multiple_of(WIDTH)];
        let storage = &mut storage[..n.next_multiple_of(WIDTH)];
        for top in (0..count).step_by(strip::height::<T, S>()) {
            let rows = self.sides.rb_mut().subrows_mut(top, strip::height::<T, S>().min(count - top));
            strip::load::<T, S>(
                rows.rb(),
                #[inline(always)]
                |j, column| {
                    storage[j].write(if is_scaled { strip::scaled::<T, S>(simd, column, self.alpha) } else { column });
                },
            );
            storage[n..].fill(MaybeUninit::zeroed());
            // SAFETY: the columns of `rows` and the padding after them have been written.
            let columns = unsafe { storage.assume_init_mut() };
            let mut rest = self.packed;
            for left in (0..n).step_by(WIDTH) {
                let (weights, corner) = rest.split_off(..left + WIDTH).expect("a whole triangle").split_at(left);
                let (done, open) = columns.split_at_mut(left);
                let block = open.first_chunk_mut().expect("a padded strip");
                let updated = strip::accumulate::<T, S>(simd, *block, done, weights);
                *block = strip::substitute::<T, S>(simd, updated, corner.first_chunk().expect("a corner"));
            }
            strip::store::<T, S>(columns, rows);
        }
    }
}
