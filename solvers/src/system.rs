//! Solving a square system safely: equilibrated, and refused if no digit of the solution could be trusted.

use std::fmt;

use crate::prelude::*;
use crate::scaling::{self, Scaling};
use crate::{Cholesky, Determinant, Lu, Qr, cholesky, condition, lu, qr};

/// The `X` with `A·X = B`, for a square `A`. See [`System`] for what is done and what is refused.
pub fn solve<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    check_rows("solve", b.as_tile(), a.as_tile().rows())?;
    System::new(a, Method::Auto, ctx)?.solve(b, ctx)
}

/// The factorization of a [`System`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Cholesky if the matrix is exactly Hermitian and that succeeds, else LU.
    Auto,
    /// Cholesky, of the Hermitian matrix that the lower triangle stands for.
    Cholesky,
    /// LU with partial pivoting, unless its entries grow so much that QR has to take over.
    Lu,
    /// Householder QR, at twice the cost of LU.
    Qr,
}

/// The factor of an equilibrated copy of a square matrix, which is known to be regular. It borrows the matrix.
pub struct System<'a, T: Scalar, B: Backend> {
    a: TileRef<'a, T, B>,
    factor: Factor<T, B>,
    /// Of the rows and of the columns.
    scalings: [Scaling<T, B>; 2],
    rcond: T::Real,
}

#[allow(clippy::large_enum_variant, reason = "there is one for a whole matrix")]
enum Factor<T, B: Backend> {
    Cholesky(Cholesky<T, B>),
    Lu(Lu<T, B>),
    Qr(Qr<T, B>),
}

impl<'a, T: Scalar, B: Backend> System<'a, T, B> {
    /// Equilibrates a copy of `a`, factors it and estimates its condition. It waits several times.
    ///
    /// NaN or an infinity gives [`Error::NotFinite`], and a reciprocal condition under the scalar's epsilon
    /// [`Error::IllConditioned`]. A matrix that is only badly scaled is taken.
    pub fn new(a: &'a impl AsTile<T, B>, method: Method, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::of_tile(a.as_tile(), a.forced_tile_size(), method, ctx)
    }

    pub(crate) fn of_tile(
        a: TileRef<'a, T, B>,
        tile_size: Option<usize>,
        method: Method,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        check_square(a)?;
        let part = if method == Method::Cholesky { Part::Lower } else { Part::Full };
        decide("solve", ctx, |ctx| tile::check_finite(part, &a, ctx))?;
        let by_cholesky = || decide("solve", ctx, |ctx| Self::by_cholesky(a, tile_size, ctx));
        let system = match method {
            Method::Cholesky => by_cholesky()?,
            Method::Auto if is_hermitian(a, ctx)? => match by_cholesky() {
                Err(Error::NotPositiveDefinite { .. }) => {
                    decide("solve", ctx, |ctx| Self::by_lu_or_qr(a, tile_size, method, ctx))?
                }
                factored => factored?,
            },
            Method::Auto | Method::Lu | Method::Qr => {
                decide("solve", ctx, |ctx| Self::by_lu_or_qr(a, tile_size, method, ctx))?
            }
        };
        if system.is_regular() {
            Ok(system)
        } else {
            Err(Error::IllConditioned { routine: "solve", rcond: system.rcond.to_f64() })
        }
    }

    fn is_regular(&self) -> bool {
        self.rcond >= T::epsilon()
    }

    fn by_cholesky(a: TileRef<'a, T, B>, tile_size: Option<usize>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let scalings = scaling::by_diagonal(a, ctx)?;
        let mut scaled = Matrix::from_part(Part::Lower, &a, ctx)?;
        scalings[0].apply(Side::Left, &mut scaled, ctx)?;
        scalings[1].apply(Side::Right, &mut scaled, ctx)?;
        let norm = tile::lanhe(Norm::One, Uplo::Lower, &scaled, ctx)?;
        cholesky(tiled_like(tile_size, Routine::Potrf, &mut scaled, ctx), Uplo::Lower, ctx)?;
        let factor = Cholesky::from_parts(scaled, Uplo::Lower)?;
        Ok(Self { a, rcond: factor.rcond_given(norm, ctx)?, factor: Factor::Cholesky(factor), scalings })
    }

