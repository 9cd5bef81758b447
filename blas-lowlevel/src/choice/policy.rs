//! The user's rules, as a context keeps them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Log;
use crate::Provider;
use crate::prelude::*;

/// The providers of all of the library's backends, so that one set of rules can serve several.
const PROVIDER_NAMES: [&str; 8] = ["faer", "openblas", "cublas", "cusolver", "rocblas", "rocsolver", "native", "host"];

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
}

impl<B: Backend> Policy<B> {
    /// A policy in which each added provider has a `default` rule.
    pub fn new(added: &[&'static Provider<B>], excluded: Option<&'static str>) -> Self {
        Self { rules: added.iter().map(|&provider| Rule { routine: None, provider }).collect(), excluded, log: None }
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
        let available = || self.rules.iter().map(|rule| rule.provider).chain(B::providers().iter().copied());
        if let Some(provider) = available().find(|known| provider.eq_ignore_ascii_case(known.name)) {
            return Ok(Some(Rule { routine: known, provider }));
        }
        if PROVIDER_NAMES.iter().any(|name| provider.eq_ignore_ascii_case(name)) {
            return Ok(None);
        }
        let mut names: Vec<_> = available().map(|provider| provider.name).chain(PROVIDER_NAMES).collect();
        names.sort_unstable();
        names.dedup();
        Err(unknown("provider", provider, names))
    }

    pub(super) fn providers_for(&self, routine: Routine) -> impl Iterator<Item = &'static Provider<B>> {
        self.rules
            .iter()
            .filter(move |rule| rule.routine.is_none_or(|named| named == routine))
            .map(|rule| rule.provider)
    }

    pub fn install(self, ctx: &mut ExecutionContext<B>) {
        let is_excluded = |provider: &&Provider<B>| Some(provider.name) == self.excluded;
        if !self.rules.is_empty() || B::providers().iter().any(is_excluded) {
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
