//! `tileblas eig`

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;
use tileblas::dynamic::Generic;
use tileblas::io::{Format, StagedFile};
use tileblas::prelude::*;
use tileblas::solvers::Eigenproblem;

use crate::failure::Failure;
use crate::input::{Input, check_memory};
use crate::options::Options;
use crate::output::{Output, to_host};

#[derive(Args)]
pub struct Eig {
    /// The symmetric or Hermitian matrix.
    a: PathBuf,
    /// A positive definite matrix, for the problem A x = λ B x.
    b: Option<PathBuf>,
    /// Where to write the eigenvalues, in ascending order [default: print them].
    #[arg(short, long, value_name = "VALUES")]
    output: Option<PathBuf>,
    /// Where to write the eigenvectors, one to a column.
    #[arg(long, value_name = "V")]
    vectors: Option<PathBuf>,
    /// Only the eigenvalues at these places, counted from 0 and without END: 0..10 are the lowest ten.
    #[arg(long, value_name = "START..END", value_parser = parse_range)]
    range: Option<Range<usize>>,
}

fn parse_range(text: &str) -> Result<Range<usize>, &'static str> {
    let ends = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    ends.ok_or("it must be two whole numbers, as in 0..10")
}

/// The command with its files open.
struct Problem<'a> {
    options: &'a Options,
    command: Eig,
    a: Input,
    b: Option<Input>,
}

impl Eig {
    pub fn run(self, options: &Options) -> Result<Output, Failure> {
        self.output.iter().chain(&self.vectors).try_for_each(|path| Format::of(path).map(drop))?;
        let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
        if self.output.is_some() && absolute(&self.output) == absolute(&self.vectors) {
            return Err(Failure::Usage("the values and the vectors need a file each".to_owned()));
        }
        let (a, b) = (Input::open(&self.a)?, self.b.as_deref().map(Input::open).transpose()?);
        b.iter().chain([&a]).try_for_each(|input| input.check_square().and(input.check_rows(a.shape().0)))?;
        let dtype = options.dtype(b.iter().chain([&a]).any(Input::is_complex));
        options.builder().build()?.dispatch(dtype, Problem { options, command: self, a, b })
    }
}

impl Generic for Problem<'_> {
    type Output = Result<Output, Failure>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Result<Output, Failure> {
        let Self { options, command, a, b } = self;
        let (host, n) = (options.host()?, a.shape().0);
        let on_the_cpu = 3 + 2 * usize::from(b.is_some()) + 4 * usize::from(command.vectors.is_some());
        check_memory::<T>(if B::QUEUED { 1.0 } else { on_the_cpu as f64 } * n as f64 * n as f64)?;

        let load = |input: Input, is_definite| {
            Ok::<_, Failure>(Matrix::from_host(&input.read_hermitian::<T>(is_definite, &host)?, ctx)?)
        };
        let (a, b) = (load(a, false)?, b.map(|b| load(b, true)).transpose()?);
        let problem = Eigenproblem::new(&a, Uplo::Lower).range(command.range.unwrap_or(0..n));
        let problem = b.as_ref().map_or(problem, |b| problem.with_b(b));

        let start = Instant::now();
        let ((values, vectors), report) = options.explained(ctx, |ctx| match command.vectors {
            Some(_) => problem.pairs(ctx).map(|pairs| (pairs.values, Some(pairs.vectors))),
            None => problem.values(ctx).map(|values| (values, None)),
        })?;
        let (values, seconds) = (to_host(&values, &host, ctx)?, start.elapsed().as_secs_f64());
        tile::check_finite(Part::Full, &values, &host).map_err(|error| error.in_routine("eig"))?;

        let mut files =
            Vec::from_iter(command.output.as_ref().map(|path| StagedFile::of_vector(path, &values)).transpose()?);
        if let Some((path, vectors)) = command.vectors.zip(vectors) {
            files.push(StagedFile::of_matrix(path, &to_host(&vectors, &host, ctx)?)?);
        }
        files.into_iter().try_for_each(StagedFile::commit)?;

        let values: Vec<_> = values.to_col_major(&host)?.into_iter().map(RealScalar::to_f64).collect();
        let mut fields = json!({
            "backend": B::NAME,
            "dtype": T::DTYPE.name(),
            "rows": n,
            "cols": n,
            "seconds": seconds,
            "count": values.len(),
            "smallest": values.first(),
            "largest": values.last(),
        });
        if command.output.is_none() {
            fields["values"] = values.into();
        }
        Ok(Output::from_fields(fields).with_report(report))
    }
}
