//! The tiled factorization.

use super::{Qr, check_tau};
use crate::prelude::*;
use crate::tiling::{on_pool_if, tile_size};

/// Factors an m by n matrix in place, as `A = Q·R`.
///
/// Pass a matrix to get a factor that owns it, or `&mut` a matrix or a tile to get one that borrows it. NaN or an
/// infinity in the factor gives [`Error::NotFinite`].
pub fn qr<T: Scalar, B: Backend, M: AsTileMut<T, B>>(mut a: M, ctx: &ExecutionContext<B>) -> Result<Qr<T, B, M>> {
    let (rows, cols) = a.as_tile().shape();
    let mut tau = Matrix::zeros(rows.min(cols), 1, ctx)?;
    qr_in_place(&mut a, &mut tau, ctx)?;
    Ok(Qr { factor: a, tau })
}

/// The same factorization into storage that the caller has, as [`tile::geqrf`] takes it. It allocates nothing.
pub fn qr_in_place<T: Scalar, B: Backend>(
    a: &mut impl AsTileMut<T, B>,
    tau: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    check_tau(a.as_tile(), tau.as_tile())?;
    let nb = tile_size(Routine::Geqrf, None, a, ctx);
    let (mut a, mut tau) = (a.as_tile_mut(), tau.as_tile_mut());
    let is_tiled = nb < tau.rows();
    on_pool_if(is_tiled, ctx, |ctx| {
        as_routine("qr", ctx, |ctx| {
            match is_tiled {
                true => factor_right_looking(a.reborrow(), tau.reborrow(), nb, ctx)?,
                false => tile::geqrf_unchecked(&mut a, &mut tau, ctx)?,
            }
            tile::check_finite(Part::Full, &a, ctx)?;
            tile::check_finite(Part::Full, &tau, ctx)
        })
    })
}

/// The reflectors of each panel, as one block `I − V·T·Vᴴ`, are applied to all the columns to its right. The next panel
/// comes first, and is factored beside the update of the rest.
fn factor_right_looking<T: Scalar, B: Backend>(
    mut a: TileMut<T, B>,
    mut tau: TileMut<T, B>,
    nb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let steps = tau.rows();
    ctx.workspace(nb, 2 * nb, |both| {
        let [mut t, mut next_t] = both.split_cols(nb);
        factor_panel(a.reborrow().slice(.., ..nb), tau.reborrow().slice(..nb, ..), t.reborrow(), ctx)?;
        for j in (0..steps).step_by(nb) {
            let (end, next_end) = (steps.min(j + nb), steps.min(j + 2 * nb));
            let [v, rest] = a.reborrow().slice(j.., j..).split_cols(end - j);
            let ([mut next, mut rest], block) =
                (rest.split_cols(next_end - end), t.as_view().slice(..end - j, ..end - j));
            ctx.join(
                |ctx| {
                    tile::larfb(Side::Left, Op::ConjTrans, &v, &block, &mut next, ctx)?;
                    factor_panel(
                        next.slice(end - j.., ..),
                        tau.reborrow().slice(end..next_end, ..),
                        next_t.reborrow(),
                        ctx,
                    )
                },
                |ctx| tile::larfb(Side::Left, Op::ConjTrans, &v, &block, &mut rest, ctx),
            )?;
            std::mem::swap(&mut t, &mut next_t);
        }
        Ok(())
    })
}

fn factor_panel<T: Scalar, B: Backend>(
    mut panel: TileMut<T, B>,
    mut tau: TileMut<T, B>,
    t: TileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let mut t = t.slice(..panel.cols(), ..panel.cols());
    tile::geqrt(&mut panel, &mut t, ctx)?;
    tile::copy(&t.diagonal(), &mut tau, ctx)
}
