//! Solving a double-precision system with a single-precision factor, as accurately as with one of its own.

mod gmres;
mod refine;
mod single;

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
    /// A factor in the precision of the system, as [`System`] makes it.
    FullPrecision,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Refinement => "refinement",
            Self::Gmres => "gmres",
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
}

/// A [`System`] whose factor is in single precision for as long as that is enough. It borrows the matrix.
///
/// Solutions are refined until their backward error is at the level of rounding. If the factorization breaks down, or
/// refinement would take too long, a [`System`] takes over for good; so it refuses what that refuses. For a
/// single-precision scalar, and for [`Method::Qr`], it is a [`System`] from the start.
pub struct MixedSystem<'a, T: Scalar, B: Backend> {
    make_full: MakeFull<'a, T, B>,
    factor: Option<Factor<'a, T, B>>,
    order: usize,
}

type MakeFull<'a, T, B> = Box<dyn Fn(&ExecutionContext<B>) -> Result<System<'a, T, B>> + Send + Sync + 'a>;

#[allow(clippy::large_enum_variant, reason = "there is one for a whole matrix")]
enum Factor<'a, T: Scalar, B: Backend> {
    Single(SingleFactor<'a, T, B>),
    Full(System<'a, T, B>),
}

impl<'a, T: Scalar, B: Backend> MixedSystem<'a, T, B> {
    /// Factors a rounded copy of `a`, and checks that it is far from singular. It waits several times.
    pub fn new(a: &'a impl AsTile<T, B>, method: Method, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (whole, tile_size) = (a.as_tile(), a.forced_tile_size());
        check_square(whole)?;
        let make_full: MakeFull<T, B> = Box::new(move |ctx| System::of_tile(whole, tile_size, method, ctx));
        let mut single = None;
        if T::DTYPE != <T::Single as Scalar>::DTYPE && method != Method::Qr && !whole.is_empty() {
            let is_definite = method == Method::Cholesky || (method == Method::Auto && is_hermitian(whole, ctx)?);
            single = unless_numerical(ctx.deferred(|ctx| SingleFactor::new(whole, tile_size, is_definite, ctx)))?;
        }
        let factor = single.map_or_else(|| make_full(ctx).map(Factor::Full), |single| Ok(Factor::Single(single)))?;
        Ok(Self { make_full, factor: Some(factor), order: whole.rows() })
    }

    /// `A⁻¹·B`. It waits at each step, and may have to factor `A` again.
    pub fn solve(&mut self, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Refined<T, B>> {
        check_rows("solve", b.as_tile(), self.order)?;
        // Bad input is no reason to give the factor up.
        decide("solve", ctx, |ctx| tile::check_finite(Part::Full, b, ctx))?;
        let mut steps = 0;
        if let Some(Factor::Single(single)) = &self.factor {
            let outcome = unless_numerical(ctx.deferred(|ctx| single.solve(b.as_tile(), &mut steps, ctx)))?;
            if let Some(Outcome { x, path }) = outcome {
                return Ok(Refined { x, method: single.method(), path, steps });
            }
            // Its memory is needed.
            self.factor = None;
        }
        let system = match self.factor.take() {
            Some(Factor::Full(system)) => system,
            _ => (self.make_full)(ctx)?,
        };
        let (x, method) = (system.solve(b, ctx), system.method());
        self.factor = Some(Factor::Full(system));
        Ok(Refined { x: x?, method, path: Path::FullPrecision, steps })
    }
}

/// Whatever went wrong in single precision is judged anew in full precision.
fn unless_numerical<R>(attempt: Result<Option<R>>) -> Result<Option<R>> {
    attempt.or_else(|error| if error.is_numerical() { Ok(None) } else { Err(error) })
}

impl<T: Scalar, B: Backend> fmt::Debug for MixedSystem<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_single = matches!(self.factor, Some(Factor::Single(_)));
        f.debug_struct("MixedSystem").field("order", &self.order).field("is_single", &is_single).finish()
    }
}
