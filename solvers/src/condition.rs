//! Estimates of the norm of a matrix that is known only by its products, such as an inverse.

use tileblas_handles::c64;

use crate::prelude::*;

/// Replaces the columns `X` by `M·X` for `NoTrans`, and by `Mᴴ·X` for `ConjTrans`.
pub type Product<'a, T, B> = &'a dyn Fn(Op, &mut TileMut<T, B>) -> Result<()>;

/// The reciprocal condition in the 1-norm of a matrix of order `n` with this `norm`. Zero if a solve overflows.
pub fn rcond<T: Scalar, B: Backend>(
    n: usize,
    norm: T::Real,
    solve: Product<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    // The inverse of a tiny matrix could overflow by itself.
    let (norm, scale) = (norm.to_f64(), norm.to_f64().min(1.0));
    let condition = if n == 0 { 1.0 } else { one_norm(n, scale, solve, ctx)?.to_f64() * (norm / scale) };
    Ok(T::Real::from_f64(if condition > 0.0 { condition.recip().min(1.0) } else { 0.0 }))
}

/// A lower bound on `scale·‖M‖₁` that is nearly always within a factor of 3, from about five products.
///
/// Hager's method climbs from a flat vector to the column of the largest sum. Higham's alternating vector guards against
/// the matrices that mislead it.
pub fn one_norm<T: Scalar, B: Backend>(
    n: usize,
    scale: f64,
    product: Product<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    const MOST_CLIMBS: usize = 4;
    let times = |op, x: &dyn Fn(usize) -> c64| {
        let x: Vec<_> = (0..n).map(|i| T::from_c64(x(i) * scale)).collect();
        ctx.workspace(n, 1, |mut column| {
            column.upload(HostRef::col_major(n, 1, &x)?, ctx)?;
            product(op, &mut column)?;
            Ok(column.to_col_major(ctx)?.into_iter().map(T::to_c64).collect::<Vec<_>>())
        })
    };
    let size = |y: &[c64]| y.iter().map(|value| value.norm()).sum::<f64>().min(f64::INFINITY);

    let mut y = times(Op::NoTrans, &|_| (1.0 / n as f64).into())?;
    let (mut estimate, mut last_column) = (size(&y), None);
    for _ in 0..if n > 1 { MOST_CLIMBS } else { 0 } {
        let signs = |i: usize| if y[i] == c64::ZERO { c64::ONE } else { y[i] / y[i].norm() };
        let slopes: Vec<_> = times(Op::ConjTrans, &signs)?.into_iter().map(c64::norm).collect();
        let column = (0..n).max_by(|&i, &j| slopes[i].total_cmp(&slopes[j])).expect("there are columns");
        if last_column.replace(column).is_some_and(|last| slopes[last] == slopes[column]) {
            break;
        }
        y = times(Op::NoTrans, &|i| f64::from(i == column).into())?;
        if size(&y) <= estimate {
            break;
        }
        estimate = size(&y);
    }
    let alternating = |i: usize| [1.0, -1.0][i % 2] * (1.0 + i as f64 / n as f64) / (1.5 * n as f64);
    Ok(T::Real::from_f64(estimate.max(size(&times(Op::NoTrans, &|i| alternating(i).into())?))))
}

/// A lower bound on `‖M‖₂` by power iteration, which for all but very few matrices is within a factor of 3. NaN or
/// infinity if a product overflows.
pub fn two_norm<T: Scalar, B: Backend>(n: usize, product: Product<T, B>, ctx: &ExecutionContext<B>) -> Result<f64> {
    let mut x = patternless(n, ctx)?;
    let mut norm = tile::nrm2(&x, ctx)?;
    for op in [Op::NoTrans, Op::ConjTrans].repeat(3) {
        tile::scal(T::from_real(T::Real::one() / norm), &mut x, ctx)?;
        product(op, &mut x.as_tile_mut())?;
        norm = tile::nrm2(&x, ctx)?;
    }
    Ok(norm.to_f64())
}

/// A column with entries between −1 and 1, and no pattern which a real matrix would share.
pub fn patternless<T: Scalar, B: Backend>(n: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    Matrix::from_fn(n, 1, |i, _| T::from_f64((1e4 * ((i + 1) as f64).sin()).fract()), ctx)
}
