//! An `f32` product as three products of halves: `A·B ≈ Aₗ·Bₕ + Aₕ·Bₗ + Aₕ·Bₕ`.
//!
//! The matrix units truncate their sums, which on data of one sign adds up. So the sums are cut, the small products of
//! each cut go first, and the cuts are added with rounding.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::kernels;
use super::launch::{Argument, fill_bytes};
use super::matrix_units::Arithmetic;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::{require, unless_out_of_memory};
use crate::views;

/// As in the kernels: the side of a block's square, the terms in a cut, the words of a `Line`, and the faults.
const SQUARE: usize = 64;
const CUT: usize = 384;
const LINE_WORDS: usize = 3;
const NOT_FINITE: i32 = 1;
const CLIPPED: i32 = 2;
const THIN: i32 = 4;

/// With a smaller dimension, splitting takes longer than it saves.
const LEAST_DIMENSION: usize = 512;

pub fn multiply(
    part: Part,
    (op_a, op_b): (Op, Op),
    alpha: f32,
    (a, b): (View<f32, Cuda>, View<f32, Cuda>),
    beta: f32,
    c: ViewMut<f32, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let ((m, n), k) = (c.shape(), op_a.shape(a.shape()).1);
    require(m.min(n).min(k) >= LEAST_DIMENSION, "is slower for a product this small")?;
    require(alpha.is_finite() && k < 1 << 29, "cannot represent this product")?;
    let unscale = kernels::UNSCALE.load::<f32>(ctx)?;
    let depth = 3 * k.next_multiple_of(SQUARE);
    let attempt = ctx.workspace::<u32, _>(LINE_WORDS * (m + n), 1, |mut lines| {
        fill_bytes(0, &mut lines, ctx)?;
        let ((a_rows, a_cols), (b_rows, b_cols)) = (op_a.shape((m, depth)), op_b.shape((depth, n)));
        ctx.workspace::<u16, _>(a_rows, a_cols, |mut a_halves| {
            ctx.workspace::<u16, _>(b_rows, b_cols, |mut b_halves| {
                let [mut rows, mut cols] = lines.reborrow().split_rows(LINE_WORDS * m);
                split(op_a == Op::NoTrans, a, &mut rows, 0, &mut a_halves, ctx)?;
                split(op_b != Op::NoTrans, b, &mut cols, 1, &mut b_halves, ctx)?;
                let (rows, cols) = (raw(&rows).0, raw(&cols).0);
                if let Err(refusal) = judge(lines.as_view(), k, ctx) {
                    return Ok(Err(refusal));
                }
                ctx.workspace::<f32, _>(m, n, |mut sums| {
                    for first in (0..depth).step_by(3 * CUT) {
                        let terms = first..depth.min(first + 3 * CUT);
                        let halves = (
                            op_a.slice(a_halves.as_view(), .., terms.clone()),
                            op_b.slice(b_halves.as_view(), terms, ..),
                        );
                        let earlier = if first == 0 { 0.0 } else { 1.0 };
                        Arithmetic::HALVES
                            .multiply((op_a, op_b), 1.0, halves, earlier, sums.reborrow(), ctx)
                            .map_err(Refusal::into_error)?;
                    }
                    let (grid, (sums, lds), (c, ldc)) = ([m.div_ceil(256), n.div_ceil(8)], raw(&sums), raw(&c));
                    let arguments: [&dyn Argument; _] =
                        [&(part as c_int), &int(m), &int(n), &alpha, &sums, &lds, &rows, &cols, &beta, &c, &ldc];
                    // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
                    unsafe { unscale.launch(grid, [256, 1], &arguments, ctx) }.map(Ok)
                })
            })
        })
    });
    unless_out_of_memory(attempt)
}

/// Fills `lines`, which come as zeros, and `halves`. Of each cut's three parts, the one at place `low` has the low halves.
fn split(
    lines_are_rows: bool,
    a: View<f32, Cuda>,
    lines: &mut ViewMut<u32, Cuda>,
    low: c_int,
    halves: &mut ViewMut<u16, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Result<()> {
    let [measure, split] = [&kernels::MEASURE_LINES, &kernels::SPLIT_LINES]
        .map(|kernel| kernel.load::<f32>(ctx).map_err(Refusal::into_error));
    let (grid, (first, lda), (halves, ldh)) =
        ([a.rows(), a.cols()].map(|len| len.div_ceil(SQUARE)), raw(&a), raw(halves));
    let arguments: [&dyn Argument; _] = [
        &c_int::from(lines_are_rows),
        &int(a.rows()),
        &int(a.cols()),
        &first,
        &lda,
        &raw(lines).0,
        &low,
        &halves,
        &ldh,
    ];
    // SAFETY: these are the kernels' parameters, and the caller has made room for each line and for its halves.
    unsafe {
        measure?.launch(grid, [32, 8], &arguments[..6], ctx)?;
        split?.launch(grid, [32, 8], &arguments, ctx)
    }
}

/// Declines unless the halves hold the digits that matter. It waits.
///
/// Entries far under the largest of their line are clipped. That is harmless if most entries of every line are large: each
/// sum then has many terms that outweigh the loss.
fn judge(lines: View<u32, Cuda>, depth: usize, ctx: &ExecutionContext<Cuda>) -> Attempt {
    let (kernel, count) = (kernels::JUDGE_LINES.load::<f32>(ctx)?, lines.rows() / LINE_WORDS);
    let faults = ctx.deferred(|ctx| {
        views::read_back::<i32, _>(ctx, |mut faults| {
            fill_bytes(0, &mut faults, ctx)?;
            // SAFETY: these are the kernel's parameters.
            unsafe {
                kernel.launch(
                    [count.div_ceil(256), 1],
                    [256, 1],
                    &[&int(count), &int(depth), &raw(&lines).0, &raw(&faults).0],
                    ctx,
                )
            }
        })
    })?;
    require(faults & NOT_FINITE == 0, "leaves NaN and infinities to the native product")?;
    require(faults & (CLIPPED | THIN) != CLIPPED | THIN, "cannot represent the range within a row or a column")
}
