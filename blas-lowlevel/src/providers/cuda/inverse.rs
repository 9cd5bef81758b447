//! Inverses by products alone, on a copy of the triangle that lies in the lower half of a square.
//!
//! `X₂₁ = −X₂₂·L₂₁·X₁₁` is not stable for every triangle. So the result is tried on a vector, beside a solve, and is kept
//! only if it does about as well.

use tileblas_handles::Cuda;

use super::kernels;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::gpu::blas::gemm_batch;
use crate::providers::require;
use crate::views;

/// The most workspace that is taken, in bytes. A recursion cuts a larger triangle down.
const LARGEST_COPY: usize = 3 << 30;

/// The width of the panels in which a product with a triangle skips its zeros.
fn panel_width(order: usize) -> usize {
    if order < 8192 { 512 } else { 1024 }
}

/// A small triangle is inverted sooner by one solve, which needs no trial.
fn require_large(order: usize) -> Attempt {
    require(order > Cuda::leaf_order(Routine::Trtri), "leaves a small triangle to a solve")
}

fn op_to_lower(uplo: Uplo) -> Op {
    if uplo == Uplo::Lower { Op::NoTrans } else { Op::Trans }
}

/// Lends `body` the triangle as a lower one, with its zeros and its ones.
fn with_lower_copy<T: Scalar>(
    uplo: Uplo,
    diag: Diag,
    mut a: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
    body: impl FnOnce(ViewMut<T, Cuda>, ViewMut<T, Cuda>) -> Attempt,
) -> Attempt {
    kernels::ADD.load::<T>(ctx)?;
    require(a.rows() * a.cols() <= LARGEST_COPY / size_of::<T>(), "takes too much workspace for this")?;
    let mut has_room = false;
    let attempt = ctx.workspace(a.rows(), a.cols(), |mut x| {
        has_room = true;
        views::laset(Part::Upper, T::zero(), T::one(), x.reborrow(), ctx)?;
        let (from, to) = stored(diag, (uplo, a.as_view()), (Uplo::Lower, x.reborrow()));
        views::geadd(Part::Lower, op_to_lower(uplo), T::one(), from, T::zero(), to, ctx)?;
        Ok(body(a.reborrow(), x))
    });
    require(has_room, "has no room for a copy")?;
    attempt?
}

