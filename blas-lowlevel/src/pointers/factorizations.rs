//! Factorizations.

use tileblas_handles::PtrMut;

use super::unpack;
use crate::prelude::*;
use crate::views;

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U` of order `n`, in place.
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
