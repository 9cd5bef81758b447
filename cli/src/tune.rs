//! `tileblas tune`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use tileblas::DType;
use tileblas::dynamic::Generic;
use tileblas::prelude::*;
use tileblas::tune::{self, Progress, Tuner, TuningFile};

use crate::failure::Failure;
use crate::options::Options;
use crate::output::Output;

#[derive(Args)]
pub struct Tune {
    /// The time after which nothing more is started.
    #[arg(long, default_value = Tuner::BUDGET.as_secs().to_string(), value_parser = parse_seconds)]
    seconds: Duration,
    /// The tuning file to add to [default: TILEBLAS_TUNING, or tileblas/tuning.toml in your configuration folder].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("it must be a positive number")
}

struct Measurement {
    tuner: Tuner,
    budget: Duration,
    path: PathBuf,
}

impl Tune {
    pub fn run(self, options: &Options) -> Result<Output, Failure> {
        let unnamed = || Failure::Usage("there is no tuning file to write: name one with -o".to_owned());
        let path = self.output.or_else(tune::default_tuning_path).ok_or_else(unnamed)?;
        let tuner =
            options.dtype.map_or_else(Tuner::default, |dtype| Tuner::for_scalars(&[dtype])).budget(self.seconds);
        let ctx = options.builder().tuning_file(None).build()?;
        ctx.dispatch(DType::F64, Measurement { tuner, budget: self.seconds, path })
    }
}

impl Generic for Measurement {
    type Output = Result<Output, Failure>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Result<Output, Failure> {
        // A file that is damaged should not cost a minute.
        TuningFile::read(&self.path)?.tuning_for(ctx)?;
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}").expect("a valid template");
        let bar =
            ProgressBar::new(self.budget.as_millis() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let show = |Progress { elapsed, next, .. }| {
            bar.set_position(elapsed.as_millis() as u64);
            bar.set_message(next.to_string());
        };
        let start = Instant::now();
        let tuning = self.tuner.run(show, ctx)?;
        tune::save(&tuning, &self.path, ctx)?;
        Ok(Output::from_fields(json!({
            "backend": B::NAME,
            "classes": tuning.len(),
            "seconds": start.elapsed().as_secs_f64(),
            "file": self.path.display().to_string(),
        })))
    }
}
