//! Left-looking LU factorizations with partial pivoting. Each lane swaps rows of its own.

use bytemuck::Zeroable;
use faer::MatMut;
use num_traits::{Float, One, Zero};
use pulp::{Arch, Simd, WithSimd};

use super::{BATCH_ORDER, CHAINS, Group, Items, add_product, mapped, plus_product, product, workspace};
use crate::simd::strip::{self, Column};
use crate::simd::{TALLEST, Vectorized};

pub fn lu<T: Vectorized>(a: Items<MatMut<'_, T>>, pivots: MatMut<'_, i32>, statuses: &mut [i32], scratch: &mut [T]) {
    let n = a.first.nrows();
    assert!(n <= BATCH_ORDER && a.first.shape() == (n, n) && a.first.row_stride() == 1);
    assert!(pivots.shape() == (n, a.count) && statuses.len() == a.count);
    Arch::new().dispatch(Lu { a, pivots, statuses, scratch });
}

struct Lu<'a, 'b, 'c, T> {
    a: Items<MatMut<'b, T>>,
    pivots: MatMut<'c, i32>,
    statuses: &'a mut [i32],
    scratch: &'a mut [T],
}

/// For each row of the factor and each lane, the row of the matrix that has been moved there.
type Origins = [[u8; TALLEST]; BATCH_ORDER];

impl<T: Vectorized> WithSimd for Lu<'_, '_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut a, mut pivots, statuses, scratch } = self;
        let (n, height) = (a.first.nrows(), strip::height::<T, S>());
        let (factor, ld, weights) = workspace::<T, S>(n, scratch);
        let mut origins: Origins = [[0; TALLEST]; BATCH_ORDER];
        for (start, statuses) in (0..).step_by(height).zip(statuses.chunks_mut(height)) {
            let group = a.group::<S>(start);
            statuses.fill(0);
            (0..n).for_each(|i| origins[i] = [i as u8; TALLEST]);
            for j in 0..n {
                let (done, open) = factor.split_at_mut(j * ld);
                let column = &mut open[..ld];
                group.0.foresee::<S>(j);
                for (entry, origins) in column.iter_mut().zip(&origins[..n]) {
                    // SAFETY: origins are rows of the matrix, whose columns are contiguous.
                    *entry = unsafe { gather::<T, S>(&group.0, origins, j) };
                }
                // Each run of rows takes in those above it at once, and then its own one by one.
                for top in (0..n).step_by(CHAINS) {
                    let (run, matrix) = (&mut column[top..top + CHAINS], done.get(top..).unwrap_or_default());
                    add_product::<T, S>(simd, run, (matrix, ld), &weights[..top.min(j)]);
                    for k in top..j.min(top + CHAINS) {
                        let weight = mapped::<T, S>(run[k - top], |entry| -entry);
                        weights[k] = weight;
                        for (entry, multiplier) in run[k - top + 1..].iter_mut().zip(&done[k * ld + k + 1..]) {
                            *entry = plus_product::<T, S>(simd, *entry, *multiplier, weight);
                        }
                    }
                }
                let rows = largest_below::<T, S>(&column[j..n]);
                let entries = std::cell::Cell::from_mut(bytemuck::cast_slice_mut::<_, T>(&mut factor[..(j + 1) * ld]));
                let entries = entries.as_slice_of_cells();
                for lane in 0..height {
                    let row = j + rows[lane] as usize;
                    for column in entries.chunks_exact(ld * height) {
                        let (own, pivots) = (&column[j * height + lane], &column[row * height + lane]);
                        own.set(pivots.replace(own.get()));
                    }
                    (origins[j][lane], origins[row][lane]) = (origins[row][lane], origins[j][lane]);
                    if lane < statuses.len() {
                        pivots[(j, start + lane)] = row as i32 + 1;
                    }
                }
                divide_by_pivot::<T, S>(simd, &mut factor[j * ld + j..j * ld + n], j, statuses);
            }
            // Zero times anything finite is zero.
            let (zero, mut probe) = (Column::<T, S>::zeroed(), Column::<T, S>::zeroed());
            for (j, column) in factor.chunks_exact(ld).enumerate() {
                let mut sum = zero;
                for (i, entry) in column[..n].iter().enumerate() {
                    sum = strip::sum_of::<T, S>(simd, sum, product::<T, S>(simd, *entry, zero));
                    group.store::<S>(i, j, entry);
                }
                probe = strip::sum_of::<T, S>(simd, probe, sum);
            }
            let probes = statuses.iter_mut().zip(strip::entries::<T, S>(&mut probe));
            probes.filter(|(_, probe)| !probe.is_zero()).for_each(|(status, _)| *status = -1);
        }
    }
}

/// # Safety
///
/// The group's columns are contiguous, and the origins are among its rows.
#[inline(always)]
unsafe fn gather<T: Vectorized, S: Simd>(group: &Group<T>, origins: &[u8; TALLEST], j: usize) -> Column<T, S> {
    let (mut column, top) = (Column::<T, S>::zeroed(), group.offset(0, j));
    for ((entry, first), &origin) in strip::entries::<T, S>(&mut column).iter_mut().zip(&group.firsts).zip(origins) {
        // SAFETY: the caller's promise.
        *entry = unsafe { *first.offset(top + isize::from(origin)) };
    }
    column
}

/// In each lane, the first place of the largest `|re| + |im|`. NaN is never the largest.
#[inline(always)]
fn largest_below<T: Vectorized, S: Simd>(entries: &[Column<T, S>]) -> [u32; TALLEST] {
    let (mut sizes, mut places) = ([T::Part::zero(); TALLEST], [0; TALLEST]);
    for (place, column) in (0..).zip(entries) {
        for (lane, entry) in bytemuck::cast_slice::<_, T>(column).iter().enumerate() {
            let is_larger = entry.l1_norm() > sizes[lane];
            places[lane] = std::hint::select_unpredictable(is_larger, place, places[lane]);
            sizes[lane] = if is_larger { entry.l1_norm() } else { sizes[lane] };
        }
    }
    places
}

/// Divides a column by its first entry, and notes the lanes in which that is zero.
#[inline(always)]
fn divide_by_pivot<T: Vectorized, S: Simd>(simd: S, column: &mut [Column<T, S>], j: usize, statuses: &mut [i32]) {
    let (&mut mut pivots, below) = column.split_first_mut().expect("the diagonal is there");
    let least = (T::Part::one() + T::Part::one()) * T::Part::min_positive_value();
    if strip::entries::<T, S>(&mut pivots).iter().fold(false, |any, pivot| any | (pivot.l1_norm() < least)) {
        // A subnormal pivot has no reciprocal, so it and its column are first scaled, exactly.
        let scale = Float::powi(T::Part::epsilon(), -2);
        for (lane, pivot) in strip::entries::<T, S>(&mut pivots).iter_mut().enumerate() {
            if pivot.is_zero() {
                *pivot = T::one();
                statuses
                    .get_mut(lane)
                    .into_iter()
                    .filter(|status| **status == 0)
                    .for_each(|status| *status = j as i32 + 1);
            } else if pivot.l1_norm() < least {
                let entries = below.iter_mut().map(|entry| &mut strip::entries::<T, S>(entry)[lane]);
                entries.chain([pivot]).for_each(|entry| *entry = entry.times_part(scale));
            }
        }
    }
    let reciprocal = mapped::<T, S>(pivots, T::reciprocal);
    for entry in below {
        *entry = product::<T, S>(simd, *entry, reciprocal);
    }
}
