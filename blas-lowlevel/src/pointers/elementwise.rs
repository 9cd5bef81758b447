//! Routines that treat each element alone.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// `B ← A` on a part: the copy within a device.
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

/// `B ← alpha·op(A) + beta·B` on a part of `B`. With `beta = 0` this is a scaled copy or a transposition.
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

/// `B ← A` on a part, from another scalar.
pub unsafe fn convert<S: Scalar, T: Scalar, B: Backend>(
    part: Part,
    m: usize,
    n: usize,
    a: Ptr<S, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Convert: input a((m, n), lda), output b((m, n), ldb));
    views::convert(part, a, b, ctx)
}

/// `bᵢⱼ ← bᵢⱼ·aᵢⱼ`
pub unsafe fn multiply<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Multiply: input a((m, n), lda), output b((m, n), ldb));
    views::pointwise(Pointwise::Multiply, a, b, ctx)
}

/// `bᵢⱼ ← bᵢⱼ/aᵢⱼ`
pub unsafe fn divide<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Divide: input a((m, n), lda), output b((m, n), ldb));
    views::pointwise(Pointwise::Divide, a, b, ctx)
}

/// `A ← diag(x)·A`
pub unsafe fn scale_rows<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(ScaleRows: input x((1, m), incx), output a((m, n), lda));
    views::scale_by(Side::Left, x, a, ctx)
}

/// `A ← A·diag(x)`
pub unsafe fn scale_cols<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    x: Ptr<T, B>,
    incx: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(ScaleCols: input x((1, n), incx), output a((m, n), lda));
    views::scale_by(Side::Right, x, a, ctx)
}

/// `A ← A + alpha·I`
pub unsafe fn shift_diagonal<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    alpha: T,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(ShiftDiagonal: output a((m, n), lda));
    views::shift_diagonal(alpha, a, ctx)
}

/// `A ← conj(A)`
pub unsafe fn conjugate<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Conjugate: output a((m, n), lda));
    views::conjugate(a, ctx)
}

/// Fills the other triangle of `A` from the named one, so that `A = Aᵀ` or `A = Aᴴ`.
pub unsafe fn mirror<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Mirror: output a((n, n), lda));
    views::mirror(symmetry, uplo, a, ctx)
}

/// Column `j` of `B` becomes column `indices[j]` of `A`.
pub unsafe fn gather_columns<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    indices: &[usize],
    a: Ptr<T, B>,
    lda: usize,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(GatherColumns: input a((m, n), lda), output b((m, indices.len()), ldb));
    views::gather_columns(indices, a, b, ctx)
}
