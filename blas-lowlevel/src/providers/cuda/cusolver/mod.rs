//! cuSOLVER, through its 64-bit interface where it has one.

mod spectral;
mod sys;
mod workspace;

pub(crate) use spectral::Spectral;
use tileblas_handles::cuda::CUSOLVER;
use tileblas_handles::cuda::cudarc::cusolver::sys::cusolverDnParams_t;
use tileblas_handles::{Access, Cuda, Element, Strided};
use workspace::{Sizes, with_classic};

use super::kernels;
use super::vendor::data_type;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw, require_32_bits, with_array};
use crate::providers::gpu::outcomes::{adopt_pivots, factor_cholesky};
use crate::providers::require;
use crate::views;

pub(crate) struct Cusolver;

fn params(ctx: &ExecutionContext<Cuda>) -> Attempt<cusolverDnParams_t> {
    require(CUSOLVER.load().is_ok(), "is not installed")?;
    Ok(ctx.queue().cusolver()?.1)
}

/// The rows, the columns, the pointer and the leading dimension of a view, for the 64-bit interface.
fn wide<E: Element, A: Access>(view: &Strided<E, Cuda, A>) -> (i64, i64, *mut E, i64) {
    (view.rows() as i64, view.cols() as i64, raw(view).0, view.ld() as i64)
}

