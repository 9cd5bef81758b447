//! Solving with the factor.

use super::Lu;
use crate::prelude::*;

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Lu<T, B, M> {
    /// `A⁻¹·B`, for any number of columns in `b`. A zero pivot gives [`Error::Singular`].
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.solve_with(Op::NoTrans, b, ctx)
    }

    /// `op(A)⁻¹·B`
    pub fn solve_with(&self, op: Op, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut x = Matrix::from_tile(b, ctx)?;
        self.solve_in_place_with(op, &mut x, ctx)?;
        Ok(x)
    }

    /// `B ← A⁻¹·B`
    pub fn solve_in_place(&self, b: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        self.solve_in_place_with(Op::NoTrans, b, ctx)
    }

    /// `B ← op(A)⁻¹·B`. If it fails, `B` is as it was.
    pub fn solve_in_place_with(&self, op: Op, b: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_rows("solve", b.as_tile(), self.factor().rows())?;
        ctx.defer_failure(self.regular_order("solve").and_then(|_| tile::getrs(op, &self.factor, &self.pivots, b, ctx)))
    }
}
