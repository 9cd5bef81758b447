//! `tileblas convert`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tileblas::dynamic::{BackendChoice, Generic};
use tileblas::io::{Format, StagedFile};
use tileblas::prelude::*;

use crate::failure::Failure;
use crate::input::{Input, check_memory};
use crate::options::Options;
use crate::output::Output;

#[derive(Args)]
pub struct Convert {
    /// The matrix.
    a: PathBuf,
    /// Where to write it as a dense matrix, in the format that the name stands for.
    #[arg(short, long, value_name = "B")]
    output: PathBuf,
}

impl Convert {
    pub fn run(self, options: &Options) -> Result<Output, Failure> {
        Format::of(&self.output)?;
        let a = Input::open(&self.a)?;
        let ctx = options.builder().backend(BackendChoice::Cpu).tuning_file(None).build()?;
        ctx.dispatch(options.dtype(a.is_complex()), Conversion { a, output: self.output, host: ctx.typed()? })
    }
}

struct Conversion<'a> {
    a: Input,
    output: PathBuf,
    host: &'a ExecutionContext<Cpu>,
}

impl Generic for Conversion<'_> {
    type Output = Result<Output, Failure>;

    fn call<T: Scalar, B: Backend>(self, _: &ExecutionContext<B>) -> Result<Output, Failure> {
        let Self { a, output, host } = self;
        let ((rows, cols), is_vector) = (a.shape(), a.is_vector());
        check_memory::<T>(rows as f64 * cols as f64)?;
        let a = a.read::<T>(host)?;
        if is_vector { StagedFile::of_vector(output, &a) } else { StagedFile::of_matrix(output, &a) }?.commit()?;
        Ok(Output::from_fields(json!({ "dtype": T::DTYPE.name(), "rows": rows, "cols": cols })))
    }
}
