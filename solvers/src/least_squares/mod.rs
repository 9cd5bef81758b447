//! Minimum-norm least squares, for any shape and rank.
//!
//! A matrix of rank r is `F·Gᴴ`, where both have r independent columns, and its pseudoinverse is then `(Gᴴ)⁺·F⁺`. At full
//! rank one of the two is the identity.

mod tall;

use std::fmt;

use tall::Tall;

use crate::prelude::*;
use crate::scaling::{self, Scaling};
use crate::svd;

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
        let upright = || if m >= n { Matrix::from_tile(&a, ctx) } else { Matrix::from_adjoint(&a, ctx) };
        let of_full_rank = |tall| match m >= n {
            true => Self { shape, rank: full, f: Some(tall), g: None },
            false => Self { shape, rank: full, f: None, g: Some(tall) },
        };
        let of_rank_zero = Self { shape, rank: 0, f: None, g: None };
        if full == 0 {
            return Ok(of_rank_zero);
        }
        let tall = Tall::new(upright()?, ctx)?;
        if DOUBT * tall.condition(ctx)? * cutoff < 1.0 {
            return Ok(of_full_rank(tall));
        }
        drop(tall);

        // Zeros can hide a bad scaling of one side from an equilibration that starts with the other.
        let mut space = RowSpace::of(a, Side::Right, cutoff, ctx)?;
        if space.rank < full && space.was_scaled {
            space = std::cmp::max_by_key(RowSpace::of(a, Side::Left, cutoff, ctx)?, space, |space| space.rank);
        }
        match space.rank {
            0 => Ok(of_rank_zero),
            rank if rank == full => Ok(of_full_rank(Tall::with_sorted_rows(upright()?, ctx)?)),
            rank => {
                let [f, g] = space.split(a, ctx)?.map(|half| Tall::with_sorted_rows(half, ctx));
                Ok(Self { shape, rank, f: Some(f?), g: Some(g?) })
            }
        }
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

/// The right singular vectors of an equilibrated copy `Dᵣ·A·D`, and its rank.
struct RowSpace<T, B: Backend> {
    vh: Matrix<T, B>,
    rank: usize,
    columns: Scaling<T, B>,
    was_scaled: bool,
}

impl<T: Scalar, B: Backend> RowSpace<T, B> {
    fn of(a: TileRef<T, B>, first: Side, cutoff: f64, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (mut scaled, mut vh) = (Matrix::from_tile(&a, ctx)?, Matrix::zeros(a.rows().min(a.cols()), a.cols(), ctx)?);
        let [rows, columns] = scaling::equilibrate(Some(first), &mut scaled, ctx)?;
        let values = svd::decompose(scaled, None, Some(vh.as_tile_mut()), ctx)?.to_col_major(ctx)?;
        let rank = values.iter().take_while(|value| value.to_f64() > cutoff * values[0].to_f64()).count();
        Ok(Self { vh, rank, was_scaled: !(rows.is_identity() && columns.is_identity()), columns })
    }

    /// `F = A·D·V` and `G = D⁻¹·V`, for the first `rank` vectors `V`.
    fn split(self, a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<[Matrix<T, B>; 2]> {
        let mut g = Matrix::from_adjoint(&self.vh.as_tile().slice(..self.rank, ..), ctx)?;
        let (mut scaled, mut f) = (Matrix::from_tile(&a, ctx)?, Matrix::zeros(a.rows(), self.rank, ctx)?);
        self.columns.apply(Side::Right, &mut scaled, ctx)?;
        tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), &scaled, &g, T::zero(), &mut f, ctx)?;
        self.columns.inverse(ctx)?.apply(Side::Left, &mut g, ctx)?;
        Ok([f, g])
    }
}

impl<T: Scalar, B: Backend> fmt::Debug for LeastSquares<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastSquares").field("shape", &self.shape).field("rank", &self.rank).finish()
    }
}
