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
pub(crate) use matrix_units::MatrixUnits;
pub(crate) use native::{CudaKernels, version as native_version};
pub(crate) use vendor::{cublas_version, cusolver_version, cusparse_version};
pub(crate) use vendor_batched::{CublasBatches, CusolverBatches};

// KNOB
pub(crate) fn knob(name: &str, default: usize) -> usize {
    static ALL: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()
    });
    ALL.iter().find(|(k, _)| k == name).map_or(default, |(_, v)| *v)
}
