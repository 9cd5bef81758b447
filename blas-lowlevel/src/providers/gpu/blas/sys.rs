//! The functions of cuBLAS and rocBLAS that we call. They take the same arguments.

use std::ffi::c_int as int;

use super::super::Vendor;
use super::super::binding::{PointerMode, bind, names};
use crate::prelude::*;

bind! { BLAS;
    fn set_pointer_mode = ["set_pointer_mode"; 4], (mode: PointerMode);
    fn axpy = names!("axpy"), (n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T, incy: int);
    fn scal = names!("scal"), (n: int, alpha: *const T, x: *mut T, incx: int);
    fn copy = names!("copy"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int);
    fn swap = names!("swap"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int);
    fn dotu = names!("dot", "dotu"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, result: *mut T);
    fn dotc = names!("dot", "dotc"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, result: *mut T);
    fn nrm2 = ["snrm2", "dnrm2", "scnrm2", "dznrm2"],
        (n: int, x: *mut T, incx: int, result: *mut T::Real);
    fn asum = ["sasum", "dasum", "scasum", "dzasum"],
        (n: int, x: *mut T, incx: int, result: *mut T::Real);
    fn iamax = ["isamax", "idamax", "icamax", "izamax"],
        (n: int, x: *mut T, incx: int, result: *mut int);
    fn rot = names!("rot"), (n: int, x: *mut T, incx: int, y: *mut T, incy: int, c: *const T::Real, s: *const T);

    fn gemv = names!("gemv"), (op: Op, m: int, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T, incx: int,
        beta: *const T, y: *mut T, incy: int);
    fn geru = names!("ger", "geru"), (m: int, n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T,
        incy: int, a: *mut T, lda: int);
    fn gerc = names!("ger", "gerc"), (m: int, n: int, alpha: *const T, x: *mut T, incx: int, y: *mut T,
        incy: int, a: *mut T, lda: int);
    fn symv = names!("symv"), (uplo: Uplo, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T, incx: int,
        beta: *const T, y: *mut T, incy: int);
    fn hemv = names!("symv", "hemv"), (uplo: Uplo, n: int, alpha: *const T, a: *mut T, lda: int, x: *mut T,
        incx: int, beta: *const T, y: *mut T, incy: int);
    fn trmv = names!("trmv"), (uplo: Uplo, op: Op, diag: Diag, n: int, a: *mut T, lda: int, x: *mut T, incx: int);
    fn trsv = names!("trsv"), (uplo: Uplo, op: Op, diag: Diag, n: int, a: *mut T, lda: int, x: *mut T, incx: int);

    fn gemm = names!("gemm"), (op_a: Op, op_b: Op, m: int, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn gemms = names!("gemm_strided_batched"), (op_a: Op, op_b: Op, m: int, n: int, k: int, alpha: *const T, a: *mut T,
        lda: int, a_step: i64, b: *mut T, ldb: int, b_step: i64, beta: *const T, c: *mut T, ldc: int, c_step: i64,
        count: int);
    fn symm = names!("symm"), (side: Side, uplo: Uplo, m: int, n: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn hemm = names!("symm", "hemm"), (side: Side, uplo: Uplo, m: int, n: int, alpha: *const T, a: *mut T,
        lda: int, b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn syrk = names!("syrk"), (uplo: Uplo, op: Op, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        beta: *const T, c: *mut T, ldc: int);
    fn herk = names!("syrk", "herk"), (uplo: Uplo, op: Op, n: int, k: int, alpha: *const T::Real, a: *mut T,
        lda: int, beta: *const T::Real, c: *mut T, ldc: int);
    fn syr2k = names!("syr2k"), (uplo: Uplo, op: Op, n: int, k: int, alpha: *const T, a: *mut T, lda: int,
        b: *mut T, ldb: int, beta: *const T, c: *mut T, ldc: int);
    fn her2k = names!("syr2k", "her2k"), (uplo: Uplo, op: Op, n: int, k: int, alpha: *const T, a: *mut T,
        lda: int, b: *mut T, ldb: int, beta: *const T::Real, c: *mut T, ldc: int);
    fn trmm = names!("trmm"), (side: Side, uplo: Uplo, op: Op, diag: Diag, m: int, n: int, alpha: *const T,
        a: *mut T, lda: int, b: *mut T, ldb: int, c: *mut T, ldc: int);
    fn trsm = names!("trsm"), (side: Side, uplo: Uplo, op: Op, diag: Diag, m: int, n: int, alpha: *const T,
        a: *mut T, lda: int, b: *mut T, ldb: int);

    fn geam = names!("geam"), (op_a: Op, op_b: Op, m: int, n: int, alpha: *const T, a: *mut T, lda: int,
        beta: *const T, b: *mut T, ldb: int, c: *mut T, ldc: int);
    fn dgmm = names!("dgmm"), (side: Side, m: int, n: int, a: *mut T, lda: int, x: *mut T, incx: int, c: *mut T,
        ldc: int);
}
