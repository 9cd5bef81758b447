//! Matrices, their tiles, and the safe routines on tiles.
#![forbid(unsafe_code)]

mod as_tile;
mod batch;
mod failures;
mod grid;
mod matrix;
pub mod tile;

pub use as_tile::{AsTile, AsTileMut, TileMut, TileRef};
pub use batch::{AsBatch, AsBatchMut, Batch};
pub use failures::Failures;
pub use grid::Tiled;
pub use matrix::Matrix;
