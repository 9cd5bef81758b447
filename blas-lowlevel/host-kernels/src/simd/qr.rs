//! A left-looking Householder QR factorization, of a matrix that is not wide and fits in the cache.
//!
//! The strips are those of the transpose: a strip has a few columns of the matrix side by side, row after row. So one
//! pass gives the dots of a reflector with all of them, and [`WIDTH`] reflectors are applied at once, without a `T`.

use std::ops::Range;

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use num_traits::{Float, Zero};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Block, Column, Corner, STRETCH, for_each_column};
use super::{TALLEST, Vectorized, WIDTH};

/// The values of scratch that an `m` by `n` matrix needs.
pub fn qr_scratch_len(m: usize, n: usize) -> usize {
    (m * n.div_ceil(TALLEST) + TALLEST) * TALLEST + (m + WIDTH + 1) * n.next_multiple_of(WIDTH)
}

pub fn qr<T: Vectorized>(a: MatMut<'_, T>, taus: &mut [T], dots: Option<MatMut<'_, T>>, scratch: &mut [T]) -> bool {
    assert!(a.nrows() >= a.ncols() && taus.len() == a.ncols());
    Arch::new().dispatch(Qr { a, taus, dots, scratch })
}

struct Qr<'a, 'b, T> {
    a: MatMut<'a, T>,
    taus: &'a mut [T],
    dots: Option<MatMut<'b, T>>,
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Qr<'_, '_, T> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self { mut a, taus: kept_taus, mut dots, scratch } = self;
        let ((m, n), height) = (a.shape(), strip::height::<T, S>());
        let (strips, scratch) = scratch.split_at_mut((m * n.div_ceil(height) + height) * height);
        let (r_rows, strips) = bytemuck::cast_slice_mut::<T, Column<T, S>>(strips).split_at_mut(height);
        let (taus, scratch) = scratch.split_at_mut(n);
        let (corners, groups) = scratch.as_chunks_mut::<WIDTH>().0.split_at_mut(n.next_multiple_of(WIDTH));
        corners.fill(Zeroable::zeroed());
        let corners = corners.as_chunks_mut::<WIDTH>().0;

        for (left, rows) in (0..n).step_by(height).zip(strips.chunks_exact_mut(m)) {
            let end = n.min(left + height);
            strip::load::<T, S>(
                a.rb().get(.., left..end).transpose(),
                #[inline(always)]
                |i, row| rows[i] = row,
            );
            for ((top, group), corner) in (0..left).step_by(WIDTH).zip(groups.chunks_exact(m)).zip(&*corners) {
                reflect::<T, S>(simd, &group[top..], corner, &mut rows[top..]);
            }
            if !factor_strip::<T, S>(simd, &mut rows[left..], &mut taus[left..end]) {
                return false;
            }
            if end == n && dots.is_none() {
                break;
            }
            r_rows[..end - left].copy_from_slice(&rows[left..end]);
            for (i, row) in rows[left..end].iter_mut().enumerate() {
                let entries = &mut strip::entries::<T, S>(row)[i..];
                entries.fill(T::zero());
                entries[0] = T::one();
            }
            for ((top, group), corner) in (0..end).step_by(WIDTH).zip(groups.chunks_exact_mut(m)).zip(&mut *corners) {
                let joining = left.max(top)..end.min(top + WIDTH);
                if joining.is_empty() && dots.is_none() {
                    continue;
                }
                let first = left.max(top);
                if !joining.is_empty() {
                    let lanes = joining.start - left..joining.end - left;
                    join_group::<T, S>(&rows[first..], lanes, first - top, &mut group[first..]);
                }
                let mut found = Block::<T, S>::zeroed();
                strip::add_long_sum::<T, S>(simd, &mut found, &rows[first..], &group[first..]);
                for j in first..end {
                    for k in top..j.min(top + WIDTH) {
                        let dot = strip::entries::<T, S>(&mut found[k - top])[j - left];
                        dots.iter_mut().for_each(|dots| dots[(k, j)] = dot);
                        if joining.contains(&j) {
                            corner[k - top][j - top] = dot.conjugate();
                        }
                    }
                }
                joining.for_each(|j| corner[j - top][j - top] = -taus[j].conjugate());
            }
            rows[left..end].copy_from_slice(&r_rows[..end - left]);
        }
        for (left, rows) in (0..n).step_by(height).zip(strips.chunks_exact(m)) {
            strip::store::<T, S>(rows, a.rb_mut().get_mut(.., left..n.min(left + height)).transpose_mut());
        }
        kept_taus.copy_from_slice(taus);
        true
    }
}

/// Copies the reflectors in some lanes of a strip, conjugated, to a group's places from `place` on. Later places get zeros.
#[inline(always)]
fn join_group<T: Vectorized, S: Simd>(
    rows: &[Column<T, S>],
    lanes: Range<usize>,
    place: usize,
    group: &mut [[T; WIDTH]],
) {
    // With the count a constant, each row is a few moves.
    for_each_column!(last => if lanes.len() == last + 1 {
        for (weights, row) in group.iter_mut().zip(rows) {
            if place == 0 {
                *weights = Zeroable::zeroed();
            }
            let entries = &bytemuck::cast_slice::<_, T>(row)[lanes.start..][..=last];
            weights[place..][..=last].iter_mut().zip(entries).for_each(|(weight, entry)| *weight = entry.conjugate());
        }
    });
}

