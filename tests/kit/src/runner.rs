//! Collects tests, and reports those that this machine cannot run as ignored.

use std::collections::BTreeMap;
use std::path::PathBuf;

use libtest_mimic::{Arguments, Trial};
use tileblas::prelude::*;

const MATRICES_VARIABLE: &str = "TILEBLAS_TEST_MATRICES";

/// The folder of public test matrices.
pub fn public_matrices() -> Result<PathBuf> {
    let folder = std::env::var_os(MATRICES_VARIABLE).map(PathBuf::from).filter(|folder| folder.is_dir());
    folder.ok_or_else(|| Error::unavailable("matrices", format!("{MATRICES_VARIABLE} names no folder")))
}

/// The tests of one binary.
///
/// A test whose need is missing is ignored, unless the comma-separated list in `TILEBLAS_REQUIRE` names that need:
/// then it runs, and fails.
#[derive(Default)]
pub struct Suite {
    trials: Vec<Trial>,
    /// Whether each need is met or required.
    needs: BTreeMap<&'static str, bool>,
    skip_next: bool,
}

impl Suite {
    /// Makes the next test depend on something that `probe` looks for, once.
    pub fn needing(&mut self, need: &'static str, probe: fn() -> Result<()>) -> &mut Self {
        let is_wanted = *self.needs.entry(need).or_insert_with(|| {
            let is_required =
                std::env::var("TILEBLAS_REQUIRE").is_ok_and(|list| list.split(',').any(|name| name.trim() == need));
            is_required || probe().inspect_err(|why| eprintln!("skipping the tests that need {need}: {why}")).is_ok()
        });
        self.skip_next |= !is_wanted;
        self
    }

    /// Leaves the next test as it is.
    pub fn needing_nothing(&mut self) -> &mut Self {
        self
    }

    /// Makes the next test depend on the public matrices.
    pub fn needing_matrices(&mut self) -> &mut Self {
        self.needing("matrices", || public_matrices().map(drop))
    }

    /// Makes the next test depend on a backend.
    pub fn needing_backend<B: Backend>(&mut self) -> &mut Self {
        self.needing(B::NAME, || ExecutionContext::<B>::new().map(drop))
    }

    /// Adds a test.
    pub fn add(&mut self, name: &str, test: impl FnOnce() -> Result<()> + Send + 'static) {
        let trial = Trial::test(name, move || test().map_err(Into::into));
        self.trials.push(trial.with_ignored_flag(std::mem::take(&mut self.skip_next)));
    }

    /// Adds a test that gets a new context, under the backend's name.
    pub fn add_on<B: Backend>(&mut self, name: &str, test: fn(&ExecutionContext<B>) -> Result<()>) {
        self.needing_backend::<B>().add(&format!("{}::{name}", B::NAME), move || {
            let ctx = ExecutionContext::new()?;
            test(&ctx)?;
            ctx.synchronize()
        });
    }

    /// Runs the tests that the command line selects, without the user's tuning file, and exits.
    pub fn run(self) -> ! {
        // SAFETY: no test has started, and nothing else reads the environment.
        unsafe { std::env::set_var("TILEBLAS_TUNING", "") };
        libtest_mimic::run(&Arguments::from_args(), self.trials).exit()
    }
}
