//! The options that all commands share, and the context and the scalar that they select.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use tileblas::prelude::*;
use tileblas::{DType, Report};

use crate::failure::Failure;
use crate::output::Output;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Where to compute; auto takes a GPU if one is ready.
    #[arg(long, global = true, default_value = "auto")]
    backend: BackendName,
    /// The scalar type [default: f64, or c64 for complex data].
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(DType::ALL.map(DType::name)).try_map(|name| name.parse::<DType>()))]
    dtype: Option<DType>,
    /// The tile size [default: chosen by backend and size].
    #[arg(long, global = true, value_name = "NB")]
    tile: Option<NonZeroUsize>,
    /// The number of CPU threads [default: all].
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Rules for the choice of provider, such as potrf:cusolver,default:native.
    #[arg(long, global = true, value_name = "RULES")]
    ops: Option<String>,
    /// Also print which providers ran, and why.
    #[arg(long, global = true)]
    explain: bool,
    /// Print one JSON object.
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BackendName {
    Auto,
    Cpu,
    Cuda,
    Rocm,
    Opencl,
}

/// A command's work, for any scalar and backend.
pub trait Task {
    fn run<T: Scalar, B: Backend>(self, options: &Options, ctx: &ExecutionContext<B>) -> Result<Output, Failure>;
}

impl Options {
    pub fn dtype(&self, is_complex: bool) -> DType {
        self.dtype.unwrap_or(if is_complex { DType::C64 } else { DType::F64 })
    }

    pub fn context<B: Backend>(&self) -> Result<ExecutionContext<B>> {
        let mut builder = ExecutionContext::builder().ops(self.ops.clone().unwrap_or_default());
        if let Some(tile) = self.tile {
            builder = builder.tile_size(tile.get());
        }
        if let Some(threads) = self.threads {
            builder = builder.threads(threads.get());
        }
        builder.build()
    }

    /// Runs `body`, with a report if one was asked for.
    pub fn explained<B: Backend, R>(
        &self,
        ctx: &ExecutionContext<B>,
        body: impl FnOnce(&ExecutionContext<B>) -> Result<R>,
    ) -> Result<(R, Option<Report>)> {
        if !self.explain {
            return Ok((body(ctx)?, None));
        }
        let (result, report) = ctx.explain(body);
        Ok((result?, Some(report)))
    }

    pub fn run(&self, dtype: DType, task: impl Task) -> Result<Output, Failure> {
        match self.backend {
            BackendName::Auto => match self.ready::<Cuda>() {
                Some(ctx) => self.run_on(dtype, task, &ctx),
                None => self.run_on(dtype, task, &self.context::<Cpu>()?),
            },
            BackendName::Cpu => self.run_on(dtype, task, &self.context::<Cpu>()?),
            BackendName::Cuda => self.run_on(dtype, task, &self.context::<Cuda>()?),
            BackendName::Rocm => self.run_on(dtype, task, &self.context::<Rocm>()?),
            BackendName::Opencl => self.run_on(dtype, task, &self.context::<OpenCl>()?),
        }
    }

    /// A context on `B`, if it has a device and all its libraries.
    fn ready<B: Backend>(&self) -> Option<ExecutionContext<B>> {
        self.context().ok().filter(|_| B::providers().iter().all(|provider| provider.version().is_ok()))
    }

    pub fn run_on<B: Backend>(
        &self,
        dtype: DType,
        task: impl Task,
        ctx: &ExecutionContext<B>,
    ) -> Result<Output, Failure> {
        match dtype {
            DType::F32 => task.run::<f32, B>(self, ctx),
            DType::F64 => task.run::<f64, B>(self, ctx),
            DType::C32 => task.run::<c32, B>(self, ctx),
            DType::C64 => task.run::<c64, B>(self, ctx),
        }
    }
}
