//! Copies into existing storage.

use tileblas_handles::{HostMut, HostRef};

use super::prelude::*;

/// Copies host data in any layout into `target`, which has the same shape. It has finished with `source` on return.
pub fn upload<'a, T: Scalar, B: Backend>(
    source: impl Into<HostRef<'a, T>>,
    target: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    target.as_tile_mut().upload(source.into(), ctx)
}

/// Copies `source` into host storage of the same shape, in any layout. It waits, and returns any deferred failure.
pub fn download<'a, T: Scalar, B: Backend>(
    source: &impl AsTile<T, B>,
    target: impl Into<HostMut<'a, T>>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    source.as_tile().download(target.into(), ctx)
}
