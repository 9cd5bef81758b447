//! What ran, and why.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use tileblas_handles::DType;

use crate::{Call, Routine};

/// Why a provider was offered a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// A rule named it, or the caller added it to the context.
    Rule,
    /// The backend's own table or order.
    BuiltIn,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Rule { "rule" } else { "built-in" })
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

/// The providers that ran within [`explain`](crate::ContextExt::explain).
///
/// The calls that a `native` routine is composed of are listed too. Calls that have nothing to compute are not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    choices: Vec<Choice>,
}

impl Report {
    /// The choices, ordered by routine.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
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
        Ok(())
    }
}

type Key = (Routine, &'static str, &'static str, Reason, Vec<(&'static str, &'static str)>);

/// A report in the making, shared by a context and its branches.
pub(crate) struct Log {
    choices: Mutex<BTreeMap<Key, Choice>>,
    outer: Option<Arc<Log>>,
}

impl Log {
    pub fn within(outer: Option<Arc<Self>>) -> Self {
        Self { choices: Mutex::default(), outer }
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
        for log in std::iter::successors(Some(self), |log| log.outer.as_deref()) {
            let mut choices = log.choices.lock().unwrap_or_else(PoisonError::into_inner);
            let choice =
                choices.entry((routine, dtype.name(), provider, reason, declined.to_vec())).or_insert_with(|| Choice {
                    routine,
                    dtype,
                    provider,
                    reason,
                    declined: declined.to_vec(),
                    calls: 0,
                    largest: shape,
                });
            choice.calls += 1;
            choice.largest = std::cmp::max_by_key(choice.largest, shape, |&(rows, cols)| (rows * cols, rows));
        }
    }

    pub fn report(&self) -> Report {
        Report { choices: self.choices.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect() }
    }
}
