//! Device memory: pointers, buffers, and the record of which queues have used them.

mod buffer;
mod lane;
mod pointer;
mod stack;
mod usage;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use buffer::Buffer;
pub(crate) use buffer::{Allocation, padded_layout};
pub(crate) use lane::Lane;
pub use pointer::{Ptr, PtrMut};
pub(crate) use stack::{Block, Mark, Stack};
pub(crate) use usage::Usage;

/// What a buffer can hold: plain data, for which every bit pattern is a value.
pub trait Element: bytemuck::Pod + Send + Sync {}

impl<T: bytemuck::Pod + Send + Sync> Element for T {}

/// Locks a mutex whose contents are consistent at every point where a panic could start.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number larger than any that was returned before.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
