//! The part of `native` that every backend shares: routines composed of other routines, on the same device.

mod batched;
mod cholesky;
mod elementwise;
mod householder;
mod lu;
mod range;
mod routines;
mod symmetric;
mod triangular;
mod vectors;

pub(crate) use cholesky::{factor_in_halves, on_lower_copy};
pub(crate) use householder::block_from_dots;
#[cfg(feature = "cuda")]
pub(crate) use householder::{factor_qr_in_halves, with_reflectors_then_block};
pub(crate) use lu::{Swap, factor_lu_in_halves, solve_by_lu};
pub(crate) use range::normalize;
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub(crate) use range::{guard_reflectors, scale_back};
#[cfg(feature = "cuda")]
pub(crate) use triangular::solve_in_halves;
pub(crate) use vectors::{changing_column, reading_column};
#[cfg(feature = "rocm")]
pub(crate) use {range::is_moderate, range::power_near, triangular::explicit, vectors::with_constant};

use crate::prelude::*;

/// See [`COMPOSED`].
#[derive(Clone, Copy, Debug)]
pub struct Composed;

/// Recursions and compositions for any backend, to be the last layer of its `native` provider.
pub const COMPOSED: Composed = Composed;

/// Where a recursion cuts a matrix of order `n`, unless it is a leaf.
fn halve<B: Backend>(routine: Routine, n: usize) -> Option<usize> {
    let leaf = B::leaf_order(routine).max(1);
    // Cuts on multiples of 48 keep the blocks aligned, and whole numbers of the host kernels' strips.
    let granule = if B::QUEUED { leaf } else { leaf.min(48) };
    (n > leaf).then(|| (n / 2).next_multiple_of(granule))
}

/// Runs the many calls of a recursion with one wake-up of the pool, if its `order² · count` steps are worth one.
pub(crate) fn on_pool_if_large<B: Backend>(
    order: usize,
    count: usize,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(&ExecutionContext<B>) -> Result<()> + Send,
) -> Result<()> {
    if order.saturating_mul(order).saturating_mul(count) < 1 << 23 { body(ctx) } else { ctx.on_pool(body) }
}

/// Lends `call` a copy of a part of an operand that a library would write where it may not.
#[cfg(any(feature = "blas", feature = "cuda", feature = "rocm"))]
pub(crate) fn with_copy<T: Scalar, B: Backend>(
    part: Part,
    a: View<T, B>,
    ctx: &ExecutionContext<B>,
    call: impl FnOnce(ViewMut<T, B>) -> Attempt,
) -> Attempt {
    ctx.workspace(a.rows(), a.cols(), |mut copy| {
        crate::views::lacpy(part, a, copy.reborrow(), ctx)?;
        Ok(call(copy))
    })?
}
