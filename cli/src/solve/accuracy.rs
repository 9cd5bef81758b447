//! How good a solution is.

use tileblas::prelude::*;

/// Each figure is that of the worst column.
#[derive(Default)]
pub struct Accuracy {
    /// `‖b − A·x‖∞ / (‖A‖∞·‖x‖∞ + ‖b‖∞)`
    pub backward_error: f64,
    /// `‖b − A·x‖₂`
    pub residual_norm: f64,
}

pub fn of<T: Scalar>(
    a: &Matrix<T, Cpu>,
    x: &Matrix<T, Cpu>,
    b: &Matrix<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<Accuracy> {
    let mut residual = Matrix::from_tile(b, ctx)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, -T::one(), a, x, T::one(), &mut residual, ctx)?;
    tile::check_finite(Part::Full, &residual, ctx).map_err(|error| error.in_routine("the residual"))?;

    // A norm that overflows is cut to the largest number, which can only overstate the error.
    let a_norm = tile::lange(Norm::Infinity, a, ctx)?.to_f64().min(4.0 / T::Real::MIN_POSITIVE.to_f64()).min(f64::MAX);
    let largest =
        |matrix: &Matrix<T, Cpu>, j| tile::lange(Norm::Max, &matrix.as_tile().col(j), ctx).map(RealScalar::to_f64);
    let mut worst = Accuracy::default();
    for j in 0..if b.rows() == 0 { 0 } else { b.cols() } {
        let scale = (a_norm * largest(x, j)? + largest(b, j)?).clamp(f64::MIN_POSITIVE, f64::MAX);
        worst.backward_error = worst.backward_error.max(largest(&residual, j)? / scale);
        worst.residual_norm = worst.residual_norm.max(tile::nrm2(&residual.as_tile().col(j), ctx)?.to_f64());
    }
    Ok(worst)
}
