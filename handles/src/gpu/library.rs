//! Loading a vendor's library without a panic.

use std::sync::OnceLock;

use crate::{Error, Result};

/// A shared library that is looked for once, and never unloaded.
pub struct Library {
    name: &'static str,
    /// Finds the library, or says why it cannot be used.
    open: fn() -> Result<&'static libloading::Library, String>,
    /// The symbols without which it counts as too old.
    needed: &'static str,
    loaded: OnceLock<Result<&'static libloading::Library>>,
}

impl Library {
    pub(crate) const fn new(
        name: &'static str,
        open: fn() -> Result<&'static libloading::Library, String>,
        needed: &'static str,
    ) -> Self {
        Self { name, open, needed, loaded: OnceLock::new() }
    }

    /// Loads the library, or says what was looked for.
    pub fn load(&self) -> Result<&'static libloading::Library> {
        self.loaded.get_or_init(|| self.search().map_err(|why| Error::unavailable(self.name, why))).clone()
    }

    /// The function `name`, if the library is installed and this version has it.
    ///
    /// # Safety
    ///
    /// `F` is the type of that function.
    pub unsafe fn symbol<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller's promise; the library is never unloaded.
        unsafe { self.load().ok()?.get::<F>(name).ok().map(|symbol| *symbol) }
    }

    fn search(&self) -> Result<&'static libloading::Library, String> {
        let library = (self.open)()?;
        // SAFETY: the symbol is only looked up.
        let is_missing = |symbol: &&str| unsafe { library.get::<*const ()>(*symbol).is_err() };
        match self.needed.split_whitespace().find(is_missing) {
            Some(symbol) => Err(format!("the library is too old: it lacks {symbol}")),
            None => Ok(library),
        }
    }
}
