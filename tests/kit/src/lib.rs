//! What the tests share: a plain reference that uses none of the library's routines, and a runner for every backend.

mod dense;
mod framed;
mod runner;

pub use dense::{Dense, UNTOUCHED, assert_within};
pub use framed::Framed;
pub use runner::{Suite, public_matrices};
