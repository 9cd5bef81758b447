//! The product of some sparse rows with a few dense columns, whose sums stay in registers.

use std::marker::PhantomData;

use tileblas_handles::{Cpu, Element};
use tileblas_host_kernels::{prefetch, vectorized};

use crate::prelude::*;
use crate::providers::sparse::Weight;

/// How many blocks ahead a packed row is asked for.
const AHEAD: usize = 24;

pub struct Product<'a, T, I> {
    /// The starts and the columns of a checked pattern.
    pub indices: [&'a [I]; 2],
    pub values: &'a [T],
    pub block: usize,
    pub conjugate: bool,
    /// `alpha` and `beta`.
    pub weights: [(Weight, T); 2],
}

/// Dense columns: `ld` apart, or packed row by row.
#[derive(Clone, Copy)]
pub struct Dense<'a, T> {
    first: *const T,
    ld: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it stands for a shared borrow.
unsafe impl<T: Sync> Sync for Dense<'_, T> {}

impl<'a, T: Scalar> Dense<'a, T> {
    pub fn of(x: View<'a, T, Cpu>) -> Self {
        Self { first: x.as_ptr().raw(), ld: x.ld(), borrow: PhantomData }
    }

    pub fn packed(rows: &'a [T]) -> Self {
        Self { first: rows.as_ptr(), ld: 1, borrow: PhantomData }
    }
}

#[inline(always)]
fn weigh<T: Scalar>((weight, factor): (Weight, T), value: T) -> T {
    match weight {
        Weight::Zero => T::zero(),
        Weight::One => value,
        Weight::MinusOne => -value,
        // A real factor does not mix the two parts, so that one of them may be infinite.
        Weight::General if T::IS_COMPLEX && factor.im().is_zero() => {
            T::from_parts(factor.re() * value.re(), factor.re() * value.im())
        }
        Weight::General => factor * value,
    }
}

/// Replaces `HEIGHT` rows of `cols` columns by what `combine` makes of the sums and of them.
///
/// # Safety
///
/// Those elements may be written.
#[inline(always)]
unsafe fn store<T: Copy, const COLS: usize, const HEIGHT: usize>(
    sums: [[T; COLS]; HEIGHT],
    first: *mut T,
    ld: usize,
    cols: usize,
    combine: impl Fn(T, &T) -> T,
) {
    for (i, sums) in sums.iter().enumerate() {
        for (c, &sum) in sums.iter().enumerate() {
            if c < cols {
                // SAFETY: the caller's promise.
                let target = unsafe { &mut *first.add(i + c * ld) };
                *target = combine(sum, target);
            }
        }
    }
}

impl<T: Scalar, I: Element + Into<i64>> Product<'_, T, I> {
    /// Fills `y`, which has at most `COLS` columns, from the row of blocks `first_row` on.
    ///
    /// # Safety
    ///
    /// `x` has `COLS` columns, laid out as `PACKED` says, and a row for each of the pattern's columns.
    pub unsafe fn multiply<const COLS: usize, const PACKED: bool>(
        &self,
        first_row: usize,
        x: Dense<T>,
        y: ViewMut<T, Cpu>,
    ) {
        // SAFETY: the caller's promise; each height divides the block.
        unsafe {
            match self.block {
                1 => self.strips::<COLS, PACKED, 1, 1>(first_row, x, y),
                3 => self.strips::<COLS, PACKED, 3, 3>(first_row, x, y),
                block if block % 4 == 0 => self.strips::<COLS, PACKED, 4, 0>(first_row, x, y),
                block if block % 2 == 0 => self.strips::<COLS, PACKED, 2, 0>(first_row, x, y),
                _ => self.strips::<COLS, PACKED, 1, 0>(first_row, x, y),
            }
        }
    }

    /// Takes `HEIGHT` rows of each block at once. `BLOCK` is their order, or 0 if the compiler is not to know it.
    unsafe fn strips<const COLS: usize, const PACKED: bool, const HEIGHT: usize, const BLOCK: usize>(
        &self,
        first_row: usize,
        x: Dense<T>,
        mut y: ViewMut<T, Cpu>,
    ) {
        let Self { indices: [starts, columns], values, conjugate, weights: [alpha, beta], block } = *self;
        let (rows, cols, ldy, out) = (y.rows(), if PACKED { y.cols() } else { COLS }, y.ld(), y.as_mut_ptr().raw());
        assert!(y.cols() == cols && cols <= COLS);
        let index = |index: I| index.into() as usize;
        vectorized(
            #[inline(always)]
            move || {
                let block = if BLOCK == 0 { block } else { BLOCK };
                let row_of_x = |i: usize| x.first.wrapping_add(if PACKED { i * COLS } else { i });
                for (row, ends) in starts[first_row..=first_row + rows / block].windows(2).enumerate() {
                    // The processor's own prefetching stops at each page.
                    prefetch(values.as_ptr().wrapping_add(index(ends[0]) * block * block + 256));
                    prefetch(columns.as_ptr().wrapping_add(index(ends[0]) + 512));
                    if COLS > 1 {
                        prefetch(out.wrapping_add(row * block + 64 + row % COLS * ldy));
                    }
                    for top in (0..block / HEIGHT).map(|strip| strip * HEIGHT) {
                        let mut sums = [[T::zero(); COLS]; HEIGHT];
                        for place in index(ends[0])..index(ends[1]) {
                            if PACKED && let Some(&later) = columns.get(place + AHEAD) {
                                prefetch(row_of_x(index(later) * block));
                            }
                            for j in 0..block {
                                // SAFETY: the pattern's indices are in range, and the caller vouches for `x`.
                                let (weights, given): ([T; HEIGHT], [T; COLS]) = unsafe {
                                    let first = row_of_x(index(*columns.get_unchecked(place)) * block + j);
                                    let given = std::array::from_fn(|c| *first.add(if PACKED { c } else { c * x.ld }));
                                    (*values.as_ptr().add((place * block + j) * block + top).cast(), given)
                                };
                                for (sums, weight) in sums.iter_mut().zip(weights) {
                                    let weight = if conjugate { weight.conj() } else { weight };
                                    sums.iter_mut().zip(given).for_each(|(sum, value)| *sum += weight * value);
                                }
                            }
                        }
                        // SAFETY: these are rows of `y`.
                        unsafe {
                            let first = out.add(row * block + top);
                            match (alpha.0, beta.0) {
                                (Weight::One, Weight::Zero) => store(sums, first, ldy, cols, |sum, _| sum),
                                (_, Weight::Zero) => store(sums, first, ldy, cols, |sum, _| weigh(alpha, sum)),
                                _ => store(sums, first, ldy, cols, |sum, old| weigh(alpha, sum) + weigh(beta, *old)),
                            }
                        }
                    }
                }
            },
        );
    }
}
