//! Factoring a matrix that rounding has made slightly indefinite.

use super::{Cholesky, cholesky};
use crate::prelude::*;
use crate::tile_size;

/// Factors a copy of `A + jitter·I`, and returns the least jitter that worked with it.
///
/// It tries zero, then `n·ε` times the mean of the diagonal, and then ten times as much each time, as long as that is at
/// most `cap`. If none works, the last failure is returned. It waits for each try.
pub fn cholesky_with_jitter<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    uplo: Uplo,
    cap: T::Real,
    ctx: &ExecutionContext<B>,
) -> Result<(Cholesky<T, B>, T::Real)> {
    let n = order_of("cholesky", "a", a.as_tile())?;
    if cap.to_f64().is_nan() || cap < Zero::zero() {
        return Err(Error::invalid("cholesky", "cap", format!("is {cap}, and must be at least 0")));
    }
    let mut factor = Matrix::zeros(n, n, ctx)?.tiled(tile_size(Routine::Potrf, Some(uplo), a, ctx));
    let mut jitter = T::Real::zero();
    loop {
        tile::lacpy(uplo.into(), a, &mut factor, ctx)?;
        tile::shift_diagonal(T::from_real(jitter), &mut factor, ctx)?;
        let failure = match decide("cholesky", ctx, |ctx| cholesky(&mut factor, uplo, ctx).map(drop)) {
            Ok(()) => return Ok((Cholesky::from_parts(factor.into_inner(), uplo)?, jitter)),
            Err(failure @ Error::NotPositiveDefinite { .. }) => failure,
            Err(error) => return Err(error),
        };
        jitter =
            if jitter.is_zero() { first_jitter(a.as_tile(), uplo, ctx)? } else { jitter * T::Real::from_f64(10.0) };
        if !(jitter > Zero::zero() && jitter <= cap && jitter.is_finite()) {
            return Err(failure);
        }
    }
}

/// No jitter mends NaN, so that is refused here.
fn first_jitter<T: Scalar, B: Backend>(a: TileRef<T, B>, uplo: Uplo, ctx: &ExecutionContext<B>) -> Result<T::Real> {
    let diagonal = decide("cholesky", ctx, |ctx| {
        tile::check_finite(uplo.into(), &a, ctx)?;
        a.diagonal().to_col_major(ctx)
    })?;
    Ok(diagonal.into_iter().map(|value| value.re() * T::epsilon()).sum())
}
