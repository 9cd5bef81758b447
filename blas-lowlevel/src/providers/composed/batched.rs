//! Batches as loops over the routines for one matrix.

use tileblas_handles::HostRef;

use crate::prelude::*;
use crate::views;

/// The most branches that share a batch.
const PIECES: usize = 16;

/// The items in a piece. A device is sent them in order, on one queue.
fn piece_len<B: Backend>(count: usize) -> usize {
    if B::QUEUED { count } else { count.div_ceil(PIECES) }.max(1)
}

/// Calls `body` with the place of each item, and the item.
pub fn for_each_item<T: Scalar, B: Backend>(
    batch: BatchMut<T, B>,
    ctx: &ExecutionContext<B>,
    body: impl Fn(usize, ViewMut<T, B>, &ExecutionContext<B>) -> Result<()> + Sync,
) -> Result<()> {
    let len = piece_len::<B>(batch.count());
    ctx.for_each(batch.placed_chunks(len), |(places, piece), ctx| {
        places.zip(piece.items()).try_for_each(|(place, item)| body(place, item, ctx))
    })
}

/// The item of an input that goes with the one at `place` in the output.
pub fn serving<'a, T: Scalar, B: Backend>(input: BatchRef<'a, T, B>, place: usize) -> View<'a, T, B> {
    input.serving(place..place + 1).item(0)
}

/// Runs `factor` on each item of a piece, with its place there, and stores the statuses. It waits for each item.
fn factor_piece<T: Scalar, B: Backend>(
    piece: BatchMut<T, B>,
    statuses: ViewMut<i32, B>,
    ctx: &ExecutionContext<B>,
    mut factor: impl FnMut(usize, ViewMut<T, B>, &ExecutionContext<B>) -> Result<()>,
) -> Result<()> {
    let (mut found, mut items) = ([0; 256], piece.items().enumerate());
    for mut statuses in statuses.row_chunks(found.len()) {
        let found = &mut found[..statuses.rows()];
        for (status, (place, item)) in found.iter_mut().zip(&mut items) {
            *status = match ctx.deferred(|ctx| factor(place, item, ctx)) {
                Ok(()) => 0,
                Err(Error::NotPositiveDefinite { position, .. } | Error::Singular { position, .. }) => {
                    position as i32 + 1
                }
                Err(Error::NotFinite { .. }) => -1,
                Err(error) => return Err(error),
            };
        }
        statuses.upload(HostRef::col_major(found.len(), 1, found)?, ctx)?;
    }
    Ok(())
}

pub fn cholesky<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: BatchMut<T, B>,
    statuses: ViewMut<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let len = piece_len::<B>(a.count());
    ctx.for_each(a.chunks(len).zip(statuses.row_chunks(len)), |(a, statuses), ctx| {
        factor_piece(a, statuses, ctx, |_, item, ctx| views::potrf(uplo, item, ctx))
    })
}

pub fn lu<T: Scalar, B: Backend>(
    a: BatchMut<T, B>,
    pivots: BatchPivotsMut<B>,
    statuses: ViewMut<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let len = piece_len::<B>(a.count());
    ctx.for_each(
        a.chunks(len).zip(pivots.chunks(len)).zip(statuses.row_chunks(len)),
        |((a, mut pivots), statuses), ctx| {
            factor_piece(a, statuses, ctx, |place, item, ctx| views::getrf(item, pivots.reborrow().item(place), ctx))
        },
    )
}
