//! The QR factorization and its reflectors, in blocks `I − V·T·Vᴴ`.
//!
//! Within this file, a `T` has its zeros written out.

use super::on_pool_if_large;
use super::triangular::{apply, explicit};
use crate::prelude::*;
use crate::views;

/// The blocks of `count` reflectors.
fn blocks<B: Backend>(count: usize) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> {
    let width = B::leaf_order(Routine::Larfb).max(1);
    (0..count).step_by(width).map(move |first| first..count.min(first + width))
}

/// Reflectors `V`: their first rows with the zeros and the ones written out, and the rest where they lie.
#[derive(Clone, Copy)]
struct Reflectors<'a, T, B: Backend> {
    stored: View<'a, T, B>,
    head: View<'a, T, B>,
    tail: View<'a, T, B>,
}

impl<T: Scalar, B: Backend> Reflectors<'_, T, B> {
    /// Short ones are copied whole, which takes less time than a second product would.
    fn with(v: View<T, B>, ctx: &ExecutionContext<B>, body: impl FnOnce(Reflectors<T, B>) -> Result<()>) -> Result<()> {
        let is_short = v.rows() * v.cols() <= if B::QUEUED { 1 << 22 } else { 1 << 11 };
        let [top, tail] = v.split_rows(if is_short { v.rows() } else { v.cols() });
        ctx.workspace(top.rows(), v.cols(), |mut head| {
            explicit(Uplo::Lower, Diag::Unit, top, head.reborrow(), ctx)?;
            body(Reflectors { stored: v, head: head.as_view(), tail })
        })
    }

    /// `W ← Vᴴ·C` on the left, or `W ← C·V` on the right.
    fn project(self, side: Side, c: View<T, B>, mut w: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let ([c1, c2], op) =
            (side.split(c, self.head.rows()), if side == Side::Left { Op::ConjTrans } else { Op::NoTrans });
        apply(side, op, T::one(), self.head, c1, T::zero(), w.reborrow(), ctx)?;
        apply(side, op, T::one(), self.tail, c2, T::one(), w, ctx)
    }

    /// `C ← op(Q)·C` or `C ← C·op(Q)`
    fn reflect(self, side: Side, op: Op, t: View<T, B>, c: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        // The host has a kernel for this. A device would only write the heads out again.
        if B::QUEUED {
            self.reflect_by_products(side, op, t, c, ctx)
        } else {
            views::larfb(side, op, self.stored, t, c, ctx)
        }
    }

    fn reflect_by_products(
        self,
        side: Side,
        op: Op,
        t: View<T, B>,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        let (k, one) = (t.rows(), T::one());
        let ((rows, cols), outward) =
            if side == Side::Left { ((k, c.cols()), Op::NoTrans) } else { ((c.rows(), k), Op::ConjTrans) };
        ctx.workspace(rows, 2 * cols, |both| {
            let [mut projected, mut weights] = both.split_cols(cols);
            self.project(side, c.as_view(), projected.reborrow(), ctx)?;
            apply(side, op, one, t, projected.as_view(), T::zero(), weights.reborrow(), ctx)?;
            let mut parts = [self.head, self.tail].into_iter().zip(side.split(c, self.head.rows()));
            parts.try_for_each(|(v, c)| apply(side, outward, -one, v, weights.as_view(), one, c, ctx))
        })
    }

    fn with_block(
        self,
        tau: View<T, B>,
        ctx: &ExecutionContext<B>,
        body: impl FnOnce(View<T, B>) -> Result<()>,
    ) -> Result<()> {
        let (k, one) = (tau.rows(), T::one());
        ctx.workspace(k, 2 * k, |mut both| {
            views::clear(both.reborrow(), ctx)?;
            let [mut coupling, mut t] = both.split_cols(k);
            for v in [self.head, self.tail] {
                // A GPU's `herk` does not split a long sum.
                match B::QUEUED {
                    true => views::gemm(Op::ConjTrans, Op::NoTrans, one, v, v, one, coupling.reborrow(), ctx)?,
                    false => views::rank_k(
                        Symmetry::Hermitian,
                        Uplo::Upper,
                        Op::ConjTrans,
                        one,
                        v,
                        one,
                        coupling.reborrow(),
                        ctx,
                    )?,
                }
            }
            block_from_dots(coupling, tau, t.reborrow(), ctx)?;
            body(t.as_view())
        })
    }
}

/// With `D = diag(tau)` and `S` the part of `Vᴴ·V` above the diagonal, `T` solves `(I + D·S)·T = D`. That holds where a
/// `tau` is zero too. `t` must come with zeros.
pub fn block_from_dots<T: Scalar, B: Backend>(
    mut dots: ViewMut<T, B>,
    tau: View<T, B>,
    mut t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::scale_by(Side::Left, tau, dots.reborrow(), ctx)?;
    views::copy(tau, t.reborrow().diagonal(), ctx)?;
    views::trsm(Side::Left, Uplo::Upper, Op::NoTrans, Diag::Unit, T::one(), dots.as_view(), t, ctx)
}

