//! The rocBLAS handle of one stream. rocSOLVER uses it too, and it owns the workspace of both.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;

use hip_sys::hiprt::hipStream_t;

use super::{ROCBLAS, RocmQueue};
use crate::{Error, Result};

/// What a `rocblas_handle` points to.
#[allow(non_camel_case_types)]
#[repr(C)]
pub struct _rocblas_handle([u8; 0]);

type Handle = *mut _rocblas_handle;

crate::c_enums! {
    rocblas_status { rocblas_status_success = 0, rocblas_status_perf_degraded = 7 }
    rocblas_atomics_mode { rocblas_atomics_not_allowed = 0 }
    rocblas_math_mode { rocblas_default_math = 0 }
}

super::library::functions! { ROCBLAS;
    fn rocblas_create_handle(handle: *mut Handle) -> rocblas_status;
    fn rocblas_destroy_handle(handle: Handle) -> rocblas_status;
    fn rocblas_set_stream(handle: Handle, stream: hipStream_t) -> rocblas_status;
    fn rocblas_set_atomics_mode(handle: Handle, mode: rocblas_atomics_mode) -> rocblas_status;
    fn rocblas_set_math_mode(handle: Handle, mode: rocblas_math_mode) -> rocblas_status;
    fn rocblas_status_to_string(status: rocblas_status) -> *const c_char;
}

/// An error that names `call`, unless the status of a rocBLAS or rocSOLVER function says that it did its work.
pub fn check_status(status: c_int, call: &'static str) -> Result<()> {
    rocblas_status(status).check(call)
}

impl rocblas_status {
    fn check(self, call: &'static str) -> Result<()> {
        if self == rocblas_status_success || self == rocblas_status_perf_degraded {
            return Ok(());
        }
        // SAFETY: the name of any status is a string that lives on.
        let name = unsafe { CStr::from_ptr(rocblas_status_to_string(self)?) };
        Err(Error::Device { call, status: name.to_string_lossy().into_owned() })
    }
}

#[derive(Debug)]
pub struct Rocblas(Handle);

impl Rocblas {
    /// # Safety
    ///
    /// The stream's GPU is bound, now and when the handle is dropped, and the stream outlives the handle.
    unsafe fn new(stream: hipStream_t) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the output is valid; the rest is the caller's promise.
        unsafe {
            rocblas_create_handle(&mut raw)?.check("rocblas_create_handle")?;
            let handle = Self(raw);
            rocblas_set_stream(raw, stream)?.check("rocblas_set_stream")?;
            // Results repeat bit for bit and keep their precision. ROCm 6 allows atomics by default.
            rocblas_set_atomics_mode(raw, rocblas_atomics_not_allowed)?.check("rocblas_set_atomics_mode")?;
            rocblas_set_math_mode(raw, rocblas_default_math)?.check("rocblas_set_math_mode")?;
            Ok(handle)
        }
    }
}

impl Drop for Rocblas {
    fn drop(&mut self) {
        // SAFETY: the handle is ours and is not used again.
        _ = unsafe { rocblas_destroy_handle(self.0) };
    }
}

impl RocmQueue {
    /// The handle for rocBLAS and rocSOLVER, made on first use.
    pub fn rocblas(&self) -> Result<*mut _rocblas_handle> {
        Ok(self.handle(&self.handles.0, Rocblas::new)?.0)
    }
}
