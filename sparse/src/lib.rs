//! CSR and block-CSR matrices on any backend, and their products with dense tiles.
#![forbid(unsafe_code)]

mod host;
mod matrix;
mod product;
mod transpose;

pub use host::HostSparse;
pub use matrix::SparseMatrix;
pub use product::{Mode, spmm, spmv};
pub use tileblas_lowlevel::{BlockRows, IndexWidth, Locality, Pattern};

/// What nearly every module of this crate uses.
mod prelude {
    pub use tileblas_handles::{Error, ExecutionContext, Result, Scalar};
    pub use tileblas_lowlevel::{Backend, BlockRows, collected};
}
