//! The linked LAPACK.

use std::ffi::c_int;

use lapack_sys as lapack;
use tileblas_handles::{Cpu, DType};

use super::fortran::{Flag, Pointer, by_scalar, info, int, raw, run, with_array, with_work};
use super::threads;
use crate::prelude::*;
use crate::providers::composed::with_copy;

pub(crate) struct Lapack;

/// Lends `call` a copy of a part of an input that LAPACK writes to, and restores, while others may be reading it.
fn with_private_copy<T: Scalar>(
    part: Part,
    a: View<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    call: impl FnOnce(*mut T, c_int) -> Attempt,
) -> Attempt {
    with_copy(part, a, ctx, |copy| raw(&copy).and_then(|(_, _, first, ld)| call(first, ld)))
}

// SAFETY: the library is given the views, with their own shapes, and the workspace that it asks for. It has finished
// with them on return.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cpu> for Lapack {
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, _, first, lda) = raw(&a)?;
        let info = run(ctx, || {
            info(|info| unsafe {
                by_scalar!([lapack::spotrf_, lapack::dpotrf_, lapack::cpotrf_, lapack::zpotrf_](
                    &uplo.letter(),
                    &n,
                    first,
                    &lda,
                    info
                ))
            })
        })?;
        // OpenBLAS lets NaN and infinite pivots pass.
        let failed = (info as usize).checked_sub(1);
        match (0..failed.unwrap_or(a.rows())).find(|&i| !a[(i, i)].is_finite()).or(failed) {
            Some(position) => {
                Err(Error::NotPositiveDefinite { routine: "potrf", position: a.origin().1 + position }.into())
            }
            None => Ok(()),
        }
    }

    fn potrs(&self, uplo: Uplo, a: View<T, Cpu>, b: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((_, _, a, lda), (n, sides, b, ldb)) = (raw(&a)?, raw(&b)?);
        run(ctx, || {
            _ = info(|info| unsafe {
                by_scalar!([lapack::spotrs_, lapack::dpotrs_, lapack::cpotrs_, lapack::zpotrs_](
                    &uplo.letter(),
                    &n,
                    &sides,
                    a,
                    &lda,
                    b,
                    &ldb,
                    info
                ))
            })
        })
    }

    fn potri(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, _, a, lda) = raw(&a)?;
        run(ctx, || {
            _ = info(|info| unsafe {
                by_scalar!([lapack::spotri_, lapack::dpotri_, lapack::cpotri_, lapack::zpotri_](
                    &uplo.letter(),
                    &n,
                    a,
                    &lda,
                    info
                ))
            })
        })
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, _, a, lda) = raw(&a)?;
        run(ctx, || {
            _ = info(|info| unsafe {
                by_scalar!([lapack::strtri_, lapack::dtrtri_, lapack::ctrtri_, lapack::ztrtri_](
                    &uplo.letter(),
                    &diag.letter(),
                    &n,
                    a,
                    &lda,
                    info
                ))
            })
        })
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, _, a, lda) = raw(&a)?;
        run(ctx, || {
            _ = info(|info| unsafe {
                by_scalar!([lapack::slauum_, lapack::dlauum_, lapack::clauum_, lapack::zlauum_](
                    &uplo.letter(),
                    &n,
                    a,
                    &lda,
                    info
                ))
            })
        })
    }

    fn getrf(&self, mut a: ViewMut<T, Cpu>, pivots: PivotsMut<Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let first = int(pivots.first_step())?;
        let ((m, n, _, lda), pivots) = (raw(&a)?, unsafe { pivots.into_raw() }.into_col_slice(0));
        // Threads gain nothing on a small matrix.
        let threads = if pivots.len() < 192 { 1 } else { threads::allowed(ctx) };
        threads::with_threads_and_stack(threads, || {
            let (a, pivots) = (a.as_mut_ptr().raw(), pivots.as_mut_ptr());
            info(|info| unsafe {
                by_scalar!([lapack::sgetrf_, lapack::dgetrf_, lapack::cgetrf_, lapack::zgetrf_](
                    &m, &n, a, &lda, pivots, info
                ))
            });
        })?;
        pivots.iter_mut().for_each(|pivot| *pivot = (*pivot).clamp(1, m) + first);
        // OpenBLAS skips the step of a subnormal pivot without a word, which leaves no factor.
        let sizes = (0..pivots.len()).map(|i| a[(i, i)].abs());
        match sizes.enumerate().find(|&(_, size)| size < T::Real::MIN_POSITIVE) {
            Some((i, size)) if !size.is_zero() => {
                Err(Error::Singular { routine: "getrf", position: a.origin().1 + i }.into())
            }
            _ => Ok(()),
        }
    }

    fn getrs(
        &self,
        op: Op,
        a: View<T, Cpu>,
        pivots: PivotsRef<Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((_, _, a, lda), (_, _, pivots, _), (n, sides, b, ldb)) = (raw(&a)?, raw(&pivots.indices())?, raw(&b)?);
        run(ctx, || {
            _ = info(|info| unsafe {
                by_scalar!([lapack::sgetrs_, lapack::dgetrs_, lapack::cgetrs_, lapack::zgetrs_](
                    &op.letter(),
                    &n,
                    &sides,
                    a,
                    &lda,
                    pivots,
                    b,
                    &ldb,
                    info
                ))
            })
        })
    }

    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<Cpu>,
        a: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((_, n, a, lda), (first, last, pivots)) = (raw(&a)?, pivots.as_lapack_range());
        let pivots = pivots.raw().cast_mut();
        let step: c_int = if direction == Direction::Forward { 1 } else { -1 };
        run(ctx, || unsafe {
            by_scalar!([lapack::slaswp_, lapack::dlaswp_, lapack::claswp_, lapack::zlaswp_](
                &n, a, &lda, &first, &last, pivots, &step
            ))
        })
    }

    fn geqrf(&self, a: ViewMut<T, Cpu>, tau: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((m, n, a, lda), (_, _, tau, _)) = (raw(&a)?, raw(&tau)?);
        with_work::<T>(n as usize, n as usize, ctx, |work, len| {
            info(|info| unsafe {
                by_scalar!([lapack::sgeqrf_, lapack::dgeqrf_, lapack::cgeqrf_, lapack::zgeqrf_](
                    &m, &n, a, &lda, tau, work, &len, info
                ))
            })
        })
        .map(drop)
    }

    fn larft(&self, v: View<T, Cpu>, tau: View<T, Cpu>, t: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((m, k, v, ldv), (_, _, tau, _), (_, _, t, ldt)) = (raw(&v)?, raw(&tau)?, raw(&t)?);
        run(ctx, || unsafe {
            by_scalar!([lapack::slarft_, lapack::dlarft_, lapack::clarft_, lapack::zlarft_](
                &b'F', &b'C', &m, &k, v, &ldv, tau, t, &ldt
            ))
        })
    }

    fn larfb(
        &self,
        side: Side,
        op: Op,
        v: View<T, Cpu>,
        t: View<T, Cpu>,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (height, (_, k, v, ldv), (_, _, t, ldt), (m, n, c, ldc)) =
            (side.opposite().order(c.shape()), raw(&v)?, raw(&t)?, raw(&c)?);
        with_array::<T, _>(height * k as usize, ctx, |work, _| {
            let ld = int(height)?;
            run(ctx, || unsafe {
                by_scalar!([lapack::slarfb_, lapack::dlarfb_, lapack::clarfb_, lapack::zlarfb_](
                    &side.letter(),
                    &op.letter(),
                    &b'F',
                    &b'C',
                    &m,
                    &n,
                    &k,
                    v,
                    &ldv,
                    t,
                    &ldt,
                    c,
                    &ldc,
                    work,
                    &ld
                ))
            })
        })
    }

    fn ungqr(&self, a: ViewMut<T, Cpu>, tau: View<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((m, n, a, lda), (k, _, tau, _)) = (raw(&a)?, raw(&tau)?);
        with_work::<T>(n as usize, n as usize, ctx, |work, len| {
            info(|info| unsafe {
                by_scalar!([lapack::sorgqr_, lapack::dorgqr_, lapack::cungqr_, lapack::zungqr_](
                    &m, &n, &k, a, &lda, tau, work, &len, info
                ))
            })
        })
        .map(drop)
    }

    fn unmqr(
        &self,
        side: Side,
        op: Op,
        v: View<T, Cpu>,
        tau: View<T, Cpu>,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (least, (k, _, tau, _), (m, n, c, ldc)) = (side.opposite().order(c.shape()), raw(&tau)?, raw(&c)?);
        with_private_copy(Part::Lower, v, ctx, |v, ldv| {
            let apply = |work, len| {
                info(|info| unsafe {
                    by_scalar!([lapack::sormqr_, lapack::dormqr_, lapack::cunmqr_, lapack::zunmqr_](
                        &side.letter(),
                        &op.letter(),
                        &m,
                        &n,
                        &k,
                        v,
                        &ldv,
                        tau,
                        c,
                        &ldc,
                        work,
                        &len,
                        info
                    ))
                })
            };
            with_work::<T>(least, least, ctx, apply).map(drop)
        })
    }

    fn hegst(
        &self,
        pencil: Pencil,
        uplo: Uplo,
        a: ViewMut<T, Cpu>,
        b: View<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (kind, (n, _, a, lda)): (c_int, _) = (if pencil == Pencil::Quotient { 1 } else { 2 }, raw(&a)?);
        let reduce = |b: *mut T, ldb| {
            run(ctx, || {
                _ = info(|info| unsafe {
                    by_scalar!([lapack::ssygst_, lapack::dsygst_, lapack::chegst_, lapack::zhegst_](
                        &kind,
                        &uplo.letter(),
                        &n,
                        a,
                        &lda,
                        b,
                        &ldb,
                        info
                    ))
                })
            })
        };
        // The complex routine conjugates rows of `B` in place.
        if T::IS_COMPLEX {
            with_private_copy(uplo.into(), b, ctx, reduce)
        } else {
            raw(&b).and_then(|(_, _, b, ldb)| reduce(b, ldb))
        }
    }

    fn lacpy(&self, part: Part, a: View<T, Cpu>, b: ViewMut<T, Cpu>, _: &ExecutionContext<Cpu>) -> Attempt {
        let ((m, n, a, lda), (_, _, b, ldb)) = (raw(&a)?, raw(&b)?);
        unsafe {
            by_scalar!([lapack::slacpy_, lapack::dlacpy_, lapack::clacpy_, lapack::zlacpy_](
                &part.letter(),
                &m,
                &n,
                a,
                &lda,
                b,
                &ldb
            ))
        };
        Ok(())
    }

    fn laset(
        &self,
        part: Part,
        off_diagonal: T,
        diagonal: T,
        a: ViewMut<T, Cpu>,
        _: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (m, n, a, lda) = raw(&a)?;
        unsafe {
            by_scalar!([lapack::slaset_, lapack::dlaset_, lapack::claset_, lapack::zlaset_](
                &part.letter(),
                &m,
                &n,
                &off_diagonal,
                &diagonal,
                a,
                &lda
            ))
        };
        Ok(())
    }

    /// Only in double precision, since libraries disagree on how a Fortran function returns an `f32`.
    fn norm(
        &self,
        norm: Norm,
        structure: Structure,
        a: View<T, Cpu>,
        mut result: ViewMut<T::Real, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        crate::providers::require(size_of::<T::Real>() == 8, "has its norms used only in double precision")?;
        let (m, n, a, lda) = raw(&a)?;
        let value = with_array::<f64, _>(m.max(n) as usize, ctx, |work, _| unsafe {
            Ok(match (structure, T::IS_COMPLEX) {
                (Structure::General, false) => by_scalar!(lapack::dlange_, (&norm.letter(), &m, &n, a, &lda, work)),
                (Structure::General, true) => by_scalar!(lapack::zlange_, (&norm.letter(), &m, &n, a, &lda, work)),
                (Structure::Hermitian(uplo), false) => {
                    by_scalar!(lapack::dlansy_, (&norm.letter(), &uplo.letter(), &n, a, &lda, work))
                }
                (Structure::Hermitian(uplo), true) => {
                    by_scalar!(lapack::zlanhe_, (&norm.letter(), &uplo.letter(), &n, a, &lda, work))
                }
                (Structure::Triangular(uplo, diag), false) => {
                    by_scalar!(lapack::dlantr_, (&norm.letter(), &uplo.letter(), &diag.letter(), &m, &n, a, &lda, work))
                }
                (Structure::Triangular(uplo, diag), true) => {
                    by_scalar!(lapack::zlantr_, (&norm.letter(), &uplo.letter(), &diag.letter(), &m, &n, a, &lda, work))
                }
            })
        })?;
        result[(0, 0)] = T::Real::from_f64(value);
        Ok(())
    }
}
