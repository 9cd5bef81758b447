//! The inverse, and the condition.

use super::Lu;
use crate::condition;
use crate::prelude::*;

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Lu<T, B, M> {
    /// `A⁻¹ = U⁻¹·L⁻¹·P`. It waits, and takes a second n by n matrix for a while. A zero pivot gives
    /// [`Error::Singular`].
    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let n = self.regular_order("inverse")?;
        let mut columns: Vec<_> = (0..n).collect();
        self.pivots.to_indices(ctx)?.into_iter().enumerate().rev().for_each(|(step, row)| columns.swap(step, row));

        let (mut l, mut inverse) = (self.l(ctx)?, Matrix::zeros(n, n, ctx)?);
        tile::trtri(Uplo::Lower, Diag::Unit, &mut l, ctx)?;
        tile::gather_columns(&columns, &l, &mut inverse, ctx)?;
        tile::trsm(Side::Left, Uplo::Upper, Op::NoTrans, Diag::NonUnit, T::one(), &self.factor, &mut inverse, ctx)?;
        Ok(inverse)
    }

    /// An estimate of `1 / (‖A‖₁·‖A⁻¹‖₁)`, from about ten solves and products. It waits for each.
    pub fn rcond(&self, ctx: &ExecutionContext<B>) -> Result<T::Real> {
        let norm = condition::one_norm(
            order_of("rcond", "self", self.factor())?,
            1.0,
            &|op, x| self.times_lu(op, x, ctx),
            ctx,
        )?;
        self.rcond_given(norm, ctx)
    }

    /// The same at half the cost, given `‖A‖₁` from before the factorization.
    pub fn rcond_given(&self, norm: T::Real, ctx: &ExecutionContext<B>) -> Result<T::Real> {
        let n = order_of("rcond", "self", self.factor())?;
        if self.zero_pivot.is_some() {
            return Ok(Zero::zero());
        }
        // Interchanges do not change the norm.
        let solve = |op, x: &mut TileMut<T, B>| {
            triangles(op == Op::NoTrans)
                .into_iter()
                .try_for_each(|(uplo, diag)| tile::trsv(uplo, op, diag, &self.factor, x, ctx))
        };
        condition::rcond(n, norm, &solve, ctx)
    }

    fn times_lu(&self, op: Op, x: &mut TileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        triangles(op != Op::NoTrans)
            .into_iter()
            .try_for_each(|(uplo, diag)| tile::trmv(uplo, op, diag, &self.factor, x, ctx))
    }
}

fn triangles(is_l_first: bool) -> [(Uplo, Diag); 2] {
    let (l, u) = ((Uplo::Lower, Diag::Unit), (Uplo::Upper, Diag::NonUnit));
    if is_l_first { [l, u] } else { [u, l] }
}
