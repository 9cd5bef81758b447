//! The linked LAPACK's eigenvalue and singular value decompositions.
//!
//! The least workspace is the documented one, since a query overflows where that is refused.

use std::ffi::c_int;

use lapack_sys as lapack;
use tileblas_handles::{Cpu, DType};

use super::fortran::{Flag, Pointer, by_scalar, info, int, raw, with_array, with_work};
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct Spectral;

/// The arrays of reals and of integers that a routine takes besides its `work`, each with its length.
type Extras<R> = ((*mut R, c_int), (*mut c_int, c_int));

/// Runs an iteration with its three kinds of workspace. `lens` are the least of `work` for real data, of `work` and of
/// the reals for complex data, and of the integers.
fn iterate<T: Scalar>(
    routine: Routine,
    lens: [usize; 4],
    blocked: usize,
    ctx: &ExecutionContext<Cpu>,
    call: impl Fn(*mut T, c_int, Extras<T::Real>, *mut c_int),
) -> Attempt {
    let (least, real_len) = if T::IS_COMPLEX { (lens[1], lens[2]) } else { (lens[0], 0) };
    let info = with_array(real_len, ctx, |reals, real_len| {
        with_array(lens[3], ctx, |integers, integer_len| {
            let extras = ((reals, real_len), (integers, integer_len));
            with_work(least, blocked, ctx, |work, len| info(|info| call(work, len, extras, info)))
        })
    })?;
    if info == 0 { Ok(()) } else { Err(Error::NoConvergence { routine: routine.name() }.into()) }
}

// SAFETY: the library is given the views, with their own shapes, and the workspace that it asks for. It has finished
// with them on return.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
#[rustfmt::skip]
unsafe impl<T: Scalar> Routines<T, Cpu> for Spectral {
    fn heevd(
        &self,
        job: Eigen,
        uplo: Uplo,
        a: ViewMut<T, Cpu>,
        values: ViewMut<T::Real, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let order = a.rows();
        let square = if job == Eigen::Vectors { order * order } else { 0 };
        let lens = [1 + 6 * order + 2 * square, 2 * order + square, 1 + 5 * order + 2 * square, 3 + 5 * order];
        let ((n, _, a, lda), (_, _, w, _), job, uplo) = (raw(&a)?, raw(&values)?, job.letter(), uplo.letter());
        iterate::<T>(Routine::Heevd, lens, order, ctx, |work, len, ((reals, real_len), (ints, int_len)), info| unsafe {
            by_scalar!(
                [lapack::ssyevd_, lapack::dsyevd_](&job, &uplo, &n, a, &lda, w, work, &len, ints, &int_len, info),
                [lapack::cheevd_, lapack::zheevd_]
                    (&job, &uplo, &n, a, &lda, w, work, &len, reals, &real_len, ints, &int_len, info)
            )
        })
    }

    fn heevr(
        &self,
        uplo: Uplo,
        a: ViewMut<T, Cpu>,
        first: usize,
        mut values: ViewMut<T::Real, Cpu>,
        vectors: Option<ViewMut<T, Cpu>>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (order, count, uplo) = (a.rows(), values.rows(), uplo.letter());
        require(count < order, "would find the whole spectrum by MRRR, whose vectors are less orthogonal")?;
        let ((n, _, a, lda), il, iu) = (raw(&a)?, int(first + 1)?, int(first + count)?);
        let (job, (_, _, z, ldz)) = match &vectors {
            Some(vectors) => (b'V', raw(vectors)?),
            None => (b'N', (0, 0, std::ptr::null_mut(), 1)),
        };
        // The bounds are not read. This tolerance asks bisection for all the accuracy that it can give.
        let (bound, tolerance, mut found) = (T::Real::zero(), T::Real::MIN_POSITIVE, 0 as c_int);
        let (lens, m) = ([26 * order, 2 * order, 24 * order, 10 * order], &raw mut found);
        ctx.workspace::<T::Real, _>(order, 1, |mut all| {
            let w = all.as_mut_ptr().raw();
            let attempt = with_array::<c_int, _>(2 * order, ctx, |support, _| {
                iterate::<T>(Routine::Heevr, lens, order, ctx, |work, len, ((reals, real_len), (ints, int_len)), info| unsafe {
                    by_scalar!(
                        [lapack::ssyevr_, lapack::dsyevr_](
                            &job, &b'I', &uplo, &n, a, &lda, &bound, &bound, &il, &iu, &tolerance, m, w, z, &ldz,
                            support, work, &len, ints, &int_len, info
                        ),
                        [lapack::cheevr_, lapack::zheevr_](
                            &job, &b'I', &uplo, &n, a, &lda, &bound, &bound, &il, &iu, &tolerance, m, w, z, &ldz,
                            support, work, &len, reals, &real_len, ints, &int_len, info
                        )
                    )
                })
            });
            values.copy_from(all.as_view().slice(..count, ..), ctx).map(|()| attempt)
        })??;
        if found as usize == count { Ok(()) } else { Err(Error::NoConvergence { routine: "heevr" }.into()) }
    }

    /// This is `gesdd`, which finds vectors several times as fast. It finds both bases or neither.
    fn gesvd(
        &self,
        a: ViewMut<T, Cpu>,
        values: ViewMut<T::Real, Cpu>,
        u: Option<ViewMut<T, Cpu>>,
        vh: Option<ViewMut<T, Cpu>>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((rows, cols), short, long) = (a.shape(), values.rows(), a.rows().max(a.cols()));
        let (has_vectors, mut bases) = (u.is_some() || vh.is_some(), u.iter().chain(&vh));
        let job = if !has_vectors { b'N' } else if bases.any(|basis| basis.shape() == (long, long)) { b'A' } else { b'S' };
        let (square, whole) = if has_vectors { (short * short, short * long) } else { (0, 0) };
        let lens = [4 * square + 10 * short + long, square + 3 * short + long, 5 * square + 2 * whole + 7 * short, 8 * short];
        int(rows * cols + lens[0])?;
        let ((m, n, a, lda), (_, _, s, _)) = (raw(&a)?, raw(&values)?);
        let spare = |basis: &Option<_>| if has_vectors && basis.is_none() { short } else { 0 };
        ctx.workspace(rows, spare(&u), |spare_u| {
            ctx.workspace(spare(&vh), cols, |spare_vh| {
                let bases = raw(u.as_ref().unwrap_or(&spare_u)).and_then(|u| Ok((u, raw(vh.as_ref().unwrap_or(&spare_vh))?)));
                Ok(bases.and_then(|((_, _, u, ldu), (_, _, vh, ldv))| {
                    iterate::<T>(Routine::Gesvd, lens, rows + cols, ctx, |work, len, ((reals, _), (ints, _)), info| unsafe {
                        by_scalar!(
                            [lapack::sgesdd_, lapack::dgesdd_]
                                (&job, &m, &n, a, &lda, s, u, &ldu, vh, &ldv, work, &len, ints, info),
                            [lapack::cgesdd_, lapack::zgesdd_]
                                (&job, &m, &n, a, &lda, s, u, &ldu, vh, &ldv, work, &len, reals, ints, info)
                        )
                    })
                }))
            })
        })?
    }
}
