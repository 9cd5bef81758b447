//! One function on the CPU and on a GPU: only the context's type changes.

use tileblas::prelude::*;

/// The deflection of a string that is fixed at both ends, at `n` inner points, under an even load.
pub fn deflection<T: Scalar, B: Backend>(n: usize, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
    let second_difference = |i: usize, j: usize| match i.abs_diff(j) {
        0 => T::from_f64(2.0),
        1 => T::from_f64(-1.0),
        _ => T::zero(),
    };
    let stiffness = Matrix::from_fn(n, n, second_difference, ctx)?;
    let load = Matrix::from_fn(n, 1, |_, _| T::one(), ctx)?;
    solvers::cholesky(stiffness, Uplo::Lower, ctx)?.solve(&load, ctx)?.to_col_major(ctx)
}

/// Runs the example.
pub fn main() -> Result<()> {
    let cpu = ExecutionContext::<Cpu>::new()?;
    println!("cpu:  {:.3?}", deflection::<f64, _>(5, &cpu)?);

    match ExecutionContext::<Cuda>::new() {
        Ok(gpu) => println!("cuda: {:.3?}", deflection::<f64, _>(5, &gpu)?),
        Err(why) => println!("{why}"),
    }
    Ok(())
}
