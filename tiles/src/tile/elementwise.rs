//! Routines that treat each element alone.

use super::prelude::*;

/// `B ← A` on a part: the copy within a device.
///
/// `A` and `B` are m by n.
pub fn lacpy<T: Scalar, B: Backend>(
    part: Part,
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::lacpy(part, a.as_tile(), b.as_tile_mut(), ctx)
}

/// Sets a part of `A` to `off_diagonal`, and its diagonal to `diagonal`.
///
/// `A` is m by n.
pub fn laset<T: Scalar, B: Backend>(
    part: Part,
    off_diagonal: T,
    diagonal: T,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::laset(part, off_diagonal, diagonal, a.as_tile_mut(), ctx)
}

/// `A ← alpha·A` on a part.
///
/// `A` is m by n. An `alpha` of zero sets the part to zero, whatever it held.
pub fn lascl<T: Scalar, B: Backend>(
    part: Part,
    alpha: T,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::lascl(part, alpha, a.as_tile_mut(), ctx)
}

/// `B ← alpha·op(A) + beta·B` on a part of `B`. With `beta = 0` this is a scaled copy or a transposition.
///
/// `op(A)` and `B` are m by n.
pub fn geadd<T: Scalar, B: Backend>(
    part: Part,
    op: Op,
    alpha: T,
    a: &impl AsTile<T, B>,
    beta: T,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::geadd(part, op, alpha, a.as_tile(), beta, b.as_tile_mut(), ctx)
}

/// `B ← A` on a part, from another scalar.
///
/// `A` and `B` are m by n. Values are rounded to nearest, and become infinite if they are too large. Real data can
/// become complex, but not the reverse.
pub fn convert<S: Scalar, T: Scalar, B: Backend>(
    part: Part,
    a: &impl AsTile<S, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::convert(part, a.as_tile(), b.as_tile_mut(), ctx)
}

/// `bᵢⱼ ← bᵢⱼ·aᵢⱼ`
///
/// `A` and `B` are m by n.
pub fn multiply<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::pointwise(Pointwise::Multiply, a.as_tile(), b.as_tile_mut(), ctx)
}

/// `bᵢⱼ ← bᵢⱼ/aᵢⱼ`
///
/// `A` and `B` are m by n.
pub fn divide<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::pointwise(Pointwise::Divide, a.as_tile(), b.as_tile_mut(), ctx)
}

/// `A ← diag(x)·A`
///
/// `A` is m by n, and `x` has m elements.
pub fn scale_rows<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::scale_by(Side::Left, x.as_tile(), a.as_tile_mut(), ctx)
}

/// `A ← A·diag(x)`
///
/// `A` is m by n, and `x` has n elements.
pub fn scale_cols<T: Scalar, B: Backend>(
    x: &impl AsTile<T, B>,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::scale_by(Side::Right, x.as_tile(), a.as_tile_mut(), ctx)
}

/// `A ← A + alpha·I`
///
/// `A` is m by n.
pub fn shift_diagonal<T: Scalar, B: Backend>(
    alpha: T,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::shift_diagonal(alpha, a.as_tile_mut(), ctx)
}

/// `A ← conj(A)`
pub fn conjugate<T: Scalar, B: Backend>(a: &mut impl AsTileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::conjugate(a.as_tile_mut(), ctx)
}

/// Fills the other triangle of `A` from the named one, so that `A = Aᵀ` or `A = Aᴴ`.
///
/// `A` is n by n.
pub fn mirror<T: Scalar, B: Backend>(
    symmetry: Symmetry,
    uplo: Uplo,
    a: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::mirror(symmetry, uplo, a.as_tile_mut(), ctx)
}

/// Column `j` of `B` becomes column `indices[j]` of `A`.
///
/// `A` is m by n, and `B` has m rows and a column for each index. The indices count from 0, and may repeat.
pub fn gather_columns<T: Scalar, B: Backend>(
    indices: &[usize],
    a: &impl AsTile<T, B>,
    b: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::gather_columns(indices, a.as_tile(), b.as_tile_mut(), ctx)
}