pub fn block_factor<T: Scalar, B: Backend>(
    v: View<T, B>,
    tau: View<T, B>,
    t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    Reflectors::with(v, ctx, |v| v.with_block(tau, ctx, |full| views::lacpy(Part::Upper, full, t, ctx)))
}

pub fn apply_block<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    v: View<T, B>,
    t: View<T, B>,
    c: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    on_pool_if_large(t.rows(), (c.rows() * c.cols()) / t.rows(), ctx, |ctx| {
        ctx.workspace(t.rows(), t.cols(), |mut full| {
            explicit(Uplo::Upper, Diag::NonUnit, t, full.reborrow(), ctx)?;
            Reflectors::with(v, ctx, |v| v.reflect_by_products(side, op, full.as_view(), c, ctx))
        })
    })
}

/// `geqrt` by way of `geqrf`.
pub fn with_reflectors_then_block<T: Scalar, B: Backend>(
    mut a: ViewMut<T, B>,
    mut t: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
    geqrf: impl FnOnce(ViewMut<T, B>, ViewMut<T, B>) -> Result<()>,
) -> Result<()> {
    ctx.workspace(a.cols(), 1, |mut tau| {
        geqrf(a.reborrow(), tau.reborrow())?;
        views::clear(t.reborrow(), ctx)?;
        views::larft(a.as_view(), tau.as_view(), t, ctx)
    })
}

/// The recursive `geqrt`. The halves' blocks are joined by `T₁₂ = −T₁₁·V₁ᴴ·V₂·T₂₂`.
pub fn factor_qr_in_halves<T: Scalar, B: Backend>(
    a: ViewMut<T, B>,
    t: ViewMut<T, B>,
    k: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (one, zero, plain) = (T::one(), T::zero(), Op::NoTrans);
    on_pool_if_large(a.cols(), a.rows(), ctx, |ctx| {
        let ([mut left, mut right], [[mut t11, t12], [mut t21, mut t22]]) = (a.split_cols(k), t.split_at(k, k));
        views::geqrt(left.reborrow(), t11.reborrow(), ctx)?;
        Reflectors::with(left.as_view(), ctx, |v| {
            v.reflect(Side::Left, Op::ConjTrans, t11.as_view(), right.reborrow(), ctx)
        })?;
        let (v1, mut v2) = (left.as_view().slice(k.., ..), right.slice(k.., ..));
        views::geqrt(v2.reborrow(), t22.reborrow(), ctx)?;
        Reflectors::with(v2.as_view(), ctx, |v2| v2.project(Side::Left, v1, t21.reborrow(), ctx))?;
        ctx.workspace(k, t22.cols(), |mut partial| {
            views::gemm(Op::ConjTrans, plain, one, t21.as_view(), t22.as_view(), zero, partial.reborrow(), ctx)?;
            views::gemm(plain, plain, -one, t11.as_view(), partial.as_view(), zero, t12, ctx)
        })?;
        views::clear(t21, ctx)
    })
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
            ctx.workspace(width, width, |mut t| {
                views::geqrt(panel.reborrow(), t.reborrow(), ctx)?;
                views::copy(t.as_view().diagonal(), tau.reborrow().slice(first..first + width, ..), ctx)?;
                if rest.is_empty() {
                    return Ok(());
                }
                Reflectors::with(panel.as_view(), ctx, |v| v.reflect(Side::Left, Op::ConjTrans, t.as_view(), rest, ctx))
            })?;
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
            Reflectors::with(v.slice(block.start.., block.clone()), ctx, |v| {
                v.with_block(tau.slice(block, ..), ctx, |t| v.reflect(side, op, t, reached, ctx))
            })?;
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
            ctx.workspace(a.rows() - block.start, block.len(), |mut copy| {
                explicit(
                    Uplo::Lower,
                    Diag::Unit,
                    a.as_view().slice(block.start.., block.clone()),
                    copy.reborrow(),
                    ctx,
                )?;
                set_to_identity(a.reborrow().slice(.., block.clone()), block.start, ctx)?;
                let v =
                    Reflectors { stored: copy.as_view(), head: copy.as_view(), tail: copy.as_view().slice(..0, ..) };
                let reached = a.reborrow().slice(block.start.., block.start..);
                v.with_block(tau.slice(block, ..), ctx, |t| v.reflect(Side::Left, Op::NoTrans, t, reached, ctx))
            })?;
        }
        Ok(())
    })
}
