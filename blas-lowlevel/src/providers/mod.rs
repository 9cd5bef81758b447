//! Providers: the libraries, kernels and recursions that run routines.

mod composed;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub(crate) mod gpu;
pub(crate) mod host;
#[cfg(feature = "blas")]
pub(crate) mod openblas;
#[cfg(feature = "rocm")]
pub(crate) mod rocm;
mod routines;
pub(crate) mod sparse;
mod staged;

use std::marker::PhantomData;

pub use composed::COMPOSED;
pub(crate) use composed::{changing_column, reading_column};
pub use routines::Routines;
pub use staged::ON_THE_HOST;
use tileblas_handles::{PerScalar, ScalarFamily, c32, c64};

use crate::prelude::*;

/// What a provider makes of a call.
pub type Attempt<R = ()> = Result<R, Refusal>;

/// Why a provider did not finish a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// It has written nothing, and the next provider runs. The text completes a sentence that starts with its name.
    Declined(&'static str),
    /// It took the call, which failed.
    Failed(Error),
}

const LACKS_ROUTINE: &str = "lacks this routine";

impl Refusal {
    /// What each routine of a provider answers by default.
    pub const LACKS_ROUTINE: Self = Self::Declined(LACKS_ROUTINE);

    /// The refusal as a failure, for a step that comes too late to decline.
    pub fn into_error(self) -> Error {
        match self {
            Self::Declined(why) => Error::unavailable("a step of the routine", format!("its provider {why}")),
            Self::Failed(error) => error,
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Declines with `why` unless `condition` holds.
pub(crate) fn require(condition: bool, why: &'static str) -> Attempt {
    if condition { Ok(()) } else { Err(Refusal::Declined(why)) }
}

/// Declines if an attempt, which writes only at its end, has found no room for its workspace.
#[cfg(feature = "cuda")]
pub(crate) fn unless_out_of_memory(attempt: Result<Attempt>) -> Attempt {
    require(!matches!(attempt, Err(Error::OutOfMemory { .. })), "has no room for its workspace")?;
    attempt?
}

struct DynRoutines<B>(PhantomData<B>);

impl<B: Backend> ScalarFamily for DynRoutines<B> {
    type Of<T: Scalar> = &'static dyn Routines<T, B>;
}

/// One implementation of [`Routines`] for the four scalars. In a `static`, it is compiled once, in that crate.
pub struct RoutineSet<B: Backend>(PerScalar<DynRoutines<B>>);

impl<B: Backend> RoutineSet<B> {
    /// The routines of `provider`.
    pub const fn of<P>(provider: &'static P) -> Self
    where
        P: Routines<f32, B> + Routines<f64, B> + Routines<c32, B> + Routines<c64, B>,
    {
        Self(PerScalar::<DynRoutines<B>>(provider, provider, provider, provider))
    }
}

/// A named source of routines for the memory of `B`.
pub struct Provider<B: Backend> {
    pub(crate) name: &'static str,
    layers: &'static [RoutineSet<B>],
    version: fn() -> Result<String>,
}

impl<B: Backend> Provider<B> {
    /// A provider that offers each call to `layers` in turn. `version` says why it is missing, if it is.
    pub const fn new(name: &'static str, layers: &'static [RoutineSet<B>], version: fn() -> Result<String>) -> Self {
        Self { name, layers, version }
    }

    /// The name that rules and reports use.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The version of its library, or why that is missing.
    pub fn version(&self) -> Result<String> {
        (self.version)()
    }

    #[inline]
    pub(crate) fn offer<T: Scalar>(&self, attempt: &mut dyn FnMut(&dyn Routines<T, B>) -> Attempt) -> Attempt {
        let mut reason = LACKS_ROUTINE;
        for layer in self.layers {
            match attempt(*T::select(&layer.0)) {
                Ok(()) => return Ok(()),
                // The first specific reason is the one worth telling.
                Err(Refusal::Declined(why)) if reason == LACKS_ROUTINE => reason = why,
                Err(Refusal::Declined(_)) => {}
                failed => return failed,
            }
        }
        Err(Refusal::Declined(reason))
    }
}
