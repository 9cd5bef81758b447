//! A stack of device memory that grows without moving its live parts.

use std::sync::Arc;

use super::Allocation;
use crate::{Device, ExecutionContext, Result};

const SMALLEST_CHUNK: usize = 64 << 10;

pub(crate) struct Stack<B: Device> {
    chunks: Vec<Arc<Allocation<B>>>,
    top: Mark,
    alignment: usize,
}

/// A height of the stack.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Mark {
    chunk: usize,
    offset: usize,
}

/// A part of the stack. It is the holder's alone until the stack is popped below it.
#[derive(Clone)]
pub(crate) struct Block<B: Device> {
    pub chunk: Arc<Allocation<B>>,
    pub offset: usize,
    pub bytes: usize,
    /// Whether the chunk was allocated for this block, so that other queues may not see it yet.
    pub is_fresh: bool,
}

impl<B: Device> Stack<B> {
    pub fn new(alignment: usize) -> Self {
        Self { chunks: Vec::new(), top: Mark::default(), alignment }
    }

    pub fn top(&self) -> Mark {
        self.top
    }

    pub fn pop_to(&mut self, mark: Mark) {
        self.top = mark;
    }

    pub fn push(&mut self, bytes: usize, ctx: &ExecutionContext<B>) -> Result<Block<B>> {
        let size = bytes.max(1).checked_next_multiple_of(self.alignment).unwrap_or(usize::MAX);
        let fits = |at: Mark| self.chunks.get(at.chunk).is_some_and(|chunk| size <= chunk.bytes - at.offset);
        let mut at = self.top;
        if at.offset > 0 && !fits(at) {
            at = Mark { chunk: at.chunk + 1, offset: 0 };
        }
        let is_fresh = !fits(at);
        if is_fresh {
            // Nothing lives from here up. Freeing it first keeps the peak at what the job needs.
            self.chunks.truncate(at.chunk);
            self.chunks.push(Arc::new(Allocation::zeroed(size.max(SMALLEST_CHUNK), ctx)?));
        }
        self.top = Mark { chunk: at.chunk, offset: at.offset + size };
        Ok(Block { chunk: self.chunks[at.chunk].clone(), offset: at.offset, bytes, is_fresh })
    }

    /// Frees the chunks in which nothing lives.
    pub fn shrink(&mut self) {
        self.chunks.truncate(self.top.chunk + usize::from(self.top.offset > 0));
    }
}
