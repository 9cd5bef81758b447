//! The level-3 BLAS.

use tileblas::prelude::*;

use crate::arguments::{self as check, Checked, input, output, require, size};
use crate::job::{Job, Work};
use crate::{export, place};

/// What a routine's name says of its matrix.
fn symmetry(name: &str) -> Symmetry {
    if name[1..].starts_with("he") { Symmetry::Hermitian } else { Symmetry::Symmetric }
}

/// The flag of a rank update, in which complex data allows only one kind of transposition.
fn update_op<T: Scalar>(name: &str, letter: &u8) -> Checked<Op> {
    let op = check::op(letter, 2)?;
    require(!T::IS_COMPLEX || op == Op::NoTrans || op == symmetry(name).op(), 2).map(|()| op)
}

/// # Safety
///
/// `weight` points to a real number for a Hermitian update, and otherwise to a `T`.
unsafe fn real_if_hermitian<T: Scalar>(name: &str, weight: *const T) -> T {
    // SAFETY: the caller's promise.
    unsafe { if symmetry(name) == Symmetry::Hermitian { T::from_real(*weight.cast()) } else { *weight } }
}

export! {
    sgemm_: f32, dgemm_: f64, cgemm_: c32, zgemm_: c64;
    fn(transa: &u8, transb: &u8, m: &i32, n: &i32, k: &i32, alpha: *const T, a: *const T, lda: &i32, b: *const T, ldb: &i32,
        beta: *const T, c: *mut T, ldc: &i32);
    |name| {
        let (op_a, op_b, m, n, k) = (check::op(transa, 1)?, check::op(transb, 2)?, size(m, 3)?, size(n, 4)?, size(k, 5)?);
        let (a, b) = (input(a, op_a.shape((m, k)), lda, 8)?, input(b, op_b.shape((k, n)), ldb, 10)?);
        let job = Job::new(Work::Gemm(op_a, op_b), output(c, (m, n), ldc, 13)?);
        place::run(name, job.reading(a, Some(b)).weighted(*alpha, *beta))
    }
}

export! {
    ssymm_: f32, dsymm_: f64, csymm_: c32, zsymm_: c64, chemm_: c32, zhemm_: c64;
    fn(side: &u8, uplo: &u8, m: &i32, n: &i32, alpha: *const T, a: *const T, lda: &i32, b: *const T, ldb: &i32,
        beta: *const T, c: *mut T, ldc: &i32);
    |name| {
        let (side, uplo, shape) = (check::side(side, 1)?, check::uplo(uplo, 2)?, (size(m, 3)?, size(n, 4)?));
        let (a, b) = (input(a, (side.order(shape), side.order(shape)), lda, 7)?, input(b, shape, ldb, 9)?);
        let job = Job::new(Work::Symm(symmetry(name), side, uplo), output(c, shape, ldc, 12)?);
        place::run(name, job.reading(a, Some(b)).weighted(*alpha, *beta))
    }
}

export! {
    ssyrk_: f32, dsyrk_: f64, csyrk_: c32, zsyrk_: c64, cherk_: c32, zherk_: c64;
    fn(uplo: &u8, trans: &u8, n: &i32, k: &i32, alpha: *const T, a: *const T, lda: &i32, beta: *const T, c: *mut T,
        ldc: &i32);
    |name| {
        let (uplo, op, n, k) = (check::uplo(uplo, 1)?, update_op::<T>(name, trans)?, size(n, 3)?, size(k, 4)?);
        let a = input(a, op.shape((n, k)), lda, 7)?;
        let job = Job::new(Work::RankK(symmetry(name), uplo, op), output(c, (n, n), ldc, 10)?);
        place::run(name, job.reading(a, None).weighted(real_if_hermitian(name, alpha), real_if_hermitian(name, beta)))
    }
}

export! {
    ssyr2k_: f32, dsyr2k_: f64, csyr2k_: c32, zsyr2k_: c64, cher2k_: c32, zher2k_: c64;
    fn(uplo: &u8, trans: &u8, n: &i32, k: &i32, alpha: *const T, a: *const T, lda: &i32, b: *const T, ldb: &i32,
        beta: *const T, c: *mut T, ldc: &i32);
    |name| {
        let (uplo, op, n, k) = (check::uplo(uplo, 1)?, update_op::<T>(name, trans)?, size(n, 3)?, size(k, 4)?);
        let (a, b) = (input(a, op.shape((n, k)), lda, 7)?, input(b, op.shape((n, k)), ldb, 9)?);
        let job = Job::new(Work::Rank2K(symmetry(name), uplo, op), output(c, (n, n), ldc, 12)?);
        place::run(name, job.reading(a, Some(b)).weighted(*alpha, real_if_hermitian(name, beta)))
    }
}

export! {
    strmm_: f32, dtrmm_: f64, ctrmm_: c32, ztrmm_: c64, strsm_: f32, dtrsm_: f64, ctrsm_: c32, ztrsm_: c64;
    fn(side: &u8, uplo: &u8, transa: &u8, diag: &u8, m: &i32, n: &i32, alpha: *const T, a: *const T, lda: &i32,
        b: *mut T, ldb: &i32);
    |name| {
        let (side, uplo, op, diag) = (check::side(side, 1)?, check::uplo(uplo, 2)?, check::op(transa, 3)?, check::diag(diag, 4)?);
        let (shape, work) = ((size(m, 5)?, size(n, 6)?), if name.ends_with("sm") { Work::Trsm } else { Work::Trmm });
        let a = input(a, (side.order(shape), side.order(shape)), lda, 9)?;
        let job = Job::new(work(side, uplo, op, diag), output(b, shape, ldb, 11)?);
        place::run(name, job.reading(a, None).weighted(*alpha, *alpha))
    }
}
