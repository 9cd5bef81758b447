//! LU panels and row interchanges.

use tileblas_handles::Cpu;
use tileblas_host_kernels::{LEAF_ORDER, WIDTH, lu_scratch_len, swap_in_columns};

use super::elementwise::in_panels;
use super::matrices::{kernels, matrix_mut, with_scratch};
use crate::prelude::*;
use crate::providers::composed::{Swap, factor_lu_in_halves, on_pool_if_large};

/// The leaf goes over its matrix once for every few columns, so that should stay in the second-level cache.
const LEAF_BYTES: usize = 512 << 10;

/// Applies interchanges to a block whose first row is row `top` to the pivots.
pub fn swap_rows<T: Scalar>(
    direction: Direction,
    pivots: PivotsRef<Cpu>,
    top: usize,
    a: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) {
    if pivots.steps() == 0 {
        return;
    }
    let (first, pivots) = (pivots.first_step() - top, pivots.indices().into_col_slice(0));
    let pairs = pivots.iter().enumerate().map(|(row, &pivot)| (first + row, pivot as usize - 1 - top));
    in_panels(a, pivots.len(), ctx, |panel| match direction {
        Direction::Forward => swap_in_columns(matrix_mut(panel), pairs.clone()),
        Direction::Backward => swap_in_columns(matrix_mut(panel), pairs.clone().rev()),
    });
}

pub fn factor<T: Scalar>(a: ViewMut<T, Cpu>, pivots: PivotsMut<Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let (first, steps, (m, n)) = (pivots.first_step(), pivots.steps(), a.shape());
    if n <= m && (n <= 2 * WIDTH || (n <= LEAF_ORDER && m * n * size_of::<T>() <= LEAF_BYTES)) {
        return with_scratch(lu_scratch_len(m, n), ctx, |scratch| {
            // SAFETY: the leaf writes only rows of `a`, which are then made rows of the whole matrix.
            let pivots = unsafe { pivots.into_raw() }.into_col_slice(0);
            (kernels().lu_leaf)(matrix_mut(a), pivots, scratch);
            pivots.iter_mut().for_each(|pivot| *pivot += first as i32 + 1);
            Ok(())
        });
    }
    let swap: Swap<T, Cpu> = |pivots, top, a, ctx| {
        swap_rows(Direction::Forward, pivots, top, a, ctx);
        Ok(())
    };
    let k = if n > m { steps } else { (steps / 2).next_multiple_of(if steps > 48 { 24 } else { WIDTH }) };
    on_pool_if_large(steps, a.rows().max(a.cols()), ctx, |ctx| factor_lu_in_halves(a, pivots, k, swap, ctx))
}
