//! The QR factorization and its reflectors, in blocks.

use super::on_pool_if_large;
use super::triangular::explicit;
use crate::prelude::*;
use crate::views;

/// The blocks of `count` reflectors.
fn blocks<B: Backend>(count: usize) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> {
    let width = B::leaf_order(Routine::Larfb).max(1);
    (0..count).step_by(width).map(move |first| first..count.min(first + width))
}

/// Lends `body` the reflectors with their zeros and ones written out.
fn with_explicit<T: Scalar, B: Backend>(
    v: View<T, B>,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(View<T, B>) -> Result<()>,
) -> Result<()> {
    ctx.workspace(v.rows(), v.cols(), |mut full| {
        explicit(Uplo::Lower, Diag::Unit, v, full.reborrow(), ctx)?;
        body(full.as_view())
    })
}

pub fn block_factor<T: Scalar, B: Backend>(
    v: View<T, B>,
    tau: View<T, B>,
    t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    with_explicit(v, ctx, |v| with_block_factor(v, tau, ctx, |full| views::lacpy(Part::Upper, full, t, ctx)))
}

/// With `D = diag(tau)` and `S` the part of `Vᴴ·V` above the diagonal, `T` solves `(I + D·S)·T = D`. That holds where a
/// `tau` is zero too.
fn with_block_factor<T: Scalar, B: Backend>(
    explicit_v: View<T, B>,
    tau: View<T, B>,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(View<T, B>) -> Result<()>,
) -> Result<()> {
    let (k, one) = (tau.rows(), T::one());
    ctx.workspace(k, 2 * k, |mut both| {
        views::clear(both.reborrow(), ctx)?;
        let [mut coupling, mut t] = both.split_cols(k);
        views::rank_k(
            Symmetry::Hermitian,
            Uplo::Upper,
            Op::ConjTrans,
            one,
            explicit_v,
            T::zero(),
            coupling.reborrow(),
            ctx,
        )?;
        views::scale_by(Side::Left, tau, coupling.reborrow(), ctx)?;
        views::copy(tau, t.reborrow().diagonal(), ctx)?;
        views::trsm(Side::Left, Uplo::Upper, Op::NoTrans, Diag::Unit, one, coupling.as_view(), t.reborrow(), ctx)?;
        body(t.as_view())
    })
}

pub fn apply_block<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    t: View<T, B>,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    with_explicit(v, ctx, |v| apply_explicit(side, op, v, t, c, ctx))
}

fn apply_explicit<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    t: View<T, B>,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (k, one, zero, plain, adjoint) = (v.cols(), T::one(), T::zero(), Op::NoTrans, Op::ConjTrans);
    let ((rows, cols), inward, outward) =
        if side == Side::Left { ((k, c.cols()), adjoint, plain) } else { ((c.rows(), k), plain, adjoint) };
    ctx.workspace(rows, cols, |mut weights| {
        super::triangular::apply(side, inward, one, v, c.as_view(), zero, weights.reborrow(), ctx)?;
        views::trmm(side, Uplo::Upper, op, Diag::NonUnit, one, t, weights.reborrow(), ctx)?;
        super::triangular::apply(side, outward, -one, v, weights.as_view(), one, c, ctx)
    })
}

/// Applies one block of reflectors.
fn reflect<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    tau: View<T, B>,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    if c.is_empty() {
        return Ok(());
    }
    with_explicit(v, ctx, |v| with_block_factor(v, tau, ctx, |t| apply_explicit(side, op, v, t, c, ctx)))
}

/// Factors panels of `width` columns one after the other.
pub fn factor<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    mut tau: ViewMut<T, B>,
    width: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    on_pool_if_large(tau.rows(), a.rows().max(a.cols()), ctx, |ctx| {
        for first in (0..tau.rows()).step_by(width) {
            let width = width.min(tau.rows() - first);
            let [mut panel, rest] = a.reborrow().slice(first.., first..).split_cols(width);
            let mut tau = tau.reborrow().slice(first..first + width, ..);
            views::geqrf_unchecked(panel.reborrow(), tau.reborrow(), ctx)?;
            reflect(Side::Left, Op::ConjTrans, panel.as_view(), tau.as_view(), rest, ctx)?;
        }
        Ok(())
    })
}

pub fn apply_all<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    tau: View<T, B>,
    mut c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    on_pool_if_large(v.cols(), c.rows().max(c.cols()), ctx, |ctx| {
        let mut blocks = blocks::<B>(v.cols());
        let is_forward = (side == Side::Left) != (op == Op::NoTrans);
        while let Some(block) = if is_forward { blocks.next() } else { blocks.next_back() } {
            let [_, reached] = side.split(c.reborrow(), block.start);
            reflect(side, op, v.slice(block.start.., block.clone()), tau.slice(block, ..), reached, ctx)?;
        }
        Ok(())
    })
}

/// Works backwards, so that each block of reflectors meets only columns that it may overwrite.
pub fn form_q<T: Scalar, B: Backend>(mut a: ViewMut<T, B>, tau: View<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (count, zero, one) = (tau.rows(), T::zero(), T::one());
    let set_to_identity = |columns: ViewMut<T, B>, first: usize, ctx: &ExecutionContext<B>| {
        let [above, rest] = columns.split_rows(first);
        views::clear(above, ctx).and_then(|()| views::laset(Part::Full, zero, one, rest, ctx))
    };
    on_pool_if_large(count, a.rows(), ctx, |ctx| {
        set_to_identity(a.reborrow().slice(.., count..), count, ctx)?;
        for block in blocks::<B>(count).rev() {
            ctx.workspace(a.rows() - block.start, block.len(), |mut v| {
                explicit(Uplo::Lower, Diag::Unit, a.as_view().slice(block.start.., block.clone()), v.reborrow(), ctx)?;
                set_to_identity(a.reborrow().slice(.., block.clone()), block.start, ctx)?;
                let (v, reached) = (v.as_view(), a.reborrow().slice(block.start.., block.start..));
                with_block_factor(v, tau.slice(block, ..), ctx, |t| {
                    apply_explicit(Side::Left, Op::NoTrans, v, t, reached, ctx)
                })
            })?;
        }
        Ok(())
    })
}
