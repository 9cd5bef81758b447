//! The providers for host memory.

mod elementwise;
mod faer;
mod matrices;
mod native;
mod parallel;
mod product;

pub(crate) use self::faer::Faer;
pub(crate) use native::HostKernels;
