//! Tiled factorizations and their factor objects, written once against `tile::*` for every scalar and backend.
//!
//! [`solve`] and [`least_squares`] are the safe ways to solve a system in one call. [`cholesky`], [`lu`] and [`qr`]
//! factor in place, and check only that the factor is finite. [`Eigenproblem`] and [`svd`] give spectra.
//!
//! A solver whose next step depends on a result waits for it, and says so. It returns its own failure at once, also
//! within a deferred scope.

#![forbid(unsafe_code)]

pub mod batched;
mod checks;
mod cholesky;
mod condition;
mod determinant;
mod eigen;
mod least_squares;
mod lu;
mod mixed;
mod qr;
mod scaling;
mod structured;
mod svd;
mod system;
mod tiling;

pub use cholesky::{Cholesky, cholesky, cholesky_with_jitter};
pub use determinant::Determinant;
pub use eigen::{Eigenpairs, Eigenproblem};
pub use least_squares::{Fit, LeastSquares, least_squares};
pub use lu::{Lu, lu, lu_in_place};
pub use mixed::{MixedSystem, Path, Refined, solve_mixed};
pub use qr::{Qr, qr, qr_in_place};
pub use structured::{Hermitian, Triangular, gram};
pub use svd::{Svd, singular_values, svd};
pub use system::{Method, System, solve};
pub use tiling::tile_size;

mod prelude {
    pub use num_traits::{One, Zero};
    pub use tileblas_handles::{Error, ExecutionContext, HostRef, RealScalar, Result, Scalar};
    pub use tileblas_lowlevel::{Backend, Diag, Direction, Norm, Op, Part, Pivots, Routine, Side, Symmetry, Uplo};
    pub use tileblas_tiles::{AsTile, AsTileMut, Matrix, TileMut, TileRef, tile};

    pub(crate) use crate::checks::*;
}
