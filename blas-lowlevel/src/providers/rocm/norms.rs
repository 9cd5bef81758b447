//! Matrix norms, which AMD's libraries lack, composed of rocBLAS's reductions.
//!
//! The matrix is written out a panel at a time. The BLAS has no modulus, but that is the norm of a vector of one.

use tileblas_handles::Rocm;

use super::reductions::{largest, unscaled_column_norms};
use crate::prelude::*;
use crate::providers::composed::{explicit, power_near, with_constant};
use crate::providers::gpu::batched::peek;
use crate::views;

/// The first layer of the `native` provider.
pub(crate) struct Norms;

const PANEL_ELEMENTS: usize = 1 << 20;

/// Writes the columns from `left` on of the matrix that `a` stands for into `panel`.
fn write_out<T: Scalar>(
    structure: Structure,
    a: View<T, Rocm>,
    left: usize,
    mut panel: ViewMut<T, Rocm>,
    ctx: &ExecutionContext<Rocm>,
) -> Result<()> {
    let columns = left..left + panel.cols();
    let (Structure::Hermitian(uplo) | Structure::Triangular(uplo, _)) = structure else {
        return panel.copy_from(a.slice(.., columns), ctx);
    };
    let (top, bottom) = (columns.start.min(a.rows()), columns.end.min(a.rows()));
    let (stored, other) = if uplo == Uplo::Lower { (bottom..a.rows(), 0..top) } else { (0..top, bottom..a.rows()) };
    let [mut rectangle, mut corner, image] =
        panel.slices([stored.clone(), top..bottom, other.clone()].map(|rows| (rows, 0..columns.len())));
    let triangle = a.slice(top..bottom, columns.clone());
    rectangle.copy_from(a.slice(stored, columns.clone()), ctx)?;
    if let Structure::Triangular(_, diag) = structure {
        return explicit(uplo, diag, triangle, corner, ctx).and_then(|()| views::clear(image, ctx));
    }
    views::lacpy(uplo.into(), triangle, corner.reborrow(), ctx)?;
    views::mirror(Symmetry::Hermitian, uplo, corner, ctx)?;
    views::geadd(Part::Full, Op::Trans, T::one(), a.slice(columns, other), T::zero(), image, ctx)
}

/// The elements of a column of workspace, as a block with `rows` rows.
fn reshaped<'a, T: Scalar>(column: &'a mut ViewMut<T, Rocm>, rows: usize) -> Result<ViewMut<'a, T, Rocm>> {
    // SAFETY: these are the same elements, and workspace needs no ordering within its own context.
    unsafe { ViewMut::from_raw_parts_mut(column.as_mut_ptr(), rows, column.rows() / rows, rows) }
}

fn as_row<T: Scalar>(column: View<'_, T, Rocm>) -> View<'_, T, Rocm> {
    column.into_row().expect("it is one column")
}

/// The largest of some sizes, or NaN if one is.
fn largest_size<R: RealScalar>(sizes: View<R, Rocm>, ctx: &ExecutionContext<Rocm>) -> Result<f64> {
    let sum: R = ctx.deferred(|ctx| views::read_back(ctx, |sum| views::asum(sizes, sum, ctx)))?;
    if sum.to_f64().is_nan() { Ok(f64::NAN) } else { largest(as_row(sizes), ctx) }
}

/// The norm of one panel, whose elements are given as a column. For the infinity norm it adds to `row_sums` instead.
fn panel_norm<T: Scalar>(
    norm: Norm,
    mut elements: ViewMut<T, Rocm>,
    row_sums: ViewMut<T::Real, Rocm>,
    ctx: &ExecutionContext<Rocm>,
) -> Result<f64> {
    let (one, rows, len) = (T::Real::one(), row_sums.rows(), elements.rows());
    let most = largest_size(elements.as_view().into_real_parts(), ctx)?;
    if most == 0.0 || !most.is_finite() {
        return Ok(most);
    }
    // Now no square overflows, and those that underflow do not matter.
    let scale = power_near::<T>(most);
    views::lascl(Part::Full, T::from_real(one / scale), elements.reborrow(), ctx)?;
    ctx.workspace(len, 1, |mut moduli| {
        let results = moduli.reborrow().into_row().expect("it is one column");
        unscaled_column_norms(as_row(elements.as_view()), results, ctx).map_err(Refusal::into_error)?;
        let scaled_norm = match norm {
            Norm::Max => largest(as_row(moduli.as_view()), ctx)?,
            Norm::Frobenius => ctx.workspace::<T::Real, _>(1, 1, |mut result| {
                views::nrm2(moduli.as_view(), result.reborrow(), ctx)?;
                Ok(peek(result.as_view(), ctx)?[0].to_f64())
            })?,
            Norm::One => ctx.workspace(len / rows, 1, |mut sums| {
                let moduli = reshaped(&mut moduli, rows)?.into_view();
                with_constant(one, rows, ctx, |ones| {
                    views::gemv(Op::Trans, one, moduli, ones, Zero::zero(), sums.reborrow(), ctx)
                })?;
                largest(as_row(sums.as_view()), ctx)
            })?,
            Norm::Infinity => {
                let moduli = reshaped(&mut moduli, rows)?.into_view();
                with_constant(scale, len / rows, ctx, |scales| {
                    views::gemv(Op::NoTrans, one, moduli, scales, one, row_sums, ctx)
                })?;
                0.0
            }
        };
        Ok(scaled_norm * scale.to_f64())
    })
}

// SAFETY: this is safe code over the views that it is given, and over workspace.
unsafe impl<T: Scalar> Routines<T, Rocm> for Norms {
    fn norm(
        &self,
        norm: Norm,
        structure: Structure,
        a: View<T, Rocm>,
        result: ViewMut<T::Real, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        let combine = |x: f64, y: f64| match norm {
            _ if x.is_nan() || y.is_nan() => f64::NAN,
            Norm::Frobenius => x.hypot(y),
            _ => x.max(y),
        };
        let (rows, width) = (a.rows(), (PANEL_ELEMENTS / a.rows()).max(1));
        let value = ctx.workspace(rows, 1, |mut row_sums| {
            views::clear(row_sums.reborrow(), ctx)?;
            let value = (0..a.cols()).step_by(width).try_fold(0.0, |value, left| {
                ctx.workspace(rows * width.min(a.cols() - left), 1, |mut elements| {
                    write_out(structure, a, left, reshaped(&mut elements, rows)?, ctx)?;
                    Ok(combine(value, panel_norm(norm, elements, row_sums.reborrow(), ctx)?))
                })
            })?;
            Ok(if norm == Norm::Infinity { combine(value, largest_size(row_sums.as_view(), ctx)?) } else { value })
        })?;
        Ok(views::laset(Part::Full, Zero::zero(), T::Real::from_f64(value), result, ctx)?)
    }
}
