//! Tiled factorizations and their factor objects, written once against `tile::*` for every scalar and backend.
#![forbid(unsafe_code)]

mod cholesky;
mod tiling;

pub use cholesky::{Cholesky, cholesky};
pub use tiling::tile_size;

mod prelude {
    pub use num_traits::One;
    pub use tileblas_handles::{Error, ExecutionContext, RealScalar, Result, Scalar};
    pub use tileblas_lowlevel::{Backend, Diag, Op, Routine, Side, Uplo};
    pub use tileblas_tiles::{AsTile, AsTileMut, Matrix, TileMut, TileRef, tile};
}
