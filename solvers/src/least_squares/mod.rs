//! Minimum-norm least squares, for any shape and rank.
//!
//! A matrix of rank r is `F·Gᴴ`, where both have r independent columns, and its pseudoinverse is then `(Gᴴ)⁺·F⁺`. At full
//! rank one of the two is the identity.

mod rank;
mod tall;

use std::fmt;

use rank::RowSpace;
use tall::Tall;

use crate::prelude::*;
use crate::scaling;

/// The result of [`least_squares`].
#[derive(Debug)]
pub struct Fit<T: Scalar, B: Backend> {
    /// Of all `X` that minimize `‖A·X − B‖`, the one of least norm.
    pub x: Matrix<T, B>,
    /// The numerical rank of `A`.
    pub rank: usize,
    /// The 2-norm of each column of `A·X − B`.
    pub residual_norms: Vec<T::Real>,
}

/// Solves a tall, wide or rank-deficient system in one call. See [`LeastSquares`] for how the rank is decided.
pub fn least_squares<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Fit<T, B>> {
    check_rows(ROUTINE, b.as_tile(), a.as_tile().rows())?;
    let factored = LeastSquares::new(a, ctx)?;
    let (x, mut residual) = (factored.solve(b, ctx)?, Matrix::from_tile(b, ctx)?);
    tile::gemm(Op::NoTrans, Op::NoTrans, -T::one(), a, &x, T::one(), &mut residual, ctx)?;
    let residual_norms =
        scaling::norms(Side::Right, residual.as_tile(), ctx)?.into_iter().map(T::Real::from_f64).collect();
    Ok(Fit { x, rank: factored.rank(), residual_norms })
}

const ROUTINE: &str = "least_squares";

/// The pseudoinverse of a matrix, in factored form.
pub struct LeastSquares<T, B: Backend> {
    shape: (usize, usize),
    rank: usize,
    f: Option<Tall<T, B>>,
    g: Option<Tall<T, B>>,
}

impl<T: Scalar, B: Backend> LeastSquares<T, B> {
    /// Factors a copy of `a`. It waits several times. NaN or an infinity gives [`Error::NotFinite`].
    ///
    /// The rank is the number of singular values above `max(m, n)·ε` times the largest, after rows and columns have been
    /// equilibrated. So units do not decide it. Norms are still minimized in the original variables. A matrix that is
    /// clearly of full rank costs one QR factorization, and any other a singular value decomposition too.
    pub fn new(a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        decide(ROUTINE, ctx, |ctx| tile::check_finite(Part::Full, a, ctx))?;
        decide(ROUTINE, ctx, |ctx| Self::factor(a.as_tile(), ctx))
    }

    fn factor(a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        // The estimate of the condition may be too low by this factor.
        const DOUBT: f64 = 16.0;
        let (shape, (m, n)) = (a.shape(), a.shape());
        let (full, cutoff) = (m.min(n), m.max(n) as f64 * T::epsilon().to_f64());
        if full == 0 {
            return Ok(Self { shape, rank: 0, f: None, g: None });
        }
        let tall = Tall::new(if m >= n { Matrix::from_tile(&a, ctx)? } else { Matrix::from_adjoint(&a, ctx)? }, ctx)?;
        let is_clearly_full = DOUBT * tall.condition(ctx)? * cutoff < 1.0;
        let space = if is_clearly_full { None } else { Some(RowSpace::of(a, cutoff, ctx)?) };
        let (rank, f, g) = match space.filter(|space| space.rank < full) {
            None if m >= n => (full, Some(tall), None),
            None => (full, None, Some(tall)),
            Some(space) if space.rank == 0 => (0, None, None),
            Some(space) => {
                drop(tall);
                let (rank, [f, g]) = (space.rank, space.split(a, ctx)?);
                (rank, Some(Tall::new(f, ctx)?), Some(Tall::with_pivoting(g, ctx)?))
            }
        };
        Ok(Self { shape, rank, f, g })
    }

    /// The numerical rank.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// `A⁺·B`. NaN or an infinity in `B`, or a solution that overflows, gives [`Error::NotFinite`].
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        check_rows(ROUTINE, b.as_tile(), self.shape.0)?;
        as_routine(ROUTINE, ctx, |ctx| {
            tile::check_finite(Part::Full, b, ctx)?;
            if self.rank == 0 {
                return Matrix::zeros(self.shape.1, b.as_tile().cols(), ctx);
            }
            let y = self.f.iter().try_fold(Matrix::from_tile(b, ctx)?, |b, f| f.solve(b, ctx))?;
            let x = self.g.iter().try_fold(y, |y, g| g.solve_adjoint(y, ctx))?;
            tile::check_finite(Part::Full, &x, ctx).map(|()| x)
        })
    }
}

impl<T: Scalar, B: Backend> fmt::Debug for LeastSquares<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastSquares").field("shape", &self.shape).field("rank", &self.rank).finish()
    }
}
