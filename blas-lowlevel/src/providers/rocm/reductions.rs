//! rocBLAS's reductions over many columns at once, and its 2-norm made safe.
//!
//! That norm is a plain sum of squares. So each result is looked at, which waits, and one whose square has left the
//! range is computed again on a scaled copy.

use std::ffi::c_int;

use tileblas_handles::Rocm;

use super::sys::blas as sys;
use crate::prelude::*;
use crate::providers::composed::{is_moderate, power_near};
use crate::providers::gpu::batched::{LARGEST_BATCH, peek};
use crate::providers::gpu::binding::{int, raw};
use crate::providers::gpu::blas::{Blas, with_device_scalars};
use crate::views;

/// The first layer of the `rocblas` provider.
pub(crate) struct Reductions;

/// The largest `|re| + |im|` of a row, or any of them if it holds NaN.
pub fn largest<T: Scalar>(x: View<T, Rocm>, ctx: &ExecutionContext<Rocm>) -> Result<f64> {
    let place = ctx.deferred(|ctx| views::iamax(x, ctx))?.expect("providers get no empty operand");
    let value = peek(x.col(place), ctx)?[0].to_c64();
    Ok(value.re.abs().max(value.im.abs()))
}

/// Fills the row `results`, a value for each column of `a`, with calls that are given columns and a contiguous output.
fn in_batches<T: Scalar, R: Scalar>(
    a: View<T, Rocm>,
    results: ViewMut<R, Rocm>,
    ctx: &ExecutionContext<Rocm>,
    call: impl Fn(View<T, Rocm>, c_int, *mut R) -> Attempt,
) -> Attempt {
    let batches = a.with_origin((0, 0)).col_chunks(LARGEST_BATCH);
    batches.zip(results.col_chunks(LARGEST_BATCH)).try_for_each(|(batch, mut results)| {
        ctx.workspace(1, batch.cols(), |found| {
            let attempt = with_device_scalars(ctx, || call(batch, int(batch.cols()), raw(&found).0));
            Ok(attempt.and_then(|()| Ok(results.copy_from(found.as_view(), ctx)?)))
        })?
    })
}

/// The norms as rocBLAS computes them.
pub fn unscaled_column_norms<T: Scalar>(
    a: View<T, Rocm>,
    results: ViewMut<T::Real, Rocm>,
    ctx: &ExecutionContext<Rocm>,
) -> Attempt {
    in_batches(a, results, ctx, |a, count, found| {
        // SAFETY: the batch is the columns of `a`, and there is room for its results.
        unsafe { sys::nrm2s(ctx, int(a.rows()), raw(&a).0, 1, a.ld() as i64, count, found) }
    })
}

/// Mends the norm of the row `x` if `found`, which is in `result`, cannot be trusted.
fn mend_norm<T: Scalar>(
    found: T::Real,
    x: View<T, Rocm>,
    mut result: ViewMut<T::Real, Rocm>,
    ctx: &ExecutionContext<Rocm>,
) -> Attempt {
    if found.to_f64().is_nan() || (is_moderate::<T>(found.to_f64()) && !found.is_zero()) {
        return Ok(());
    }
    let most = largest(x, ctx)?;
    if most == 0.0 || most.is_infinite() {
        return Ok(());
    }
    let scale = power_near::<T>(most);
    ctx.workspace(x.cols(), 1, |mut copy| {
        views::copy(x, copy.reborrow(), ctx)?;
        views::lascl(Part::Full, T::from_real(T::Real::one() / scale), copy.reborrow(), ctx)?;
        Ok(unscaled_column_norms(copy.as_view(), result.reborrow(), ctx))
    })??;
    Ok(views::lascl(Part::Full, scale, result, ctx)?)
}

// SAFETY: rocBLAS is given the views, with their own shapes, and a handle bound to the context's stream.
unsafe impl<T: Scalar> Routines<T, Rocm> for Reductions {
    fn nrm2(&self, x: View<T, Rocm>, mut result: ViewMut<T::Real, Rocm>, ctx: &ExecutionContext<Rocm>) -> Attempt {
        Blas.nrm2(x, result.reborrow(), ctx)?;
        mend_norm(peek(result.as_view(), ctx)?[0], x, result, ctx)
    }

    fn column_norms(
        &self,
        a: View<T, Rocm>,
        mut results: ViewMut<T::Real, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        unscaled_column_norms(a, results.reborrow(), ctx)?;
        let (found, columns) = (peek(results.as_view(), ctx)?, a.col_chunks(1).filter_map(View::into_row));
        let mut each = found.into_iter().zip(columns).zip(results.col_chunks(1));
        each.try_for_each(|((found, column), result)| mend_norm(found, column, result, ctx))
    }

    fn column_dots(
        &self,
        a: View<T, Rocm>,
        b: View<T, Rocm>,
        results: ViewMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        in_batches(a, results, ctx, |a, count, found| {
            let (n, x, y) = (int(a.rows()), raw(&a).0, raw(&b.col(a.origin().1)).0);
            // SAFETY: the batch is the same columns of `a` and `b`, and there is room for its results.
            unsafe { sys::dotcs(ctx, n, x, 1, a.ld() as i64, y, 1, b.ld() as i64, count, found) }
        })
    }
}
