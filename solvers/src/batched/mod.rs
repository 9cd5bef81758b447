//! Factorizations of many small matrices at once. An item that fails does not stop or spoil the others.

mod cholesky;
mod lu;

pub use cholesky::{Cholesky, cholesky};
pub use lu::{Lu, lu};
use tileblas_handles::BatchRef;
use tileblas_tiles::Failures;

use crate::prelude::*;

/// Factors that can be had only by saying what is to happen if some have failed.
#[derive(Debug)]
#[must_use = "some items may have failed: call `all` or `with_failures`"]
pub struct Factored<F> {
    factors: F,
    failures: Failures,
}

impl<F> Factored<F> {
    /// The factors, or [`Error::InBatch`] if any item failed.
    pub fn all(self) -> Result<F> {
        self.failures.check().map(|()| self.factors)
    }

    /// The factors, and the items that failed. Solutions and inverses of those hold NaN or infinities.
    pub fn with_failures(self) -> (F, Failures) {
        (self.factors, self.failures)
    }
}

/// What `of_item` makes of the place and the diagonal of each square item. It waits.
fn map_diagonals<T: Scalar, B: Backend, R>(
    factors: BatchRef<T, B>,
    ctx: &ExecutionContext<B>,
    of_item: impl Fn(usize, &[T]) -> R,
) -> Result<Vec<R>> {
    let (n, count) = (factors.shape().0, factors.count());
    let mut diagonals = Matrix::zeros(n, count, ctx)?;
    (0..n)
        .try_for_each(|i| tile::lacpy(Part::Full, &factors.across(i, i), &mut diagonals.as_tile_mut().row(i), ctx))?;
    let diagonals = diagonals.to_col_major(ctx)?;
    Ok((0..count).map(|item| of_item(item, &diagonals[item * n..][..n])).collect())
}
