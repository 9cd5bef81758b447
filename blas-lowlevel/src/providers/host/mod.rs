//! The providers for host memory.

mod batched;
mod elementwise;
mod faer;
mod gram;
mod level2;
mod lu;
mod matrices;
mod native;
mod norms;
mod parallel;
mod product;
mod qr;
mod reflect;
mod sparse;
mod spectral;
mod triangular;
mod vectors;

pub(crate) use self::faer::Faer;
pub(crate) use batched::HostBatches;
pub(crate) use native::HostKernels;
#[cfg(feature = "blas")]
pub(crate) use parallel::Team;
