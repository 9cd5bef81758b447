//! Orders the contexts that share an allocation.
//!
//! No event is recorded when memory is used. A context that finds that another has used it records one on the other's
//! queue then, so a program with one context pays only for the bookkeeping.

use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::{Lane, lock, unique_id};
use crate::{Device, Result};

/// The lanes that have used one allocation.
pub(crate) struct Usage<B: Device> {
    pub id: u64,
    pub device: usize,
    history: Mutex<History<B>>,
}

struct History<B: Device> {
    /// Counts finished calls. The times in [`User`] are readings of it.
    clock: u64,
    users: SmallVec<[User<B>; 4]>,
}

struct User<B: Device> {
    lane: Arc<Lane<B>>,
    last_use: u64,
    last_write: u64,
    /// The lane has waited for other families' writes up to this time.
    saw_writes: u64,
    /// The lane has waited for other families' reads up to this time.
    saw_reads: u64,
}

impl<B: Device> History<B> {
    fn index_of(&mut self, lane: &Arc<Lane<B>>) -> usize {
        self.users.iter().position(|user| Arc::ptr_eq(&user.lane, lane)).unwrap_or_else(|| {
            self.users.retain(|user| !user.lane.is_retired());
            self.users.push(User { lane: lane.clone(), last_use: 0, last_write: 0, saw_writes: 0, saw_reads: 0 });
            self.users.len() - 1
        })
    }
}

impl<B: Device> Usage<B> {
    pub fn new(device: usize) -> Self {
        Self { id: unique_id(), device, history: Mutex::new(History { clock: 0, users: SmallVec::new() }) }
    }

    /// Before a call: makes `queue` wait for other families' writes, and for their reads too if it `writes`.
    pub fn begin(&self, lane: &Arc<Lane<B>>, queue: &B::Queue, writes: bool) -> Result<()> {
        let history = &mut *lock(&self.history);
        let index = history.index_of(lane);
        let me = &history.users[index];
        for other in history.users.iter().filter(|other| other.lane.family != lane.family) {
            if other.last_write > me.saw_writes || (writes && other.last_use > me.saw_reads) {
                other.lane.precede(queue)?;
            }
        }
        let me = &mut history.users[index];
        me.saw_writes = history.clock;
        if writes {
            me.saw_reads = history.clock;
        }
        Ok(())
    }

    /// After a call. Only now is its work in the queue, where an event recorded by another thread would follow it.
    pub fn end(&self, lane: &Arc<Lane<B>>, wrote: bool) {
        let history = &mut *lock(&self.history);
        history.clock += 1;
        let index = history.index_of(lane);
        let me = &mut history.users[index];
        me.last_use = history.clock;
        if wrote {
            me.last_write = history.clock;
        }
    }

    /// Frees `memory` behind every lane that used it. If one cannot be waited for, the memory is leaked instead.
    ///
    /// # Safety
    ///
    /// This is the record of `memory`, and no view of it remains.
    pub unsafe fn free(&mut self, memory: B::Memory) {
        let users = &mut lock(&self.history).users;
        users.sort_unstable_by_key(|user| user.lane.id);
        let mut memory = Some(memory);
        for (index, user) in users.iter().enumerate() {
            user.lane.with_queue(|queue| {
                let Some(queue) = queue else { return };
                let Some(memory) = memory.take() else { return };
                match users[index + 1..].iter().try_for_each(|other| other.lane.precede(queue)) {
                    // SAFETY: the earlier lanes have retired, and `queue` now follows the later ones.
                    Ok(()) => unsafe { B::free(memory, Some(queue)) },
                    Err(_) => std::mem::forget(memory),
                }
            });
        }
        if let Some(memory) = memory {
            // SAFETY: every lane that used the memory has retired.
            unsafe { B::free(memory, None) }
        }
    }
}
