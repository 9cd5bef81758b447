//! What CUDA and ROCm share: a [`Device`] built on streams and events, and libraries that are loaded at run time.

mod library;
mod queue;

use std::fmt::Debug;

pub use library::Library;
pub use queue::StreamQueue;

use crate::{Device, DeviceInfo, Pitched, Ptr, PtrMut, Result, Settings};

/// The tag of a backend whose devices have a [`Runtime`].
pub trait GpuTag: Copy + Debug + Send + Sync + 'static {
    /// The backend's name.
    const BACKEND: &'static str;
    /// One of its devices.
    type Gpu: Runtime;
}

/// Where the two sides of a copy are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Upload,
    Download,
    Within,
}

/// One GPU, with the calls in which the vendors' runtimes differ.
///
/// # Safety
///
/// Streams run their work in order, events tie them together, any thread may use either, and allocations are aligned
/// to 256 bytes. The unsafe functions are called with the GPU bound, and with its own live streams and events.
#[allow(clippy::missing_safety_doc, reason = "the trait states it once for all")]
pub unsafe trait Runtime: Debug + Sync + Sized + 'static {
    type Stream: Copy + Debug;
    type Event: Copy + Debug;
    /// The vendor handles of one stream. They are dropped with the GPU bound, before the stream.
    type Handles: Default + Debug;

    fn describe_all() -> Result<Vec<DeviceInfo>>;
    fn open(index: usize) -> Result<&'static Self>;
    fn device_index(&self) -> usize;
    /// Makes the GPU current on this thread, as every runtime and library call needs.
    fn make_current(&self) -> Result<()>;
    /// The number of stream priorities above the default one.
    fn priorities(&self) -> u32;

    /// A stream that does not wait for the default one. Lower levels run first, and the default is zero.
    unsafe fn create_stream(level: i32) -> Result<Self::Stream>;
    unsafe fn destroy_stream(stream: Self::Stream);
    unsafe fn synchronize(stream: Self::Stream) -> Result<()>;
    unsafe fn create_event() -> Result<Self::Event>;
    unsafe fn destroy_event(event: Self::Event);
    unsafe fn record(event: Self::Event, stream: Self::Stream) -> Result<()>;
    unsafe fn wait(stream: Self::Stream, event: Self::Event) -> Result<()>;

    unsafe fn allocate_zeroed(&self, bytes: usize, stream: Self::Stream) -> Result<u64>;
    /// Frees memory that no work uses but what is queued in `after`.
    unsafe fn free(&self, address: u64, after: Option<Self::Stream>) -> Result<()>;
    /// Queues a copy of one run of bytes.
    unsafe fn copy_run(route: Route, source: u64, target: u64, bytes: usize, stream: Self::Stream) -> Result<()>;
    /// Queues a copy whose pitches are under 2 GiB.
    unsafe fn copy_block(route: Route, source: u64, target: u64, shape: Pitched, stream: Self::Stream) -> Result<()>;
}

/// An allocation on a GPU.
pub struct GpuMemory<G: Runtime> {
    gpu: &'static G,
    address: u64,
}

// SAFETY: the runtime's promises. Allocations are cleared in the stream, and copies that involve the host wait for it.
unsafe impl<Tag: GpuTag> Device for Tag {
    const NAME: &'static str = Tag::BACKEND;
    const QUEUED: bool = true;
    const DANGLING: u64 = 0;
    type Address = u64;
    type Memory = GpuMemory<Tag::Gpu>;
    type Queue = StreamQueue<Tag::Gpu>;

    fn devices() -> Result<Vec<DeviceInfo>> {
        Tag::Gpu::describe_all()
    }

    fn open(settings: &Settings) -> Result<Self::Queue> {
        StreamQueue::new(Tag::Gpu::open(settings.device)?, 0)
    }

    fn open_beside(parent: &Self::Queue, priority: u32) -> Result<Self::Queue> {
        StreamQueue::new(parent.gpu(), priority)
    }

    fn device_index(queue: &Self::Queue) -> usize {
        queue.gpu().device_index()
    }

    fn wait_for(waiter: &Self::Queue, other: &Self::Queue) -> Result<()> {
        waiter.wait_for(other)
    }

    fn synchronize(queue: &Self::Queue) -> Result<()> {
        queue.synchronize()
    }

    fn allocate(queue: &Self::Queue, bytes: usize) -> Result<Self::Memory> {
        // SAFETY: taking the stream binds its GPU.
        Ok(GpuMemory { gpu: queue.gpu(), address: unsafe { queue.gpu().allocate_zeroed(bytes, queue.stream()?)? } })
    }

    unsafe fn free(memory: Self::Memory, after: Option<&Self::Queue>) {
        // A failure here means that the device is lost, and its memory with it.
        if let Ok(stream) = memory.gpu.make_current().and(after.map(StreamQueue::stream).transpose()) {
            // SAFETY: the address came from this GPU, and the caller vouches for the order.
            _ = unsafe { memory.gpu.free(memory.address, stream) };
        }
    }

    fn address(memory: &Self::Memory) -> u64 {
        memory.address
    }

    #[inline]
    fn offset(address: u64, bytes: usize) -> u64 {
        address.wrapping_add(bytes as u64)
    }

    unsafe fn upload(queue: &Self::Queue, source: *const u8, target: u64, shape: Pitched) -> Result<()> {
        // SAFETY: the caller vouches for both blocks, and the wait ends the borrow even if the copy fails half way.
        let copied = unsafe { queue.copy(Route::Upload, source.expose_provenance() as u64, target, shape) };
        queue.synchronize().and(copied)
    }

    unsafe fn download(queue: &Self::Queue, source: u64, target: *mut u8, shape: Pitched) -> Result<()> {
        // SAFETY: as above.
        let copied = unsafe { queue.copy(Route::Download, source, target.expose_provenance() as u64, shape) };
        queue.synchronize().and(copied)
    }

    unsafe fn copy(queue: &Self::Queue, source: u64, target: u64, shape: Pitched) -> Result<()> {
        // SAFETY: the caller vouches for both blocks.
        unsafe { queue.copy(Route::Within, source, target, shape) }
    }
}

impl<T, Tag: GpuTag> Ptr<T, Tag> {
    /// The device pointer as vendor libraries take it. The host must not follow it.
    pub fn raw(self) -> *const T {
        std::ptr::without_provenance(self.address() as usize)
    }
}

impl<T, Tag: GpuTag> PtrMut<T, Tag> {
    /// The device pointer as vendor libraries take it. The host must not follow it.
    pub fn raw(self) -> *mut T {
        self.cast_const().raw().cast_mut()
    }
}
