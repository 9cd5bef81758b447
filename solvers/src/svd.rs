//! The singular value decomposition.

use crate::prelude::*;

/// `A = U·diag(values)·Vᴴ` for an m by n `A`, with k = min(m, n).
#[derive(Debug)]
pub struct Svd<T: Scalar, B: Backend> {
    /// Orthonormal columns, m by k.
    pub u: Matrix<T, B>,
    /// A column of k, in descending order.
    pub values: Matrix<T::Real, B>,
    /// Orthonormal rows, k by n.
    pub vh: Matrix<T, B>,
}

/// The thin singular value decomposition of a matrix of any shape. NaN or an infinity gives [`Error::NotFinite`].
pub fn svd<T: Scalar, B: Backend>(a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Svd<T, B>> {
    let (m, n) = a.as_tile().shape();
    let (mut u, mut vh) = (Matrix::zeros(m, m.min(n), ctx)?, Matrix::zeros(m.min(n), n, ctx)?);
    let values = decompose(Matrix::from_tile(a, ctx)?, Some(u.as_tile_mut()), Some(vh.as_tile_mut()), ctx)?;
    Ok(Svd { u, values, vh })
}

/// The singular values alone, as a column in descending order.
pub fn singular_values<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T::Real, B>> {
    decompose(Matrix::from_tile(a, ctx)?, None, None, ctx)
}

pub fn decompose<T: Scalar, B: Backend>(
    mut a: Matrix<T, B>,
    u: Option<TileMut<T, B>>,
    vh: Option<TileMut<T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T::Real, B>> {
    let mut values = Matrix::zeros(a.rows().min(a.cols()), 1, ctx)?;
    as_routine("svd", ctx, |ctx| tile::gesvd(&mut a, &mut values, u, vh, ctx))?;
    Ok(values)
}
