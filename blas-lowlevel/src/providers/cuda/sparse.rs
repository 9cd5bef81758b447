//! Sparse products with our kernels.

use std::ffi::c_int;

use tileblas_handles::{Cuda, DType};

use super::kernels;
use super::launch::Kernel;
use crate::IndexWidth;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::sparse::{Algorithm, SparseKernels, Weight};
use crate::sparse::CHUNK_ROWS;

/// As the kernels' struct.
#[derive(Clone, Copy)]
#[repr(C)]
struct Product<T> {
    indices: [u64; 2],
    values: *mut T,
    x: *mut T,
    y: *mut T,
    partial: *mut T,
    ldp: i64,
    ldx: c_int,
    ldy: c_int,
    k: c_int,
    width: c_int,
    block: c_int,
    is_wide: c_int,
    conjugate: c_int,
    weights: [Weight; 2],
    factors: [T; 2],
}

fn kernel_for(algorithm: Algorithm, block: usize) -> &'static Kernel {
    use kernels::*;
    match (algorithm, block) {
        (_, 1) => [&CSR_VECTOR, &CSR_ENTRIES, &CSR_COLUMNS][algorithm as usize],
        (Algorithm::Vector, _) => &BSR_VECTOR,
        (Algorithm::Columns, _) => &BSR_COLUMNS,
        _ if block.is_multiple_of(4) => &BSR_ENTRIES_4,
        _ if block.is_multiple_of(3) => &BSR_ENTRIES_3,
        _ if block.is_multiple_of(2) => &BSR_ENTRIES_2,
        _ => &BSR_ENTRIES_1,
    }
}

// SAFETY: the kernels are given their parameters, in the context's stream. They stay within the views and the workspace,
// since the pattern's indices are in range and its chunks are made for them.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for SparseKernels {
    fn spmm(
        &self,
        conjugate: bool,
        alpha: T,
        a: SparseRef<T, Cuda>,
        x: View<T, Cuda>,
        beta: T,
        y: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (algorithm, pattern, n) = (self.algorithm(a, y.cols()), a.pattern, x.rows());
        let has_units = T::DTYPE == DType::F64 && ctx.queue().gpu().compute_capability() >= (9, 0);
        let (multiply, threads) =
            match has_units && algorithm == Algorithm::Entries && pattern.block().is_multiple_of(8) {
                true => (kernels::BSR_ENTRIES_8.load::<T>(ctx)?, CHUNK_ROWS as u32 / 2),
                false => (kernel_for(algorithm, pattern.block()).load::<T>(ctx)?, CHUNK_ROWS as u32),
            };
        let (add_pieces, pack_rows) = (kernels::ADD_PIECES.load::<T>(ctx)?, kernels::PACK_ROWS.load::<T>(ctx)?);
        // The dense columns in a launch. A packed row fills a cache line; the others have to stay in the cache together.
        let at_once = match algorithm {
            Algorithm::Vector => 1,
            Algorithm::Entries => y.cols().min(32),
            Algorithm::Columns => y.cols().next_power_of_two().min(16),
        };
        let (chunks, long_rows, sums) =
            (pattern.chunks.view(), pattern.long_rows.view(), pattern.pieces * pattern.block());
        let packed_len = if algorithm == Algorithm::Columns { n * at_once } else { 0 };
        let mut groups = x.col_chunks(at_once).zip(y.col_chunks(at_once));
        let mut run = |packed: *mut T| {
            groups.try_for_each(|(x, y)| {
                let (k, (mut x, mut ldx), (y, ldy)) = (int(x.cols()), raw(&x), raw(&y));
                if algorithm == Algorithm::Columns {
                    unsafe {
                        pack_rows.launch(
                            [n.div_ceil(128), 1],
                            [256, 1],
                            &[&int(n), &k, &int(at_once), &x, &ldx, &packed],
                            ctx,
                        )
                    }?;
                    (x, ldx) = (packed, int(at_once));
                }
                let product = Product {
                    indices: pattern.addresses(),
                    values: raw(&a.values).0,
                    x,
                    y,
                    partial: packed.wrapping_add(packed_len),
                    ldp: sums as i64,
                    ldx,
                    ldy,
                    k,
                    width: int(at_once),
                    block: int(pattern.block()),
                    is_wide: (pattern.width() == IndexWidth::I64).into(),
                    conjugate: conjugate.into(),
                    weights: [self.weight(alpha), self.weight(beta)],
                    factors: [alpha, beta],
                };
                unsafe { multiply.launch([chunks.rows(), 1], [threads, 1], &[&product, &raw(&chunks).0], ctx) }?;
                if long_rows.is_empty() {
                    return Ok(());
                }
                unsafe { add_pieces.launch([long_rows.rows(), 1], [32, 4], &[&product, &raw(&long_rows).0], ctx) }
            })
        };
        Ok(match packed_len + sums * at_once {
            0 => run(std::ptr::null_mut()),
            len => ctx.workspace::<T, _>(len, 1, |scratch| run(raw(&scratch).0)),
        }?)
    }
}
