//! Puts a call in order with all other work on the memory that it uses.

use super::{Area, ExecutionContext};
use crate::memory::{Allocation, Usage};
use crate::{Device, Error, Result};

/// A block that a call reads or writes, from [`Strided::operand`](crate::Strided::operand).
pub struct Operand<'a, B: Device> {
    pub(crate) name: &'static str,
    pub(crate) usage: Option<&'a Usage<B>>,
    pub(crate) area: Area,
    pub(crate) writes: bool,
}

impl<B: Device> Operand<'_, B> {
    /// Stands for an optional argument that was not given.
    pub fn absent() -> Self {
        Self { name: "", usage: None, area: Area::first_bytes(0), writes: false }
    }
}

impl<B: Device> ExecutionContext<B> {
    /// Runs `call`, which queues work on `operands` through their pointers.
    ///
    /// The work follows what other contexts have queued on that memory, and their later work and any free follow it.
    /// Operands on another device are refused. Safe routines do this themselves: use it around pointer-level
    /// routines, vendor calls and kernels of your own, unless the memory only ever meets this context outside joins.
    ///
    /// # Safety
    ///
    /// `call` queues work only in this context and its branches, and only on the operands, on workspace that it takes
    /// and on memory that the caller keeps in order. It writes only operands made from writable views.
    #[inline]
    pub unsafe fn access<R>(
        &self,
        routine: &'static str,
        operands: &[Operand<'_, B>],
        call: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        if !B::QUEUED || self.in_call.get() {
            return call();
        }
        self.begin_access(routine, operands)?;
        scopeguard::defer!(self.end_access(operands));
        call()
    }

    fn begin_access(&self, routine: &'static str, operands: &[Operand<'_, B>]) -> Result<()> {
        if self.is_forked.get() {
            return Err(Error::invalid(routine, "ctx", "is inside a join: use the context that the branch was given"));
        }
        for operand in operands {
            let Some(usage) = operand.usage else { continue };
            if usage.device != self.device_index() {
                let reason = format!("is on device {}, and the context on {}", usage.device, self.device_index());
                return Err(Error::invalid(routine, operand.name, reason));
            }
            usage.begin(&self.lane, &self.queue, operand.writes)?;
            if self.depth > 0 {
                let footprint = &mut *self.footprint.borrow_mut();
                footprint.wait_for_clashes(usage, operand.area, operand.writes, &self.queue)?;
                footprint.record(usage, operand.area, operand.writes);
            }
        }
        self.in_call.set(true);
        Ok(())
    }

    fn end_access(&self, operands: &[Operand<'_, B>]) {
        self.in_call.set(false);
        for operand in operands {
            if let Some(usage) = operand.usage {
                usage.end(&self.lane, operand.writes);
            }
        }
    }

    /// Records the allocation and its zeroing as a write by this context.
    pub(crate) fn note_allocation(&self, allocation: &Allocation<B>) {
        if B::QUEUED {
            allocation.usage.end(&self.lane, true);
            if self.depth > 0 && !self.in_call.get() {
                self.footprint.borrow_mut().record(&allocation.usage, Area::first_bytes(allocation.bytes), true);
            }
        }
    }
}
