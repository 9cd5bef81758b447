//! The providers for host memory.

mod elementwise;
mod faer;
mod level2;
mod lu;
mod matrices;
mod native;
mod norms;
mod parallel;
mod product;
mod qr;
mod spectral;
mod vectors;

pub(crate) use self::faer::Faer;
pub(crate) use native::HostKernels;
#[cfg(feature = "blas")]
pub(crate) use parallel::Team;
