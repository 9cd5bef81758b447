//! The single-precision factor of a matrix that has been scaled to fit it.

use super::widened::solve_widened;
use super::{Outcome, refine};
use crate::prelude::*;
use crate::scaling::{self, Scaling};
use crate::system::tiled_like;
use crate::{Cholesky, Lu, Method, cholesky, condition, lu};
use tileblas_lowlevel::ContextExt;

/// A matrix whose norm is within this factor of 1 is rounded as it is.
const MODERATE: f64 = 1e9;

type Scaled<T, B> = (Matrix<T, B>, [Scaling<T, B>; 2]);

pub struct SingleFactor<'a, T: Scalar, B: Backend> {
    a: TileRef<'a, T, B>,
    /// If `a` needs scaling: its scaled copy, which is then what is solved with, and the scalings of its two sides.
    scaled: Option<Scaled<T, B>>,
    /// The ∞-norm of what is solved with.
    pub norm: f64,
    factor: Factor<T::Single, B>,
    pub is_rough: bool,
}

#[allow(clippy::large_enum_variant, reason = "there is one for a whole matrix")]
enum Factor<T, B: Backend> {
    Cholesky(Cholesky<T, B>),
    Lu(Lu<T, B>),
}

impl<'a, T: Scalar, B: Backend> SingleFactor<'a, T, B> {
    /// `None`, or a numerical error, if the matrix needs more precision or may be singular.
    pub fn new(
        a: TileRef<'a, T, B>,
        tile_size: Option<usize>,
        is_definite: bool,
        is_rough: bool,
        ctx: &ExecutionContext<B>,
    ) -> Result<Option<Self>> {
        let (n, part) = (a.rows(), if is_definite { Part::Lower } else { Part::Full });
        let norm_of = |a: TileRef<T, B>| match is_definite {
            true => tile::lanhe(Norm::One, Uplo::Lower, &a, ctx).map(RealScalar::to_f64),
            false => tile::lange(Norm::Infinity, &a, ctx).map(RealScalar::to_f64),
        };
        let mut norm = norm_of(a)?;
        if !norm.is_normal() {
            return Ok(None);
        }
        let mut scalings = if is_definite { scaling::by_diagonal(a, ctx) } else { scaling::by_norms(a, ctx) }?;
        let mut scaled = None;
        if !scalings.iter().all(Scaling::is_identity) || !(MODERATE.recip()..MODERATE).contains(&norm) {
            let mut copy = Matrix::from_part(part, &a, ctx)?;
            if is_definite {
                scalings[0].apply(Side::Left, &mut copy, ctx)?;
                scalings[1].apply(Side::Right, &mut copy, ctx)?;
            } else {
                scalings = scaling::equilibrate(None, &mut copy, ctx)?;
            }
            // Double precision had room to leave an even matrix as large as it was.
            let even = norm_of(copy.as_tile())?;
            let exponent = -(even.log2().round() as i32).clamp(-1000, 1000);
            tile::lascl(part, T::from_f64(f64::from(exponent).exp2()), &mut copy, ctx)?;
            let [rows, cols] = scalings;
            norm = even * f64::from(exponent).exp2();
            scaled = Some((copy, [rows.times_power(exponent, ctx)?, cols]));
        }
        let mut rounded = Matrix::<T::Single, B>::zeros(n, n, ctx)?;
        tile::convert(part, &scaled.as_ref().map_or(a, |(copy, _)| copy.as_tile()), &mut rounded, ctx)?;
        let rules = B::ROUGH_PRODUCTS.filter(|_| is_rough).unwrap_or(B::SINGLE_PRODUCTS);
        let factor = ctx.with_default_ops(rules, |ctx| {
            if is_definite {
                // The matrix units are fastest on operands whose sums run down their columns.
                let uplo = if is_rough { Uplo::Upper } else { Uplo::Lower };
                if uplo == Uplo::Upper {
                    tile::mirror(Symmetry::Hermitian, Uplo::Lower, &mut rounded, ctx)?;
                }
                ctx.deferred(|ctx| {
                    cholesky(tiled_like(tile_size, Routine::Potrf, &mut rounded, ctx), uplo, ctx).map(drop)
                })?;
                Cholesky::from_parts(rounded, uplo).map(Factor::Cholesky)
            } else {
                let (_, pivots) = lu(tiled_like(tile_size, Routine::Getrf, &mut rounded, ctx), ctx)?.into_parts();
                Lu::from_parts(rounded, pivots, ctx).map(Factor::Lu)
            }
        })?;
        let single = Self { a, scaled, norm, factor, is_rough };
        Ok(single.is_clearly_regular(ctx)?.then_some(single))
    }

