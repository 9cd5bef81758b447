//! Loads our kernels on first use, and launches them.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;
use tileblas_handles::cuda::cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use tileblas_handles::cuda::{Gpu, NVRTC, VendorStatus};
use tileblas_handles::{Cuda, DType, Element};

use super::compile::cached_binary;
use crate::prelude::*;
use crate::providers::require;

/// GPUs with a higher index use the fallbacks.
const MOST_GPUS: usize = 16;

/// A kernel in one of our CUDA C files.
pub struct Kernel {
    pub source: &'static str,
    pub name: &'static CStr,
    has_clusters: bool,
    /// The padded leaves of dynamic shared memory that it takes.
    shared_leaves: usize,
    /// By GPU and scalar. `None` records that it could not be compiled, which is not tried again.
    loaded: [[OnceLock<Option<Function>>; 4]; MOST_GPUS],
}

/// A kernel that is ready to launch on one GPU, for one scalar.
#[derive(Clone, Copy)]
pub struct Function {
    raw: sys::CUfunction,
    shared_bytes: u32,
    largest_cluster: usize,
}

// SAFETY: the driver lets any thread launch a function, and its module is never unloaded.
unsafe impl Send for Function {}
// SAFETY: as for `Send`.
unsafe impl Sync for Function {}

/// A kernel argument, passed by value.
pub trait Argument {}

impl<T: Copy> Argument for T {}

impl Kernel {
    pub const fn new(source: &'static str, name: &'static CStr) -> Self {
        Self {
            source,
            name,
            has_clusters: false,
            shared_leaves: 0,
            loaded: [const { [const { OnceLock::new() }; 4] }; MOST_GPUS],
        }
    }

    pub const fn clusters(mut self) -> Self {
        self.has_clusters = true;
        self
    }

    pub const fn two_leaves_of_shared_memory(mut self) -> Self {
        self.shared_leaves = 2;
        self
    }

    /// The kernel for `T` on the context's GPU, or a refusal that leaves the call to a fallback.
    pub fn load<T: Scalar>(&self, ctx: &ExecutionContext<Cuda>) -> Attempt<Function> {
        require_kernels(ctx)?;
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
        let leaf = super::kernels::leaf_order_of(dtype.size());
        let shared_bytes = (self.shared_leaves * leaf * (leaf + 1) * dtype.size()) as u32;
        let mut function = Function { raw: function, shared_bytes, largest_cluster: 1 };
        if shared_bytes > 0 {
            function.set(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes as i32)?;
        }
        if self.has_clusters && gpu.compute_capability() >= (9, 0) {
            function.largest_cluster = function.find_largest_cluster().unwrap_or(1);
        }
        Ok(function)
    }
}

pub fn require_kernels(ctx: &ExecutionContext<Cuda>) -> Attempt {
    require(ctx.settings().kernels, "has its kernels turned off")?;
    require(NVRTC.load().is_ok(), "needs NVRTC for its kernel")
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

/// `CUlaunchAttribute` for the size of a cluster, whose Rust form differs between cudarc's versions.
#[repr(C, align(8))]
struct ClusterAttribute([u32; 18]);

impl ClusterAttribute {
    fn new(blocks: usize) -> Self {
        const CLUSTER_DIMENSION: u32 = 4;
        Self(std::array::from_fn(|word| [CLUSTER_DIMENSION, 0, blocks as u32, 1, 1].get(word).copied().unwrap_or(0)))
    }

    /// A grid that is one such cluster. It points to `self`.
    fn config(&mut self, threads: u32, stream: sys::CUstream) -> sys::CUlaunchConfig {
        const { assert!(size_of::<Self>() == size_of::<sys::CUlaunchAttribute>()) };
        sys::CUlaunchConfig {
            gridDimX: self.0[2],
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: stream,
            attrs: std::ptr::from_mut(self).cast(),
            numAttrs: 1,
        }
    }
}

/// Sets each byte of a column.
pub fn fill_bytes<E: Element>(byte: u8, column: &mut ViewMut<E, Cuda>, ctx: &ExecutionContext<Cuda>) -> Result<()> {
    assert_eq!(column.cols(), 1);
    // SAFETY: these are the column's bytes, and any are a valid element.
    unsafe {
        sys::cuMemsetD8Async(column.as_ptr().address(), byte, column.rows() * size_of::<E>(), ctx.queue().stream()?)
    }
    .check("cuMemsetD8Async")
}

fn pointers_to(arguments: &[&dyn Argument]) -> SmallVec<[*mut c_void; 16]> {
    arguments.iter().map(|&argument| std::ptr::from_ref(argument).cast_mut().cast()).collect()
}

impl Function {
    fn set(self, attribute: Attribute, value: i32) -> Result<()> {
        // SAFETY: the function is loaded.
        unsafe { sys::cuFuncSetAttribute(self.raw, attribute, value) }.check("cuFuncSetAttribute")
    }

    /// Every driver for a GPU with clusters has these calls.
    fn find_largest_cluster(self) -> Result<usize> {
        self.set(Attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)?;
        let fits = |&blocks: &usize| {
            let (mut count, mut attribute) = (0, ClusterAttribute::new(blocks));
            // SAFETY: the function is loaded, and the configuration and the output are valid.
            unsafe { sys::cuOccupancyMaxActiveClusters(&mut count, self.raw, &attribute.config(512, null_mut())) };
            count > 0
        };
        Ok([16, 8, 4, 2].into_iter().find(fits).unwrap_or(1))
    }

    /// The most blocks of 512 threads that this GPU can run as one cluster: a power of two.
    pub fn largest_cluster(self) -> usize {
        self.largest_cluster
    }

    /// Queues the kernel with its whole grid as one cluster.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_cluster(
        self,
        blocks: usize,
        threads: u32,
        arguments: &[&dyn Argument],
        ctx: &ExecutionContext<Cuda>,
    ) -> Result<()> {
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            if blocks == 1 {
                return self.launch([1, 1], [threads, 1], arguments, ctx);
            }
            let mut attribute = ClusterAttribute::new(blocks);
            let config = attribute.config(threads, ctx.queue().stream()?);
            sys::cuLaunchKernelEx(&config, self.raw, pointers_to(arguments).as_mut_ptr(), null_mut())
                .check("cuLaunchKernelEx")
        }
    }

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
        let mut arguments = pointers_to(arguments);
        let stream = ctx.queue().stream()?;
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            sys::cuLaunchKernel(
                self.raw,
                x,
                y,
                1,
                threads_x,
                threads_y,
                1,
                self.shared_bytes,
                stream,
                arguments.as_mut_ptr(),
                null_mut(),
            )
        }
        .check("cuLaunchKernel")
    }
}
