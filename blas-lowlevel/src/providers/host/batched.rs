//! Batches of small matrices: threads share out the items, and vector lanes each take one.

use tileblas_handles::Cpu;
use tileblas_host_kernels::faer::{Accum, MatMut};
use tileblas_host_kernels::{BATCH_ORDER, Items, Region, batch_scratch_len, swap_in_columns};

use super::matrices::{
    acts_as_upper, as_lower, factor, kernels, left_lower_triangle, matrix_mut, sides_as_columns, with_scratch,
};
use super::parallel::Team;
use super::vectors;
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct HostBatches;

/// A piece has a multiple of this many items, which fill the lanes of any vector.
const LANES: usize = 32;

/// The most bytes in a piece, so that it stays in the cache from one step of a solve to the next.
const PIECE_BYTES: usize = 256 << 10;

const TOO_LARGE: &str = "has kernels only for small items";

/// Runs `run` on the pieces that `cut` makes of a batch of this order and width, given the items in each.
fn share<T: Scalar, P, I: Iterator<Item = P> + Send>(
    (n, width, count): (usize, usize, usize),
    ctx: &ExecutionContext<Cpu>,
    cut: impl FnOnce(usize) -> I,
    run: impl Fn(P, &mut [T]) + Sync,
) -> Attempt {
    require(n <= BATCH_ORDER, TOO_LARGE)?;
    // Moving an element into its lane takes as long as many multiply-adds.
    let team = Team::new::<T>((n * (n + 16)).saturating_mul(width).saturating_mul(count), ctx);
    let most = (PIECE_BYTES / size_of::<T>() / n / (n + width)).max(1).next_multiple_of(LANES);
    let mut pieces = cut(team.piece_len(count, 8, LANES).min(most));
    Ok(with_scratch(team.workers() * batch_scratch_len(n), ctx, |scratch| {
        team.together(ctx, || team.for_each_with(&mut pieces, scratch, &run));
        Ok(())
    })?)
}

/// The items, each seen as `arrange` sees the first.
fn items_mut<'a, T: Scalar>(
    batch: BatchMut<'a, T, Cpu>,
    arrange: impl FnOnce(ViewMut<'a, T, Cpu>) -> MatMut<'a, T>,
) -> Items<MatMut<'a, T>> {
    let (stride, count) = (batch.stride(), batch.count());
    // SAFETY: these are the items of a writable batch, and `arrange` stays within one.
    unsafe { Items::new(arrange(batch.item(0)), stride, count) }
}

fn solve<T: Scalar>(
    (side, uplo, op, diag): (Side, Uplo, Op, Diag),
    alpha: T,
    a: BatchRef<T, Cpu>,
    b: BatchMut<T, Cpu>,
    scratch: &mut [T],
) {
    assert!(a.count() == 1 || a.count() == b.count());
    let (l, conj) = left_lower_triangle(side, uplo, op, a.item(0));
    // SAFETY: the batch has that many items, or one and a stride of zero.
    let triangles = unsafe { Items::new(l, a.stride(), b.count()) };
    let sides = items_mut(b, |b| sides_as_columns(side, acts_as_upper(side, uplo, op), b));
    (kernels().solve_batch)((triangles, conj), diag == Diag::Unit, alpha, sides, scratch);
}

// SAFETY: the kernels are given the views and workspace, and have finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for HostBatches {
    fn gemm_batched(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: BatchRef<T, Cpu>,
        b: BatchRef<T, Cpu>,
        beta: T,
        c: BatchMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let ((m, n), k) = (c.shape(), op_a.shape(a.shape()).1);
        require(k > 0 && !alpha.is_zero() && m.max(n) < 24, TOO_LARGE)?;
        let accum = if beta.is_zero() { Accum::Replace } else { Accum::Add };
        share(
            (m, n.saturating_mul(k.div_ceil(m)), c.count()),
            ctx,
            |len| c.placed_chunks(len),
            |(places, c), _: &mut [T]| {
                for (place, mut c) in places.zip(c.items()) {
                    if !beta.is_zero() && !beta.is_one() {
                        (0..n).for_each(|j| vectors::map(c.col_as_mut_slice(j), |entry| beta * entry));
                    }
                    let [a, b] = [a, b].map(|input| input.serving(place..place + 1).item(0));
                    (kernels().faer_product)(
                        matrix_mut(c),
                        Region::Full,
                        accum,
                        factor(op_a, a),
                        factor(op_b, b),
                        alpha,
                        1,
                    );
                }
            },
        )
    }

    fn trsm_batched(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: BatchRef<T, Cpu>,
        b: BatchMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        require(!alpha.is_zero(), "leaves clearing to a loop")?;
        let size = (a.shape().0, side.opposite().order(b.shape()), b.count());
        share(
            size,
            ctx,
            |len| b.placed_chunks(len),
            |(places, b), scratch| solve((side, uplo, op, diag), alpha, a.serving(places), b, scratch),
        )
    }

    fn potrf_batched(
        &self,
        uplo: Uplo,
        a: BatchMut<T, Cpu>,
        statuses: ViewMut<i32, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let size = (a.shape().0, a.shape().0, a.count());
        share(
            size,
            ctx,
            |len| a.chunks(len).zip(statuses.row_chunks(len)),
            |(a, statuses), scratch| {
                (kernels().cholesky_batch)(items_mut(a, |a| as_lower(uplo, a)), statuses.into_col_slice(0), scratch);
            },
        )
    }

    fn getrf_batched(
        &self,
        a: BatchMut<T, Cpu>,
        pivots: BatchPivotsMut<Cpu>,
        statuses: ViewMut<i32, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let size = (a.shape().0, a.shape().0, a.count());
        let cut = |len| a.chunks(len).zip(pivots.chunks(len)).zip(statuses.row_chunks(len));
        share(size, ctx, cut, |((a, pivots), statuses), scratch| {
            // SAFETY: the kernel writes only rows of the items.
            let pivots = matrix_mut(unsafe { pivots.into_raw() });
            (kernels().lu_batch)(items_mut(a, matrix_mut), pivots, statuses.into_col_slice(0), scratch);
        })
    }

    fn getrs_batched(
        &self,
        op: Op,
        a: BatchRef<T, Cpu>,
        pivots: BatchPivotsRef<Cpu>,
        b: BatchMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let size = (a.shape().0, b.shape().1, b.count());
        share(
            size,
            ctx,
            |len| b.placed_chunks(len),
            |(places, mut b), scratch| {
                let swap = |b: BatchMut<T, Cpu>| {
                    for (place, b) in places.clone().zip(b.items()) {
                        let rows = pivots.indices().into_col_slice(place.min(a.count() - 1));
                        let pairs = rows.iter().map(|&row| row as usize - 1).enumerate();
                        match op {
                            Op::NoTrans => swap_in_columns(matrix_mut(b), pairs),
                            _ => swap_in_columns(matrix_mut(b), pairs.rev()),
                        }
                    }
                };
                let mut triangles = [(Uplo::Lower, Diag::Unit), (Uplo::Upper, Diag::NonUnit)];
                if op == Op::NoTrans {
                    swap(b.reborrow())
                } else {
                    triangles.reverse()
                }
                for (uplo, diag) in triangles {
                    solve((Side::Left, uplo, op, diag), T::one(), a.serving(places.clone()), b.reborrow(), scratch);
                }
                if op != Op::NoTrans {
                    swap(b);
                }
            },
        )
    }
}