/// The two triangles without their diagonals if those are not stored.
fn stored<'a, T: Scalar>(
    diag: Diag,
    from: (Uplo, View<'a, T, Cuda>),
    to: (Uplo, ViewMut<'a, T, Cuda>),
) -> (View<'a, T, Cuda>, ViewMut<'a, T, Cuda>) {
    if diag == Diag::Unit { (from.0.strictly(from.1), to.0.strictly(to.1)) } else { (from.1, to.1) }
}

pub fn invert_triangle<T: Scalar>(
    uplo: Uplo,
    diag: Diag,
    a: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    require_large(a.rows())?;
    with_lower_copy(uplo, diag, a, ctx, |a, mut x| {
        invert_and_try(uplo, diag, a.as_view(), x.reborrow(), ctx)?;
        let (from, to) = stored(diag, (Uplo::Lower, x.as_view()), (uplo, a));
        Ok(views::geadd(uplo.into(), op_to_lower(uplo), T::one(), from, T::zero(), to, ctx)?)
    })
}

pub fn invert_from_factor<T: Scalar>(uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
    require_large(a.rows())?;
    with_lower_copy(uplo, Diag::NonUnit, a, ctx, |a, mut x| {
        invert_and_try(uplo, Diag::NonUnit, a.as_view(), x.reborrow(), ctx)?;
        Ok(square(x.as_view(), uplo, a, ctx)?)
    })
}

pub fn square_factor<T: Scalar>(uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
    with_lower_copy(uplo, Diag::NonUnit, a, ctx, |a, x| Ok(square(x.as_view(), uplo, a, ctx)?))
}

/// Writes `Xᴴ·X` to the lower triangle of `a`, or its transpose to the upper one, a block row at a time.
fn square<T: Scalar>(x: View<T, Cuda>, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Result<()> {
    let (n, op, one, zero) = (x.rows(), op_to_lower(uplo), T::one(), T::zero());
    let (width, mut rest) = ((n / 16).next_multiple_of(128).clamp(256, 1024), Some(a));
    let strips = (0..n).step_by(width).filter_map(|top| {
        let [strip, others] = [Side::Left, Side::Right][uplo as usize].split(rest.take()?, width.min(n - top));
        rest = Some(others);
        Some((top..n.min(top + width), strip))
    });
    ctx.for_each(strips, |(rows, mut strip), ctx| {
        ctx.workspace(rows.len(), rows.end, |mut sums| {
            let below = x.slice(rows.start.., ..rows.end);
            views::gemm(
                Op::ConjTrans,
                Op::NoTrans,
                one,
                below.slice(.., rows.clone()),
                below,
                zero,
                sums.reborrow(),
                ctx,
            )?;
            let [left, corner] = sums.as_view().split_cols(rows.start);
            views::geadd(Part::Full, op, one, left, zero, op.slice(strip.reborrow(), .., ..rows.start), ctx)?;
            views::geadd(uplo.into(), op, one, corner, zero, op.slice(strip, .., rows.clone()), ctx)
        })
    })
}

/// Inverts `x`, the lower copy of `a`, and declines if that has lost accuracy. It waits.
fn invert_and_try<T: Scalar>(
    uplo: Uplo,
    diag: Diag,
    a: View<T, Cuda>,
    mut x: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    /// How much worse than a solve's the error may be. Sound inverses have 2 to 4.
    const MOST_LOSS: f64 = 8.0;
    let (kernel, n, leaf, plain) =
        (kernels::INVERT_LEAVES.load::<T>(ctx)?, a.rows(), kernels::leaf_order::<T>(), Op::NoTrans);
    let errors = ctx.workspace(n, 3, |vectors| {
        let [probe, mut tries] = vectors.split_cols(1);
        let (first, ld) = raw(&x);
        // SAFETY: these are the kernel's parameters, with a block for each leaf and room for `n` values in the probe.
        unsafe {
            kernel.launch([n.div_ceil(leaf), 1], [leaf as u32, 1], &[&int(n), &first, &ld, &raw(&probe).0], ctx)?
        };
        let [mut image, mut solved] = tries.reborrow().split_cols(1);
        ctx.join(
            |ctx| {
                views::copy(probe.as_view(), image.reborrow(), ctx)?;
                views::trmv(uplo, plain, diag, a, image.reborrow(), ctx)?;
                views::copy(image.as_view(), solved.reborrow(), ctx)?;
                views::trsv(uplo, plain, diag, a, solved, ctx)
            },
            |ctx| merge_leaves(x.reborrow(), leaf, ctx),
        )?;
        views::trmv(Uplo::Lower, op_to_lower(uplo), Diag::NonUnit, x.as_view(), image, ctx)?;
        tries
            .reborrow()
            .col_chunks(1)
            .try_for_each(|found| views::axpy(Alpha::Host(-T::one()), probe.as_view(), found, ctx))?;
        ctx.workspace(2, 1, |mut errors| {
            let mut found = [T::Real::zero(); 2];
            views::column_norms(tries.as_view(), errors.reborrow(), ctx)?;
            ctx.deferred(|ctx| errors.download(tileblas_handles::HostMut::col_major(2, 1, &mut found)?, ctx))?;
            Ok(found.map(RealScalar::to_f64))
        })
    });
    require(!matches!(errors, Err(Error::OutOfMemory { .. })), "has no room for its products")?;
    let [by_inverse, by_solve] = errors?;
    let rounding = T::epsilon().to_f64() * (n as f64).sqrt() / 4.0;
    require(by_inverse <= MOST_LOSS * by_solve.max(rounding), "found its products unstable for this triangle")
}

/// Doubles the inverted diagonal blocks until one is left. All whole pairs of one size are a batch.
fn merge_leaves<T: Scalar>(mut x: ViewMut<T, Cuda>, leaf: usize, ctx: &ExecutionContext<Cuda>) -> Result<()> {
    let n = x.rows();
    for size in std::iter::successors(Some(leaf), |size| Some(2 * size)).take_while(|&size| size < n) {
        let (pairs, done) = (n / (2 * size), n / (2 * size) * 2 * size);
        merge(x.reborrow().slice(..done, ..done), size, pairs, ctx)?;
        merge(x.reborrow().slice(done.., done..), size, usize::from(n - done > size), ctx)?;
    }
    Ok(())
}

/// `X₂₁ ← −X₂₂·(X₂₁·X₁₁)` in each of the `pairs` equal squares on the diagonal of `x`, where `X₁₁` has the order `size`.
fn merge<T: Scalar>(x: ViewMut<T, Cuda>, size: usize, pairs: usize, ctx: &ExecutionContext<Cuda>) -> Result<()> {
    if pairs == 0 {
        return Ok(());
    }
    let (order, width, one) = (x.rows() / pairs, panel_width(size), T::one());
    let (step, rest) = (order * (x.ld() + 1), order - size);
    let [x11, mut x21, x22] = Uplo::Lower.split(x.slice(..order, ..order), size);
    ctx.workspace(rest, size * pairs, |w| {
        let (w_step, mut w) = (size * w.ld(), w.slice(.., ..size));
        ctx.for_each(w.reborrow().col_chunks(width), |panel, ctx| {
            let left = panel.origin().1;
            let (a, b) = (x21.as_view().slice(.., left..), x11.as_view().slice(left.., left..left + panel.cols()));
            // SAFETY: each step leads to the same block of the next pair, and the panels are written apart.
            unsafe { gemm_batch(one, (a, step), (b, step), (panel, w_step), pairs, ctx) }.map_err(Refusal::into_error)
        })?;
        ctx.for_each(x21.reborrow().with_origin((0, 0)).row_chunks(width).rev(), |panel, ctx| {
            let (top, end) = (panel.origin().0, panel.origin().0 + panel.rows());
            let (a, b) = (x22.as_view().slice(top..end, ..end), w.as_view().slice(..end, ..));
            // SAFETY: as above.
            unsafe { gemm_batch(-one, (a, step), (b, w_step), (panel, step), pairs, ctx) }.map_err(Refusal::into_error)
        })
    })
}
