//! The providers for NVIDIA GPUs.

mod compile;
mod cusolver;
mod inverse;
mod kernels;
mod launch;
mod lu;
mod native;
mod qr;
mod reductions;
mod triangular;
mod vendor;

pub(crate) use cusolver::{Cusolver, Spectral};
pub(crate) use native::{CudaKernels, LARGEST_COPY, version as native_version};
pub(crate) use vendor::{cublas_version, cusolver_version};
