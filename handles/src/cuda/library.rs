//! NVIDIA's libraries, and checking what they return.

use std::fmt::Debug;

use cudarc::{cublas, cusolver, cusparse, driver, nvrtc};

use crate::gpu::Library;
use crate::{Error, Result};

/// cudarc panics on a missing library or symbol, so its bindings are called only after [`Library::load`] has found the
/// library and the symbols listed with it. Other symbols are reached through [`Library::symbol`].
macro_rules! library {
    ($name:literal, $file:literal, $module:ident, $symbols:literal) => {
        // SAFETY: loading runs the library's initializers, which NVIDIA's libraries allow on any thread.
        Library::new($name, || unsafe { open($file, $module::sys::is_culib_present, $module::sys::culib) }, $symbols)
    };
}

/// # Safety
///
/// The two functions are cudarc's for the library `file`.
unsafe fn open(
    file: &str,
    is_present: unsafe fn() -> bool,
    load: unsafe fn() -> &'static libloading::Library,
) -> Result<&'static libloading::Library, String> {
    // SAFETY: the caller's promise.
    unsafe { is_present().then(|| load()) }.ok_or_else(|| {
        let file = libloading::library_filename(file);
        format!("{} was not found on the library search path, under any version", file.display())
    })
}

pub(super) static DRIVER: Library = library!(
    "cuda",
    "cuda",
    driver,
    "cuInit cuDriverGetVersion cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
     cuDevicePrimaryCtxRetain cuCtxSetCurrent cuCtxGetStreamPriorityRange cuStreamCreateWithPriority
     cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent cuEventCreate cuEventRecord cuEventDestroy_v2
     cuMemPoolCreate cuMemPoolSetAttribute cuMemAllocFromPoolAsync cuMemFreeAsync cuMemAlloc_v2 cuMemFree_v2
     cuMemsetD8Async cuMemcpyAsync cuMemcpy2DAsync_v2 cuModuleLoadData cuModuleGetFunction cuLaunchKernel
     cuFuncSetAttribute cuStreamQuery cuMemAllocHost_v2 cuMemFreeHost"
);

/// cuBLAS.
pub static CUBLAS: Library = library!(
    "cuBLAS",
    "cublas",
    cublas,
    "cublasCreate_v2 cublasDestroy_v2 cublasSetStream_v2 cublasSetAtomicsMode cublasSetMathMode cublasGetProperty"
);

/// cuSOLVER.
pub static CUSOLVER: Library = library!(
    "cuSOLVER",
    "cusolver",
    cusolver,
    "cusolverDnCreate cusolverDnDestroy cusolverDnSetStream cusolverDnCreateParams cusolverDnDestroyParams
     cusolverGetProperty"
);

/// cuSPARSE.
pub static CUSPARSE: Library = library!(
    "cuSPARSE",
    "cusparse",
    cusparse,
    "cusparseCreate cusparseDestroy cusparseSetStream cusparseGetProperty cusparseCreateCsr cusparseDestroySpMat
     cusparseCreateDnVec cusparseDestroyDnVec cusparseCreateDnMat cusparseDestroyDnMat cusparseSpMV_bufferSize cusparseSpMV
     cusparseSpMM_bufferSize cusparseSpMM"
);

/// NVRTC, the run-time compiler.
pub static NVRTC: Library = library!(
    "NVRTC",
    "nvrtc",
    nvrtc,
    "nvrtcVersion nvrtcCreateProgram nvrtcDestroyProgram nvrtcCompileProgram nvrtcGetProgramLogSize
     nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN"
);

/// The status that a function of one of NVIDIA's libraries returns.
pub trait VendorStatus: Copy + Debug + PartialEq {
    /// The status of a call that worked.
    const SUCCESS: Self;

    /// An error that names `call`, unless it worked.
    #[inline]
    fn check(self, call: &'static str) -> Result<()> {
        if self == Self::SUCCESS { Ok(()) } else { Err(Error::Device { call, status: format!("{self:?}") }) }
    }
}

impl VendorStatus for driver::sys::CUresult {
    const SUCCESS: Self = Self::CUDA_SUCCESS;
}

impl VendorStatus for cublas::sys::cublasStatus_t {
    const SUCCESS: Self = Self::CUBLAS_STATUS_SUCCESS;
}

impl VendorStatus for cusolver::sys::cusolverStatus_t {
    const SUCCESS: Self = Self::CUSOLVER_STATUS_SUCCESS;
}

impl VendorStatus for nvrtc::sys::nvrtcResult {
    const SUCCESS: Self = Self::NVRTC_SUCCESS;
}

impl VendorStatus for cusparse::sys::cusparseStatus_t {
    const SUCCESS: Self = Self::CUSPARSE_STATUS_SUCCESS;
}
