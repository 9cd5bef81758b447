//! LU panels and row interchanges, with our kernels.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::batched::factor_items;
use super::kernels;
use super::launch::{Function, fill_bytes};
use super::operand::Operand;
use crate::prelude::*;
use crate::providers::composed::{Swap, factor_lu_in_halves};
use crate::providers::gpu::binding::{int, raw};
use crate::views;

/// As in the kernels.
const MOST_THREADS: usize = 512;
const MOST_STEPS: usize = 512;

/// The largest square that one block factors sooner than a chain of panels.
pub const LARGEST_ITEM: usize = 160;

/// As the kernels' struct.
#[derive(Clone, Copy)]
#[repr(C)]
struct Steps {
    pivots: *mut c_int,
    first: c_int,
    count: c_int,
    is_backward: c_int,
    heads: *mut c_int,
    links: *mut c_int,
}

/// Applies interchanges to a block whose first row is row `top` to the pivots. They name no row above that.
pub fn swap_rows<T: Scalar>(
    direction: Direction,
    pivots: PivotsRef<Cuda>,
    top: usize,
    a: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (few, list_swaps, plan_swaps, move_rows) = (
        kernels::SWAP_FEW_ROWS.load::<T>(ctx)?,
        kernels::LIST_SWAPS.load::<T>(ctx)?,
        kernels::PLAN_SWAPS.load::<T>(ctx)?,
        kernels::MOVE_ROWS.load::<T>(ctx)?,
    );
    let (is_backward, steps, n) = (c_int::from(direction == Direction::Backward), pivots.steps(), a.cols());
    let (first, count, indices, cols) = (int(pivots.first_step()), int(steps), raw(&pivots.indices()).0, int(n));
    let (a, lda) = (raw(&a).0.wrapping_sub(top), int(a.ld()));
    if steps <= MOST_STEPS {
        let threads = (2 * steps).next_multiple_of(32);
        let blocks = n.min(128 * 2048 / threads.max(256));
        // SAFETY: these are the kernel's parameters, and the pivots name rows of the block.
        return Ok(unsafe {
            few.launch(
                [blocks, 1],
                [threads as u32, 1],
                &[&is_backward, &first, &count, &indices, &cols, &a, &lda],
                ctx,
            )
        }?);
    }
    crate::providers::require(2 * steps <= c_int::MAX as usize / 2, "counts interchanges in 30 bits")?;
    let (entries, blocks) = (2 * steps, n.min(256).min((1 << 23) / steps).max(1));
    Ok(ctx.workspace::<i64, _>(entries + steps, 1, |mut words| {
        ctx.workspace::<T, _>(entries * blocks, 1, |scratch| {
            fill_bytes(0xff, &mut words.reborrow().slice(entries.., ..), ctx)?;
            let (plan, scratch) = (raw(&words).0, raw(&scratch).0);
            let heads = plan.wrapping_add(entries).cast::<c_int>();
            let listed = Steps { pivots: indices, first, count, is_backward, heads, links: heads.wrapping_add(steps) };
            // SAFETY: as above, and the workspace has the sizes that the kernels state.
            unsafe {
                list_swaps.launch([steps.div_ceil(128), 1], [128, 1], &[&listed], ctx)?;
                plan_swaps.launch([entries.div_ceil(128), 1], [128, 1], &[&listed, &plan], ctx)?;
                move_rows.launch([blocks, 1], [1024, 1], &[&int(entries), &plan, &cols, &a, &lda, &scratch], ctx)
            }
        })
    })?)
}

/// The kernel that can hold a panel of some height. A taller one has more rows to a thread, and fewer columns.
#[derive(Clone, Copy)]
struct Leaf {
    kernel: Function,
    rows_per_thread: usize,
    width: usize,
}

impl Leaf {
    fn for_rows<T: Scalar>(rows: usize, ctx: &ExecutionContext<Cuda>) -> Attempt<Self> {
        for (kernel, rows_per_thread) in
            [(&kernels::FACTOR_PANEL_1, 1), (&kernels::FACTOR_PANEL_2, 2), (&kernels::FACTOR_PANEL_4, 4)]
        {
            let kernel = kernel.load::<T>(ctx)?;
            if rows <= rows_per_thread * MOST_THREADS * kernel.largest_cluster() {
                return Ok(Self { kernel, rows_per_thread, width: kernels::leaf_order::<T>() / 2 / rows_per_thread });
            }
        }
        Err(Refusal::Declined("cannot hold so tall a panel in registers"))
    }

