//! Solving a double-precision system with a single-precision factor, as accurately as with one of its own.

mod krylov;
mod refine;
mod single;
mod widened;

use std::fmt;

use refine::{Outcome, refine};
use single::SingleFactor;

use crate::prelude::*;
use crate::system::{check_square, is_hermitian};
use crate::{Method, System};

/// The `X` with `A·X = B`, for a square `A`. See [`MixedSystem`].
pub fn solve_mixed<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Refined<T, B>> {
    check_rows("solve", b.as_tile(), a.as_tile().rows())?;
    MixedSystem::new(a, Method::Auto, ctx)?.solve(b, ctx)
}

/// How a mixed-precision solve got its solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// Iterative refinement with the single-precision factor.
    Refinement,
    /// The same, with corrections from GMRES, which an LU factor preconditions.
    Gmres,
    /// The same, with corrections from conjugate gradients, which a Cholesky factor preconditions.
    ConjugateGradients,
    /// A factor in the precision of the system, as [`System`] makes it.
    FullPrecision,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Refinement => "refinement",
            Self::Gmres => "gmres",
            Self::ConjugateGradients => "conjugate-gradients",
            Self::FullPrecision => "full-precision",
        })
    }
}

/// The result of a mixed-precision solve.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refined<T: Scalar, B: Backend> {
    /// The solution.
    pub x: Matrix<T, B>,
    /// The factorization that gave it: never [`Method::Auto`].
    pub method: Method,
    /// The way to it.
    pub path: Path,
    /// The solves with the single-precision factor, those that came to nothing included.
    pub steps: usize,
    /// Whether the factor that gave it was updated with rough products, which on an NVIDIA GPU are TF32.
    pub is_rough: bool,
}

/// A [`System`] whose factor is in single precision for as long as that is enough. It borrows the matrix.
///
/// Solutions are refined until their backward error is at the level of rounding. If the factorization breaks down, or
/// refinement would take too long, a more precise factor takes over for good. A large matrix starts with the backend's
/// [rough products](Backend::ROUGH_PRODUCTS), and the last resort is a [`System`]; so it refuses what that refuses. For a
/// single-precision scalar, and for [`Method::Qr`], it is a [`System`] from the start.
pub struct MixedSystem<'a, T: Scalar, B: Backend> {
    a: TileRef<'a, T, B>,
    tile_size: Option<usize>,
    method: Method,
    is_definite: bool,
    /// The precision of the next factor that is made.
    next: Precision,
    factor: Option<Factor<'a, T, B>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Precision {
    Rough,
    Single,
    Full,
}

/// Under this order, the steps that rough products add cost more than they save.
const LEAST_ROUGH_ORDER: usize = 6000;

#[allow(clippy::large_enum_variant, reason = "there is one for a whole matrix")]
enum Factor<'a, T: Scalar, B: Backend> {
    Single(SingleFactor<'a, T, B>),
    Full(System<'a, T, B>),
}

impl<'a, T: Scalar, B: Backend> MixedSystem<'a, T, B> {
    /// Factors a rounded copy of `a`, and checks that it is far from singular. It waits several times.
    pub fn new(a: &'a impl AsTile<T, B>, method: Method, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (a, tile_size) = (a.as_tile(), a.forced_tile_size());
        check_square(a)?;
        let next = if T::DTYPE == <T::Single as Scalar>::DTYPE || method == Method::Qr || a.is_empty() {
            Precision::Full
        } else if a.rows() >= LEAST_ROUGH_ORDER && single::has_rough_products::<T::Single, B>(ctx)? {
            Precision::Rough
        } else {
            Precision::Single
        };
        let is_definite =
            method == Method::Cholesky || (method == Method::Auto && next != Precision::Full && is_hermitian(a, ctx)?);
        let mut system = Self { a, tile_size, method, is_definite, next, factor: None };
        system.factor(ctx)?;
        Ok(system)
    }

    /// The factor that there is, or else the first of the more precise ones that can be made.
    fn factor(&mut self, ctx: &ExecutionContext<B>) -> Result<&Factor<'a, T, B>> {
        let Self { a, tile_size, method, is_definite, .. } = *self;
        while self.factor.is_none() && self.next != Precision::Full {
            let is_rough = self.next == Precision::Rough;
            let made = ctx.deferred(|ctx| SingleFactor::new(a, tile_size, is_definite, is_rough, ctx));
            // Rough products have half the digits of single precision, which would get about twice as far.
            let broke_early =
                matches!(made, Err(Error::NotPositiveDefinite { position, .. }) if position < a.rows() / 2);
            self.factor = unless_numerical(made)?.map(Factor::Single);
            self.next = if is_rough && !broke_early { Precision::Single } else { Precision::Full };
        }
        if self.factor.is_none() && T::DTYPE != <T::Single as Scalar>::DTYPE && a.rows() >= LEAST_ROUGH_ORDER {
            // The products may have left as much as the new factor needs.
            ctx.release_workspace();
        }
        let factor =
            self.factor.take().map_or_else(|| System::of_tile(a, tile_size, method, ctx).map(Factor::Full), Ok)?;
        Ok(self.factor.insert(factor))
    }

    /// `A⁻¹·B`. It waits at each step, and may have to factor `A` again.
    pub fn solve(&mut self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Refined<T, B>> {
        check_rows("solve", b.as_tile(), self.a.rows())?;
        // Bad input is no reason to give the factor up.
        decide("solve", ctx, |ctx| tile::check_finite(Part::Full, b, ctx))?;
        let mut steps = 0;
        loop {
            let single = match self.factor(ctx)? {
                Factor::Single(single) => single,
                Factor::Full(system) => {
                    let (x, method) = (system.solve(b, ctx)?, system.method());
                    return Ok(Refined { x, method, path: Path::FullPrecision, steps, is_rough: false });
                }
            };
            let mut own_steps = 0;
            let outcome = unless_numerical(ctx.deferred(|ctx| single.solve(b.as_tile(), &mut own_steps, ctx)))?;
            steps += own_steps;
            if let Some(Outcome { x, path }) = outcome {
                return Ok(Refined { x, method: single.method(), path, steps, is_rough: single.is_rough });
            }
            // Its memory is needed.
            self.factor = None;
        }
    }
}

/// Whatever went wrong in single precision is judged anew in full precision.
fn unless_numerical<R>(attempt: Result<Option<R>>) -> Result<Option<R>> {
    attempt.or_else(|error| if error.is_numerical() { Ok(None) } else { Err(error) })
}

impl<T: Scalar, B: Backend> fmt::Debug for MixedSystem<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_single = matches!(self.factor, Some(Factor::Single(_)));
        f.debug_struct("MixedSystem").field("order", &self.a.rows()).field("is_single", &is_single).finish()
    }
}
