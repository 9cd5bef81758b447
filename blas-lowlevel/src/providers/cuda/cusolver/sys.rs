//! The cuSOLVER functions that we call. Those that start with X take 64-bit sizes, and their types as arguments.

use std::ffi::{c_int as int, c_void};

use tileblas_handles::Cuda;
use tileblas_handles::cuda::cudarc::cusolver::sys::{cusolverDnParams_t as Params, cusolverStatus_t};
use tileblas_handles::cuda::{CUSOLVER, CudaQueue, VendorStatus};

use super::super::binding::{Symbols, bind};
use crate::prelude::*;

macro_rules! names {
    ($name:literal) => {
        names!($name, $name)
    };
    ($real:literal, $complex:literal) => {
        [
            concat!("cusolverDnS", $real),
            concat!("cusolverDnD", $real),
            concat!("cusolverDnC", $complex),
            concat!("cusolverDnZ", $complex),
        ]
    };
}

bind! { CUSOLVER, |queue: &CudaQueue| queue.cusolver().map(|(handle, _)| handle), cusolverStatus_t;
    fn potrf_size = ["cusolverDnXpotrf_bufferSize"; 4], (params: Params, uplo: int, n: i64, a_type: int, a: *mut T,
        lda: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn potrf = ["cusolverDnXpotrf"; 4], (params: Params, uplo: int, n: i64, a_type: int, a: *mut T, lda: i64,
        compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize, info: *mut int);
    fn potrs = ["cusolverDnXpotrs"; 4], (params: Params, uplo: int, n: i64, sides: i64, a_type: int, a: *mut T,
        lda: i64, b_type: int, b: *mut T, ldb: i64, info: *mut int);
    fn potri_size = names!("potri_bufferSize"), (uplo: int, n: int, a: *mut T, lda: int, len: *mut int);
    fn potri = names!("potri"), (uplo: int, n: int, a: *mut T, lda: int, work: *mut T, len: int, info: *mut int);
    fn lauum_size = names!("lauum_bufferSize"), (uplo: int, n: int, a: *mut T, lda: int, len: *mut int);
    fn lauum = names!("lauum"), (uplo: int, n: int, a: *mut T, lda: int, work: *mut T, len: int, info: *mut int);
    fn trtri_size = ["cusolverDnXtrtri_bufferSize"; 4], (uplo: int, diag: int, n: i64, a_type: int, a: *mut T,
        lda: i64, device_bytes: *mut usize, host_bytes: *mut usize);
    fn trtri = ["cusolverDnXtrtri"; 4], (uplo: int, diag: int, n: i64, a_type: int, a: *mut T, lda: i64,
        device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize, info: *mut int);

    fn getrf_size = ["cusolverDnXgetrf_bufferSize"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T,
        lda: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn getrf = ["cusolverDnXgetrf"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T, lda: i64,
        pivots: *mut i64, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize,
        info: *mut int);
    fn getrs = names!("getrs"), (op: int, n: int, sides: int, a: *mut T, lda: int, pivots: *mut int, b: *mut T,
        ldb: int, info: *mut int);
    fn laswp = names!("laswp"), (n: int, a: *mut T, lda: int, first: int, last: int, pivots: *mut int, inc: int);

    fn geqrf_size = ["cusolverDnXgeqrf_bufferSize"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T,
        lda: i64, tau_type: int, tau: *mut T, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn geqrf = ["cusolverDnXgeqrf"; 4], (params: Params, m: i64, n: i64, a_type: int, a: *mut T, lda: i64,
        tau_type: int, tau: *mut T, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8,
        host_bytes: usize, info: *mut int);
    fn ungqr_size = names!("orgqr_bufferSize", "ungqr_bufferSize"), (m: int, n: int, k: int, a: *mut T, lda: int,
        tau: *mut T, len: *mut int);
    fn ungqr = names!("orgqr", "ungqr"), (m: int, n: int, k: int, a: *mut T, lda: int, tau: *mut T, work: *mut T,
        len: int, info: *mut int);
    fn unmqr_size = names!("ormqr_bufferSize", "unmqr_bufferSize"), (side: int, op: int, m: int, n: int, k: int,
        v: *mut T, ldv: int, tau: *mut T, c: *mut T, ldc: int, len: *mut int);
    fn unmqr = names!("ormqr", "unmqr"), (side: int, op: int, m: int, n: int, k: int, v: *mut T, ldv: int,
        tau: *mut T, c: *mut T, ldc: int, work: *mut T, len: int, info: *mut int);

    fn heevd_size = ["cusolverDnXsyevd_bufferSize"; 4], (params: Params, job: int, uplo: int, n: i64, a_type: int,
        a: *mut T, lda: i64, values_type: int, values: *mut T::Real, compute_type: int, device_bytes: *mut usize,
        host_bytes: *mut usize);
    fn heevd = ["cusolverDnXsyevd"; 4], (params: Params, job: int, uplo: int, n: i64, a_type: int, a: *mut T,
        lda: i64, values_type: int, values: *mut T::Real, compute_type: int, device: *mut u8, device_bytes: usize,
        host: *mut u8, host_bytes: usize, info: *mut int);
    fn gesvd_size = ["cusolverDnXgesvd_bufferSize"; 4], (params: Params, u_job: i8, vh_job: i8, m: i64, n: i64,
        a_type: int, a: *mut T, lda: i64, values_type: int, values: *mut T::Real, u_type: int, u: *mut T, ldu: i64,
        vh_type: int, vh: *mut T, ldvh: i64, compute_type: int, device_bytes: *mut usize, host_bytes: *mut usize);
    fn gesvd = ["cusolverDnXgesvd"; 4], (params: Params, u_job: i8, vh_job: i8, m: i64, n: i64, a_type: int,
        a: *mut T, lda: i64, values_type: int, values: *mut T::Real, u_type: int, u: *mut T, ldu: i64, vh_type: int,
        vh: *mut T, ldvh: i64, compute_type: int, device: *mut u8, device_bytes: usize, host: *mut u8,
        host_bytes: usize, info: *mut int);
}
