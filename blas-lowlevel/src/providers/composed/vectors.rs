//! Vector routines as matrix routines.

use crate::prelude::*;
use crate::views;

/// Lends `body` the vector `x`, which is a row, as a column. That takes a copy unless its elements are contiguous.
#[inline]
pub fn reading_column<T: Scalar, B: Backend>(
    x: View<T, B>,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(View<T, B>) -> Result<()>,
) -> Result<()> {
    match x.into_column_if_contiguous() {
        column if column.cols() == 1 => body(column),
        row => ctx.workspace(row.cols(), 1, |mut column| {
            views::copy(row, column.reborrow(), ctx)?;
            body(column.as_view())
        }),
    }
}

/// The same for a vector that `body` changes.
#[inline]
pub fn changing_column<T: Scalar, B: Backend>(
    x: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(ViewMut<T, B>) -> Result<()>,
) -> Result<()> {
    match x.into_column_if_contiguous() {
        column if column.cols() == 1 => body(column),
        row => ctx.workspace(row.cols(), 1, |mut column| {
            views::copy(row.as_view(), column.reborrow(), ctx)?;
            body(column.reborrow())?;
            views::copy(column.as_view(), row, ctx)
        }),
    }
}

/// Two rows as columns, which element-wise routines go through faster, if both are contiguous.
pub fn alike<'x, 'y, T: Scalar, B: Backend>(
    x: View<'x, T, B>,
    y: ViewMut<'y, T, B>,
) -> (View<'x, T, B>, ViewMut<'y, T, B>) {
    if x.ld() == 1 && y.ld() == 1 { (x.into_column_if_contiguous(), y.into_column_if_contiguous()) } else { (x, y) }
}

/// Lends `body` a row of `len` copies of `value`.
pub fn with_constant<T: Scalar, B: Backend>(
    value: T,
    len: usize,
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(View<T, B>) -> Result<()>,
) -> Result<()> {
    ctx.workspace(1, len, |mut row| {
        views::laset(Part::Full, value, value, row.reborrow().into_column_if_contiguous(), ctx)?;
        body(row.as_view())
    })
}

pub fn sum<T: Scalar, B: Backend>(x: View<T, B>, result: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    with_constant(T::one(), x.cols(), ctx, |ones| views::dot(Symmetry::Symmetric, ones, x, result, ctx))
}
