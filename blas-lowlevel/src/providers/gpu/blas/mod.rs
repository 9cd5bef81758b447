//! cuBLAS and rocBLAS.

mod sys;

#[cfg(all(test, feature = "rocm"))]
pub use sys::signatures;

pub use sys::gemms;

use super::Vendor;
use super::binding::{Aligned, PointerMode, int, raw};
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct Blas;

/// Runs `call` with the handle taking its scalars, and leaving its results, on the device.
pub fn with_device_scalars<V: Vendor>(ctx: &ExecutionContext<V>, call: impl FnOnce() -> Attempt) -> Attempt {
    // SAFETY: it takes no pointer.
    let set_mode = |mode| unsafe { sys::set_pointer_mode::<f32, V>(ctx, mode) };
    set_mode(PointerMode::Device)?;
    let attempt = call();
    set_mode(PointerMode::Host).and(attempt)
}

fn with_alpha<T: Scalar, V: Vendor>(
    alpha: Alpha<T, V>,
    ctx: &ExecutionContext<V>,
    call: impl FnOnce(*const T) -> Attempt,
) -> Attempt {
    match alpha {
        Alpha::Host(alpha) => call(Aligned(alpha).as_ptr()),
        Alpha::Device(alpha) => with_device_scalars(ctx, || call(raw(&alpha).0)),
    }
}

/// `C ← alpha·A·B` for `count` triples. Each operand is the first of its kind, with the elements from one to the next.
///
/// # Safety
///
/// All those blocks may be used as the first ones may.
#[cfg(feature = "cuda")]
pub unsafe fn gemm_batch<T: Scalar, V: Vendor>(
    alpha: T,
    (a, a_step): (View<T, V>, usize),
    (b, b_step): (View<T, V>, usize),
    (c, c_step): (ViewMut<T, V>, usize),
    count: usize,
    ctx: &ExecutionContext<V>,
) -> Attempt {
    let (plain, zero) = (Op::NoTrans, T::zero());
    if count == 1 {
        return Ok(crate::views::gemm(plain, plain, alpha, a, b, zero, c, ctx)?);
    }
    let (m, n, k, (a, lda), (b, ldb), (c, ldc)) =
        (int(c.rows()), int(c.cols()), int(a.cols()), raw(&a), raw(&b), raw(&c));
    let (alpha, zero, [a_step, b_step, c_step]) =
        (Aligned(alpha), Aligned(zero), [a_step, b_step, c_step].map(|step| step as i64));
    // SAFETY: the caller's promise.
    unsafe {
        sys::gemms(
            ctx,
            plain,
            plain,
            m,
            n,
            k,
            alpha.as_ptr(),
            a,
            lda,
            a_step,
            b,
            ldb,
            b_step,
            zero.as_ptr(),
            c,
            ldc,
            c_step,
            int(count),
        )
    }
}

const RECTANGLES_ONLY: &str = "has this routine only for whole rectangles";

