//! The backend's memory and queues.

use std::sync::atomic::{AtomicUsize, Ordering};

use tileblas::extend::{Device, Pitched};
use tileblas::{DeviceInfo, Error, Result, Settings};

use crate::machine::{Address, Fault, Work, machine};

const DEVICES: usize = 2;
const LARGEST_ALLOCATION: usize = 1 << 30;

/// The backend's tag.
#[derive(Clone, Copy, Debug)]
pub struct Lazy;

/// A queue that tests can look into.
#[derive(Debug)]
pub struct LazyQueue {
    id: u64,
    device: usize,
    priority: u32,
    downloads: AtomicUsize,
}

impl LazyQueue {
    fn new(device: usize, priority: u32) -> Self {
        Self { id: machine().new_handle(), device, priority, downloads: AtomicUsize::new(0) }
    }

    pub(crate) fn push(&self, work: Work) {
        machine().push(self.id, work);
    }

    /// The steps that have been queued and have not run.
    pub fn backlog(&self) -> usize {
        machine().backlog(self.id)
    }

    /// The copies to the host so far.
    pub fn downloads(&self) -> usize {
        self.downloads.load(Ordering::Relaxed)
    }

    /// The priority that the queue was opened with.
    pub fn priority(&self) -> u32 {
        self.priority
    }
}

impl Lazy {
    /// Whether the allocation that holds `address` has yet to be freed.
    pub fn is_allocated(address: Address) -> bool {
        machine().is_allocated(address.handle)
    }
}

fn device_error(fault: Fault) -> Error {
    Error::Device { call: "a lazy queue", status: fault }
}

// SAFETY: the machine checks every access to its own memory, and host memory is only touched inside a call.
unsafe impl Device for Lazy {
    const NAME: &'static str = "lazy";
    const QUEUED: bool = true;
    const DANGLING: Address = Address { handle: 0, offset: 0 };
    type Address = Address;
    type Memory = u64;
    type Queue = LazyQueue;

    fn devices() -> Result<Vec<DeviceInfo>> {
        Ok(vec![DeviceInfo { name: "lazy".to_owned(), details: "simulated".to_owned(), memory: None }; DEVICES])
    }

    fn open(settings: &Settings) -> Result<LazyQueue> {
        match settings.device {
            device @ 0..DEVICES => Ok(LazyQueue::new(device, 0)),
            device => Err(Error::unavailable(format!("lazy device {device}"), format!("there are {DEVICES}"))),
        }
    }

    fn open_beside(parent: &LazyQueue, priority: u32) -> Result<LazyQueue> {
        Ok(LazyQueue::new(parent.device, priority))
    }

    fn device_index(queue: &LazyQueue) -> usize {
        queue.device
    }

    fn wait_for(waiter: &LazyQueue, other: &LazyQueue) -> Result<()> {
        machine().wait_for(waiter.id, other.id);
        Ok(())
    }

    fn synchronize(queue: &LazyQueue) -> Result<()> {
        machine().drain(queue.id).map_err(device_error)
    }

    fn allocate(queue: &LazyQueue, bytes: usize) -> Result<u64> {
        if bytes > LARGEST_ALLOCATION {
            return Err(Error::OutOfMemory { backend: Self::NAME, bytes });
        }
        let handle = machine().allocate(bytes);
        queue.push(Box::new(move |memory| memory.bytes(Self::address(&handle), bytes).map(|all| all.fill(0))));
        Ok(handle)
    }

    unsafe fn free(handle: u64, after: Option<&LazyQueue>) {
        match after {
            Some(queue) => queue.push(Box::new(move |memory| {
                memory.free(handle);
                Ok(())
            })),
            None => machine().memory.free(handle),
        }
    }

    fn address(&handle: &u64) -> Address {
        Address { handle, offset: 0 }
    }

    fn offset(address: Address, bytes: usize) -> Address {
        Address { offset: address.offset.wrapping_add(bytes), ..address }
    }

    unsafe fn upload(queue: &LazyQueue, source: *const u8, target: Address, shape: Pitched) -> Result<()> {
        // SAFETY: the caller vouches for the source.
        let column = |j| unsafe { std::slice::from_raw_parts(source.add(j * shape.source_pitch), shape.width) };
        let packed = (0..shape.columns).map(column).collect::<Vec<_>>().concat();
        queue.push(Box::new(move |memory| memory.scatter(&packed, target, shape.width, shape.target_pitch)));
        Ok(())
    }

    unsafe fn download(queue: &LazyQueue, source: Address, target: *mut u8, shape: Pitched) -> Result<()> {
        queue.downloads.fetch_add(1, Ordering::Relaxed);
        Self::synchronize(queue)?;
        let packed =
            machine().memory.gather(source, shape.width, shape.columns, shape.source_pitch).map_err(device_error)?;
        for (j, column) in packed.chunks_exact(shape.width).enumerate() {
            // SAFETY: the caller vouches for the target.
            unsafe { target.add(j * shape.target_pitch).copy_from_nonoverlapping(column.as_ptr(), shape.width) };
        }
        Ok(())
    }

    unsafe fn copy(queue: &LazyQueue, source: Address, target: Address, shape: Pitched) -> Result<()> {
        queue.push(Box::new(move |memory| {
            let packed = memory.gather(source, shape.width, shape.columns, shape.source_pitch)?;
            memory.scatter(&packed, target, shape.width, shape.target_pitch)
        }));
        Ok(())
    }
}
