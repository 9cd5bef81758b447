//! Cholesky factorizations and triangular solves in one launch, whose blocks take the squares of the result in turn.

use std::ffi::c_int;
use std::ptr::null_mut;

use tileblas_handles::{Cuda, DType};

use super::kernels;
use super::launch::{Argument, Function, fill_bytes};
use super::operand::{Forward, Operand};
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::require;

/// As in the kernel, which computes in `W`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Sweep<T, W> {
    l: Operand<T>,
    x: Operand<T>,
    counters: *mut u32,
    statuses: *mut c_int,
    sizes: [c_int; 3],
    flags: [c_int; 2],
    alpha: W,
}

/// Solves for each of `count` items.
///
/// # Safety
///
/// The operands have that many items, which may be read and written.
pub unsafe fn solve<T: Scalar>(system: Forward<T>, alpha: T, count: usize, ctx: &ExecutionContext<Cuda>) -> Attempt {
    // SAFETY: the caller's promise.
    unsafe { run(system, alpha, count, None, ctx) }
}

/// Factors the `count` items of order `n`, and leaves a LAPACK `info` for each.
///
/// # Safety
///
/// The operand and `statuses` have that many items, which may be written.
pub unsafe fn factor<T: Scalar>(
    uplo: Uplo,
    a: Operand<T>,
    (n, count): (usize, usize),
    statuses: *mut c_int,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    // If `Aᵀ = L·Lᴴ`, then `A = Uᴴ·U` with `U = Lᵀ`.
    let a = a.transposed_if(uplo == Uplo::Upper);
    // SAFETY: the caller's promise.
    unsafe {
        run(Forward { l: a, x: a, order: n, sides: n, conjugate: 1, unit: 0 }, T::one(), count, Some(statuses), ctx)
    }
}

/// Where the matrix units for `f64` are as fast as arithmetic in `f32`, they serve for that too.
fn is_widened<T: Scalar>(ctx: &ExecutionContext<Cuda>) -> bool {
    T::DTYPE == DType::F32 && ctx.queue().gpu().compute_capability() == (9, 0)
}

pub fn load<T: Scalar>(factors: bool, has_many: bool, ctx: &ExecutionContext<Cuda>) -> Attempt<Function> {
    use kernels::*;
    let index = 2 * usize::from(factors) + usize::from(has_many);
    match is_widened::<T>(ctx) {
        true => [&WIDE_SOLVE, &WIDE_SOLVE_MANY, &WIDE_FACTOR, &WIDE_FACTOR_MANY][index].load::<f64>(ctx),
        false => [&SOLVE_SQUARES, &SOLVE_MANY_SQUARES, &FACTOR_SQUARES, &FACTOR_MANY_SQUARES][index].load::<T>(ctx),
    }
}

unsafe fn run<T: Scalar>(
    system: Forward<T>,
    alpha: T,
    count: usize,
    statuses: Option<*mut c_int>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    /// About the blocks that fill a GPU at the lower occupancy.
    const MANY: usize = 264;
    let (Forward { l, x, order, sides, conjugate, unit }, leaf) = (system, kernels::leaf_order::<T>());
    let (down, across) = (sides.div_ceil(leaf), order.div_ceil(leaf));
    require((down * across).saturating_mul(count) <= c_int::MAX as usize, "counts squares in 32 bits")?;
    // The blocks that an item keeps busy. More would only hold the GPU while they wait.
    let busy = if statuses.is_some() { down + down * down / 16 } else { down * (1 + across / 3) };
    let kernel = load::<T>(statuses.is_some(), down * count > MANY, ctx)?;
    let launch = |counters| {
        let (sizes, flags, statuses) =
            ([sides, order, count].map(int), [conjugate, unit], statuses.unwrap_or(null_mut()));
        let own = Sweep { l, x, counters, statuses, sizes, flags, alpha };
        let wide = Sweep { l, x, counters, statuses, sizes, flags, alpha: alpha.re().to_f64() };
        let sweep: &dyn Argument = if is_widened::<T>(ctx) { &wide } else { &own };
        // SAFETY: this is the kernel's parameter, and the caller vouches for the operands.
        unsafe { kernel.launch([busy * count, 1], [2 * leaf as u32, 1], &[sweep], ctx) }
    };
    if across == 1 {
        return Ok(launch(null_mut())?);
    }
    Ok(ctx.workspace::<u32, _>(1 + down * count, 1, |mut counters| {
        fill_bytes(0, &mut counters, ctx)?;
        launch(raw(&counters).0)
    })?)
}
