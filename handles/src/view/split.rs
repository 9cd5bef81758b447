//! Narrowing a view, and splitting it into disjoint parts. Out of range, these panic as slices do.

use std::ops::{Bound, Range, RangeBounds};

use super::{Access, Strided};
use crate::{Device, Element};

/// The indices that `range` names among `len` things called `what`.
#[doc(hidden)]
#[track_caller]
#[inline]
pub fn resolve_range(range: impl RangeBounds<usize>, len: usize, what: &str) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(&start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => start..end,
        _ => {
            let (start, end) = (start.unwrap_or(usize::MAX), end.unwrap_or(usize::MAX));
            panic!("{what} {start}..{end} are out of range for {len} {what}")
        }
    }
}

impl<T: Element, B: Device, A: Access> Strided<'_, T, B, A> {
    /// The block with these rows and columns.
    #[track_caller]
    pub fn slice(self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> Self {
        let (rows, cols) = (resolve_range(rows, self.rows, "rows"), resolve_range(cols, self.cols, "columns"));
        // Only an empty block can start outside the allocation, and it is never followed.
        let step = cols.start.wrapping_mul(self.ld).wrapping_add(rows.start);
        Self {
            first: self.first.wrapping_add(step),
            rows: rows.len(),
            cols: cols.len(),
            origin: (self.origin.0.saturating_add(rows.start), self.origin.1.saturating_add(cols.start)),
            offset: self.offset.wrapping_add(step.wrapping_mul(size_of::<T>())),
            ..self
        }
    }

    /// Row `i`, as a 1 by `cols` block.
    #[track_caller]
    pub fn row(self, i: usize) -> Self {
        self.slice(i..=i, ..)
    }

    /// Column `j`, as a `rows` by 1 block.
    #[track_caller]
    pub fn col(self, j: usize) -> Self {
        self.slice(.., j..=j)
    }

    /// The main diagonal, as a block with one row.
    pub fn diagonal(self) -> Self {
        Self { rows: 1, cols: self.rows.min(self.cols), ld: self.ld.saturating_add(1), ..self }
    }

    /// The elements of a row or a column as one row, whose leading dimension is then their increment.
    pub fn into_row(self) -> Option<Self> {
        match self.shape() {
            (1, _) => Some(self),
            (rows, cols) if cols == 1 || self.is_empty() => Some(Self { rows: 1, cols: rows * cols, ld: 1, ..self }),
            _ => None,
        }
    }

    /// A row whose elements are next to each other as one column; any other block as it is.
    pub fn into_column_if_contiguous(self) -> Self {
        if self.rows == 1 && self.ld == 1 {
            Self { rows: self.cols, cols: 1, ld: self.cols.max(1), ..self }
        } else {
            self
        }
    }

    /// The first `rows` rows, and the rest.
    #[track_caller]
    pub fn split_rows(self, rows: usize) -> [Self; 2] {
        [self.alias().slice(..rows, ..), self.slice(rows.., ..)]
    }

    /// The first `cols` columns, and the rest.
    #[track_caller]
    pub fn split_cols(self, cols: usize) -> [Self; 2] {
        [self.alias().slice(.., ..cols), self.slice(.., cols..)]
    }

    /// The four blocks `[[a11, a12], [a21, a22]]`, where `a11` is `rows` by `cols`.
    #[track_caller]
    pub fn split_at(self, rows: usize, cols: usize) -> [[Self; 2]; 2] {
        let [top, bottom] = self.split_rows(rows);
        [top.split_cols(cols), bottom.split_cols(cols)]
    }

    /// Blocks of `height` rows from the top down; the last may be smaller. It panics if `height` is zero.
    #[track_caller]
    pub fn row_chunks(self, height: usize) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.rows).step_by(height).map(move |top| self.alias().slice(top..top + height.min(self.rows - top), ..))
    }

    /// Blocks of `width` columns from left to right; the last may be smaller. It panics if `width` is zero.
    #[track_caller]
    pub fn col_chunks(self, width: usize) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.cols).step_by(width).map(move |left| self.alias().slice(.., left..left + width.min(self.cols - left)))
    }

    /// Several blocks at once, each given by its rows and its columns. Writable ones must not overlap.
    #[track_caller]
    pub fn slices<const N: usize>(self, blocks: [(Range<usize>, Range<usize>); N]) -> [Self; N] {
        let meet = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
        for (index, a) in blocks.iter().enumerate() {
            for b in &blocks[..index] {
                assert!(!(A::WRITES && meet(&a.0, &b.0) && meet(&a.1, &b.1)), "blocks {b:?} and {a:?} overlap");
            }
        }
        blocks.map(|(rows, cols)| self.alias().slice(rows, cols))
    }
}