    /// One pass over the rows and the columns is enough for most matrices. Before one is refused, it gets a better try.
    fn by_lu_or_qr(
        a: TileRef<'a, T, B>,
        tile_size: Option<usize>,
        method: Method,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        let mut scaled = Matrix::from_tile(&a, ctx)?;
        let scalings = scaling::equilibrate(None, &mut scaled, ctx)?;
        let first = Self::of_scaled(a, tile_size, scaled, scalings, method, ctx)?;
        if first.is_regular() {
            return Ok(first);
        }
        drop(first);
        let mut scaled = Matrix::zeros(a.rows(), a.cols(), ctx)?;
        let scalings = scaling::balance(a, &mut scaled, ctx)?;
        Self::of_scaled(a, tile_size, scaled, scalings, method, ctx)
    }

    fn of_scaled(
        a: TileRef<'a, T, B>,
        tile_size: Option<usize>,
        mut scaled: Matrix<T, B>,
        scalings: [Scaling<T, B>; 2],
        method: Method,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        let norm = tile::lange(Norm::One, &scaled, ctx)?;
        if method != Method::Qr {
            if let Some(pivots) = stable_lu(tiled_like(tile_size, Routine::Getrf, &mut scaled, ctx), norm, ctx)? {
                let factor = Lu::from_parts(scaled, pivots, ctx)?;
                return Ok(Self { a, rcond: factor.rcond_given(norm, ctx)?, factor: Factor::Lu(factor), scalings });
            }
            scaling::copy_scaled(a, &scalings, &mut scaled, ctx)?;
        }
        let factor = qr(scaled, ctx)?;
        let solve = |op, x: &mut TileMut<T, B>| match op {
            Op::NoTrans => factor.solve_in_place(x, ctx),
            _ => tile::lacpy(Part::Full, &factor.solve_adjoint(x, ctx)?, x, ctx),
        };
        let rcond = match ctx.deferred(|ctx| condition::rcond(factor.factor().rows(), norm, &solve, ctx)) {
            Err(Error::Singular { .. }) => Zero::zero(),
            estimate => estimate?,
        };
        Ok(Self { a, rcond, factor: Factor::Qr(factor), scalings })
    }

    /// The factorization that was used: never [`Method::Auto`].
    pub fn method(&self) -> Method {
        match self.factor {
            Factor::Cholesky(_) => Method::Cholesky,
            Factor::Lu(_) => Method::Lu,
            Factor::Qr(_) => Method::Qr,
        }
    }

    /// An estimate of the reciprocal condition of the equilibrated matrix, in the 1-norm.
    pub fn rcond(&self) -> T::Real {
        self.rcond
    }

    /// The sign and the logarithm of the determinant of `A`. It waits for the device.
    pub fn determinant(&self, ctx: &ExecutionContext<B>) -> Result<Determinant<T>> {
        let Determinant { sign, log_abs } = match &self.factor {
            Factor::Cholesky(factor) => Determinant { sign: T::one(), log_abs: factor.logdet(ctx)? },
            Factor::Lu(factor) => factor.determinant(ctx)?,
            Factor::Qr(factor) => factor.determinant(ctx)?,
        };
        let added: f64 = self.scalings.iter().map(Scaling::log_determinant).sum();
        Ok(Determinant { sign, log_abs: T::Real::from_f64(log_abs.to_f64() - added) })
    }

