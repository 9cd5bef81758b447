//! AMD GPUs, for ROCm 6 and later. The HIP runtime is linked; the other libraries are loaded when first needed.
//!
//! This backend has not run on AMD hardware. It is checked against AMD's headers and a test double of the libraries.

#[doc(hidden)]
pub mod abi;
mod gpu;
mod handle;
mod hip;
mod library;
pub mod sparse;

pub use gpu::Gpu;
pub use handle::{_rocblas_handle, check_status};
pub use hip_sys;
pub use library::{ROCBLAS, ROCSOLVER, ROCSPARSE, rocblas_version, rocsolver_version};

use crate::Rocm;
use crate::gpu::{GpuTag, StreamQueue};

/// The stream of a ROCm context, with the handle that rocBLAS and rocSOLVER share.
pub type RocmQueue = StreamQueue<Gpu>;

impl GpuTag for Rocm {
    const BACKEND: &'static str = "rocm";
    type Gpu = Gpu;
}
