//! Equilibration: scaling rows and columns by powers of two, which adds no rounding error.

use crate::prelude::*;

/// A diagonal matrix of powers of two.
pub struct Scaling<T, B: Backend> {
    exponents: Vec<i32>,
    /// `None` for the identity.
    diagonal: Option<Matrix<T, B>>,
}

impl<T: Scalar, B: Backend> Scaling<T, B> {
    /// The scaling that brings each of `sizes` near 1. It leaves them alone if they are moderate, and all within a factor
    /// of 8 already.
    pub fn evening(sizes: &[f64], ctx: &ExecutionContext<B>) -> Result<Self> {
        let limit = -T::Real::MIN_POSITIVE.to_f64().log2();
        let exponent = |&size: &f64| if size == 0.0 { 0 } else { -size.log2().round().clamp(-limit, limit) as i32 };
        let mut exponents: Vec<_> = sizes.iter().map(exponent).collect();
        if spread(&exponents) < 3 && exponents.iter().all(|exponent| f64::from(exponent.abs()) < limit / 8.0) {
            exponents.fill(0);
        }
        Self::new(exponents, ctx)
    }

    fn new(exponents: Vec<i32>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let upload = || Matrix::from_fn(exponents.len(), 1, |i, _| T::from_f64(f64::from(exponents[i]).exp2()), ctx);
        let diagonal = exponents.iter().any(|&exponent| exponent != 0).then(upload).transpose()?;
        Ok(Self { exponents, diagonal })
    }

    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::new(self.exponents.iter().map(|exponent| -exponent).collect(), ctx)
    }

    /// Its product with `2^exponent`.
    pub fn times_power(&self, exponent: i32, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::new(self.exponents.iter().map(|own| own + exponent).collect(), ctx)
    }

    pub fn order(&self) -> usize {
        self.exponents.len()
    }

    pub fn exponent(&self, index: usize) -> i32 {
        self.exponents[index]
    }

    pub fn is_identity(&self) -> bool {
        self.diagonal.is_none()
    }

    pub fn log_determinant(&self) -> f64 {
        self.exponents.iter().map(|&exponent| f64::from(exponent)).sum::<f64>() * std::f64::consts::LN_2
    }

    /// `A ← D·A` on the left, or `A ← A·D` on the right.
    pub fn apply(&self, side: Side, a: &mut Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        match (&self.diagonal, side) {
            (None, _) => Ok(()),
            (Some(diagonal), Side::Left) => tile::scale_rows(diagonal, a, ctx),
            (Some(diagonal), Side::Right) => tile::scale_cols(diagonal, a, ctx),
        }
    }
}

