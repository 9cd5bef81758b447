//! What only ROCm has. These are built without the feature too, so that `TILEBLAS_REQUIRE=rocm` then fails.

use crate::prelude::*;
use crate::sharing::a_full_device_is_an_error;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Rocm: a_full_device_is_an_error, norms_span_panels_and_batches, each_column_has_its_own_range);
}

/// Large enough for two panels, each of several batches. The entries are small integers, so the sums are exact.
fn norms_span_panels_and_batches(ctx: &ExecutionContext<Rocm>) -> Result<()> {
    let (host, entry) =
        (&ExecutionContext::<Cpu>::new()?, |i: usize, j: usize| ((i * i + 3 * j) % 23) as f64 - (j / 99) as f64);
    let (a, on_host) = (Matrix::from_fn(1100, 1100, entry, ctx)?, Matrix::from_fn(1100, 1100, entry, host)?);
    for norm in [Norm::One, Norm::Infinity] {
        assert_eq!(tile::lange(norm, &a, ctx)?, tile::lange(norm, &on_host, host)?);
    }
    for uplo in UPLOS {
        assert_eq!(tile::lanhe(Norm::One, uplo, &a, ctx)?, tile::lanhe(Norm::One, uplo, &on_host, host)?);
        let (norm, unit) = (Norm::Infinity, Diag::Unit);
        assert_eq!(tile::lantr(norm, uplo, unit, &a, ctx)?, tile::lantr(norm, uplo, unit, &on_host, host)?);
    }
    Ok(())
}

fn each_column_has_its_own_range(ctx: &ExecutionContext<Rocm>) -> Result<()> {
    let scales = [2f64.powi(-700), 1.0, 0.0, 2f64.powi(700), f64::INFINITY];
    let (a, mut norms) =
        (Matrix::from_fn(2, 5, |i, j| (3 + i) as f64 * scales[j], ctx)?, Matrix::<f64, _>::zeros(5, 1, ctx)?);
    tile::column_norms(&a, &mut norms, ctx)?;
    assert_eq!(norms.to_col_major(ctx)?, scales.map(|scale| 5.0 * scale));
    Ok(())
}
