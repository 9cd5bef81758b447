//! The tiled factorization.

use std::marker::PhantomData;

use tileblas_lowlevel::{PivotsMut, PivotsRef};

use super::{Lu, check_pivots, first_zero};
use crate::prelude::*;
use crate::tiling::{on_pool_if, tile_size};

/// Factors an m by n matrix in place, as `P·A = L·U`.
///
/// Pass a matrix to get a factor that owns it, or `&mut` a matrix or a tile to get one that borrows it. A singular matrix
/// has a factor too, with which solves then fail. NaN or an infinity in the factor gives [`Error::NotFinite`]. It waits
/// once, also within a deferred scope, to learn which of these it is.
pub fn lu<T: Scalar, B: Backend, M: AsTileMut<T, B>>(mut a: M, ctx: &ExecutionContext<B>) -> Result<Lu<T, B, M>> {
    let (rows, cols) = a.as_tile().shape();
    let mut pivots = Pivots::new(rows, cols, ctx)?;
    let zero_pivot = first_zero(ctx.deferred(|ctx| factor(&mut a, &mut pivots, ctx)))?;
    Ok(Lu { factor: a, pivots, zero_pivot, scalar: PhantomData })
}

/// The same factorization into storage that the caller has. It fails as [`tile::getrf`] does, and allocates nothing.
pub fn lu_in_place<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    pivots: &mut Pivots<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    check_pivots(a.as_tile(), pivots)?;
    as_routine("lu", ctx, |ctx| factor(a, pivots, ctx))
}

fn factor<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    pivots: &mut Pivots<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let nb = tile_size(Routine::Getrf, None, a, ctx);
    let (mut a, is_tiled) = (a.as_tile_mut().with_origin((0, 0)), nb < pivots.steps());
    on_pool_if(is_tiled, ctx, |ctx| {
        match is_tiled {
            true => factor_right_looking(a.reborrow(), pivots.view_mut(), nb, ctx)?,
            false => tile::getrf_unchecked(&mut a, pivots, ctx)?,
        }
        tile::check_finite(Part::Full, &a, ctx)?;
        tile::check_diagonal(&a, ctx)
    })
}

/// Each factored panel updates all the columns to its right. The next panel is updated first, and factored beside the
/// update of the rest.
fn factor_right_looking<T: Scalar, B: Backend>(
    mut a: TileMut<T, B>,
    mut pivots: PivotsMut<B>,
    nb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let steps = pivots.steps();
    let [first, _] = pivots.reborrow().split_at(nb);
    tile::getrf_unchecked(&mut a.reborrow().slice(.., ..nb), first, ctx)?;
    for j in (0..steps).step_by(nb) {
        let (end, next_end) = (steps.min(j + nb), steps.min(j + 2 * nb));
        let ([done, rest], [made, unmade]) = (a.reborrow().split_cols(end), pivots.reborrow().split_at(end));
        let ([mut next, rest], [next_pivots, _]) = (rest.split_cols(next_end - end), unmade.split_at(next_end - end));
        let (panel, [_, swaps]) = (done.into_view().slice(j.., j..), made.as_view().split_at(j));
        ctx.join(
            |ctx| {
                update(next.reborrow(), panel, swaps, ctx)?;
                tile::getrf_unchecked(&mut next.slice(end.., ..), next_pivots, ctx)
            },
            |ctx| match B::QUEUED {
                true => update(rest, panel, swaps, ctx),
                // A thread keeps a block of columns in its own cache through the three steps.
                false => ctx.for_each(rest.col_chunks(2 * nb.max(96)), |block, ctx| update(block, panel, swaps, ctx)),
            },
        )?;
    }
    // Each block column of `L` has yet to see the interchanges that were made after it.
    ctx.for_each(a.slice(.., ..steps).col_chunks(nb), |mut l, ctx| {
        let [_, later] = pivots.as_view().split_at(l.origin().1 + l.cols());
        tile::laswp(Direction::Forward, later, &mut l, ctx)
    })
}

/// Swaps the rows of some whole columns, and then `A₁ ← L₁⁻¹·A₁` and `A₂ ← A₂ − L₂·A₁` in the rows of the panel.
fn update<T: Scalar, B: Backend>(
    mut columns: TileMut<T, B>,
    panel: TileRef<T, B>,
    swaps: PivotsRef<B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    tile::laswp(Direction::Forward, swaps, &mut columns, ctx)?;
    let [mut a1, mut a2] = columns.slice(swaps.first_step().., ..).split_rows(panel.cols());
    let ([l1, l2], one) = (panel.split_rows(panel.cols()), T::one());
    tile::trsm(Side::Left, Uplo::Lower, Op::NoTrans, Diag::Unit, one, &l1, &mut a1, ctx)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, -one, &l2, &a1, one, &mut a2, ctx)
}
