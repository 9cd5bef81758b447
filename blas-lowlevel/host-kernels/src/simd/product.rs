//! A blocked matrix product, which can confine itself to one triangle of the result.
//!
//! Complex data runs through the real kernel. Each column `x` of `A` is packed as `x` and `i·x`, and each row of `B`
//! as its real and its imaginary parts; the real product of those is the complex one, interleaved.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use faer::reborrow::ReborrowMut;
use faer::{Accum, Conj, MatMut, MatRef};
use pulp::{Arch, Scalar128b, Simd, WithSimd};

use super::strip::{self, Block, Column};
use super::{Vectorized, WIDTH, pack, prefetch};
use crate::{Factor, Region, Target};

/// The most real multiply-adds between two visits to the result. A panel of `B` this deep stays in the first-level
/// cache beside the strips that stream past it.
const DEPTH: usize = 256;

/// The most bytes in a column of a block of `A`. At full depth, the packed block stays in the second-level cache.
pub const BLOCK_HEIGHT_BYTES: usize = 896;

/// The height of every strip divides this many bytes.
pub const STRIP_BYTES: usize = 128;

/// The values of scratch that a product with `m` rows and depth `k` needs.
pub fn product_scratch_len<T: Vectorized>(m: usize, k: usize) -> usize {
    m.next_multiple_of(STRIP_BYTES / size_of::<T>()) * (k * T::PARTS).min(DEPTH)
}

/// Packs `alpha·b` as panels of [`WIDTH`] columns, each `WIDTH·k` values long.
pub fn pack_right<T: Vectorized>(b: Factor<'_, T>, alpha: T, packed: &mut [T]) {
    let packed = cast_slice_mut::<T, T::Part>(packed).as_chunks_mut().0;
    super::vectorized(
        #[inline(always)]
        || pack_b(b.0, b.1, alpha, packed),
    );
}

pub fn product<T: Vectorized>(c: Target<'_, T>, a: Factor<'_, T>, packed_b: &[T], scratch: &mut [T]) {
    assert!(c.block.row_stride() == 1 && c.block.nrows() == a.0.nrows());
    let product = Product { c, a, packed_b, scratch };
    match Arch::new() {
        // A vector must hold a whole complex number.
        Arch::Scalar => Scalar128b.vectorize(product),
        arch => arch.dispatch(product),
    }
}

struct Product<'a, T> {
    c: Target<'a, T>,
    a: Factor<'a, T>,
    packed_b: &'a [T],
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { c: Target { block: mut c, origin: (top, left), region, mut accum }, a, packed_b, scratch } = self;
        let ((m, n), k) = (c.shape(), a.0.ncols());
        let packed_a: &mut [Column<T::Part, S>] = cast_slice_mut(scratch);
        let panels = cast_slice::<T, T::Part>(packed_b).as_chunks::<WIDTH>().0.chunks_exact(k * T::PARTS);
        let height = size_of::<Column<T::Part, S>>() / size_of::<T>();
        // Even steps, so that none is a sliver.
        let step = k.div_ceil(k.div_ceil(DEPTH / T::PARTS));

        for front in (0..k).step_by(step) {
            let depth = step.min(k - front);
            let slab = a.0.subcols(front, depth);
            // Strips that need no change are packed as the first panel goes over them, which hides the wait for them.
            let is_plain = T::PARTS == 1 && slab.row_stride() == 1 && region != Region::Upper && top >= left;
            let late_rows = if is_plain { m / height * height } else { 0 };
            pack_a::<T, S>(slab.get(late_rows.., ..), a.1, &mut packed_a[late_rows / height * depth..]);
            for (j, panel) in (0..n).step_by(WIDTH).zip(panels.clone()) {
                let (panel, width) = (&panel[front * T::PARTS..], WIDTH.min(n - j));
                let wanted = region.rows(left + j..left + j + width, top + m);
                for (i, strip) in (0..m).step_by(height).zip(packed_a.chunks_exact_mut(depth * T::PARTS)) {
                    if top + i < wanted.end && top + i + height > wanted.start {
                        let block = c.rb_mut().submatrix_mut(i, j, height.min(m - i), width);
                        let target = Target { block, origin: (top + i, left + j), region, accum };
                        prefetch_block(&target.block);
                        let sums = match j == 0 && i < late_rows {
                            true => pack_and_multiply::<T, S>(simd, slab.subrows(i, height), strip, panel),
                            false => strip::accumulate::<T::Part, S>(simd, Zeroable::zeroed(), strip, panel),
                        };
                        store::<T, S>(simd, sums, target);
                    }
                }
            }
            accum = Accum::Add;
        }
    }
}

