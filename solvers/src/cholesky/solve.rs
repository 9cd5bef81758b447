//! Solving with the factor.

use super::{Cholesky, factor_ops};
use crate::prelude::*;

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Cholesky<T, B, M> {
    /// `A⁻¹·B`, for any number of columns in `b`.
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        check_rows("solve", b.as_tile(), self.order())?;
        let mut x = Matrix::from_tile(b, ctx)?;
        self.solve_in_place(&mut x, ctx)?;
        Ok(x)
    }

    /// `B ← A⁻¹·B`
    pub fn solve_in_place(&self, b: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_rows("solve", b.as_tile(), self.order())?;
        let solve = |op| tile::trsm(Side::Left, self.uplo, op, Diag::NonUnit, T::one(), &self.factor, b, ctx);
        factor_ops(self.uplo).into_iter().try_for_each(solve)
    }
}
