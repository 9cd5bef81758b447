//! How AMD's libraries are called, and the functions that we call besides those of the shared BLAS table.

use std::ffi::c_int as int;

use tileblas_handles::rocm::{ROCBLAS, ROCSOLVER, check_status};
use tileblas_handles::{Rocm, c_enums};

use crate::prelude::*;
use crate::providers::gpu::binding::{bind, names, passed_as_is};
use crate::providers::gpu::{Api, Flags, Vendor};

c_enums! {
    rocblas_operation {
        rocblas_operation_none = 111, rocblas_operation_transpose = 112, rocblas_operation_conjugate_transpose = 113
    }
    rocblas_fill { rocblas_fill_upper = 121, rocblas_fill_lower = 122 }
    rocblas_diagonal { rocblas_diagonal_non_unit = 131, rocblas_diagonal_unit = 132 }
    rocblas_side { rocblas_side_left = 141, rocblas_side_right = 142 }
    rocblas_pointer_mode { rocblas_pointer_mode_host = 0, rocblas_pointer_mode_device = 1 }
    rocblas_svect { rocblas_svect_all = 191, rocblas_svect_singular = 192, rocblas_svect_none = 194 }
    rocblas_workmode { rocblas_outofplace = 201 }
    rocblas_evect { rocblas_evect_original = 211, rocblas_evect_none = 213 }
}

passed_as_is!([rocblas_svect], [rocblas_workmode], [rocblas_evect]);

impl Vendor for Rocm {
    const INDEX: usize = 1;
    const BLAS: Api<Self> = Api {
        library: &ROCBLAS,
        symbol: |name| format!("rocblas_{name}"),
        handle: |ctx| Ok(ctx.queue().rocblas()?.cast()),
        check: check_status,
    };
    const SOLVER: Api<Self> = Api { library: &ROCSOLVER, symbol: |name| format!("rocsolver_{name}"), ..Self::BLAS };
    const FLAGS: Flags = Flags {
        op: [rocblas_operation_none.0, rocblas_operation_transpose.0, rocblas_operation_conjugate_transpose.0],
        uplo: [rocblas_fill_lower.0, rocblas_fill_upper.0],
        side: [rocblas_side_left.0, rocblas_side_right.0],
        diag: [rocblas_diagonal_non_unit.0, rocblas_diagonal_unit.0],
        pointer_mode: [rocblas_pointer_mode_host.0, rocblas_pointer_mode_device.0],
    };
}

pub mod blas {
    use super::*;

    bind! { BLAS;
        fn nrm2s = [
            "snrm2_strided_batched", "dnrm2_strided_batched", "scnrm2_strided_batched", "dznrm2_strided_batched",
        ], (n: int, x: *mut T, incx: int, stride: i64,
            count: int, results: *mut T::Real);
        fn trsms = names!("trsm_strided_batched"), (side: Side, uplo: Uplo, op: Op, diag: Diag, m: int, n: int,
            alpha: *const T, a: *mut T, lda: int, a_stride: i64, b: *mut T, ldb: int, b_stride: i64, count: int);
        fn dotcs = names!("dot_strided_batched", "dotc_strided_batched"), (n: int, x: *mut T, incx: int,
            x_stride: i64, y: *mut T, incy: int, y_stride: i64, count: int, results: *mut T);
    }
}

pub mod solver {
    use super::*;

    bind! { SOLVER;
        fn potrf = names!("potrf"), (uplo: Uplo, n: int, a: *mut T, lda: int, info: *mut int);
        fn potrs = names!("potrs"), (uplo: Uplo, n: int, sides: int, a: *mut T, lda: int, b: *mut T, ldb: int);
        fn trtri = names!("trtri"), (uplo: Uplo, diag: Diag, n: int, a: *mut T, lda: int, info: *mut int);
        fn lauum = names!("lauum"), (uplo: Uplo, n: int, a: *mut T, lda: int);
        fn getrf = names!("getrf"), (m: int, n: int, a: *mut T, lda: int, pivots: *mut int, info: *mut int);
        fn getrs = names!("getrs"), (op: Op, n: int, sides: int, a: *mut T, lda: int, pivots: *const int, b: *mut T,
            ldb: int);
        fn potrfs = names!("potrf_strided_batched"), (uplo: Uplo, n: int, a: *mut T, lda: int, stride: i64,
            info: *mut int, count: int);
        fn getrfs = names!("getrf_strided_batched"), (m: int, n: int, a: *mut T, lda: int, stride: i64,
            pivots: *mut int, pivot_stride: i64, info: *mut int, count: int);
        fn getrss = names!("getrs_strided_batched"), (op: Op, n: int, sides: int, a: *mut T, lda: int, a_stride: i64,
            pivots: *const int, pivot_stride: i64, b: *mut T, ldb: int, b_stride: i64, count: int);
        fn laswp = names!("laswp"), (n: int, a: *mut T, lda: int, first: int, last: int, pivots: *const int, inc: int);
        fn geqrf = names!("geqrf"), (m: int, n: int, a: *mut T, lda: int, tau: *mut T);
        fn ungqr = names!("orgqr", "ungqr"), (m: int, n: int, k: int, a: *mut T, lda: int, tau: *mut T);
        fn unmqr = names!("ormqr", "unmqr"), (side: Side, op: Op, m: int, n: int, k: int, v: *mut T, ldv: int,
            tau: *mut T, c: *mut T, ldc: int);
        fn heevd = names!("syevd", "heevd"), (job: rocblas_evect, uplo: Uplo, n: int, a: *mut T, lda: int,
            values: *mut T::Real, off_diagonal: *mut T::Real, info: *mut int);
        fn gesvd = names!("gesvd"), (u_job: rocblas_svect, vh_job: rocblas_svect, m: int, n: int, a: *mut T, lda: int,
            values: *mut T::Real, u: *mut T, ldu: int, vh: *mut T, ldvh: int, off_diagonal: *mut T::Real,
            mode: rocblas_workmode, info: *mut int);
    }
}
