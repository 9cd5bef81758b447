//! The QR factorization by Householder reflectors.

mod factor;
mod solve;

use std::fmt;

pub use factor::{qr, qr_in_place};

use crate::prelude::*;

/// A factorization `A = Q·R` in LAPACK's layout, held in `M`: a matrix that it owns, or a borrowed view.
pub struct Qr<T, B: Backend, M = Matrix<T, B>> {
    factor: M,
    tau: Matrix<T, B>,
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Qr<T, B, M> {
    /// Takes `factor` and the column `tau` as [`tile::geqrf`] leaves them. Their values are not checked.
    pub fn from_parts(factor: M, tau: Matrix<T, B>) -> Result<Self> {
        check_tau(factor.as_tile(), tau.as_tile())?;
        Ok(Self { factor, tau })
    }

    /// The storage and `tau`.
    pub fn into_parts(self) -> (M, Matrix<T, B>) {
        (self.factor, self.tau)
    }

    /// The storage: `R`, and under it the reflectors without their leading ones.
    pub fn factor(&self) -> TileRef<'_, T, B> {
        self.factor.as_tile()
    }

    /// The weights of the reflectors.
    pub fn tau(&self) -> TileRef<'_, T, B> {
        self.tau.as_tile()
    }

    /// `R` as a matrix of its own, min(m, n) by n.
    pub fn r(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        Matrix::from_part(Part::Upper, &self.factor().slice(..self.tau.rows(), ..), ctx)
    }

    /// The first min(m, n) columns of `Q`.
    pub fn thin_q(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.columns_of_q(self.tau.rows(), ctx)
    }

    /// All of `Q`, which is m by m.
    pub fn full_q(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.columns_of_q(self.factor().rows(), ctx)
    }

    /// `C ← op(Q)·C` on the left, or `C ← C·op(Q)` on the right, for the full `Q`. For complex data, `op` is `NoTrans` or
    /// `ConjTrans`.
    pub fn apply_q(&self, side: Side, op: Op, c: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let ((rows, cols), order) = (c.as_tile().shape(), self.factor().rows());
        if side.order((rows, cols)) != order {
            return Err(Error::invalid("apply_q", "c", format!("is {rows}x{cols}, and Q is {order}x{order}")));
        }
        tile::unmqr(side, op, &self.reflectors(), &self.tau, c, ctx)
    }

    fn reflectors(&self) -> TileRef<'_, T, B> {
        self.factor().slice(.., ..self.tau.rows())
    }

    fn columns_of_q(&self, count: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut q = Matrix::zeros(self.factor().rows(), count, ctx)?;
        tile::lacpy(Part::Full, &self.reflectors(), &mut q.as_tile_mut().slice(.., ..self.tau.rows()), ctx)?;
        tile::ungqr(&mut q, &self.tau, ctx)?;
        Ok(q)
    }
}

fn check_tau<T: Scalar, B: Backend>(a: TileRef<T, B>, tau: TileRef<T, B>) -> Result<()> {
    let steps = a.rows().min(a.cols());
    if tau.shape() == (steps, 1) {
        Ok(())
    } else {
        Err(Error::invalid("qr", "tau", format!("must be a column of {steps}")))
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> fmt::Debug for Qr<T, B, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Qr").field("factor", &self.factor()).finish()
    }
}
