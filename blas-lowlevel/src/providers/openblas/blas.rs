//! The linked BLAS.

use std::ffi::c_void;

use tileblas_handles::{Cpu, DType};
use {blas_sys as blas, cblas_sys as cblas};

use super::fortran::{self, Flag, Pointer, by_scalar, raw, run, run_on_vector, vector};
use super::split;
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct Blas;

/// The body of `trmm` and `trsm`, which take the same arguments and are cut up for the pool in the same way.
macro_rules! triangular {
    ($routines:tt($side:ident, $uplo:ident, $op:ident, $diag:ident, $alpha:ident, $a:ident, $b:ident, $ctx:ident)) => {{
        raw(&$a)?;
        let (side, uplo, op, diag) = ($side.letter(), $uplo.letter(), $op.letter(), $diag.letter());
        split::in_blocks($b, $side == Side::Right, $a.rows() / 2, $ctx, |b| {
            let ((_, _, a, lda), (m, n, b, ldb)) = (raw(&$a)?, raw(&b)?);
            unsafe { by_scalar!($routines(&side, &uplo, &op, &diag, &m, &n, &$alpha, a, &lda, b, &ldb)) };
            Ok(())
        })
    }};
}

// SAFETY: the library is given the views, with their own shapes, and the workspace that it asks for. It has finished
// with them on return.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cpu> for Blas {
    fn axpy(&self, alpha: Alpha<T, Cpu>, x: View<T, Cpu>, y: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((n, x, incx), (_, y, incy)) = (vector(&x)?, vector(&y)?);
        run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::saxpy_, blas::daxpy_, blas::caxpy_, blas::zaxpy_](&n, &alpha.value(), x, &incx, y, &incy))
        })
    }

    fn scal(&self, alpha: Alpha<T, Cpu>, x: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, x, incx) = vector(&x)?;
        run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::sscal_, blas::dscal_, blas::cscal_, blas::zscal_](&n, &alpha.value(), x, &incx))
        })
    }

    fn copy(&self, x: View<T, Cpu>, y: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((n, x, incx), (_, y, incy)) = (vector(&x)?, vector(&y)?);
        run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::scopy_, blas::dcopy_, blas::ccopy_, blas::zcopy_](&n, x, &incx, y, &incy))
        })
    }

    fn swap(&self, x: ViewMut<T, Cpu>, y: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let ((n, x, incx), (_, y, incy)) = (vector(&x)?, vector(&y)?);
        run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::sswap_, blas::dswap_, blas::cswap_, blas::zswap_](&n, x, &incx, y, &incy))
        })
    }

    /// Reductions go through CBLAS, since libraries disagree on how a Fortran function returns its value.
    fn dot(
        &self,
        symmetry: Symmetry,
        x: View<T, Cpu>,
        y: View<T, Cpu>,
        mut result: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((n, x, incx), (_, y, incy), out) = (vector(&x)?, vector(&y)?, result.as_mut_ptr().raw().cast::<c_void>());
        run_on_vector(n, ctx, || unsafe {
            match (T::DTYPE, symmetry) {
                (DType::F32, _) => *out.cast() = cblas::cblas_sdot(n, x.cast(), incx, y.cast(), incy),
                (DType::F64, _) => *out.cast() = cblas::cblas_ddot(n, x.cast(), incx, y.cast(), incy),
                (DType::C32, Symmetry::Symmetric) => {
                    cblas::cblas_cdotu_sub(n, x.cast(), incx, y.cast(), incy, out.cast())
                }
                (DType::C32, Symmetry::Hermitian) => {
                    cblas::cblas_cdotc_sub(n, x.cast(), incx, y.cast(), incy, out.cast())
                }
                (DType::C64, Symmetry::Symmetric) => {
                    cblas::cblas_zdotu_sub(n, x.cast(), incx, y.cast(), incy, out.cast())
                }
                (DType::C64, Symmetry::Hermitian) => {
                    cblas::cblas_zdotc_sub(n, x.cast(), incx, y.cast(), incy, out.cast())
                }
            }
        })
    }

    fn nrm2(&self, x: View<T, Cpu>, mut result: ViewMut<T::Real, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, x, incx) = vector(&x)?;
        result[(0, 0)] = T::Real::from_f64(run_on_vector(n, ctx, || unsafe {
            match T::DTYPE {
                DType::F32 => cblas::cblas_snrm2(n, x.cast(), incx).into(),
                DType::F64 => cblas::cblas_dnrm2(n, x.cast(), incx),
                DType::C32 => cblas::cblas_scnrm2(n, x.cast(), incx).into(),
                DType::C64 => cblas::cblas_dznrm2(n, x.cast(), incx),
            }
        })?);
        Ok(())
    }

    fn asum(&self, x: View<T, Cpu>, mut result: ViewMut<T::Real, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, x, incx) = vector(&x)?;
        result[(0, 0)] = T::Real::from_f64(run_on_vector(n, ctx, || unsafe {
            match T::DTYPE {
                DType::F32 => cblas::cblas_sasum(n, x.cast(), incx).into(),
                DType::F64 => cblas::cblas_dasum(n, x.cast(), incx),
                DType::C32 => cblas::cblas_scasum(n, x.cast(), incx).into(),
                DType::C64 => cblas::cblas_dzasum(n, x.cast(), incx),
            }
        })?);
        Ok(())
    }

    fn iamax(&self, x: View<T, Cpu>, mut result: ViewMut<i32, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, x, incx) = vector(&x)?;
        result[(0, 0)] = run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::isamax_, blas::idamax_, blas::icamax_, blas::izamax_](&n, x, &incx))
        })?;
        Ok(())
    }

    fn rot(&self, x: ViewMut<T, Cpu>, y: ViewMut<T, Cpu>, c: T::Real, s: T, ctx: &ExecutionContext<Cpu>) -> Attempt {
        require(s.im().is_zero(), "takes only a real sine")?;
        let ((n, x, incx), (_, y, incy)) = (vector(&x)?, vector(&y)?);
        run_on_vector(n, ctx, || unsafe {
            by_scalar!([blas::srot_, blas::drot_, blas::csrot_, blas::zdrot_](&n, x, &incx, y, &incy, &c, &s.re()))
        })
    }

    fn gemv(
        &self,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        x: View<T, Cpu>,
        beta: T,
        y: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((m, n, a, lda), (_, x, incx), (_, first, incy)) = (raw(&a)?, vector(&x)?, vector(&y)?);
        clear_if_unread(beta, y);
        run(ctx, || unsafe {
            by_scalar!([blas::sgemv_, blas::dgemv_, blas::cgemv_, blas::zgemv_](
                &op.letter(),
                &m,
                &n,
                &alpha,
                a,
                &lda,
                x,
                &incx,
                &beta,
                first,
                &incy
            ))
        })
    }

    fn ger(
        &self,
        symmetry: Symmetry,
        alpha: T,
        x: View<T, Cpu>,
        y: View<T, Cpu>,
        a: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((m, n, a, lda), (_, x, incx), (_, y, incy)) = (raw(&a)?, vector(&x)?, vector(&y)?);
        run(ctx, || match symmetry {
            Symmetry::Symmetric => unsafe {
                by_scalar!([blas::sger_, blas::dger_, blas::cgeru_, blas::zgeru_](
                    &m, &n, &alpha, x, &incx, y, &incy, a, &lda
                ))
            },
            Symmetry::Hermitian => unsafe {
                by_scalar!([blas::sger_, blas::dger_, blas::cgerc_, blas::zgerc_](
                    &m, &n, &alpha, x, &incx, y, &incy, a, &lda
                ))
            },
        })
    }

    fn symv(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        alpha: T,
        a: View<T, Cpu>,
        x: View<T, Cpu>,
        beta: T,
        y: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        require(!T::IS_COMPLEX || symmetry == Symmetry::Hermitian, "has no complex symv")?;
        let ((n, _, a, lda), (_, x, incx), (_, first, incy)) = (raw(&a)?, vector(&x)?, vector(&y)?);
        clear_if_unread(beta, y);
        run(ctx, || unsafe {
            by_scalar!([blas::ssymv_, blas::dsymv_, blas::chemv_, blas::zhemv_](
                &uplo.letter(),
                &n,
                &alpha,
                a,
                &lda,
                x,
                &incx,
                &beta,
                first,
                &incy
            ))
        })
    }

    fn trmv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cpu>,
        x: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((n, _, a, lda), (_, x, incx)) = (raw(&a)?, vector(&x)?);
        run(ctx, || unsafe {
            by_scalar!([blas::strmv_, blas::dtrmv_, blas::ctrmv_, blas::ztrmv_](
                &uplo.letter(),
                &op.letter(),
                &diag.letter(),
                &n,
                a,
                &lda,
                x,
                &incx
            ))
        })
    }

    fn trsv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cpu>,
        x: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((n, _, a, lda), (_, x, incx)) = (raw(&a)?, vector(&x)?);
        run(ctx, || unsafe {
            by_scalar!([blas::strsv_, blas::dtrsv_, blas::ctrsv_, blas::ztrsv_](
                &uplo.letter(),
                &op.letter(),
                &diag.letter(),
                &n,
                a,
                &lda,
                x,
                &incx
            ))
        })
    }

    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        raw(&a).and(raw(&b))?;
        let (along_rows, depth) = (c.rows() >= c.cols(), op_a.shape(a.shape()).1);
        split::in_blocks(c, along_rows, depth, ctx, |c| {
            let ((top, left), (rows, cols)) = (c.origin(), c.shape());
            let (a, b) = (op_a.slice(a, top..top + rows, ..), op_b.slice(b, .., left..left + cols));
            let ((_, _, a, lda), (_, _, b, ldb), (m, n, c, ldc), k) =
                (raw(&a)?, raw(&b)?, raw(&c)?, fortran::int(depth)?);
            unsafe {
                by_scalar!([blas::sgemm_, blas::dgemm_, blas::cgemm_, blas::zgemm_](
                    &op_a.letter(),
                    &op_b.letter(),
                    &m,
                    &n,
                    &k,
                    &alpha,
                    a,
                    &lda,
                    b,
                    &ldb,
                    &beta,
                    c,
                    &ldc
                ))
            };
            Ok(())
        })
    }

    fn symm(
        &self,
        symmetry: Symmetry,
        side: Side,
        uplo: Uplo,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        raw(&a).and(raw(&b))?;
        split::in_blocks(c, side == Side::Right, a.rows(), ctx, |c| {
            let ((top, left), (rows, cols)) = (c.origin(), c.shape());
            let ((_, _, a, lda), (_, _, b, ldb), (m, n, c, ldc)) =
                (raw(&a)?, raw(&b.slice(top..top + rows, left..left + cols))?, raw(&c)?);
            match symmetry {
                Symmetry::Symmetric => unsafe {
                    by_scalar!([blas::ssymm_, blas::dsymm_, blas::csymm_, blas::zsymm_](
                        &side.letter(),
                        &uplo.letter(),
                        &m,
                        &n,
                        &alpha,
                        a,
                        &lda,
                        b,
                        &ldb,
                        &beta,
                        c,
                        &ldc
                    ))
                },
                Symmetry::Hermitian => unsafe {
                    by_scalar!([blas::ssymm_, blas::dsymm_, blas::chemm_, blas::zhemm_](
                        &side.letter(),
                        &uplo.letter(),
                        &m,
                        &n,
                        &alpha,
                        a,
                        &lda,
                        b,
                        &ldb,
                        &beta,
                        c,
                        &ldc
                    ))
                },
            }
            Ok(())
        })
    }

    /// A Hermitian update reads its real factors from the front of `alpha` and `beta`.
    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let (k, (_, _, first, lda), (n, _, out, ldc)) = (fortran::int(op.shape(a.shape()).1)?, raw(&a)?, raw(&c)?);
        if let Some(half) = split::triangle::<T>(c.rows(), k as usize, ctx) {
            return split::rank_k(symmetry, uplo, op, alpha, a, beta, c, half, ctx);
        }
        run(ctx, || match symmetry {
            Symmetry::Symmetric => unsafe {
                by_scalar!([blas::ssyrk_, blas::dsyrk_, blas::csyrk_, blas::zsyrk_](
                    &uplo.letter(),
                    &op.letter(),
                    &n,
                    &k,
                    &alpha,
                    first,
                    &lda,
                    &beta,
                    out,
                    &ldc
                ))
            },
            Symmetry::Hermitian => unsafe {
                by_scalar!([blas::ssyrk_, blas::dsyrk_, blas::cherk_, blas::zherk_](
                    &uplo.letter(),
                    &op.letter(),
                    &n,
                    &k,
                    &alpha,
                    first,
                    &lda,
                    &beta,
                    out,
                    &ldc
                ))
            },
        })
    }

    fn rank_2k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let k = op.shape(a.shape()).1;
        require(split::triangle::<T>(c.rows(), k, ctx).is_none(), "leaves large calls inside a fork to be composed")?;
        let (k, (_, _, a, lda), (_, _, b, ldb), (n, _, c, ldc)) = (fortran::int(k)?, raw(&a)?, raw(&b)?, raw(&c)?);
        run(ctx, || match symmetry {
            Symmetry::Symmetric => unsafe {
                by_scalar!([blas::ssyr2k_, blas::dsyr2k_, blas::csyr2k_, blas::zsyr2k_](
                    &uplo.letter(),
                    &op.letter(),
                    &n,
                    &k,
                    &alpha,
                    a,
                    &lda,
                    b,
                    &ldb,
                    &beta,
                    c,
                    &ldc
                ))
            },
            Symmetry::Hermitian => unsafe {
                by_scalar!([blas::ssyr2k_, blas::dsyr2k_, blas::cher2k_, blas::zher2k_](
                    &uplo.letter(),
                    &op.letter(),
                    &n,
                    &k,
                    &alpha,
                    a,
                    &lda,
                    b,
                    &ldb,
                    &beta,
                    c,
                    &ldc
                ))
            },
        })
    }

    fn trmm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        triangular!([blas::strmm_, blas::dtrmm_, blas::ctrmm_, blas::ztrmm_](side, uplo, op, diag, alpha, a, b, ctx))
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        triangular!([blas::strsm_, blas::dtrsm_, blas::ctrsm_, blas::ztrsm_](side, uplo, op, diag, alpha, a, b, ctx))
    }
}

/// Some versions of OpenBLAS multiply `y` by a `beta` of zero, which keeps a NaN.
fn clear_if_unread<T: Scalar>(beta: T, mut y: ViewMut<T, Cpu>) {
    if beta.is_zero() {
        match y.reborrow().into_column_if_contiguous() {
            column if column.cols() == 1 => column.into_col_slice(0).fill(T::zero()),
            mut row => (0..row.cols()).for_each(|j| row[(0, j)] = T::zero()),
        }
    }
}
