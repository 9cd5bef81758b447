//! Copies to, from and within a device.

use std::ops::Range;

use super::{Access, HostMut, HostRef, Strided};
use crate::{Device, Element, Error, ExecutionContext, Pitched, Result, View, ViewMut};

/// A change of layout goes through host blocks of at most this many elements.
const STAGING_ELEMENTS: usize = 1 << 19;

fn check_shapes(routine: &'static str, source: (usize, usize), target: (usize, usize)) -> Result<()> {
    if source == target {
        return Ok(());
    }
    let reason = format!("is {}x{}, but the source is {}x{}", target.0, target.1, source.0, source.1);
    Err(Error::invalid(routine, "target", reason))
}

/// Calls `transfer` with the rows and columns of each block of a matrix, and with room to stage that block.
fn in_staged_blocks<T: Element>(
    (rows, cols): (usize, usize),
    mut transfer: impl FnMut(Range<usize>, Range<usize>, &mut [T]) -> Result<()>,
) -> Result<()> {
    let height = rows.min(STAGING_ELEMENTS / cols.min(32));
    let width = cols.min(STAGING_ELEMENTS / height);
    let mut staging = bytemuck::allocation::try_zeroed_vec(height * width)
        .map_err(|()| Error::OutOfMemory { backend: "cpu", bytes: height * width * size_of::<T>() })?;
    for left in (0..cols).step_by(width) {
        for top in (0..rows).step_by(height) {
            let (rows, cols) = (top..rows.min(top + height), left..cols.min(left + width));
            let len = rows.len() * cols.len();
            transfer(rows, cols, &mut staging[..len])?;
        }
    }
    Ok(())
}

impl<T: Element, B: Device, A: Access> Strided<'_, T, B, A> {
    /// Copies this block to the host. It waits, and returns any failure that the context has deferred.
    pub fn download(&self, mut target: HostMut<'_, T>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_shapes("download", self.shape(), target.shape())?;
        ctx.pending_failure()?;
        if self.is_empty() {
            return Ok(());
        }
        if let Some(ld) = target.ld() {
            let shape = Pitched::of::<T>(self.rows, self.cols, self.ld, ld);
            // SAFETY: both views have this shape, `target` is exclusive, and only `self` is read on the device.
            return unsafe {
                ctx.access("download", &[self.as_view().operand("source")], || {
                    B::download(ctx.queue(), self.first.address(), target.first.cast(), shape)
                })
            };
        }
        if let Some(first) = B::host_pointer(self.first.address()) {
            // SAFETY: this is the block of `self`, which the host can read.
            target.assign(&unsafe { HostRef::from_block(first.cast(), self.rows, self.cols, self.ld) });
            return Ok(());
        }
        in_staged_blocks(self.shape(), |rows, cols, staging| {
            let block = self.as_view().slice(rows.clone(), cols.clone());
            block.download(HostMut::col_major(block.rows, block.cols, staging)?, ctx)?;
            target.block(rows, cols).assign(&HostRef::col_major(block.rows, block.cols, staging)?);
            Ok(())
        })
    }

    /// This block on the host, column after column.
    pub fn to_col_major(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        let mut data = self.host_storage()?;
        self.download(HostMut::col_major(self.rows, self.cols, &mut data)?, ctx)?;
        Ok(data)
    }

    /// This block on the host, row after row.
    pub fn to_row_major(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        let mut data = self.host_storage()?;
        self.download(HostMut::row_major(self.rows, self.cols, &mut data)?, ctx)?;
        Ok(data)
    }

    fn host_storage(&self) -> Result<Vec<T>> {
        let len = self.rows * self.cols;
        bytemuck::allocation::try_zeroed_vec(len)
            .map_err(|()| Error::OutOfMemory { backend: "cpu", bytes: len * size_of::<T>() })
    }
}

impl<T: Element, B: Device> ViewMut<'_, T, B> {
    /// Fills this block from the host. It has finished with `source` on return.
    pub fn upload(&mut self, mut source: HostRef<'_, T>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_shapes("upload", source.shape(), self.shape())?;
        if self.is_empty() {
            return Ok(());
        }
        if let Some(ld) = source.ld() {
            let shape = Pitched::of::<T>(self.rows, self.cols, ld, self.ld);
            // SAFETY: both views have this shape, and `self` is exclusive and all that is written.
            return unsafe {
                ctx.access("upload", &[self.operand("target")], || {
                    B::upload(ctx.queue(), source.first.cast(), self.first.address(), shape)
                })
            };
        }
        if let Some(first) = B::host_pointer(self.first.address()) {
            // SAFETY: this is the block of `self`, which the host can write.
            unsafe { HostMut::from_block(first.cast(), self.rows, self.cols, self.ld) }.assign(&source);
            return Ok(());
        }
        in_staged_blocks(self.shape(), |rows, cols, staging| {
            let mut block = self.reborrow().slice(rows.clone(), cols.clone());
            HostMut::col_major(block.rows, block.cols, staging)?.assign(&source.block(rows, cols));
            block.upload(HostRef::col_major(block.rows, block.cols, staging)?, ctx)
        })
    }

    /// Fills this block from another on the same device.
    pub fn copy_from(&mut self, source: View<'_, T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_shapes("copy", source.shape(), self.shape())?;
        if self.is_empty() {
            return Ok(());
        }
        let shape = Pitched::of::<T>(self.rows, self.cols, source.ld, self.ld);
        // SAFETY: both views have this shape and are declared, and an exclusive view overlaps no other.
        unsafe {
            ctx.access("copy", &[source.operand("source"), self.operand("target")], || {
                B::copy(ctx.queue(), source.first.address(), self.first.address(), shape)
            })
        }
    }
}
