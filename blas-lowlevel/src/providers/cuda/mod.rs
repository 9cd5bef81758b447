//! The providers for NVIDIA GPUs.

mod batched;
mod compile;
mod cusolver;
mod cusparse;
mod inverse;
mod kernels;
mod launch;
mod lu;
mod matrix_units;
mod native;
mod operand;
mod qr;
mod reductions;
mod sparse;
mod split;
mod sweep;
mod triangle_vector;
mod triangular;
mod vendor;
mod vendor_batched;

pub(crate) use batched::{KernelBatches, none_failed};
pub(crate) use cusolver::{Cusolver, Spectral};
pub(crate) use cusparse::Cusparse;
pub(crate) use launch::require_kernels;
pub(crate) use lu::LARGEST_ITEM;
pub(crate) use matrix_units::MatrixUnits;
pub(crate) use native::{CudaKernels, version as native_version};
pub(crate) use vendor::{cublas_version, cusolver_version, cusparse_version};
pub(crate) use vendor_batched::{CublasBatches, CusolverBatches};