/// Applies the adjoints of a group of reflectors, whose rows are given conjugated. The corner has their dots with each
/// other, and `−conj(tau)` on its diagonal.
#[inline(always)]
fn reflect<T: Vectorized, S: Simd>(simd: S, group: &[[T; WIDTH]], corner: &Corner<T>, rows: &mut [Column<T, S>]) {
    let mut dots = Block::<T, S>::zeroed();
    strip::add_long_sum::<T, S>(simd, &mut dots, rows, group);
    let shares: Block<T, S> = strip::substitute::<T, S>(simd, dots, corner);
    for (row, weights) in rows.iter_mut().zip(group) {
        let mut sum = *row;
        for_each_column!(c => sum = strip::add_conjugate_multiple::<T, S>(simd, sum, shares[c], weights[c]));
        *row = sum;
    }
}

/// Factors the columns of one strip, with one pass for each. It fails if the square of a norm is so near the ends of
/// the range that the dots may have lost digits.
#[inline(always)]
fn factor_strip<T: Vectorized, S: Simd>(simd: S, rows: &mut [Column<T, S>], taus: &mut [T]) -> bool {
    let least = T::Part::min_positive_value() / T::Part::epsilon();
    let at = |row: &Column<T, S>, c: usize| bytemuck::cast_slice::<_, T>(row)[c];
    // Of the next column with all of them, under its diagonal.
    let mut dots = Column::<T, S>::zeroed();
    for stretch in rows[1..].chunks(STRETCH / 2) {
        let mut sum = Column::<T, S>::zeroed();
        for row in stretch {
            sum = strip::add_conjugate_multiple::<T, S>(simd, sum, *row, at(row, 0));
        }
        dots = strip::sum_of::<T, S>(simd, dots, sum);
    }
    for (c, tau) in taus.iter_mut().enumerate() {
        let (top, below) = rows[c..].split_first_mut().expect("the diagonal's row is there");
        let (head, tail_square) = (at(top, c), at(&dots, c).re());
        let square = tail_square + (head * head.conjugate()).re();
        if !(least < square && square < Float::recip(least)) {
            return false;
        }
        let is_done = tail_square.is_zero() && head.im().is_zero() && below.iter().all(|row| at(row, c) == T::zero());
        let norm = Float::sqrt(square);
        let beta: T = if head.re() < T::Part::zero() { norm } else { -norm }.into();
        let scale = if is_done { T::one() } else { (head - beta).reciprocal() };
        *tau = if is_done { T::zero() } else { (beta - head).times_part(Float::recip(beta.re())) };

        // Each row under the diagonal becomes `kept·row + weights·row[c]`.
        let (mut kept, mut weights) = (Column::<T, S>::zeroed(), Column::<T, S>::zeroed());
        let projections = strip::add_conjugate_multiple::<T, S>(simd, *top, dots, scale);
        let changes = strip::scaled::<T, S>(simd, projections, -tau.conjugate());
        for lane in 0..strip::height::<T, S>() {
            let change = if lane > c { at(&changes, lane) } else { T::zero() };
            let entry = &mut strip::entries::<T, S>(top)[lane];
            *entry = if lane == c && !is_done { beta } else { *entry + change };
            strip::entries::<T, S>(&mut kept)[lane] = if lane == c { T::zero() } else { T::one() };
            strip::entries::<T, S>(&mut weights)[lane] = if lane == c { scale } else { change * scale };
        }
        let next = (c + 1) % strip::height::<T, S>();
        let Some((next_top, below)) = below.split_first_mut() else { break };
        *next_top = eliminated::<T, S>(simd, next_top, kept, weights, c);
        let (pairs, last) = below.as_chunks_mut::<2>();
        dots = Zeroable::zeroed();
        for stretch in pairs.chunks_mut(STRETCH / 2) {
            let mut sums = [Column::<T, S>::zeroed(); 2];
            for pair in stretch {
                for (row, sum) in pair.iter_mut().zip(&mut sums) {
                    *row = eliminated::<T, S>(simd, row, kept, weights, c);
                    *sum = strip::add_conjugate_multiple::<T, S>(simd, *sum, *row, at(row, next));
                }
            }
            dots = strip::sum_of::<T, S>(simd, dots, strip::sum_of::<T, S>(simd, sums[0], sums[1]));
        }
        for row in last {
            *row = eliminated::<T, S>(simd, row, kept, weights, c);
            dots = strip::add_conjugate_multiple::<T, S>(simd, dots, *row, at(row, next));
        }
    }
    true
}

#[inline(always)]
fn eliminated<T: Vectorized, S: Simd>(
    simd: S,
    row: &Column<T, S>,
    kept: Column<T, S>,
    weights: Column<T, S>,
    c: usize,
) -> Column<T, S> {
    let kept = [T::times(simd, kept[0], row[0]), T::times(simd, kept[1], row[1])];
    strip::add_multiple::<T, S>(simd, kept, weights, bytemuck::cast_slice::<_, T>(row)[c])
}
