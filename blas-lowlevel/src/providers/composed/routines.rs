//! Which composition serves which routine.

use super::vectors::{alike, changing_column, reading_column, with_constant};
use super::{
    Composed, batched, cholesky, elementwise, halve, householder, on_pool_if_large, range, symmetric, triangular,
    vectors,
};
use crate::prelude::*;
use crate::providers::require;
use crate::views;

const A_LEAF: Refusal = Refusal::Declined("leaves small sizes to others");
const TRIANGLES_ONLY: &str = "only cuts triangles into rectangles";

// SAFETY: everything here is safe code over the views that it is given.
unsafe impl<T: Scalar, B: Backend> Routines<T, B> for Composed {
    fn axpy(&self, alpha: Alpha<T, B>, x: View<T, B>, y: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(match alpha {
            Alpha::Host(alpha) => {
                let (x, y) = alike(x, y);
                views::geadd(Part::Full, Op::NoTrans, alpha, x, T::one(), y, ctx)
            }
            Alpha::Device(alpha) => views::gemm(Op::NoTrans, Op::NoTrans, T::one(), alpha, x, T::one(), y, ctx),
        }?)
    }

    fn scal(&self, alpha: Alpha<T, B>, x: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(match alpha {
            Alpha::Host(alpha) => views::lascl(Part::Full, alpha, x.into_column_if_contiguous(), ctx),
            Alpha::Device(alpha) => views::scale_by(Side::Left, alpha, x, ctx),
        }?)
    }

    fn copy(&self, x: View<T, B>, y: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let (x, y) = alike(x, y);
        Ok(views::lacpy(Part::Full, x, y, ctx)?)
    }

    fn gemv(
        &self,
        op: Op,
        alpha: T,
        a: View<T, B>,
        x: View<T, B>,
        beta: T,
        y: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(reading_column(x, ctx, |x| {
            changing_column(y, ctx, |y| views::gemm(op, Op::NoTrans, alpha, a, x, beta, y, ctx))
        })?)
    }

    fn ger(
        &self,
        symmetry: Symmetry,
        alpha: T,
        x: View<T, B>,
        y: View<T, B>,
        a: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(reading_column(y, ctx, |y| views::gemm(Op::Trans, symmetry.op(), alpha, x, y, T::one(), a, ctx))?)
    }

    fn symv(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        alpha: T,
        a: View<T, B>,
        x: View<T, B>,
        beta: T,
        y: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(reading_column(x, ctx, |x| {
            changing_column(y, ctx, |y| views::symm(symmetry, Side::Left, uplo, alpha, a, x, beta, y, ctx))
        })?)
    }

