//! Loading NVIDIA's libraries without a panic, and checking what they return.

use std::fmt::Debug;
use std::sync::OnceLock;

use cudarc::{cublas, cusolver, driver, nvrtc};

use crate::{Error, Result};

/// A shared library that is looked for once.
///
/// cudarc panics on a missing library or symbol, so its bindings are called only after [`load`](Self::load) has
/// found the library and the symbols listed with it. Other symbols are reached through [`symbol`](Self::symbol).
pub struct Library {
    name: &'static str,
    file: &'static str,
    is_present: unsafe fn() -> bool,
    open: unsafe fn() -> &'static libloading::Library,
    symbols: &'static str,
    loaded: OnceLock<Result<&'static libloading::Library>>,
}

macro_rules! library {
    ($name:literal, $file:literal, $module:ident, $symbols:literal) => {
        Library {
            name: $name,
            file: $file,
            is_present: $module::sys::is_culib_present,
            open: $module::sys::culib,
            symbols: $symbols,
            loaded: OnceLock::new(),
        }
    };
}

pub(super) static DRIVER: Library = library!(
    "cuda",
    "cuda",
    driver,
    "cuInit cuDriverGetVersion cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
     cuDevicePrimaryCtxRetain cuCtxSetCurrent cuCtxGetStreamPriorityRange cuStreamCreateWithPriority
     cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent cuEventCreate cuEventRecord cuEventDestroy_v2
     cuMemPoolCreate cuMemPoolSetAttribute cuMemAllocFromPoolAsync cuMemFreeAsync cuMemAlloc_v2 cuMemFree_v2
     cuMemsetD8Async cuMemcpyAsync cuMemcpy2DAsync_v2 cuModuleLoadData cuModuleGetFunction cuLaunchKernel"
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

/// NVRTC, the run-time compiler.
pub static NVRTC: Library = library!(
    "NVRTC",
    "nvrtc",
    nvrtc,
    "nvrtcVersion nvrtcCreateProgram nvrtcDestroyProgram nvrtcCompileProgram nvrtcGetProgramLogSize
     nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN"
);

impl Library {
    /// Loads the library, or says what was looked for.
    pub fn load(&self) -> Result<&'static libloading::Library> {
        self.loaded.get_or_init(|| self.search()).clone()
    }

    /// The function `name`, if the library is installed and this version has it.
    ///
    /// # Safety
    ///
    /// `F` is the type of that function.
    pub unsafe fn symbol<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller's promise; the library is never unloaded.
        unsafe { self.load().ok()?.get::<F>(name).ok().map(|symbol| *symbol) }
    }

    fn search(&self) -> Result<&'static libloading::Library> {
        // SAFETY: loading runs the library's initializers, which NVIDIA's libraries allow on any thread.
        if !unsafe { (self.is_present)() } {
            let file = libloading::library_filename(self.file);
            let reason = format!("{} was not found on the library search path, under any version", file.display());
            return Err(Error::unavailable(self.name, reason));
        }
        // SAFETY: as above.
        let library = unsafe { (self.open)() };
        // SAFETY: the symbol is only looked up.
        let is_missing = |symbol: &&str| unsafe { library.get::<*const ()>(*symbol).is_err() };
        match self.symbols.split_whitespace().find(is_missing) {
            Some(symbol) => Err(Error::unavailable(self.name, format!("the library is too old: it lacks {symbol}"))),
            None => Ok(library),
        }
    }
}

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
