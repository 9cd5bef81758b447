//! cuBLAS.

use tileblas_handles::Cuda;
use tileblas_handles::cuda::cudarc::cublas::sys::{cublasGetProperty, libraryPropertyType_t as Property};
use tileblas_handles::cuda::{CUBLAS, VendorStatus};

use super::binding::{Aligned, Flag, int, raw};
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct Cublas;

pub(crate) fn version() -> Result<String> {
    CUBLAS.load()?;
    let mut parts = [0; 3];
    for (part, property) in
        parts.iter_mut().zip([Property::MAJOR_VERSION, Property::MINOR_VERSION, Property::PATCH_LEVEL])
    {
        // SAFETY: the library is loaded, and the output is valid.
        unsafe { cublasGetProperty(property, part).check("cublasGetProperty")? };
    }
    Ok(format!("{}.{}.{}", parts[0], parts[1], parts[2]))
}

mod sys {
    use std::ffi::{c_int as int, c_void};

    use tileblas_handles::Cuda;
    use tileblas_handles::cuda::cudarc::cublas::sys::cublasStatus_t;
    use tileblas_handles::cuda::{CUBLAS, CudaQueue, VendorStatus};

    use super::super::binding::{Aligned, Symbols, bind};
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
        fn gemm = names!("gemm_v2"), (op_a: int, op_b: int, m: int, n: int, k: int, alpha: &Aligned<T>, a: *mut T, lda: int,
            b: *mut T, ldb: int, beta: &Aligned<T>, c: *mut T, ldc: int);
        fn syrk = names!("syrk_v2"), (uplo: int, op: int, n: int, k: int, alpha: &Aligned<T>, a: *mut T, lda: int, beta: &Aligned<T>,
            c: *mut T, ldc: int);
        fn herk = names!("syrk_v2", "herk_v2"), (uplo: int, op: int, n: int, k: int, alpha: &T::Real, a: *mut T,
            lda: int, beta: &T::Real, c: *mut T, ldc: int);
        fn trsm = names!("trsm_v2"), (side: int, uplo: int, op: int, diag: int, m: int, n: int, alpha: &Aligned<T>, a: *mut T,
            lda: int, b: *mut T, ldb: int);
        fn trsv = names!("trsv_v2"), (uplo: int, op: int, diag: int, n: int, a: *mut T, lda: int, x: *mut T, incx: int);
        fn geam = names!("geam"), (op_a: int, op_b: int, m: int, n: int, alpha: &Aligned<T>, a: *mut T, lda: int, beta: &Aligned<T>,
            b: *mut T, ldb: int, c: *mut T, ldc: int);
    }
}

const RECTANGLES_ONLY: &str = "has this routine only for whole rectangles";

// SAFETY: cuBLAS is given the views, with their own shapes, and a handle bound to the context's stream.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for Cublas {
    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, Cuda>,
        b: View<T, Cuda>,
        beta: T,
        c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (m, n, k) = (int(c.rows()), int(c.cols()), int(op_a.shape(a.shape()).1));
        let ((a, lda), (b, ldb), (c, ldc)) = (raw(&a), raw(&b), raw(&c));
        unsafe {
            sys::gemm(ctx, op_a.code(), op_b.code(), m, n, k, &Aligned(alpha), a, lda, b, ldb, &Aligned(beta), c, ldc)
        }
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cuda>,
        beta: T,
        c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (n, k) = (int(c.rows()), int(op.shape(a.shape()).1));
        let (uplo, op, (a, lda), (c, ldc)) = (uplo.code(), op.code(), raw(&a), raw(&c));
        match symmetry {
            Symmetry::Symmetric => unsafe {
                sys::syrk(ctx, uplo, op, n, k, &Aligned(alpha), a, lda, &Aligned(beta), c, ldc)
            },
            Symmetry::Hermitian => unsafe { sys::herk(ctx, uplo, op, n, k, &alpha.re(), a, lda, &beta.re(), c, ldc) },
        }
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cuda>,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (m, n, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        if side == Side::Left && n == 1 && alpha.is_one() {
            return unsafe { sys::trsv(ctx, uplo.code(), op.code(), diag.code(), m, a, lda, b, 1) };
        }
        unsafe {
            sys::trsm(ctx, side.code(), uplo.code(), op.code(), diag.code(), m, n, &Aligned(alpha), a, lda, b, ldb)
        }
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require(part == Part::Full, RECTANGLES_ONLY)?;
        let (m, n, (a, lda), plain) = (int(a.rows()), int(a.cols()), raw(&a), Op::NoTrans.code());
        // geam may work in place on an operand that it does not transpose.
        unsafe { sys::geam(ctx, plain, plain, m, n, &Aligned(alpha), a, lda, &Aligned(T::zero()), a, lda, a, lda) }
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, Cuda>,
        beta: T,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(part == Part::Full, RECTANGLES_ONLY)?;
        let (m, n, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        unsafe {
            sys::geam(ctx, op.code(), Op::NoTrans.code(), m, n, &Aligned(alpha), a, lda, &Aligned(beta), b, ldb, b, ldb)
        }
    }
}
