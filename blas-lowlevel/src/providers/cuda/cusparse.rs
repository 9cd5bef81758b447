//! cuSPARSE, with the algorithms whose results repeat bit for bit.

use std::ffi::c_void;
use std::ptr::null_mut;

use scopeguard::guard;
use tileblas_handles::Cuda;
use tileblas_handles::cuda::cudarc::cusparse::sys::{self, cudaDataType_t::*, cusparseIndexType_t::*};
use tileblas_handles::cuda::{CUSPARSE, VendorStatus};

use crate::prelude::*;
use crate::providers::gpu::binding::{Aligned, raw};
use crate::providers::require;
use crate::providers::sparse::by_conjugates;

pub(crate) struct Cusparse;

// SAFETY: cuSPARSE is given the views and a checked pattern, with their own shapes, the workspace that it asked for, and a
// handle bound to the context's stream.
unsafe impl<T: Scalar> Routines<T, Cuda> for Cusparse {
    fn spmm(
        &self,
        conjugate: bool,
        alpha: T,
        a: SparseRef<T, Cuda>,
        x: View<T, Cuda>,
        beta: T,
        y: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(a.pattern.block() == 1, "lacks column-major blocks")?;
        require(CUSPARSE.load().is_ok(), "is not installed")?;
        if conjugate {
            return by_conjugates((alpha, beta), x, y, ctx, |alpha, x, y| {
                self.spmm(false, alpha, a, x, T::zero(), y, ctx)
            });
        }
        Ok(multiply(alpha, a, x, beta, y, ctx)?)
    }
}

fn multiply<T: Scalar>(
    alpha: T,
    a: SparseRef<T, Cuda>,
    x: View<T, Cuda>,
    beta: T,
    y: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Result<()> {
    let (handle, plain) = (ctx.queue().cusparse()?, sys::cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE);
    let kind = [CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F][T::DTYPE as usize];
    let width = [CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I][a.pattern.width() as usize];
    let [m, n, k, entries] = [y.rows(), x.rows(), y.cols(), a.pattern.entries()].map(|size| size as i64);
    let [starts, columns] = a.pattern.addresses().map(|address| address as *mut c_void);
    let (factors, mut matrix, mut bytes) = ([Aligned(alpha), Aligned(beta)], null_mut(), 0);
    let [alpha, beta] = factors.each_ref().map(|factor| factor.as_ptr().cast());
    let lend = |bytes: usize, call: &dyn Fn(*mut c_void) -> Result<()>| {
        ctx.workspace::<u8, _>(bytes.max(1), 1, |work| call(raw(&work).0.cast()))
    };
    // SAFETY: the library is loaded, the descriptors are of the operands, and each lives until its last call has returned.
    unsafe {
        let (values, base) = (raw(&a.values).0.cast(), sys::cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO);
        sys::cusparseCreateCsr(&mut matrix, m, n, entries, starts, columns, values, width, width, base, kind)
            .check("cusparseCreateCsr")?;
        let matrix = guard(matrix, |matrix| _ = sys::cusparseDestroySpMat(matrix));
        if k == 1 {
            let describe = |view: View<T, Cuda>| {
                let mut vector = null_mut();
                sys::cusparseCreateDnVec(&mut vector, view.rows() as i64, raw(&view).0.cast(), kind)
                    .check("cusparseCreateDnVec")?;
                Result::<_>::Ok(guard(vector, |vector| _ = sys::cusparseDestroyDnVec(vector)))
            };
            let (x, y, algorithm) =
                (describe(x)?, describe(y.as_view())?, sys::cusparseSpMVAlg_t::CUSPARSE_SPMV_CSR_ALG2);
            sys::cusparseSpMV_bufferSize(handle, plain, alpha, *matrix, *x, beta, *y, kind, algorithm, &mut bytes)
                .check("cusparseSpMV_bufferSize")?;
            return lend(bytes, &|work| {
                sys::cusparseSpMV(handle, plain, alpha, *matrix, *x, beta, *y, kind, algorithm, work)
                    .check("cusparseSpMV")
            });
        }
        let describe = |view: View<T, Cuda>| {
            let (mut dense, order) = (null_mut(), sys::cusparseOrder_t::CUSPARSE_ORDER_COL);
            sys::cusparseCreateDnMat(
                &mut dense,
                view.rows() as i64,
                k,
                view.ld() as i64,
                raw(&view).0.cast(),
                kind,
                order,
            )
            .check("cusparseCreateDnMat")?;
            Result::<_>::Ok(guard(dense, |dense| _ = sys::cusparseDestroyDnMat(dense)))
        };
        let (x, y, algorithm) = (describe(x)?, describe(y.as_view())?, sys::cusparseSpMMAlg_t::CUSPARSE_SPMM_CSR_ALG3);
        sys::cusparseSpMM_bufferSize(handle, plain, plain, alpha, *matrix, *x, beta, *y, kind, algorithm, &mut bytes)
            .check("cusparseSpMM_bufferSize")?;
        lend(bytes, &|work| {
            sys::cusparseSpMM(handle, plain, plain, alpha, *matrix, *x, beta, *y, kind, algorithm, work)
                .check("cusparseSpMM")
        })
    }
}
