//! The tiled factorization.

use super::Cholesky;
use super::columns::Columns;
use crate::prelude::*;
use crate::tile_size;

/// Factors a Hermitian positive definite matrix in place, as `A = L·Lᴴ` or `A = Uᴴ·U`.
///
/// Only the named triangle of `a` is read or written. Pass a matrix to get a factor that owns it, or `&mut` a matrix
/// or a tile to get one that borrows it. A pivot that is not positive and finite gives
/// [`Error::NotPositiveDefinite`] with its position in `a`.
pub fn cholesky<T: Scalar, B: Backend, M: AsTileMut<T, B>>(
    a: M,
    uplo: Uplo,
    ctx: &ExecutionContext<B>,
) -> Result<Cholesky<T, B, M>> {
    let mut cholesky = Cholesky::from_parts(a, uplo)?;
    let nb = tile_size(Routine::Potrf, Some(uplo), &cholesky.factor, ctx);
    let mut a = cholesky.factor.as_tile_mut().with_origin((0, 0));
    if nb >= a.rows() {
        tile::potrf(uplo, &mut a, ctx)?;
    } else {
        ctx.on_pool(|ctx| ctx.as_one_routine(|ctx| factor_left_looking(Columns::new(a, uplo), nb, ctx)))?;
    }
    Ok(cholesky)
}

/// Each block column is updated by all those to its left, in one deep product, and then factored.
///
/// That product is started a step early, beside the factorization of the column before, and so lacks only that one.
fn factor_left_looking<T: Scalar, B: Backend>(
    mut l: Columns<TileMut<T, B>>,
    nb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    for j in (0..l.width()).step_by(nb) {
        let [done, rest] = l.reborrow().below(j).split(j);
        let [current, rest] = rest.split(nb);
        let [next, _] = rest.split(nb);
        let done = done.shared();
        let [_, previous] = done.split(j.saturating_sub(nb));

        ctx.join(|ctx| update_and_factor(current, previous, ctx), |ctx| update(next.below(nb), done.below(nb), ctx))?;
        if ctx.has_failed() {
            break;
        }
    }
    Ok(())
}

/// `[A₁; A₂] ← [A₁; A₂] − [L₁; L₂]·L₁ᴴ`, where `A₁` is a diagonal tile.
fn update<T: Scalar, B: Backend>(
    a: Columns<TileMut<T, B>>,
    l: Columns<TileRef<T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let ([l1, l2], [mut a1, mut a2]) = (l.split_rows(a.width()), a.split_at_diagonal());
    ctx.join(|ctx| a1.subtract_square(l1, ctx), |ctx| a2.subtract_product(l2, l1, ctx)).map(drop)
}

/// The same update, and then `A₁ ← chol(A₁)` and `A₂ ← A₂·A₁⁻ᴴ`.
fn update_and_factor<T: Scalar, B: Backend>(
    a: Columns<TileMut<T, B>>,
    l: Columns<TileRef<T, B>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let ([l1, l2], [mut a1, mut a2]) = (l.split_rows(a.width()), a.split_at_diagonal());
    ctx.join(|ctx| a1.subtract_square(l1, ctx).and_then(|()| a1.factor(ctx)), |ctx| a2.subtract_product(l2, l1, ctx))?;
    a2.divide_by_adjoint(a1.shared(), ctx)
}
