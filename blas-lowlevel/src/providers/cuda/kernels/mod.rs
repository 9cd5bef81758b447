//! Our CUDA C kernels, by file.

use super::launch::Kernel;
use crate::prelude::*;

macro_rules! kernels {
    ($($file:literal { $($kernel:ident = $name:literal $(with $option:ident)?),* })*) => {
        $($(pub static $kernel: Kernel = Kernel::new(include_str!($file), $name)$(.$option())?;)*)*

        #[cfg(test)]
        pub static ALL: &[&Kernel] = &[$($(&$kernel),*),*];
    };
}

kernels! {
    "elementwise.cu" {
        SET = c"set", ADD = c"add", CHECK_PIVOTS = c"check_pivots", CONVERT = c"convert", POINTWISE = c"pointwise",
        CONJUGATE = c"conjugate", GATHER = c"gather", FLAG_NOT_FINITE = c"flag_not_finite",
        NARROW_PIVOTS = c"narrow_pivots"
    }
    "reductions.cu" { FOLD_COLUMNS = c"fold_columns", SUM_ROWS = c"sum_rows", DOT_COLUMNS = c"dot_columns" }
    "triangular.cu" { SOLVE_LEAF = c"solve_leaf" }
    "solve_vector.cu" { SOLVE_VECTOR = c"solve_vector" }
    "inverse.cu" { INVERT_LEAVES = c"invert_leaves" }
    "swaps.cu" {
        SWAP_FEW_ROWS = c"swap_few_rows", PLAN_SWAPS = c"plan_swaps", MOVE_ROWS = c"move_rows",
        SWAP_AND_SOLVE = c"swap_and_solve"
    }
    "lu.cu" {
        FACTOR_PANEL_1 = c"factor_panel_1" with clusters, FACTOR_PANEL_2 = c"factor_panel_2" with clusters,
        FACTOR_PANEL_4 = c"factor_panel_4" with clusters
    }
    "qr.cu" { FACTOR_FROM_GRAM = c"factor_from_gram" with two_leaves_of_shared_memory }
}

/// The kernels' `LEAF` for values of this many bytes.
pub const fn leaf_order_of(bytes: usize) -> usize {
    if bytes == 16 { 32 } else { 64 }
}

pub const fn leaf_order<T: Scalar>() -> usize {
    leaf_order_of(size_of::<T>())
}