    fn factor<T: Scalar>(
        self,
        a: ViewMut<T, Cuda>,
        pivots: PivotsMut<Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Result<()> {
        // One block needs no exchange. Beyond that, small blocks finish their share of a step sooner.
        let threads = a.rows().div_ceil(self.rows_per_thread);
        let blocks = if threads <= MOST_THREADS {
            1
        } else {
            threads.div_ceil(256).next_power_of_two().min(self.kernel.largest_cluster())
        };
        let (m, n, (a, lda), first) = (int(a.rows()), int(a.cols()), raw(&a), int(pivots.first_step()));
        // SAFETY: these are the kernel's parameters, the threads cover the rows, and it writes only those as pivots.
        unsafe {
            let (threads, pivots) = (threads.div_ceil(blocks).next_multiple_of(32), raw(&pivots.into_raw()).0);
            self.kernel.launch_cluster(blocks, threads as u32, &[&m, &n, &a, &lda, &first, &pivots], ctx)
        }
    }
}

/// One launch of one block.
fn factor_as_an_item<T: Scalar>(a: ViewMut<T, Cuda>, pivots: PivotsMut<Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
    // SAFETY: the kernel writes the places of rows, which for a whole square are what the pivots count.
    let rows = unsafe { pivots.into_raw() };
    ctx.workspace(1, 1, |status| {
        // SAFETY: the operand is the view, and there is room for its pivots and for a status.
        Ok(unsafe { factor_items(Operand::of(&a), (a.rows(), 1), raw(&rows), raw(&status).0, ctx) })
    })?
}

pub fn factor<T: Scalar>(
    mut a: ViewMut<T, Cuda>,
    mut pivots: PivotsMut<Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    if a.shape() == (pivots.rows(), pivots.rows()) && a.rows() <= LARGEST_ITEM {
        return factor_as_an_item(a, pivots, ctx);
    }
    let (leaf, swap_and_solve) = (Leaf::for_rows::<T>(a.rows(), ctx)?, kernels::SWAP_AND_SOLVE.load::<T>(ctx)?);
    let (n, origin, one) = (a.cols(), int(pivots.first_step()), T::one());
    if pivots.steps() > 8 * leaf.width {
        let swap: Swap<T, Cuda> =
            |pivots, top, a, ctx| swap_rows(Direction::Forward, pivots, top, a, ctx).map_err(Refusal::into_error);
        let k = (pivots.steps() / 2).next_multiple_of(4 * leaf.width);
        return Ok(factor_lu_in_halves(a, pivots, k, swap, ctx)?);
    }
    // A panel that stays in the cache takes the fewest launches from left to right.
    for start in (0..pivots.steps()).step_by(leaf.width) {
        let (steps, width) = (leaf.width.min(pivots.steps() - start), leaf.width.min(n - start));
        let [_, rest] = pivots.reborrow().split_at(start);
        let [mut own, _] = rest.split_at(steps);
        leaf.factor(a.reborrow().slice(start.., start..start + width), own.reborrow(), ctx)?;
        if width < n {
            let (grid, sizes, indices, (first, lda)) =
                ((n - width).div_ceil(8), [start, steps, width, n].map(int), raw(&own.indices()).0, raw(&a));
            let [start, steps, width, n] = &sizes;
            // SAFETY: these are the kernel's parameters, and the pivots that were just made name rows from `start` down.
            unsafe {
                swap_and_solve.launch(
                    [grid, 1],
                    [256, 1],
                    &[&origin, start, steps, width, &indices, n, &first, &lda],
                    ctx,
                )?
            };
        }
        let [[_, u], [l, rest]] = a.reborrow().slice(start.., start..).split_at(steps, width);
        views::gemm(Op::NoTrans, Op::NoTrans, -one, l.as_view().slice(.., ..steps), u.as_view(), one, rest, ctx)?;
    }
    Ok(())
}
