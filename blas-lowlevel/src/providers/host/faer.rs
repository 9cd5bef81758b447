//! faer's kernels, spread over our pool.
//!
//! Its LU and QR factorizations are not offered: the one does not survive a zero pivot, and the other has reflectors
//! of its own kind.

use tileblas_handles::Cpu;

use super::matrices::{
    acts_as_upper, kernels, left_lower_triangle, matrix_mut, right_hand_sides, with_scratch, work_on_sides,
};
use super::parallel::Team;
use super::product::Product;
use super::spectral;
use crate::prelude::*;
use crate::providers::composed::{factor_in_halves, on_lower_copy};
use crate::views;

pub(crate) struct Faer;

/// The order of the largest block that is factored on a copy.
const LARGEST_COPY: usize = 144;

// SAFETY: faer is given the views and workspace, and has finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for Faer {
    fn gemv(
        &self,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        x: View<T, Cpu>,
        beta: T,
        y: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::new(Part::Full, alpha, (op, a), (Op::Trans, x), beta).transposed().write_with_faer(y, ctx)
    }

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

    fn gemmt(
        &self,
        uplo: Uplo,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::new(uplo.into(), alpha, (op_a, a), (op_b, b), beta).write_with_faer(c, ctx)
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
        let team = Team::new::<T>(work_on_sides(a.rows(), &b), ctx);
        team.share(ctx, right_hand_sides(side, acts_as_upper(side, uplo, op), b, team, 1), |(_, b)| {
            (kernels().solve_lower)(l, unit, b)
        });
        Ok(())
    }

    fn heevd(
        &self,
        job: Eigen,
        uplo: Uplo,
        a: ViewMut<T, Cpu>,
        values: ViewMut<T::Real, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(spectral::eigen(job, uplo, a, values, ctx)?)
    }

    fn gesvd(
        &self,
        a: ViewMut<T, Cpu>,
        values: ViewMut<T::Real, Cpu>,
        u: Option<ViewMut<T, Cpu>>,
        vh: Option<ViewMut<T, Cpu>>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(spectral::svd(a, values, u, vh, ctx)?)
    }

    /// faer overwrites entries of the other triangle, so it works on copies of diagonal blocks.
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, first) = (a.rows(), a.origin().1);
        if n > LARGEST_COPY {
            return Ok(factor_in_halves(uplo, a, (n / 2).next_multiple_of(48), ctx)?);
        }
        Ok(on_lower_copy(uplo, a, ctx, |mut copy| {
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