#[inline(always)]
fn pack_a<T: Vectorized, S: Simd>(a: MatRef<'_, T>, conj: Conj, packed: &mut [Column<T::Part, S>]) {
    let (height, depth) = (size_of::<Column<T::Part, S>>() / size_of::<T>(), a.ncols());
    pack::panels(
        a,
        height,
        #[inline(always)]
        |strip, k, values| {
            let plain = strip::column_of::<T, S>(values, |value| value.conjugate_if(conj));
            let columns = &mut packed[(strip * depth + k) * T::PARTS..][..T::PARTS];
            columns[0] = bytemuck::cast(plain);
            if let Some(turned) = columns.get_mut(1) {
                *turned = bytemuck::cast(strip::column_of::<T, S>(cast_slice(&plain), T::times_i));
            }
        },
    );
}

#[inline(always)]
fn pack_b<T: Vectorized>(b: MatRef<'_, T>, conj: Conj, alpha: T, packed: &mut [[T::Part; WIDTH]]) {
    let depth = b.nrows();
    pack::panels(
        b.transpose(),
        WIDTH,
        #[inline(always)]
        |panel, k, values| {
            let values: [T; WIDTH] = std::array::from_fn(|c| alpha * values[c].conjugate_if(conj));
            let parts: &[T::Part] = cast_slice(&values);
            for (part, row) in packed[(panel * depth + k) * T::PARTS..][..T::PARTS].iter_mut().enumerate() {
                *row = std::array::from_fn(|c| parts[c * T::PARTS + part]);
            }
        },
    );
}

/// The product of a strip that lies in its matrix and a panel. The strip is left packed in `strip`.
#[inline(always)]
fn pack_and_multiply<T: Vectorized, S: Simd>(
    simd: S,
    source: MatRef<'_, T>,
    strip: &mut [Column<T::Part, S>],
    panel: &[[T::Part; WIDTH]],
) -> Block<T::Part, S> {
    let (mut sums, mut next) = (Block::<T::Part, S>::zeroed(), source.as_ptr().cast::<Column<T::Part, S>>());
    for (packed, weights) in strip.iter_mut().zip(panel).take(source.ncols()) {
        // SAFETY: the caller's source is as high as a strip, with contiguous columns.
        *packed = unsafe { next.read_unaligned() };
        // The last byte of the strip below.
        prefetch(next.wrapping_add(2).wrapping_byte_sub(1));
        sums = strip::add_outer::<T::Part, S>(simd, sums, *packed, weights);
        next = next.wrapping_byte_offset(source.col_stride() * size_of::<T>() as isize);
    }
    sums
}

#[inline(always)]
fn prefetch_block<T>(c: &MatMut<'_, T>) {
    for j in 0..WIDTH {
        let column = c.as_ptr().wrapping_offset(j as isize * c.col_stride());
        prefetch(column);
        prefetch(column.wrapping_add(c.nrows() - 1));
    }
}

#[inline(always)]
fn store<T: Vectorized, S: Simd>(simd: S, sums: Block<T::Part, S>, c: Target<'_, T>) {
    let Target { block: mut c, origin: (top, left), region, accum } = c;
    let height = size_of::<Column<T::Part, S>>() / size_of::<T>();
    let (first, ld) = (c.as_ptr_mut(), c.col_stride());
    let column = |j: usize| first.wrapping_offset(j as isize * ld);
    if c.shape() == (height, WIDTH) && region.holds(top..top + height, left..left + WIDTH) {
        for (j, mut sum) in sums.into_iter().enumerate() {
            let column = column(j).cast::<Column<T::Part, S>>();
            // SAFETY: the column of `c` is contiguous, and as high as a strip.
            unsafe {
                if accum == Accum::Add {
                    let old = column.read_unaligned();
                    sum = std::array::from_fn(|v| T::Part::plus(simd, old[v], sum[v]));
                }
                column.write_unaligned(sum);
            }
        }
        return;
    }
    let spilled = sums;
    for (j, sum) in spilled.iter().enumerate().take(c.ncols()) {
        let rows = region.rows(left + j..left + j + 1, top + c.nrows());
        for i in rows.start.max(top) - top..rows.end.saturating_sub(top) {
            let (to, sum) = (c.rb_mut().get_mut(i, j), cast_slice::<_, T>(sum)[i]);
            *to = if accum == Accum::Add { *to + sum } else { sum };
        }
    }
}
