//! The BLAS and the LAPACK that are linked into the program: OpenBLAS, unless the user links another.

mod blas;
mod fortran;
mod lapack;
mod spectral;
mod split;
mod threads;

pub(crate) use blas::Blas;
#[cfg(feature = "openblas")]
use blas_src as _;
pub(crate) use lapack::Lapack;
pub(crate) use spectral::Spectral;

use crate::prelude::*;

pub(crate) fn version() -> Result<String> {
    #[cfg(feature = "openblas")]
    {
        unsafe extern "C" {
            fn openblas_get_config() -> *const std::ffi::c_char;
        }
        // SAFETY: it returns a string that lives on.
        Ok(unsafe { std::ffi::CStr::from_ptr(openblas_get_config()) }.to_string_lossy().into_owned())
    }
    #[cfg(not(feature = "openblas"))]
    Ok("the BLAS and LAPACK that the program links".to_owned())
}
