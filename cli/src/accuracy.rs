//! How good a solution is.

use tileblas::prelude::*;

/// The largest of the values, or NaN if there is one.
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |most, value| if value > most || value.is_nan() { value } else { most })
}

/// `‖b − A·x‖∞ / (‖A‖∞·‖x‖∞ + ‖b‖∞)`, for the worst column.
pub fn backward_error<T: Scalar>(
    a: &Matrix<T, Cpu>,
    x: &Matrix<T, Cpu>,
    b: &Matrix<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<f64> {
    if a.as_tile().is_empty() {
        return Ok(0.0);
    }
    let mut residual = Matrix::from_tile(b, ctx)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, -T::one(), a, x, T::one(), &mut residual, ctx)?;

    let mut row_sums = vec![0.0; a.rows()];
    for j in 0..a.cols() {
        row_sums.iter_mut().zip(a.as_tile().col_as_slice(j)).for_each(|(sum, value)| *sum += value.abs().to_f64());
    }
    let a_norm = largest(row_sums.into_iter());
    let norm =
        |matrix: &Matrix<T, Cpu>, j| largest(matrix.as_tile().col_as_slice(j).iter().map(|value| value.abs().to_f64()));
    Ok(largest((0..b.cols()).map(|j| match norm(&residual, j) {
        0.0 => 0.0,
        residual => residual / (a_norm * norm(x, j) + norm(b, j)),
    })))
}
