//! The pattern of a sparse matrix, whose indices are always in range, and what is known of it.

mod analysis;
mod pattern;
mod structure;

#[cfg(feature = "cuda")]
pub(crate) use analysis::CHUNK_ROWS;
pub use analysis::Locality;
pub(crate) use pattern::Indices;
pub use pattern::{IndexWidth, Pattern, SparseRef};
pub use structure::{BlockRows, collected};
