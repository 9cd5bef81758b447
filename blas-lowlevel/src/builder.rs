//! Making a context, and the methods that a context gains from the choice of provider.

use std::path::PathBuf;

use derive_builder::Builder;
use tileblas_handles::Settings;

use crate::choice::{self, Policy};
use crate::prelude::*;
use crate::{Provider, Report, Tuning, TuningFile, default_tuning_path};

/// The variable whose rules apply to every context, after the builder's own.
const RULES_VARIABLE: &str = "TILEBLAS_OPS";

#[derive(Builder)]
#[builder(name = "ContextBuilder", vis = "pub", pattern = "owned", custom_constructor, default)]
#[builder(build_fn(private, name = "options", error = "std::convert::Infallible"), create_empty = "new")]
#[builder_struct_attr(must_use)]
struct Options<B: Backend> {
    /// The index of the device. The default is 0.
    device: usize,
    /// The number of host threads. The default is rayon's current pool, which `RAYON_NUM_THREADS` sizes.
    #[builder(setter(strip_option))]
    threads: Option<usize>,
    /// The tile size of solvers. The default depends on the backend and the size of the problem.
    #[builder(setter(strip_option))]
    tile_size: Option<usize>,
    /// Whether the library's own GPU kernels may be compiled and used. The default is true.
    kernels: bool,
    /// Rules for the choice of provider, such as `potrf:cusolver,default:native`.
    #[builder(setter(into))]
    ops: String,
    /// Providers of the caller's own. Rules can name them, and they are tried before the backend's.
    #[builder(setter(each(name = "provider")))]
    providers: Vec<&'static Provider<B>>,
    /// The name of a provider that is never used, whatever the rules say.
    #[builder(setter(strip_option))]
    without_provider: Option<&'static str>,
    /// The tuning file, or `None` for none. The default is [`default_tuning_path`].
    tuning_file: Option<PathBuf>,
    /// A queue that the caller already has, to work in instead of a new one. It decides the device.
    #[builder(setter(strip_option))]
    queue: Option<B::Queue>,
}

impl<B: Backend> Default for Options<B> {
    fn default() -> Self {
        let Settings { device, threads, tile_size, kernels } = Settings::default();
        Self {
            device,
            threads,
            tile_size,
            kernels,
            ops: String::new(),
            providers: Vec::new(),
            without_provider: None,
            tuning_file: default_tuning_path(),
            queue: None,
        }
    }
}

impl<B: Backend> ContextBuilder<B> {
    /// Opens the context.
    pub fn build(self) -> Result<ExecutionContext<B>> {
        let Ok(Options { device, threads, tile_size, kernels, ops, providers, without_provider, tuning_file, queue }) =
            self.options();
        let from_environment = std::env::var_os(RULES_VARIABLE).unwrap_or_default();
        let policy = Policy::new(&providers, without_provider)
            .with_rules(&from_environment.to_string_lossy(), RULES_VARIABLE)?
            .with_rules(&ops, "ops")?;
        let settings = Settings { device, threads, tile_size, kernels };
        let mut ctx = ExecutionContext::from_queue(queue.map_or_else(|| B::open(&settings), Ok)?, settings)?;
        match tuning_file {
            Some(path) => policy.with_file(&TuningFile::read(path)?, &ctx)?.install(&mut ctx),
            None => policy.install(&mut ctx),
        }
        Ok(ctx)
    }
}

/// How a context is made, steered and asked what ran. It is part of the prelude.
pub trait ContextExt<B: Backend>: Sized {
    /// A context with default settings, on device 0.
    fn new() -> Result<Self>;

    /// A builder for other settings.
    fn builder() -> ContextBuilder<B>;

    /// Runs `body` with `rules`, such as `potrf:cusolver,default:native`, ahead of the context's other rules.
    fn with_ops<R>(&self, rules: &str, body: impl FnOnce(&Self) -> Result<R>) -> Result<R>;

    /// The same behind the context's other rules, so that a library leaves its user the last word.
    fn with_default_ops<R>(&self, rules: &str, body: impl FnOnce(&Self) -> Result<R>) -> Result<R>;

    /// Runs `body` with `tuning` in place of the context's own. Rules still come first.
    fn with_tuning<R>(&self, tuning: &Tuning<B>, body: impl FnOnce(&Self) -> R) -> R;

    /// Runs `body`, and reports which providers ran in it and why.
    fn explain<R>(&self, body: impl FnOnce(&Self) -> R) -> (R, Report);
}

impl<B: Backend> ContextExt<B> for ExecutionContext<B> {
    fn new() -> Result<Self> {
        Self::builder().build()
    }

    fn builder() -> ContextBuilder<B> {
        ContextBuilder::new()
    }

    fn with_ops<R>(&self, rules: &str, body: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        Policy::of(self).with_rules(rules, "rules")?.scope(self, body)
    }

    fn with_default_ops<R>(&self, rules: &str, body: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        Policy::of(self).with_default_rules(rules)?.scope(self, body)
    }

    fn with_tuning<R>(&self, tuning: &Tuning<B>, body: impl FnOnce(&Self) -> R) -> R {
        Policy::of(self).with_tuning(tuning.clone()).scope(self, body)
    }

    fn explain<R>(&self, body: impl FnOnce(&Self) -> R) -> (R, Report) {
        choice::explain(self, body)
    }
}
