//! The cuSOLVER functions that we call. Those that start with X take 64-bit sizes, and their types as arguments.

use std::ffi::c_int as int;

use tileblas_handles::cuda::cudarc::cusolver::sys::cusolverDnParams_t as Params;

use crate::prelude::*;
use crate::providers::gpu::Vendor;
use crate::providers::gpu::binding::{bind, names};

bind! { SOLVER;
    fn potrf_size = ["Xpotrf_bufferSize"; 4], (params: Params, uplo: Uplo, n: i64, a_type: int, a: *mut T,
        lda: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn potrf = ["Xpotrf"; 4], (params: Params, uplo: Uplo, n: i64, a_type: int, a: *mut T, lda: i64,
        compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize, info: *mut int);
    fn potrs = ["Xpotrs"; 4], (params: Params, uplo: Uplo, n: i64, sides: i64, a_type: int, a: *mut T,
        lda: i64, b_type: int, b: *mut T, ldb: i64, info: *mut int);
    fn potri_size = names!("potri_bufferSize"), (uplo: Uplo, n: int, a: *mut T, lda: int, len: *mut int);
    fn potri = names!("potri"), (uplo: Uplo, n: int, a: *mut T, lda: int, work: *mut T, len: int, info: *mut int);
    fn lauum_size = names!("lauum_bufferSize"), (uplo: Uplo, n: int, a: *mut T, lda: int, len: *mut int);
    fn lauum = names!("lauum"), (uplo: Uplo, n: int, a: *mut T, lda: int, work: *mut T, len: int, info: *mut int);
    fn trtri_size = ["Xtrtri_bufferSize"; 4], (uplo: Uplo, diag: Diag, n: i64, a_type: int, a: *mut T,
        lda: i64, device_bytes: *mut usize, host_bytes: *mut usize);
    fn trtri = ["Xtrtri"; 4], (uplo: Uplo, diag: Diag, n: i64, a_type: int, a: *mut T, lda: i64,
        device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize, info: *mut int);

    fn getrf_size = ["Xgetrf_bufferSize"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T,
        lda: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn getrf = ["Xgetrf"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T, lda: i64,
        pivots: *mut i64, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize,
        info: *mut int);
    fn getrs = names!("getrs"), (op: Op, n: int, sides: int, a: *mut T, lda: int, pivots: *mut int, b: *mut T,
        ldb: int, info: *mut int);
    fn laswp = names!("laswp"), (n: int, a: *mut T, lda: int, first: int, last: int, pivots: *mut int, inc: int);

    fn geqrf_size = ["Xgeqrf_bufferSize"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T,
        lda: i64, tau_type: int, tau: *mut T, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn geqrf = ["Xgeqrf"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T, lda: i64,
        tau_type: int, tau: *mut T, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8,
        host_bytes: usize, info: *mut int);
    fn ungqr_size = names!("orgqr_bufferSize", "ungqr_bufferSize"), (m: int, n: int, k: int, a: *mut T, lda: int,
        tau: *mut T, len: *mut int);
    fn ungqr = names!("orgqr", "ungqr"), (m: int, n: int, k: int, a: *mut T, lda: int, tau: *mut T, work: *mut T,
        len: int, info: *mut int);
    fn unmqr_size = names!("ormqr_bufferSize", "unmqr_bufferSize"), (side: Side, op: Op, m: int, n: int, k: int,
        v: *mut T, ldv: int, tau: *mut T, c: *mut T, ldc: int, len: *mut int);
    fn unmqr = names!("ormqr", "unmqr"), (side: Side, op: Op, m: int, n: int, k: int, v: *mut T, ldv: int,
        tau: *mut T, c: *mut T, ldc: int, work: *mut T, len: int, info: *mut int);

    fn heevd_size = ["Xsyevd_bufferSize"; 4], (params: Params, job: int, uplo: Uplo, n: i64, a_type: int,
        a: *mut T, lda: i64, values_type: int, values: *mut T::Real, compute_type: int, device_bytes: *mut usize,
        host_bytes: *mut usize);
    fn heevd = ["Xsyevd"; 4], (params: Params, job: int, uplo: Uplo, n: i64, a_type: int, a: *mut T,
        lda: i64, values_type: int, values: *mut T::Real, compute_type: int, device: *mut u8, device_bytes: usize,
        host: *mut u8, host_bytes: usize, info: *mut int);
    fn heevr_size = ["Xsyevdx_bufferSize"; 4], (params: Params, job: int, range: int, uplo: Uplo, n: i64, a_type: int,
        a: *mut T, lda: i64, above: *const T::Real, up_to: *const T::Real, first: i64, last: i64, found: *mut i64,
        values_type: int, values: *mut T::Real, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn heevr = ["Xsyevdx"; 4], (params: Params, job: int, range: int, uplo: Uplo, n: i64, a_type: int, a: *mut T,
        lda: i64, above: *const T::Real, up_to: *const T::Real, first: i64, last: i64, found: *mut i64,
        values_type: int, values: *mut T::Real, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8,
        host_bytes: usize, info: *mut int);
    fn gesvd_size = ["Xgesvd_bufferSize"; 4], (params: Params, u_job: i8, vh_job: i8, m: i64, n: i64,
        a_type: int, a: *mut T, lda: i64, values_type: int, values: *mut T::Real, u_type: int, u: *mut T, ldu: i64,
        vh_type: int, vh: *mut T, ldvh: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn gesvd = ["Xgesvd"; 4], (params: Params, u_job: i8, vh_job: i8, m: i64, n: i64, a_type: int,
        a: *mut T, lda: i64, values_type: int, values: *mut T::Real, u_type: int, u: *mut T, ldu: i64, vh_type: int,
        vh: *mut T, ldvh: i64, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8,
        host_bytes: usize, info: *mut int);
}
