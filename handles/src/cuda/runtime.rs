//! The driver's calls for streams, events and copies.

use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUevent, CUmemorytype, CUstream};

use super::gpu::{self, Gpu};
use super::handles::Handles;
use super::library::VendorStatus;
use crate::gpu::{Route, Runtime};
use crate::{DeviceInfo, Pitched, Result};

// SAFETY: these are the driver's calls of the same meaning, with valid outputs.
#[allow(clippy::undocumented_unsafe_blocks, reason = "each rests on the promise that the trait asks of its caller")]
unsafe impl Runtime for Gpu {
    type Stream = CUstream;
    type Event = CUevent;
    type Handles = Handles;

    fn describe_all() -> Result<Vec<DeviceInfo>> {
        gpu::describe_all()
    }

    fn open(index: usize) -> Result<&'static Self> {
        Self::shared(index)
    }

    fn device_index(&self) -> usize {
        self.index()
    }

    #[inline]
    fn make_current(&self) -> Result<()> {
        self.bind()
    }

    fn priorities(&self) -> u32 {
        self.priorities
    }

    unsafe fn create_stream(level: i32) -> Result<CUstream> {
        let (mut stream, flags) = (null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        unsafe { sys::cuStreamCreateWithPriority(&mut stream, flags, level) }.check("cuStreamCreate").map(|()| stream)
    }

    unsafe fn destroy_stream(stream: CUstream) {
        unsafe { sys::cuStreamDestroy_v2(stream) };
    }

    unsafe fn synchronize(stream: CUstream) -> Result<()> {
        unsafe { sys::cuStreamSynchronize(stream) }.check("cuStreamSynchronize")
    }

    unsafe fn create_event() -> Result<CUevent> {
        let (mut event, flags) = (null_mut(), sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32);
        unsafe { sys::cuEventCreate(&mut event, flags) }.check("cuEventCreate").map(|()| event)
    }

    unsafe fn destroy_event(event: CUevent) {
        unsafe { sys::cuEventDestroy_v2(event) };
    }

    unsafe fn record(event: CUevent, stream: CUstream) -> Result<()> {
        unsafe { sys::cuEventRecord(event, stream) }.check("cuEventRecord")
    }

    unsafe fn wait(stream: CUstream, event: CUevent) -> Result<()> {
        unsafe { sys::cuStreamWaitEvent(stream, event, 0) }.check("cuStreamWaitEvent")
    }

    unsafe fn allocate_zeroed(&self, bytes: usize, stream: CUstream) -> Result<u64> {
        let address = self.allocate(bytes, stream)?;
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, stream) }.check("cuMemsetD8Async").map(|()| address)
    }

    unsafe fn free(&self, address: u64, after: Option<CUstream>) -> Result<()> {
        unsafe { self.release(address, after) }
    }

    /// Addresses are unified, so the driver can tell host from device.
    unsafe fn copy_run(_: Route, source: u64, target: u64, bytes: usize, stream: CUstream) -> Result<()> {
        unsafe { sys::cuMemcpyAsync(target, source, bytes, stream) }.check("cuMemcpyAsync")
    }

    /// The driver reads the address that each memory type names.
    unsafe fn copy_block(route: Route, source: u64, target: u64, shape: Pitched, stream: CUstream) -> Result<()> {
        let on_the_host_for = |host_route| match route == host_route {
            true => CUmemorytype::CU_MEMORYTYPE_HOST,
            false => CUmemorytype::CU_MEMORYTYPE_DEVICE,
        };
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: on_the_host_for(Route::Upload),
            srcHost: std::ptr::with_exposed_provenance(source as usize),
            srcDevice: source,
            srcArray: null_mut(),
            srcPitch: shape.source_pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: on_the_host_for(Route::Download),
            dstHost: std::ptr::with_exposed_provenance_mut(target as usize),
            dstDevice: target,
            dstArray: null_mut(),
            dstPitch: shape.target_pitch,
            WidthInBytes: shape.width,
            Height: shape.columns,
        };
        unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream) }.check("cuMemcpy2DAsync")
    }
}
