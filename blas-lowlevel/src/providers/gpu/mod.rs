//! What the providers for NVIDIA and AMD share. The two BLAS libraries differ only in symbols and flag values.

pub mod batched;
pub mod binding;
pub mod blas;
pub mod outcomes;

use std::ffi::{c_int, c_void};

use tileblas_handles::Library;

use crate::prelude::*;

/// A backend whose vendor has a BLAS library and a LAPACK library.
pub trait Vendor: Backend<Address = u64> {
    /// Its place in tables that have an entry for each vendor.
    const INDEX: usize;
    const BLAS: Api<Self>;
    const SOLVER: Api<Self>;
    const FLAGS: Flags;
}

pub const VENDORS: usize = 2;

/// How one of a vendor's libraries is called.
pub struct Api<V: Backend> {
    pub library: &'static Library,
    /// The symbol for a name in a table of functions, such as `dgemm`.
    pub symbol: fn(&str) -> String,
    /// The first argument of each function.
    pub handle: fn(&ExecutionContext<V>) -> Result<*mut c_void>,
    /// The error for a status that is not zero, from the function with this name.
    pub check: fn(c_int, &'static str) -> Result<()>,
}

/// A vendor's values for our flags, each in the order of our enum.
pub struct Flags {
    pub op: [c_int; 3],
    pub uplo: [c_int; 2],
    pub side: [c_int; 2],
    pub diag: [c_int; 2],
    /// Whether scalars are on the host or on the device.
    pub pointer_mode: [c_int; 2],
}
