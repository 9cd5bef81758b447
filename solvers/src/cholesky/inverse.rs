//! The inverse, and the condition.

use super::{Cholesky, factor_ops};
use crate::condition;
use crate::prelude::*;

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Cholesky<T, B, M> {
    /// `A⁻¹`, with both triangles.
    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut inverse = Cholesky::from_parts(self.to_triangular(ctx)?, self.uplo)?.invert(ctx)?;
        tile::mirror(Symmetry::Hermitian, self.uplo, &mut inverse, ctx)?;
        Ok(inverse)
    }

    /// An estimate of `1 / (‖A‖₁·‖A⁻¹‖₁)`, from about ten solves and products. It waits for each.
    pub fn rcond(&self, ctx: &ExecutionContext<B>) -> Result<T::Real> {
        let product = |_, x: &mut TileMut<T, B>| {
            factor_ops(self.uplo)
                .into_iter()
                .rev()
                .try_for_each(|op| tile::trmv(self.uplo, op, Diag::NonUnit, &self.factor, x, ctx))
        };
        self.rcond_given(condition::one_norm(self.order(), 1.0, &product, ctx)?, ctx)
    }

    /// The same at half the cost, given `‖A‖₁` from before the factorization.
    pub fn rcond_given(&self, norm: T::Real, ctx: &ExecutionContext<B>) -> Result<T::Real> {
        condition::rcond(self.order(), norm, &|_, x: &mut TileMut<T, B>| self.solve_in_place(x, ctx), ctx)
    }
}

impl<T: Scalar, B: Backend, M: AsTileMut<T, B>> Cholesky<T, B, M> {
    /// Replaces the factor by the same triangle of `A⁻¹`, and returns the storage.
    pub fn invert(mut self, ctx: &ExecutionContext<B>) -> Result<M> {
        tile::potri(self.uplo, &mut self.factor.as_tile_mut().with_origin((0, 0)), ctx)?;
        Ok(self.factor)
    }
}
