//! Choices of provider and of tile size that were measured on a machine, and that stand in for the built-in tables.

mod class;
mod file;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use class::SizeClass;
pub use file::TuningFile;

use crate::Provider;
use crate::prelude::*;

/// The variable that names the tuning file. If it is empty, there is none.
const FILE_VARIABLE: &str = "TILEBLAS_TUNING";

/// The file that contexts read unless their builder says otherwise: that of `TILEBLAS_TUNING`, else
/// `tileblas/tuning.toml` in the user's configuration folder.
pub fn default_tuning_path() -> Option<PathBuf> {
    match std::env::var_os(FILE_VARIABLE) {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => dirs::config_dir().map(|folder| folder.join("tileblas").join("tuning.toml")),
    }
}

/// What was found to be fastest on one backend, by size class.
#[derive(Clone)]
pub struct Tuning<B: Backend> {
    /// In both, `None` keeps the backend's choice, which may differ within the class.
    providers: BTreeMap<SizeClass, Option<&'static Provider<B>>>,
    tile_sizes: BTreeMap<SizeClass, Option<usize>>,
}

impl<B: Backend> Default for Tuning<B> {
    fn default() -> Self {
        Self { providers: BTreeMap::new(), tile_sizes: BTreeMap::new() }
    }
}

impl<B: Backend> Tuning<B> {
    /// Has calls like this one offered to `provider` first. `None` is the backend's choice.
    pub fn set_provider(&mut self, call: &Call, provider: Option<&'static Provider<B>>) {
        self.providers.insert(SizeClass::of(call), provider);
    }

    /// Sets the tile size of a solver that does the job of a call like this one. `None` is the backend's choice.
    pub fn set_tile_size(&mut self, call: &Call, tile_size: Option<usize>) {
        self.tile_sizes.insert(SizeClass::of(call), tile_size);
    }

    /// The provider for a call, if its class has one.
    #[inline]
    pub fn provider(&self, call: &Call) -> Option<&'static Provider<B>> {
        if self.providers.is_empty() { None } else { self.providers.get(&SizeClass::of(call)).copied().flatten() }
    }

    /// The tile size for a call, if its class has one.
    pub fn tile_size(&self, call: &Call) -> Option<usize> {
        self.tile_sizes.get(&SizeClass::of(call)).copied().flatten()
    }

    /// The number of classes that were measured.
    pub fn len(&self) -> usize {
        self.providers.len() + self.tile_sizes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<B: Backend> std::fmt::Debug for Tuning<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let providers: BTreeMap<_, _> =
            self.providers.iter().map(|(class, provider)| (class, provider.map(Provider::name))).collect();
        f.debug_struct("Tuning").field("providers", &providers).field("tile_sizes", &self.tile_sizes).finish()
    }
}
