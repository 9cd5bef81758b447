//! LAPACK's factorizations, and the routines that use their factors.

use tileblas::prelude::*;

use crate::arguments::{self as check, array, input, is_query, output, require, size};
use crate::boundary::{Fault, Outcome};
use crate::job::{Job, Work};
use crate::{export, place};

/// LAPACK looks before it writes, so a singular triangle is left as it was.
fn check_diagonal<T: Scalar>(a: TileRef<T, Cpu>) -> Outcome {
    (0..a.rows()).find(|&i| a[(i, i)].is_zero()).map_or(Ok(()), |position| Err(Fault::Pivot(position)))
}

export! {
    spotrf_: f32, dpotrf_: f64, cpotrf_: c32, zpotrf_: c64;
    fn(uplo: &u8, n: &i32, a: *mut T, lda: &i32), info;
    |name| {
        let (uplo, n) = (check::uplo(uplo, 1)?, size(n, 2)?);
        place::run(name, Job::new(Work::Potrf(uplo), output(a, (n, n), lda, 4)?))
    }
}

export! {
    spotrs_: f32, dpotrs_: f64, cpotrs_: c32, zpotrs_: c64;
    fn(uplo: &u8, n: &i32, nrhs: &i32, a: *const T, lda: &i32, b: *mut T, ldb: &i32), info;
    |name| {
        let (uplo, n, sides) = (check::uplo(uplo, 1)?, size(n, 2)?, size(nrhs, 3)?);
        let a = input(a, (n, n), lda, 5)?;
        place::run(name, Job::new(Work::Potrs(uplo), output(b, (n, sides), ldb, 7)?).reading(a, None))
    }
}

export! {
    spotri_: f32, dpotri_: f64, cpotri_: c32, zpotri_: c64;
    fn(uplo: &u8, n: &i32, a: *mut T, lda: &i32), info;
    |name| {
        let (uplo, n) = (check::uplo(uplo, 1)?, size(n, 2)?);
        let a = output(a, (n, n), lda, 4)?;
        check_diagonal(a.as_view())?;
        place::run(name, Job::new(Work::Potri(uplo), a))
    }
}

export! {
    strtri_: f32, dtrtri_: f64, ctrtri_: c32, ztrtri_: c64;
    fn(uplo: &u8, diag: &u8, n: &i32, a: *mut T, lda: &i32), info;
    |name| {
        let (uplo, diag, n) = (check::uplo(uplo, 1)?, check::diag(diag, 2)?, size(n, 3)?);
        let a = output(a, (n, n), lda, 5)?;
        if diag == Diag::NonUnit {
            check_diagonal(a.as_view())?;
        }
        place::run(name, Job::new(Work::Trtri(uplo, diag), a))
    }
}

export! {
    sgetrf_: f32, dgetrf_: f64, cgetrf_: c32, zgetrf_: c64;
    fn(m: &i32, n: &i32, a: *mut T, lda: &i32, ipiv: *mut i32), info;
    |name| {
        let (m, n) = (size(m, 1)?, size(n, 2)?);
        let a = output(a, (m, n), lda, 4)?;
        place::run(name, Job::new(Work::Getrf(array(ipiv, m.min(n))), a))
    }
}

export! {
    sgetrs_: f32, dgetrs_: f64, cgetrs_: c32, zgetrs_: c64;
    fn(trans: &u8, n: &i32, nrhs: &i32, a: *const T, lda: &i32, ipiv: *const i32, b: *mut T, ldb: &i32), info;
    |name| {
        let (op, n, sides) = (check::op(trans, 1)?, size(n, 2)?, size(nrhs, 3)?);
        let (a, b) = (input(a, (n, n), lda, 5)?, output(b, (n, sides), ldb, 8)?);
        if b.is_empty() {
            return Ok(());
        }
        // The reference would follow a wild pivot out of the matrix.
        let rows: Vec<_> = (0..n).map(|step| (*ipiv.add(step) as usize).wrapping_sub(1)).collect();
        require(rows.iter().all(|&row| row < n), 6)?;
        place::run(name, Job::new(Work::Getrs(op, &rows), b).reading(a, None))
    }
}

export! {
    sgeqrf_: f32, dgeqrf_: f64, cgeqrf_: c32, zgeqrf_: c64;
    fn(m: &i32, n: &i32, a: *mut T, lda: &i32, tau: *mut T, work: *mut T, lwork: &i32), info;
    |name| {
        let (m, n) = (size(m, 1)?, size(n, 2)?);
        let a = output(a, (m, n), lda, 4)?;
        if is_query(work, lwork, if m == 0 { 1 } else { n }, 7)? {
            return Ok(());
        }
        place::run(name, Job::new(Work::Geqrf(array(tau, m.min(n))), a))
    }
}

export! {
    sorgqr_: f32, dorgqr_: f64, cungqr_: c32, zungqr_: c64;
    fn(m: &i32, n: &i32, k: &i32, a: *mut T, lda: &i32, tau: *const T, work: *mut T, lwork: &i32), info;
    |name| {
        let m = size(m, 1)?;
        let n = size(n, 2).and_then(|n| require(n <= m, 2).map(|()| n))?;
        let count = size(k, 3).and_then(|k| require(k <= n, 3).map(|()| k))?;
        let (a, tau) = (output(a, (m, n), lda, 5)?, input(tau, (count, 1), k.max(&1), 6)?);
        if is_query(work, lwork, n, 8)? {
            return Ok(());
        }
        place::run(name, Job::new(Work::Ungqr, a).reading(tau, None))
    }
}

export! {
    sormqr_: f32, dormqr_: f64, cunmqr_: c32, zunmqr_: c64;
    fn(side: &u8, trans: &u8, m: &i32, n: &i32, k: &i32, a: *const T, lda: &i32, tau: *const T, c: *mut T, ldc: &i32,
        work: *mut T, lwork: &i32), info;
    |name| {
        let (side, op) = (check::side(side, 1)?, check::op(trans, 2)?);
        require(op != if T::IS_COMPLEX { Op::Trans } else { Op::ConjTrans }, 2)?;
        let (shape, count) = ((size(m, 3)?, size(n, 4)?), size(k, 5)?);
        require(count <= side.order(shape), 5)?;
        let (v, tau) = (input(a, (side.order(shape), count), lda, 7)?, input(tau, (count, 1), k.max(&1), 8)?);
        let c = output(c, shape, ldc, 10)?;
        if is_query(work, lwork, side.opposite().order(shape), 12)? {
            return Ok(());
        }
        place::run(name, Job::new(Work::Unmqr(side, op), c).reading(v, Some(tau)))
    }
}
