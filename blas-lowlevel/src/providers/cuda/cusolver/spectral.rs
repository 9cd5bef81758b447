//! cuSOLVER's eigenvalue and singular value decompositions.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::workspace::Sizes;
use super::{data_type, params, sys, wide};
use crate::prelude::*;
use crate::providers::composed::{guard_reflectors, normalize, scale_back, with_copy};
use crate::providers::gpu::binding::raw;
use crate::providers::gpu::outcomes::iterate;
use crate::providers::require;
use crate::views;

pub(crate) struct Spectral;

#[allow(clippy::undocumented_unsafe_blocks, reason = "as for the routines below")]
fn decompose<T: Scalar>(
    job: Eigen,
    uplo: Uplo,
    mut a: ViewMut<T, Cuda>,
    values: ViewMut<T::Real, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (params, job) = (params(ctx)?, c_int::from(job == Eigen::Vectors));
    let (kind, real, (n, _, first, lda), w) = (data_type::<T>(), data_type::<T::Real>(), wide(&a), raw(&values).0);
    let sizes = Sizes::query(|device, host| unsafe {
        sys::heevd_size(ctx, params, job, uplo, n, kind, first, lda, real, w, kind, device, host)
    })?;
    let scales = guard_reflectors(uplo, a.reborrow(), ctx)?;
    iterate(Routine::Heevd, ctx, |info| {
        sizes.lend(ctx, |work| unsafe {
            sys::heevd(ctx, params, job, uplo, n, kind, first, lda, real, w, kind, work.0, work.1, work.2, work.3, info)
        })
    })
    .map_err(Refusal::into_error)?;
    scale_back(scales, values, ctx)
}

// SAFETY: cuSOLVER is given the views, with their own shapes, the workspace that it asked for, and a handle bound to
// the context's stream.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for Spectral {
    fn heevd(
        &self,
        job: Eigen,
        uplo: Uplo,
        a: ViewMut<T, Cuda>,
        values: ViewMut<T::Real, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        if job == Eigen::Vectors {
            return decompose(job, uplo, a, values, ctx);
        }
        // cuSOLVER writes the other triangle even when it finds no vectors.
        with_copy(uplo.into(), a.as_view(), ctx, |copy| decompose(job, uplo, copy, values, ctx))
    }

    /// cuSOLVER leaves the vectors over the whole matrix, and wants room for all the values.
    fn heevr(
        &self,
        uplo: Uplo,
        a: ViewMut<T, Cuda>,
        first: usize,
        mut values: ViewMut<T::Real, Cuda>,
        vectors: Option<ViewMut<T, Cuda>>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        const BY_INDEX: c_int = 1002;
        let (params, job, kind, real) =
            (params(ctx)?, c_int::from(vectors.is_some()), data_type::<T>(), data_type::<T::Real>());
        let (count, il, iu, mut found_count) = (values.rows(), first as i64 + 1, (first + values.rows()) as i64, 0);
        let (unread, found) = (T::Real::zero(), &raw mut found_count);
        with_copy(uplo.into(), a.as_view(), ctx, |mut copy| {
            let scales = guard_reflectors(uplo, copy.reborrow(), ctx)?;
            ctx.workspace(a.rows(), 1, |all| {
                let ((n, _, a, lda), w, bound) = (wide(&copy), raw(&all).0, &raw const unread);
                let sizes = Sizes::query(|device, host| unsafe {
                    sys::heevr_size(
                        ctx, params, job, BY_INDEX, uplo, n, kind, a, lda, bound, bound, il, iu, found, real, w, kind,
                        device, host,
                    )
                });
                let attempt = sizes.and_then(|sizes| {
                    iterate(Routine::Heevr, ctx, |info| {
                        sizes.lend(ctx, |(device, device_bytes, host, host_bytes)| unsafe {
                            sys::heevr(
                                ctx,
                                params,
                                job,
                                BY_INDEX,
                                uplo,
                                n,
                                kind,
                                a,
                                lda,
                                bound,
                                bound,
                                il,
                                iu,
                                found,
                                real,
                                w,
                                kind,
                                device,
                                device_bytes,
                                host,
                                host_bytes,
                                info,
                            )
                        })
                    })
                });
                Ok(attempt.and_then(|()| Ok(values.copy_from(all.as_view().slice(..count, ..), ctx)?)))
            })??;
            if unsafe { *found } as usize != count {
                return Err(Error::NoConvergence { routine: "heevr" }.into());
            }
            scale_back(scales, values, ctx)?;
            Ok(vectors.map_or(Ok(()), |mut vectors| vectors.copy_from(copy.as_view().slice(.., ..count), ctx))?)
        })
    }

    fn gesvd(
        &self,
        mut a: ViewMut<T, Cuda>,
        values: ViewMut<T::Real, Cuda>,
        u: Option<ViewMut<T, Cuda>>,
        vh: Option<ViewMut<T, Cuda>>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(a.rows() >= a.cols(), "takes no wide matrix")?;
        // It does not scale its input, and loses digits near underflow.
        let (params, scale) = (params(ctx)?, normalize(Structure::General, a.reborrow(), ctx)?);
        let (kind, real, (m, n, a, lda), s) = (data_type::<T>(), data_type::<T::Real>(), wide(&a), raw(&values).0);
        let basis = |basis: Option<ViewMut<T, Cuda>>, least_ld| match basis.as_ref().map(wide) {
            None => (b'N' as i8, std::ptr::null_mut(), least_ld),
            Some((rows, cols, first, ld)) => (if rows == cols { b'A' } else { b'S' } as i8, first, ld),
        };
        let ((ju, u, ldu), (jv, vh, ldv)) = (basis(u, m), basis(vh, n));
        let sizes = Sizes::query(|device, host| unsafe {
            sys::gesvd_size(
                ctx, params, ju, jv, m, n, kind, a, lda, real, s, kind, u, ldu, kind, vh, ldv, kind, device, host,
            )
        })?;
        iterate(Routine::Gesvd, ctx, |info| {
            sizes.lend(ctx, |work| unsafe {
                sys::gesvd(
                    ctx, params, ju, jv, m, n, kind, a, lda, real, s, kind, u, ldu, kind, vh, ldv, kind, work.0,
                    work.1, work.2, work.3, info,
                )
            })
        })
        .map_err(Refusal::into_error)?;
        Ok(views::lascl(Part::Full, scale, values, ctx)?)
    }
}
