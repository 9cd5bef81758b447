//! Where data lives and in what order work runs: backends, contexts, buffers and views.
//!
//! This crate knows no routine. Programs use it through the `tileblas` crate.

mod context;
mod cpu;
#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
mod error;
#[cfg(any(feature = "cuda", feature = "rocm"))]
mod gpu;
mod memory;
#[cfg(feature = "rocm")]
pub mod rocm;
mod scalar;
mod tags;
mod view;

pub use context::{ExecutionContext, Operand, Settings, StatusReader};
pub use cpu::CpuQueue;
pub use device::{Device, DeviceInfo, Job, Pitched};
pub use error::{Error, Result};
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub use gpu::{Library, StreamQueue};
pub use memory::{Buffer, Element, Ptr, PtrMut};
pub use scalar::{DType, PerScalar, RealScalar, Scalar, ScalarFamily, c32, c64};
pub use tags::{Cpu, Cuda, OpenCl, Rocm};
pub use view::{
    Access, BatchMut, BatchRef, BatchView, Exclusive, HostMut, HostRef, HostView, Shared, Strided, View, ViewMut,
    resolve_range,
};
