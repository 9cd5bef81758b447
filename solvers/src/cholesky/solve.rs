//! Solving with the factor.

use super::Cholesky;
use crate::prelude::*;

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Cholesky<T, B, M> {
    /// `A⁻¹·B`, for any number of columns in `b`.
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.check_rows(b)?;
        let mut x = Matrix::from_tile(b, ctx)?;
        self.solve_in_place(&mut x, ctx)?;
        Ok(x)
    }

    /// `B ← A⁻¹·B`
    pub fn solve_in_place(&self, b: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        self.check_rows(b)?;
        let ops = if self.uplo == Uplo::Lower { [Op::NoTrans, Op::ConjTrans] } else { [Op::ConjTrans, Op::NoTrans] };
        ops.into_iter()
            .try_for_each(|op| tile::trsm(Side::Left, self.uplo, op, Diag::NonUnit, T::one(), &self.factor, b, ctx))
    }

    fn check_rows(&self, b: &impl AsTile<T, B>) -> Result<()> {
        match b.as_tile().rows() {
            rows if rows == self.order() => Ok(()),
            rows => Err(Error::invalid("solve", "b", format!("has {rows} rows, and the matrix has {}", self.order()))),
        }
    }
}
