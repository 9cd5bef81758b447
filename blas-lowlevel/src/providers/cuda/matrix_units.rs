//! Single-precision products on the matrix units for narrower types. Only a rule chooses these providers.

use std::ffi::{c_int, c_void};

use tileblas_handles::{Cuda, DType};

use super::split;
use crate::prelude::*;
use crate::providers::gpu::Vendor;
use crate::providers::gpu::binding::{Aligned, bind, int, raw};
use crate::providers::{require, unless_out_of_memory};
use crate::views;

pub(crate) enum MatrixUnits {
    /// Rounds the operands to 11 bits.
    Tf32,
    /// Takes each operand as two halves, which loses nothing.
    Split,
}

bind! { BLAS;
    fn gemm_ex = ["gemmEx"; 4], (op_a: Op, op_b: Op, m: c_int, n: c_int, k: c_int, alpha: *const T, a: *mut c_void,
        a_type: c_int, lda: c_int, b: *mut c_void, b_type: c_int, ldb: c_int, beta: *const T, c: *mut T, c_type: c_int,
        ldc: c_int, compute_type: c_int, algorithm: c_int);
}

/// How cuBLAS is to read the operands, and to multiply them: a `cudaDataType` and a `cublasComputeType_t`.
#[derive(Clone, Copy)]
pub struct Arithmetic(c_int, c_int);

impl Arithmetic {
    /// Halves, with sums in single precision.
    pub const HALVES: Self = Self(2, 68);

    fn tf32<T: Scalar>() -> Self {
        Self(super::vendor::data_type::<T>(), 77)
    }

    /// `gemm` on operands whose elements `E` hold what `self` says.
    pub fn multiply<T: Scalar, E: tileblas_handles::Element>(
        self,
        (op_a, op_b): (Op, Op),
        alpha: T,
        (a, b): (View<E, Cuda>, View<E, Cuda>),
        beta: T,
        c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        const DEFAULT_ALGORITHM: c_int = -1;
        let (m, n, k, Self(kind, compute)) = (int(c.rows()), int(c.cols()), int(op_a.shape(a.shape()).1), self);
        let ((a, lda), (b, ldb), (c, ldc), c_kind) = (raw(&a), raw(&b), raw(&c), super::vendor::data_type::<T>());
        let (alpha, beta, a, b) = (Aligned(alpha), Aligned(beta), a.cast(), b.cast());
        let (alpha, beta) = (alpha.as_ptr(), beta.as_ptr());
        // SAFETY: cuBLAS is given the views with their own shapes and types, and a handle bound to the context's stream.
        unsafe {
            gemm_ex(
                ctx,
                op_a,
                op_b,
                m,
                n,
                k,
                alpha,
                a,
                kind,
                lda,
                b,
                kind,
                ldb,
                beta,
                c,
                c_kind,
                ldc,
                compute,
                DEFAULT_ALGORITHM,
            )
        }
    }
}

impl MatrixUnits {
    /// `gemm` on a part of `C`.
    fn multiply<T: Scalar>(
        &self,
        part: Part,
        ops: (Op, Op),
        alpha: T,
        (a, b): (View<T, Cuda>, View<T, Cuda>),
        beta: T,
        c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(ctx.queue().gpu().compute_capability() >= (8, 0), "needs compute capability 8")?;
        if let Self::Split = self {
            let (Some(a), Some(b), Some(c)) = (a.downcast(), b.downcast(), c.downcast()) else {
                return Err(Refusal::Declined("takes only f32"));
            };
            let [alpha, beta] = [alpha, beta].map(|scalar| scalar.re().to_f64() as f32);
            return split::multiply(part, ops, alpha, (a, b), beta, c, ctx);
        }
        require(matches!(T::DTYPE, DType::F32 | DType::C32), "takes only single precision")?;
        let multiply = |beta, c: ViewMut<T, Cuda>| Arithmetic::tf32::<T>().multiply(ops, alpha, (a, b), beta, c, ctx);
        if part == Part::Full {
            return multiply(beta, c);
        }
        unless_out_of_memory(ctx.workspace(c.rows(), c.cols(), |mut full| {
            Ok(multiply(T::zero(), full.reborrow())
                .and_then(|()| Ok(views::geadd(part, Op::NoTrans, T::one(), full.as_view(), beta, c, ctx)?)))
        }))
    }
}

// SAFETY: the products work on their arguments and on workspace, and decline before they write `C`.
unsafe impl<T: Scalar> Routines<T, Cuda> for MatrixUnits {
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
        self.multiply(Part::Full, (op_a, op_b), alpha, (a, b), beta, c, ctx)
    }

    /// The whole square takes less time than cuBLAS's triangle.
    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cuda>,
        beta: T,
        mut c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        self.multiply(uplo.into(), (op, symmetry.opposite(op)), alpha, (a, a), beta, c.reborrow(), ctx)?;
        Ok(if symmetry == Symmetry::Hermitian { views::make_diagonal_real(c, ctx) } else { Ok(()) }?)
    }
}
