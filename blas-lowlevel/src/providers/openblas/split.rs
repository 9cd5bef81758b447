//! Inside a fork the library has one thread, so its large calls are cut into pieces for our pool.

use tileblas_handles::Cpu;

use super::fortran::{raw, run};
use super::threads;
use crate::prelude::*;
use crate::providers::host::Team;
use crate::views;

/// The library packs its operands anew in each piece, so pieces are no thinner than this.
const THINNEST: usize = 48;

/// Calls `call` on all of `c`, or inside a fork on blocks of its rows or columns, each `depth` multiply-adds deep. The
/// blocks' origins count from `c`'s first element, and `call` refuses only what it would refuse for all of `c`.
pub fn in_blocks<T: Scalar>(
    c: ViewMut<T, Cpu>,
    along_rows: bool,
    depth: usize,
    ctx: &ExecutionContext<Cpu>,
    call: impl Fn(ViewMut<T, Cpu>) -> Attempt + Sync,
) -> Attempt {
    raw(&c)?;
    let c = c.with_origin((0, 0));
    if !ctx.queue().is_on_pool() {
        return run(ctx, || call(c))?;
    }
    let team = Team::new::<T>((c.rows() * c.cols()).saturating_mul(depth), ctx);
    let piece = |block| threads::with_threads(1, || call(block)).expect("the sizes have been checked");
    let (height, width) = if along_rows {
        (team.piece_len(c.rows(), 2, THINNEST), c.cols())
    } else {
        (c.rows(), team.piece_len(c.cols(), 2, THINNEST))
    };
    team.share(ctx, c.col_chunks(width).flat_map(|panel| panel.row_chunks(height)), piece);
    Ok(())
}

/// Where to cut a triangular update of this order and depth, if it is a large one inside a fork.
pub fn triangle<T: Scalar>(order: usize, depth: usize, ctx: &ExecutionContext<Cpu>) -> Option<usize> {
    let is_large = order > 8 * THINNEST && Team::new::<T>((order * order / 2).saturating_mul(depth), ctx).workers() > 1;
    (is_large && ctx.queue().is_on_pool()).then(|| (order / 2).next_multiple_of(THINNEST))
}

pub fn rank_k<T: Scalar>(
    symmetry: Symmetry,
    uplo: Uplo,
    op: Op,
    alpha: T,
    a: View<T, Cpu>,
    beta: T,
    c: ViewMut<T, Cpu>,
    half: usize,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    let ([c11, panel, c22], a1, a2) = (uplo.split(c, half), op.slice(a, ..half, ..), op.slice(a, half.., ..));
    let (rows, cols) = if uplo == Uplo::Lower { (a2, a1) } else { (a1, a2) };
    ctx.join(
        |ctx| views::gemm(op, symmetry.opposite(op), alpha, rows, cols, beta, panel, ctx),
        |ctx| {
            ctx.for_each([(a1, c11), (a2, c22)], |(a, c), ctx| {
                views::rank_k(symmetry, uplo, op, alpha, a, beta, c, ctx)
            })
        },
    )?;
    Ok(())
}
