//! Changing the factor by a low rank, with unitary transformations from the right.
//!
//! If `[L X]·Q = [L̃ 0]`, then `L̃·L̃ᴴ = L·Lᴴ + X·Xᴴ`; and if `[L 0]·Q = [L̃ X]`, it is `L·Lᴴ − X·Xᴴ`. For the latter, take
//! `P = L⁻¹·X` and `Rᴴ·R = I − Pᴴ·P`. The columns of `[P; R]` are then orthonormal, and `Qᴴ` must turn them into `[0; I]`.

mod blocks;
mod rotations;

use super::{Cholesky, factor_ops};
use crate::prelude::*;
use crate::qr::qr;

impl<T: Scalar, B: Backend, M: AsTileMut<T, B>> Cholesky<T, B, M> {
    /// Turns this into the factor of `A + X·Xᴴ`, for an n by k `X`, in `O(k·n²)` operations. It waits.
    pub fn update(&mut self, x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let Some(x) = self.thin_copy("update", x.as_tile(), ctx)? else { return Ok(()) };
        let (width, uplo, factor) = (self.block_width(x.cols(), ctx), self.uplo, self.factor.as_tile_mut());
        decide("update", ctx, |ctx| match width {
            Some(width) => blocks::update(factor, uplo, x, width, ctx),
            None => rotations::update(factor, uplo, x, ctx),
        })
    }

    /// Turns this into the factor of `A − X·Xᴴ`. It waits.
    ///
    /// If that is not positive definite, the factor stays as it was. The position in the error is then that of the first
    /// column of `X` that is too much, unless `X` has more columns than rows.
    pub fn downdate(&mut self, x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let Some(mut p) = self.thin_copy("downdate", x.as_tile(), ctx)? else { return Ok(()) };
        let (mut r, one) = (Matrix::identity(p.cols(), ctx)?, T::Real::one());
        tile::trsm(
            Side::Left,
            self.uplo,
            factor_ops(self.uplo)[0],
            Diag::NonUnit,
            T::one(),
            &self.factor,
            &mut p,
            ctx,
        )?;
        tile::herk(Uplo::Upper, Op::ConjTrans, -one, &p, one, &mut r, ctx)?;
        decide("downdate", ctx, |ctx| tile::potrf(Uplo::Upper, &mut r, ctx))?;

        let (width, uplo, factor) = (self.block_width(p.cols(), ctx), self.uplo, self.factor.as_tile_mut());
        decide("downdate", ctx, |ctx| match width {
            Some(width) => blocks::downdate(factor, uplo, p, r, width, ctx),
            None => rotations::downdate(factor, uplo, p, r, ctx),
        })
    }

    /// Blocks as wide as `X` take the fewest operations, but each has a fixed cost too. `None` stands for rotations, each
    /// of which has to be read back from the device.
    fn block_width(&self, k: usize, ctx: &ExecutionContext<B>) -> Option<usize> {
        let by_default = if B::QUEUED { Some(k.max(128)) } else { (k > 12).then_some(k.max(24)) };
        self.factor.forced_tile_size().or(ctx.settings().tile_size).or(by_default).map(|width| width.min(self.order()))
    }

    /// A matrix with the same `X·Xᴴ` and at most n columns, unless it is empty.
    fn thin_copy(
        &self,
        routine: &'static str,
        x: TileRef<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Option<Matrix<T, B>>> {
        if x.rows() != self.order() {
            return Err(Error::invalid(
                routine,
                "x",
                format!("has {} rows, and the matrix has {}", x.rows(), self.order()),
            ));
        }
        decide(routine, ctx, |ctx| {
            tile::check_finite(Part::Full, &x, ctx)?;
            match x.shape() {
                (0, _) | (_, 0) => Ok(None),
                (n, k) if k <= n => Matrix::from_tile(&x, ctx).map(Some),
                _ => Matrix::from_adjoint(&qr(Matrix::from_adjoint(&x, ctx)?, ctx)?.r(ctx)?, ctx).map(Some),
            }
        })
    }
}
