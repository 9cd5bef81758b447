//! Eigenproblems and singular values. The names `syevd`, `syevr` and `sygst` work too, for any scalar.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// Reduces a generalized Hermitian eigenproblem to a standard one, where `b` holds the Cholesky factor of `B`.
pub unsafe fn hegst<T: Scalar, B: Backend>(
    pencil: Pencil,
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Hegst: output a((n, n), lda), input b((n, n), ldb));
    views::hegst(pencil, uplo, a, b, ctx)
}

/// The eigenvalues of a Hermitian matrix, in ascending order.
pub unsafe fn heevd<T: Scalar, B: Backend>(
    job: Eigen,
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    values: PtrMut<T::Real, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Heevd: output a((n, n), lda), output values((n, 1)));
    views::heevd(job, uplo, a, values, ctx)
}

/// `count` eigenvalues of a Hermitian matrix from place `first` on, counted from 0, and on request their eigenvectors.
pub unsafe fn heevr<T: Scalar, B: Backend>(
    job: Eigen,
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    first: usize,
    count: usize,
    values: PtrMut<T::Real, B>,
    z: PtrMut<T, B>,
    ldz: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let has_vectors = job == Eigen::Vectors;
    unpack!(Heevr: output a((n, n), lda), output values((count, 1)), output z((if has_vectors { n } else { 0 }, count), ldz));
    views::heevr(uplo, a, first, values, has_vectors.then_some(z), ctx)
}

/// The singular value decomposition `A = U·diag(values)·Vᴴ`, which destroys `A`.
///
/// `U` is `m` by `u_cols` and `Vᴴ` is `vh_rows` by `n`. Each of those counts is `min(m, n)`, the full order, or zero for
/// a factor that is not wanted.
pub unsafe fn gesvd<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    values: PtrMut<T::Real, B>,
    u_cols: usize,
    u: PtrMut<T, B>,
    ldu: usize,
    vh_rows: usize,
    vh: PtrMut<T, B>,
    ldvh: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Gesvd: output a((m, n), lda), output values((m.min(n), 1)));
    unpack!(Gesvd: output u((if u_cols == 0 { 0 } else { m }, u_cols), ldu), output vh((vh_rows, n), ldvh));
    views::gesvd(a, values, (u_cols > 0).then_some(u), (vh_rows > 0).then_some(vh), ctx)
}

pub use self::{heevd as syevd, heevr as syevr, hegst as sygst};
