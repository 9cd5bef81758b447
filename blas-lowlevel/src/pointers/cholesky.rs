//! The Cholesky factorization, and the inverses of triangles.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U`, which replaces the named triangle.
pub unsafe fn potrf<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Potrf: output a((n, n), lda));
    views::potrf(uplo, a, ctx)
}

/// `B ← A⁻¹·B`, where `a` holds the factor from [`potrf`].
pub unsafe fn potrs<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    nrhs: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Potrs: input a((n, n), lda), output b((n, nrhs), ldb));
    views::potrs(uplo, a, b, ctx)
}

/// One triangle of `A⁻¹`, which replaces the factor from [`potrf`].
pub unsafe fn potri<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Potri: output a((n, n), lda));
    views::potri(uplo, a, ctx)
}

/// The inverse of a triangular matrix, in place.
pub unsafe fn trtri<T: Scalar, B: Backend>(
    uplo: Uplo,
    diag: Diag,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Trtri: output a((n, n), lda));
    views::trtri(uplo, diag, a, ctx)
}

/// One triangle of `Lᴴ·L` or of `U·Uᴴ`, in place.
pub unsafe fn lauum<T: Scalar, B: Backend>(
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lauum: output a((n, n), lda));
    views::lauum(uplo, a, ctx)
}
