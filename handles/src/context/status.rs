//! The statuses that queued routines leave on the device, and how they are read back.

use std::sync::Arc;

use super::ExecutionContext;
use super::deferred::Pending;
use crate::memory::{Block, Mark, Stack, lock};
use crate::{Device, Pitched, PtrMut, Result};

/// Turns the bytes of a status into a result. `position` is where the routine's operand starts in the whole matrix.
pub type StatusReader = fn(status: &[u8], routine: &'static str, position: usize) -> Result<()>;

#[derive(Clone)]
pub(super) struct Status<B: Device> {
    block: Block<B>,
    routine: &'static str,
    position: usize,
    read: StatusReader,
}

/// One stack serves a context and its branches: they are queued by one thread, so their scopes nest.
pub(super) struct StatusMemory<B: Device> {
    stack: Stack<B>,
    host_copy: Vec<u8>,
}

impl<B: Device> Default for StatusMemory<B> {
    fn default() -> Self {
        Self { stack: Stack::new(16), host_copy: Vec::new() }
    }
}

impl<B: Device> StatusMemory<B> {
    pub fn top(&self) -> Mark {
        self.stack.top()
    }
}

impl<B: Device> ExecutionContext<B> {
    /// For providers of a queued backend: runs a routine that leaves its status on the device.
    ///
    /// `queue_work` gets `bytes` bytes, aligned to 16, which its work must fill. They are passed to `read`, with
    /// `routine` and `position`, at once or at the end of the enclosing [`deferred`](Self::deferred) scope.
    pub fn with_status(
        &self,
        bytes: usize,
        routine: &'static str,
        position: usize,
        read: StatusReader,
        queue_work: impl FnOnce(PtrMut<u8, B>) -> Result<()>,
    ) -> Result<()> {
        assert!(B::QUEUED && bytes > 0, "only queued work leaves a status, and it takes at least a byte");
        self.as_one_routine(|ctx| {
            let block = lock(&ctx.family.statuses).stack.push(bytes, ctx)?;
            if block.is_fresh {
                // Branches on other queues will use the same chunk.
                B::synchronize(&ctx.queue)?;
            }
            queue_work(block.chunk.start().wrapping_add(block.offset))?;
            ctx.failures.borrow_mut().push(Pending::Queued(Status { block, routine, position, read }));
            Ok(())
        })
    }

    /// Gives back the statuses above `mark`, once no queued work can still write them.
    pub(super) fn release_statuses(&self, mark: Mark) {
        let stack = &mut lock(&self.family.statuses).stack;
        if stack.top() != mark && B::synchronize(&self.queue).is_ok() {
            stack.pop_to(mark);
        }
    }

    /// The first failure among `records`. Statuses that share a chunk come back in one copy.
    pub(super) fn first_failure(&self, records: &[Pending<B>]) -> Result<()> {
        let chunk_of = |record: &Pending<B>| record.block().map(|block| Arc::as_ptr(&block.chunk));
        for run in records.chunk_by(|a, b| chunk_of(a) == chunk_of(b)) {
            let Some(Block { chunk, .. }) = run[0].block() else {
                run.iter().try_for_each(|record| {
                    if let Pending::Failed(error) = record { Err(error.clone()) } else { Ok(()) }
                })?;
                continue;
            };
            let blocks = run.iter().filter_map(Pending::block);
            let (start, end) = blocks.fold((usize::MAX, 0), |(start, end), block| {
                (start.min(block.offset), end.max(block.offset + block.bytes))
            });
            let bytes = &mut lock(&self.family.statuses).host_copy;
            bytes.resize(end - start, 0);
            let source = chunk.start().wrapping_add(start).address();
            // SAFETY: the range lies in the chunk, which the records keep alive, and `bytes` is as long.
            unsafe { B::download(&self.queue, source, bytes.as_mut_ptr(), Pitched::contiguous(end - start))? };
            for record in run {
                if let Pending::Queued(Status { block, routine, position, read }) = record {
                    read(&bytes[block.offset - start..][..block.bytes], routine, *position)?;
                }
            }
        }
        Ok(())
    }
}

impl<B: Device> Pending<B> {
    fn block(&self) -> Option<&Block<B>> {
        match self {
            Self::Failed(_) | Self::Returned => None,
            Self::Queued(status) => Some(&status.block),
        }
    }
}
