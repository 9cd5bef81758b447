//! A queue as other contexts see it.

use std::sync::{Arc, Mutex};

use super::{lock, unique_id};
use crate::{Device, Result};

/// A queue that other threads may wait for, until its context retires it.
pub(crate) struct Lane<B: Device> {
    /// Rises with each new lane. Whoever locks two lanes takes the lower one first.
    pub id: u64,
    /// The `id` of the lane of the root context. Lanes of one family are ordered by fork and join.
    pub family: u64,
    queue: Mutex<Option<Arc<B::Queue>>>,
}

impl<B: Device> Lane<B> {
    pub fn new(queue: &Arc<B::Queue>, family: Option<u64>) -> Arc<Self> {
        let id = unique_id();
        Arc::new(Self { id, family: family.unwrap_or(id), queue: Mutex::new(Some(queue.clone())) })
    }

    /// Calls `use_queue` while the lane cannot retire. `None` means that all its work is done.
    pub fn with_queue<R>(&self, use_queue: impl FnOnce(Option<&B::Queue>) -> R) -> R {
        use_queue(lock(&self.queue).as_deref())
    }

    /// Makes `waiter` wait for all that this lane has got so far.
    pub fn precede(&self, waiter: &B::Queue) -> Result<()> {
        self.with_queue(|queue| queue.map_or(Ok(()), |queue| B::wait_for(waiter, queue)))
    }

    pub fn is_retired(&self) -> bool {
        self.with_queue(|queue| queue.is_none())
    }

    /// Finishes the lane's work and lets go of the queue, so that buffers do not keep vendor handles alive.
    pub fn retire(&self) {
        let mut queue = lock(&self.queue);
        // A queue that cannot be drained is kept: its work may not be done, and waiting for it will give the error.
        if queue.as_deref().is_some_and(|queue| B::synchronize(queue).is_ok()) {
            *queue = None;
        }
    }
}