    /// `A⁻¹·B`. NaN or an infinity in `B`, or a solution that overflows, gives [`Error::NotFinite`].
    pub fn solve(&self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        check_rows("solve", b.as_tile(), self.a.rows())?;
        let mut x = self.solve_once(Matrix::from_tile(b, ctx)?, ctx)?;
        // Pivots are only as good as the scaling. One step of refinement makes the error independent of it.
        if self.method() != Method::Cholesky && !self.scalings.iter().all(Scaling::is_identity) {
            let (mut residual, one) = (Matrix::from_tile(b, ctx)?, T::one());
            tile::gemm(Op::NoTrans, Op::NoTrans, -one, &self.a, &x, one, &mut residual, ctx)?;
            tile::geadd(Part::Full, Op::NoTrans, one, &self.solve_once(residual, ctx)?, one, &mut x, ctx)?;
        }
        as_routine("solve", ctx, |ctx| tile::check_finite(Part::Full, &x, ctx))?;
        Ok(x)
    }

    fn solve_once(&self, mut b: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let [rows, cols] = &self.scalings;
        rows.apply(Side::Left, &mut b, ctx)?;
        match &self.factor {
            Factor::Cholesky(factor) => factor.solve_in_place(&mut b, ctx)?,
            Factor::Lu(factor) => factor.solve_in_place(&mut b, ctx)?,
            Factor::Qr(factor) => factor.solve_in_place(&mut b, ctx)?,
        }
        cols.apply(Side::Left, &mut b, ctx).map(|()| b)
    }
}

pub(crate) fn check_square<T: Scalar, B: Backend>(a: TileRef<T, B>) -> Result<()> {
    match a.shape() {
        (rows, cols) if rows == cols => Ok(()),
        (rows, cols) => {
            Err(Error::invalid("solve", "a", format!("is {rows}x{cols}: only least squares solves with that")))
        }
    }
}

/// Factors `a`, whose 1-norm is `norm`, and returns the pivots unless `U` has outgrown it. The error grows with `U`, which
/// for a few matrices doubles at every step.
fn stable_lu<T: Scalar, B: Backend>(
    a: impl AsTileMut<T, B>,
    norm: T::Real,
    ctx: &ExecutionContext<B>,
) -> Result<Option<Pivots<B>>> {
    const MOST_GROWTH: f64 = 16.0;
    let (factor, pivots) = match lu(a, ctx) {
        Err(Error::NotFinite { .. }) => return Ok(None),
        factored => factored?.into_parts(),
    };
    let largest = tile::lantr(Norm::Max, Uplo::Upper, Diag::NonUnit, &factor, ctx)?;
    Ok((largest.to_f64() <= MOST_GROWTH * norm.to_f64()).then_some(pivots))
}

/// `copy` with the tile size that was forced on the original, if one was.
pub(crate) fn tiled_like<'a, T: Scalar, B: Backend>(
    forced: Option<usize>,
    routine: Routine,
    copy: &'a mut Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> impl AsTileMut<T, B> + 'a {
    let uplo = (routine == Routine::Potrf).then_some(Uplo::Lower);
    let size = forced.unwrap_or_else(|| crate::tile_size(routine, uplo, copy, ctx));
    copy.tiled(size)
}

/// Compares block columns with block rows. The first is narrow, since it settles the question for most matrices.
pub(crate) fn is_hermitian<T: Scalar, B: Backend>(a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<bool> {
    let (n, mut left) = (a.rows(), 0);
    while left < n {
        let right = n.min(if left == 0 { 1 } else { left + if B::QUEUED { 2048 } else { 64 } });
        let difference = ctx.workspace(n - left, right - left, |mut block| {
            tile::lacpy(Part::Full, &a.slice(left.., left..right), &mut block, ctx)?;
            tile::geadd(
                Part::Full,
                Op::ConjTrans,
                -T::one(),
                &a.slice(left..right, left..),
                T::one(),
                &mut block,
                ctx,
            )?;
            ctx.deferred(|ctx| tile::lange(Norm::Max, &block, ctx))
        })?;
        if !difference.is_zero() {
            return Ok(false);
        }
        left = right;
    }
    Ok(true)
}

impl<T: Scalar, B: Backend> fmt::Debug for System<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("System").field("method", &self.method()).field("rcond", &self.rcond).finish()
    }
}
