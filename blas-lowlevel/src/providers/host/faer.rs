//! faer's kernels, spread over our pool.

use tileblas_handles::Cpu;

use super::matrices::{by_right_hand_sides, kernels, left_lower_triangle, matrix_mut, with_scratch};
use super::product::Product;
use crate::prelude::*;
use crate::views;

pub(crate) struct Faer;

// SAFETY: faer is given the views and workspace, and has finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for Faer {
    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::new(Part::Full, alpha, (op_a, a), (op_b, b), beta).write_with_faer(c, ctx)
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::rank_k(Product::write_with_faer, symmetry, uplo, op, alpha, a, beta, c, ctx)
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cpu>,
        mut b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        views::lascl(Part::Full, alpha, b.reborrow(), ctx)?;
        let (l, unit) = (left_lower_triangle(side, uplo, op, a), diag == Diag::Unit);
        by_right_hand_sides(side, uplo, op, b, 1, ctx, |sides| (kernels().solve_lower)(l, unit, sides));
        Ok(())
    }

    /// faer overwrites entries of the other triangle, so it works on a copy.
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, first) = (a.rows(), a.origin().1);
        Ok(crate::providers::composed::on_lower_copy(uplo, a, ctx, |mut copy| {
            // The other triangle may hold subnormal numbers from an earlier call, which are slow to compute with.
            views::laset(Part::Upper, T::zero(), T::zero(), copy.reborrow().slice(.., 1..), ctx)?;
            views::make_diagonal_real(copy.reborrow(), ctx)?;
            let factored = with_scratch(n + 64, ctx, |scratch| {
                Ok((kernels().faer_cholesky)(matrix_mut(copy.reborrow()), scratch))
            })?;
            views::make_diagonal_real(copy.reborrow(), ctx)?;
            let checked = factored.err().unwrap_or(n);
            match (0..checked).find(|&i| !copy[(i, i)].is_finite()).or(factored.err()) {
                Some(position) => Err(Error::NotPositiveDefinite { routine: "potrf", position: first + position }),
                None => Ok(()),
            }
        })?)
    }
}
