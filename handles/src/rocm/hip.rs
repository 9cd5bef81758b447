//! The HIP calls that we make. hip-sys binds HIP 5, so these are only calls whose ABI is the same in HIP 6.

#![allow(non_snake_case, reason = "the names are HIP's")]

use std::any::type_name;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use hip_sys::hiprt::{self, hipError_t, hipEvent_t, hipMemcpyKind, hipStream_t};

use super::abi::{Constant, Signature};
use crate::{Error, Result};

/// A status as a number. HIP 6 has values that hip-sys's enum lacks, and must not be made to hold.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
#[must_use]
pub struct Status(c_uint);

pub const OUT_OF_MEMORY: Status = Status(hipError_t::hipErrorOutOfMemory as c_uint);

type ErrorName = unsafe extern "C" fn(hipError_t) -> *const c_char;

impl Status {
    /// An error that names `call`, unless it worked.
    pub fn check(self, call: &'static str) -> Result<()> {
        if self.0 == hipError_t::hipSuccess as c_uint {
            return Ok(());
        }
        // SAFETY: the enum is passed as a `u32`, and the name of any value is a string that lives on.
        let name = unsafe {
            // HIP keeps the error for the thread, where a later rocBLAS call would take it for its own.
            _ = hipGetLastError();
            CStr::from_ptr(std::mem::transmute::<ErrorName, unsafe extern "C" fn(Self) -> _>(hiprt::hipGetErrorName)(
                self,
            ))
        };
        Err(Error::Device { call, status: name.to_string_lossy().into_owned() })
    }
}

macro_rules! hip {
    ($(fn $name:ident($($argument:ident: $type:ty),*);)*) => {
        $(pub unsafe fn $name($($argument: $type),*) -> Status {
            type Function<Returned> = unsafe extern "C" fn($($type),*) -> Returned;
            // SAFETY: the enum is returned as a `u32`, and the caller vouches for the arguments.
            unsafe { std::mem::transmute::<Function<hipError_t>, Function<Status>>(hiprt::$name)($($argument),*) }
        })*

        pub fn signatures() -> Vec<Signature> {
            vec![
                ("hipGetErrorName".to_owned(), type_name::<ErrorName>()),
                $((stringify!($name).to_owned(), type_name::<unsafe extern "C" fn($($type),*) -> hipError_t>())),*
            ]
        }
    };
}

hip! {
    fn hipGetLastError();
    fn hipRuntimeGetVersion(version: *mut c_int);
    fn hipGetDeviceCount(count: *mut c_int);
    fn hipSetDevice(ordinal: c_int);
    fn hipDeviceGet(device: *mut c_int, ordinal: c_int);
    fn hipDeviceGetName(name: *mut c_char, len: c_int, device: c_int);
    fn hipDeviceTotalMem(bytes: *mut usize, device: c_int);
    fn hipDeviceGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int);
    fn hipStreamCreateWithPriority(stream: *mut hipStream_t, flags: c_uint, priority: c_int);
    fn hipStreamDestroy(stream: hipStream_t);
    fn hipStreamSynchronize(stream: hipStream_t);
    fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint);
    fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint);
    fn hipEventRecord(event: hipEvent_t, stream: hipStream_t);
    fn hipEventDestroy(event: hipEvent_t);
    fn hipMalloc(address: *mut *mut c_void, bytes: usize);
    fn hipFree(address: *mut c_void);
    fn hipMemsetAsync(target: *mut c_void, value: c_int, bytes: usize, stream: hipStream_t);
    fn hipMemcpyAsync(target: *mut c_void, source: *const c_void, bytes: usize, kind: hipMemcpyKind,
        stream: hipStream_t);
    fn hipMemcpy2DAsync(target: *mut c_void, target_pitch: usize, source: *const c_void, source_pitch: usize,
        width: usize, columns: usize, kind: hipMemcpyKind, stream: hipStream_t);
}

pub fn constants() -> Vec<Constant> {
    vec![
        ("hipSuccess", hipError_t::hipSuccess as i64),
        ("hipErrorOutOfMemory", OUT_OF_MEMORY.0.into()),
        ("hipMemcpyHostToDevice", hipMemcpyKind::hipMemcpyHostToDevice as i64),
        ("hipMemcpyDeviceToHost", hipMemcpyKind::hipMemcpyDeviceToHost as i64),
        ("hipMemcpyDeviceToDevice", hipMemcpyKind::hipMemcpyDeviceToDevice as i64),
        ("hipStreamNonBlocking", hiprt::hipStreamNonBlocking.into()),
        ("hipEventDisableTiming", hiprt::hipEventDisableTiming.into()),
    ]
}

/// The runtime's major and minor version.
pub fn version() -> Result<(c_int, c_int)> {
    let mut version = 0;
    // SAFETY: the output is valid.
    unsafe { hipRuntimeGetVersion(&mut version) }.check("hipRuntimeGetVersion")?;
    Ok((version / 10_000_000, version / 100_000 % 100))
}
