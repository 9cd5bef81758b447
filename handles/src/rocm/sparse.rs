//! The part of rocSPARSE that we use, under its C names, and its handle for one stream.
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use hip_sys::hiprt::hipStream_t;

use super::{ROCSPARSE, RocmQueue};
use crate::{Error, Result};

#[repr(C)]
pub struct _rocsparse_handle([u8; 0]);
#[repr(C)]
pub struct _rocsparse_spmat_descr([u8; 0]);
#[repr(C)]
pub struct _rocsparse_dnmat_descr([u8; 0]);

type Handle = *mut _rocsparse_handle;
type Sparse = *mut _rocsparse_spmat_descr;
type Dense = *mut _rocsparse_dnmat_descr;

crate::c_enums! {
    rocsparse_status { rocsparse_status_success = 0 }
    rocsparse_operation { rocsparse_operation_none = 111 }
    rocsparse_index_base { rocsparse_index_base_zero = 0 }
    rocsparse_indextype { rocsparse_indextype_i32 = 2, rocsparse_indextype_i64 = 3 }
    rocsparse_datatype {
        rocsparse_datatype_f32_r = 151, rocsparse_datatype_f64_r = 152, rocsparse_datatype_f32_c = 154,
        rocsparse_datatype_f64_c = 155
    }
    rocsparse_order { rocsparse_order_column = 1 }
    rocsparse_direction { rocsparse_direction_column = 1 }
    rocsparse_spmm_alg { rocsparse_spmm_alg_default = 0 }
    rocsparse_spmm_stage {
        rocsparse_spmm_stage_buffer_size = 1, rocsparse_spmm_stage_preprocess = 2, rocsparse_spmm_stage_compute = 3
    }
}

super::library::functions! { ROCSPARSE;
    fn rocsparse_create_handle(handle: *mut Handle) -> rocsparse_status;
    fn rocsparse_destroy_handle(handle: Handle) -> rocsparse_status;
    fn rocsparse_set_stream(handle: Handle, stream: hipStream_t) -> rocsparse_status;
    fn rocsparse_get_version(handle: Handle, version: *mut c_int) -> rocsparse_status;
    fn rocsparse_create_csr_descr(matrix: *mut Sparse, rows: i64, cols: i64, entries: i64, starts: *mut c_void,
        columns: *mut c_void, values: *mut c_void, starts_type: rocsparse_indextype, columns_type: rocsparse_indextype,
        base: rocsparse_index_base, kind: rocsparse_datatype) -> rocsparse_status;
    fn rocsparse_create_bsr_descr(matrix: *mut Sparse, rows: i64, cols: i64, blocks: i64, direction: rocsparse_direction,
        block: i64, starts: *mut c_void, columns: *mut c_void, values: *mut c_void, starts_type: rocsparse_indextype,
        columns_type: rocsparse_indextype, base: rocsparse_index_base, kind: rocsparse_datatype) -> rocsparse_status;
    fn rocsparse_destroy_spmat_descr(matrix: Sparse) -> rocsparse_status;
    fn rocsparse_create_dnmat_descr(matrix: *mut Dense, rows: i64, cols: i64, ld: i64, values: *mut c_void,
        kind: rocsparse_datatype, order: rocsparse_order) -> rocsparse_status;
    fn rocsparse_destroy_dnmat_descr(matrix: Dense) -> rocsparse_status;
    fn rocsparse_spmm(handle: Handle, op_a: rocsparse_operation, op_b: rocsparse_operation, alpha: *const c_void, a: Sparse,
        b: Dense, beta: *const c_void, c: Dense, kind: rocsparse_datatype, algorithm: rocsparse_spmm_alg,
        stage: rocsparse_spmm_stage, bytes: *mut usize, workspace: *mut c_void) -> rocsparse_status;
}

impl rocsparse_status {
    /// An error that names `call`, unless it worked.
    pub fn check(self, call: &'static str) -> Result<()> {
        if self == rocsparse_status_success {
            Ok(())
        } else {
            Err(Error::Device { call, status: format!("status {}", self.0) })
        }
    }
}

#[derive(Debug)]
pub struct Rocsparse(Handle);

impl Rocsparse {
    /// # Safety
    ///
    /// The stream's GPU is bound, now and when the handle is dropped, and the stream outlives the handle.
    unsafe fn new(stream: hipStream_t) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the output is valid; the rest is the caller's promise.
        unsafe {
            rocsparse_create_handle(&mut raw)?.check("rocsparse_create_handle")?;
            let handle = Self(raw);
            rocsparse_set_stream(raw, stream)?.check("rocsparse_set_stream").map(|()| handle)
        }
    }
}

impl Drop for Rocsparse {
    fn drop(&mut self) {
        // SAFETY: the handle is ours and is not used again.
        _ = unsafe { rocsparse_destroy_handle(self.0) };
    }
}

impl RocmQueue {
    /// The rocSPARSE handle, made on first use.
    pub fn rocsparse(&self) -> Result<*mut _rocsparse_handle> {
        Ok(self.handle(&self.handles.1, Rocsparse::new)?.0)
    }
}

/// The version of rocSPARSE, or why it cannot be used. The library tells it only through a handle.
pub fn version() -> Result<String> {
    let mut number = 0;
    // SAFETY: the handle is for the default stream of the current GPU, and ends here.
    unsafe { rocsparse_get_version(Rocsparse::new(null_mut())?.0, &mut number)?.check("rocsparse_get_version")? };
    Ok(format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100))
}
