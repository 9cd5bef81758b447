//! cuBLAS and cuSOLVER handles, each bound to one stream for life.

use std::ptr::null_mut;

use cudarc::cublas::sys as blas;
use cudarc::cusolver::sys as solver;
use cudarc::driver::sys::CUstream;

use super::library::{CUBLAS, CUSOLVER, VendorStatus};
use crate::Result;

#[derive(Debug)]
pub(super) struct Cublas(pub blas::cublasHandle_t);

impl Cublas {
    /// # Safety
    ///
    /// The stream's GPU is bound, now and when the handle is dropped, and the stream outlives the handle.
    pub unsafe fn new(stream: CUstream) -> Result<Self> {
        CUBLAS.load()?;
        let mut raw = null_mut();
        // SAFETY: the library is loaded; the rest is the caller's promise.
        unsafe {
            blas::cublasCreate_v2(&mut raw).check("cublasCreate")?;
            let handle = Self(raw);
            blas::cublasSetStream_v2(raw, stream.cast()).check("cublasSetStream")?;
            // Results repeat bit for bit and keep their precision: no atomics, no TF32, no emulation.
            blas::cublasSetAtomicsMode(raw, blas::cublasAtomicsMode_t::CUBLAS_ATOMICS_NOT_ALLOWED)
                .check("cublasSetAtomicsMode")?;
            blas::cublasSetMathMode(raw, blas::cublasMath_t::CUBLAS_DEFAULT_MATH).check("cublasSetMathMode")?;
            Ok(handle)
        }
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        // SAFETY: the handle is ours and is not used again.
        unsafe { blas::cublasDestroy_v2(self.0) };
    }
}

#[derive(Debug)]
pub(super) struct Cusolver {
    pub handle: solver::cusolverDnHandle_t,
    pub params: solver::cusolverDnParams_t,
}

impl Cusolver {
    /// # Safety
    ///
    /// As for [`Cublas::new`].
    pub unsafe fn new(stream: CUstream) -> Result<Self> {
        CUSOLVER.load()?;
        let mut handle = null_mut();
        // SAFETY: the library is loaded; the rest is the caller's promise.
        unsafe {
            solver::cusolverDnCreate(&mut handle).check("cusolverDnCreate")?;
            let mut this = Self { handle, params: null_mut() };
            solver::cusolverDnSetStream(handle, stream.cast()).check("cusolverDnSetStream")?;
            solver::cusolverDnCreateParams(&mut this.params).check("cusolverDnCreateParams")?;
            Ok(this)
        }
    }
}

impl Drop for Cusolver {
    fn drop(&mut self) {
        // SAFETY: both are ours and are not used again.
        unsafe {
            if !self.params.is_null() {
                solver::cusolverDnDestroyParams(self.params);
            }
            solver::cusolverDnDestroy(self.handle);
        }
    }
}
