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
