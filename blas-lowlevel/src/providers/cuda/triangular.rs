//! Triangular solves with our kernels.

use tileblas_handles::Cuda;

use super::launch::{Argument, fill_bytes};
use super::operand::{Forward, Operand};
use super::{kernels, sweep};
use crate::prelude::*;
use crate::providers::composed::solve_in_halves;
use crate::providers::gpu::binding::{int, raw};

pub fn solve<T: Scalar>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: View<T, Cuda>,
    b: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let system = Forward::new(side, uplo, op, diag, Operand::of(&a), Operand::of(&b), b.shape());
    let (n, leaf) = (system.order, kernels::leaf_order::<T>());
    if system.sides == 1 && alpha.is_one() {
        return solve_one_side(system, ctx);
    }
    sweep::load::<T>(false, false, ctx)?;
    // cuBLAS multiplies faster than the kernel, once the halves are large enough to fill the GPU.
    if n > 4 * leaf && n * system.sides > leaf * leaf * 1024 {
        return Ok(solve_in_halves(side, uplo, op, diag, alpha, a, b, (n / 2).next_multiple_of(2 * leaf), ctx)?);
    }
    // SAFETY: the operands are the two views.
    unsafe { sweep::solve(system, alpha, 1, ctx) }
}

/// `x` is a row.
pub fn solve_vector<T: Scalar>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: View<T, Cuda>,
    x: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let column = Operand::of(&x).transposed_if(true);
    solve_one_side(Forward::new(Side::Left, uplo, op, diag, Operand::of(&a), column, (x.cols(), 1)), ctx)
}

fn solve_one_side<T: Scalar>(system: Forward<T>, ctx: &ExecutionContext<Cuda>) -> Attempt {
    let (kernel, Forward { l, x, order: n, conjugate, unit, .. }) = (kernels::SOLVE_VECTOR.load::<T>(ctx)?, system);
    Ok(ctx.workspace::<T, _>(n + 1, 1, |mut mailbox| {
        fill_bytes(0xff, &mut mailbox, ctx)?;
        let (order, solved, ticket) = (int(n), raw(&mailbox).0, raw(&mailbox).0.wrapping_add(n));
        let [l_row, l_col, x_step] = [l.row, l.col, x.col].map(i64::from);
        let arguments: [&dyn Argument; _] =
            [&order, &conjugate, &unit, &l.first, &l_row, &l_col, &x.first, &x_step, &solved, &ticket];
        // SAFETY: the workspace is filled as the kernel needs it. These are its parameters, and the strides reach just the
        // elements of the callers' two views.
        unsafe { kernel.launch([n.div_ceil(64), 1], [256, 1], &arguments, ctx) }
    })?)
}
