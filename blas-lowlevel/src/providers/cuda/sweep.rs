//! Cholesky factorizations and triangular solves in one launch, whose blocks take the squares of the result in turn.

use std::ffi::c_int;
use std::ptr::null_mut;

use tileblas_handles::Cuda;

use super::kernels;
use super::launch::{Kernel, fill_bytes};
use super::operand::{Forward, Operand};
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::require;

/// As in the kernel.
#[derive(Clone, Copy)]
#[repr(C)]
struct Sweep<T> {
    l: Operand<T>,
    x: Operand<T>,
    counters: *mut u32,
    statuses: *mut c_int,
    m: c_int,
    n: c_int,
    count: c_int,
    conjugate: c_int,
    unit: c_int,
    alpha: T,
}

/// Solves for each of `count` items.
///
/// # Safety
///
/// The operands have that many items, which may be read and written.
pub unsafe fn solve<T: Scalar>(system: Forward<T>, alpha: T, count: usize, ctx: &ExecutionContext<Cuda>) -> Attempt {
    // SAFETY: the caller's promise. Each row of squares is a chain, whose later links can start early.
    unsafe {
        run(
            &kernels::SOLVE_SQUARES,
            system,
            alpha,
            count,
            null_mut(),
            |down, across| down * (1 + across / super::knob("SD", 3)),
            ctx,
        )
    }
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
    let system = Forward { l: a, x: a, order: n, sides: n, conjugate: 1, unit: 0 };
    // SAFETY: the caller's promise.
    unsafe {
        run(
            &kernels::FACTOR_SQUARES,
            system,
            T::one(),
            count,
            statuses,
            |down, _| down + down * down / super::knob("FD", 8),
            ctx,
        )
    }
}

/// `busy` gives the blocks that an item of so many squares down and across keeps busy. More would only hold the GPU while
/// they wait.
unsafe fn run<T: Scalar>(
    kernel: &Kernel,
    Forward { l, x, order, sides, conjugate, unit }: Forward<T>,
    alpha: T,
    count: usize,
    statuses: *mut c_int,
    busy: fn(usize, usize) -> usize,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (kernel, leaf) = (kernel.load::<T>(ctx)?, kernels::leaf_order::<T>());
    let (down, across) = (sides.div_ceil(leaf), order.div_ceil(leaf));
    require((down * across).saturating_mul(count) <= c_int::MAX as usize, "counts squares in 32 bits")?;
    let (m, n, blocks, threads) = (int(sides), int(order), busy(down, across) * count, 2 * leaf as u32);
    let launch = |counters| {
        let sweep = Sweep { l, x, counters, statuses, m, n, count: int(count), conjugate, unit, alpha };
        // SAFETY: this is the kernel's parameter, and the caller vouches for the operands.
        unsafe { kernel.launch([blocks.min(super::knob("SB", 1 << 30)), 1], [threads, 1], &[&sweep], ctx) }
    };
    if across == 1 {
        return Ok(launch(null_mut())?);
    }
    Ok(ctx.workspace::<u32, _>(1 + down * count, 1, |mut counters| {
        fill_bytes(0, &mut counters, ctx)?;
        launch(raw(&counters).0)
    })?)
}
