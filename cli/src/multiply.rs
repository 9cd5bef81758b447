//! `tileblas multiply`

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use serde_json::json;
use tileblas::dynamic::Generic;
use tileblas::io::{Format, StagedFile};
use tileblas::prelude::*;
use tileblas::sparse::{Mode, SparseMatrix};

use crate::failure::Failure;
use crate::input::{Input, check_memory};
use crate::options::Options;
use crate::output::{Output, to_host};

#[derive(Args)]
pub struct Multiply {
    /// The matrix on the left.
    a: PathBuf,
    /// The matrix or the vector on the right, which is taken as dense.
    b: PathBuf,
    /// Where to write op(A) B, in the format that the name stands for.
    #[arg(short, long, value_name = "C")]
    output: PathBuf,
    /// What is done to A first.
    #[arg(long, value_enum, default_value = "n", ignore_case = true)]
    op: Operation,
}

#[derive(Clone, Copy, ValueEnum)]
enum Operation {
    /// Nothing.
    N,
    /// Transpose.
    T,
    /// Conjugate.
    C,
    /// Conjugate and transpose.
    H,
}

impl Multiply {
    pub fn run(self, options: &Options) -> Result<Output, Failure> {
        Format::of(&self.output)?;
        let mode = [Mode::Plain, Mode::Transpose, Mode::Conjugate, Mode::ConjTranspose][self.op as usize];
        let (a, b) = (Input::open(&self.a)?, Input::open(&self.b)?);
        let (rows, depth) = mode.shape(a.shape());
        if b.shape().0 != depth {
            let (name, found) = (self.b.display(), b.shape().0);
            return Err(Failure::Usage(format!("{name}: it has {found} rows, and op(A) has {depth} columns")));
        }
        let dtype = options.dtype(a.is_complex() || b.is_complex());
        options.builder().build()?.dispatch(dtype, Product { mode, a, b, rows, output: self.output, options })
    }
}

struct Product<'a> {
    mode: Mode,
    a: Input,
    b: Input,
    rows: usize,
    output: PathBuf,
    options: &'a Options,
}

#[allow(clippy::large_enum_variant, reason = "there is one for a whole matrix")]
enum Left<T, B: Backend> {
    Sparse(SparseMatrix<T, B>),
    Dense(Matrix<T, B>),
}

impl Generic for Product<'_> {
    type Output = Result<Output, Failure>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Result<Output, Failure> {
        let Self { mode, a, b, rows, output, options } = self;
        let ((depth, cols), is_vector, is_sparse, host) = (b.shape(), b.is_vector(), a.is_sparse(), options.host()?);
        let [m, k, n] = [rows, depth, cols].map(|size| size as f64);
        // Each dense matrix has a copy. A sparse one has a few indices for each row and column.
        check_memory::<T>(2.0 * (m + k) * n + if is_sparse { 4.0 * (m + k) } else { 2.0 * m * k })?;
        let mut a = match is_sparse {
            true => Left::Sparse(SparseMatrix::new(&a.read_sparse::<T>()?, ctx)?),
            false => Left::Dense(Matrix::from_host(&a.read::<T>(&host)?, ctx)?),
        };
        let (b, mut c) = (Matrix::from_host(&b.read::<T>(&host)?, ctx)?, Matrix::zeros(rows, cols, ctx)?);
        let (one, zero, start) = (T::one(), T::zero(), Instant::now());
        let ((), report) = options.explained(ctx, |ctx| {
            match &mut a {
                Left::Sparse(a) => sparse::spmm(mode, one, a, &b, zero, &mut c, ctx)?,
                Left::Dense(a) => {
                    if mode.conjugates() {
                        tile::conjugate(a, ctx)?;
                    }
                    let op = if mode.transposes() { Op::Trans } else { Op::NoTrans };
                    tile::gemm(op, Op::NoTrans, one, a, &b, zero, &mut c, ctx)?
                }
            }
            ctx.synchronize()
        })?;
        let (seconds, c) = (start.elapsed().as_secs_f64(), to_host(&c, &host, ctx)?);
        if is_vector { StagedFile::of_vector(output, &c) } else { StagedFile::of_matrix(output, &c) }?.commit()?;
        let format = if is_sparse { "csr" } else { "dense" };
        let fields = json!({ "format": format, "backend": B::NAME, "dtype": T::DTYPE.name(), "rows": rows, "cols": cols, "seconds": seconds });
        Ok(Output::from_fields(fields).with_report(report))
    }
}