    /// Refinement also converges on a singular system that happens to be consistent. It does not on an arbitrary
    /// right-hand side, whose solution shows the condition too, to within a factor of about `n`.
    fn is_clearly_regular(&self, ctx: &ExecutionContext<B>) -> Result<bool> {
        let n = self.a.rows();
        let largest = |x: &Matrix<T, B>| tile::lange(Norm::Max, x, ctx).map(RealScalar::to_f64);
        let condition = |x: &Matrix<T, B>| largest(x).map(|largest| largest * self.norm * n as f64);
        // A solve with the adjoint turns it away from the range of a singular matrix.
        let mut probe = condition::patternless::<T, B>(n, ctx)?;
        self.precondition(Op::ConjTrans, &mut probe.as_tile_mut(), ctx)?;
        tile::scal(T::from_f64(largest(&probe)?.recip()), &mut probe, ctx)?;
        if !self.is_rough {
            let mut x = Matrix::from_tile(&probe, ctx)?;
            self.precondition(Op::NoTrans, &mut x.as_tile_mut(), ctx)?;
            if condition(&x)? * f64::from(f32::EPSILON) < 0.1 {
                return Ok(true);
            }
        }
        // What lies outside the range would stay in the residual.
        match refine(self, probe.as_tile(), 1e-5, &mut 0, ctx)? {
            Some(Outcome { x, .. }) => Ok(condition(&x)? * f64::EPSILON < 0.1),
            None => Ok(false),
        }
    }

    pub fn method(&self) -> Method {
        if matches!(self.factor, Factor::Cholesky(_)) { Method::Cholesky } else { Method::Lu }
    }

    /// `None` if refinement gave up. It counts its solves in `steps`.
    pub fn solve(
        &self,
        b: TileRef<T, B>,
        steps: &mut usize,
        ctx: &ExecutionContext<B>,
    ) -> Result<Option<Outcome<T, B>>> {
        let Some((_, [rows, cols])) = &self.scaled else { return refine(self, b, 0.0, steps, ctx) };
        let mut b = Matrix::from_tile(&b, ctx)?;
        rows.apply(Side::Left, &mut b, ctx)?;
        let Some(mut outcome) = refine(self, b.as_tile(), 0.0, steps, ctx)? else { return Ok(None) };
        cols.apply(Side::Left, &mut outcome.x, ctx)?;
        tile::check_finite(Part::Full, &outcome.x, ctx).map(|()| Some(outcome))
    }

    /// `Y ← alpha·A·X + beta·Y`, in full precision.
    pub fn multiply(
        &self,
        alpha: T,
        x: TileRef<T, B>,
        beta: T,
        y: &mut TileMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        let a = self.scaled.as_ref().map_or(self.a, |(copy, _)| copy.as_tile());
        match (&self.factor, x.cols()) {
            (Factor::Cholesky(_), 1) => tile::hemv(Uplo::Lower, alpha, &a, &x, beta, y, ctx),
            (Factor::Cholesky(_), _) => tile::hemm(Side::Left, Uplo::Lower, alpha, &a, &x, beta, y, ctx),
            (Factor::Lu(_), _) => tile::gemm(Op::NoTrans, Op::NoTrans, alpha, &a, &x, beta, y, ctx),
        }
    }

    /// `X ← A⁻¹·X` as one linear operator, which a Krylov method needs. A solve in single precision is that only beside the
    /// errors of a rough factor.
    pub fn precondition_steadily(&self, x: &mut TileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        match &self.factor {
            _ if self.is_rough => self.precondition(Op::NoTrans, x, ctx),
            Factor::Cholesky(l) => [Op::NoTrans, Op::ConjTrans]
                .into_iter()
                .try_for_each(|op| solve_widened(Uplo::Lower, op, Diag::NonUnit, l.factor(), x, ctx)),
            Factor::Lu(lu) => {
                tile::laswp(Direction::Forward, lu.pivots(), x, ctx)?;
                solve_widened(Uplo::Lower, Op::NoTrans, Diag::Unit, lu.factor(), x, ctx)?;
                solve_widened(Uplo::Upper, Op::NoTrans, Diag::NonUnit, lu.factor(), x, ctx)
            }
        }
    }

    /// `X ← op(A)⁻¹·X` in single precision, for columns of a size near 1.
    pub fn precondition(&self, op: Op, x: &mut TileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        ctx.workspace::<T::Single, _>(x.rows(), x.cols(), |mut rounded| {
            tile::convert(Part::Full, x, &mut rounded, ctx)?;
            match &self.factor {
                Factor::Cholesky(factor) => factor.solve_in_place(&mut rounded, ctx)?,
                Factor::Lu(factor) => factor.solve_in_place_with(op, &mut rounded, ctx)?,
            }
            tile::convert(Part::Full, &rounded, x, ctx)
        })
    }
}

/// Whether the backend has rough products, and neither the device nor the user's rules turn them down.
pub fn has_rough_products<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<bool> {
    let Some(rules) = B::ROUGH_PRODUCTS else { return Ok(false) };
    let (a, mut c, one) = (Matrix::<T, B>::zeros(8, 8, ctx)?, Matrix::zeros(8, 8, ctx)?, T::one());
    let product = |ctx: &_| tile::gemm(Op::NoTrans, Op::NoTrans, one, &a, &a, one, &mut c, ctx);
    let (made, report) = ctx.explain(|ctx| ctx.with_default_ops(rules, product));
    made.map(|()| B::providers_on_request().iter().any(|provider| report.ran(Routine::Gemm, provider.name())))
}
