//! Norms and dots of columns, with our kernels.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::kernels;
use super::triangle_vector::Mode;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};

const THREADS: usize = 256;

/// As the kernel's enum.
#[derive(Clone, Copy)]
pub enum Fold {
    Largest,
    SumOfModuli,
    Norm,
}

/// As the kernel's struct.
#[derive(Clone, Copy)]
#[repr(C)]
struct Shape {
    part: c_int,
    is_unit: c_int,
    is_hermitian: c_int,
}

impl From<Structure> for Shape {
    fn from(structure: Structure) -> Self {
        let (part, is_unit, is_hermitian) = match structure {
            Structure::General => (Part::Full, false, false),
            Structure::Hermitian(uplo) => (uplo.into(), false, true),
            Structure::Triangular(uplo, diag) => (uplo.into(), diag == Diag::Unit, false),
        };
        Self { part: part as c_int, is_unit: is_unit.into(), is_hermitian: is_hermitian.into() }
    }
}

/// The slices into which each of `count` sums of `len` terms is cut, so that few long sums still fill the GPU.
fn slices(len: usize, terms_per_block: usize, count: usize) -> usize {
    (len / terms_per_block).clamp(1, 1024usize.div_ceil(count))
}

/// Folds each column into its entry of the row `results`.
pub fn fold_columns<T: Scalar>(
    fold: Fold,
    structure: Structure,
    a: View<T, Cuda>,
    results: ViewMut<T::Real, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (kernel, _for_the_slices) =
        (kernels::FOLD_COLUMNS.load::<T>(ctx)?, kernels::FOLD_COLUMNS.load::<T::Real>(ctx)?);
    let launch = |out: &ViewMut<T::Real, Cuda>| {
        let (grid, m, (a, lda), (out, step)) = ([a.cols(), out.rows()], int(a.rows()), raw(&a), raw(out));
        // SAFETY: these are the kernel's parameters, and the grid has the shape of `out`, transposed.
        unsafe {
            kernel.launch(
                grid,
                [THREADS as u32, 1],
                &[&(fold as c_int), &Shape::from(structure), &m, &a, &lda, &out, &step],
                ctx,
            )
        }
    };
    match slices(a.rows(), 16 * THREADS, a.cols()) {
        1 => Ok(launch(&results)?),
        slices => Ok(ctx.workspace(slices, a.cols(), |partial| {
            launch(&partial)?;
            fold_columns(fold, Structure::General, partial.as_view(), results, ctx).map_err(Refusal::into_error)
        })?),
    }
}

pub fn norm<T: Scalar>(
    norm: Norm,
    structure: Structure,
    a: View<T, Cuda>,
    result: ViewMut<T::Real, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let sum_rows = kernels::SUM_ROWS.load::<T>(ctx)?;
    if let (Norm::One | Norm::Infinity, Structure::Hermitian(uplo)) = (norm, structure) {
        return ctx.workspace::<T, _>(a.rows(), 1, |mut sums| {
            let (mode, row) = (Mode::symmetric(Symmetry::Hermitian, uplo).of_moduli(), sums.reborrow().into_row());
            let summed = mode.multiply(T::one(), a, None, T::zero(), row.expect("it is a vector"), ctx);
            // An infinite modulus times a complex one has NaN as its imaginary part.
            let real_parts = sums.as_view().into_row().expect("it is a vector").into_real_parts().row(0);
            Ok(summed.and_then(|()| {
                self::norm(Norm::Max, Structure::General, real_parts.into_column_if_contiguous(), result, ctx)
            }))
        })?;
    }
    let (first, second) = match norm {
        Norm::Max => (Fold::Largest, Fold::Largest),
        Norm::One | Norm::Infinity => (Fold::SumOfModuli, Fold::Largest),
        Norm::Frobenius => (Fold::Norm, Fold::Norm),
    };
    ctx.workspace::<T::Real, _>(1, if norm == Norm::Infinity { a.rows() } else { a.cols() }, |mut folded| {
        let attempt = if norm == Norm::Infinity {
            let blocks = a.rows().div_ceil(THREADS);
            ctx.workspace::<T::Real, _>(slices(a.cols(), 16, blocks), a.rows(), |partial| {
                let (m, n, (a, lda), (out, step)) = (int(a.rows()), int(a.cols()), raw(&a), raw(&partial));
                // SAFETY: these are the kernel's parameters, and `partial` has a row for each slice.
                unsafe {
                    sum_rows.launch(
                        [blocks, partial.rows()],
                        [THREADS as u32, 1],
                        &[&Shape::from(structure), &m, &n, &a, &lda, &out, &step],
                        ctx,
                    )?
                };
                Ok(fold_columns(first, Structure::General, partial.as_view(), folded.reborrow(), ctx))
            })?
        } else {
            fold_columns(first, structure, a, folded.reborrow(), ctx)
        };
        Ok(attempt.and_then(|()| {
            fold_columns(second, Structure::General, folded.as_view().into_column_if_contiguous(), result, ctx)
        }))
    })?
}

/// With no `a`, the sum of each column of `b`.
pub fn dot_columns<T: Scalar>(
    a: Option<View<T, Cuda>>,
    b: View<T, Cuda>,
    results: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let kernel = kernels::DOT_COLUMNS.load::<T>(ctx)?;
    let launch = |out: &ViewMut<T, Cuda>| {
        let (grid, m, (b, ldb), (out, step)) = ([b.cols(), out.rows()], int(b.rows()), raw(&b), raw(out));
        let (a, lda) = a.as_ref().map_or((std::ptr::null_mut(), 0), raw);
        // SAFETY: these are the kernel's parameters, and the grid has the shape of `out`, transposed.
        unsafe { kernel.launch(grid, [THREADS as u32, 1], &[&m, &a, &lda, &b, &ldb, &out, &step], ctx) }
    };
    match slices(b.rows(), 16 * THREADS, b.cols()) {
        1 => Ok(launch(&results)?),
        slices => ctx.workspace(slices, b.cols(), |partial| {
            launch(&partial).map(|()| dot_columns(None, partial.as_view(), results, ctx))
        })?,
    }
}