// SAFETY: the library is given the views, with their own shapes, and a handle bound to the context's stream.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar, V: Vendor> Routines<T, V> for Blas {
    fn axpy(&self, alpha: Alpha<T, V>, x: View<T, V>, y: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx), (y, incy)) = (int(x.cols()), raw(&x), raw(&y));
        with_alpha(alpha, ctx, |alpha| unsafe { sys::axpy(ctx, n, alpha, x, incx, y, incy) })
    }

    fn scal(&self, alpha: Alpha<T, V>, x: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx)) = (int(x.cols()), raw(&x));
        with_alpha(alpha, ctx, |alpha| unsafe { sys::scal(ctx, n, alpha, x, incx) })
    }

    fn copy(&self, x: View<T, V>, y: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx), (y, incy)) = (int(x.cols()), raw(&x), raw(&y));
        unsafe { sys::copy(ctx, n, x, incx, y, incy) }
    }

    fn swap(&self, x: ViewMut<T, V>, y: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx), (y, incy)) = (int(x.cols()), raw(&x), raw(&y));
        unsafe { sys::swap(ctx, n, x, incx, y, incy) }
    }

    fn dot(
        &self,
        symmetry: Symmetry,
        x: View<T, V>,
        y: View<T, V>,
        result: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, (x, incx), (y, incy)) = (int(x.cols()), raw(&x), raw(&y));
        let dot = if symmetry == Symmetry::Symmetric { sys::dotu } else { sys::dotc };
        with_device_scalars(ctx, || unsafe { dot(ctx, n, x, incx, y, incy, raw(&result).0) })
    }

    fn nrm2(&self, x: View<T, V>, result: ViewMut<T::Real, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx)) = (int(x.cols()), raw(&x));
        with_device_scalars(ctx, || unsafe { sys::nrm2(ctx, n, x, incx, raw(&result).0) })
    }

    fn asum(&self, x: View<T, V>, result: ViewMut<T::Real, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx)) = (int(x.cols()), raw(&x));
        with_device_scalars(ctx, || unsafe { sys::asum(ctx, n, x, incx, raw(&result).0) })
    }

    fn iamax(&self, x: View<T, V>, result: ViewMut<i32, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx)) = (int(x.cols()), raw(&x));
        with_device_scalars(ctx, || unsafe { sys::iamax(ctx, n, x, incx, raw(&result).0) })
    }

    fn rot(&self, x: ViewMut<T, V>, y: ViewMut<T, V>, c: T::Real, s: T, ctx: &ExecutionContext<V>) -> Attempt {
        let (n, (x, incx), (y, incy)) = (int(x.cols()), raw(&x), raw(&y));
        unsafe { sys::rot(ctx, n, x, incx, y, incy, &c, Aligned(s).as_ptr()) }
    }

    fn gemv(
        &self,
        op: Op,
        alpha: T,
        a: View<T, V>,
        x: View<T, V>,
        beta: T,
        y: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (x, incx), (y, incy)) = (int(a.rows()), int(a.cols()), raw(&a), raw(&x), raw(&y));
        unsafe { sys::gemv(ctx, op, m, n, Aligned(alpha).as_ptr(), a, lda, x, incx, Aligned(beta).as_ptr(), y, incy) }
    }

    fn ger(
        &self,
        symmetry: Symmetry,
        alpha: T,
        x: View<T, V>,
        y: View<T, V>,
        a: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (x, incx), (y, incy)) = (int(a.rows()), int(a.cols()), raw(&a), raw(&x), raw(&y));
        let ger = if symmetry == Symmetry::Symmetric { sys::geru } else { sys::gerc };
        unsafe { ger(ctx, m, n, Aligned(alpha).as_ptr(), x, incx, y, incy, a, lda) }
    }

    fn symv(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        alpha: T,
        a: View<T, V>,
        x: View<T, V>,
        beta: T,
        y: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, (a, lda), (x, incx), (y, incy)) = (int(a.rows()), raw(&a), raw(&x), raw(&y));
        let symv = if symmetry == Symmetry::Symmetric { sys::symv } else { sys::hemv };
        unsafe { symv(ctx, uplo, n, Aligned(alpha).as_ptr(), a, lda, x, incx, Aligned(beta).as_ptr(), y, incy) }
    }

    fn trmv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, V>,
        x: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, (a, lda), (x, incx)) = (int(a.rows()), raw(&a), raw(&x));
        unsafe { sys::trmv(ctx, uplo, op, diag, n, a, lda, x, incx) }
    }

    fn trsv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, V>,
        x: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, (a, lda), (x, incx)) = (int(a.rows()), raw(&a), raw(&x));
        unsafe { sys::trsv(ctx, uplo, op, diag, n, a, lda, x, incx) }
    }

    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, V>,
        b: View<T, V>,
        beta: T,
        c: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, k) = (int(c.rows()), int(c.cols()), int(op_a.shape(a.shape()).1));
        let ((a, lda), (b, ldb), (c, ldc)) = (raw(&a), raw(&b), raw(&c));
        unsafe {
            sys::gemm(ctx, op_a, op_b, m, n, k, Aligned(alpha).as_ptr(), a, lda, b, ldb, Aligned(beta).as_ptr(), c, ldc)
        }
    }

    fn symm(
        &self,
        symmetry: Symmetry,
        side: Side,
        uplo: Uplo,
        alpha: T,
        a: View<T, V>,
        b: View<T, V>,
        beta: T,
        c: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (b, ldb), (c, ldc)) = (int(c.rows()), int(c.cols()), raw(&a), raw(&b), raw(&c));
        let symm = if symmetry == Symmetry::Symmetric { sys::symm } else { sys::hemm };
        unsafe { symm(ctx, side, uplo, m, n, Aligned(alpha).as_ptr(), a, lda, b, ldb, Aligned(beta).as_ptr(), c, ldc) }
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, V>,
        beta: T,
        c: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, k) = (int(c.rows()), int(op.shape(a.shape()).1));
        let ((a, lda), (c, ldc)) = (raw(&a), raw(&c));
        match symmetry {
            Symmetry::Symmetric => unsafe {
                sys::syrk(ctx, uplo, op, n, k, Aligned(alpha).as_ptr(), a, lda, Aligned(beta).as_ptr(), c, ldc)
            },
            Symmetry::Hermitian => unsafe { sys::herk(ctx, uplo, op, n, k, &alpha.re(), a, lda, &beta.re(), c, ldc) },
        }
    }

    fn rank_2k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, V>,
        b: View<T, V>,
        beta: T,
        c: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (n, k) = (int(c.rows()), int(op.shape(a.shape()).1));
        let ((a, lda), (b, ldb), (c, ldc)) = (raw(&a), raw(&b), raw(&c));
        match symmetry {
            Symmetry::Symmetric => unsafe {
                sys::syr2k(ctx, uplo, op, n, k, Aligned(alpha).as_ptr(), a, lda, b, ldb, Aligned(beta).as_ptr(), c, ldc)
            },
            Symmetry::Hermitian => unsafe {
                sys::her2k(ctx, uplo, op, n, k, Aligned(alpha).as_ptr(), a, lda, b, ldb, &beta.re(), c, ldc)
            },
        }
    }

    /// The library works in place when it is given `B` as the output.
    fn trmm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, V>,
        b: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        unsafe { sys::trmm(ctx, side, uplo, op, diag, m, n, Aligned(alpha).as_ptr(), a, lda, b, ldb, b, ldb) }
    }

    fn trmm_into(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, V>,
        b: View<T, V>,
        c: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (b, ldb), (c, ldc)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b), raw(&c));
        unsafe { sys::trmm(ctx, side, uplo, op, diag, m, n, Aligned(alpha).as_ptr(), a, lda, b, ldb, c, ldc) }
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, V>,
        b: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        let (m, n, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        if side == Side::Left && n == 1 && alpha.is_one() {
            return unsafe { sys::trsv(ctx, uplo, op, diag, m, a, lda, b, 1) };
        }
        unsafe { sys::trsm(ctx, side, uplo, op, diag, m, n, Aligned(alpha).as_ptr(), a, lda, b, ldb) }
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        require(part == Part::Full, RECTANGLES_ONLY)?;
        let (m, n, (a, lda), plain) = (int(a.rows()), int(a.cols()), raw(&a), Op::NoTrans);
        // geam may work in place on an operand that it does not transpose.
        unsafe {
            sys::geam(
                ctx,
                plain,
                plain,
                m,
                n,
                Aligned(alpha).as_ptr(),
                a,
                lda,
                Aligned(T::zero()).as_ptr(),
                a,
                lda,
                a,
                lda,
            )
        }
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, V>,
        beta: T,
        b: ViewMut<T, V>,
        ctx: &ExecutionContext<V>,
    ) -> Attempt {
        require(part == Part::Full, RECTANGLES_ONLY)?;
        let (m, n, (a, lda), (b, ldb)) = (int(b.rows()), int(b.cols()), raw(&a), raw(&b));
        unsafe {
            sys::geam(
                ctx,
                op,
                Op::NoTrans,
                m,
                n,
                Aligned(alpha).as_ptr(),
                a,
                lda,
                Aligned(beta).as_ptr(),
                b,
                ldb,
                b,
                ldb,
            )
        }
    }

    fn scale_by(&self, side: Side, x: View<T, V>, a: ViewMut<T, V>, ctx: &ExecutionContext<V>) -> Attempt {
        let (m, n, (a, lda), (x, incx)) = (int(a.rows()), int(a.cols()), raw(&a), raw(&x));
        unsafe { sys::dgmm(ctx, side, m, n, a, lda, x, incx, a, lda) }
    }
}
