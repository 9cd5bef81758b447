//! Fork and join: rayon tasks on the host, queues tied by events on a GPU.

use std::ops::DerefMut;
use std::sync::Arc;

use super::ExecutionContext;
use crate::memory::Lane;
use crate::{Device, Result};

impl<B: Device> ExecutionContext<B> {
    /// Runs two closures side by side, each with a context of its own.
    ///
    /// On a GPU the first has the higher priority, so look-ahead is `join(next panel, rest of the update)`. Later work
    /// follows both, also after an error or a panic. If both fail, the first's error is returned. Joins nested more
    /// deeply than the backend has use for run in order, so a branch must not wait for the other. As anywhere under
    /// rayon, a lock that the branches share must not be held across a routine on a CPU context with several threads.
    pub fn join<R1: Send, R2: Send>(
        &self,
        first: impl FnOnce(&Self) -> Result<R1> + Send,
        second: impl FnOnce(&Self) -> Result<R2> + Send,
    ) -> Result<(R1, R2)> {
        let (mut first_result, mut second_result) = (None, None);
        self.fork(&mut branch(first, &mut first_result), &mut branch(second, &mut second_result))?;
        Ok((first_result.expect("the first branch ran")?, second_result.expect("the second branch ran")?))
    }

    /// The n-way [`join`](Self::join): calls `body` on each item, usually a tile, and returns the first error.
    pub fn for_each<I: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        body: impl Fn(I, &Self) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut items: smallvec::SmallVec<[Option<I>; 16]> = items.into_iter().map(Some).collect();
        self.bisect(&mut items, &body)
    }

    fn bisect<I: Send>(&self, items: &mut [Option<I>], body: &(impl Fn(I, &Self) -> Result<()> + Sync)) -> Result<()> {
        if items.len() <= 1 {
            return items.first_mut().and_then(Option::take).map_or(Ok(()), |item| body(item, self));
        }
        let (front, back) = items.split_at_mut(items.len() / 2);
        self.join(|ctx| ctx.bisect(front, body), |ctx| ctx.bisect(back, body)).map(drop)
    }

    /// Runs `body` on the context's thread pool; on a GPU it just runs it.
    ///
    /// A join from outside the pool has to wake a thread and then be woken, which takes tens of microseconds. Wrap a
    /// loop of short joins in this to pay that once.
    pub fn on_pool<R: Send>(&self, body: impl FnOnce(&Self) -> Result<R> + Send) -> Result<R> {
        if B::QUEUED || self.depth > 0 || B::fork_depth(&self.queue) == 0 {
            return body(self);
        }
        let mut result = None;
        {
            let mut job = branch(body, &mut result);
            let worker = &mut self.lend_branches()?[0];
            self.set_aside(|| B::run_on_pool(&self.queue, &mut move || _ = job(worker)));
        }
        result.expect("the job ran")
    }

    /// The part of `join` that does not depend on the closures' types.
    fn fork(&self, first: Branch<'_, B>, second: Branch<'_, B>) -> Result<()> {
        if self.depth >= B::fork_depth(&self.queue) {
            if !first(self) {
                self.failures.borrow_mut().note_returned_error();
            }
            second(self);
            return Ok(());
        }
        let mut branches = self.lend_branches()?;
        let [urgent, rest] = &mut **branches;
        let mut first_succeeded = false;
        if B::QUEUED {
            B::wait_for(&urgent.queue, &self.queue)?;
            let urgent = scopeguard::guard(&*urgent, |urgent| _ = self.rejoin(urgent));
            let was_forked = self.is_forked.replace(true);
            scopeguard::defer!(self.is_forked.set(was_forked));
            // The second goes first, so that a first branch that waits for a result cannot hold it back.
            second(rest);
            urgent.footprint.borrow_mut().run_beside(&rest.footprint.borrow(), &rest.lane);
            first_succeeded = first(&urgent);
            self.rejoin(scopeguard::ScopeGuard::into_inner(urgent))?;
        } else {
            let (urgent, rest, succeeded) = (&mut *urgent, &mut *rest, &mut first_succeeded);
            // Each job holds its context by `&mut`, which may cross threads where `&` may not.
            let (first, second) = (&mut move || *succeeded = first(urgent), &mut move || _ = second(rest));
            self.set_aside(|| B::run_side_by_side(&self.queue, first, second));
        }
        if !first_succeeded {
            urgent.failures.borrow_mut().note_returned_error();
        }
        Ok(())
    }

    /// For host providers: runs `wait`, which blocks on the pool, with this context's scopes out of sight.
    ///
    /// A rayon thread that waits takes other tasks. If the user keeps a context for each thread, such a task uses this
    /// very context, and must not find itself inside the scopes of the task that waits.
    #[doc(hidden)]
    pub fn set_aside<R>(&self, wait: impl FnOnce() -> R) -> R {
        // Only the user's own context can be reached that way.
        if self.depth > 0 {
            return wait();
        }
        let scope = self.failures.borrow_mut().replace_scope(None);
        let extension = self.extension.replace(self.first_extension.clone());
        scopeguard::defer! {
            self.failures.borrow_mut().replace_scope(scope);
            self.extension.replace(extension);
        }
        wait()
    }

    fn rejoin(&self, branch: &Self) -> Result<()> {
        B::wait_for(&self.queue, &branch.queue).or_else(|_| B::synchronize(&branch.queue))
    }

    /// The two branch contexts, set up to carry on from this one. They hand back what they recorded when dropped.
    fn lend_branches(&self) -> Result<impl DerefMut<Target = Box<[Self; 2]>>> {
        let branches = match self.branches.take() {
            Some(branches) => branches,
            None => self.open_branches()?,
        };
        for branch in branches.iter() {
            branch.failures.borrow_mut().fork_from(&self.failures.borrow());
            branch.extension.borrow_mut().clone_from(&self.extension.borrow());
            if B::QUEUED {
                branch.footprint.borrow_mut().fork_from(&self.footprint.borrow());
                branch.in_call.set(self.in_call.get());
            }
        }
        Ok(scopeguard::guard(branches, |branches| {
            branches.iter().for_each(|branch| _ = branch.failures.borrow_mut().replace_scope(None));
            for branch in branches.iter() {
                self.failures.borrow_mut().append(&mut branch.failures.borrow_mut());
                if B::QUEUED {
                    let mut footprint = self.footprint.borrow_mut();
                    branch.footprint.borrow_mut().join_into((self.depth > 0).then_some(&mut footprint));
                }
            }
            self.branches.set(Some(branches));
        }))
    }

    fn open_branches(&self) -> Result<Box<[Self; 2]>> {
        // An outer first branch outranks everything inside its sibling.
        let priority = self.priority + 4u32.checked_shr(self.depth).unwrap_or(0);
        let queue = Arc::new(B::open_beside(&self.queue, priority)?);
        let lane = Lane::new(&queue, Some(self.lane.family));
        let mut first = Self::assemble(queue, lane, self.family.clone());
        (first.depth, first.priority) = (self.depth + 1, priority);
        let mut second = Self::assemble(self.queue.clone(), self.lane.clone(), self.family.clone());
        (second.depth, second.priority, second.owns_lane) = (self.depth + 1, self.priority, false);
        Ok(Box::new([first, second]))
    }
}

/// A closure of a join with its type erased. It returns whether it succeeded.
type Branch<'a, B> = &'a mut (dyn FnMut(&ExecutionContext<B>) -> bool + Send);

fn branch<B: Device, R: Send>(
    body: impl FnOnce(&ExecutionContext<B>) -> Result<R> + Send,
    result: &mut Option<Result<R>>,
) -> impl FnMut(&ExecutionContext<B>) -> bool + Send {
    let mut body = Some(body);
    move |ctx| body.take().is_some_and(|body| result.insert(body(ctx)).is_ok())
}
