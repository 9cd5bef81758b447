//! cuBLAS, cuSOLVER and cuSPARSE handles, each bound to one stream for life.

use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use cudarc::cublas::sys as blas;
use cudarc::cusolver::sys as solver;
use cudarc::cusparse::sys as sparse;
use cudarc::driver::sys::CUstream;

use super::CudaQueue;
use super::library::{CUBLAS, CUSOLVER, CUSPARSE, VendorStatus};
use crate::memory::lock;
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Handles {
    cublas: OnceLock<Cublas>,
    cusolver: OnceLock<Cusolver>,
    cusparse: OnceLock<Cusparse>,
    host_workspace: Mutex<Vec<u8>>,
    pub(super) mailbox: Mutex<Option<super::mailbox::Mailbox>>,
}

impl CudaQueue {
    /// The cuBLAS handle, made on first use.
    #[inline]
    pub fn cublas(&self) -> Result<blas::cublasHandle_t> {
        Ok(self.handle(&self.handles.cublas, Cublas::new)?.0)
    }

    /// The cuSOLVER handle and the default parameters of its 64-bit interface, made on first use.
    pub fn cusolver(&self) -> Result<(solver::cusolverDnHandle_t, solver::cusolverDnParams_t)> {
        self.handle(&self.handles.cusolver, Cusolver::new).map(|solver| (solver.handle, solver.params))
    }

    /// The cuSPARSE handle, made on first use.
    pub fn cusparse(&self) -> Result<sparse::cusparseHandle_t> {
        Ok(self.handle(&self.handles.cusparse, Cusparse::new)?.0)
    }

    /// Lends `body` the host workspace that some cuSOLVER routines ask for. It is kept from call to call.
    pub fn with_host_workspace<R>(&self, bytes: usize, body: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        let mut workspace = std::mem::take(&mut *lock(&self.handles.host_workspace));
        if workspace.len() < bytes {
            workspace = bytemuck::allocation::try_zeroed_vec(bytes)
                .map_err(|()| Error::OutOfMemory { backend: "cpu", bytes })?;
        }
        let result = body(&mut workspace[..bytes]);
        *lock(&self.handles.host_workspace) = workspace;
        Ok(result)
    }
}

#[derive(Debug)]
struct Cublas(pub blas::cublasHandle_t);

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
struct Cusolver {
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

#[derive(Debug)]
struct Cusparse(sparse::cusparseHandle_t);

impl Cusparse {
    /// # Safety
    ///
    /// As for [`Cublas::new`].
    unsafe fn new(stream: CUstream) -> Result<Self> {
        CUSPARSE.load()?;
        let mut raw = null_mut();
        // SAFETY: the library is loaded; the rest is the caller's promise.
        unsafe {
            sparse::cusparseCreate(&mut raw).check("cusparseCreate")?;
            let handle = Self(raw);
            sparse::cusparseSetStream(raw, stream.cast()).check("cusparseSetStream").map(|()| handle)
        }
    }
}

impl Drop for Cusparse {
    fn drop(&mut self) {
        // SAFETY: the handle is ours and is not used again.
        unsafe { sparse::cusparseDestroy(self.0) };
    }
}
