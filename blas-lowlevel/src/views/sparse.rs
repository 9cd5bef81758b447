//! Products of a sparse matrix with dense ones. The transposed modes are these on a stored transpose.

use tileblas_handles::Operand;

use super::lascl;
use crate::choice::dispatch;
use crate::prelude::*;
use crate::providers::{changing_column, reading_column};

/// `Y ← alpha·A·X + beta·Y`, or the same with `conj(A)`.
///
/// `A` has this `shape`. It is asked for only once the arguments are checked and it is known to be needed.
pub fn spmm<'a, T: Scalar, B: Backend>(
    conjugate: bool,
    alpha: T,
    (shape, a): ((usize, usize), impl FnOnce() -> Result<SparseRef<'a, T, B>>),
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    multiply(Routine::Spmm, conjugate, alpha, (shape, a), x, beta, y, ctx)
}

/// The same for vectors, each a row or a column.
pub fn spmv<'a, T: Scalar, B: Backend>(
    conjugate: bool,
    alpha: T,
    ((m, n), a): ((usize, usize), impl FnOnce() -> Result<SparseRef<'a, T, B>>),
    x: View<T, B>,
    beta: T,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Spmv;
    let ((x, _), (y, _)) = (routine.vector("x", x, Some(n))?, routine.vector("y", y, Some(m))?);
    if m == 0 || n == 0 || alpha.is_zero() {
        return lascl(Part::Full, beta, y, ctx);
    }
    reading_column(x, ctx, |x| {
        changing_column(y, ctx, |y| multiply(routine, conjugate, alpha, ((m, n), a), x, beta, y, ctx))
    })
}

fn multiply<'a, T: Scalar, B: Backend>(
    routine: Routine,
    conjugate: bool,
    alpha: T,
    ((m, n), a): ((usize, usize), impl FnOnce() -> Result<SparseRef<'a, T, B>>),
    x: View<T, B>,
    beta: T,
    mut y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (of_x, of_y) = (routine.shaped("x", &x, (n, x.cols()))?, routine.shaped("y", &y, (m, x.cols()))?);
    let a = (!y.is_empty() && !alpha.is_zero()).then(a).transpose()?;
    let Some(a) = a.filter(|a| a.pattern.blocks() > 0) else { return lascl(Part::Full, beta, y, ctx) };
    let (pattern, entries) = (a.pattern, a.pattern.entries());
    if (pattern.shape(), a.values.shape()) != ((m, n), (entries, 1)) {
        return Err(routine.invalid("a", format_args!("must be {m}x{n}, with its values as a column of {entries}")));
    }
    let [starts, columns, chunks, long_rows] = pattern.operands("a");
    let operands: [Operand<B>; _] = [starts, columns, chunks, long_rows, a.values.operand("a"), of_x, of_y];
    let call = Call::new::<T>(routine, y.shape()).depth(entries.div_ceil(m));
    dispatch(Call { locality: Some(pattern.locality()), block: pattern.block(), ..call }, &operands, ctx, |provider| {
        provider.spmm(conjugate && T::IS_COMPLEX, alpha, a, x, beta, y.reborrow(), ctx)
    })
}
