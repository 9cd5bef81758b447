//! Hermitian eigenproblems, standard and generalized.

use std::ops::{Bound, Range, RangeBounds};

use tileblas_lowlevel::{Eigen, Pencil};

use crate::cholesky::factor_ops;
use crate::prelude::*;
use crate::{Cholesky, cholesky};

/// The problem `A·x = λ·x`, or `A·x = λ·B·x` with a positive definite `B`, for a Hermitian `A`.
///
/// Only the named triangles are read, and the operands are left as they are.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Eigenproblem<'a, T, B: Backend> {
    a: TileRef<'a, T, B>,
    uplo: Uplo,
    b: Option<Metric<'a, T, B>>,
    range: (Bound<usize>, Bound<usize>),
}

#[derive(Clone, Copy, Debug)]
enum Metric<'a, T, B: Backend> {
    Matrix(TileRef<'a, T, B>),
    Factor(TileRef<'a, T, B>, Uplo),
}

/// Eigenvalues with their eigenvectors.
#[derive(Debug)]
pub struct Eigenpairs<T: Scalar, B: Backend> {
    /// A column, in ascending order.
    pub values: Matrix<T::Real, B>,
    /// A column for each value, with `Xᴴ·X = I`, or `Xᴴ·B·X = I` for a generalized problem.
    pub vectors: Matrix<T, B>,
}

impl<'a, T: Scalar, B: Backend> Eigenproblem<'a, T, B> {
    /// The standard problem, for all eigenvalues.
    pub fn new(a: &'a impl AsTile<T, B>, uplo: Uplo) -> Self {
        Self { a: a.as_tile(), uplo, b: None, range: (Bound::Unbounded, Bound::Unbounded) }
    }

    /// The generalized problem, with `B` in the same triangle as `A`.
    pub fn with_b(self, b: &'a impl AsTile<T, B>) -> Self {
        Self { b: Some(Metric::Matrix(b.as_tile())), ..self }
    }

    /// The generalized problem, with `B` already factored in either triangle.
    pub fn with_factored_b(self, b: &'a Cholesky<T, B, impl AsTile<T, B>>) -> Self {
        Self { b: Some(Metric::Factor(b.factor(), b.uplo())), ..self }
    }

    /// Only the eigenvalues at these places in ascending order, counted from 0.
    pub fn range(self, places: impl RangeBounds<usize>) -> Self {
        Self { range: (places.start_bound().cloned(), places.end_bound().cloned()), ..self }
    }

    /// The eigenvalues, as a column in ascending order.
    ///
    /// NaN or an infinity gives [`Error::NotFinite`], and a `B` that has no factor [`Error::NotPositiveDefinite`].
    pub fn values(self, ctx: &ExecutionContext<B>) -> Result<Matrix<T::Real, B>> {
        Ok(self.solve(Eigen::Values, ctx)?.values)
    }

    /// The eigenvalues and their eigenvectors.
    pub fn pairs(self, ctx: &ExecutionContext<B>) -> Result<Eigenpairs<T, B>> {
        self.solve(Eigen::Vectors, ctx)
    }

    /// With `B = L·Lᴴ`, the problem is the standard one of `L⁻¹·A·L⁻ᴴ`, whose eigenvectors are `Lᴴ·x`.
    fn solve(self, job: Eigen, ctx: &ExecutionContext<B>) -> Result<Eigenpairs<T, B>> {
        let (n, places) = self.checked_sizes()?;
        as_routine("eigenproblem", ctx, |ctx| {
            let own_factor;
            let (factor, uplo) = match self.b {
                None => (None, self.uplo),
                Some(Metric::Factor(factor, uplo)) => (Some(factor), uplo),
                Some(Metric::Matrix(b)) => {
                    own_factor = cholesky(Matrix::from_part(self.uplo.into(), &b, ctx)?, self.uplo, ctx)?;
                    (Some(own_factor.factor()), self.uplo)
                }
            };
            let (mut a, op) = (Matrix::zeros(n, n, ctx)?, if uplo == self.uplo { Op::NoTrans } else { Op::ConjTrans });
            tile::geadd(uplo.into(), op, T::one(), &self.a, T::zero(), &mut a, ctx)?;
            let Some(factor) = factor else { return solve_standard(job, uplo, a, places, ctx) };

            tile::hegst(Pencil::Quotient, uplo, &mut a, &factor, ctx)?;
            let mut pairs = solve_standard(job, uplo, a, places, ctx)?;
            let [_, op] = factor_ops(uplo);
            tile::trsm(Side::Left, uplo, op, Diag::NonUnit, T::one(), &factor, &mut pairs.vectors, ctx)?;
            Ok(pairs)
        })
    }

    fn checked_sizes(&self) -> Result<(usize, Range<usize>)> {
        let n = order_of("eigenproblem", "a", self.a)?;
        if let Some(Metric::Matrix(b) | Metric::Factor(b, _)) = self.b {
            order_of("eigenproblem", "b", b).and_then(|_| check_rows("eigenproblem", b, n))?;
        }
        let edge = |bound, is_end: bool| match bound {
            Bound::Included(place) => usize::saturating_add(place, is_end.into()),
            Bound::Excluded(place) => place.saturating_add((!is_end).into()),
            Bound::Unbounded => n * usize::from(is_end),
        };
        match edge(self.range.0, false)..edge(self.range.1, true) {
            places if places.start <= places.end && places.end <= n => Ok((n, places)),
            places => {
                Err(Error::invalid("eigenproblem", "range", format!("is {places:?}, and there are {n} eigenvalues")))
            }
        }
    }
}

/// For `Eigen::Values`, the vectors have no columns.
fn solve_standard<T: Scalar, B: Backend>(
    job: Eigen,
    uplo: Uplo,
    mut a: Matrix<T, B>,
    places: Range<usize>,
    ctx: &ExecutionContext<B>,
) -> Result<Eigenpairs<T, B>> {
    let (n, has_vectors, mut values) = (a.rows(), job == Eigen::Vectors, Matrix::zeros(places.len(), 1, ctx)?);
    if places.len() == n {
        tile::heevd(job, uplo, &mut a, &mut values, ctx)?;
        return Ok(Eigenpairs { values, vectors: if has_vectors { a } else { Matrix::zeros(n, 0, ctx)? } });
    }
    let mut vectors = Matrix::zeros(n, if has_vectors { places.len() } else { 0 }, ctx)?;
    tile::heevr(uplo, &mut a, places.start, &mut values, has_vectors.then(|| vectors.as_tile_mut()), ctx)?;
    Ok(Eigenpairs { values, vectors })
}
