//! Views as the host kernels take them. Strides absorb the flags, so each kernel needs only one case.

use tileblas_handles::{Cpu, PerScalar, ScalarFamily};
use tileblas_host_kernels::faer::{Conj, MatMut, MatRef};
use tileblas_host_kernels::{C32, C64, F32, F64, Factor, Kernels};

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
pub fn matrix_mut<'a, T: Scalar>(mut a: ViewMut<'a, T, Cpu>) -> MatMut<'a, T> {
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

/// Any `op(A)·B` or `B·op(A)` with a triangular `A`, restated as a lower triangle on the left.
pub fn as_left_lower<'a, T: Scalar>(
    side: Side,
    uplo: Uplo,
    op: Op,
    a: View<'a, T, Cpu>,
    b: ViewMut<'a, T, Cpu>,
) -> (Factor<'a, T>, MatMut<'a, T>) {
    let (a, conj) = factor(op, a);
    let (a, b, uplo) = match side {
        Side::Left => (a, matrix_mut(b), uplo.after(op)),
        Side::Right => (a.transpose(), matrix_mut(b).transpose_mut(), uplo.after(op).after(Op::Trans)),
    };
    if uplo == Uplo::Lower { ((a, conj), b) } else { ((a.reverse_rows_and_cols(), conj), b.reverse_rows_mut()) }
}

/// Lends `body` `len` values of the context's workspace.
pub fn with_scratch<T: Scalar, R>(
    len: usize,
    ctx: &ExecutionContext<Cpu>,
    body: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    ctx.workspace(len, 1, |mut scratch| body(scratch.col_as_mut_slice(0)))
}
