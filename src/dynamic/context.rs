//! A context on a backend that is chosen at run time.

use std::any::Any;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use derive_builder::Builder;

use crate::DType;
use crate::prelude::*;

/// A backend by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendChoice {
    /// An NVIDIA GPU whose libraries are all there, else the CPU.
    #[default]
    Auto,
    /// [`Cpu`]
    Cpu,
    /// [`Cuda`]
    Cuda,
    /// [`Rocm`]
    Rocm,
    /// [`OpenCl`]
    OpenCl,
}

impl BackendChoice {
    /// Every choice.
    pub const ALL: [Self; 5] = [Self::Auto, Self::Cpu, Self::Cuda, Self::Rocm, Self::OpenCl];

    /// The name that it is parsed from.
    pub const fn name(self) -> &'static str {
        ["auto", "cpu", "cuda", "rocm", "opencl"][self as usize]
    }

    /// The one that `TILEBLAS_BACKEND` names, or `Auto` if that is unset or empty.
    pub fn from_env() -> Result<Self> {
        super::from_env("TILEBLAS_BACKEND", Self::Auto)
    }
}

impl FromStr for BackendChoice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = || Self::ALL.map(Self::name).join(", ");
        let known = Self::ALL.into_iter().find(|choice| name.eq_ignore_ascii_case(choice.name()));
        known.ok_or_else(|| Error::invalid("parse", "backend", format!("`{name}` is not one of {}", names())))
    }
}

impl fmt::Display for BackendChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A function that is generic over the scalar and the backend, as a value. Its fields are its arguments.
pub trait Generic {
    /// What it returns.
    type Output;

    /// The function.
    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output;
}

/// An [`ExecutionContext`] of any backend.
#[derive(Debug)]
#[non_exhaustive]
pub enum AnyContext {
    /// On the host.
    Cpu(ExecutionContext<Cpu>),
    /// On an NVIDIA GPU.
    Cuda(ExecutionContext<Cuda>),
    /// On an AMD GPU.
    Rocm(ExecutionContext<Rocm>),
    /// On an OpenCL device.
    OpenCl(ExecutionContext<OpenCl>),
}

macro_rules! with_typed {
    ($any:expr, $ctx:ident => $body:expr) => {
        match $any {
            AnyContext::Cpu($ctx) => $body,
            AnyContext::Cuda($ctx) => $body,
            AnyContext::Rocm($ctx) => $body,
            AnyContext::OpenCl($ctx) => $body,
        }
    };
}

impl AnyContext {
    /// A context with default settings on the backend of this name, which may be `auto`.
    pub fn new(backend: &str) -> Result<Self> {
        Self::builder().backend(backend.parse()?).build()
    }

    /// The same for the backend that `TILEBLAS_BACKEND` names.
    pub fn from_env() -> Result<Self> {
        Self::builder().backend(BackendChoice::from_env()?).build()
    }

    /// A builder for other settings.
    pub fn builder() -> AnyContextBuilder {
        AnyContextBuilder::new()
    }

    /// The name of its backend: never `auto`.
    pub fn backend(&self) -> &'static str {
        fn name<B: Backend>(_: &ExecutionContext<B>) -> &'static str {
            B::NAME
        }
        with_typed!(self, ctx => name(ctx))
    }

    /// The context under it, or an error if that is on another backend.
    pub fn typed<B: Backend>(&self) -> Result<&ExecutionContext<B>> {
        let mismatch = || Error::invalid("typed", "ctx", format!("is on {}, not on {}", self.backend(), B::NAME));
        with_typed!(self, ctx => ctx as &dyn Any).downcast_ref().ok_or_else(mismatch)
    }

    /// Runs `function` with this context's backend, and with `dtype` as its scalar.
    pub fn dispatch<F: Generic>(&self, dtype: DType, function: F) -> F::Output {
        with_typed!(self, ctx => match dtype {
            DType::F32 => function.call::<f32, _>(ctx),
            DType::F64 => function.call::<f64, _>(ctx),
            DType::C32 => function.call::<c32, _>(ctx),
            DType::C64 => function.call::<c64, _>(ctx),
        })
    }

    /// Waits for all work so far.
    pub fn synchronize(&self) -> Result<()> {
        with_typed!(self, ctx => ctx.synchronize())
    }
}

#[derive(Builder, Default)]
#[builder(name = "AnyContextBuilder", vis = "pub", pattern = "owned", custom_constructor, default)]
#[builder(build_fn(private, name = "options", error = "std::convert::Infallible"), create_empty = "new")]
#[builder_struct_attr(must_use)]
struct Options {
    /// The backend. The default is [`BackendChoice::Auto`].
    backend: BackendChoice,
    /// As [`ContextBuilder::device`](crate::ContextBuilder::device).
    device: usize,
    /// As [`ContextBuilder::threads`](crate::ContextBuilder::threads), or `None` for its default.
    #[builder(setter(into))]
    threads: Option<usize>,
    /// As [`ContextBuilder::tile_size`](crate::ContextBuilder::tile_size), or `None` for its default.
    #[builder(setter(into))]
    tile_size: Option<usize>,
    /// As [`ContextBuilder::ops`](crate::ContextBuilder::ops).
    #[builder(setter(into))]
    ops: String,
    /// As [`ContextBuilder::tuning_file`](crate::ContextBuilder::tuning_file).
    #[builder(setter(strip_option))]
    tuning_file: Option<Option<PathBuf>>,
}

impl Options {
    fn open<B: Backend>(&self) -> Result<ExecutionContext<B>> {
        let mut builder = ExecutionContext::builder().device(self.device).ops(&self.ops);
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        if let Some(size) = self.tile_size {
            builder = builder.tile_size(size);
        }
        if let Some(path) = &self.tuning_file {
            builder = builder.tuning_file(path.clone());
        }
        builder.build()
    }
}

impl AnyContextBuilder {
    /// Opens the context.
    pub fn build(self) -> Result<AnyContext> {
        let Ok(options) = self.options();
        match options.backend {
            BackendChoice::Auto => match options.open::<Cuda>() {
                Ok(ctx) if Cuda::providers().iter().all(|provider| provider.version().is_ok()) => {
                    Ok(AnyContext::Cuda(ctx))
                }
                // A fault in the settings must not pass for a missing GPU.
                Err(error @ Error::InvalidArgument { .. }) => Err(error),
                _ => options.open().map(AnyContext::Cpu),
            },
            BackendChoice::Cpu => options.open().map(AnyContext::Cpu),
            BackendChoice::Cuda => options.open().map(AnyContext::Cuda),
            BackendChoice::Rocm => options.open().map(AnyContext::Rocm),
            BackendChoice::OpenCl => options.open().map(AnyContext::OpenCl),
        }
    }
}