    fn trmv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, B>,
        x: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(changing_column(x, ctx, |x| views::trmm(Side::Left, uplo, op, diag, T::one(), a, x, ctx))?)
    }

    fn trsv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, B>,
        x: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(changing_column(x, ctx, |x| views::trsm(Side::Left, uplo, op, diag, T::one(), a, x, ctx))?)
    }

    fn gemmt(
        &self,
        uplo: Uplo,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, B>,
        b: View<T, B>,
        beta: T,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(symmetric::product_on_triangle(uplo, op_a, op_b, alpha, a, b, beta, c, ctx)?)
    }

    fn symm(
        &self,
        symmetry: Symmetry,
        side: Side,
        uplo: Uplo,
        alpha: T,
        a: View<T, B>,
        b: View<T, B>,
        beta: T,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(symmetric::multiply(symmetry, side, uplo, alpha, a, b, beta, c, ctx)?)
    }

    fn rank_2k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, B>,
        b: View<T, B>,
        beta: T,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(symmetric::rank_2k(symmetry, uplo, op, alpha, a, b, beta, c, ctx)?)
    }

    fn trmm(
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
        Ok(triangular::multiply(side, uplo, op, diag, alpha, a, b, ctx)?)
    }

    fn trmm_into(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, B>,
        b: View<T, B>,
        mut c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        views::lacpy(Part::Full, b, c.reborrow(), ctx)?;
        Ok(views::trmm(side, uplo, op, diag, alpha, a, c, ctx)?)
    }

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
        let k = halve::<B>(Routine::Trsm, a.rows()).ok_or(A_LEAF)?;
        Ok(triangular::solve_in_halves(side, uplo, op, diag, alpha, a, b, k, ctx)?)
    }

    fn potrf(&self, uplo: Uplo, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let k = halve::<B>(Routine::Potrf, a.rows()).ok_or(A_LEAF)?;
        Ok(cholesky::factor_in_halves(uplo, a, k, ctx)?)
    }

    fn potrs(&self, uplo: Uplo, a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(cholesky::solve(uplo, a, b, ctx)?)
    }

    fn potri(&self, uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(on_pool_if_large(a.rows(), 2 * a.rows(), ctx, |ctx| {
            views::trtri_unchecked(uplo, Diag::NonUnit, a.reborrow(), ctx)?;
            views::lauum(uplo, a, ctx)
        })?)
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(triangular::invert(uplo, diag, a, ctx)?)
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(cholesky::square_factor(uplo, a, ctx)?)
    }

    fn getrs(
        &self,
        op: Op,
        a: View<T, B>,
        pivots: PivotsRef<B>,
        b: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let swap = |direction, b: &mut ViewMut<T, B>| views::laswp(direction, pivots, b.reborrow(), ctx);
        let solve =
            |uplo, diag, b: &mut ViewMut<T, B>| views::trsm(Side::Left, uplo, op, diag, T::one(), a, b.reborrow(), ctx);
        Ok(super::solve_by_lu(op, b, swap, solve)?)
    }

    fn geqrf(&self, a: ViewMut<T, B>, tau: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let half = halve::<B>(Routine::Geqrf, a.cols()).ok_or(A_LEAF)?;
        Ok(householder::factor(a, tau, half.min(B::leaf_order(Routine::Larfb).max(1)), ctx)?)
    }

    fn geqrt(&self, a: ViewMut<T, B>, t: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(match halve::<B>(Routine::Geqrf, a.cols()) {
            Some(k) => householder::factor_qr_in_halves(a, t, k, ctx),
            None => householder::with_reflectors_then_block(a, t, ctx, |a, tau| views::geqrf_unchecked(a, tau, ctx)),
        }?)
    }

    fn larft(&self, v: View<T, B>, tau: View<T, B>, t: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(householder::block_factor(v, tau, t, ctx)?)
    }

    fn larfb(
        &self,
        side: Side,
        op: Op,
        v: View<T, B>,
        t: View<T, B>,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(householder::apply_block(side, op, v, t, c, ctx)?)
    }

    fn ungqr(&self, a: ViewMut<T, B>, tau: View<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(householder::form_q(a, tau, ctx)?)
    }

    fn unmqr(
        &self,
        side: Side,
        op: Op,
        v: View<T, B>,
        tau: View<T, B>,
        c: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(householder::apply_all(side, op, v, tau, c, ctx)?)
    }

    fn hegst(&self, pencil: Pencil, uplo: Uplo, a: ViewMut<T, B>, b: View<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(cholesky::reduce_pencil(pencil, uplo, a, b, ctx)?)
    }

    /// A range as a part of the whole spectrum.
    fn heevr(
        &self,
        uplo: Uplo,
        mut a: ViewMut<T, B>,
        first: usize,
        mut values: ViewMut<T::Real, B>,
        vectors: Option<ViewMut<T, B>>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let (n, range) = (a.rows(), first..first + values.rows());
        Ok(ctx.workspace(n, 1, |mut all| {
            match vectors {
                None => views::heevd(Eigen::Values, uplo, a.reborrow(), all.reborrow(), ctx)?,
                Some(mut vectors) => ctx.workspace(n, n, |mut copy| {
                    views::lacpy(uplo.into(), a.as_view(), copy.reborrow(), ctx)?;
                    views::heevd(Eigen::Vectors, uplo, copy.reborrow(), all.reborrow(), ctx)?;
                    vectors.copy_from(copy.as_view().slice(.., range.clone()), ctx)
                })?,
            }
            values.copy_from(all.as_view().slice(range, ..), ctx)
        })?)
    }

    /// A wide matrix through its adjoint, for a vendor that takes only tall ones.
    fn gesvd(
        &self,
        a: ViewMut<T, B>,
        values: ViewMut<T::Real, B>,
        u: Option<ViewMut<T, B>>,
        vh: Option<ViewMut<T, B>>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        require(a.rows() < a.cols(), "only turns wide matrices into tall ones")?;
        let adjoint = |from: View<T, B>, to: ViewMut<T, B>| {
            views::geadd(Part::Full, Op::ConjTrans, T::one(), from, T::zero(), to, ctx)
        };
        let [(v_cols, v_rows), (uh_cols, uh_rows)] =
            [vh.as_ref().map_or((0, 0), ViewMut::shape), u.as_ref().map_or((0, 0), ViewMut::shape)];
        Ok(ctx.workspace(a.cols(), a.rows(), |mut tall| {
            ctx.workspace(v_rows, v_cols, |mut v| {
                ctx.workspace(uh_rows, uh_cols, |mut uh| {
                    adjoint(a.as_view(), tall.reborrow())?;
                    views::gesvd(
                        tall,
                        values,
                        vh.is_some().then_some(v.reborrow()),
                        u.is_some().then_some(uh.reborrow()),
                        ctx,
                    )?;
                    u.map_or(Ok(()), |u| adjoint(uh.as_view(), u))?;
                    vh.map_or(Ok(()), |vh| adjoint(v.as_view(), vh))
                })
            })
        })?)
    }

    fn lacpy(&self, part: Part, a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(elementwise::copy(part, a, b, ctx)?)
    }

    fn laset(&self, part: Part, off_diagonal: T, diagonal: T, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(elementwise::set(part, off_diagonal, diagonal, a, ctx)?)
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        require(part != Part::Full, TRIANGLES_ONLY)?;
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
        require(part != Part::Full, TRIANGLES_ONLY)?;
        Ok(elementwise::add_triangle(part, op, alpha, a, beta, b, ctx)?)
    }

    fn pointwise(&self, operation: Pointwise, a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        require(operation == Pointwise::Multiply, "cannot compose a quotient")?;
        Ok(a.col_chunks(1).zip(b.col_chunks(1)).try_for_each(|(a, b)| views::scale_by(Side::Left, a, b, ctx))?)
    }

    fn shift_diagonal(&self, alpha: T, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let diagonal = a.diagonal();
        Ok(with_constant(alpha, diagonal.cols(), ctx, |shift| {
            views::axpy(Alpha::Host(T::one()), shift, diagonal, ctx)
        })?)
    }

    fn conjugate(&self, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let imaginary_parts =
            a.col_chunks(1).filter_map(ViewMut::into_row).map(|column| column.into_real_parts().row(1));
        Ok({ imaginary_parts }.try_for_each(|parts| views::scal(Alpha::Host(-T::Real::one()), parts, ctx))?)
    }

    fn mirror(&self, symmetry: Symmetry, uplo: Uplo, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(symmetric::mirror(symmetry, uplo, a, ctx)?)
    }

    fn gather_columns(&self, indices: &[usize], a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(indices
            .iter()
            .zip(b.col_chunks(1))
            .try_for_each(|(&index, mut column)| column.copy_from(a.col(index), ctx))?)
    }

    fn trace(&self, a: View<T, B>, result: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(vectors::sum(a.diagonal(), result, ctx)?)
    }

    fn inner(&self, a: View<T, B>, b: View<T, B>, result: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(ctx.workspace(1, a.cols(), |mut dots| {
            views::column_dots(a, b, dots.reborrow(), ctx)?;
            vectors::sum(dots.as_view(), result, ctx)
        })?)
    }

    fn column_dots(&self, a: View<T, B>, b: View<T, B>, results: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(results
            .col_chunks(1)
            .enumerate()
            .try_for_each(|(j, result)| views::dot(Symmetry::Hermitian, a.col(j), b.col(j), result, ctx))?)
    }

    fn column_norms(&self, a: View<T, B>, results: ViewMut<T::Real, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(a.col_chunks(1)
            .zip(results.col_chunks(1))
            .try_for_each(|(column, result)| views::nrm2(column, result, ctx))?)
    }

    fn check_finite(&self, routine: &'static str, part: Part, a: View<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        Ok(ctx.as_one_routine(|ctx| range::check_finite(routine, part, a, ctx))?)
    }

    fn gemm_batched(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: BatchRef<T, B>,
        b: BatchRef<T, B>,
        beta: T,
        c: BatchMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(batched::for_each_item(c, ctx, |place, c, ctx| {
            views::gemm(op_a, op_b, alpha, batched::serving(a, place), batched::serving(b, place), beta, c, ctx)
        })?)
    }

    fn trsm_batched(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: BatchRef<T, B>,
        b: BatchMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(batched::for_each_item(b, ctx, |place, b, ctx| {
            views::trsm(side, uplo, op, diag, alpha, batched::serving(a, place), b, ctx)
        })?)
    }

    fn potrf_batched(
        &self,
        uplo: Uplo,
        a: BatchMut<T, B>,
        statuses: ViewMut<i32, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(batched::cholesky(uplo, a, statuses, ctx)?)
    }

    fn getrf_batched(
        &self,
        a: BatchMut<T, B>,
        pivots: BatchPivotsMut<B>,
        statuses: ViewMut<i32, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(batched::lu(a, pivots, statuses, ctx)?)
    }

    fn getrs_batched(
        &self,
        op: Op,
        a: BatchRef<T, B>,
        pivots: BatchPivotsRef<B>,
        b: BatchMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        Ok(batched::for_each_item(b, ctx, |place, b, ctx| {
            views::getrs(op, batched::serving(a, place), pivots.item(place.min(a.count() - 1)), b, ctx)
        })?)
    }
}
