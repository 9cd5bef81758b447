//! Spreads a call over the pool in pieces, each of which runs a sequential kernel.
//!
//! The cuts depend only on the sizes and the number of threads, never on timing, so results repeat bit for bit.

use std::sync::{Mutex, PoisonError};

use tileblas_handles::{Cpu, CpuQueue, Device};

use crate::prelude::*;

/// The least work in a piece, in real multiply-adds: about 5 µs of a core.
const PIECE_WORK: usize = 120_000;

/// Below this much work, waking the pool from outside costs more than it gains.
const WAKE_WORK: usize = 3_000_000;

/// The threads that work on one call.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    queue: &'a CpuQueue,
    /// The most pieces that are worth making.
    pieces: usize,
    workers: usize,
}

impl<'a> Team<'a> {
    /// The team for a call that does `work` multiply-adds of `T`.
    #[inline]
    pub fn new<T: Scalar>(work: usize, ctx: &'a ExecutionContext<Cpu>) -> Self {
        let (queue, work) = (ctx.queue(), work.saturating_mul(if T::IS_COMPLEX { 4 } else { 1 }));
        let pieces = if queue.threads() == 1 { 1 } else { (work / PIECE_WORK).max(1) };
        let is_worth_it = pieces > 1 && (work >= WAKE_WORK || queue.is_on_pool());
        Self { queue, pieces, workers: if is_worth_it { pieces.min(queue.threads()) } else { 1 } }
    }

    pub fn workers(self) -> usize {
        self.workers
    }

    /// How many pieces to make, given how many each thread should have so that they finish together.
    #[inline]
    pub fn pieces(self, per_thread: usize) -> usize {
        self.pieces.min(per_thread * self.queue.threads())
    }

    /// The length of each piece of a dimension: a multiple of `granule`.
    pub fn piece_len(self, len: usize, per_thread: usize, granule: usize) -> usize {
        len.div_ceil(self.pieces(per_thread)).next_multiple_of(granule)
    }

    /// Runs `body`, in which the team may [`for_each`](Self::for_each), with one wake-up for all its rounds.
    pub fn together(self, ctx: &ExecutionContext<Cpu>, mut body: impl FnMut() + Send) {
        if self.workers > 1 { ctx.set_aside(|| Cpu::run_on_pool(self.queue, &mut body)) } else { body() }
    }

    /// Runs a routine of faer that forks by itself, into as many threads as `body` is given.
    pub fn lend_to_faer(self, ctx: &ExecutionContext<Cpu>, mut body: impl FnMut(usize) + Send) {
        match ctx.settings().threads {
            // The context's pool is the one that faer finds from here.
            None if self.workers > 1 => ctx.set_aside(|| body(self.workers)),
            _ => self.together(ctx, || body(self.workers)),
        }
    }

    /// A single round of [`for_each`](Self::for_each).
    pub fn share<P>(
        self,
        ctx: &ExecutionContext<Cpu>,
        mut pieces: impl Iterator<Item = P> + Send,
        run: impl Fn(P) + Sync,
    ) {
        self.together(ctx, || self.for_each(&mut pieces, &run));
    }

    /// Calls `run` on each piece. Workers take the next piece as they become free, so large ones should come first.
    pub fn for_each<P>(self, pieces: impl Iterator<Item = P> + Send, run: impl Fn(P) + Sync) {
        self.for_each_with(pieces, &mut [(); 0], |piece, _| run(piece));
    }

    /// The same, where each worker also gets an equal part of `scratch`.
    pub fn for_each_with<P, T: Send>(
        self,
        pieces: impl Iterator<Item = P> + Send,
        scratch: &mut [T],
        run: impl Fn(P, &mut [T]) + Sync,
    ) {
        if self.workers == 1 {
            return pieces.for_each(|piece| run(piece, scratch));
        }
        let pieces = Mutex::new(pieces);
        let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.spread(scratch, &|scratch| std::iter::from_fn(next).for_each(|piece| run(piece, scratch)));
    }

    fn spread<T: Send>(self, scratch: &mut [T], work: &(dyn Fn(&mut [T]) + Sync)) {
        if self.workers == 1 {
            return work(scratch);
        }
        let first = Self { workers: self.workers / 2, ..self };
        let second = Self { workers: self.workers - first.workers, ..self };
        let (front, back) = scratch.split_at_mut(scratch.len() / self.workers * first.workers);
        Cpu::run_side_by_side(self.queue, &mut || first.spread(front, work), &mut || second.spread(back, work));
    }
}
