//! Views as the host kernels take them. Strides absorb the flags, so each kernel needs only one case.

use tileblas_handles::{Cpu, Element, PerScalar, ScalarFamily};
use tileblas_host_kernels::faer::{Conj, MatMut, MatRef};
use tileblas_host_kernels::{C32, C64, F32, F64, Factor, Kernels, STRIP_BYTES};

use super::parallel::Team;
use crate::prelude::*;

#[inline]
pub fn kernels<T: Scalar>() -> &'static Kernels<T> {
    struct Tables;
    impl ScalarFamily for Tables {
        type Of<T: Scalar> = &'static Kernels<T>;
    }
    static TABLES: PerScalar<Tables> = PerScalar(&F32, &F64, &C32, &C64);
    T::select(&TABLES)
}

#[inline]
pub fn matrix<'a, T: Scalar>(a: View<'a, T, Cpu>) -> MatRef<'a, T> {
    // SAFETY: the same block, for the same lifetime. Providers get no empty view, so the pointer is a real one.
    unsafe { MatRef::from_raw_parts(a.as_ptr().raw(), a.rows(), a.cols(), 1, a.ld() as isize) }
}

#[inline]
pub fn matrix_mut<'a, T: Element>(mut a: ViewMut<'a, T, Cpu>) -> MatMut<'a, T> {
    // SAFETY: as above, and the view is consumed.
    unsafe { MatMut::from_raw_parts_mut(a.as_mut_ptr().raw(), a.rows(), a.cols(), 1, a.ld() as isize) }
}

/// `op(a)`
#[inline]
pub fn factor<'a, T: Scalar>(op: Op, a: View<'a, T, Cpu>) -> Factor<'a, T> {
    match op {
        Op::NoTrans => (matrix(a), Conj::No),
        Op::Trans => (matrix(a).transpose(), Conj::No),
        Op::ConjTrans => (matrix(a).transpose(), Conj::Yes),
    }
}

/// `a`, transposed if need be so that the named triangle is the lower one.
pub fn as_lower<'a, T: Scalar>(uplo: Uplo, a: ViewMut<'a, T, Cpu>) -> MatMut<'a, T> {
    if uplo == Uplo::Lower { matrix_mut(a) } else { matrix_mut(a).transpose_mut() }
}

/// Whether `op(A)`, transposed once more if it is on the right, is upper triangular.
pub fn acts_as_upper(side: Side, uplo: Uplo, op: Op) -> bool {
    (uplo.after(op) == Uplo::Upper) == (side == Side::Left)
}

/// Any `op(A)·B` or `B·op(A)` with a triangular `A` can be restated with a lower triangle on the left. This is that
/// triangle.
pub fn left_lower_triangle<'a, T: Scalar>(side: Side, uplo: Uplo, op: Op, a: View<'a, T, Cpu>) -> Factor<'a, T> {
    let (a, conj) = factor(op, a);
    let a = if side == Side::Left { a } else { a.transpose() };
    (if acts_as_upper(side, uplo, op) { a.reverse_rows_and_cols() } else { a }, conj)
}

/// The multiply-adds of a product or a solve with a triangle and all of `b`.
pub fn work_on_sides<T: Scalar>(order: usize, b: &ViewMut<T, Cpu>) -> usize {
    (b.rows() * b.cols()).saturating_mul(order) / 2
}

/// The `B` that goes with [`left_lower_triangle`], whose rows are reversed where that triangle [`acts_as_upper`].
pub fn sides_as_columns<'a, T: Scalar>(side: Side, is_reversed: bool, b: ViewMut<'a, T, Cpu>) -> MatMut<'a, T> {
    let b = if side == Side::Left { matrix_mut(b) } else { matrix_mut(b).transpose_mut() };
    if is_reversed { b.reverse_rows_mut() } else { b }
}

/// Blocks of its columns, `per_thread` to a thread, each with the index of its first.
pub fn right_hand_sides<'a, T: Scalar>(
    side: Side,
    is_reversed: bool,
    b: ViewMut<'a, T, Cpu>,
    team: Team,
    per_thread: usize,
) -> impl Iterator<Item = (usize, MatMut<'a, T>)> + Send + use<'a, T> {
    let b = sides_as_columns(side, is_reversed, b);
    let (count, mut rest) = (b.ncols(), Some(b));
    let width = team.piece_len(count, per_thread, STRIP_BYTES / size_of::<T>());
    (0..count).step_by(width).filter_map(move |left| {
        let (block, after) = rest.take()?.split_at_col_mut(width.min(count - left));
        rest = Some(after);
        Some((left, block))
    })
}

/// Lends `body` `len` values of the context's workspace.
pub fn with_scratch<T: Scalar, R>(
    len: usize,
    ctx: &ExecutionContext<Cpu>,
    body: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    ctx.workspace(len, 1, |mut scratch| body(scratch.col_as_mut_slice(0)))
}
