//! The routines on tiles. A tile here is any view or matrix, so a range of tiles is one call.
//!
//! These hold for every routine, on every backend and provider:
//!
//! - A `beta` of zero never reads the output, and an `alpha` of zero never reads the inputs.
//! - Empty shapes are legal. An empty inner dimension still scales the output by `beta`.
//! - Only the named triangle is read or written, and nothing outside a tile is touched.
//! - `ConjTrans` on real data is `Trans`.
//! - Shapes that do not agree give [`InvalidArgument`](tileblas_handles::Error::InvalidArgument) before any work.

mod batched;
mod cholesky;
mod eigen;
mod elementwise;
mod level1;
mod level2;
mod level3;
mod lu;
mod qr;
mod reductions;
mod transfer;

pub use batched::*;
pub use cholesky::*;
pub use eigen::*;
pub use elementwise::*;
pub use level1::*;
pub use level2::*;
pub use level3::*;
pub use lu::*;
pub use qr::*;
pub use reductions::*;
pub use transfer::*;

mod prelude {
    pub use tileblas_handles::{ExecutionContext, Result, Scalar};
    pub use tileblas_lowlevel::{
        Alpha, Backend, Diag, Direction, Eigen, Norm, Op, Part, Pencil, PivotsMut, PivotsRef, Pointwise, Side,
        Structure, Symmetry, Uplo, views,
    };

    pub use crate::{AsTile, AsTileMut, TileMut};
}
