//! The choice of a tile size.

use crate::prelude::*;

/// The tile size with which a solver built on `routine` works on `a`, between 1 and its smaller dimension.
///
/// It is that of [`tiled`](AsTile::tiled), else that of the context's builder, else the tuned one, else the
/// backend's choice for the size. The backend chooses a single tile where one call of a provider is the fastest way.
pub fn tile_size<T: Scalar, B: Backend>(
    routine: Routine,
    uplo: Option<Uplo>,
    a: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> usize {
    let (rows, cols) = a.as_tile().shape();
    let forced = a.forced_tile_size().or(ctx.settings().tile_size);
    let call = tileblas_lowlevel::Call::new::<T>(routine, (rows, cols));
    let size = forced.unwrap_or_else(|| tileblas_lowlevel::tile_size(&uplo.map_or(call, |uplo| call.uplo(uplo)), ctx));
    size.min(rows).min(cols).max(1)
}

/// A tiled loop runs on the pool. A single call stays outside it, where a library may use threads of its own.
pub fn on_pool_if<R: Send, B: Backend>(
    is_tiled: bool,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(&ExecutionContext<B>) -> Result<R> + Send,
) -> Result<R> {
    if is_tiled { ctx.on_pool(body) } else { body(ctx) }
}
