//! Products of a sparse matrix with dense ones. The transposed modes are these on a stored transpose.

use tileblas_handles::Operand;

use super::lascl;
use crate::choice::dispatch;
use crate::prelude::*;
use crate::providers::{changing_column, reading_column};

/// `Y ← alpha·A·X + beta·Y`, or the same with `conj(A)`.
pub fn spmm<T: Scalar, B: Backend>(
    conjugate: bool,
    alpha: T,
    a: SparseRef<T, B>,
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    multiply(Routine::Spmm, conjugate, alpha, a, x, beta, y, ctx)
}

/// The same for vectors, each a row or a column.
pub fn spmv<T: Scalar, B: Backend>(
    conjugate: bool,
    alpha: T,
    a: SparseRef<T, B>,
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (routine, (m, n)) = (Routine::Spmv, a.pattern.shape());
    let ((x, _), (y, _)) = (routine.vector("x", x, Some(n))?, routine.vector("y", y, Some(m))?);
    if m == 0 || n == 0 {
        return lascl(Part::Full, beta, y, ctx);
    }
    reading_column(x, ctx, |x| changing_column(y, ctx, |y| multiply(routine, conjugate, alpha, a, x, beta, y, ctx)))
}

fn multiply<T: Scalar, B: Backend>(
    routine: Routine,
    conjugate: bool,
    alpha: T,
    a: SparseRef<T, B>,
    x: View<T, B>,
    beta: T,
    mut y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let ((m, n), entries) = (a.pattern.shape(), a.pattern.entries());
    if a.values.shape() != (entries, 1) {
        return Err(routine.invalid("a", format_args!("must have its values as a column of {entries}")));
    }
    let [starts, columns, chunks, long_rows] = a.pattern.operands("a");
    let (of_x, of_y) = (routine.shaped("x", &x, (n, x.cols()))?, routine.shaped("y", &y, (m, x.cols()))?);
    let operands: [Operand<B>; _] = [starts, columns, chunks, long_rows, a.values.operand("a"), of_x, of_y];
    if entries == 0 || alpha.is_zero() {
        return lascl(Part::Full, beta, y, ctx);
    }
    let call =
        Call { locality: Some(a.pattern.locality()), ..Call::new::<T>(routine, y.shape()).depth(entries.div_ceil(m)) };
    dispatch(call, &operands, ctx, |provider| {
        provider.spmm(conjugate && T::IS_COMPLEX, alpha, a, x, beta, y.reborrow(), ctx)
    })
}
