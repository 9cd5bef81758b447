//! Routines that treat each element alone. Their matrices are `m` by `n`.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `B ← A` on a part.
pub unsafe fn lacpy<T: Scalar, B: Backend>(
    part: Part,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lacpy: input a((m, n), lda), output b((m, n), ldb));
    views::lacpy(part, a, b, ctx)
}

/// Sets a part of `A` to `off_diagonal`, and its diagonal to `diagonal`.
pub unsafe fn laset<T: Scalar, B: Backend>(
    part: Part,
    m: usize,
    n: usize,
    off_diagonal: T,
    diagonal: T,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Laset: output a((m, n), lda));
    views::laset(part, off_diagonal, diagonal, a, ctx)
}

/// `A ← alpha·A` on a part.
pub unsafe fn lascl<T: Scalar, B: Backend>(
    part: Part,
    m: usize,
    n: usize,
    alpha: T,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lascl: output a((m, n), lda));
    views::lascl(part, alpha, a, ctx)
}

/// `B ← alpha·op(A) + beta·B` on a part of `B`.
pub unsafe fn geadd<T: Scalar, B: Backend>(
    part: Part,
    op: Op,
    m: usize,
    n: usize,
    alpha: T,
    a: Ptr<T, B>,
    lda: usize,
    beta: T,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Geadd: input a(op.shape((m, n)), lda), output b((m, n), ldb));
    views::geadd(part, op, alpha, a, beta, b, ctx)
}
