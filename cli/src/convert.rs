//! `tileblas convert`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tileblas::io::{Format, StagedFile};
use tileblas::prelude::*;

use crate::failure::Failure;
use crate::input::{Input, check_memory};
use crate::options::{Options, Task};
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
        options.run_on(options.dtype(a.is_complex()), (a, self.output), &options.context::<Cpu>()?)
    }
}

impl Task for (Input, PathBuf) {
    fn run<T: Scalar, B: Backend>(self, options: &Options, _: &ExecutionContext<B>) -> Result<Output, Failure> {
        let (a, output) = self;
        let ((rows, cols), is_vector) = (a.shape(), a.is_vector());
        check_memory::<T>(rows as f64 * cols as f64)?;
        let a = a.read::<T>(&options.context()?)?;
        if is_vector { StagedFile::of_vector(output, &a) } else { StagedFile::of_matrix(output, &a) }?.commit()?;
        Ok(Output::from_fields(json!({ "dtype": T::DTYPE.name(), "rows": rows, "cols": cols })))
    }
}
