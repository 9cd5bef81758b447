//! A context and matrices whose backend and scalar are values.
//!
//! [`AnyContext::dispatch`] runs a generic function on them, in which every routine and solver can be called.

mod context;
mod matrix;
mod sparse;

pub use context::{AnyContext, AnyContextBuilder, BackendChoice, Generic};
pub use matrix::AnyMatrix;
pub use sparse::AnySparse;

use crate::{Backend, DType, Error, Result, Scalar};

/// The scalar that `TILEBLAS_DTYPE` names, or `f64` if that is unset or empty.
pub fn dtype_from_env() -> Result<DType> {
    from_env("TILEBLAS_DTYPE", DType::F64)
}

fn mismatch<T: Scalar, B: Backend>(dtype: DType, backend: &str) -> Error {
    Error::invalid("typed", "matrix", format!("is {dtype} on {backend}, not {} on {}", T::DTYPE, B::NAME))
}

fn from_env<V: std::str::FromStr<Err = Error>>(variable: &'static str, default: V) -> Result<V> {
    let text = std::env::var_os(variable).unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(default),
        name => name.parse().map_err(|error| match error {
            Error::InvalidArgument { reason, .. } => Error::invalid("context", variable, reason),
            other => other,
        }),
    }
}
