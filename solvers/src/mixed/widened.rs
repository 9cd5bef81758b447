//! Solving in full precision with a triangle that is stored in single precision.

use crate::prelude::*;

/// `X ← op(A)⁻¹·X` for a triangle of a narrower scalar, whose block columns are converted one at a time.
pub fn solve_widened<T: Scalar, B: Backend>(
    uplo: Uplo,
    op: Op,
    diag: Diag,
    a: TileRef<T::Single, B>,
    x: &mut TileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (n, width, one, plain) = (a.rows(), if B::QUEUED { 1024 } else { 32 }, T::one(), Op::NoTrans);
    let mut lefts = (0..n).step_by(width);
    while let Some(left) = if (uplo == Uplo::Lower) == (op == plain) { lefts.next() } else { lefts.next_back() } {
        let right = n.min(left + width);
        let (rows, cut) = if uplo == Uplo::Lower { (left..n, right - left) } else { (0..right, left) };
        ctx.workspace::<T, _>(rows.len(), right - left, |mut panel| {
            tile::convert(Part::Full, &a.slice(rows.clone(), left..right), &mut panel, ctx)?;
            let (mut blocks, mut sides) =
                (panel.into_view().split_rows(cut), x.reborrow().slice(rows, ..).split_rows(cut));
            if uplo == Uplo::Upper {
                blocks.reverse();
                sides.reverse();
            }
            let ([corner, coupling], [mut own, mut others]) = (blocks, sides);
            if op != plain {
                tile::gemm(op, plain, -one, &coupling, &others, one, &mut own, ctx)?;
                return tile::trsm(Side::Left, uplo, op, diag, one, &corner, &mut own, ctx);
            }
            tile::trsm(Side::Left, uplo, plain, diag, one, &corner, &mut own, ctx)?;
            tile::gemm(plain, plain, -one, &coupling, &own, one, &mut others, ctx)
        })?;
    }
    Ok(())
}
