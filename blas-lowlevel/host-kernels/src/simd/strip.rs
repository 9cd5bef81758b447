//! Packing strips, and the two steps that every leaf is made of.

use bytemuck::Zeroable;
use faer::{ColMut, ColRef};
use pulp::Simd;

use super::{VECTORS, Vectorized, WIDTH};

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

/// A column that holds `source` from row `skip` on, and zeros elsewhere.
#[inline(always)]
pub fn load<T: Vectorized, S: Simd>(source: ColRef<'_, T>, skip: usize) -> Column<T, S> {
    let mut column = Column::<T, S>::zeroed();
    let target = entries::<T, S>(&mut column);
    match source.try_as_col_major() {
        Some(whole) if whole.nrows() == height::<T, S>() => target.copy_from_slice(whole.as_slice()),
        _ => target[skip..].iter_mut().zip(source.iter()).for_each(|(to, from)| *to = *from),
    }
    column
}

/// The reverse of [`load`].
#[inline(always)]
pub fn store<T: Vectorized, S: Simd>(column: &Column<T, S>, skip: usize, target: ColMut<'_, T>) {
    let source: &[T] = bytemuck::cast_slice(column);
    if target.nrows() == height::<T, S>() && target.row_stride() == 1 {
        target.try_as_col_major_mut().expect("the stride is 1").as_slice_mut().copy_from_slice(source);
    } else {
        target.iter_mut().zip(&source[skip..]).for_each(|(to, from)| *to = *from);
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
    for (column, weights) in done.iter().zip(weights) {
        for c in 0..WIDTH {
            add_multiple::<T, S>(simd, &mut block[c], column, weights[c]);
        }
    }
    block
}

/// Forward substitution among the columns of the block.
#[inline(always)]
pub fn substitute<T: Vectorized, S: Simd>(simd: S, mut block: Block<T, S>, corner: &Corner<T>) -> Block<T, S> {
    for k in 0..WIDTH {
        scale::<T, S>(simd, &mut block[k], corner[k][k]);
        let solved = block[k];
        for c in k + 1..WIDTH {
            add_multiple::<T, S>(simd, &mut block[c], &solved, corner[k][c]);
        }
    }
    block
}

#[inline(always)]
pub fn scale<T: Vectorized, S: Simd>(simd: S, column: &mut Column<T, S>, factor: T) {
    for vector in column {
        *vector = T::times(simd, T::splat(simd, factor), *vector);
    }
}

#[inline(always)]
fn add_multiple<T: Vectorized, S: Simd>(simd: S, sum: &mut Column<T, S>, column: &Column<T, S>, weight: T) {
    let weight = T::splat(simd, weight);
    for v in 0..VECTORS {
        sum[v] = T::times_plus(simd, weight, column[v], sum[v]);
    }
}
