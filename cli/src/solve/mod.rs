//! `tileblas solve`

mod accuracy;
mod run;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use tileblas::dynamic::Generic;
use tileblas::io::{Format, StagedFile};
use tileblas::prelude::*;
use tileblas::{DType, random};

use crate::failure::Failure;
use crate::input::{Input, check_finite, check_memory};
use crate::options::Options;
use crate::output::Output;

const SEED: u64 = 1;

#[derive(Args)]
pub struct Solve {
    /// The matrix.
    #[arg(required_unless_present = "random")]
    a: Option<PathBuf>,
    /// The right-hand sides, one to a column [default: A times ones].
    b: Option<PathBuf>,
    /// Where to write the solution.
    #[arg(short, long, value_name = "X")]
    output: Option<PathBuf>,
    /// The factorization.
    #[arg(long, default_value = "auto")]
    method: Method,
    /// The precision of the factorization.
    #[arg(long, default_value = "full")]
    precision: Precision,
    /// Solve a seeded problem instead of a file.
    #[arg(long, value_name = "KIND", conflicts_with = "a", requires = "n")]
    random: Option<Kind>,
    /// The order of the seeded problem.
    #[arg(long, conflicts_with = "a")]
    n: Option<usize>,
    /// Solve this many times, and report the median times.
    #[arg(long, value_name = "R", default_value = "1")]
    repeat: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Cholesky if A is exactly Hermitian and that succeeds, else LU; least squares if A is not square.
    Auto,
    /// For a Hermitian positive definite matrix.
    Cholesky,
    /// For any square matrix that is not singular.
    Lu,
    /// Least squares, for any shape and rank: the solution of least norm.
    Qr,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Precision {
    /// That of the scalar.
    Full,
    /// Single, with the solution refined to double; full if that is not enough. For a square f64 or c64 system.
    Mixed,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// Symmetric or Hermitian, and positive definite.
    Spd,
    /// Uniform in [-1, 1].
    General,
}

/// The command with its files open.
struct Problem<'a> {
    options: &'a Options,
    command: Solve,
    a: Option<Input>,
    b: Option<Input>,
    shape: (usize, usize),
}

impl Solve {
    pub fn run(mut self, options: &Options) -> Result<Output, Failure> {
        self.output.as_ref().map(Format::of).transpose()?;
        let (a, b) = (self.a.as_deref().map(Input::open).transpose()?, self.b.as_deref().map(Input::open).transpose()?);
        let shape = a.as_ref().map_or((self.n.unwrap_or(0), self.n.unwrap_or(0)), Input::shape);
        match (self.method, &a) {
            (Method::Auto, _) if shape.0 != shape.1 => self.method = Method::Qr,
            (Method::Cholesky | Method::Lu, Some(a)) => a.check_square()?,
            (Method::Cholesky, None) if self.random == Some(Kind::General) => {
                return Err(Failure::Usage(
                    "--method cholesky needs a Hermitian matrix, as --random spd gives".to_owned(),
                ));
            }
            _ => {}
        }
        b.iter().try_for_each(|b| b.check_rows(shape.0))?;
        let dtype = options.dtype(a.iter().chain(&b).any(Input::is_complex));
        if self.precision == Precision::Mixed && (self.method == Method::Qr || matches!(dtype, DType::F32 | DType::C32))
        {
            let needs = "--precision mixed needs a square system in f64 or c64, and a method other than qr";
            return Err(Failure::Usage(needs.to_owned()));
        }
        options.builder().build()?.dispatch(dtype, Problem { options, command: self, a, b, shape })
    }
}

impl Generic for Problem<'_> {
    type Output = Result<Output, Failure>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Result<Output, Failure> {
        let Self { options, command, a, b, shape: (rows, cols) } = self;
        let host = options.host()?;
        // A, B, X and the residual, and on the CPU the working copies too.
        let on_the_cpu = if command.precision == Precision::Mixed { 3.5 } else { 3.0 };
        let (copies, sides) = (if B::QUEUED { 1.0 } else { on_the_cpu }, b.as_ref().map_or(1, |b| b.shape().1));
        let vectors = sides as f64 * (rows as f64 + cols as f64);
        check_memory::<T>(copies * rows as f64 * cols as f64 + 2.0 * copies * vectors)?;

        let a = match (a, command.random) {
            (Some(a), _) if command.method == Method::Cholesky => a.read_hermitian::<T>(true, &host)?,
            (Some(a), _) => a.read_finite(&host)?,
            (None, Some(Kind::General)) => random::general(rows, cols, SEED, &host)?,
            (None, _) => random::positive_definite(rows, SEED, &host)?,
        };
        let is_vector = b.as_ref().is_none_or(Input::is_vector);
        let b = b.map_or_else(|| times_ones(&a, &host), |b| b.read_finite(&host))?;

        let once = |ctx: &_| run::solve(command.method, command.precision, &a, &b, &host, ctx);
        let (solution, report) = options.explained(ctx, |ctx| run::median_of(command.repeat, || once(ctx)))?;
        let accuracy = accuracy::of(&a, &solution.x, &b, &host)?;
        if let Some(path) = &command.output {
            let stage = if is_vector { StagedFile::of_vector } else { StagedFile::of_matrix };
            stage(path, &solution.x)?.commit()?;
        }
        let mut fields = json!({
            "method": solution.method,
            "backend": B::NAME,
            "dtype": T::DTYPE.name(),
            "rows": rows,
            "cols": cols,
            "tile": solution.tile_size,
            "factor_seconds": solution.factor_seconds,
            "solve_seconds": solution.solve_seconds,
            "backward_error": accuracy.backward_error,
        });
        solution.findings.into_iter().for_each(|(name, value)| fields[name] = value);
        if command.method == Method::Qr {
            fields["residual_norm"] = accuracy.residual_norm.into();
        }
        Ok(Output::from_fields(fields).with_report(report))
    }
}

fn times_ones<T: Scalar>(a: &Matrix<T, Cpu>, host: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, Failure> {
    let ones = Matrix::from_fn(a.cols(), 1, |_, _| T::one(), host)?;
    let mut b = Matrix::zeros(a.rows(), 1, host)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), a, &ones, T::zero(), &mut b, host)?;
    check_finite("A times ones", b.as_tile()).map(|()| b)
}