/// The 2-norms of the rows for `Left`, or of the columns for `Right`. It waits.
pub fn norms<T: Scalar, B: Backend>(side: Side, a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<Vec<f64>> {
    // Rows are transposed in blocks of about this many elements: on the host, few enough to stay in the cache.
    let block = if B::QUEUED { 1 << 24 } else { 1 << 16 };
    let mut norms = Matrix::<T::Real, B>::zeros(side.order(a.shape()), 1, ctx)?;
    if side == Side::Right {
        tile::column_norms(&a, &mut norms, ctx)?;
    } else {
        let height = (block / a.cols().max(1)).max(32);
        for (rows, mut norms) in a.row_chunks(height).zip(norms.as_tile_mut().row_chunks(height)) {
            ctx.workspace(rows.cols(), rows.rows(), |mut columns| {
                tile::geadd(Part::Full, Op::Trans, T::one(), &rows, T::zero(), &mut columns, ctx)?;
                tile::column_norms(&columns, &mut norms, ctx)
            })?;
        }
    }
    Ok(norms.to_col_major(ctx)?.into_iter().map(RealScalar::to_f64).collect())
}

/// The scalings of the rows and of the columns that bring the diagonal near 1, and keep a matrix Hermitian.
pub fn by_diagonal<T: Scalar, B: Backend>(a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<[Scaling<T, B>; 2]> {
    let diagonal = a.diagonal().to_col_major(ctx)?;
    let roots: Vec<_> = diagonal.into_iter().map(|value| value.re().to_f64().abs().sqrt()).collect();
    Ok([Scaling::evening(&roots, ctx)?, Scaling::evening(&roots, ctx)?])
}

/// Scales the rows for `Left`, or the columns for `Right`, to norms near 1.
pub fn even_out<T: Scalar, B: Backend>(
    side: Side,
    a: &mut Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Scaling<T, B>> {
    let scaling = Scaling::evening(&norms(side, a.as_tile(), ctx)?, ctx)?;
    scaling.apply(side, a, ctx)?;
    Ok(scaling)
}

/// The scaling that would even out the rows, and the one that would even out the columns.
pub fn by_norms<T: Scalar, B: Backend>(a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<[Scaling<T, B>; 2]> {
    let [rows, cols] = [Side::Left, Side::Right].map(|side| Scaling::evening(&norms(side, a, ctx)?, ctx));
    Ok([rows?, cols?])
}

/// Evens out one side and then the other, and returns the scalings of the rows and of the columns.
///
/// The first side is always mended. The second may not be, if the matrix has zeros. So unless `first` names a side, it is
/// the more uneven one.
pub fn equilibrate<T: Scalar, B: Backend>(
    first: Option<Side>,
    a: &mut Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<[Scaling<T, B>; 2]> {
    let mut scalings = by_norms(a.as_tile(), ctx)?;
    let [row_spread, col_spread] = scalings.each_ref().map(|scaling| spread(&scaling.exponents));
    let first = first.unwrap_or(if col_spread > row_spread { Side::Right } else { Side::Left });
    let (one, second) = (&scalings[first as usize], first.opposite());
    if one.is_identity() {
        scalings[second as usize].apply(second, a, ctx)?;
    } else {
        one.apply(first, a, ctx)?;
        scalings[second as usize] = even_out(second, a, ctx)?;
    }
    Ok(scalings)
}

fn spread(exponents: &[i32]) -> i32 {
    exponents.iter().max().zip(exponents.iter().min()).map_or(0, |(most, least)| most - least)
}

/// The same for a square matrix that is badly scaled on both sides. This is Sinkhorn's iteration, which takes columns and
/// rows in turn until all have the same norm. `scaled` gets the result.
pub fn balance<T: Scalar, B: Backend>(
    a: TileRef<T, B>,
    scaled: &mut Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<[Scaling<T, B>; 2]> {
    // With many zeros a sweep may gain only a bit or so. Small matrices can afford thousands.
    let most_sweeps = ((1 << 28) / (a.rows() * a.cols()).max(1)).clamp(100, 4000);
    let (mut sizes, least) = ([vec![1.0; a.rows()], vec![1.0; a.cols()]], T::Real::MIN_POSITIVE.to_f64());
    tile::lacpy(Part::Full, &a, scaled, ctx)?;
    for (sweep, side) in [Side::Right, Side::Left].repeat(most_sweeps).into_iter().enumerate() {
        let mut norms = norms(side, scaled.as_tile(), ctx)?;
        norms.iter_mut().for_each(|norm| *norm = if *norm == 0.0 { 1.0 } else { norm.clamp(least, least.recip()) });
        if sweep > 0 && norms.iter().all(|norm| (0.95..1.05).contains(norm)) {
            break;
        }
        let factors = Matrix::from_fn(norms.len(), 1, |i, _| T::from_f64(norms[i].recip()), ctx)?;
        if side == Side::Left {
            tile::scale_rows(&factors, scaled, ctx)?
        } else {
            tile::scale_cols(&factors, scaled, ctx)?
        }
        sizes[side as usize].iter_mut().zip(norms).for_each(|(size, norm)| *size *= norm);
    }
    let scalings = [Scaling::evening(&sizes[0], ctx)?, Scaling::evening(&sizes[1], ctx)?];
    copy_scaled(a, &scalings, scaled, ctx).map(|()| scalings)
}

/// `scaled ← Dᵣ·A·D`, given the scalings of the rows and of the columns.
pub fn copy_scaled<T: Scalar, B: Backend>(
    a: TileRef<T, B>,
    [rows, cols]: &[Scaling<T, B>; 2],
    scaled: &mut Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    tile::lacpy(Part::Full, &a, scaled, ctx)?;
    cols.apply(Side::Right, scaled, ctx)?;
    rows.apply(Side::Left, scaled, ctx)
}
