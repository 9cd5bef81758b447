//! Packing strips, and the steps that every leaf is made of.

use std::ops::Range;

use bytemuck::Zeroable;
use faer::reborrow::ReborrowMut;
use faer::{MatMut, MatRef};
use pulp::Simd;

use super::{VECTORS, Vectorized, WIDTH, pack};

/// A loop over the [`WIDTH`] columns of a block that is sure to be unrolled. If the compiler declined to, the block
/// would live in memory and not in registers.
macro_rules! for_each_column {
    ($index:ident => $body:expr) => {
        for_each_column!($index in 0 1 2 3 4 5 => $body)
    };
    ($index:ident in $($value:literal)+ => $body:expr) => {{
        $({
            let $index: usize = $value;
            $body;
        })+
    }};
}
pub(super) use for_each_column;

/// The terms of a long sum that are added in one chain.
pub const STRETCH: usize = 96;

/// One column of a strip.
pub type Column<T, S> = [<T as Vectorized>::Vector<S>; VECTORS];

/// The part of a strip that is held in registers.
pub type Block<T, S> = [Column<T, S>; WIDTH];

/// A small triangle, ready for [`substitute`]: `[k][c]` is what column `k` is multiplied by and added to column `c`,
/// and `[c][c]` is the reciprocal of the diagonal.
pub type Corner<T> = [[T; WIDTH]; WIDTH];

/// The rows in a strip.
pub const fn height<T: Vectorized, S: Simd>() -> usize {
    size_of::<Column<T, S>>() / size_of::<T>()
}

#[inline(always)]
pub fn entries<T: Vectorized, S: Simd>(column: &mut Column<T, S>) -> &mut [T] {
    bytemuck::cast_slice_mut(column)
}

/// The column that holds `change` of each of `values`, which are as many as a strip is high.
#[inline(always)]
pub fn column_of<T: Vectorized, S: Simd>(values: &[T], change: impl Fn(T) -> T) -> Column<T, S> {
    let mut column: Column<T, S> = bytemuck::pod_read_unaligned(bytemuck::cast_slice(values));
    entries::<T, S>(&mut column).iter_mut().for_each(|value| *value = change(*value));
    column
}

/// Calls `put` with the index and the contents of each column of `source`, which is at most a strip high.
#[inline(always)]
pub fn load<T: Vectorized, S: Simd>(source: MatRef<'_, T>, mut put: impl FnMut(usize, Column<T, S>)) {
    pack::panels(
        source,
        height::<T, S>(),
        #[inline(always)]
        |_, j, values| put(j, column_of::<T, S>(values, |value| value)),
    );
}

/// The reverse of [`load`].
#[inline(always)]
pub fn store<T: Vectorized, S: Simd>(columns: &[Column<T, S>], target: MatMut<'_, T>) {
    let (rows, row_stride, col_stride) = (target.nrows(), target.row_stride(), target.col_stride());
    let tops = (0..target.ncols()).map(|j| target.as_ptr_mut().wrapping_offset(j as isize * col_stride));
    let scatter = |top: *mut T, column: &Column<T, S>, rows: usize| {
        for (i, value) in bytemuck::cast_slice(column)[..rows].iter().enumerate() {
            // SAFETY: the row and the column are in the target.
            unsafe { *top.offset(i as isize * row_stride) = *value };
        }
    };
    if rows != height::<T, S>() {
        tops.zip(columns).for_each(|(top, column)| scatter(top, column, rows));
    } else if row_stride != 1 {
        tops.zip(columns).for_each(|(top, column)| scatter(top, column, height::<T, S>()));
    } else {
        // SAFETY: each column of the target is contiguous, and as high as a strip.
        tops.zip(columns).for_each(|(top, column)| unsafe { top.cast::<Column<T, S>>().write_unaligned(*column) });
    }
}

/// [`load`] for up to [`WIDTH`] columns, which is quick for a whole block.
#[inline(always)]
pub fn load_block<T: Vectorized, S: Simd>(source: MatRef<'_, T>, block: &mut Block<T, S>) {
    if source.shape() == (height::<T, S>(), WIDTH) && source.row_stride() == 1 {
        let top = |c: usize| source.as_ptr().wrapping_offset(c as isize * source.col_stride());
        // SAFETY: each column is contiguous, and as high as a strip.
        for_each_column!(c => block[c] = unsafe { top(c).cast::<Column<T, S>>().read_unaligned() });
    } else {
        let mut partial = Block::<T, S>::zeroed();
        load::<T, S>(source, |j, column| partial[j] = column);
        *block = partial;
    }
}

