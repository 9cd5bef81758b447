//! NVIDIA GPUs, through cudarc's raw bindings. Nothing is linked: each library is loaded when first needed.

mod gpu;
mod handles;
mod library;
mod queue;

pub use cudarc;
use cudarc::driver::sys;
pub use gpu::Gpu;
pub use library::{CUBLAS, CUSOLVER, Library, NVRTC, VendorStatus};
pub use queue::CudaQueue;

use crate::{Cuda, Device, DeviceInfo, Pitched, Ptr, PtrMut, Result, Settings};
use queue::Place;

/// An allocation on a GPU.
pub struct CudaMemory {
    gpu: &'static Gpu,
    address: sys::CUdeviceptr,
}

// SAFETY: streams run their work in order, events tie them together, allocations are aligned to 256 bytes and
// cleared in the stream, and copies that involve the host wait for the stream.
unsafe impl Device for Cuda {
    const NAME: &'static str = "cuda";
    const QUEUED: bool = true;
    const DANGLING: sys::CUdeviceptr = 0;
    type Address = sys::CUdeviceptr;
    type Memory = CudaMemory;
    type Queue = CudaQueue;

    fn devices() -> Result<Vec<DeviceInfo>> {
        gpu::describe_all()
    }

    fn open(settings: &Settings) -> Result<CudaQueue> {
        CudaQueue::new(Gpu::open(settings.device)?, 0)
    }

    fn open_beside(parent: &CudaQueue, priority: u32) -> Result<CudaQueue> {
        CudaQueue::new(parent.gpu(), priority)
    }

    fn device_index(queue: &CudaQueue) -> usize {
        queue.gpu().index()
    }

    fn wait_for(waiter: &CudaQueue, other: &CudaQueue) -> Result<()> {
        waiter.wait_for(other)
    }

    fn synchronize(queue: &CudaQueue) -> Result<()> {
        queue.synchronize()
    }

    fn allocate(queue: &CudaQueue, bytes: usize) -> Result<CudaMemory> {
        Ok(CudaMemory { gpu: queue.gpu(), address: queue.gpu().allocate_zeroed(bytes, queue.stream()?)? })
    }

    unsafe fn free(memory: CudaMemory, after: Option<&CudaQueue>) {
        // A failure here means that the device is lost, and its memory with it.
        if let Ok(stream) = after.map(CudaQueue::stream).transpose() {
            // SAFETY: the address came from this GPU, and the caller vouches for the order.
            _ = unsafe { memory.gpu.free(memory.address, stream) };
        }
    }

    fn address(memory: &CudaMemory) -> sys::CUdeviceptr {
        memory.address
    }

    #[inline]
    fn offset(address: sys::CUdeviceptr, bytes: usize) -> sys::CUdeviceptr {
        address.wrapping_add(bytes as u64)
    }

    unsafe fn upload(queue: &CudaQueue, source: *const u8, target: sys::CUdeviceptr, shape: Pitched) -> Result<()> {
        // SAFETY: the caller vouches for both blocks, and the wait ends the borrow even if the copy fails half way.
        let copied = unsafe { queue.copy(Place::host(source), Place::device(target), shape) };
        queue.synchronize().and(copied)
    }

    unsafe fn download(queue: &CudaQueue, source: sys::CUdeviceptr, target: *mut u8, shape: Pitched) -> Result<()> {
        // SAFETY: as above.
        let copied = unsafe { queue.copy(Place::device(source), Place::host(target), shape) };
        queue.synchronize().and(copied)
    }

    unsafe fn copy(queue: &CudaQueue, source: Self::Address, target: Self::Address, shape: Pitched) -> Result<()> {
        // SAFETY: the caller vouches for both blocks.
        unsafe { queue.copy(Place::device(source), Place::device(target), shape) }
    }
}

impl<T> Ptr<T, Cuda> {
    /// The device pointer as vendor libraries take it. The host must not follow it.
    pub fn raw(self) -> *const T {
        std::ptr::without_provenance(self.address() as usize)
    }
}

impl<T> PtrMut<T, Cuda> {
    /// The device pointer as vendor libraries take it. The host must not follow it.
    pub fn raw(self) -> *mut T {
        self.cast_const().raw().cast_mut()
    }
}
