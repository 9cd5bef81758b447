//! A CUDA stream, with its event and its vendor handles.

use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use cudarc::cublas::sys::cublasHandle_t;
use cudarc::cusolver::sys::{cusolverDnHandle_t, cusolverDnParams_t};
use cudarc::driver::sys::{self, CUmemorytype};

use super::Gpu;
use super::handles::{Cublas, Cusolver};
use super::library::VendorStatus;
use crate::memory::lock;
use crate::{Error, Pitched, Result};

/// The stream of a CUDA context, and the vendor handles that are bound to it.
///
/// Each accessor makes the GPU current on the calling thread, so that its result can be used at once. Whoever changes
/// a handle's stream, pointer mode or math mode must restore it before the next call into the library.
#[derive(Debug)]
pub struct CudaQueue {
    gpu: &'static Gpu,
    stream: sys::CUstream,
    owns_stream: bool,
    /// Recorded whenever another stream has to wait for this one. A wait keeps the state that the event had when the
    /// wait was queued, so one event serves them all.
    event: sys::CUevent,
    cublas: OnceLock<Cublas>,
    cusolver: OnceLock<Cusolver>,
    host_workspace: Mutex<Vec<u8>>,
}

// SAFETY: the driver lets any thread use a stream or an event. The handles are only given out as raw pointers, and
// the library uses them only through the context that holds the queue, which is not `Sync`.
unsafe impl Send for CudaQueue {}
// SAFETY: as for `Send`.
unsafe impl Sync for CudaQueue {}

/// One side of a copy.
#[derive(Clone, Copy)]
pub(super) struct Place(u64, CUmemorytype);

impl Place {
    pub fn host(pointer: *const u8) -> Self {
        Self(pointer.expose_provenance() as u64, CUmemorytype::CU_MEMORYTYPE_HOST)
    }

    pub fn device(address: sys::CUdeviceptr) -> Self {
        Self(address, CUmemorytype::CU_MEMORYTYPE_DEVICE)
    }
}

impl CudaQueue {
    pub(super) fn new(gpu: &'static Gpu, priority: u32) -> Result<Self> {
        let mut queue = Self::around(gpu, null_mut())?;
        // Spreads 0..=7 over the device's levels, on which lower numbers run first.
        let level = -((priority.min(7) * gpu.priorities).div_ceil(7) as i32);
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the GPU is bound, and the output is valid.
        unsafe { sys::cuStreamCreateWithPriority(&mut queue.stream, flags, level).check("cuStreamCreate")? };
        queue.owns_stream = true;
        Ok(queue)
    }

    /// Wraps a stream that the caller owns, for the context builder's `queue` option.
    ///
    /// # Safety
    ///
    /// The stream belongs to the primary context of GPU `device`, is not the per-thread default stream, and lives
    /// until the context that takes this queue has been dropped.
    pub unsafe fn adopt(device: usize, stream: sys::CUstream) -> Result<Self> {
        Self::around(Gpu::open(device)?, stream)
    }

    fn around(gpu: &'static Gpu, stream: sys::CUstream) -> Result<Self> {
        gpu.bind()?;
        let mut event = null_mut();
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the GPU is bound, and the output is valid.
        unsafe { sys::cuEventCreate(&mut event, flags).check("cuEventCreate")? };
        Ok(Self {
            gpu,
            stream,
            owns_stream: false,
            event,
            cublas: OnceLock::new(),
            cusolver: OnceLock::new(),
            host_workspace: Mutex::default(),
        })
    }