/// The columns that all of `rows` rows have, and those that any has. The spans must move one way.
#[inline(always)]
fn shared_and_reached(rows: usize, span: impl Fn(usize) -> Range<usize>) -> [Range<usize>; 2] {
    let (first, last) = (span(0), span(rows - 1));
    [first.start.max(last.start)..first.end.min(last.end), first.start.min(last.start)..first.end.max(last.end)]
}

/// [`load`] where row `i` has only the columns `span(i)`. It gets zeros in the columns that only other rows have.
#[inline(always)]
pub fn load_part<T: Vectorized, S: Simd>(
    source: MatRef<'_, T>,
    span: impl Fn(usize) -> Range<usize>,
    columns: &mut [Column<T, S>],
) {
    let [shared, reached] = shared_and_reached(source.nrows(), &span);
    let whole = &mut columns[shared.clone()];
    load::<T, S>(
        source.get(.., shared.clone()),
        #[inline(always)]
        |j, column| whole[j] = column,
    );
    if shared != reached {
        columns[reached.start..shared.start].fill(Zeroable::zeroed());
        columns[shared.end..reached.end].fill(Zeroable::zeroed());
        for (i, span) in (0..source.nrows()).map(span).enumerate() {
            for steps in [span.start..shared.start, shared.end..span.end] {
                steps.for_each(|j| entries::<T, S>(&mut columns[j])[i] = source[(i, j)]);
            }
        }
    }
}

/// The reverse of [`load_part`].
#[inline(always)]
pub fn store_part<T: Vectorized, S: Simd>(
    columns: &[Column<T, S>],
    span: impl Fn(usize) -> Range<usize>,
    mut target: MatMut<'_, T>,
) {
    let [shared, reached] = shared_and_reached(target.nrows(), &span);
    store::<T, S>(&columns[shared.clone()], target.rb_mut().get_mut(.., shared.clone()));
    if shared != reached {
        for (i, span) in (0..target.nrows()).map(span).enumerate() {
            for steps in [span.start..shared.start, shared.end..span.end] {
                steps.for_each(|j| target[(i, j)] = bytemuck::cast_slice(&columns[j])[i]);
            }
        }
    }
}

/// `block + done·weights`
#[inline(always)]
pub fn accumulate<T: Vectorized, S: Simd>(
    simd: S,
    mut block: Block<T, S>,
    done: &[Column<T, S>],
    weights: &[[T; WIDTH]],
) -> Block<T, S> {
    let ((pairs, last), (weight_pairs, last_weights)) = (done.as_chunks::<2>(), weights[..done.len()].as_chunks::<2>());
    for (pair, weights) in pairs.iter().zip(weight_pairs) {
        block = add_outer::<T, S>(simd, block, pair[0], &weights[0]);
        block = add_outer::<T, S>(simd, block, pair[1], &weights[1]);
    }
    if let ([column], [weights]) = (last, last_weights) {
        block = add_outer::<T, S>(simd, block, *column, weights);
    }
    block
}

/// The same for a sum of any length. Stretches are summed by themselves, since the error of one chain grows with it.
#[inline(always)]
pub fn add_long_sum<T: Vectorized, S: Simd>(
    simd: S,
    block: &mut Block<T, S>,
    done: &[Column<T, S>],
    weights: &[[T; WIDTH]],
) {
    for (done, weights) in done.chunks(STRETCH).zip(weights.chunks(STRETCH)) {
        let sums = accumulate::<T, S>(simd, Zeroable::zeroed(), done, weights);
        for_each_column!(c => block[c] = sum_of::<T, S>(simd, block[c], sums[c]));
    }
}

#[inline(always)]
pub fn sum_of<T: Vectorized, S: Simd>(simd: S, a: Column<T, S>, b: Column<T, S>) -> Column<T, S> {
    [T::plus(simd, a[0], b[0]), T::plus(simd, a[1], b[1])]
}

