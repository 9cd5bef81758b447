//! Scratch memory that belongs to a context.

use super::ExecutionContext;
use crate::memory::padded_layout;
use crate::{Device, Element, Result, ViewMut};

/// What cuBLAS and cuSOLVER ask of their workspace.
pub(super) const ALIGNMENT: usize = 256;

impl<B: Device> ExecutionContext<B> {
    /// Lends `body` a `rows` by `cols` block of scratch memory, whose contents are unspecified.
    ///
    /// Calls may nest. The memory is kept for later calls, so a repeated call allocates nothing.
    pub fn workspace<T: Element, R>(
        &self,
        rows: usize,
        cols: usize,
        body: impl FnOnce(ViewMut<'_, T, B>) -> Result<R>,
    ) -> Result<R> {
        const { assert!(align_of::<T>() <= 64, "allocations are aligned to 64 bytes") };
        let (ld, bytes) = padded_layout::<T, B>(rows, cols);
        let mark = self.workspace.borrow().top();
        let block = self.workspace.borrow_mut().push(bytes, self)?;
        // Recorded here because calls inside a routine do not record their operands.
        scopeguard::defer! {
            self.workspace.borrow_mut().pop_to(mark);
            if B::QUEUED {
                block.chunk.usage.end(&self.lane, true);
            }
        }
        if B::QUEUED {
            block.chunk.usage.begin(&self.lane, &self.queue, true)?;
        }
        // SAFETY: the block has this size, and is ours until it is popped, when `body` has returned the view.
        body(unsafe { ViewMut::within(&block.chunk, block.offset, rows, cols, ld) })
    }

    /// Frees the scratch memory that the context and its branches keep between calls.
    pub fn release_workspace(&self) {
        self.workspace.borrow_mut().shrink();
        let branches = self.branches.take();
        branches.iter().flat_map(|pair| pair.iter()).for_each(Self::release_workspace);
        self.branches.set(branches);
    }
}
