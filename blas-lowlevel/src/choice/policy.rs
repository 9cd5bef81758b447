//! The user's rules and the tuning, as a context keeps them.

use std::path::Path;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Log, Reason};
use crate::prelude::*;
use crate::{Provider, Tuning, TuningFile};

/// The providers of all of the library's backends, so that one set of rules can serve several.
const PROVIDER_NAMES: [&str; 12] = [
    "faer",
    "openblas",
    "cublas",
    "cusolver",
    "cusparse",
    "rocblas",
    "rocsolver",
    "rocsparse",
    "native",
    "host",
    "tf32",
    "split",
];

#[derive(Clone, Copy)]
struct Rule<B: Backend> {
    /// `None` for `default`.
    routine: Option<Routine>,
    provider: &'static Provider<B>,
}

#[derive(Clone)]
pub(crate) struct Policy<B: Backend> {
    /// In the order in which they are tried.
    rules: SmallVec<[Rule<B>; 4]>,
    pub(super) excluded: Option<&'static str>,
    pub(super) log: Option<Arc<Log>>,
    pub(super) tuning: Option<Arc<Tuning<B>>>,
    /// The tuning file that was read, and whether it was for this machine.
    pub(super) file: Option<(Arc<Path>, bool)>,
}

impl<B: Backend> Policy<B> {
    /// A policy in which each added provider has a `default` rule.
    pub fn new(added: &[&'static Provider<B>], excluded: Option<&'static str>) -> Self {
        Self {
            rules: added.iter().map(|&provider| Rule { routine: None, provider }).collect(),
            excluded,
            log: None,
            tuning: None,
            file: None,
        }
    }

    pub fn of(ctx: &ExecutionContext<B>) -> Self {
        ctx.read_extension(|policy: Option<&Self>| policy.cloned()).unwrap_or_else(|| Self::new(&[], None))
    }

    /// Puts the rules in `text` first. `source` is the argument or the variable that they came from.
    pub fn with_rules(mut self, text: &str, source: &'static str) -> Result<Self> {
        let mut rules = SmallVec::<[Rule<B>; 4]>::new();
        for rule in text.split(',').map(str::trim).filter(|rule| !rule.is_empty()) {
            rules.extend(self.parse(rule).map_err(|reason| Error::invalid("context", source, reason))?);
        }
        rules.sort_by_key(|rule| rule.routine.is_none());
        self.rules.insert_many(0, rules);
        Ok(self)
    }

    /// Puts them last.
    pub fn with_default_rules(mut self, text: &str) -> Result<Self> {
        let earlier = self.rules.len();
        self = self.with_rules(text, "rules")?;
        self.rules.rotate_right(earlier);
        Ok(self)
    }

    pub fn with_tuning(self, tuning: Tuning<B>) -> Self {
        Self { tuning: Some(Arc::new(tuning)), file: None, ..self }
    }

    pub fn with_file(self, file: &TuningFile, ctx: &ExecutionContext<B>) -> Result<Self> {
        let tuning = file.tuning_for(ctx)?.map(Arc::new);
        Ok(Self { file: (!file.is_empty()).then(|| (file.path().into(), tuning.is_some())), tuning, ..self })
    }

    /// `None` for a rule that names another backend's provider.
    fn parse(&self, rule: &str) -> Result<Option<Rule<B>>, String> {
        let Some((routine, provider)) = rule.split_once(':').map(|(left, right)| (left.trim(), right.trim())) else {
            return Err(format!("`{rule}` is not of the form routine:provider"));
        };
        let unknown = |kind: &str, name: &str, valid: Vec<&str>| {
            format!("unknown {kind} `{name}` in `{rule}`; the {kind}s are {}", valid.join(", "))
        };
        let known = Routine::named(routine);
        if known.is_none() && !routine.eq_ignore_ascii_case("default") {
            let names = Routine::ALL.iter().map(|routine| routine.name());
            return Err(unknown("routine", routine, names.chain(["default"]).collect()));
        }
        let available = || {
            self.rules
                .iter()
                .map(|rule| rule.provider)
                .chain(B::providers().iter().chain(B::algorithms()).chain(B::providers_on_request()).copied())
        };
        if let Some(provider) = available().find(|known| provider.eq_ignore_ascii_case(known.name)) {
            return Ok(Some(Rule { routine: known, provider }));
        }
        if PROVIDER_NAMES.iter().chain(&crate::providers::sparse::NAMES).any(|name| provider.eq_ignore_ascii_case(name))
        {
            return Ok(None);
        }
        let mut names: Vec<_> = available().map(|provider| provider.name).chain(PROVIDER_NAMES).collect();
        names.sort_unstable();
        names.dedup();
        Err(unknown("provider", provider, names))
    }

    /// The providers that are asked ahead of the backend's own tables.
    #[inline]
    pub(super) fn providers_for(&self, call: &Call) -> impl Iterator<Item = (&'static Provider<B>, Reason)> {
        let rules = self.rules.iter().filter(|rule| rule.routine.is_none_or(|named| named == call.routine));
        let tuned = self.tuning.iter().filter_map(|tuning| tuning.provider(call));
        rules.map(|rule| (rule.provider, Reason::Rule)).chain(tuned.map(|provider| (provider, Reason::Tuned)))
    }

    pub fn install(self, ctx: &mut ExecutionContext<B>) {
        let is_excluded = |provider: &&Provider<B>| Some(provider.name) == self.excluded;
        if !self.rules.is_empty() || self.file.is_some() || B::providers().iter().any(is_excluded) {
            ctx.set_extension(Arc::new(self));
        }
    }

    /// Runs `body` under this policy.
    pub fn scope<R>(self, ctx: &ExecutionContext<B>, body: impl FnOnce(&ExecutionContext<B>) -> R) -> R {
        let outer = ctx.replace_extension(Some(Arc::new(self)));
        scopeguard::defer!(_ = ctx.replace_extension(outer));
        body(ctx)
    }
}
