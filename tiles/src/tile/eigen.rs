//! Eigenproblems and singular values. The names `syevd`, `syevr` and `sygst` work too, for any scalar.

use super::prelude::*;

/// Reduces a generalized Hermitian eigenproblem to a standard one, where `b` holds the Cholesky factor of `B`.
///
/// `A` and `B` are n by n. With the lower triangles, `A` becomes `L⁻¹·A·L⁻ᴴ` for [`Pencil::Quotient`] and `Lᴴ·A·L` for
/// [`Pencil::Product`]; with the upper ones, `L` stands for `Uᴴ`.
pub fn hegst<T: Scalar, B: Backend>(
    pencil: Pencil,
    uplo: Uplo,
    a: &mut impl AsTileMut<T, B>,
    b: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::hegst(pencil, uplo, a.as_tile_mut(), b.as_tile(), ctx)
}

/// The eigenvalues of a Hermitian matrix, in ascending order.
///
/// `A` is n by n, and `values` is a column of n. With [`Eigen::Vectors`], all of `A` is replaced by orthonormal
/// eigenvectors; otherwise its named triangle is destroyed.
/// It waits to see that `A` is finite, and gives [`NotFinite`](tileblas_handles::Error::NotFinite) if not.
pub fn heevd<T: Scalar, B: Backend>(
    job: Eigen,
    uplo: Uplo,
    a: &mut impl AsTileMut<T, B>,
    values: &mut impl AsTileMut<T::Real, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::heevd(job, uplo, a.as_tile_mut(), values.as_tile_mut(), ctx)
}

/// A range of the eigenvalues of a Hermitian matrix: in ascending order, those from place `first` on, counted from 0.
///
/// `A` is n by n, and its named triangle is destroyed. `values` is a column of k, and `vectors`, if wanted, is n by k.
/// It waits to see that `A` is finite, as [`heevd`] does.
pub fn heevr<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: &mut impl AsTileMut<T, B>,
    first: usize,
    values: &mut impl AsTileMut<T::Real, B>,
    vectors: Option<TileMut<'_, T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::heevr(uplo, a.as_tile_mut(), first, values.as_tile_mut(), vectors, ctx)
}

/// The singular value decomposition `A = U·diag(values)·Vᴴ`, with the values in descending order.
///
/// `A` is m by n, and is destroyed. `values` is a column of k = min(m, n). `U`, if wanted, is m by k or m by m, and `Vᴴ`
/// is k by n or n by n.
/// It waits to see that `A` is finite, and gives [`NotFinite`](tileblas_handles::Error::NotFinite) if not.
pub fn gesvd<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    values: &mut impl AsTileMut<T::Real, B>,
    u: Option<TileMut<'_, T, B>>,
    vh: Option<TileMut<'_, T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gesvd(a.as_tile_mut(), values.as_tile_mut(), u, vh, ctx)
}

pub use self::{heevd as syevd, heevr as syevr, hegst as sygst};
