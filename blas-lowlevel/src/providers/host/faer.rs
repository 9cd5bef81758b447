//! faer's kernels, spread over our pool.

use tileblas_handles::Cpu;
use tileblas_host_kernels::Factor;
use tileblas_host_kernels::faer::reborrow::ReborrowMut;
use tileblas_host_kernels::faer::{Accum, MatMut};

use super::elementwise::scale;
use super::matrices::{as_left_lower, as_lower, factor, kernels, matrix_mut, with_scratch};
use super::parallel::Team;
use crate::prelude::*;
use crate::views;

pub(crate) struct Faer;

/// `alpha·a·b + beta·(the output)`
#[derive(Clone, Copy)]
struct Product<'a, T> {
    alpha: T,
    a: Factor<'a, T>,
    b: Factor<'a, T>,
    beta: T,
}

impl<T: Scalar> Product<'_, T> {
    fn split_rows(self, at: usize) -> [Self; 2] {
        <[_; 2]>::from(self.a.0.split_at_row(at)).map(|a| Self { a: (a, self.a.1), ..self })
    }

    fn split_cols(self, at: usize) -> [Self; 2] {
        <[_; 2]>::from(self.b.0.split_at_col(at)).map(|b| Self { b: (b, self.b.1), ..self })
    }

    fn transposed(self) -> Self {
        Self { a: (self.b.0.transpose(), self.b.1), b: (self.a.0.transpose(), self.a.1), ..self }
    }

    /// Applies `beta`, which faer has only as zero or one.
    #[inline]
    fn prepare(&self, part: Part, c: MatMut<'_, T>) -> Accum {
        if self.beta.is_zero() {
            return Accum::Replace;
        }
        if !self.beta.is_one() {
            scale(part, self.beta, c, Team::ALONE);
        }
        Accum::Add
    }

    #[inline]
    fn write(self, mut c: MatMut<'_, T>, team: Team) {
        if team.can_cut(c.nrows().max(c.ncols())) {
            return self.write_in_halves(c, team);
        }
        let accum = self.prepare(Part::Full, c.rb_mut());
        (kernels().product)(c, accum, self.a, self.b, self.alpha);
    }

    fn write_in_halves(self, c: MatMut<'_, T>, team: Team) {
        let (rows, cols) = c.shape();
        let ([first, second], (c1, c2)) = if rows >= cols {
            (self.split_rows(team.cut(rows)), c.split_at_row_mut(team.cut(rows)))
        } else {
            (self.split_cols(team.cut(cols)), c.split_at_col_mut(team.cut(cols)))
        };
        team.both(|team| first.write(c1, team), |team| second.write(c2, team));
    }

    fn write_lower(self, mut c: MatMut<'_, T>, team: Team) {
        if !team.can_cut(c.nrows()) {
            let accum = self.prepare(Part::Lower, c.rb_mut());
            return (kernels().lower_product)(c, accum, self.a, self.b, self.alpha);
        }
        // The square under the diagonal is as much work as the two triangles together.
        let half = (c.nrows() / 2).next_multiple_of(4);
        let (c11, _, c21, c22) = c.split_at_mut(half, half);
        let [[p11, _], [p21, p22]] = self.split_rows(half).map(|rows| rows.split_cols(half));
        team.both(
            |team| p21.write(c21, team),
            |team| team.both(|team| p11.write_lower(c11, team), |team| p22.write_lower(c22, team)),
        );
    }
}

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
        let team = Team::new::<T>((a.rows() * a.cols()).saturating_mul(c.cols()), ctx);
        Product { alpha, a: factor(op_a, a), b: factor(op_b, b), beta }.write(matrix_mut(c), team);
        Ok(())
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        mut c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let team = Team::new::<T>((a.rows() * a.cols()).saturating_mul(c.cols()) / 2, ctx);
        let product = Product { alpha, a: factor(op, a), b: factor(symmetry.opposite(op), a), beta };
        let product = if uplo == Uplo::Lower { product } else { product.transposed() };
        product.write_lower(as_lower(uplo, c.reborrow()), team);
        if symmetry == Symmetry::Hermitian {
            (0..c.rows()).for_each(|i| c[(i, i)] = T::from_real(c[(i, i)].re()));
        }
        Ok(())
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
        let team = Team::new::<T>((b.rows() * b.cols()).saturating_mul(a.rows()) / 2, ctx);
        let (l, b) = as_left_lower(side, uplo, op, a, b);
        team.by_columns(b, 0, &|block, _| (kernels().solve_lower)(l, diag == Diag::Unit, block));
        Ok(())
    }

    /// faer overwrites entries of the other triangle, so it works on a copy.
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, first) = (a.rows(), a.origin().1);
        Ok(crate::providers::composed::on_lower_copy(uplo, a, ctx, |mut copy| {
            // The other triangle may hold subnormal numbers from an earlier call, which are slow to compute with.
            views::laset(Part::Upper, T::zero(), T::zero(), copy.reborrow().slice(.., 1..), ctx)?;
            let factored = with_scratch(n + 64, ctx, |scratch| {
                Ok((kernels().faer_cholesky)(matrix_mut(copy.reborrow()), scratch))
            })?;
            let checked = factored.err().unwrap_or(n);
            match (0..checked).find(|&i| !copy[(i, i)].is_finite()).or(factored.err()) {
                Some(position) => Err(Error::NotPositiveDefinite { routine: "potrf", position: first + position }),
                None => Ok(()),
            }
        })?)
    }
}
