//! The providers for NVIDIA GPUs.

mod binding;
mod compile;
mod cublas;
mod cusolver;
mod launch;
mod native;
mod reductions;

pub(crate) use cublas::{Cublas, version as cublas_version};
pub(crate) use cusolver::{Cusolver, version as cusolver_version};
pub(crate) use native::{CudaKernels, LARGEST_COPY, version as native_version};
