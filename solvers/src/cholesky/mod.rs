//! The Cholesky factorization of a Hermitian positive definite matrix.

mod columns;
mod factor;
mod inverse;
mod jitter;
mod solve;
mod update;

use std::fmt;
use std::marker::PhantomData;

pub use factor::cholesky;
pub use jitter::cholesky_with_jitter;

use crate::prelude::*;

/// A factorization `A = L·Lᴴ` or `A = Uᴴ·U`, held in one triangle of `M`: a matrix that it owns, or a borrowed view.
pub struct Cholesky<T, B: Backend, M = Matrix<T, B>> {
    factor: M,
    uplo: Uplo,
    scalar_and_backend: PhantomData<(T, B)>,
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Cholesky<T, B, M> {
    /// Takes the named triangle of the square matrix `factor` as `L` or `U`. Its values are not checked.
    pub fn from_parts(factor: M, uplo: Uplo) -> Result<Self> {
        order_of("cholesky", "a", factor.as_tile())?;
        Ok(Self { factor, uplo, scalar_and_backend: PhantomData })
    }

    /// The storage, and the triangle of it that holds the factor.
    pub fn into_parts(self) -> (M, Uplo) {
        (self.factor, self.uplo)
    }

    /// The order of `A`.
    pub fn order(&self) -> usize {
        self.factor().rows()
    }

    /// The triangle that holds the factor.
    pub fn uplo(&self) -> Uplo {
        self.uplo
    }

    /// The storage. Its other triangle is as it was before the factorization.
    pub fn factor(&self) -> TileRef<'_, T, B> {
        self.factor.as_tile()
    }

    /// `L` or `U` as a matrix of its own, with zeros in the other triangle.
    pub fn to_triangular(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        Matrix::from_part(self.uplo.into(), &self.factor, ctx)
    }

    /// The natural logarithm of the determinant of `A`. It waits for the device.
    pub fn logdet(&self, ctx: &ExecutionContext<B>) -> Result<T::Real> {
        Ok(logdet_of(&self.factor().diagonal().to_col_major(ctx)?))
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> fmt::Debug for Cholesky<T, B, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cholesky").field("factor", &self.factor()).field("uplo", &self.uplo).finish()
    }
}

/// The flags that make `L` and `Lᴴ` of a stored triangle.
pub(crate) fn factor_ops(uplo: Uplo) -> [Op; 2] {
    if uplo == Uplo::Lower { [Op::NoTrans, Op::ConjTrans] } else { [Op::ConjTrans, Op::NoTrans] }
}

/// That of the matrix whose factor has this diagonal.
pub(crate) fn logdet_of<T: Scalar>(diagonal: &[T]) -> T::Real {
    T::Real::from_f64(2.0 * diagonal.iter().map(|pivot| pivot.abs().to_f64().ln()).sum::<f64>())
}
