//! The part of its result that a product writes.

use std::ops::Range;

use faer::{Accum, MatMut};

/// A block of the result of a product.
pub struct Target<'a, T> {
    /// Its elements, column-major.
    pub block: MatMut<'a, T>,
    /// Its first row and column in the result.
    pub origin: (usize, usize),
    /// What is written of the result.
    pub region: Region,
    /// Whether the product is added to it or replaces it.
    pub accum: Accum,
}

/// All of a matrix, or one of its triangles with the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Every element.
    Full,
    /// On and under the diagonal.
    Lower,
    /// On and over the diagonal.
    Upper,
}

impl Region {
    /// The rows, of `height`, that the region has in at least one of the columns.
    #[inline]
    pub fn rows(self, cols: Range<usize>, height: usize) -> Range<usize> {
        match self {
            Self::Full => 0..height,
            Self::Lower => cols.start.min(height)..height,
            Self::Upper => 0..cols.end.min(height),
        }
    }

    /// Whether the region holds all of a block that is not empty.
    #[inline]
    pub(crate) fn holds(self, rows: Range<usize>, cols: Range<usize>) -> bool {
        match self {
            Self::Full => true,
            Self::Lower => rows.start + 1 >= cols.end,
            Self::Upper => rows.end <= cols.start + 1,
        }
    }
}
