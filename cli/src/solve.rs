//! `tileblas solve`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use serde_json::json;
use tileblas::io::{self, Format, MatrixFile};
use tileblas::prelude::*;
use tileblas::{Routine, random};

use crate::accuracy::backward_error;
use crate::failure::Failure;
use crate::input::{check_finite, check_hermitian, check_memory};
use crate::options::{Options, Task};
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

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Auto,
    Cholesky,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Symmetric or Hermitian, and positive definite.
    Spd,
}

/// The command with its files open.
struct Problem {
    command: Solve,
    a: Option<MatrixFile>,
    b: Option<MatrixFile>,
    order: usize,
}

fn name(path: &Option<PathBuf>) -> String {
    path.as_deref().map(|path| path.display().to_string()).unwrap_or_default()
}

impl Solve {
    pub fn run(self, options: &Options) -> Result<Output, Failure> {
        self.output.as_ref().map(Format::of).transpose()?;
        let a = self.a.as_ref().map(MatrixFile::open).transpose()?;
        let b = self.b.as_ref().map(MatrixFile::open).transpose()?;
        let (rows, cols) = a.as_ref().map_or((self.n.unwrap_or(0), self.n.unwrap_or(0)), MatrixFile::shape);
        if rows != cols {
            return Err(Failure::Usage(format!("{}: the matrix is {rows}x{cols}, and must be square", name(&self.a))));
        }
        if let Some((b_rows, _)) = b.as_ref().map(MatrixFile::shape).filter(|shape| shape.0 != rows) {
            return Err(Failure::Usage(format!("{}: it has {b_rows} rows, and the matrix has {rows}", name(&self.b))));
        }
        let dtype = options.dtype(a.iter().chain(&b).any(MatrixFile::is_complex));
        options.run(dtype, Problem { command: self, a, b, order: rows })
    }
}

/// What one run gives.
struct Solution<T: Scalar> {
    x: Matrix<T, Cpu>,
    logdet: f64,
    tile_size: usize,
    factor_seconds: f64,
    solve_seconds: f64,
}

impl Task for Problem {
    fn run<T: Scalar, B: Backend>(self, options: &Options, ctx: &ExecutionContext<B>) -> Result<Output, Failure> {
        let Self { command, a, b, order: n } = self;
        let host = options.context::<Cpu>()?;
        // A, B, X and the residual, and on the CPU the factor too.
        let (squares, sides) = (if B::QUEUED { 1.0 } else { 2.0 }, b.as_ref().map_or(1, |b| b.shape().1));
        check_memory(size_of::<T>() as f64 * n as f64 * (squares * n as f64 + 3.0 * sides as f64))?;

        let a = match a {
            Some(file) => {
                let a = file.read::<T>(&host)?;
                check_finite(&name(&command.a), a.as_tile())?;
                check_hermitian(&name(&command.a), a.as_tile())?;
                a
            }
            None => random::positive_definite(n, SEED, &host)?,
        };
        let b = match b {
            Some(file) => file.read(&host)?,
            None => times_ones(&a, &host)?,
        };
        check_finite(&command.b.as_ref().map_or("A times ones".to_owned(), |_| name(&command.b)), b.as_tile())?;

        let (solution, report) =
            options.explained(ctx, |ctx| median_of_runs(command.repeat, || solve(&a, &b, &host, ctx)))?;
        let backward_error = backward_error(&a, &solution.x, &b, &host)?;
        if !backward_error.is_finite() {
            return Err(Failure::Resources(format!("the solution overflows {}", T::DTYPE)));
        }
        if let Some(path) = &command.output {
            io::write(path, &solution.x)?;
        }
        let fields = json!({
            "method": match command.method { Method::Auto | Method::Cholesky => "cholesky" },
            "backend": B::NAME,
            "dtype": T::DTYPE.name(),
            "rows": n,
            "cols": n,
            "tile": solution.tile_size,
            "factor_seconds": solution.factor_seconds,
            "solve_seconds": solution.solve_seconds,
            "backward_error": backward_error,
            "logdet": solution.logdet,
        });
        Ok(Output::from_fields(fields).with_report(report))
    }
}

fn times_ones<T: Scalar>(a: &Matrix<T, Cpu>, host: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>> {
    let ones = Matrix::from_fn(a.cols(), 1, |_, _| T::one(), host)?;
    let mut b = Matrix::zeros(a.rows(), 1, host)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), a, &ones, T::zero(), &mut b, host)?;
    Ok(b)
}

/// The times leave out the copies to and from the device.
fn solve<T: Scalar, B: Backend>(
    a: &Matrix<T, Cpu>,
    b: &Matrix<T, Cpu>,
    host: &ExecutionContext<Cpu>,
    ctx: &ExecutionContext<B>,
) -> Result<Solution<T>> {
    let (a, mut sides) = (Matrix::from_host(a, ctx)?, Matrix::from_host(b, ctx)?);
    let tile_size = solvers::tile_size(Routine::Potrf, Some(Uplo::Lower), &a, ctx);
    let start = Instant::now();
    let factor = solvers::cholesky(a, Uplo::Lower, ctx)?;
    let factored = Instant::now();
    factor.solve_in_place(&mut sides, ctx)?;
    ctx.synchronize()?;
    let (factor_seconds, solve_seconds) = ((factored - start).as_secs_f64(), factored.elapsed().as_secs_f64());

    let mut x = Matrix::zeros(b.rows(), b.cols(), host)?;
    tile::download(&sides, &mut x, ctx)?;
    Ok(Solution { x, logdet: factor.logdet(ctx)?.to_f64(), tile_size, factor_seconds, solve_seconds })
}

/// The last run's solution, with the median times of all.
fn median_of_runs<T: Scalar>(runs: NonZeroUsize, run: impl Fn() -> Result<Solution<T>>) -> Result<Solution<T>> {
    let mut last = run()?;
    let (mut factor_times, mut solve_times) = (vec![last.factor_seconds], vec![last.solve_seconds]);
    for _ in 1..runs.get() {
        last = run()?;
        factor_times.push(last.factor_seconds);
        solve_times.push(last.solve_seconds);
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[(times.len() - 1) / 2].midpoint(times[times.len() / 2])
    };
    Ok(Solution { factor_seconds: median(factor_times), solve_seconds: median(solve_times), ..last })
}
