//! rocSOLVER. The handle owns its workspace, and only routines that can fail have an `info`.
//!
//! Its `potri` is not used: at orders 17 to 32 it multiplies stale workspace by zeros, which keeps a NaN.

use std::ffi::c_int;

use tileblas_handles::Rocm;
use tileblas_handles::rocm::{ROCBLAS, ROCSOLVER};

use super::sys::{self, solver};
use crate::prelude::*;
use crate::providers::composed::{guard_reflectors, is_moderate, normalize, power_near, scale_back, with_copy};
use crate::providers::gpu::batched::peek;
use crate::providers::gpu::binding::{TOO_LARGE, int, raw, require_32_bits, with_array};
use crate::providers::gpu::outcomes::{adopt_pivots, factor_cholesky, iterate};
use crate::providers::require;
use crate::views;

pub(crate) struct Rocsolver;

/// Declines before anything is written, for routines that take more than one step.
pub fn require_usable<T: Scalar>(operands: &[View<T, Rocm>]) -> Attempt {
    require(ROCBLAS.load().and(ROCSOLVER.load()).is_ok(), "is not installed")?;
    require_32_bits(operands)
}

// SAFETY: rocSOLVER is given the views, with their own shapes, and a handle bound to the context's stream. Inputs that
// it changes for a while, and that others may be reading, are copied first.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Rocm> for Rocsolver {
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (n, (first, lda)) = (int(a.rows()), raw(&a));
        factor_cholesky(&a, false, ctx, |info| unsafe { solver::potrf(ctx, uplo, n, first, lda, info) })
    }

    fn potrs(&self, uplo: Uplo, a: View<T, Rocm>, b: ViewMut<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a, b.as_view()])?;
        let (n, sides, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        unsafe { solver::potrs(ctx, uplo, n, sides, a, lda, b, ldb) }
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (n, (a, lda)) = (int(a.rows()), raw(&a));
        with_array(1, ctx, |info| unsafe { solver::trtri(ctx, uplo, diag, n, a, lda, info) })
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (n, (a, lda)) = (int(a.rows()), raw(&a));
        unsafe { solver::lauum(ctx, uplo, n, a, lda) }
    }

    fn getrf(&self, a: ViewMut<T, Rocm>, pivots: PivotsMut<Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (m, n, (a, lda)) = (int(a.rows()), int(a.cols()), raw(&a));
        ctx.workspace::<c_int, _>(pivots.indices().rows(), 1, |found| {
            let factored = with_array(1, ctx, |info| unsafe { solver::getrf(ctx, m, n, a, lda, raw(&found).0, info) });
            Ok(factored.and_then(|()| Ok(adopt_pivots(found.as_view(), pivots, ctx)?)))
        })?
    }

    fn getrs(
        &self,
        op: Op,
        a: View<T, Rocm>,
        pivots: PivotsRef<Rocm>,
        b: ViewMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable(&[a, b.as_view()])?;
        let (n, sides, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        unsafe { solver::getrs(ctx, op, n, sides, a, lda, raw(&pivots.indices()).0, b, ldb) }
    }

    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<Rocm>,
        a: ViewMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (n, (a, lda), increment) = (int(a.cols()), raw(&a), if direction == Direction::Forward { 1 } else { -1 });
        let (first, last, pivots) = pivots.as_lapack_range();
        unsafe { solver::laswp(ctx, n, a, lda, first, last, pivots.raw(), increment) }
    }

    /// A reflector comes from a plain sum of squares. It does not depend on its column's scale, so extreme ones are scaled.
    fn geqrf(&self, mut a: ViewMut<T, Rocm>, tau: ViewMut<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let norms = ctx.workspace::<T::Real, _>(1, a.cols(), |mut norms| {
            views::column_norms(a.as_view(), norms.reborrow(), ctx).and_then(|()| peek(norms.as_view(), ctx))
        })?;
        let extreme = norms.iter().map(|norm| norm.to_f64()).enumerate().filter(|&(_, norm)| !is_moderate::<T>(norm));
        let scales = extreme.map(|(j, norm)| (j, power_near::<T>(norm)));
        for (j, scale) in scales.clone() {
            views::lascl(Part::Full, T::from_real(T::Real::one() / scale), a.reborrow().col(j), ctx)?;
        }
        let (m, n, (first, lda)) = (a.rows(), int(a.cols()), raw(&a));
        unsafe { solver::geqrf(ctx, int(m), n, first, lda, raw(&tau).0) }.map_err(Refusal::into_error)?;
        Ok({ scales }.try_for_each(|(j, scale)| {
            views::lascl(Part::Full, T::from_real(scale), a.reborrow().slice(..m.min(j + 1), j..=j), ctx)
        })?)
    }

    fn ungqr(&self, a: ViewMut<T, Rocm>, tau: View<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        require_usable(&[a.as_view()])?;
        let (m, n, k, (a, lda)) = (int(a.rows()), int(a.cols()), int(tau.rows()), raw(&a));
        with_copy(Part::Full, tau, ctx, |tau| unsafe { solver::ungqr(ctx, m, n, k, a, lda, raw(&tau).0) })
    }

    fn unmqr(
        &self,
        side: Side,
        op: Op,
        v: View<T, Rocm>,
        tau: View<T, Rocm>,
        c: ViewMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable(&[v, c.as_view()])?;
        let (m, n, k, (c, ldc)) = (int(c.rows()), int(c.cols()), int(v.cols()), raw(&c));
        with_copy(Part::Lower, v, ctx, |v| {
            with_copy(Part::Full, tau, ctx, |tau| unsafe {
                solver::unmqr(ctx, side, op, m, n, k, raw(&v).0, raw(&v).1, raw(&tau).0, c, ldc)
            })
        })
    }

    fn heevd(
        &self,
        job: Eigen,
        uplo: Uplo,
        a: ViewMut<T, Rocm>,
        mut values: ViewMut<T::Real, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable(&[a.as_view()])?;
        // It counts complex elements as pairs of reals. Its tolerance for deflation is absolute, so all data is scaled.
        require(a.ld() * a.cols() <= c_int::MAX as usize / (size_of::<T>() / size_of::<T::Real>()), TOO_LARGE)?;
        let mut decompose = |evect, mut a: ViewMut<T, Rocm>| {
            let scales = guard_reflectors(uplo, a.reborrow(), ctx)?;
            let (n, (first, lda), found) = (int(a.rows()), raw(&a), raw(&values).0);
            with_array(a.rows(), ctx, |off_diagonal| {
                iterate(Routine::Heevd, ctx, |info| unsafe {
                    solver::heevd(ctx, evect, uplo, n, first, lda, found, off_diagonal, info)
                })
            })
            .map_err(Refusal::into_error)?;
            scale_back(scales, values.reborrow(), ctx)
        };
        match job {
            Eigen::Vectors => decompose(sys::rocblas_evect_original, a),
            // All of `A` is documented as destroyed.
            Eigen::Values => with_copy(uplo.into(), a.as_view(), ctx, |copy| decompose(sys::rocblas_evect_none, copy)),
        }
    }

    fn gesvd(
        &self,
        mut a: ViewMut<T, Rocm>,
        values: ViewMut<T::Real, Rocm>,
        u: Option<ViewMut<T, Rocm>>,
        vh: Option<ViewMut<T, Rocm>>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require_usable(&[a.as_view()])?;
        let basis = |basis: Option<ViewMut<T, Rocm>>| match basis {
            None => Attempt::Ok((sys::rocblas_svect_none, (std::ptr::null_mut(), 1))),
            Some(basis) => {
                require_32_bits(&[basis.as_view()])?;
                let is_full = basis.rows() == basis.cols();
                Ok((if is_full { sys::rocblas_svect_all } else { sys::rocblas_svect_singular }, raw(&basis)))
            }
        };
        let ((ju, (u, ldu)), (jv, (vh, ldv))) = (basis(u)?, basis(vh)?);
        let scale = normalize(Structure::General, a.reborrow(), ctx)?;
        let (m, n, (a, lda), s, mode) =
            (int(a.rows()), int(a.cols()), raw(&a), raw(&values).0, sys::rocblas_outofplace);
        with_array(values.rows(), ctx, |off_diagonal| {
            iterate(Routine::Gesvd, ctx, |info| unsafe {
                solver::gesvd(ctx, ju, jv, m, n, a, lda, s, u, ldu, vh, ldv, off_diagonal, mode, info)
            })
        })
        .map_err(Refusal::into_error)?;
        Ok(views::lascl(Part::Full, scale, values, ctx)?)
    }
}
