//! Loads our kernels on first use, and launches them.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;
use tileblas_handles::cuda::cudarc::driver::sys;
use tileblas_handles::cuda::{Gpu, NVRTC, VendorStatus};
use tileblas_handles::{Cuda, DType};

use super::compile::cached_binary;
use crate::prelude::*;
use crate::providers::require;

/// GPUs with a higher index use the fallbacks.
const MOST_GPUS: usize = 16;

/// A kernel in one of our CUDA C files.
pub struct Kernel {
    pub source: &'static str,
    pub name: &'static CStr,
    /// By GPU and scalar. `None` records that it could not be compiled, which is not tried again.
    loaded: [[OnceLock<Option<Function>>; 4]; MOST_GPUS],
}

/// A kernel that is ready to launch on one GPU, for one scalar.
#[derive(Clone, Copy)]
pub struct Function(sys::CUfunction);

// SAFETY: the driver lets any thread launch a function, and its module is never unloaded.
unsafe impl Send for Function {}
// SAFETY: as for `Send`.
unsafe impl Sync for Function {}

/// A kernel argument, passed by value.
pub trait Argument {}

impl<T: Copy> Argument for T {}

impl Kernel {
    pub const fn new(source: &'static str, name: &'static CStr) -> Self {
        Self { source, name, loaded: [const { [const { OnceLock::new() }; 4] }; MOST_GPUS] }
    }

    /// The kernel for `T` on the context's GPU, or a refusal that leaves the call to a fallback.
    pub fn load<T: Scalar>(&self, ctx: &ExecutionContext<Cuda>) -> Attempt<Function> {
        require(ctx.settings().kernels, "has its kernels turned off")?;
        require(NVRTC.load().is_ok(), "needs NVRTC for its kernel")?;
        let gpu = ctx.queue().gpu();
        let slot = self.loaded.get(gpu.index()).map(|slots| &slots[T::DTYPE as usize]);
        let function = slot.and_then(|slot| *slot.get_or_init(|| self.find(gpu, T::DTYPE).ok()));
        function.ok_or(Refusal::Declined("could not compile its kernel for this GPU"))
    }

    fn find(&self, gpu: &Gpu, dtype: DType) -> Result<Function> {
        let mut function = null_mut();
        gpu.bind()?;
        let module = module(self.source, gpu, dtype)?;
        // SAFETY: the module is loaded on the GPU that is bound.
        unsafe { sys::cuModuleGetFunction(&mut function, module, self.name.as_ptr()).check("cuModuleGetFunction")? };
        Ok(Function(function))
    }
}

/// The kernels of one file share a module, which stays loaded until the process ends.
fn module(source: &'static str, gpu: &Gpu, dtype: DType) -> Result<sys::CUmodule> {
    type Key = (&'static str, usize, DType);
    static MODULES: Mutex<Vec<(Key, usize)>> = Mutex::new(Vec::new());
    let mut modules = MODULES.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (source, gpu.index(), dtype);
    if let Some(&(_, address)) = modules.iter().find(|(known, _)| *known == key) {
        return Ok(std::ptr::with_exposed_provenance_mut(address));
    }
    let binary = cached_binary(source, dtype, gpu.compute_capability())?;
    let mut module = null_mut();
    // SAFETY: the GPU is bound, and the binary is NVRTC's, whole.
    unsafe { sys::cuModuleLoadData(&mut module, binary.as_ptr().cast()).check("cuModuleLoadData")? };
    modules.push((key, module.expose_provenance()));
    Ok(module)
}

impl Function {
    /// Queues the kernel in the context's stream. The grid is cut to the device's limits, so kernels stride over it.
    ///
    /// # Safety
    ///
    /// The arguments have the kernel's types, and describe memory that it may use.
    pub unsafe fn launch(
        self,
        grid: [usize; 2],
        [threads_x, threads_y]: [u32; 2],
        arguments: &[&dyn Argument],
        ctx: &ExecutionContext<Cuda>,
    ) -> Result<()> {
        let (x, y) = (grid[0].min(i32::MAX as usize) as u32, grid[1].min(65535) as u32);
        let mut arguments: SmallVec<[*mut c_void; 16]> =
            arguments.iter().map(|&argument| std::ptr::from_ref(argument).cast_mut().cast()).collect();
        let stream = ctx.queue().stream()?;
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            sys::cuLaunchKernel(self.0, x, y, 1, threads_x, threads_y, 1, 0, stream, arguments.as_mut_ptr(), null_mut())
        }
        .check("cuLaunchKernel")
    }
}
