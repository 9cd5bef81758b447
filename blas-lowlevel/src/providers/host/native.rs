//! Our own host kernels.

use tileblas_handles::{Cpu, Element};
use tileblas_host_kernels::{Action, LEAF_ORDER, cholesky_scratch_len};

use super::elementwise::{self, all_columns, change_columns, for_columns, in_panels, scaled, zip_elements};
use super::matrices::{as_lower, kernels, matrix, matrix_mut, with_scratch};
use super::product::Product;
use super::{level2, lu, norms, qr, reflect, triangular, vectors};
use crate::operands::with_any_view;
use crate::prelude::*;
use crate::providers::composed::{changing_column, reading_column};
use crate::providers::require;
use crate::views;

pub(crate) struct HostKernels;

const TOO_LARGE: &str = "has only a leaf kernel for this routine";

// SAFETY: the kernels are given the views and workspace, and have finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for HostKernels {
    fn axpy(&self, alpha: Alpha<T, Cpu>, x: View<T, Cpu>, y: ViewMut<T, Cpu>, _: &ExecutionContext<Cpu>) -> Attempt {
        let alpha = alpha.value();
        zip_vectors(x, y, move |from, to| *to += alpha * from);
        Ok(())
    }

    fn scal(&self, alpha: Alpha<T, Cpu>, x: ViewMut<T, Cpu>, _: &ExecutionContext<Cpu>) -> Attempt {
        require(x.ld() == 1, "leaves a spread vector to `lascl`")?;
        let alpha = alpha.value();
        vectors::map(x.into_column_if_contiguous().into_col_slice(0), move |value| scaled(alpha, value));
        Ok(())
    }

    fn copy(&self, x: View<T, Cpu>, y: ViewMut<T, Cpu>, _: &ExecutionContext<Cpu>) -> Attempt {
        zip_vectors(x, y, |from, to| *to = from);
        Ok(())
    }

    fn swap(&self, x: ViewMut<T, Cpu>, y: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        change_pair(x, y, ctx, <[T]>::swap_with_slice)
    }

    fn dot(
        &self,
        symmetry: Symmetry,
        x: View<T, Cpu>,
        y: View<T, Cpu>,
        result: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(reading_column(y, ctx, |y| {
            reduce_vector(x, result, ctx, |x| vectors::dot(symmetry, x, y.col_as_slice(0))).map_err(Refusal::into_error)
        })?)
    }

    fn nrm2(&self, x: View<T, Cpu>, result: ViewMut<T::Real, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        reduce_vector(x, result, ctx, vectors::norm)
    }

    fn asum(&self, x: View<T, Cpu>, result: ViewMut<T::Real, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        reduce_vector(x, result, ctx, vectors::sum_of_parts)
    }

    fn iamax(&self, x: View<T, Cpu>, result: ViewMut<i32, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        reduce_vector(x, result, ctx, |x| vectors::place_of_largest(x) as i32 + 1)
    }

    fn rot(&self, x: ViewMut<T, Cpu>, y: ViewMut<T, Cpu>, c: T::Real, s: T, ctx: &ExecutionContext<Cpu>) -> Attempt {
        change_pair(x, y, ctx, |x, y| vectors::rotate(x, y, c, s))
    }

    fn symv(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        alpha: T,
        a: View<T, Cpu>,
        x: View<T, Cpu>,
        beta: T,
        y: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(reading_column(x, ctx, |x| {
            changing_column(y, ctx, |mut y| {
                views::lascl(Part::Full, beta, y.reborrow(), ctx)?;
                level2::add_symmetric_product(symmetry, uplo, alpha, a, x.col_as_slice(0), y.into_col_slice(0));
                Ok(())
            })
        })?)
    }

    fn trmv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cpu>,
        x: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(changing_column(x, ctx, |x| {
            level2::apply_triangle(Pointwise::Multiply, uplo, op, diag, a, x.into_col_slice(0));
            Ok(())
        })?)
    }

    fn trsv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cpu>,
        x: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Ok(changing_column(x, ctx, |x| {
            level2::apply_triangle(Pointwise::Divide, uplo, op, diag, a, x.into_col_slice(0));
            Ok(())
        })?)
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
        Product::new(Part::Full, alpha, (op_a, a), (op_b, b), beta).write_with_ours(c, ctx)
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
        Product::new(uplo.into(), alpha, (op_a, a), (op_b, b), beta).write_with_ours(c, ctx)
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
        Product::rank_k(Product::write_with_ours, symmetry, uplo, op, alpha, a, beta, c, ctx)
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
        if side == Side::Left && b.cols() == 1 {
            views::lascl(Part::Full, alpha, b.reborrow(), ctx)?;
            level2::apply_triangle(Pointwise::Divide, uplo, op, diag, a, b.into_col_slice(0));
            return Ok(());
        }
        triangular::apply(Action::Divide, (side, uplo, op, diag), alpha, a, b, ctx)
    }

    fn trmm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        triangular::apply(Action::Multiply, (side, uplo, op, diag), alpha, a, b, ctx)
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        triangular::apply_to_itself(Action::Divide, uplo, diag, a, ctx)
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        triangular::apply_to_itself(Action::Multiply, uplo, Diag::NonUnit, a, ctx)
    }

    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, first) = (a.rows(), a.origin().1);
        require(n <= LEAF_ORDER, TOO_LARGE)?;
        Ok(with_scratch(cholesky_scratch_len(n), ctx, |scratch| {
            (kernels().cholesky_leaf)(as_lower(uplo, a), scratch)
                .map_err(|position| Error::NotPositiveDefinite { routine: "potrf", position: first + position })
        })?)
    }

    fn getrf(&self, a: ViewMut<T, Cpu>, pivots: PivotsMut<Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        Ok(lu::factor(a, pivots, ctx)?)
    }

    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<Cpu>,
        a: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        lu::swap_rows(direction, pivots, 0, a, ctx);
        Ok(())
    }

    fn geqrf(&self, a: ViewMut<T, Cpu>, tau: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        qr::factor(a, tau.into_col_slice(0), ctx)
    }

    fn geqrt(&self, a: ViewMut<T, Cpu>, t: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        qr::factor_with_block(a, t, ctx)
    }

    fn larfb(
        &self,
        side: Side,
        op: Op,
        v: View<T, Cpu>,
        t: View<T, Cpu>,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        reflect::apply_block(side, op, v, t, c, ctx)
    }

    fn lacpy(&self, part: Part, a: View<T, Cpu>, b: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        change_columns(part, b, ctx, |column, top, j| {
            column.copy_from_slice(&a.col_as_slice(j)[top..][..column.len()])
        });
        Ok(())
    }

    fn laset(
        &self,
        part: Part,
        off_diagonal: T,
        diagonal: T,
        a: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        change_columns(part, a, ctx, |column, top, j| {
            column.fill(off_diagonal);
            if let Some(entry) = j.checked_sub(top).and_then(|i| column.get_mut(i)) {
                *entry = diagonal;
            }
        });
        Ok(())
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        change_columns(part, a, ctx, |column, _, _| vectors::map(column, move |value| scaled(alpha, value)));
        Ok(())
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let height = b.rows();
        in_panels(b, height, ctx, |panel| elementwise::add(part, op, alpha, a, beta, panel));
        Ok(())
    }

    fn convert(&self, part: Part, a: AnyView<Cpu>, b: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        with_any_view!(a => zip_elements(part, a, b, ctx, |from, to| *to = T::from_c64(from.to_c64())));
        Ok(())
    }

    fn pointwise(
        &self,
        operation: Pointwise,
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        match operation {
            Pointwise::Multiply => zip_elements(Part::Full, a, b, ctx, |by, value| *value *= by),
            Pointwise::Divide => {
                zip_elements(Part::Full, a, b, ctx, |by, value| *value = vectors::quotient(*value, by))
            }
        }
        Ok(())
    }

    fn scale_by(&self, side: Side, x: View<T, Cpu>, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        Ok(reading_column(x, ctx, |x| {
            let x = x.into_col_slice(0);
            change_columns(Part::Full, a, ctx, |column, _, j| match side {
                Side::Left => vectors::zip_with(x, column, |by, value| *value *= by),
                Side::Right => {
                    let by = x[j];
                    vectors::map(column, move |value| value * by);
                }
            });
            Ok(())
        })?)
    }

    fn conjugate(&self, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        change_columns(Part::Full, a, ctx, |column, _, _| vectors::map(column, T::conj));
        Ok(())
    }

    fn gather_columns(
        &self,
        indices: &[usize],
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        change_columns(Part::Full, b, ctx, |column, _, j| column.copy_from_slice(a.col_as_slice(indices[j])));
        Ok(())
    }

    fn norm(
        &self,
        norm: Norm,
        structure: Structure,
        a: View<T, Cpu>,
        mut result: ViewMut<T::Real, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        result[(0, 0)] = norms::norm(norm, structure, a, ctx)?;
        Ok(())
    }

    fn column_dots(
        &self,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        results: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        in_panels(results, a.rows(), ctx, |panel| {
            for_columns(Part::Full, panel, |result, _, j| {
                result[0] = vectors::dot(Symmetry::Hermitian, a.col_as_slice(j), b.col_as_slice(j))
            });
        });
        Ok(())
    }

    fn column_norms(&self, a: View<T, Cpu>, results: ViewMut<T::Real, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        in_panels(results, a.rows(), ctx, |panel| {
            for_columns(Part::Full, panel, |result, _, j| result[0] = vectors::norm(a.col_as_slice(j)))
        });
        Ok(())
    }

    fn check_finite(&self, routine: &'static str, part: Part, a: View<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        if all_columns(part, a, ctx, vectors::is_finite) { Ok(()) } else { Err(Error::NotFinite { routine }.into()) }
    }
}

