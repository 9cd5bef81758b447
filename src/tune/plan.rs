//! What is measured, and in what order.

use super::workload::{ROUTINES, SPARSE};
use crate::prelude::*;
use crate::{Call, DType, Report, Routine};

const TILED: [Routine; 3] = [Routine::Potrf, Routine::Getrf, Routine::Geqrf];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knob {
    /// Of the routine.
    Provider,
    /// Of the solver that does the routine's job.
    TileSize,
}

#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub knob: Knob,
    pub call: Call,
}

impl Job {
    /// In multiply-adds, roughly. Making the operands counts too.
    pub fn work(&self) -> f64 {
        use Routine::*;
        let (rows, cols) = (self.call.shape.0 as f64, self.call.shape.1 as f64);
        let depth = match self.call.routine {
            Gemv | Hemv | Symv | Trmv | Trsv => 0.0,
            _ if self.call.depth == 0 => rows.min(cols),
            _ => self.call.depth as f64,
        };
        rows * cols * (depth + 500.0)
    }
}

pub fn standard(dtypes: &[DType]) -> Vec<Job> {
    let mut jobs = Vec::new();
    for (&dtype, n) in dtypes.iter().flat_map(|dtype| (4..=14).map(move |exponent| (dtype, 1 << exponent))) {
        let job = |knob, routine, uplo| {
            let mut call = Call::new::<f64>(routine, (n, n));
            (call.dtype, call.uplo) = (dtype, uplo);
            Job { knob, call }
        };
        jobs.extend(ROUTINES.map(|routine| job(Knob::Provider, routine, None)));
        jobs.push(job(Knob::Provider, Routine::Potrf, Some(Uplo::Upper)));
        if n >= 128 {
            jobs.extend(TILED.map(|routine| job(Knob::TileSize, routine, None)));
            jobs.push(job(Knob::TileSize, Routine::Potrf, Some(Uplo::Upper)));
        }
    }
    // Where the budget ends, `f64` and the tile sizes have come furthest: they matter most.
    let cost = |job: &Job| {
        job.work()
            * if job.call.dtype == DType::F64 { 1.0 } else { 12.0 }
            * if job.knob == Knob::TileSize { 0.25 } else { 1.0 }
    };
    jobs.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    jobs
}

/// The solvers come first, since their tile size decides which routines they call. Then those that did the most work.
pub fn recorded(report: &Report) -> Vec<Job> {
    let tilings = report.tilings().iter().filter(|seen| TILED.contains(&seen.call.routine));
    let calls = report
        .calls()
        .iter()
        .filter(|seen| ROUTINES.contains(&seen.call.routine) || SPARSE.contains(&seen.call.routine));
    let seen = tilings.map(|seen| (Knob::TileSize, seen)).chain(calls.map(|seen| (Knob::Provider, seen)));
    let mut jobs: Vec<_> = seen.map(|(knob, seen)| (Job { knob, call: seen.call }, seen.count as f64)).collect();
    jobs.retain(|(job, _)| job.work() > 0.0);
    jobs.sort_by(|(a, a_count), (b, b_count)| {
        b.knob.cmp(&a.knob).then((b.work() * b_count).total_cmp(&(a.work() * a_count)))
    });
    jobs.into_iter().map(|(job, _)| job).collect()
}

/// Sizes that make between 2 and 64 tiles, and one that makes a single tile of every matrix in the class.
pub fn tile_sizes<B: Backend>(call: &Call) -> impl Iterator<Item = usize> {
    let n = call.shape.0.min(call.shape.1);
    let sizes: &[usize] = if B::QUEUED { &[128, 256, 512, 1024, 2048] } else { &[48, 72, 96, 144, 192, 288] };
    sizes.iter().copied().filter(move |size| (n / 64..=n / 2).contains(size)).chain([2 * n.next_power_of_two()])
}
