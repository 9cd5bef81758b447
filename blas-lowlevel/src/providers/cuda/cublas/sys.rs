//! The cuBLAS functions that we call.

use std::ffi::{c_int as int, c_void};

use tileblas_handles::Cuda;
use tileblas_handles::cuda::cudarc::cublas::sys::cublasStatus_t;
use tileblas_handles::cuda::{CUBLAS, CudaQueue, VendorStatus};

use super::super::binding::{Symbols, bind};
use crate::prelude::*;

macro_rules! names {
    ($name:literal) => {
        names!($name, $name)
    };
    ($real:literal, $complex:literal) => {
        [
            concat!("cublasS", $real),
            concat!("cublasD", $real),
            concat!("cublasC", $complex),
            concat!("cublasZ", $complex),
        ]
    };
}

bind! { CUBLAS, CudaQueue::cublas, cublasStatus_t;
    fn set_pointer_mode = ["cublasSetPointerMode_v2"; 4], (is_on_device: int);

    fn axpy = names!("axpy_v2"), (n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T, incy: int);
    fn scal = names!("scal_v2"), (n: int, alpha: *const T, x: *mut T, incx: int);
    fn copy = names!("copy_v2"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int);
    fn swap = names!("swap_v2"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int);
    fn dotu = names!("dot_v2", "dotu_v2"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, result: *mut T);
    fn dotc = names!("dot_v2", "dotc_v2"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, result: *mut T);
    fn nrm2 = ["cublasSnrm2_v2", "cublasDnrm2_v2", "cublasScnrm2_v2", "cublasDznrm2_v2"],
        (n: int, x: *mut T, incx: int, result: *mut T::Real);
    fn asum = ["cublasSasum_v2", "cublasDasum_v2", "cublasScasum_v2", "cublasDzasum_v2"],
        (n: int, x: *mut T, incx: int, result: *mut T::Real);
    fn iamax = ["cublasIsamax_v2", "cublasIdamax_v2", "cublasIcamax_v2", "cublasIzamax_v2"],
        (n: int, x: *mut T, incx: int, result: *mut int);
    fn rot = names!("rot_v2"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, c: *const T::Real, s: *const T);

    fn gemv = names!("gemv_v2"), (op: int, m: int, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T, incx: int,
        beta: *const T, y: *mut T, incy: int);
    fn geru = names!("ger_v2", "geru_v2"), (m: int, n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T,
        incy: int, a: *mut T, lda: int);
    fn gerc = names!("ger_v2", "gerc_v2"), (m: int, n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T,
        incy: int, a: *mut T, lda: int);
    fn symv = names!("symv_v2"), (uplo: int, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T, incx: int,
        beta: *const T, y: *mut T, incy: int);
    fn hemv = names!("symv_v2", "hemv_v2"), (uplo: int, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T,
        incx: int, beta: *const T, y: *mut T, incy: int);
    fn trmv = names!("trmv_v2"), (uplo: int, op: int, diag: int, n: int, a: *mut T, lda: int, x: *mut T, incx: int);
    fn trsv = names!("trsv_v2"), (uplo: int, op: int, diag: int, n: int, a: *mut T, lda: int, x: *mut T, incx: int);

    fn gemm = names!("gemm_v2"), (op_a: int, op_b: int, m: int, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn symm = names!("symm_v2"), (side: int, uplo: int, m: int, n: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn hemm = names!("symm_v2", "hemm_v2"), (side: int, uplo: int, m: int, n: int, alpha: *const T, a: *mut T,
        lda: int, b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn syrk = names!("syrk_v2"), (uplo: int, op: int, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        beta: *const T, c: *mut T, ldc: int);
    fn herk = names!("syrk_v2", "herk_v2"), (uplo: int, op: int, n: int, k: int, alpha: *const T::Real, a: *mut T,
        lda: int, beta: *const T::Real, c: *mut T, ldc: int);
    fn syr2k = names!("syr2k_v2"), (uplo: int, op: int, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn her2k = names!("syr2k_v2", "her2k_v2"), (uplo: int, op: int, n: int, k: int, alpha: *const T, a: *mut T,
        lda: int, b: *mut T, ldb: int, beta: *const T::Real, c: *mut T, ldc: int);
    fn trmm = names!("trmm_v2"), (side: int, uplo: int, op: int, diag: int, m: int, n: int, alpha: *const T,
        a: *mut T, lda: int, b: *mut T, ldb: int, c: *mut T, ldc: int);
    fn trsm = names!("trsm_v2"), (side: int, uplo: int, op: int, diag: int, m: int, n: int, alpha: *const T,
        a: *mut T, lda: int, b: *mut T, ldb: int);

    fn geam = names!("geam"), (op_a: int, op_b: int, m: int, n: int, alpha: *const T, a: *mut T, lda: int,
        beta: *const T, b: *mut T, ldb: int, c: *mut T, ldc: int);
    fn dgmm = names!("dgmm"), (side: int, m: int, n: int, a: *mut T, lda: int, x: *mut T, incx: int, c: *mut T,
        ldc: int);
}
