//! Spreads a call over the pool in pieces, each of which runs a sequential kernel.
//!
//! The cuts depend only on the sizes and the number of threads, never on timing, so results repeat bit for bit.

use tileblas_handles::{Cpu, CpuQueue, Device};
use tileblas_host_kernels::faer::MatMut;

use crate::prelude::*;

/// The least work in a piece, in real multiply-adds: about 15 µs of a core.
const PIECE_WORK: usize = 300_000;

/// Below this much work, waking the pool from outside costs more than it gains.
const WAKE_WORK: usize = 3_000_000;

/// Cuts fall on multiples of this, which is a whole number of the kernels' strips.
const GRANULE: usize = 24;

/// A share of a call: how many pieces it is to be cut into, and where they run.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    /// `None` if the pieces run one after the other.
    queue: Option<&'a CpuQueue>,
    pieces: usize,
}

impl<'a> Team<'a> {
    /// The calling thread by itself.
    pub const ALONE: Self = Self { queue: None, pieces: 1 };

    /// The team for a call that does `work` multiply-adds of `T`.
    #[inline]
    pub fn new<T: Scalar>(work: usize, ctx: &'a ExecutionContext<Cpu>) -> Self {
        let work = work.saturating_mul(if T::IS_COMPLEX { 4 } else { 1 });
        let queue = ctx.queue();
        if work < 2 * PIECE_WORK || queue.threads() == 1 {
            return Self::ALONE;
        }
        // More pieces than threads, so that a thread that comes late from another branch still finds one.
        let pieces = (1 << (work / PIECE_WORK).ilog2()).min(2 * queue.threads());
        Self { queue: (work >= WAKE_WORK || queue.is_on_pool()).then_some(queue), pieces }
    }

    /// Whether there is anything to gain from cutting a dimension of this length.
    #[inline]
    pub fn can_cut(self, len: usize) -> bool {
        self.pieces > 1 && len >= 2 * GRANULE
    }

    /// Where to cut a dimension along which the work is even.
    pub fn cut(self, len: usize) -> usize {
        let share = len * (self.pieces / 2) / self.pieces;
        ((share + GRANULE / 2) / GRANULE).max(1) * GRANULE
    }

    /// Runs two halves of the work, each with its share of the team.
    pub fn both(self, first: impl FnOnce(Self) + Send, second: impl FnOnce(Self) + Send) {
        let first_team = Self { pieces: self.pieces / 2, ..self };
        let second_team = Self { pieces: self.pieces - first_team.pieces, ..self };
        let (mut first, mut second) = (Some(first), Some(second));
        let mut first = || first.take().map_or((), |run| run(first_team));
        let mut second = || second.take().map_or((), |run| run(second_team));
        match self.queue {
            Some(queue) => Cpu::run_side_by_side(queue, &mut first, &mut second),
            None => _ = (first(), second()),
        }
    }

    /// Calls `run` on blocks of the columns of `b`, with the index of each block's first column.
    pub fn by_columns<T: Scalar>(self, b: MatMut<'_, T>, first: usize, run: &(impl Fn(MatMut<'_, T>, usize) + Sync)) {
        if !self.can_cut(b.ncols()) {
            return run(b, first);
        }
        let cut = self.cut(b.ncols());
        let (left, right) = b.split_at_col_mut(cut);
        self.both(|team| team.by_columns(left, first, run), |team| team.by_columns(right, first + cut, run));
    }
}