/// Turns cuSOLVER's 64-bit pivots into ours, in range whatever the matrix held.
fn narrow_pivots<T: Scalar>(
    found: View<i64, Cuda>,
    pivots: PivotsMut<Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Result<()> {
    let Ok(kernel) = kernels::NARROW_PIVOTS.load::<T>(ctx) else { return adopt_pivots(found, pivots, ctx) };
    let (grid, steps, rows) = ([found.rows().div_ceil(256), 1], int(found.rows()), int(pivots.rows()));
    let first = int(pivots.first_step());
    // SAFETY: these are the kernel's parameters, both arrays have `steps` entries, and it clamps what it writes.
    unsafe { kernel.launch(grid, [256, 1], &[&steps, &first, &rows, &raw(&found).0, &raw(&pivots.into_raw()).0], ctx) }
}

// SAFETY: cuSOLVER is given the views, with their own shapes, the workspace that it asked for, and a handle bound to
// the context's stream.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for Cusolver {
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let (params, kind, (n, _, first, lda)) = (params(ctx)?, data_type::<T>(), wide(&a));
        let sizes = Sizes::query(|device, host| unsafe {
            sys::potrf_size(ctx, params, uplo, n, kind, first, lda, kind, device, host)
        })?;

        let check = kernels::CHECK_PIVOTS.load::<T>(ctx).ok();
        factor_cholesky(&a, check.is_some(), ctx, |info| {
            sizes.lend(ctx, |work| unsafe {
                sys::potrf(ctx, params, uplo, n, kind, first, lda, kind, work.0, work.1, work.2, work.3, info)
            })?;
            let Some(check) = check else { return Ok(()) };
            Ok(unsafe { check.launch([1, 1], [1024, 1], &[&int(a.rows()), &first, &int(a.ld()), &info], ctx) }?)
        })
    }

    fn potrs(&self, uplo: Uplo, a: View<T, Cuda>, b: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let (params, kind, (_, _, a, lda), (n, sides, b, ldb)) = (params(ctx)?, data_type::<T>(), wide(&a), wide(&b));
        with_array(1, ctx, |info| unsafe { sys::potrs(ctx, params, uplo, n, sides, kind, a, lda, kind, b, ldb, info) })
    }

    fn potri(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require_32_bits(&[a.as_view()])?;
        let (n, (a, lda)) = (int(a.rows()), raw(&a));
        with_classic(
            ctx,
            |len| unsafe { sys::potri_size(ctx, uplo, n, a, lda, len) },
            |work, len, info| unsafe { sys::potri(ctx, uplo, n, a, lda, work, len, info) },
        )
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require(diag == Diag::NonUnit, "would write the unit diagonal")?;
        let (kind, (n, _, a, lda)) = (data_type::<T>(), wide(&a));
        let sizes =
            Sizes::query(|device, host| unsafe { sys::trtri_size(ctx, uplo, diag, n, kind, a, lda, device, host) })?;
        with_array(1, ctx, |info| {
            sizes.lend(ctx, |work| unsafe {
                sys::trtri(ctx, uplo, diag, n, kind, a, lda, work.0, work.1, work.2, work.3, info)
            })
        })
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require_32_bits(&[a.as_view()])?;
        let (n, (a, lda)) = (int(a.rows()), raw(&a));
        with_classic(
            ctx,
            |len| unsafe { sys::lauum_size(ctx, uplo, n, a, lda, len) },
            |work, len, info| unsafe { sys::lauum(ctx, uplo, n, a, lda, work, len, info) },
        )
    }

    fn getrf(&self, a: ViewMut<T, Cuda>, pivots: PivotsMut<Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let params = params(ctx)?;
        // cuSOLVER can replace a NaN pivot by zero, after which a look at the factor would not find it.
        views::check_finite_as(Routine::Getrf, Part::Full, a.as_view(), ctx)?;
        let (kind, (m, n, a, lda)) = (data_type::<T>(), wide(&a));
        let sizes = Sizes::query(|device, host| unsafe {
            sys::getrf_size(ctx, params, m, n, kind, a, lda, kind, device, host)
        })?;
        Ok(ctx.workspace(pivots.indices().rows(), 1, |found| {
            let factor = |info| {
                sizes.lend(ctx, |work| unsafe {
                    sys::getrf(
                        ctx,
                        params,
                        m,
                        n,
                        kind,
                        a,
                        lda,
                        raw(&found).0,
                        kind,
                        work.0,
                        work.1,
                        work.2,
                        work.3,
                        info,
                    )
                })
            };
            with_array(1, ctx, factor).map_err(Refusal::into_error)?;
            narrow_pivots::<T>(found.as_view(), pivots, ctx)
        })?)
    }

    fn getrs(
        &self,
        op: Op,
        a: View<T, Cuda>,
        pivots: PivotsRef<Cuda>,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require_32_bits(&[a, b.as_view()])?;
        let (n, sides, (a, lda), (b, ldb), pivots) =
            (int(b.rows()), int(b.cols()), raw(&a), raw(&b), raw(&pivots.indices()).0);
        with_array(1, ctx, |info| unsafe { sys::getrs(ctx, op, n, sides, a, lda, pivots, b, ldb, info) })
    }

    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<Cuda>,
        a: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require(direction == Direction::Forward, "swaps only forward")?;
        require_32_bits(&[a.as_view()])?;
        let (n, (a, lda), (first, last, pivots)) = (int(a.cols()), raw(&a), pivots.as_lapack_range());
        unsafe { sys::laswp(ctx, n, a, lda, first, last, pivots.raw().cast_mut(), 1) }
    }

    fn geqrf(&self, a: ViewMut<T, Cuda>, tau: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let (params, kind, (m, n, a, lda), tau) = (params(ctx)?, data_type::<T>(), wide(&a), raw(&tau).0);
        let sizes = Sizes::query(|device, host| unsafe {
            sys::geqrf_size(ctx, params, m, n, kind, a, lda, kind, tau, kind, device, host)
        })?;
        with_array(1, ctx, |info| {
            sizes.lend(ctx, |work| unsafe {
                sys::geqrf(ctx, params, m, n, kind, a, lda, kind, tau, kind, work.0, work.1, work.2, work.3, info)
            })
        })
    }

    fn ungqr(&self, a: ViewMut<T, Cuda>, tau: View<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require_32_bits(&[a.as_view()])?;
        let (m, n, k, (a, lda), tau) = (int(a.rows()), int(a.cols()), int(tau.rows()), raw(&a), raw(&tau).0);
        with_classic(
            ctx,
            |len| unsafe { sys::ungqr_size(ctx, m, n, k, a, lda, tau, len) },
            |work, len, info| unsafe { sys::ungqr(ctx, m, n, k, a, lda, tau, work, len, info) },
        )
    }

    fn unmqr(
        &self,
        side: Side,
        op: Op,
        v: View<T, Cuda>,
        tau: View<T, Cuda>,
        c: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        require_32_bits(&[v, c.as_view()])?;
        let (m, n, k) = (int(c.rows()), int(c.cols()), int(v.cols()));
        let ((v, ldv), tau, (c, ldc)) = (raw(&v), raw(&tau).0, raw(&c));
        with_classic(
            ctx,
            |len| unsafe { sys::unmqr_size(ctx, side, op, m, n, k, v, ldv, tau, c, ldc, len) },
            |work, len, info| unsafe { sys::unmqr(ctx, side, op, m, n, k, v, ldv, tau, c, ldc, work, len, info) },
        )
    }
}
