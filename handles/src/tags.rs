//! The backend tags. All four exist under every feature set.

use std::convert::Infallible;

use crate::{Device, DeviceInfo, Error, Pitched, Result, Settings};

/// Host memory, worked on by a rayon pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cpu;

/// The memory of an NVIDIA GPU. The driver and the libraries are loaded at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cuda;

/// The memory of an AMD GPU, with the `rocm` feature. This backend has not run on AMD hardware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rocm;

/// The memory of an OpenCL device. Opening it gives [`Error::Unavailable`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpenCl;

macro_rules! absent_device {
    ($tag:ident, $name:literal, $reason:literal) => {
        // SAFETY: no queue or memory can exist, so no function that makes a promise can be called.
        unsafe impl Device for $tag {
            const NAME: &'static str = $name;
            const QUEUED: bool = true;
            const DANGLING: () = ();
            type Address = ();
            type Memory = Infallible;
            type Queue = Infallible;

            fn devices() -> Result<Vec<DeviceInfo>> {
                Err(Error::unavailable($name, $reason))
            }
            fn open(_: &Settings) -> Result<Infallible> {
                Err(Error::unavailable($name, $reason))
            }
            fn open_beside(queue: &Infallible, _: u32) -> Result<Infallible> {
                match *queue {}
            }
            fn device_index(queue: &Infallible) -> usize {
                match *queue {}
            }
            fn wait_for(queue: &Infallible, _: &Infallible) -> Result<()> {
                match *queue {}
            }
            fn synchronize(queue: &Infallible) -> Result<()> {
                match *queue {}
            }
            fn allocate(queue: &Infallible, _: usize) -> Result<Infallible> {
                match *queue {}
            }
            unsafe fn free(_: Infallible, _: Option<&Infallible>) {}
            fn address(_: &Infallible) {}
            fn offset(_: (), _: usize) {}
            unsafe fn upload(queue: &Infallible, _: *const u8, _: (), _: Pitched) -> Result<()> {
                match *queue {}
            }
            unsafe fn download(queue: &Infallible, _: (), _: *mut u8, _: Pitched) -> Result<()> {
                match *queue {}
            }
            unsafe fn copy(queue: &Infallible, _: (), _: (), _: Pitched) -> Result<()> {
                match *queue {}
            }
        }
    };
}

#[cfg(not(feature = "cuda"))]
absent_device!(Cuda, "cuda", "tileblas was built without its `cuda` feature");
#[cfg(not(feature = "rocm"))]
absent_device!(Rocm, "rocm", "tileblas was built without its `rocm` feature");
absent_device!(OpenCl, "opencl", "this version of tileblas has no OpenCL backend");
