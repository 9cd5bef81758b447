//! Routines that reduce a matrix to a number, or to one for each column. They leave their results on the device.

use tileblas_handles::{Element, HostMut, Operand, Pitched, PtrMut, StatusReader};

use super::clear;
use crate::choice::dispatch;
use crate::prelude::*;

/// The value that `reduce` leaves in a 1 by 1 block. It waits, and returns any deferred failure.
#[inline]
pub fn read_back<T: Element, B: Backend>(
    ctx: &ExecutionContext<B>,
    reduce: impl FnOnce(ViewMut<T, B>) -> Result<()>,
) -> Result<T> {
    let mut value = [T::zeroed()];
    if let Some(address) = B::host_address(value.as_mut_ptr().cast()) {
        // SAFETY: the view is of `value`, and such a backend has finished with it when `reduce` returns.
        reduce(unsafe { ViewMut::from_raw_parts_mut(PtrMut::new(address), 1, 1, 1)? })?;
        return ctx.synchronize().map(|()| value[0]);
    }
    ctx.workspace(1, 1, |mut slot| {
        reduce(slot.reborrow())?;
        slot.download(HostMut::col_major(1, 1, &mut value)?, ctx).map(|()| value[0])
    })
}

type Output<'a, T, B> = (ViewMut<'a, T, B>, Operand<'a, B>);

/// The real part of a 1 by 1 result, after zeroing whatever no provider will write.
#[inline]
pub(super) fn real_result<'a, R: Scalar, B: Backend>(
    routine: Routine,
    mut result: ViewMut<'a, R, B>,
    is_empty_sum: bool,
    ctx: &ExecutionContext<B>,
) -> Result<Output<'a, R::Real, B>> {
    let operand = routine.shaped("result", &result, (1, 1))?;
    if R::IS_COMPLEX || is_empty_sum {
        clear(result.reborrow(), ctx)?;
    }
    Ok((result.into_real_parts().row(0), operand))
}

/// `result ← ‖A‖`, where `result` is real or of the type of `A`.
pub fn norm<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    structure: Structure,
    a: View<T, B>,
    result: ViewMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, matrix) = match structure {
        Structure::General => (Routine::Lange, Routine::Lange.any_shape("a", &a)?),
        Structure::Hermitian(_) => (Routine::Lanhe, Routine::Lanhe.square("a", &a)?),
        Structure::Triangular(..) => (Routine::Lantr, Routine::Lantr.any_shape("a", &a)?),
    };
    let (mut result, output) = real_result(routine, result, a.is_empty(), ctx)?;
    dispatch(Call::new::<T>(routine, a.shape()), &[matrix, output], ctx, |provider| {
        provider.norm(norm, structure, a, result.reborrow(), ctx)
    })
}

/// `result ← Σ aᵢᵢ`
pub fn trace<T: Scalar, B: Backend>(a: View<T, B>, mut result: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let routine = Routine::Trace;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("result", &result, (1, 1))?];
    if a.is_empty() {
        return clear(result, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| provider.trace(a, result.reborrow(), ctx))
}

/// `result ← Σ conj(aᵢⱼ)·bᵢⱼ`
pub fn inner<T: Scalar, B: Backend>(
    a: View<T, B>,
    b: View<T, B>,
    mut result: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Inner;
    let operands =
        [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?, routine.shaped("result", &result, (1, 1))?];
    if a.is_empty() {
        return clear(result, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.inner(a, b, result.reborrow(), ctx)
    })
}

/// `resultsⱼ ← aⱼᴴ·bⱼ`
pub fn column_dots<T: Scalar, B: Backend>(
    a: View<T, B>,
    b: View<T, B>,
    results: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::ColumnDots;
    let (mut results, output) = routine.vector("results", results, Some(a.cols()))?;
    let operands = [routine.any_shape("a", &a)?, routine.shaped("b", &b, a.shape())?, output];
    if a.is_empty() {
        return clear(results, ctx);
    }
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.column_dots(a, b, results.reborrow(), ctx)
    })
}

/// `resultsⱼ ← ‖aⱼ‖₂`, where the results are real or of the type of `A`.
pub fn column_norms<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    a: View<T, B>,
    results: ViewMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::ColumnNorms;
    let (mut results, output) = routine.vector("results", results, Some(a.cols()))?;
    let operands = [routine.any_shape("a", &a)?, output];
    // Counted in real numbers, the increment may be twice as large.
    routine.any_shape("results", &results.as_view().into_real_parts())?;
    if R::IS_COMPLEX || a.is_empty() {
        clear(results.reborrow(), ctx)?;
    }
    let mut results = results.into_real_parts().row(0);
    dispatch(Call::new::<T>(routine, a.shape()), &operands, ctx, |provider| {
        provider.column_norms(a, results.reborrow(), ctx)
    })
}

/// Fails with `NotFinite` if a part of `A` holds NaN or an infinity.
pub fn check_finite<T: Scalar, B: Backend>(part: Part, a: View<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    check_finite_as(Routine::CheckFinite, part, a, ctx)
}

pub(crate) fn check_finite_as<T: Scalar, B: Backend>(
    routine: Routine,
    part: Part,
    a: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    dispatch(Call::new::<T>(Routine::CheckFinite, a.shape()), &[routine.any_shape("a", &a)?], ctx, |provider| {
        provider.check_finite(routine.name(), part, a, ctx)
    })
}

/// Fails with `Singular`, in the name of `routine`, at the first zero on the diagonal.
pub fn check_diagonal_as<T: Scalar, B: Backend>(
    routine: &'static str,
    a: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let read: StatusReader = |status, routine, first| {
        let mut pivots = status.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
        pivots
            .position(|pivot| pivot.is_zero())
            .map_or(Ok(()), |at| Err(Error::Singular { routine, position: first + at }))
    };
    // SAFETY: only the diagonal of `a` is read.
    unsafe { ctx.access(routine, &[a.operand("a")], || inspect(a.diagonal(), routine, a.origin().1, ctx, read)) }
}

/// Fails as a routine does if `read` objects to the values of a row, whose first is at position `first`. A GPU sends them
/// back as the status, so the row must be in order in `ctx`.
pub(crate) fn inspect<T: Scalar, B: Backend>(
    row: View<T, B>,
    routine: &'static str,
    first: usize,
    ctx: &ExecutionContext<B>,
    read: StatusReader,
) -> Result<()> {
    if row.is_empty() {
        return Ok(());
    }
    if !B::QUEUED {
        // In a scope of its own, so that the copy does not stop at an earlier deferred failure.
        return ctx.defer_failure(ctx.deferred(|ctx| {
            row.col_chunks(256).enumerate().try_for_each(|(index, chunk)| {
                let values = &mut [T::zero(); 256][..chunk.cols()];
                chunk.download(HostMut::col_major(1, chunk.cols(), values)?, ctx)?;
                read(bytemuck::cast_slice(values), routine, first + 256 * index)
            })
        }));
    }
    let width = size_of::<T>();
    let shape = Pitched { width, columns: row.cols(), source_pitch: row.ld() * width, target_pitch: width };
    ctx.with_status(row.cols() * width, routine, first, read, |status| {
        // SAFETY: the copy reads the row into a status of that size.
        unsafe { B::copy(ctx.queue(), row.as_ptr().address(), status.address(), shape) }
    })
}
