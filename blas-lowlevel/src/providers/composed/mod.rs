//! The part of `native` that every backend shares: routines composed of other routines, on the same device.

mod cholesky;
mod elementwise;
mod triangular;

pub(crate) use cholesky::on_lower_copy;
#[cfg(feature = "cuda")]
pub(crate) use triangular::solve_in_halves;

use super::require;
use crate::prelude::*;

/// See [`COMPOSED`].
#[derive(Clone, Copy, Debug)]
pub struct Composed;

/// Recursions and compositions for any backend, to be the last layer of its `native` provider.
pub const COMPOSED: Composed = Composed;

/// Where a recursion cuts a matrix of order `n`, or a refusal if it is a leaf.
fn cut<B: Backend>(routine: Routine, n: usize) -> Attempt<usize> {
    let leaf = B::leaf_order(routine).max(1);
    require(n > leaf, "leaves small sizes to others")?;
    // Cuts on multiples of 48 keep the blocks aligned, and whole numbers of the host kernels' strips.
    let granule = if B::QUEUED { leaf } else { leaf.min(48) };
    Ok((n / 2).next_multiple_of(granule))
}

// SAFETY: everything here is safe code over the views that it is given.
unsafe impl<T: Scalar, B: Backend> Routines<T, B> for Composed {
    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, B>,
        b: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let k = cut::<B>(Routine::Trsm, a.rows())?;
        Ok(triangular::solve_in_halves(side, uplo, op, diag, alpha, a, b, k, ctx)?)
    }

    fn potrf(&self, uplo: Uplo, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let k = cut::<B>(Routine::Potrf, a.rows())?;
        Ok(cholesky::factor_in_halves(uplo, a, k, ctx)?)
    }

    fn lacpy(&self, part: Part, a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(elementwise::copy(part, a, b, ctx)?)
    }

    fn laset(&self, part: Part, off_diagonal: T, diagonal: T, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(elementwise::set(part, off_diagonal, diagonal, a, ctx)?)
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        require(part != Part::Full, "only cuts triangles into rectangles")?;
        Ok(elementwise::scale_triangle(part, alpha, a, ctx)?)
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, B>,
        beta: T,
        b: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        require(part != Part::Full, "only cuts triangles into rectangles")?;
        Ok(elementwise::add_triangle(part, op, alpha, a, beta, b, ctx)?)
    }
}
