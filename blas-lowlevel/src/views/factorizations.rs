//! Factorizations.

use crate::choice::dispatch;
use crate::prelude::*;

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U`, in place.
pub fn potrf<T: Scalar, B: Backend>(uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::Potrf.square("a", &a)?];
    if a.is_empty() {
        return Ok(());
    }
    dispatch(Call::new::<T>(Routine::Potrf, a.shape()).depth(a.rows()).uplo(uplo), &operands, ctx, |provider| {
        provider.potrf(uplo, a.reborrow(), ctx)
    })
}
