//! For each backend: its providers, and the built-in tables that choose among them.

mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "rocm")]
mod rocm;

use tileblas_handles::{Device, DeviceInfo, OpenCl};

use crate::Provider;
use crate::prelude::*;

/// A [`Device`] that has routines. With [`Scalar`], it is the only bound that generic code needs.
pub trait Backend: Device {
    /// The largest size or leading dimension that every provider can take. Larger ones are refused before any work.
    const MAX_DIMENSION: usize = i32::MAX as usize;

    /// What users should know before they rely on it.
    const CAVEAT: Option<&'static str> = None;

    /// Rules under which single-precision products are several times faster and keep about 11 bits, if there are such.
    /// The mixed-precision solvers use them.
    const ROUGH_PRODUCTS: Option<&'static str> = None;

    /// Rules under which they are fastest with all their digits.
    const SINGLE_PRODUCTS: &'static str = "";

    /// The providers, in the order in which they are tried.
    fn providers() -> &'static [&'static Provider<Self>];

    /// The single algorithms of providers that have several, named `provider/algorithm`. Rules, the tuner and
    /// [`preferred`](Self::preferred) choose among them.
    fn algorithms() -> &'static [&'static Provider<Self>] {
        &[]
    }

    /// Providers that change the rounding of a routine. Only a rule chooses them: no fallback, and no tuning.
    fn providers_on_request() -> &'static [&'static Provider<Self>] {
        &[]
    }

    /// The provider to try ahead of that order.
    fn preferred(_call: &Call, _ctx: &ExecutionContext<Self>) -> Option<&'static Provider<Self>> {
        None
    }

    /// The order at which the recursion of [`COMPOSED`](crate::COMPOSED) for `routine` ends. For `larfb`, the number of
    /// reflectors in a block.
    fn leaf_order(_routine: Routine) -> usize {
        128
    }

    /// The tile size for a solver that does the job of `call`.
    fn tile_size(_call: &Call, _ctx: &ExecutionContext<Self>) -> usize {
        256
    }

    /// Whether a column of a batch's statuses has only zeros, if that is quicker to tell than to fetch them; else false.
    fn none_failed(_statuses: View<i32, Self>, _ctx: &ExecutionContext<Self>) -> Result<bool> {
        Ok(false)
    }
}

#[cfg(not(feature = "cuda"))]
impl Backend for tileblas_handles::Cuda {
    fn providers() -> &'static [&'static Provider<Self>] {
        &[]
    }
}

const ROCM_CAVEAT: &str = "this backend has not run on AMD hardware: it is tested against a double of AMD's libraries";

#[cfg(not(feature = "rocm"))]
impl Backend for tileblas_handles::Rocm {
    const CAVEAT: Option<&'static str> = Some(ROCM_CAVEAT);

    fn providers() -> &'static [&'static Provider<Self>] {
        &[]
    }
}

impl Backend for OpenCl {
    fn providers() -> &'static [&'static Provider<Self>] {
        &[]
    }
}

/// What a backend has on this machine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BackendInfo {
    /// The backend's name.
    pub name: &'static str,
    /// What users should know before they rely on it.
    pub caveat: Option<&'static str>,
    /// Its devices, or why there are none.
    pub devices: Result<Vec<DeviceInfo>>,
    /// Its providers, in the order in which they are tried.
    pub providers: Vec<ProviderInfo>,
}

/// A provider on this machine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProviderInfo {
    /// The name that rules use.
    pub name: &'static str,
    /// The version of its library, or why it is missing.
    pub version: Result<String>,
}

impl BackendInfo {
    /// Looks for the devices and the libraries of `B`. It opens no context.
    pub fn of<B: Backend>() -> Self {
        let describe = |provider: &&Provider<B>| ProviderInfo { name: provider.name, version: provider.version() };
        Self {
            name: B::NAME,
            caveat: B::CAVEAT,
            devices: B::devices(),
            providers: B::providers().iter().map(describe).collect(),
        }
    }
}
