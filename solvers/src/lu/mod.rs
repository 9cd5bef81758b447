//! The LU factorization with partial pivoting.

mod factor;
mod inverse;
mod solve;

use std::fmt;
use std::marker::PhantomData;

pub use factor::{lu, lu_in_place};

use crate::prelude::*;

/// A factorization `P·A = L·U`, held in `M`: a matrix that it owns, or a borrowed view.
pub struct Lu<T, B: Backend, M = Matrix<T, B>> {
    factor: M,
    pivots: Pivots<B>,
    zero_pivot: Option<usize>,
    scalar: PhantomData<T>,
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Lu<T, B, M> {
    /// Takes `factor` and `pivots` as [`tile::getrf`] leaves them. It waits, to look for a zero pivot.
    pub fn from_parts(factor: M, pivots: Pivots<B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        check_pivots(factor.as_tile(), &pivots)?;
        let zero_pivot =
            first_zero(ctx.deferred(|ctx| tile::check_diagonal(&factor.as_tile().with_origin((0, 0)), ctx)))?;
        Ok(Self { factor, pivots, zero_pivot, scalar: PhantomData })
    }

    /// The storage and the pivots.
    pub fn into_parts(self) -> (M, Pivots<B>) {
        (self.factor, self.pivots)
    }

    /// The storage: `U`, and under it `L` without its diagonal of ones.
    pub fn factor(&self) -> TileRef<'_, T, B> {
        self.factor.as_tile()
    }

    /// The row interchanges `P`.
    pub fn pivots(&self) -> &Pivots<B> {
        &self.pivots
    }

    /// The first place at which `U` has a zero on its diagonal, if `A` is singular in that way.
    pub fn zero_pivot(&self) -> Option<usize> {
        self.zero_pivot
    }

    /// `L` as a matrix of its own, m by min(m, n).
    pub fn l(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut l = Matrix::from_part(Part::Lower, &self.factor().slice(.., ..self.pivots.steps()), ctx)?;
        tile::laset(Part::Full, T::one(), T::one(), &mut l.as_tile_mut().diagonal(), ctx)?;
        Ok(l)
    }

    /// `U` as a matrix of its own, min(m, n) by n.
    pub fn u(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        Matrix::from_part(Part::Upper, &self.factor().slice(..self.pivots.steps(), ..), ctx)
    }

    /// The order of an `A` that can be solved with.
    fn regular_order(&self, routine: &'static str) -> Result<usize> {
        let order = order_of(routine, "self", self.factor())?;
        self.zero_pivot.map_or(Ok(order), |position| Err(Error::Singular { routine, position }))
    }
}

fn check_pivots<T: Scalar, B: Backend>(a: TileRef<T, B>, pivots: &Pivots<B>) -> Result<()> {
    match a.shape() {
        (rows, cols) if (pivots.rows(), pivots.steps()) == (rows, rows.min(cols)) => Ok(()),
        (rows, cols) => Err(Error::invalid("lu", "pivots", format!("were not made for a {rows}x{cols} matrix"))),
    }
}

/// What a look at the diagonal found.
fn first_zero(checked: Result<()>) -> Result<Option<usize>> {
    match checked {
        Err(Error::Singular { routine: "check_diagonal", position }) => Ok(Some(position)),
        other => other.map(|()| None).map_err(|error| error.in_routine("lu")),
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> fmt::Debug for Lu<T, B, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lu").field("factor", &self.factor()).field("zero_pivot", &self.zero_pivot).finish()
    }
}
