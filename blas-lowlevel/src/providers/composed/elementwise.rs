//! Element-wise routines for a device that has only copies and a vendor's rectangular routines.

use std::ops::Range;

use tileblas_handles::HostRef;

use crate::prelude::*;
use crate::views;

/// Rectangles that make up a part: its full columns as one, and the others one by one.
fn rectangles(part: Part, (rows, cols): (usize, usize)) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let ragged = if part == Part::Full { 0 } else { rows.min(cols) };
    let full = (part != Part::Lower && ragged < cols).then_some((0..rows, ragged..cols));
    (0..ragged).map(move |j| (part.rows_in_column(j, rows), j..j + 1)).chain(full)
}

pub fn copy<T: Scalar, B: Backend>(
    part: Part,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    rectangles(part, b.shape())
        .try_for_each(|(rows, cols)| b.reborrow().slice(rows.clone(), cols.clone()).copy_from(a.slice(rows, cols), ctx))
}

pub fn scale_triangle<T: Scalar, B: Backend>(
    part: Part,
    alpha: T,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    rectangles(part, a.shape())
        .try_for_each(|(rows, cols)| views::lascl(Part::Full, alpha, a.reborrow().slice(rows, cols), ctx))
}

pub fn add_triangle<T: Scalar, B: Backend>(
    part: Part,
    op: Op,
    alpha: T,
    a: View<T, B>,
    beta: T,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    rectangles(part, b.shape()).try_for_each(|(rows, cols)| {
        let source = op.slice(a, rows.clone(), cols.clone());
        views::geadd(Part::Full, op, alpha, source, beta, b.reborrow().slice(rows, cols), ctx)
    })
}

pub fn set<T: Scalar, B: Backend>(
    part: Part,
    off_diagonal: T,
    diagonal: T,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    if part == Part::Full {
        fill(off_diagonal, a.reborrow(), ctx)?;
    } else {
        ctx.workspace(a.rows(), 1, |mut column| {
            fill(off_diagonal, column.reborrow(), ctx)?;
            for (rows, cols) in rectangles(part, a.shape()) {
                let mut block = a.reborrow().slice(rows.clone(), cols);
                block.reborrow().col(0).copy_from(column.as_view().slice(rows, ..), ctx)?;
                repeat_first_column(block, ctx)?;
            }
            Ok(())
        })?;
    }
    fill(diagonal, a.diagonal(), ctx)
}

/// Uploads one value, and doubles it until the block is full.
fn fill<T: Scalar, B: Backend>(value: T, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    a.reborrow().slice(..1, ..1).upload(HostRef::col_major(1, 1, &[value])?, ctx)?;
    for (done, more) in doublings(a.rows()) {
        let [source, mut target] = a.reborrow().slice(..done + more, ..1).split_rows(done);
        target.copy_from(source.into_view().slice(..more, ..), ctx)?;
    }
    repeat_first_column(a, ctx)
}

fn repeat_first_column<T: Scalar, B: Backend>(mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    doublings(a.cols()).try_for_each(|(done, more)| {
        let [source, mut target] = a.reborrow().slice(.., ..done + more).split_cols(done);
        target.copy_from(source.into_view().slice(.., ..more), ctx)
    })
}

/// The steps from one item to `len`: how many there are, and how many to add.
fn doublings(len: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..usize::BITS)
        .map(|power| 1 << power)
        .take_while(move |&done| done < len)
        .map(move |done| (done, done.min(len - done)))
}
