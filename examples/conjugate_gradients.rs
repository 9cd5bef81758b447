//! Conjugate gradients for a Poisson problem, with the backend, the providers and the precision taken from flags:
//!
//! ```sh
//! cargo run --release --example conjugate_gradients -- --backend cuda --dtype f32 --ops spmv:cusparse --side 500
//! ```

use clap::Parser;
use tileblas::DType;
use tileblas::dynamic::{AnyContext, BackendChoice, Generic};
use tileblas::prelude::*;
use tileblas::sparse::SparseMatrix;

/// The five-point Laplacian on a square grid, with zeros around it.
pub fn laplacian<T: Scalar, B: Backend>(side: usize, ctx: &ExecutionContext<B>) -> Result<SparseMatrix<T, B>> {
    let mut triplets = Vec::new();
    for point in 0..side * side {
        triplets.push((point, point, T::from_f64(4.0)));
        let before = [(point % side > 0).then(|| point - 1), point.checked_sub(side)];
        triplets.extend(
            before.into_iter().flatten().flat_map(|other| [(point, other, -T::one()), (other, point, -T::one())]),
        );
    }
    SparseMatrix::from_triplets((side * side, side * side), &triplets, ctx)
}

/// The solution of `A·x = b` for a positive definite `A`, to a relative residual of `tolerance`, and the steps taken.
pub fn solve<T: Scalar, B: Backend>(
    a: &SparseMatrix<T, B>,
    b: &Matrix<T, B>,
    tolerance: f64,
    ctx: &ExecutionContext<B>,
) -> Result<(Matrix<T, B>, usize)> {
    let (mut x, mut image) = (Matrix::zeros(b.rows(), 1, ctx)?, Matrix::zeros(b.rows(), 1, ctx)?);
    let (mut residual, mut direction) = (Matrix::from_tile(b, ctx)?, Matrix::from_tile(b, ctx)?);
    let mut square = tile::dotc(b, b, ctx)?;
    let goal = tolerance * tolerance * square.re().to_f64();
    for step in 0..=10 * b.rows() {
        if square.re().to_f64() <= goal {
            return Ok((x, step));
        }
        sparse::spmv(Op::NoTrans, T::one(), a, &direction, T::zero(), &mut image, ctx)?;
        let length = square / tile::dotc(&direction, &image, ctx)?;
        tile::axpy(length, &direction, &mut x, ctx)?;
        tile::axpy(-length, &image, &mut residual, ctx)?;
        let earlier = std::mem::replace(&mut square, tile::dotc(&residual, &residual, ctx)?);
        tile::geadd(Part::Full, Op::NoTrans, T::one(), &residual, square / earlier, &mut direction, ctx)?;
    }
    Err(Error::NoConvergence { routine: "conjugate gradients" })
}

/// The flags.
#[derive(Parser)]
pub struct Flags {
    #[arg(long, default_value = "auto")]
    backend: BackendChoice,
    #[arg(long, default_value = "f64")]
    dtype: DType,
    /// Rules for the choice of provider.
    #[arg(long, default_value = "")]
    ops: String,
    /// The points along a side of the grid.
    #[arg(long, default_value = "100")]
    side: usize,
}

impl Generic for &Flags {
    type Output = Result<String>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Result<String> {
        let (a, n) = (laplacian::<T, B>(self.side, ctx)?, self.side * self.side);
        let load = Matrix::from_fn(n, 1, |_, _| T::one(), ctx)?;
        let (solved, report) = ctx.explain(|ctx| solve(&a, &load, T::epsilon().to_f64().sqrt(), ctx));
        let (x, steps) = solved?;
        Ok(format!(
            "{steps} steps on {}; the largest value is {:.4}\n{report}",
            B::NAME,
            tile::lange(Norm::Max, &x, ctx)?
        ))
    }
}

impl Flags {
    /// What the example prints.
    pub fn run(&self) -> Result<String> {
        AnyContext::builder().backend(self.backend).ops(&self.ops).build()?.dispatch(self.dtype, self)
    }
}

fn main() -> Result<()> {
    Flags::parse().run().map(|text| print!("{text}"))
}
