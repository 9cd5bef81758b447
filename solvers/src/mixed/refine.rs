//! Iterative refinement, and when to stop it.

use super::single::SingleFactor;
use super::{Path, krylov};
use crate::Method;
use crate::prelude::*;

/// The solves after which a factor in full precision would have been cheaper.
pub const MOST_STEPS: usize = 50;

/// The solves that it takes to get all the digits of double precision.
const FEWEST_STEPS: usize = 3;

/// A step that leaves more of the residual than this is slow.
const SLOW: f64 = 0.1;

/// GMRES and conjugate gradients take one column at a time.
const MOST_KRYLOV_COLUMNS: usize = 8;

pub struct Outcome<T, B: Backend> {
    pub x: Matrix<T, B>,
    pub path: Path,
}

/// `None` as soon as it is clear that [`MOST_STEPS`] will not do. It also ends when each residual is `enough` times its
/// right-hand side, which for all the digits is zero.
pub fn refine<T: Scalar, B: Backend>(
    a: &SingleFactor<T, B>,
    b: TileRef<T, B>,
    enough: f64,
    steps: &mut usize,
    ctx: &ExecutionContext<B>,
) -> Result<Option<Outcome<T, B>>> {
    let ((n, count), one) = (b.shape(), T::one());
    let (mut x, mut residual) = (Matrix::zeros(n, count, ctx)?, Matrix::from_tile(&b, ctx)?);
    let b_sizes = sizes(b, ctx)?;
    let (mut residual_sizes, mut path) = (b_sizes.clone(), Path::Refinement);
    // The backward error, and the factor by which the last step shrank it.
    let (mut error, mut rate) = (1.0, 1.0);
    // That of a solve in full precision, which falls with the order: the norm adds up a row, and rounding errors cancel.
    let goal = f64::EPSILON / 2.0 * (16.0 / (n as f64).sqrt()).min(1.0);
    // Small entries of the solution count for little in that error, and need their steps even if the large ones are lucky.
    while error > goal || (error > 0.0 && *steps < FEWEST_STEPS) {
        // Powers of two keep the columns within the range of single precision, however small they become.
        let powers = |sign: f64| {
            let power = |size: f64| (sign * size.log2().round().clamp(-1000.0, 1000.0)).exp2();
            Matrix::from_fn(count, 1, |j, _| T::from_f64(power(residual_sizes[j])), ctx)
        };
        tile::scale_cols(&powers(-1.0)?, &mut residual, ctx)?;
        if path == Path::Refinement {
            a.precondition(Op::NoTrans, &mut residual.as_tile_mut(), ctx)?;
            *steps += 1;
        } else if !krylov::correct(a, residual.as_tile_mut(), (goal / 2.0 / error).max(enough), steps, ctx)? {
            return Ok(None);
        }
        tile::scale_cols(&powers(1.0)?, &mut residual, ctx)?;
        tile::geadd(Part::Full, Op::NoTrans, one, &residual, one, &mut x, ctx)?;
        tile::lacpy(Part::Full, &b, &mut residual, ctx)?;
        a.multiply(-one, x.as_tile(), one, &mut residual.as_tile_mut(), ctx)?;

        residual_sizes = sizes(residual.as_tile(), ctx)?;
        if enough > 0.0 && residual_sizes.iter().zip(&b_sizes).all(|(r, b)| *r <= enough * b) {
            break;
        }
        let scales = sizes(x.as_tile(), ctx)?.into_iter().zip(&b_sizes).map(|(x, b)| (a.norm * x + b).min(f64::MAX));
        let errors = residual_sizes.iter().zip(scales).map(|(r, scale)| r / scale.max(f64::MIN_POSITIVE));
        let (expected, last) = (error * rate, std::mem::replace(&mut error, errors.fold(0.0, f64::max)));
        rate = error / last;
        // The residual has rounding errors of its own. What is left is those, if it should be gone or does not move.
        let is_settled = *steps >= FEWEST_STEPS && (expected < f64::EPSILON / 100.0 || rate > 0.5);
        if is_settled && error <= (n as f64).sqrt().max(2.0) * f64::EPSILON / 2.0 {
            break;
        }
        if path == Path::Refinement && rate > SLOW && error > n as f64 * f64::EPSILON && count <= MOST_KRYLOV_COLUMNS {
            path = if a.method() == Method::Lu { Path::Gmres } else { Path::ConjugateGradients };
        } else if *steps >= FEWEST_STEPS
            && error > f64::EPSILON / 2.0
            && !can_finish(*steps, rate, f64::EPSILON / error)
        {
            return Ok(None);
        }
    }
    Ok(Some(Outcome { x, path }))
}

/// Whether the steps that are left can shrink an error by `needed`, at this rate for each.
pub fn can_finish(steps: usize, rate: f64, needed: f64) -> bool {
    steps < MOST_STEPS && rate.powi((MOST_STEPS - steps) as i32) <= needed
}

/// The largest modulus in each column. It waits, and fails if there is NaN or an infinity.
fn sizes<T: Scalar, B: Backend>(a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<Vec<f64>> {
    let values = a.to_col_major(ctx)?;
    if !values.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite { routine: "solve" });
    }
    let largest = |column: &[T]| column.iter().map(|value| value.abs().to_f64()).fold(0.0, f64::max);
    Ok(values.chunks(a.rows()).map(largest).collect())
}
