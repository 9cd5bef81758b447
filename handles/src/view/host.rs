//! Host data in any layout: the other side of an upload or a download.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Access, Exclusive, Shared, Strided};
use crate::{Cpu, Element, Error, Result};

/// Host data to upload.
pub type HostRef<'a, T> = HostView<'a, T, Shared>;

/// Host storage to download into.
pub type HostMut<'a, T> = HostView<'a, T, Exclusive>;

/// A matrix in host memory with any strides, negative and zero ones included.
#[derive(Debug)]
pub struct HostView<'a, T, A: Access> {
    pub(super) first: *mut T,
    pub(super) rows: usize,
    pub(super) cols: usize,
    row_stride: isize,
    col_stride: isize,
    borrow: PhantomData<(&'a T, A)>,
}

// SAFETY: this is a borrow of elements that are `Send + Sync`.
unsafe impl<T: Element, A: Access> Send for HostView<'_, T, A> {}
// SAFETY: as for `Send`.
unsafe impl<T: Element, A: Access> Sync for HostView<'_, T, A> {}

impl<T: Element, A: Access> HostView<'_, T, A> {
    /// # Safety
    ///
    /// `data` may be accessed as `A` says for the lifetime of the view.
    unsafe fn checked(data: *mut [T], shape: (usize, usize), start: usize, strides: (isize, isize)) -> Result<Self> {
        let ((rows, cols), (row_stride, col_stride)) = (shape, strides);
        if rows > 0 && cols > 0 {
            let (down, across) = ((rows - 1) as i128 * row_stride as i128, (cols - 1) as i128 * col_stride as i128);
            let lowest = (start as i128).saturating_add(down.min(0)).saturating_add(across.min(0));
            let highest = (start as i128).saturating_add(down.max(0)).saturating_add(across.max(0));
            if lowest < 0 || highest >= data.len() as i128 {
                let reason = format!("has {} elements; the view reaches from {lowest} to {highest}", data.len());
                return Err(Error::invalid("host view", "data", reason));
            }
        }
        let first = data.cast::<T>().wrapping_add(start);
        Ok(Self { first, rows, cols, row_stride, col_stride, borrow: PhantomData })
    }

    /// # Safety
    ///
    /// As for [`checked`](Self::checked).
    unsafe fn packed(data: *mut [T], rows: usize, cols: usize, strides: (usize, usize)) -> Result<Self> {
        if rows.checked_mul(cols) != Some(data.len()) {
            return Err(Error::invalid("host view", "data", format!("has {} elements, not {rows}x{cols}", data.len())));
        }
        // SAFETY: the caller's promise.
        unsafe { Self::checked(data, (rows, cols), 0, (strides.0 as isize, strides.1 as isize)) }
    }

    /// # Safety
    ///
    /// The block may be accessed as `A` says for the lifetime of the view.
    pub(super) unsafe fn from_block(first: *mut T, rows: usize, cols: usize, ld: usize) -> Self {
        Self { first, rows, cols, row_stride: 1, col_stride: ld as isize, borrow: PhantomData }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// The leading dimension, if the data is column-major as it lies.
    pub(super) fn ld(&self) -> Option<usize> {
        let ld = if self.cols == 1 { self.rows } else { usize::try_from(self.col_stride).ok()? };
        ((self.row_stride == 1 || self.rows == 1) && ld >= self.rows).then_some(ld)
    }

    fn element(&self, i: usize, j: usize) -> *mut T {
        let (down, across) = ((i as isize).wrapping_mul(self.row_stride), (j as isize).wrapping_mul(self.col_stride));
        self.first.wrapping_offset(down.wrapping_add(across))
    }

    pub(super) fn block(&mut self, rows: Range<usize>, cols: Range<usize>) -> HostView<'_, T, A> {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        HostView { first: self.element(rows.start, cols.start), rows: rows.len(), cols: cols.len(), ..*self }
    }
}

impl<'a, T: Element> HostRef<'a, T> {
    /// `rows * cols` elements, column after column.
    pub fn col_major(rows: usize, cols: usize, data: &'a [T]) -> Result<Self> {
        // SAFETY: `data` is borrowed for `'a`, and a shared view never writes.
        unsafe { Self::packed((&raw const *data).cast_mut(), rows, cols, (1, rows)) }
    }

    /// `rows * cols` elements, row after row.
    pub fn row_major(rows: usize, cols: usize, data: &'a [T]) -> Result<Self> {
        // SAFETY: as above.
        unsafe { Self::packed((&raw const *data).cast_mut(), rows, cols, (cols, 1)) }
    }

    /// The matrix whose element `(i, j)` is `data[start + i * strides.0 + j * strides.1]`.
    pub fn strided(rows: usize, cols: usize, data: &'a [T], start: usize, strides: (isize, isize)) -> Result<Self> {
        // SAFETY: as above.
        unsafe { Self::checked((&raw const *data).cast_mut(), (rows, cols), start, strides) }
    }
}

impl<'a, T: Element> HostMut<'a, T> {
    /// Room for `rows * cols` elements, column after column.
    pub fn col_major(rows: usize, cols: usize, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: `data` is borrowed exclusively for `'a`.
        unsafe { Self::packed(data, rows, cols, (1, rows)) }
    }

    /// Room for `rows * cols` elements, row after row.
    pub fn row_major(rows: usize, cols: usize, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: as above.
        unsafe { Self::packed(data, rows, cols, (cols, 1)) }
    }

    /// The matrix whose element `(i, j)` is `data[start + i * strides.0 + j * strides.1]`.
    ///
    /// Where the strides make elements share a place, it ends up with one of their values.
    pub fn strided(rows: usize, cols: usize, data: &'a mut [T], start: usize, strides: (isize, isize)) -> Result<Self> {
        // SAFETY: as above.
        unsafe { Self::checked(data, (rows, cols), start, strides) }
    }

    /// Copies in squares, so that a change of layout uses whole cache lines on both sides.
    pub(super) fn assign<A: Access>(&mut self, source: &HostView<'_, T, A>) {
        const SQUARE: usize = 32;
        assert_eq!(self.shape(), source.shape());
        for left in (0..self.cols).step_by(SQUARE) {
            for top in (0..self.rows).step_by(SQUARE) {
                for j in left..self.cols.min(left + SQUARE) {
                    for i in top..self.rows.min(top + SQUARE) {
                        // SAFETY: `(i, j)` is inside both views.
                        unsafe { *self.element(i, j) = *source.element(i, j) };
                    }
                }
            }
        }
    }
}

impl<'a, T: Element, A: Access> From<Strided<'a, T, Cpu, A>> for HostView<'a, T, A> {
    fn from(view: Strided<'a, T, Cpu, A>) -> Self {
        // SAFETY: the view is consumed, and had the same rights for the same lifetime.
        unsafe { Self::from_block(view.first.raw(), view.rows, view.cols, view.ld) }
    }
}

impl<T> Clone for HostRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for HostRef<'_, T> {}
