//! Views of host memory as slices and elements, and slices as views.

use std::ops::{Index, IndexMut};

use super::{Access, Strided, extent};
use crate::{Cpu, Element, Error, Result, View, ViewMut};

fn check_length<T>(len: usize, rows: usize, cols: usize, ld: usize) -> Result<()> {
    let needed = extent::<T>(rows, cols, ld)?;
    if len < needed {
        return Err(Error::invalid("view", "data", format!("has {len} elements; {rows}x{cols} needs {needed}")));
    }
    Ok(())
}

impl<T: Element, A: Access> Strided<'_, T, Cpu, A> {
    /// A pointer to the top of column `j` that is aligned and not null even if the column is empty.
    #[track_caller]
    #[inline]
    fn column_start(&self, j: usize) -> *mut T {
        assert!(j < self.cols, "column {j} is out of range for {} columns", self.cols);
        if self.rows == 0 { std::ptr::dangling_mut() } else { self.first.wrapping_add(j * self.ld).raw() }
    }

    /// Column `j` as a slice.
    #[track_caller]
    #[inline]
    pub fn col_as_slice(&self, j: usize) -> &[T] {
        self.as_view().into_col_slice(j)
    }
}

impl<'a, T: Element> View<'a, T, Cpu> {
    /// Wraps column-major `data` whose columns are `ld` apart, without a copy.
    #[inline]
    pub fn from_slice(data: &'a [T], rows: usize, cols: usize, ld: usize) -> Result<Self> {
        check_length::<T>(data.len(), rows, cols, ld)?;
        // SAFETY: the block lies in `data`, and host calls have finished with it when they return.
        unsafe { Self::from_raw_parts(data.as_ptr().into(), rows, cols, ld) }
    }

    /// Column `j` as a slice that lives as long as the view could.
    #[track_caller]
    #[inline]
    pub fn into_col_slice(self, j: usize) -> &'a [T] {
        // SAFETY: the column is part of the view, which could be read for `'a`.
        unsafe { std::slice::from_raw_parts(self.column_start(j), self.rows) }
    }
}

impl<'a, T: Element> ViewMut<'a, T, Cpu> {
    /// Wraps column-major `data` whose columns are `ld` apart, without a copy.
    #[inline]
    pub fn from_mut_slice(data: &'a mut [T], rows: usize, cols: usize, ld: usize) -> Result<Self> {
        check_length::<T>(data.len(), rows, cols, ld)?;
        // SAFETY: the block lies in `data`, and host calls have finished with it when they return.
        unsafe { Self::from_raw_parts_mut(data.as_mut_ptr().into(), rows, cols, ld) }
    }

    /// Column `j` as a slice.
    #[track_caller]
    #[inline]
    pub fn col_as_mut_slice(&mut self, j: usize) -> &mut [T] {
        self.reborrow().into_col_slice(j)
    }

    /// Column `j` as a slice that lives as long as the view could.
    #[track_caller]
    #[inline]
    pub fn into_col_slice(self, j: usize) -> &'a mut [T] {
        // SAFETY: the column is part of the view, which is consumed and could be written for `'a`.
        unsafe { std::slice::from_raw_parts_mut(self.column_start(j), self.rows) }
    }
}

impl<T: Element, A: Access> Index<(usize, usize)> for Strided<'_, T, Cpu, A> {
    type Output = T;

    #[track_caller]
    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.col_as_slice(j)[i]
    }
}

impl<T: Element> IndexMut<(usize, usize)> for ViewMut<'_, T, Cpu> {
    #[track_caller]
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.col_as_mut_slice(j)[i]
    }
}