    /// The GPU that the stream runs on.
    pub fn gpu(&self) -> &'static Gpu {
        self.gpu
    }

    /// The raw stream.
    #[inline]
    pub fn stream(&self) -> Result<sys::CUstream> {
        self.gpu.bind()?;
        Ok(self.stream)
    }

    /// The cuBLAS handle, made on first use.
    #[inline]
    pub fn cublas(&self) -> Result<cublasHandle_t> {
        Ok(self.handle(&self.cublas, Cublas::new)?.0)
    }

    /// The cuSOLVER handle and the default parameters of its 64-bit interface, made on first use.
    pub fn cusolver(&self) -> Result<(cusolverDnHandle_t, cusolverDnParams_t)> {
        self.handle(&self.cusolver, Cusolver::new).map(|solver| (solver.handle, solver.params))
    }

    /// Lends `body` the host workspace that some cuSOLVER routines ask for. It is kept from call to call.
    pub fn with_host_workspace<R>(&self, bytes: usize, body: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        let mut workspace = std::mem::take(&mut *lock(&self.host_workspace));
        if workspace.len() < bytes {
            workspace = bytemuck::allocation::try_zeroed_vec(bytes)
                .map_err(|()| Error::OutOfMemory { backend: "cpu", bytes })?;
        }
        let result = body(&mut workspace[..bytes]);
        *lock(&self.host_workspace) = workspace;
        Ok(result)
    }

    fn handle<'a, H>(&self, slot: &'a OnceLock<H>, create: unsafe fn(sys::CUstream) -> Result<H>) -> Result<&'a H> {
        let stream = self.stream()?;
        if let Some(handle) = slot.get() {
            return Ok(handle);
        }
        // SAFETY: the GPU is bound, and `drop` binds it and destroys the handles before the stream.
        let handle = unsafe { create(stream)? };
        Ok(slot.get_or_init(|| handle))
    }

    pub(super) fn wait_for(&self, other: &Self) -> Result<()> {
        // SAFETY: both streams and the event live, on the GPU that is bound.
        unsafe {
            sys::cuEventRecord(other.event, other.stream()?).check("cuEventRecord")?;
            sys::cuStreamWaitEvent(self.stream, other.event, 0).check("cuStreamWaitEvent")
        }
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream lives, on the GPU that is bound.
        unsafe { sys::cuStreamSynchronize(self.stream()?).check("cuStreamSynchronize") }
    }

    /// # Safety
    ///
    /// Both sides are valid for `shape` until the copy has run.
    pub(super) unsafe fn copy(&self, source: Place, target: Place, shape: Pitched) -> Result<()> {
        let stream = self.stream()?;
        let Pitched { width, columns, source_pitch, target_pitch } = shape;
        // A two-dimensional copy refuses a pitch of 2 GiB. Columns that far apart are few.
        if columns == 1 || source_pitch.max(target_pitch) > i32::MAX as usize {
            return (0..columns).try_for_each(|j| {
                let (from, to) = (source.0 + (j * source_pitch) as u64, target.0 + (j * target_pitch) as u64);
                // SAFETY: the caller's promise. Addresses are unified, so the driver can tell host from device.
                unsafe { sys::cuMemcpyAsync(to, from, width, stream).check("cuMemcpyAsync") }
            });
        }
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: source.1,
            srcHost: std::ptr::with_exposed_provenance(source.0 as usize),
            srcDevice: source.0,
            srcArray: null_mut(),
            srcPitch: source_pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: target.1,
            dstHost: std::ptr::with_exposed_provenance_mut(target.0 as usize),
            dstDevice: target.0,
            dstArray: null_mut(),
            dstPitch: target_pitch,
            WidthInBytes: width,
            Height: columns,
        };
        // SAFETY: the caller's promise. The driver reads the address that each memory type names.
        unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream).check("cuMemcpy2DAsync") }
    }
}

impl Drop for CudaQueue {
    fn drop(&mut self) {
        // Failures here mean that the device is lost, and these objects with it.
        _ = self.gpu.bind();
        drop((self.cublas.take(), self.cusolver.take()));
        // SAFETY: both are ours and are not used again. The driver lets their pending work finish.
        unsafe {
            sys::cuEventDestroy_v2(self.event);
            if self.owns_stream {
                sys::cuStreamDestroy_v2(self.stream);
            }
        }
    }
}
