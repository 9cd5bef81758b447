//! The options that all commands share, and the context and the scalar that they select.

use std::num::NonZeroUsize;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tileblas::dynamic::{AnyContext, AnyContextBuilder, BackendChoice};
use tileblas::prelude::*;
use tileblas::{DType, Report};

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Where to compute; auto takes a GPU if one is ready.
    #[arg(long, global = true, default_value = "auto", value_parser = PossibleValuesParser::new(BackendChoice::ALL.map(BackendChoice::name)).try_map(|name| name.parse::<BackendChoice>()))]
    backend: BackendChoice,
    /// The scalar type [default: f64, or c64 for complex data].
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(DType::ALL.map(DType::name)).try_map(|name| name.parse::<DType>()))]
    pub dtype: Option<DType>,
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

impl Options {
    pub fn dtype(&self, is_complex: bool) -> DType {
        self.dtype.unwrap_or(if is_complex { DType::C64 } else { DType::F64 })
    }

    /// The builder of the context that was asked for.
    pub fn builder(&self) -> AnyContextBuilder {
        let (tile, threads) = (self.tile.map(NonZeroUsize::get), self.threads.map(NonZeroUsize::get));
        AnyContext::builder()
            .backend(self.backend)
            .tile_size(tile)
            .threads(threads)
            .ops(self.ops.clone().unwrap_or_default())
    }

    /// The context that reads, checks and writes files.
    pub fn host(&self) -> Result<ExecutionContext<Cpu>> {
        let builder = ExecutionContext::builder().tuning_file(None);
        match self.threads {
            Some(threads) => builder.threads(threads.get()).build(),
            None => builder.build(),
        }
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
}
