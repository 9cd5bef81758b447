//! Solving with the factor of a matrix of full column rank.

use super::Qr;
use crate::prelude::*;
use crate::{Triangular, condition};

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Qr<T, B, M> {
    /// The `X` that minimizes `‖A·X − B‖`, for an `A` with at least as many rows as columns.
    ///
    /// A zero on the diagonal of `R` gives [`Error::Singular`]. If the rank is in doubt, use
    /// [`least_squares`](crate::least_squares).
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        check_rows("solve", b.as_tile(), self.factor().rows())?;
        let mut rotated = Matrix::from_tile(b, ctx)?;
        self.solve_in_place(&mut rotated, ctx)?;
        Matrix::from_tile(&rotated.as_tile().slice(..self.factor().cols(), ..), ctx)
    }

    /// The same, with `X` in the first n rows of `B`. The norms of the rest of its columns are those of the residuals.
    pub fn solve_in_place(&self, b: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        check_rows("solve", b.as_tile(), self.factor().rows())?;
        let r = self.triangle()?;
        self.apply_q(Side::Left, Op::ConjTrans, b, ctx)?;
        r.solve_in_place(Side::Left, Op::NoTrans, &mut b.as_tile_mut().slice(..r.order(), ..), ctx)
    }

    /// The `X` of least norm with `Aᴴ·X = B`.
    pub fn solve_adjoint(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let r = self.triangle()?;
        check_rows("solve", b.as_tile(), r.order())?;
        let mut x = Matrix::zeros(self.factor().rows(), b.as_tile().cols(), ctx)?;
        let mut top = x.as_tile_mut().slice(..r.order(), ..);
        tile::lacpy(Part::Full, b, &mut top, ctx)?;
        r.solve_in_place(Side::Left, Op::ConjTrans, &mut top, ctx)?;
        self.apply_q(Side::Left, Op::NoTrans, &mut x, ctx)?;
        Ok(x)
    }

    /// An estimate of the condition in the 2-norm, from below: NaN or infinity if `A` is singular.
    pub(crate) fn condition(&self, ctx: &ExecutionContext<B>) -> Result<f64> {
        let n = self.factor().cols();
        let r = self.factor().slice(..n, ..);
        let norm = condition::two_norm(n, &|op, x| tile::trmv(Uplo::Upper, op, Diag::NonUnit, &r, x, ctx), ctx)?;
        Ok(norm * condition::two_norm(n, &|op, x| tile::trsv(Uplo::Upper, op, Diag::NonUnit, &r, x, ctx), ctx)?)
    }

    fn triangle(&self) -> Result<Triangular<'_, T, B>> {
        match self.factor().shape() {
            (rows, cols) if rows >= cols => {
                Triangular::of_tile(self.factor().slice(..cols, ..), Uplo::Upper, Diag::NonUnit)
            }
            (rows, cols) => {
                Err(Error::invalid("solve", "self", format!("is {rows}x{cols}: a wide matrix needs least_squares")))
            }
        }
    }
}
