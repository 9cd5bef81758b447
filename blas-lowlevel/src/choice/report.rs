//! What ran, and why.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tileblas_handles::DType;

use crate::{Call, Routine, SizeClass};

/// Why a provider was offered a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// A rule named it, or the caller added it to the context.
    Rule,
    /// It was measured to be the fastest.
    Tuned,
    /// The backend's own table or order.
    BuiltIn,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rule => "rule",
            Self::Tuned => "tuned",
            Self::BuiltIn => "built-in",
        })
    }
}

/// The calls of one routine that went to one provider for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The routine.
    pub routine: Routine,
    /// Its scalar.
    pub dtype: DType,
    /// The provider that ran it.
    pub provider: &'static str,
    /// Why that provider was offered it.
    pub reason: Reason,
    /// The providers that were offered it earlier, each with its reason for declining.
    pub declined: Vec<(&'static str, &'static str)>,
    /// The number of such calls.
    pub calls: usize,
    /// The shape of the largest main operand among them.
    pub largest: (usize, usize),
}

/// The calls of one size class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seen {
    /// The largest of them.
    pub call: Call,
    /// Their number.
    pub count: usize,
    /// For a solver, the tile size that the tuning gave it.
    pub tuned_tile_size: Option<usize>,
}

/// The providers that ran within [`explain`](crate::ContextExt::explain).
///
/// The calls that a `native` routine is composed of are listed too. Calls that have nothing to compute are not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    choices: Vec<Choice>,
    calls: Vec<Seen>,
    tilings: Vec<Seen>,
    file: Option<(Arc<Path>, bool)>,
}

impl Report {
    /// The choices, ordered by routine.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The calls of routines, by size class.
    pub fn calls(&self) -> &[Seen] {
        &self.calls
    }

    /// The calls of solvers whose tile size was left to the library, by size class.
    pub fn tilings(&self) -> &[Seen] {
        &self.tilings
    }

    /// The context's tuning file, if there is one, and whether it has a section for this machine.
    pub fn tuning_file(&self) -> Option<(&Path, bool)> {
        self.file.as_ref().map(|(path, is_applied)| (&**path, *is_applied))
    }

    /// Whether `provider` ran `routine` at least once.
    pub fn ran(&self, routine: Routine, provider: &str) -> bool {
        self.choices.iter().any(|choice| choice.routine == routine && choice.provider == provider)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<12} {:<5} {:<10} {:>6}  {:<13} why", "routine", "dtype", "provider", "calls", "largest")?;
        for Choice { routine, dtype, provider, reason, declined, calls, largest: (rows, cols) } in &self.choices {
            write!(f, "{routine:<12} {dtype:<5} {provider:<10} {calls:>6}  {:<13} {reason}", format!("{rows}x{cols}"))?;
            declined.iter().try_for_each(|(name, why)| write!(f, "; {name} {why}"))?;
            writeln!(f)?;
        }
        for Seen { call, tuned_tile_size, .. } in &self.tilings {
            tuned_tile_size
                .map_or(Ok(()), |size| writeln!(f, "tuned tile size for {}: {size}", SizeClass::of(call)))?;
        }
        match self.tuning_file() {
            Some((path, true)) => writeln!(f, "tuning file: {}", path.display()),
            Some((path, false)) => {
                writeln!(f, "tuning file: {} (not applied: other hardware, threads or versions)", path.display())
            }
            None => Ok(()),
        }
    }
}

type Key = (Routine, &'static str, &'static str, Reason, Vec<(&'static str, &'static str)>);

#[derive(Default)]
struct Entries {
    choices: BTreeMap<Key, Choice>,
    calls: BTreeMap<SizeClass, Seen>,
    tilings: BTreeMap<SizeClass, Seen>,
}

fn count(classes: &mut BTreeMap<SizeClass, Seen>, call: &Call, tuned_tile_size: Option<usize>) {
    let seen = classes.entry(SizeClass::of(call)).or_insert(Seen { call: *call, count: 0, tuned_tile_size });
    seen.count += 1;
    seen.call = std::cmp::max_by_key(seen.call, *call, |call| (call.shape, call.depth));
}

/// A report in the making, shared by a context and its branches.
pub(crate) struct Log {
    entries: Mutex<Entries>,
    outer: Option<Arc<Log>>,
}

impl Log {
    pub fn within(outer: Option<Arc<Self>>) -> Self {
        Self { entries: Mutex::default(), outer }
    }

    /// Its own entries, and those of the reports around it.
    fn all_entries(&self) -> impl Iterator<Item = MutexGuard<'_, Entries>> {
        let logs = std::iter::successors(Some(self), |log| log.outer.as_deref());
        logs.map(|log| log.entries.lock().unwrap_or_else(PoisonError::into_inner))
    }

    #[cold]
    pub fn record(
        &self,
        call: &Call,
        provider: &'static str,
        reason: Reason,
        declined: &[(&'static str, &'static str)],
    ) {
        let &Call { routine, dtype, shape, .. } = call;
        for mut entries in self.all_entries() {
            count(&mut entries.calls, call, None);
            let key = (routine, dtype.name(), provider, reason, declined.to_vec());
            let first =
                || Choice { routine, dtype, provider, reason, declined: declined.to_vec(), calls: 0, largest: shape };
            let choice = entries.choices.entry(key).or_insert_with(first);
            choice.calls += 1;
            choice.largest = std::cmp::max_by_key(choice.largest, shape, |&(rows, cols)| (rows * cols, rows));
        }
    }

    #[cold]
    pub fn record_tiling(&self, call: &Call, tuned: Option<usize>) {
        self.all_entries().for_each(|mut entries| count(&mut entries.tilings, call, tuned));
    }

    pub fn report(&self, file: Option<(Arc<Path>, bool)>) -> Report {
        let Entries { choices, calls, tilings } = &*self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let [calls, tilings] = [calls, tilings].map(|classes| classes.values().copied().collect());
        Report { choices: choices.values().cloned().collect(), calls, tilings, file }
    }
}
