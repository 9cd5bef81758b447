//! The routines on batches. An input has as many items as the output, or one that serves them all.

use tileblas_handles::{Access, BatchView, HostRef, Operand};

use crate::choice::dispatch;
use crate::prelude::*;

impl Routine {
    /// Checks that the argument has `count` items of this shape, or is an input with one, and declares it as an operand.
    fn batch<'a, T: Scalar, B: Backend, A: Access>(
        self,
        name: &'static str,
        batch: &BatchView<'a, T, B, A>,
        shape: (usize, usize),
        count: usize,
    ) -> Result<Operand<'a, B>> {
        let ((rows, cols), found) = (batch.shape(), batch.count());
        if (rows, cols) != shape {
            return Err(
                self.invalid(name, format_args!("has items of {rows}x{cols}, and must have {}x{}", shape.0, shape.1))
            );
        }
        if found != count && found != 1 {
            return Err(self.invalid(name, format_args!("has {found} items, and the output has {count}")));
        }
        self.any_shape(name, batch.storage())
    }

    /// A column with an entry for each item. Items without an element cannot fail, and get to no provider.
    fn statuses<'a, B: Backend>(
        self,
        statuses: &mut ViewMut<'a, i32, B>,
        (n, count): (usize, usize),
        ctx: &ExecutionContext<B>,
    ) -> Result<Operand<'a, B>> {
        let operand = self.shaped("statuses", statuses, (count, 1))?;
        if n == 0 {
            let zeros = [0; 1024];
            for mut part in statuses.reborrow().row_chunks(zeros.len()) {
                part.upload(HostRef::col_major(part.rows(), 1, &zeros[..part.rows()])?, ctx)?;
            }
        }
        Ok(operand)
    }
}

/// A batch without items is an empty operand.
fn call<T: Scalar, B: Backend>(routine: Routine, output: &BatchMut<T, B>) -> Call {
    Call::new::<T>(routine, if output.count() == 0 { (0, 0) } else { output.shape() })
}

/// `Cᵢ ← alpha·op(Aᵢ)·op(Bᵢ) + beta·Cᵢ`
pub fn gemm_batched<T: Scalar, B: Backend>(
    op_a: Op,
    op_b: Op,
    alpha: T,
    a: BatchRef<T, B>,
    b: BatchRef<T, B>,
    beta: T,
    mut c: BatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, count) = (Routine::GemmBatched, c.count());
    let ((m, k), n) = (op_a.shape(a.shape()), op_b.shape(b.shape()).1);
    let operands = [
        routine.batch("a", &a, a.shape(), count)?,
        routine.batch("b", &b, op_b.shape((k, n)), count)?,
        routine.batch("c", &c, (m, n), count)?,
    ];
    dispatch(call(routine, &c).depth(k), &operands, ctx, |provider| {
        provider.gemm_batched(op_a.for_scalar::<T>(), op_b.for_scalar::<T>(), alpha, a, b, beta, c.reborrow(), ctx)
    })
}

/// `Bᵢ ← alpha·op(Aᵢ)⁻¹·Bᵢ` or `Bᵢ ← alpha·Bᵢ·op(Aᵢ)⁻¹`
pub fn trsm_batched<T: Scalar, B: Backend>(
    side: Side,
    uplo: Uplo,
    op: Op,
    diag: Diag,
    alpha: T,
    a: BatchRef<T, B>,
    mut b: BatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, order, count) = (Routine::TrsmBatched, side.order(b.shape()), b.count());
    let operands = [routine.batch("a", &a, (order, order), count)?, routine.batch("b", &b, b.shape(), count)?];
    dispatch(call(routine, &b).side(side).uplo(uplo), &operands, ctx, |provider| {
        provider.trsm_batched(side, uplo, op.for_scalar::<T>(), diag, alpha, a, b.reborrow(), ctx)
    })
}

/// The Cholesky factorization of each item. Its status is 0, or the place of its first bad pivot, counted from 1.
pub fn potrf_batched<T: Scalar, B: Backend>(
    uplo: Uplo,
    mut a: BatchMut<T, B>,
    mut statuses: ViewMut<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, n, count) = (Routine::PotrfBatched, a.shape().0, a.count());
    let operands = [routine.batch("a", &a, (n, n), count)?, routine.statuses(&mut statuses, (n, count), ctx)?];
    dispatch(call(routine, &a).uplo(uplo), &operands, ctx, |provider| {
        provider.potrf_batched(uplo, a.reborrow(), statuses.reborrow(), ctx)
    })
}

/// The LU factorization of each square item. Its status is −1 if the factor is not finite, else the place of its first
/// zero pivot, counted from 1, else 0.
pub fn getrf_batched<T: Scalar, B: Backend>(
    mut a: BatchMut<T, B>,
    mut pivots: BatchPivotsMut<B>,
    mut statuses: ViewMut<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, n, count) = (Routine::GetrfBatched, a.shape().0, a.count());
    let operands = [
        routine.batch("a", &a, (n, n), count)?,
        pivots.operand(routine, (n, count))?,
        routine.statuses(&mut statuses, (n, count), ctx)?,
    ];
    dispatch(call(routine, &a), &operands, ctx, |provider| {
        provider.getrf_batched(a.reborrow(), pivots.reborrow(), statuses.reborrow(), ctx)
    })
}

/// `Bᵢ ← op(Aᵢ)⁻¹·Bᵢ`, from LU factors.
pub fn getrs_batched<T: Scalar, B: Backend>(
    op: Op,
    a: BatchRef<T, B>,
    pivots: BatchPivotsRef<B>,
    mut b: BatchMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, n, count) = (Routine::GetrsBatched, a.shape().0, b.count());
    let operands = [
        routine.batch("a", &a, (n, n), count)?,
        pivots.operand(routine, (n, a.count()))?,
        routine.batch("b", &b, (n, b.shape().1), count)?,
    ];
    dispatch(call(routine, &b).depth(n), &operands, ctx, |provider| {
        provider.getrs_batched(op.for_scalar::<T>(), a, pivots, b.reborrow(), ctx)
    })
}
