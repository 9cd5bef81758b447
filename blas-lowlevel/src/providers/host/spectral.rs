//! faer's eigenvalue and singular value decompositions, under our conventions. faer does not scale its input.

use tileblas_handles::Cpu;

use super::elementwise::for_columns;
use super::matrices::{as_lower, kernels, matrix, matrix_mut, with_scratch};
use super::parallel::Team;
use super::vectors;
use crate::prelude::*;
use crate::providers::composed::normalize;
use crate::views;

/// Below this order, faer's own forks cost more than they gain.
const LEAST_PARALLEL_ORDER: usize = 256;

/// The team for a decomposition that faer spreads by itself.
fn team<'a, T: Scalar>((m, n): (usize, usize), ctx: &'a ExecutionContext<Cpu>) -> Team<'a> {
    let work = (m * n).saturating_mul(m.min(n));
    Team::new::<T::Real>(if work < LEAST_PARALLEL_ORDER.pow(3) { 0 } else { work }, ctx)
}

/// Runs `decompose` on the team with room for faer's values, which are of type `T`, and stores them.
fn with_values<T: Scalar>(
    routine: Routine,
    mut values: ViewMut<T::Real, Cpu>,
    scale: T::Real,
    scratch_len: usize,
    team: Team,
    ctx: &ExecutionContext<Cpu>,
    mut decompose: impl FnMut(&mut [T], &mut [T]) -> bool + Send,
) -> Result<()> {
    with_scratch(values.rows() + scratch_len, ctx, |scratch| {
        let ((found, scratch), mut has_converged) = (scratch.split_at_mut(values.rows()), false);
        team.together(ctx, || has_converged = decompose(found, scratch));
        if !has_converged {
            return Err(Error::NoConvergence { routine: routine.name() });
        }
        values.col_as_mut_slice(0).iter_mut().zip(found).for_each(|(value, found)| *value = found.re() * scale);
        Ok(())
    })
}

/// faer's iterations can stall on a block whose squares underflow. The second try is without entries that cannot matter.
fn or_without_dust<T: Scalar>(
    part: Part,
    mut a: ViewMut<T, Cpu>,
    mut converges: impl FnMut(ViewMut<T, Cpu>) -> bool,
) -> bool {
    converges(a.reborrow()) || {
        let without_dust = |value: T| if value.abs() < T::epsilon() * T::epsilon() { T::zero() } else { value };
        for_columns(part, a.reborrow().with_origin((0, 0)), |column, _, _| vectors::map(column, without_dust));
        converges(a)
    }
}

pub fn eigen<T: Scalar>(
    job: Eigen,
    uplo: Uplo,
    mut a: ViewMut<T, Cpu>,
    values: ViewMut<T::Real, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<()> {
    let scale = normalize(Structure::Hermitian(uplo), a.reborrow(), ctx)?;
    let (n, has_vectors, team) = (a.rows(), job == Eigen::Vectors, team::<T>(a.shape(), ctx));
    let scratch_len = (kernels::<T>().eigen_scratch_len)(n, has_vectors, team.workers());
    ctx.workspace(n, if has_vectors { n } else { 0 }, |mut vectors| {
        with_values(Routine::Heevd, values, scale, scratch_len, team, ctx, |values, scratch| {
            or_without_dust(uplo.into(), a.reborrow(), |a| {
                let vectors = has_vectors.then(|| matrix_mut(vectors.reborrow()));
                (kernels().eigen)(as_lower(uplo, a).as_ref(), values, vectors, team.workers(), scratch)
            })
        })?;
        if !has_vectors {
            return Ok(());
        }
        views::lacpy(Part::Full, vectors.as_view(), a.reborrow(), ctx)?;
        // An upper triangle went in transposed, which is conjugated.
        if uplo == Uplo::Upper { views::conjugate(a, ctx) } else { Ok(()) }
    })
}

pub fn svd<T: Scalar>(
    mut a: ViewMut<T, Cpu>,
    values: ViewMut<T::Real, Cpu>,
    mut u: Option<ViewMut<T, Cpu>>,
    vh: Option<ViewMut<T, Cpu>>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<()> {
    let scale = normalize(Structure::General, a.reborrow(), ctx)?;
    let (columns, team) = ([u.as_ref().map(ViewMut::cols), vh.as_ref().map(ViewMut::rows)], team::<T>(a.shape(), ctx));
    let scratch_len = (kernels::<T>().svd_scratch_len)(a.shape(), columns, team.workers());
    ctx.workspace(a.cols(), columns[1].unwrap_or(0), |mut v| {
        // For a full basis of a very tall or wide matrix, faer reads a block that it has not written.
        u.iter_mut().map(ViewMut::reborrow).chain([v.reborrow()]).try_for_each(|basis| views::clear(basis, ctx))?;
        with_values(Routine::Gesvd, values, scale, scratch_len, team, ctx, |values, scratch| {
            or_without_dust(Part::Full, a.reborrow(), |a| {
                let bases =
                    [u.as_mut().map(|u| matrix_mut(u.reborrow())), columns[1].map(|_| matrix_mut(v.reborrow()))];
                (kernels().svd)(matrix(a.as_view()), values, bases, team.workers(), scratch)
            })
        })?;
        vh.map_or(Ok(()), |vh| views::geadd(Part::Full, Op::ConjTrans, T::one(), v.as_view(), T::zero(), vh, ctx))
    })
}
