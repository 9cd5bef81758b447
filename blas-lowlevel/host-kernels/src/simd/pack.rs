//! Copies a matrix into panels of a few rows, each stored column after column.

use faer::MatRef;

use super::{TALLEST, Vectorized, prefetch};

/// Columns are taken this many at a time, so that neither side touches more cache lines at once than fit.
const GROUP: usize = 8;

/// Calls `put(panel, column, values)` for each column of each panel of `height` rows. Missing rows are zeros.
///
/// `height` is a constant wherever this is inlined, which turns the loops over it into vector moves.
#[inline(always)]
pub fn panels<T: Vectorized>(source: MatRef<'_, T>, height: usize, mut put: impl FnMut(usize, usize, &[T])) {
    let (rows, cols) = source.shape();
    let (first, row_stride, col_stride) = (source.as_ptr(), source.row_stride(), source.col_stride());
    let at = |i: usize, j: usize| first.wrapping_offset(i as isize * row_stride + j as isize * col_stride);
    let whole = rows / height;
    let mut values = [T::zero(); TALLEST];
    let values = &mut values[..height];
    if row_stride == 1 {
        for group in (0..cols).step_by(GROUP) {
            for panel in 0..whole {
                for j in group..cols.min(group + GROUP) {
                    // The columns are far apart, which the processor does not foresee.
                    prefetch(at(panel * height, j + GROUP));
                    // SAFETY: these rows are in the matrix, and next to each other.
                    put(panel, j, unsafe { std::slice::from_raw_parts(at(panel * height, j), height) });
                }
            }
        }
    } else {
        for panel in 0..whole {
            for j in 0..cols {
                for (i, value) in values.iter_mut().enumerate() {
                    // SAFETY: the panel is a whole one.
                    *value = unsafe { *at(panel * height + i, j) };
                }
                put(panel, j, values);
            }
        }
    }
    if whole * height < rows {
        for j in 0..cols {
            for (i, value) in (whole * height..).zip(values.iter_mut()) {
                // SAFETY: the row is checked.
                *value = if i < rows { unsafe { *at(i, j) } } else { T::zero() };
            }
            put(whole, j, values);
        }
    }
}
