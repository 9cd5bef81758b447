//! Hermitian eigenproblems and the singular value decomposition.

use tileblas_handles::Operand;

use super::{check_finite_as, laset, make_diagonal_real};
use crate::choice::dispatch;
use crate::prelude::*;

/// Reduces a generalized eigenproblem to a standard one, given the Cholesky factor of `B`.
pub fn hegst<T: Scalar, B: Backend>(
    pencil: Pencil,
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    b: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Hegst;
    let operands = [routine.square("a", &a)?, routine.shaped("b", &b, a.shape())?];
    dispatch(Call::new::<T>(routine, a.shape()).uplo(uplo), &operands, ctx, |provider| {
        provider.hegst(pencil, uplo, a.reborrow(), b, ctx)
    })?;
    make_diagonal_real(a, ctx)
}

/// Runs an iteration only on finite input, since a library may never finish on anything else. That takes a wait.
fn if_finite<T: Scalar, B: Backend>(
    routine: Routine,
    part: Part,
    a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
    iterate: impl FnOnce(ViewMut<T, B>) -> Result<()>,
) -> Result<()> {
    match ctx.deferred(|ctx| check_finite_as(routine, part, a.as_view(), ctx)) {
        Ok(()) => iterate(a),
        failure => ctx.defer_failure(failure),
    }
}

/// The eigenvalues of a Hermitian matrix in ascending order, and on request its eigenvectors, in place.
pub fn heevd<T: Scalar, B: Backend>(
    job: Eigen,
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    values: ViewMut<T::Real, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Heevd;
    let (matrix, (mut values, vector)) = (routine.square("a", &a)?, routine.array("values", values, Some(a.rows()))?);
    make_diagonal_real(a.reborrow(), ctx)?;
    if_finite(routine, uplo.into(), a, ctx, |mut a| {
        dispatch(Call::new::<T>(routine, a.shape()).uplo(uplo), &[matrix, vector], ctx, |provider| {
            provider.heevd(job, uplo, a.reborrow(), values.reborrow(), ctx)
        })
    })
}

/// The same for the eigenvalues from place `first` on, as many as `values` holds.
pub fn heevr<T: Scalar, B: Backend>(
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    first: usize,
    values: ViewMut<T::Real, B>,
    mut vectors: Option<ViewMut<T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, n) = (Routine::Heevr, a.rows());
    let (matrix, (mut values, vector)) = (routine.square("a", &a)?, routine.array("values", values, None)?);
    let count = values.rows() * values.cols();
    if first.saturating_add(count) > n {
        return Err(
            routine.invalid("values", format_args!("asks for {count} from place {first} on, and there are {n}"))
        );
    }
    let basis =
        vectors.as_ref().map_or(Ok(Operand::absent()), |vectors| routine.shaped("vectors", vectors, (n, count)))?;
    if count == 0 {
        return Ok(());
    }
    make_diagonal_real(a.reborrow(), ctx)?;
    if_finite(routine, uplo.into(), a, ctx, |mut a| {
        dispatch(Call::new::<T>(routine, (n, n)).depth(count).uplo(uplo), &[matrix, vector, basis], ctx, |provider| {
            provider.heevr(uplo, a.reborrow(), first, values.reborrow(), vectors.as_mut().map(ViewMut::reborrow), ctx)
        })
    })
}

/// `A = U·diag(values)·Vᴴ`, which overwrites `A`.
pub fn gesvd<T: Scalar, B: Backend>(
    a: ViewMut<T, B>,
    values: ViewMut<T::Real, B>,
    mut u: Option<ViewMut<T, B>>,
    mut vh: Option<ViewMut<T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, (m, n)) = (Routine::Gesvd, a.shape());
    let k = m.min(n);
    let (mut values, vector) = routine.array("values", values, Some(k))?;
    let operands = [
        routine.any_shape("a", &a)?,
        vector,
        u.as_ref().map_or(Ok(Operand::absent()), |u| routine.shaped("u", u, (m, if u.cols() == m { m } else { k })))?,
        vh.as_ref()
            .map_or(Ok(Operand::absent()), |vh| routine.shaped("vh", vh, (if vh.rows() == n { n } else { k }, n)))?,
    ];
    if k == 0 {
        let identity = |basis| laset(Part::Full, T::zero(), T::one(), basis, ctx);
        return u.into_iter().chain(vh).try_for_each(identity);
    }
    if_finite(routine, Part::Full, a, ctx, |mut a| {
        dispatch(Call::new::<T>(routine, (m, n)), &operands, ctx, |provider| {
            let (u, vh) = (u.as_mut().map(ViewMut::reborrow), vh.as_mut().map(ViewMut::reborrow));
            provider.gesvd(a.reborrow(), values.reborrow(), u, vh, ctx)
        })
    })
}
