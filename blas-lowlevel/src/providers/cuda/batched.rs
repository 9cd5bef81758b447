//! Batches with our kernels. An item that fits in a warp has a lane for each row; a larger one has blocks.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::launch::{Argument, Kernel};
use super::operand::{Forward, Operand};
use super::{kernels, sweep};
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::require;
use crate::views;

/// A layer of the `native` provider.
pub(crate) struct KernelBatches;

/// As in the kernels.
const THREADS: usize = 128;

/// About the blocks that fill a GPU. With fewer, an item's right-hand sides are shared out too.
const ENOUGH_BLOCKS: usize = 2048;

/// Of the kernels for 4, 8, 16 and 32 lanes, the one for order `n`, and its blocks for `count` items.
fn within_warp(kernels: [&'static Kernel; 4], n: usize, count: usize) -> Option<(&'static Kernel, usize)> {
    let (kernel, lanes) = kernels.into_iter().zip([4, 8, 16, 32]).find(|&(_, lanes)| n <= lanes)?;
    Some((kernel, count.div_ceil(THREADS / lanes)))
}

/// LU of `count` items of order `n`, whose columns of pivots lie `apart`.
///
/// # Safety
///
/// The operand, the pivots and the statuses have that many items, which may be written.
pub unsafe fn factor_items<T: Scalar>(
    a: Operand<T>,
    (n, count): (usize, usize),
    (rows, apart): (*mut c_int, c_int),
    statuses: *mut c_int,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    use kernels::{FACTOR_ITEMS, FACTOR_ITEMS_4, FACTOR_ITEMS_8, FACTOR_ITEMS_16, FACTOR_ITEMS_32, FACTOR_LARGE_ITEMS};
    require(n <= 512 || (n <= 1024 && count >= 16), "leaves a few large items to a loop")?;
    let small = [&FACTOR_ITEMS_4, &FACTOR_ITEMS_8, &FACTOR_ITEMS_16, &FACTOR_ITEMS_32];
    let large = if n <= 512 { &FACTOR_ITEMS } else { &FACTOR_LARGE_ITEMS };
    let ((kernel, blocks), threads) =
        within_warp(small, n, count).map_or(((large, count), n.next_multiple_of(32)), |way| (way, THREADS));
    let arguments: [&dyn Argument; _] = [&int(n), &int(count), &a, &rows, &apart, &statuses];
    // SAFETY: these are the kernel's parameters, and the caller vouches for the memory.
    Ok(unsafe { kernel.load::<T>(ctx)?.launch([blocks, 1], [threads as u32, 1], &arguments, ctx) }?)
}

// SAFETY: each kernel is given its parameters, which are the batches with their own shapes, in the context's stream.
// Pivots are places of rows.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for KernelBatches {
    fn trsm_batched(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: BatchRef<T, Cuda>,
        b: BatchMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        use kernels::{SOLVE_SMALL_4, SOLVE_SMALL_8, SOLVE_SMALL_16, SOLVE_SMALL_32};
        require(!alpha.is_zero(), crate::providers::gpu::batched::NOTHING_TO_READ)?;
        let system = Forward::new(side, uplo, op, diag, Operand::of_batch(&a), Operand::of_batch(&b), b.shape());
        let Forward { l, x, order, sides, conjugate, unit } = system;
        let small = [&SOLVE_SMALL_4, &SOLVE_SMALL_8, &SOLVE_SMALL_16, &SOLVE_SMALL_32];
        // A square of right-hand sides would be wasted on a few.
        let lanes = if sides <= 4 && order <= 256 { order.min(32) } else { order };
        let Some((kernel, blocks)) = within_warp(small, lanes, b.count()) else {
            return unsafe { sweep::solve(system, alpha, b.count(), ctx) };
        };
        let grid = [blocks, ENOUGH_BLOCKS.div_ceil(blocks).min(sides)];
        let arguments: [&dyn Argument; _] =
            [&int(sides), &int(order), &int(b.count()), &conjugate, &unit, &alpha, &l, &x];
        Ok(unsafe { kernel.load::<T>(ctx)?.launch(grid, [THREADS as u32, 1], &arguments, ctx) }?)
    }

    fn potrf_batched(
        &self,
        uplo: Uplo,
        a: BatchMut<T, Cuda>,
        statuses: ViewMut<i32, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        use kernels::{FACTOR_SMALL_4, FACTOR_SMALL_8, FACTOR_SMALL_16, FACTOR_SMALL_32};
        let (n, count, items, statuses) = (a.shape().0, a.count(), Operand::of_batch(&a), raw(&statuses).0);
        let small = [&FACTOR_SMALL_4, &FACTOR_SMALL_8, &FACTOR_SMALL_16, &FACTOR_SMALL_32];
        let Some((kernel, blocks)) = within_warp(small, n, count) else {
            return unsafe { sweep::factor(uplo, items, (n, count), statuses, ctx) };
        };
        let arguments: [&dyn Argument; _] =
            [&int(n), &int(count), &items.transposed_if(uplo == Uplo::Upper), &statuses];
        Ok(unsafe { kernel.load::<T>(ctx)?.launch([blocks, 1], [THREADS as u32, 1], &arguments, ctx) }?)
    }

    fn getrf_batched(
        &self,
        a: BatchMut<T, Cuda>,
        pivots: BatchPivotsMut<Cuda>,
        statuses: ViewMut<i32, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (sizes, rows) = ((a.shape().0, a.count()), raw(&unsafe { pivots.into_raw() }));
        unsafe { factor_items(Operand::of_batch(&a), sizes, rows, raw(&statuses).0, ctx) }
    }

    fn getrs_batched(
        &self,
        op: Op,
        a: BatchRef<T, Cuda>,
        pivots: BatchPivotsRef<Cuda>,
        b: BatchMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (kernel, (n, sides), count) = (kernels::SWAP_ITEM_ROWS.load::<T>(ctx)?, b.shape(), b.count());
        require(sides * count <= c_int::MAX as usize, "counts right-hand sides in 32 bits")?;
        let (rows, apart) = raw(&pivots.indices());
        let (apart, items) = (if a.count() == 1 { 0 } else { apart }, Operand::of_batch(&b));
        use kernels::{SOLVE_BY_LU_4, SOLVE_BY_LU_8, SOLVE_BY_LU_16, SOLVE_BY_LU_32};
        if let Some((kernel, blocks)) =
            within_warp([&SOLVE_BY_LU_4, &SOLVE_BY_LU_8, &SOLVE_BY_LU_16, &SOLVE_BY_LU_32], n, count)
        {
            let (grid, factors) = (
                [blocks, ENOUGH_BLOCKS.div_ceil(blocks).min(sides)],
                Operand::of_batch(&a).transposed_if(op != Op::NoTrans),
            );
            let arguments: [&dyn Argument; _] =
                [&(op as c_int), &int(sides), &int(n), &int(count), &factors, &rows, &apart, &items];
            return Ok(unsafe { kernel.load::<T>(ctx)?.launch(grid, [THREADS as u32, 1], &arguments, ctx) }?);
        }
        let swap = |direction, _: &mut BatchMut<T, Cuda>| {
            let is_backward = c_int::from(direction == Direction::Backward);
            let arguments: [&dyn Argument; _] =
                [&is_backward, &int(n), &int(sides), &int(count), &rows, &apart, &items];
            unsafe { kernel.launch([(sides * count).div_ceil(THREADS), 1], [THREADS as u32, 1], &arguments, ctx) }
        };
        let solve = |uplo, diag, b: &mut BatchMut<T, Cuda>| {
            views::trsm_batched(Side::Left, uplo, op, diag, T::one(), a, b.reborrow(), ctx)
        };
        Ok(crate::providers::composed::solve_by_lu(op, b, swap, solve)?)
    }
}

/// Whether a column of statuses is known to have only zeros. That is quicker to ask than to fetch them. It waits.
pub fn none_failed(statuses: View<i32, Cuda>, ctx: &ExecutionContext<Cuda>) -> Result<bool> {
    const BLOCKS: usize = 32;
    let (Ok(kernel), 1) = (kernels::SUMMARIZE_STATUSES.load::<f64>(ctx), statuses.cols()) else { return Ok(false) };
    let (count, first) = (statuses.rows() as i64, raw(&statuses).0);
    // SAFETY: these are the kernel's parameters, and each block writes one word of the summary.
    let summary: [i32; BLOCKS] = unsafe {
        ctx.access("statuses", &[statuses.operand("statuses")], || {
            ctx.queue().receive(|summary| kernel.launch([BLOCKS, 1], [1024, 1], &[&count, &first, &summary], ctx))
        })
    }?;
    ctx.synchronize().map(|()| summary == [0; BLOCKS])
}