/// `block + column·weights`
#[inline(always)]
pub fn add_outer<T: Vectorized, S: Simd>(
    simd: S,
    mut block: Block<T, S>,
    column: Column<T, S>,
    weights: &[T; WIDTH],
) -> Block<T, S> {
    if !is_by_parts::<T, S>() {
        for_each_column!(c => block[c] = add_multiple::<T, S>(simd, block[c], column, weights[c]));
        return block;
    }
    // One step after the other, it needs no register more than real data does.
    for_each_column!(c => block[c] = add_real_multiple::<T, S>(simd, block[c], column, weights[c].re()));
    let turned = turned::<T, S>(simd, column);
    for_each_column!(c => block[c] = add_real_multiple::<T, S>(simd, block[c], turned, weights[c].im()));
    block
}

/// Forward substitution among the columns of the block.
#[inline(always)]
pub fn substitute<T: Vectorized, S: Simd>(simd: S, mut block: Block<T, S>, corner: &Corner<T>) -> Block<T, S> {
    for_each_column!(k => {
        block[k] = scaled::<T, S>(simd, block[k], corner[k][k]);
        for_each_column!(c => if c > k {
            block[c] = add_multiple::<T, S>(simd, block[c], block[k], corner[k][c]);
        });
    });
    block
}

/// The product of the block and the corner, whose diagonal is here the triangle's own.
#[inline(always)]
pub fn combine<T: Vectorized, S: Simd>(simd: S, mut block: Block<T, S>, corner: &Corner<T>) -> Block<T, S> {
    for_each_column!(c in 5 4 3 2 1 0 => {
        block[c] = scaled::<T, S>(simd, block[c], corner[c][c]);
        for_each_column!(k => if k < c {
            block[c] = add_multiple::<T, S>(simd, block[c], block[k], corner[k][c]);
        });
    });
    block
}

/// Whether a product with a weight is taken as two real ones, with `x` and with `i·x`. That saves shuffles.
const fn is_by_parts<T: Vectorized, S: Simd>() -> bool {
    T::PARTS > 1 && size_of::<Column<T, S>>() == size_of::<Column<T::Part, S>>()
}

#[inline(always)]
fn turned<T: Vectorized, S: Simd>(simd: S, column: Column<T, S>) -> Column<T, S> {
    [T::turned(simd, column[0]), T::turned(simd, column[1])]
}

#[inline(always)]
fn add_real_multiple<T: Vectorized, S: Simd>(
    simd: S,
    sum: Column<T, S>,
    column: Column<T, S>,
    weight: T::Part,
) -> Column<T, S> {
    bytemuck::cast(add_whole_multiple::<T::Part, S>(simd, bytemuck::cast(sum), bytemuck::cast(column), weight))
}

#[inline(always)]
fn add_whole_multiple<T: Vectorized, S: Simd>(
    simd: S,
    sum: Column<T, S>,
    column: Column<T, S>,
    weight: T,
) -> Column<T, S> {
    let weight = T::splat(simd, weight);
    [T::times_plus(simd, weight, column[0], sum[0]), T::times_plus(simd, weight, column[1], sum[1])]
}

#[inline(always)]
pub fn scaled<T: Vectorized, S: Simd>(simd: S, column: Column<T, S>, factor: T) -> Column<T, S> {
    if is_by_parts::<T, S>() {
        return add_multiple::<T, S>(simd, Zeroable::zeroed(), column, factor);
    }
    let factor = T::splat(simd, factor);
    [T::times(simd, factor, column[0]), T::times(simd, factor, column[1])]
}

/// `sum + column·weight`
#[inline(always)]
pub fn add_multiple<T: Vectorized, S: Simd>(
    simd: S,
    sum: Column<T, S>,
    column: Column<T, S>,
    weight: T,
) -> Column<T, S> {
    if !is_by_parts::<T, S>() {
        return add_whole_multiple::<T, S>(simd, sum, column, weight);
    }
    let sum = add_real_multiple::<T, S>(simd, sum, column, weight.re());
    add_real_multiple::<T, S>(simd, sum, turned::<T, S>(simd, column), weight.im())
}

/// `sum + column·conj(weight)`
#[inline(always)]
pub fn add_conjugate_multiple<T: Vectorized, S: Simd>(
    simd: S,
    sum: Column<T, S>,
    column: Column<T, S>,
    weight: T,
) -> Column<T, S> {
    add_multiple::<T, S>(simd, sum, column, weight.conjugate())
}
