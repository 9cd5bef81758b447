//! Measuring which provider and which tile size are fastest on this machine.

mod plan;
mod race;
mod workload;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use plan::{Job, Knob};
use race::Entrant;
pub use tileblas_lowlevel::{SizeClass, Tuning, TuningFile, default_tuning_path};
use workload::Workload;

use crate::extend::{Provider, Refusal};
use crate::io::StagedFile;
use crate::prelude::*;
use crate::{Call, DType, Reason, Report, Routine};

/// What to measure, and for how long.
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    jobs: Vec<Job>,
    budget: Duration,
}

/// How far a [`Tuner`] has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The time so far.
    pub elapsed: Duration,
    /// What is measured next.
    pub next: SizeClass,
}

impl Default for Tuner {
    fn default() -> Self {
        Self::for_scalars(&DType::ALL)
    }
}

impl Tuner {
    /// The default budget, which leaves room for the last measurement to end within a minute.
    pub const BUDGET: Duration = Duration::from_secs(55);

    /// The common routines and the tiled solvers on square matrices, from small to as large as the budget allows.
    pub fn for_scalars(dtypes: &[DType]) -> Self {
        Self { jobs: plan::standard(dtypes), budget: Self::BUDGET }
    }

    /// Just the calls of a training run, which [`explain`](ContextExt::explain) has recorded.
    pub fn for_calls(report: &Report) -> Self {
        Self { jobs: plan::recorded(report), budget: Self::BUDGET }
    }

    /// Sets the time after which no further call is started.
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Measures on the device and with the threads of `ctx`. What its rules or its tile size decide is not measured.
    pub fn run<B: Backend>(&self, mut progress: impl FnMut(Progress), ctx: &ExecutionContext<B>) -> Result<Tuning<B>> {
        let start = Instant::now();
        let mut run = Run { tuning: Tuning::default(), lacking: BTreeSet::new(), start, budget: self.budget };
        // The seconds for a unit of work in the last job of each kind.
        let mut paces = BTreeMap::new();
        for job in &self.jobs {
            let (kind, elapsed) = ((job.knob, job.call.routine, job.call.dtype), start.elapsed());
            let expected = paces.get(&kind).map_or(0.0, |pace| pace * job.work());
            if elapsed.as_secs_f64() + expected >= self.budget.as_secs_f64() {
                continue;
            }
            progress(Progress { elapsed, next: SizeClass::of(&job.call) });
            let measure = [Run::measure::<f32>, Run::measure::<f64>, Run::measure::<c32>, Run::measure::<c64>];
            match measure[job.call.dtype as usize](&mut run, job, ctx) {
                Err(Error::OutOfMemory { .. } | Error::Unavailable { .. }) => {}
                measured => measured?,
            }
            paces.insert(kind, (start.elapsed() - elapsed).as_secs_f64() / job.work());
        }
        Ok(run.tuning)
    }
}

struct Run<B: Backend> {
    tuning: Tuning<B>,
    /// The providers that have turned out to lack a routine altogether.
    lacking: BTreeSet<(Routine, &'static str)>,
    start: Instant,
    budget: Duration,
}

impl<B: Backend> Run<B> {
    fn measure<T: Scalar>(&mut self, job: &Job, ctx: &ExecutionContext<B>) -> Result<()> {
        let (routine, start, budget) = (job.call.routine, self.start, self.budget);
        let is_late = || start.elapsed() >= budget;
        let algorithms = if job.call.locality.is_some() { B::algorithms() } else { &[] };
        let providers: Vec<_> = B::providers()
            .iter()
            .chain(algorithms)
            .filter(|provider| !self.lacking.contains(&(routine, provider.name())))
            .collect();
        if if job.knob == Knob::Provider { providers.len() < 2 } else { ctx.settings().tile_size.is_some() } {
            return Ok(());
        }
        let mut workload = Workload::<T, B>::new(job, ctx)?;
        // The first entrant is the untuned choice. Its run also gives the reference, and the class that the call has.
        let (reference, report) = ctx.with_tuning(&self.tuning, |ctx| ctx.explain(|ctx| workload.result(ctx)));
        let seen = if job.knob == Knob::Provider { report.calls() } else { report.tilings() };
        let is_own =
            |call: &Call| (call.routine, call.shape, call.locality) == (routine, job.call.shape, job.call.locality);
        let (reference, Some(call)) = (reference?, seen.iter().map(|seen| seen.call).find(is_own)) else {
            return Ok(());
        };
        let own_choice = |report: &Report| {
            report.choices().iter().find(|choice| (choice.routine, choice.largest) == (routine, call.shape)).cloned()
        };
        let variant = |change: &dyn Fn(&mut Tuning<B>)| {
            let mut tuning = self.tuning.clone();
            change(&mut tuning);
            tuning
        };
        let mut variants = Vec::new();
        if job.knob == Knob::TileSize {
            let sizes = std::iter::once(None).chain(plan::tile_sizes::<B>(&call).map(Some));
            variants.extend(sizes.map(|size| (variant(&|tuning| tuning.set_tile_size(&call, size)), None)));
        } else {
            let Some(usual) = own_choice(&report).filter(|choice| choice.reason != Reason::Rule) else { return Ok(()) };
            let others = providers.into_iter().copied().filter(|provider| provider.name() != usual.provider);
            let with =
                |provider| (variant(&|tuning| tuning.set_provider(&call, provider)), provider.map(Provider::name));
            variants.extend(std::iter::once(None).chain(others.map(Some)).map(with));
        }

        let mut entrants = Vec::new();
        for (tuning, provider) in variants {
            if is_late() {
                return Ok(());
            }
            if !entrants.is_empty() {
                let (result, report) = ctx.with_tuning(&tuning, |ctx| ctx.explain(|ctx| workload.result(ctx)));
                let choice = own_choice(&report);
                let declined = choice.iter().flat_map(|choice| &choice.declined);
                let lacks = declined.filter(|(_, why)| Refusal::Declined(why) == Refusal::LACKS_ROUTINE);
                self.lacking.extend(lacks.map(|&(name, _)| (routine, name)));
                let has_run = provider.is_none() || choice.map(|choice| choice.provider) == provider;
                if !has_run || !result.is_ok_and(|result| workload.agrees(&result, &reference)) {
                    continue;
                }
            }
            entrants.push(Entrant::new(tuning));
        }
        let time = |tuning: &Tuning<B>| ctx.with_tuning(tuning, |ctx| workload.seconds(ctx));
        if let Some(winner) = race::winner(entrants, time, is_late)? {
            self.tuning = winner;
        }
        Ok(())
    }
}

/// Adds what was measured with `ctx` to a tuning file, which is replaced in one step. Its folder is made if need be.
pub fn save<B: Backend>(tuning: &Tuning<B>, path: impl AsRef<Path>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (path, failed) = (path.as_ref(), |cause: &dyn std::fmt::Display| Error::invalid("tune", "path", cause));
    let mut file = TuningFile::read(path)?;
    file.update(tuning, ctx)?;
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|error| failed(&format_args!("{}: {error}", folder.display())))?;
    StagedFile::of_text(path, &file.to_string()).and_then(StagedFile::commit).map_err(|error| failed(&error))
}
