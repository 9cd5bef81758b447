//! Scopes in which numerical failures are recorded and work goes on.

use std::sync::Arc;

use smallvec::SmallVec;

use super::ExecutionContext;
use super::status::Status;
use crate::memory::lock;
use crate::{Device, Error, Result};

#[derive(Clone)]
pub(super) enum Pending<B: Device> {
    Failed(Error),
    /// The device knows, or will.
    Queued(Status<B>),
    /// A first branch returned an error here. If the scope's body passes an error on, what follows comes too late.
    Returned,
}

/// Shared with branches for the length of a join, so that a fork copies nothing.
type Records<B> = Arc<Vec<Pending<B>>>;

/// The innermost deferred scope.
pub(super) struct Scope<B: Device> {
    /// What enclosing contexts recorded in this scope before they forked: a list, and where the scope starts in it.
    inherited: SmallVec<[(Records<B>, usize); 3]>,
    /// Where the scope starts in this context's own records.
    start: usize,
}

pub(super) struct Failures<B: Device> {
    records: Records<B>,
    scope: Option<Scope<B>>,
}

impl<B: Device> Default for Failures<B> {
    fn default() -> Self {
        Self { records: Arc::default(), scope: None }
    }
}

impl<B: Device> Failures<B> {
    fn len(&self) -> usize {
        self.records.len()
    }

    fn truncate(&mut self, len: usize) {
        if len < self.len() {
            Arc::make_mut(&mut self.records).truncate(len);
        }
    }

    pub fn push(&mut self, record: Pending<B>) {
        // Only the first failure is reported, so nothing after a known one is kept.
        if !self.has_failed() {
            Arc::make_mut(&mut self.records).push(record);
        }
    }

    fn has_failed(&self) -> bool {
        let last = self.scope.as_ref().and_then(|scope| self.records[scope.start..].last());
        matches!(last, Some(Pending::Failed(_)))
    }

    pub fn fork_from(&mut self, parent: &Self) {
        self.scope = parent.scope.as_ref().map(|scope| {
            let mut inherited = scope.inherited.clone();
            if parent.len() > scope.start {
                inherited.push((parent.records.clone(), scope.start));
            }
            Scope { inherited, start: 0 }
        });
    }

    pub fn replace_scope(&mut self, scope: Option<Scope<B>>) -> Option<Scope<B>> {
        std::mem::replace(&mut self.scope, scope)
    }

    pub fn note_returned_error(&mut self) {
        if self.scope.is_some() {
            self.push(Pending::Returned);
        }
    }

    pub fn append(&mut self, branch: &mut Self) {
        if branch.len() > 0 {
            Arc::make_mut(&mut branch.records).drain(..).for_each(|record| self.push(record));
        }
    }
}

impl<B: Device> ExecutionContext<B> {
    /// Runs `body` with numerical failures recorded instead of returned, and returns the first in program order.
    ///
    /// A GPU then waits once, at the end, and not after each factorization. After a failure, work goes on with outputs
    /// that are unspecified but safe. A join's first branch counts as earlier than its second, and a nested scope owns
    /// its own failures. Calls that return host values still wait, and return the failure if there is one.
    pub fn deferred<R>(&self, body: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let start = self.failures.borrow().len();
        let outer = self.failures.borrow_mut().scope.replace(Scope { inherited: SmallVec::new(), start });
        let mark = B::QUEUED.then(|| lock(&self.family.statuses).top());
        scopeguard::defer! {
            let failures = &mut *self.failures.borrow_mut();
            failures.truncate(start);
            failures.scope = outer;
            if let Some(mark) = mark {
                self.release_statuses(mark);
            }
        }
        let result = body(self);
        if result.is_err() {
            let failures = &mut *self.failures.borrow_mut();
            let earlier = failures.records[start..].iter().take_while(|record| !matches!(record, Pending::Returned));
            failures.truncate(start + earlier.count());
        }
        self.pending_failure().and(result)
    }

    /// Runs `body` so that it fails as one routine does: within a [`deferred`](Self::deferred) scope its failure is
    /// recorded there, and otherwise it is returned, after a single wait.
    pub fn as_one_routine<R>(&self, body: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.is_deferring() { body(self) } else { self.deferred(body) }
    }

    fn is_deferring(&self) -> bool {
        self.failures.borrow().scope.is_some()
    }

    /// Whether this context has deferred a failure that is known without waiting, so that a loop may stop early.
    pub fn has_failed(&self) -> bool {
        self.failures.borrow().has_failed()
    }

    /// Passes a routine's result on, except that a numerical failure in a deferred scope is recorded instead.
    #[inline]
    pub fn defer_failure(&self, result: Result<()>) -> Result<()> {
        match result {
            Err(error) if error.is_numerical() && self.is_deferring() => {
                self.failures.borrow_mut().push(Pending::Failed(error));
                Ok(())
            }
            other => other,
        }
    }

    /// The first failure of the current scope. It waits if the device has yet to tell.
    #[inline]
    pub(crate) fn pending_failure(&self) -> Result<()> {
        if self.is_deferring() { self.resolve_failures() } else { Ok(()) }
    }

    fn resolve_failures(&self) -> Result<()> {
        let failures = &mut *self.failures.borrow_mut();
        let Some(scope) = &failures.scope else { return Ok(()) };
        for (records, start) in &scope.inherited {
            self.first_failure(&records[*start..])?;
        }
        let start = scope.start;
        let outcome = self.first_failure(&failures.records[start..]);
        // Each status is read once: the list shrinks to its outcome.
        failures.truncate(start);
        outcome.inspect_err(|error| failures.push(Pending::Failed(error.clone())))
    }
}
