//! Our CUDA C kernels, by file.

use super::launch::Kernel;
use crate::prelude::*;

macro_rules! joined {
    ($($file:literal),+) => { concat!($(include_str!($file)),+) };
}

macro_rules! kernels {
    ($($files:tt { $($kernel:ident = $name:literal $(with $option:ident)?),* })*) => {
        $($(pub static $kernel: Kernel = Kernel::new(joined!$files, $name)$(.$option())?;)*)*

        #[cfg(test)]
        pub static ALL: &[&Kernel] = &[$($(&$kernel),*),*];
    };
}

kernels! {
    ["elementwise.cu"] {
        SET = c"set", ADD = c"add", CHECK_PIVOTS = c"check_pivots", CONVERT = c"convert", POINTWISE = c"pointwise",
        CONJUGATE = c"conjugate", GATHER = c"gather", FLAG_NOT_FINITE = c"flag_not_finite",
        FLAG_IN_ONE_BLOCK = c"flag_in_one_block",
        NARROW_PIVOTS = c"narrow_pivots", SUMMARIZE_STATUSES = c"summarize_statuses"
    }
    ["reductions.cu"] { FOLD_COLUMNS = c"fold_columns", SUM_ROWS = c"sum_rows", DOT_COLUMNS = c"dot_columns" }
    ["operand.cuh", "sweep.cu"] {
        SOLVE_SQUARES = c"solve_squares", SOLVE_MANY_SQUARES = c"solve_many_squares", FACTOR_SQUARES = c"factor_squares",
        FACTOR_MANY_SQUARES = c"factor_many_squares"
    }
    ["widened.cuh", "operand.cuh", "sweep.cu"] {
        WIDE_SOLVE = c"solve_squares", WIDE_SOLVE_MANY = c"solve_many_squares", WIDE_FACTOR = c"factor_squares",
        WIDE_FACTOR_MANY = c"factor_many_squares"
    }
    ["operand.cuh", "small.cu"] {
        FACTOR_SMALL_4 = c"factor_small_4", FACTOR_SMALL_8 = c"factor_small_8", FACTOR_SMALL_16 = c"factor_small_16",
        FACTOR_SMALL_32 = c"factor_small_32", SOLVE_SMALL_4 = c"solve_small_4", SOLVE_SMALL_8 = c"solve_small_8",
        SOLVE_SMALL_16 = c"solve_small_16", SOLVE_SMALL_32 = c"solve_small_32", SOLVE_BY_LU_4 = c"solve_by_lu_4",
        SOLVE_BY_LU_8 = c"solve_by_lu_8", SOLVE_BY_LU_16 = c"solve_by_lu_16", SOLVE_BY_LU_32 = c"solve_by_lu_32"
    }
    ["operand.cuh", "pivot.cuh", "lu_items.cu"] {
        FACTOR_ITEMS_4 = c"factor_items_4", FACTOR_ITEMS_8 = c"factor_items_8", FACTOR_ITEMS_16 = c"factor_items_16",
        FACTOR_ITEMS_32 = c"factor_items_32", FACTOR_ITEMS = c"factor_items", FACTOR_LARGE_ITEMS = c"factor_large_items",
        SWAP_ITEM_ROWS = c"swap_item_rows"
    }
    ["sparse.cu"] {
        CSR_VECTOR = c"csr_vector", CSR_ENTRIES = c"csr_entries", CSR_COLUMNS = c"csr_columns", BSR_VECTOR = c"bsr_vector",
        BSR_ENTRIES_1 = c"bsr_entries_1", BSR_ENTRIES_2 = c"bsr_entries_2", BSR_ENTRIES_3 = c"bsr_entries_3",
        BSR_ENTRIES_4 = c"bsr_entries_4", BSR_ENTRIES_8 = c"bsr_entries_8",
        BSR_COLUMNS = c"bsr_columns", ADD_PIECES = c"add_pieces", PACK_ROWS = c"pack_rows"
    }
    ["split.cu"] {
        MEASURE_LINES = c"measure_lines", SPLIT_LINES = c"split_lines", JUDGE_LINES = c"judge_lines", UNSCALE = c"unscale"
    }
    ["triangle_vector.cu"] { MULTIPLY_SQUARES = c"multiply_squares", ADD_SHARES = c"add_shares" }
    ["solve_vector.cu"] { SOLVE_VECTOR = c"solve_vector" }
    ["inverse.cu"] { INVERT_LEAVES = c"invert_leaves" }
    ["swaps.cu"] {
        SWAP_FEW_ROWS = c"swap_few_rows", LIST_SWAPS = c"list_swaps", PLAN_SWAPS = c"plan_swaps", MOVE_ROWS = c"move_rows",
        SWAP_AND_SOLVE = c"swap_and_solve"
    }
    ["pivot.cuh", "lu.cu"] {
        FACTOR_PANEL_1 = c"factor_panel_1" with clusters, FACTOR_PANEL_2 = c"factor_panel_2" with clusters,
        FACTOR_PANEL_4 = c"factor_panel_4" with clusters
    }
    ["qr.cu"] { FACTOR_FROM_GRAM = c"factor_from_gram" with two_leaves_of_shared_memory }
}

/// The kernels' `LEAF` for values of this many bytes.
pub const fn leaf_order_of(bytes: usize) -> usize {
    if bytes == 16 { 32 } else { 64 }
}

pub const fn leaf_order<T: Scalar>() -> usize {
    leaf_order_of(size_of::<T>())
}
