//! Products and solves with a small triangle. The right-hand sides run down the strips.

use std::ops::Range;

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use num_traits::One;
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Column};
use super::{TALLEST, Vectorized, WIDTH, pack, prefetch};
use crate::Factor;

/// What a triangle `L` is packed to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `B ← L·B`
    Multiply,
    /// `B ← L⁻¹·B`
    Divide,
}

/// What `B` is. Where it is a triangle, a function gives the row of the diagonal in each of its columns.
#[derive(Clone, Copy)]
pub enum Sides<'a, T> {
    /// A multiple of all of the matrix.
    Scaled(T),
    /// The rows down to the diagonal. The others are neither read nor written.
    Triangle(&'a dyn Fn(usize) -> usize),
    /// Columns of the identity. The result is written from the diagonal down, or from under it if `true`.
    Identity(&'a dyn Fn(usize) -> usize, bool),
}

/// The values that a packed triangle of order `n` takes.
pub fn packed_triangle_len(n: usize) -> usize {
    panel_start(n.next_multiple_of(WIDTH)) * WIDTH
}

/// The values of scratch with which it is applied.
pub fn triangle_scratch_len(n: usize) -> usize {
    n.next_multiple_of(WIDTH) * TALLEST
}

/// Where the weights of the block of rows from `top` begin.
fn panel_start(top: usize) -> usize {
    top * (top / WIDTH + 1) / 2
}

/// For each block of rows, stores the entries left of the diagonal block, then that block as a corner.
pub fn pack_lower<T: Vectorized>((l, conj): Factor<'_, T>, first: usize, unit: bool, action: Action, packed: &mut [T]) {
    let (n, packed) = (l.nrows(), packed.as_chunks_mut::<WIDTH>().0);
    let sign = if action == Action::Divide { -T::Part::one() } else { T::Part::one() };
    super::vectorized(
        #[inline(always)]
        || {
            let weight = |entry: T| entry.conjugate_if(conj).times_part(sign);
            for top in (first..n).step_by(WIDTH) {
                let (weights, corner) =
                    packed[panel_start(top) - panel_start(first)..][..top + WIDTH].split_at_mut(top);
                pack::panels(
                    l.get(top..n.min(top + WIDTH), ..top),
                    WIDTH,
                    #[inline(always)]
                    |_, k, values| weights[k] = std::array::from_fn(|c| weight(values[c])),
                );
                for (k, weights) in (top..).zip(corner) {
                    *weights = Zeroable::zeroed();
                    (k + 1..n.min(top + WIDTH)).for_each(|i| weights[i - top] = weight(l[(i, k)]));
                    weights[k - top] = match action {
                        _ if unit || k >= n => T::one(),
                        Action::Multiply => l[(k, k)].conjugate_if(conj),
                        Action::Divide => l[(k, k)].conjugate_if(conj).reciprocal(),
                    };
                }
            }
        },
    );
}

pub fn apply_lower<T: Vectorized>(
    packed: &[T],
    action: Action,
    sides: Sides<'_, T>,
    b: MatMut<'_, T>,
    scratch: &mut [T],
) {
    Arch::new().dispatch(Apply { packed: packed.as_chunks().0, action, sides, rows: b.transpose_mut(), scratch });
}

struct Apply<'a, T> {
    packed: &'a [[T; WIDTH]],
    action: Action,
    sides: Sides<'a, T>,
    /// One right-hand side in each row.
    rows: MatMut<'a, T>,
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Apply<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { packed, action, sides, rows: mut all, scratch } = self;
        let ((count, n), height) = (all.shape(), strip::height::<T, S>());
        let columns: &mut [Column<T, S>] = bytemuck::cast_slice_mut(&mut scratch[..n.next_multiple_of(WIDTH) * height]);
        for top in (0..count).step_by(height) {
            let rows = all.rb_mut().subrows_mut(top, height.min(count - top));
            let ends = |diagonal: &dyn Fn(usize) -> usize| [diagonal(top), diagonal(top + rows.nrows() - 1)];
            let span = |i: usize| match sides {
                Sides::Scaled(_) => 0..n,
                Sides::Triangle(diagonal) => 0..diagonal(top + i) + 1,
                Sides::Identity(diagonal, is_strict) => diagonal(top + i) + usize::from(is_strict)..n,
            };
            let reached = match sides {
                Sides::Scaled(_) => 0..n,
                Sides::Triangle(diagonal) => 0..ends(diagonal).into_iter().fold(0, usize::max) + 1,
                Sides::Identity(diagonal, _) => ends(diagonal).into_iter().fold(n, usize::min) / WIDTH * WIDTH..n,
            };
            columns[reached.end..reached.end.next_multiple_of(WIDTH)].fill(Zeroable::zeroed());
            if let Sides::Identity(diagonal, _) = sides {
                columns[reached.clone()].fill(Zeroable::zeroed());
                (0..rows.nrows()).for_each(|i| strip::entries::<T, S>(&mut columns[diagonal(top + i)])[i] = T::one());
            } else {
                strip::load_part::<T, S>(rows.rb(), span, columns);
            }
            if let Sides::Scaled(alpha) = sides
                && alpha != T::one()
            {
                for column in columns.iter_mut() {
                    *column = strip::scaled::<T, S>(simd, *column, alpha);
                }
            }
            if rows.row_stride() == 1 {
                // These are more streams than the processor follows by itself.
                let next = rows.as_ptr().wrapping_add(2 * height - 1);
                reached.clone().for_each(|j| prefetch(next.wrapping_offset(j as isize * rows.col_stride())));
            }
            apply_to_strip::<T, S>(simd, packed, action, columns, reached);
            strip::store_part::<T, S>(columns, span, rows);
        }
    }
}

/// The columns before `reached`, which starts with a block, count as zeros.
#[inline(always)]
pub fn apply_to_strip<T: Vectorized, S: Simd>(
    simd: S,
    packed: &[[T; WIDTH]],
    action: Action,
    columns: &mut [Column<T, S>],
    reached: Range<usize>,
) {
    // A solve needs the new values of the earlier columns, and a product their old ones.
    let mut blocks = reached.start / WIDTH..reached.end.div_ceil(WIDTH);
    while let Some(index) = if action == Action::Divide { blocks.next() } else { blocks.next_back() } {
        let left = index * WIDTH;
        let (weights, corner) = packed[panel_start(left)..].split_at(left);
        let (weights, corner) = (&weights[reached.start..], corner.first_chunk().expect("a corner"));
        let (earlier, open) = columns.split_at_mut(left);
        let (earlier, block) = (&earlier[reached.start..], open.first_chunk_mut().expect("a padded strip"));
        *block = if action == Action::Divide {
            strip::substitute::<T, S>(simd, strip::accumulate::<T, S>(simd, *block, earlier, weights), corner)
        } else {
            strip::accumulate::<T, S>(simd, strip::combine::<T, S>(simd, *block, corner), earlier, weights)
        };
    }
}
