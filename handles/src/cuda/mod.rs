//! NVIDIA GPUs, through cudarc's raw bindings. Nothing is linked: each library is loaded when first needed.

mod gpu;
mod handles;
mod library;
mod mailbox;
mod runtime;

pub use cudarc;
pub use gpu::Gpu;
pub use library::{CUBLAS, CUSOLVER, CUSPARSE, NVRTC, VendorStatus};

use crate::Cuda;
use crate::gpu::{GpuTag, StreamQueue};

/// The stream of a CUDA context, with its cuBLAS, cuSOLVER and cuSPARSE handles.
pub type CudaQueue = StreamQueue<Gpu>;

impl GpuTag for Cuda {
    const BACKEND: &'static str = "cuda";
    type Gpu = Gpu;
}
