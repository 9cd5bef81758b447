//! What a backend supplies: memory, and queues that run work in order.

use std::fmt::Debug;

use crate::{Result, Settings};

/// A closure that a [`Device`] calls exactly once.
pub type Job<'a> = &'a mut (dyn FnMut() + Send);

/// The memory and the queues of one kind of hardware, implemented by its tag.
///
/// Forking, deferred failures, workspace and the order between contexts are built on these functions, once for
/// every backend.
///
/// # Safety
///
/// Each function must do what its documentation says: safe code relies on the sizes, the zeroing and the order.
pub unsafe trait Device: Copy + Debug + Send + Sync + 'static {
    /// The backend's name in messages and options.
    const NAME: &'static str;
    /// Whether work may still be running when the call that queued it returns.
    const QUEUED: bool;
    /// The address of an empty allocation. It is never read or written.
    const DANGLING: Self::Address;

    /// A place in the device's memory: a pointer, or a handle and an offset.
    type Address: Copy + Debug + Send + Sync;
    /// An allocation.
    type Memory: Send + Sync;
    /// A stream of work, with the vendor handles that are bound to it.
    type Queue: Send + Sync;

    /// The devices that this backend can use, or why there are none.
    fn devices() -> Result<Vec<DeviceInfo>>;

    /// What a queue works on, in enough detail that timings on equal descriptions agree.
    fn describe(queue: &Self::Queue) -> Result<String> {
        let device = Self::devices()?.into_iter().nth(Self::device_index(queue));
        Ok(device.map(|device| format!("{} ({})", device.name, device.details)).unwrap_or_default())
    }

    /// A queue on the device that `settings` names.
    fn open(settings: &Settings) -> Result<Self::Queue>;

    /// Another queue on the device of `parent`. Those with a larger `priority`, 1 to 7, should run first.
    fn open_beside(parent: &Self::Queue, priority: u32) -> Result<Self::Queue>;

    /// The index of the queue's device. Queues with the same index can use each other's memory.
    fn device_index(queue: &Self::Queue) -> usize;

    /// Makes work that `waiter` gets from now on wait for all that `other` has got so far.
    fn wait_for(waiter: &Self::Queue, other: &Self::Queue) -> Result<()>;

    /// Blocks until the queue is empty.
    fn synchronize(queue: &Self::Queue) -> Result<()>;

    /// Allocates `bytes > 0` bytes, aligned to 64, that are zero for all later work on `queue`.
    fn allocate(queue: &Self::Queue, bytes: usize) -> Result<Self::Memory>;

    /// Frees `memory` once `after` has run what it has got so far, or at once if there is no such queue.
    ///
    /// # Safety
    ///
    /// No other work uses the memory.
    unsafe fn free(memory: Self::Memory, after: Option<&Self::Queue>);

    /// The first byte of `memory`.
    fn address(memory: &Self::Memory) -> Self::Address;

    /// The address `bytes` further on. It need not be inside an allocation.
    fn offset(address: Self::Address, bytes: usize) -> Self::Address;

    /// The address as a host pointer, if the backend is not [`QUEUED`](Self::QUEUED) and the host can use it.
    fn host_pointer(_address: Self::Address) -> Option<*mut u8> {
        None
    }

    /// The reverse: host memory as an address, if the backend is not `QUEUED` and works on any host memory.
    fn host_address(_pointer: *mut u8) -> Option<Self::Address> {
        None
    }

    /// Copies from the host, in the order of `queue`, and has finished reading `source` on return.
    ///
    /// # Safety
    ///
    /// Both sides are valid for `shape`, which is not empty, and do not overlap.
    unsafe fn upload(queue: &Self::Queue, source: *const u8, target: Self::Address, shape: Pitched) -> Result<()>;

    /// Copies to the host, in the order of `queue`, and has finished writing `target` on return.
    ///
    /// # Safety
    ///
    /// As for [`upload`](Self::upload).
    unsafe fn download(queue: &Self::Queue, source: Self::Address, target: *mut u8, shape: Pitched) -> Result<()>;

    /// Queues a copy within the device.
    ///
    /// # Safety
    ///
    /// As for [`upload`](Self::upload), until the copy has run.
    unsafe fn copy(queue: &Self::Queue, source: Self::Address, target: Self::Address, shape: Pitched) -> Result<()>;

    /// How deeply joins nest before their branches run in order. Each level can double the number of queues.
    fn fork_depth(_queue: &Self::Queue) -> u32 {
        3
    }

    /// Runs both jobs to their end, on separate threads if it can. Used where the backend is not `QUEUED`.
    fn run_side_by_side(_queue: &Self::Queue, first: Job<'_>, second: Job<'_>) {
        first();
        second();
    }

    /// Runs the job on a thread from which [`run_side_by_side`](Self::run_side_by_side) is cheap.
    fn run_on_pool(_queue: &Self::Queue, job: Job<'_>) {
        job();
    }
}

/// The shape of a copy between two column-major blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitched {
    /// The length of a column in bytes.
    pub width: usize,
    /// The number of columns.
    pub columns: usize,
    /// The bytes from one column of the source to the next.
    pub source_pitch: usize,
    /// The bytes from one column of the target to the next.
    pub target_pitch: usize,
}

impl Pitched {
    /// A copy of one run of `bytes` bytes.
    pub fn contiguous(bytes: usize) -> Self {
        Self { width: bytes, columns: 1, source_pitch: bytes, target_pitch: bytes }
    }

    /// A copy of `rows` by `cols` values of `T` between blocks with these leading dimensions.
    pub(crate) fn of<T>(rows: usize, cols: usize, source_ld: usize, target_ld: usize) -> Self {
        let size = size_of::<T>();
        if cols == 1 || (source_ld == rows && target_ld == rows) {
            return Self::contiguous(rows * cols * size);
        }
        Self { width: rows * size, columns: cols, source_pitch: source_ld * size, target_pitch: target_ld * size }
    }
}

/// A device as a person would want it described.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The model.
    pub name: String,
    /// Whatever else matters, such as threads or the driver's version.
    pub details: String,
    /// The size of its memory in bytes, where the backend knows it.
    pub memory: Option<u64>,
}
