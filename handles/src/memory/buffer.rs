//! Owned device memory.

use std::fmt;
use std::marker::PhantomData;

use super::Usage;
use crate::{Device, Element, Error, ExecutionContext, PtrMut, Result, View, ViewMut};

/// Untyped memory, freed behind every queue that used it.
pub(crate) struct Allocation<B: Device> {
    /// `None` if `bytes` is zero.
    memory: Option<B::Memory>,
    pub bytes: usize,
    pub usage: Usage<B>,
}

impl<B: Device> Allocation<B> {
    pub fn zeroed(bytes: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        if bytes > isize::MAX as usize {
            return Err(Error::OutOfMemory { backend: B::NAME, bytes });
        }
        let memory = if bytes == 0 { None } else { Some(B::allocate(ctx.queue(), bytes)?) };
        let allocation = Self { memory, bytes, usage: Usage::new(ctx.device_index()) };
        ctx.note_allocation(&allocation);
        Ok(allocation)
    }

    pub fn start(&self) -> PtrMut<u8, B> {
        PtrMut::new(self.memory.as_ref().map_or(B::DANGLING, B::address))
    }
}

impl<B: Device> Drop for Allocation<B> {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take() {
            // SAFETY: views borrow the allocation, so none is left.
            unsafe { self.usage.free(memory) }
        }
    }
}

/// A column-major block of `T` in the memory of `B`.
///
/// It borrows no context, and works with any context on its device.
pub struct Buffer<T, B: Device> {
    allocation: Allocation<B>,
    rows: usize,
    cols: usize,
    ld: usize,
    element: PhantomData<T>,
}

/// A leading dimension for `rows` by `cols` values of `T`, and the bytes that the block then takes.
///
/// Columns start on a cache line (128 bytes on a GPU). On the host they are also an odd number of lines apart, so
/// that a row spreads over all the sets of a cache.
pub(crate) fn padded_layout<T, B: Device>(rows: usize, cols: usize) -> (usize, usize) {
    let size = size_of::<T>().max(1);
    let line = ((if B::QUEUED { 128 } else { 64 }) / size).max(1);
    let ld = if cols <= 1 || rows < 4 * line {
        rows.max(1)
    } else {
        (rows.div_ceil(line) | usize::from(!B::QUEUED)).saturating_mul(line)
    };
    (ld, if rows == 0 { 0 } else { ld.saturating_mul(cols).saturating_mul(size) })
}

impl<T: Element, B: Device> Buffer<T, B> {
    /// A block of zeros, with a padded leading dimension.
    pub fn zeros(rows: usize, cols: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        const { assert!(align_of::<T>() <= 64, "allocations are aligned to 64 bytes") };
        let (ld, bytes) = padded_layout::<T, B>(rows, cols);
        Ok(Self { allocation: Allocation::zeroed(bytes, ctx)?, rows, cols, ld, element: PhantomData })
    }

    /// The whole block, for reading.
    pub fn view(&self) -> View<'_, T, B> {
        // SAFETY: the block fits the allocation, and `&self` keeps writers away.
        unsafe { View::within(&self.allocation, 0, self.rows, self.cols, self.ld) }
    }

    /// The whole block, for writing.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, B> {
        // SAFETY: the block fits the allocation, and `&mut self` keeps everyone else away.
        unsafe { ViewMut::within(&self.allocation, 0, self.rows, self.cols, self.ld) }
    }
}

impl<T: Element, B: Device> fmt::Debug for Buffer<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Buffer").field(&self.view()).finish()
    }
}
