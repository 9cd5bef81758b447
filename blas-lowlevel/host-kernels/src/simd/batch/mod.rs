//! Kernels for many small matrices. Each lane of a [`Column`] belongs to another matrix, so that plain loops over one
//! matrix work on a whole group.

mod cholesky;
mod lu;
mod solve;

use bytemuck::Zeroable;
pub use cholesky::cholesky;
use faer::{MatMut, MatRef};
pub use lu::lu;
use pulp::Simd;
pub use solve::solve;

use super::strip::{self, Column};
use super::{TALLEST, Vectorized, prefetch};

/// The largest order that these kernels take.
pub const BATCH_ORDER: usize = 48;

/// The entries that are summed side by side.
const CHAINS: usize = 4;

/// The values of scratch that matrices of order `n` need.
pub fn batch_scratch_len(n: usize) -> usize {
    (n + CHAINS) * (n + CHAINS) * TALLEST
}

/// Matrices that lie `stride` apart.
#[derive(Clone, Copy)]
pub struct Items<M> {
    first: M,
    stride: usize,
    count: usize,
}

impl<M> Items<M> {
    /// # Safety
    ///
    /// Each of the `count` matrices may be used as `first` may. Writable ones do not overlap.
    pub unsafe fn new(first: M, stride: usize, count: usize) -> Self {
        Self { first, stride, count }
    }
}

/// Some of those matrices, one to a lane. Spare lanes repeat the last, and so write what its own lane does.
struct Group<T> {
    firsts: [*mut T; TALLEST],
    shape: (usize, usize),
    strides: [isize; 2],
    /// From each matrix to the one in its lane of the next group.
    ahead: usize,
}

impl<T: Vectorized> Group<T> {
    #[inline(always)]
    fn of<S: Simd>(first: MatRef<'_, T>, stride: usize, places: std::ops::Range<usize>) -> Self {
        let mut firsts = [first.as_ptr().cast_mut(); TALLEST];
        for (lane, own) in firsts[..strip::height::<T, S>()].iter_mut().enumerate() {
            *own = own.wrapping_add((places.start + lane).min(places.end - 1) * stride);
        }
        let strides = [first.row_stride(), first.col_stride()];
        Self { firsts, shape: first.shape(), strides, ahead: strip::height::<T, S>() * stride }
    }

    #[inline(always)]
    fn offset(&self, i: usize, j: usize) -> isize {
        assert!(i < self.shape.0 && j < self.shape.1);
        i as isize * self.strides[0] + j as isize * self.strides[1]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, i: usize, j: usize) -> Column<T, S> {
        let (mut column, offset) = (Column::<T, S>::zeroed(), self.offset(i, j));
        for (entry, first) in strip::entries::<T, S>(&mut column).iter_mut().zip(&self.firsts) {
            // SAFETY: the place is in the matrix.
            *entry = unsafe { *first.offset(offset) };
        }
        column
    }

    /// Asks for the next group's column `j`: its matrices are more streams than the processor follows by itself.
    #[inline(always)]
    fn foresee<S: Simd>(&self, j: usize) {
        let [near, far] = if self.strides[0].abs() == 1 { self.strides } else { [self.strides[1], self.strides[0]] };
        for i in (0..self.shape.0).step_by(64 / size_of::<T>()) {
            for first in &self.firsts[..strip::height::<T, S>()] {
                prefetch(first.wrapping_add(self.ahead).wrapping_offset(i as isize * near + j as isize * far));
            }
        }
    }
}

/// A group that may be written.
struct GroupMut<T>(Group<T>);

impl<T: Vectorized> GroupMut<T> {
    #[inline(always)]
    fn store<S: Simd>(&self, i: usize, j: usize, column: &Column<T, S>) {
        let offset = self.0.offset(i, j);
        for (entry, first) in bytemuck::cast_slice(column).iter().zip(&self.0.firsts) {
            // SAFETY: the place is in the matrix, which came as a writable one.
            unsafe { *first.offset(offset) = *entry };
        }
    }
}

impl<T: Vectorized> Items<MatRef<'_, T>> {
    #[inline(always)]
    fn group<S: Simd>(&self, start: usize) -> Group<T> {
        assert!(start < self.count);
        Group::of::<S>(self.first, self.stride, start..self.count)
    }
}

impl<T: Vectorized> Items<MatMut<'_, T>> {
    #[inline(always)]
    fn group<S: Simd>(&mut self, start: usize) -> GroupMut<T> {
        assert!(start < self.count);
        GroupMut(Group::of::<S>(self.first.as_ref(), self.stride, start..self.count))
    }
}

#[inline(always)]
fn product<T: Vectorized, S: Simd>(simd: S, a: Column<T, S>, b: Column<T, S>) -> Column<T, S> {
    [T::times(simd, a[0], b[0]), T::times(simd, a[1], b[1])]
}

/// `sum + a·b`
#[inline(always)]
fn plus_product<T: Vectorized, S: Simd>(simd: S, sum: Column<T, S>, a: Column<T, S>, b: Column<T, S>) -> Column<T, S> {
    [T::times_plus(simd, a[0], b[0], sum[0]), T::times_plus(simd, a[1], b[1], sum[1])]
}

#[inline(always)]
fn mapped<T: Vectorized, S: Simd>(mut column: Column<T, S>, change: impl Fn(T) -> T) -> Column<T, S> {
    strip::entries::<T, S>(&mut column).iter_mut().for_each(|entry| *entry = change(*entry));
    column
}

/// Adds `matrix·weights` to some entries of a column. `matrix` starts at their first row, with columns `ld` apart.
///
/// It works on whole runs of [`CHAINS`] entries, so both have up to three more rows, whose values do not matter.
#[inline(always)]
fn add_product<T: Vectorized, S: Simd>(
    simd: S,
    column: &mut [Column<T, S>],
    (matrix, ld): (&[Column<T, S>], usize),
    weights: &[Column<T, S>],
) {
    for (run, entries) in column.as_chunks_mut::<CHAINS>().0.iter_mut().enumerate() {
        let mut sums = *entries;
        for (k, weight) in weights.iter().enumerate() {
            let factors: &[_; CHAINS] = matrix[k * ld + run * CHAINS..].first_chunk().expect("padded rows");
            for (sum, factor) in sums.iter_mut().zip(factors) {
                *sum = plus_product::<T, S>(simd, *sum, *factor, *weight);
            }
        }
        *entries = sums;
    }
}

/// The scratch as a square of order `n` with spare rows of zeros, its leading dimension, and a spare column.
#[inline(always)]
#[allow(clippy::type_complexity)]
fn workspace<T: Vectorized, S: Simd>(n: usize, scratch: &mut [T]) -> (&mut [Column<T, S>], usize, &mut [Column<T, S>]) {
    let ld = n + CHAINS - 1;
    let columns = &mut bytemuck::cast_slice_mut::<T, Column<T, S>>(scratch)[..ld * (n + 1)];
    // Stale values could be subnormal, and slow.
    columns.fill(Zeroable::zeroed());
    let (square, spare) = columns.split_at_mut(ld * n);
    (square, ld, spare)
}
