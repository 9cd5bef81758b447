//! `Q` as plane rotations, each of which mixes one column of `L` with one of `X`.
//!
//! The rows of an upper triangle are the conjugates of those columns, so there everything is conjugated.

use tileblas_handles::HostMut;

use crate::prelude::*;

/// The `c` and `s` of [`tile::rot`] that turn `(pivot, entry)` into `(r, 0)`, and that `r`.
fn rotation<T: Scalar>(pivot: T::Real, entry: T) -> (T::Real, T, T::Real) {
    let r = T::Real::from_f64(pivot.to_f64().hypot(entry.abs().to_f64()));
    if r.is_zero() {
        (One::one(), T::zero(), r)
    } else {
        (pivot / r, T::from_parts(entry.re() / r, -entry.im() / r), r)
    }
}

fn column<'a, T: Scalar, B: Backend>(factor: TileMut<'a, T, B>, uplo: Uplo, top: usize, j: usize) -> TileMut<'a, T, B> {
    if uplo == Uplo::Lower { factor.slice(top.., j..=j) } else { factor.slice(j..=j, top..) }
}

pub fn update<T: Scalar, B: Backend>(
    mut factor: TileMut<T, B>,
    uplo: Uplo,
    mut x: Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    if uplo == Uplo::Upper {
        tile::conjugate(&mut x, ctx)?;
    }
    let (mut diagonal, mut row) = (factor.as_view().diagonal().to_col_major(ctx)?, vec![T::zero(); x.cols()]);
    for (j, pivot) in diagonal.iter_mut().enumerate() {
        tile::download(&x.as_tile().row(j), HostMut::col_major(1, row.len(), &mut row)?, ctx)?;
        for (mut x, &entry) in x.as_tile_mut().slice(j + 1.., ..).col_chunks(1).zip(&row) {
            let (c, s, r) = rotation(pivot.re(), entry);
            tile::rot(&mut column(factor.reborrow(), uplo, j + 1, j), &mut x, c, s, ctx)?;
            *pivot = T::from_real(r);
        }
    }
    tile::upload(HostRef::col_major(1, diagonal.len(), &diagonal)?, &mut factor.reborrow().diagonal(), ctx)?;
    tile::check_finite(uplo.into(), &factor, ctx)
}

pub fn downdate<T: Scalar, B: Backend>(
    mut factor: TileMut<T, B>,
    uplo: Uplo,
    p: Matrix<T, B>,
    r: Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (n, k) = p.shape();
    let (mut p, mut r, mut x) = (p.to_row_major(ctx)?, r.to_row_major(ctx)?, Matrix::zeros(n, k, ctx)?);
    for (j, p) in p.chunks_mut(k).enumerate().rev() {
        for (q, (r, mut x)) in r.chunks_mut(k).zip(x.as_tile_mut().slice(j.., ..).col_chunks(1)).enumerate() {
            let (c, s, _) = rotation(r[q].re(), p[q]);
            for (r, p) in r[q..].iter_mut().zip(&mut p[q..]) {
                (*r, *p) = (r.mul_real(c) + s * *p, p.mul_real(c) - s.conj() * *r);
            }
            let s = if uplo == Uplo::Lower { s.conj() } else { s };
            tile::rot(&mut x, &mut column(factor.reborrow(), uplo, j, j), c, s, ctx)?;
        }
    }
    Ok(())
}
