//! One AMD GPU, and HIP's calls for its streams, events and memory.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use hip_sys::hiprt::{hipEvent_t, hipEventDisableTiming, hipMemcpyKind, hipStream_t, hipStreamNonBlocking};

use super::handle::Rocblas;
use super::hip::{self, *};
use crate::gpu::{Route, Runtime};
use crate::memory::lock;
use crate::{DeviceInfo, Error, Pitched, Result};

/// An AMD GPU.
#[derive(Debug)]
pub struct Gpu {
    index: usize,
    priorities: u32,
}

fn device_count() -> Result<usize> {
    let unavailable = |why| Error::unavailable("rocm", why);
    let (major, minor) = hip::version().map_err(unavailable)?;
    if major < 6 {
        return Err(Error::unavailable("rocm", format!("the HIP runtime is {major}.{minor}, and must be 6 or later")));
    }
    let mut count = 0;
    // SAFETY: the output is valid.
    unsafe { hipGetDeviceCount(&mut count) }.check("hipGetDeviceCount").map_err(unavailable)?;
    Ok(count as usize)
}

fn describe(index: usize) -> Result<DeviceInfo> {
    let (mut device, mut name, mut memory, (major, minor)) = (0, [0u8; 256], 0, hip::version()?);
    // SAFETY: the outputs are valid, and the name's last byte stays zero.
    unsafe {
        hipDeviceGet(&mut device, index as c_int).check("hipDeviceGet")?;
        hipDeviceGetName(name.as_mut_ptr().cast(), 255, device).check("hipDeviceGetName")?;
        hipDeviceTotalMem(&mut memory, device).check("hipDeviceTotalMem")?;
    }
    Ok(DeviceInfo {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        details: format!("HIP {major}.{minor}"),
        memory: Some(memory as u64),
    })
}

fn pointer(address: u64) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

fn kind(route: Route) -> hipMemcpyKind {
    match route {
        Route::Upload => hipMemcpyKind::hipMemcpyHostToDevice,
        Route::Download => hipMemcpyKind::hipMemcpyDeviceToHost,
        Route::Within => hipMemcpyKind::hipMemcpyDeviceToDevice,
    }
}

// SAFETY: these are HIP's calls of the same meaning, with valid outputs.
#[allow(clippy::undocumented_unsafe_blocks, reason = "each rests on the promise that the trait asks of its caller")]
unsafe impl Runtime for Gpu {
    type Stream = hipStream_t;
    type Event = hipEvent_t;
    type Handles = (OnceLock<Rocblas>, OnceLock<super::sparse::Rocsparse>);

    fn describe_all() -> Result<Vec<DeviceInfo>> {
        (0..device_count()?).map(describe).collect()
    }

    fn open(index: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.iter().find(|gpu| gpu.index == index) {
            return Ok(gpu);
        }
        let (count, mut least, mut greatest) = (device_count()?, 0, 0);
        if index >= count {
            return Err(Error::unavailable(format!("rocm device {index}"), format!("HIP lists {count}")));
        }
        Self { index, priorities: 0 }.make_current()?;
        unsafe { hipDeviceGetStreamPriorityRange(&mut least, &mut greatest) }
            .check("hipDeviceGetStreamPriorityRange")?;
        let gpu = Box::leak(Box::new(Self { index, priorities: greatest.unsigned_abs() }));
        open.push(gpu);
        Ok(gpu)
    }

    fn device_index(&self) -> usize {
        self.index
    }

    fn make_current(&self) -> Result<()> {
        unsafe { hipSetDevice(self.index as c_int) }.check("hipSetDevice")
    }

    fn priorities(&self) -> u32 {
        self.priorities
    }

    unsafe fn create_stream(level: i32) -> Result<hipStream_t> {
        let mut stream = null_mut();
        unsafe { hipStreamCreateWithPriority(&mut stream, hipStreamNonBlocking, level) }.check("hipStreamCreate")?;
        Ok(stream)
    }

    unsafe fn destroy_stream(stream: hipStream_t) {
        _ = unsafe { hipStreamDestroy(stream) }.check("hipStreamDestroy");
    }

    unsafe fn synchronize(stream: hipStream_t) -> Result<()> {
        unsafe { hipStreamSynchronize(stream) }.check("hipStreamSynchronize")
    }

    unsafe fn create_event() -> Result<hipEvent_t> {
        let mut event = null_mut();
        unsafe { hipEventCreateWithFlags(&mut event, hipEventDisableTiming) }.check("hipEventCreate").map(|()| event)
    }

    unsafe fn destroy_event(event: hipEvent_t) {
        _ = unsafe { hipEventDestroy(event) }.check("hipEventDestroy");
    }

    unsafe fn record(event: hipEvent_t, stream: hipStream_t) -> Result<()> {
        unsafe { hipEventRecord(event, stream) }.check("hipEventRecord")
    }

    unsafe fn wait(stream: hipStream_t, event: hipEvent_t) -> Result<()> {
        unsafe { hipStreamWaitEvent(stream, event, 0) }.check("hipStreamWaitEvent")
    }

    /// HIP's stream-ordered allocator is marked as beta in ROCm 6, so this is the plain one.
    unsafe fn allocate_zeroed(&self, bytes: usize, stream: hipStream_t) -> Result<u64> {
        let mut address = null_mut();
        let status = unsafe { hipMalloc(&mut address, bytes) };
        let exhausted = Error::OutOfMemory { backend: "rocm", bytes };
        status.check("hipMalloc").map_err(|error| if status == OUT_OF_MEMORY { exhausted } else { error })?;
        unsafe { hipMemsetAsync(address, 0, bytes, stream) }.check("hipMemsetAsync")?;
        Ok(address.expose_provenance() as u64)
    }

    unsafe fn free(&self, address: u64, after: Option<hipStream_t>) -> Result<()> {
        after.map_or(Ok(()), |stream| unsafe { Self::synchronize(stream) })?;
        unsafe { hipFree(pointer(address)) }.check("hipFree")
    }

    unsafe fn copy_run(route: Route, source: u64, target: u64, bytes: usize, stream: hipStream_t) -> Result<()> {
        unsafe { hipMemcpyAsync(pointer(target), pointer(source), bytes, kind(route), stream) }.check("hipMemcpyAsync")
    }

    unsafe fn copy_block(route: Route, source: u64, target: u64, shape: Pitched, stream: hipStream_t) -> Result<()> {
        let (Pitched { width, columns, source_pitch, target_pitch }, to, from) =
            (shape, pointer(target), pointer(source));
        unsafe { hipMemcpy2DAsync(to, target_pitch, from, source_pitch, width, columns, kind(route), stream) }
            .check("hipMemcpy2DAsync")
    }
}
