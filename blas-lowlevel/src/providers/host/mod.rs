//! The providers for host memory.

mod elementwise;
mod faer;
mod matrices;
mod native;
mod parallel;

pub(crate) use self::faer::Faer;
pub(crate) use native::HostKernels;