/// Stores what `reduce` makes of the elements of a vector.
fn reduce_vector<T: Scalar, R: Element>(
    x: View<T, Cpu>,
    mut result: ViewMut<R, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    reduce: impl FnOnce(&[T]) -> R,
) -> Attempt {
    Ok(reading_column(x, ctx, |x| {
        result[(0, 0)] = reduce(x.col_as_slice(0));
        Ok(())
    })?)
}

#[inline(always)]
fn zip_vectors<T: Scalar>(x: View<T, Cpu>, y: ViewMut<T, Cpu>, change: impl Fn(T, &mut T)) {
    if x.ld() == 1 && y.ld() == 1 {
        vectors::zip_with(
            x.into_column_if_contiguous().into_col_slice(0),
            y.into_column_if_contiguous().into_col_slice(0),
            change,
        );
    } else {
        matrix(x).row(0).iter().zip(matrix_mut(y).row_mut(0).iter_mut()).for_each(|(&from, to)| change(from, to));
    }
}

fn change_pair<T: Scalar>(
    x: ViewMut<T, Cpu>,
    y: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
    change: impl FnOnce(&mut [T], &mut [T]),
) -> Attempt {
    Ok(changing_column(x, ctx, |x| {
        changing_column(y, ctx, |y| {
            change(x.into_col_slice(0), y.into_col_slice(0));
            Ok(())
        })
    })?)
}
