//! Triangular solves with our kernels. Strides turn every side, triangle and transposition into one case.

use std::ffi::c_int;

use tileblas_handles::Cuda;
use tileblas_handles::cuda::VendorStatus;
use tileblas_handles::cuda::cudarc::driver::sys::cuMemsetD8Async;

use super::kernels;
use super::launch::Argument;
use crate::prelude::*;
use crate::providers::composed::solve_in_halves;
use crate::providers::gpu::binding::{int, raw};

/// A lower triangle on the left, and the entries of a right-hand side. An upper one is walked backwards.
struct Forward<T> {
    a: *mut T,
    a_row: i64,
    a_col: i64,
    b: *mut T,
    b_entry: i64,
    conjugate: c_int,
    unit: c_int,
}

impl<T: Scalar> Forward<T> {
    fn new(side: Side, uplo: Uplo, op: Op, diag: Diag, a: View<T, Cuda>, b: *mut T, b_entry: usize) -> Self {
        let (is_transposed, lda) = ((op == Op::NoTrans) == (side == Side::Right), a.ld() as i64);
        let (last, sign) = if (uplo == Uplo::Lower) == is_transposed { (a.rows() - 1, -1) } else { (0, 1) };
        Self {
            a: raw(&a).0.wrapping_add(last * (a.ld() + 1)),
            a_row: sign * if is_transposed { lda } else { 1 },
            a_col: sign * if is_transposed { 1 } else { lda },
            b: b.wrapping_add(last * b_entry),
            b_entry: sign * b_entry as i64,
            conjugate: (op == Op::ConjTrans).into(),
            unit: (diag == Diag::Unit).into(),
        }
    }
}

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
    const THREADS: usize = 64;
    let (n, leaf, sides) = (a.rows(), kernels::leaf_order::<T>(), side.opposite().order(b.shape()));
    if sides == 1 && alpha.is_one() {
        return solve_vector(side, uplo, op, diag, a, b.into_row().expect("it is one side"), ctx);
    }
    let kernel = kernels::SOLVE_LEAF.load::<T>(ctx)?;
    if n > leaf {
        return Ok(solve_in_halves(side, uplo, op, diag, alpha, a, b, (n / 2).next_multiple_of(leaf), ctx)?);
    }
    let (b_entry, b_side) = if side == Side::Left { (1, b.ld() as i64) } else { (b.ld(), 1) };
    let Forward { a, a_row, a_col, b, b_entry, conjugate, unit } =
        Forward::new(side, uplo, op, diag, a, raw(&b).0, b_entry);
    let (n, count) = (int(n), int(sides));
    let arguments: [&dyn Argument; _] =
        [&n, &count, &conjugate, &unit, &alpha, &a, &a_row, &a_col, &b, &b_entry, &b_side];
    // SAFETY: these are the kernel's parameters, and the strides reach just the elements of the two views.
    Ok(unsafe { kernel.launch([sides.div_ceil(THREADS), 1], [THREADS as u32, 1], &arguments, ctx) }?)
}

/// `x` is a row.
pub fn solve_vector<T: Scalar>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: View<T, Cuda>,
    x: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (kernel, n) = (kernels::SOLVE_VECTOR.load::<T>(ctx)?, a.rows());
    let Forward { a, a_row, a_col, b, b_entry, conjugate, unit } =
        Forward::new(side, uplo, op, diag, a, raw(&x).0, x.ld());
    Ok(ctx.workspace::<T, _>(n + 1, 1, |mailbox| {
        let (order, solved, ticket) = (int(n), raw(&mailbox).0, raw(&mailbox).0.wrapping_add(n));
        let arguments: [&dyn Argument; _] =
            [&order, &conjugate, &unit, &a, &a_row, &a_col, &b, &b_entry, &solved, &ticket];
        // SAFETY: the workspace is filled as the kernel needs it. These are its parameters, and the strides reach just the
        // elements of the two views.
        unsafe {
            cuMemsetD8Async(mailbox.as_ptr().address(), 0xff, (n + 1) * size_of::<T>(), ctx.queue().stream()?)
                .check("cuMemsetD8Async")?;
            kernel.launch([n.div_ceil(64), 1], [256, 1], &arguments, ctx)
        }
    })?)
}
