//! A guard for branches that hand memory to each other.
//!
//! The borrow checker keeps the branches of a join apart, and then nothing here causes a wait. But branches can also
//! take turns on one matrix through a lock. With queues the lock orders only the queuing,
//! so the branch that is queued later must wait for the other.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::memory::{Lane, Usage};
use crate::{Device, Result};

/// A branch that touches more blocks than this is taken to touch everything, which keeps each check short.
const MOST_TOUCHES: usize = 1024;

/// A column-major block of an allocation, in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub offset: usize,
    pub width: usize,
    pub columns: usize,
    pub pitch: usize,
}

impl Area {
    pub fn first_bytes(bytes: usize) -> Self {
        Self { offset: 0, width: bytes, columns: 1, pitch: bytes }
    }

    fn end(self) -> usize {
        self.offset + (self.columns - 1) * self.pitch + self.width
    }

    /// Exact for two blocks of one matrix; otherwise it may see an overlap where there is none.
    fn may_overlap(self, other: Self) -> bool {
        if self.end() <= other.offset || other.end() <= self.offset {
            return false;
        }
        let (top, other_top) = (self.offset % self.pitch, other.offset % other.pitch);
        let (bottom, other_bottom) = (top + self.width, other_top + other.width);
        let comparable = self.pitch == other.pitch && bottom.max(other_bottom) <= self.pitch;
        !comparable || (top < other_bottom && other_top < bottom)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Touch {
    allocation: u64,
    area: Area,
    writes: bool,
}

impl Touch {
    fn new<B: Device>(usage: &Usage<B>, area: Area, writes: bool) -> Self {
        Self { allocation: usage.id, area, writes }
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.allocation == other.allocation && (self.writes || other.writes) && self.area.may_overlap(other.area)
    }
}

type Touches = Arc<Vec<Touch>>;

pub(super) struct Footprint<B: Device> {
    /// What this branch, and those it has joined, touched.
    touched: Touches,
    /// The branches that run beside this one and were queued before it.
    beside: SmallVec<[(Arc<Lane<B>>, Touches); 3]>,
}

impl<B: Device> Default for Footprint<B> {
    fn default() -> Self {
        Self { touched: Arc::default(), beside: SmallVec::new() }
    }
}

impl<B: Device> Footprint<B> {
    pub fn record(&mut self, usage: &Usage<B>, area: Area, writes: bool) {
        self.extend(&[Touch::new(usage, area, writes)]);
    }

    fn extend(&mut self, touches: &[Touch]) {
        let touched = Arc::make_mut(&mut self.touched);
        let room = (MOST_TOUCHES + 1).saturating_sub(touched.len());
        touched.extend(touches.iter().take(room));
    }

    pub fn wait_for_clashes(&mut self, usage: &Usage<B>, area: Area, writes: bool, queue: &B::Queue) -> Result<()> {
        let touch = Touch::new(usage, area, writes);
        let clashes =
            |touches: &Touches| touches.len() > MOST_TOUCHES || touches.iter().any(|t| t.clashes_with(&touch));
        while let Some(index) = self.beside.iter().position(|(_, touches)| clashes(touches)) {
            self.beside[index].0.precede(queue)?;
            self.beside.swap_remove(index);
        }
        Ok(())
    }

    /// Starts a branch, which runs beside whatever its parent runs beside.
    pub fn fork_from(&mut self, parent: &Self) {
        Arc::make_mut(&mut self.touched).clear();
        self.beside.clone_from(&parent.beside);
    }

    pub fn run_beside(&mut self, sibling: &Self, lane: &Arc<Lane<B>>) {
        self.beside.push((lane.clone(), sibling.touched.clone()));
    }

    /// Ends a branch. `parent` is given if it is itself a branch.
    pub fn join_into(&mut self, parent: Option<&mut Self>) {
        self.beside.clear();
        if let Some(parent) = parent {
            parent.extend(&self.touched);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Area;

    #[test]
    fn overlap_is_exact_within_one_matrix() {
        let spans = || (0..4).flat_map(|start| (start + 1..=4).map(move |end| start..end));
        let blocks: Vec<_> = spans().flat_map(|rows| spans().map(move |cols| (rows.clone(), cols))).collect();
        let area = |(rows, cols): &(std::ops::Range<usize>, std::ops::Range<usize>)| Area {
            offset: rows.start + 5 * cols.start,
            width: rows.len(),
            columns: cols.len(),
            pitch: 5,
        };
        for a in &blocks {
            for b in &blocks {
                let shared = a.0.clone().any(|i| b.0.contains(&i)) && a.1.clone().any(|j| b.1.contains(&j));
                assert_eq!(area(a).may_overlap(area(b)), shared, "{a:?} and {b:?}");
            }
        }
    }
}
