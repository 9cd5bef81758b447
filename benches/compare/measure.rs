//! Times the contenders of a case in turns, and checks each one's result.

use std::time::{Duration, Instant};

use tileblas::prelude::*;
use tileblas::{Choice, Routine};

use crate::case::{Case, Output, probe};

/// The length of a turn, without its warm-up. The machine's speed drifts, so a longer run takes more turns.
const TURN: Duration = Duration::from_millis(33);
/// A slow call gets fewer turns, but enough for a median.
const FEWEST_TURNS: u32 = 5;

/// A core that has been idle is slow at first, which would harm whoever follows a single-threaded contender.
const WARM_UP: Duration = Duration::from_millis(40);

/// Calls that need no reset are timed in batches of about this length.
const BATCH: Duration = Duration::from_micros(500);

pub struct Outcome {
    pub seconds: f64,
    pub error: f64,
    /// Fastest first.
    pub peers: Vec<(String, f64)>,
    /// The provider, if our call did its work in one call of a library's routine.
    pub forwarded_to: Option<&'static str>,
}

impl Outcome {
    /// Our samples come first, and then those of the peers.
    fn of(
        samples: Vec<Vec<f64>>,
        peers: impl Iterator<Item = String>,
        error: f64,
        forwarded_to: Option<&'static str>,
    ) -> Self {
        let mut medians = samples.into_iter().map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            samples[samples.len() / 2]
        });
        let seconds = medians.next().expect("we are the first contender");
        let mut peers: Vec<_> = peers.zip(medians).collect();
        peers.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { seconds, error, peers, forwarded_to }
    }
}

/// The time of `calls` calls of a peer, or of ours for `None`.
fn time<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    peer: Option<usize>,
    calls: u32,
    ctx: &ExecutionContext<B>,
) -> Result<Duration> {
    if case.needs_reset() {
        case.reset(ctx)?;
    }
    let start = Instant::now();
    if let Some(peer) = peer.map(|index| &mut case.peers[index]) {
        (0..calls).for_each(|_| (peer.run)());
        (peer.wait)();
    } else {
        (0..calls).try_for_each(|_| (case.ours)(&mut case.operands, ctx))?;
        ctx.synchronize()?;
    }
    Ok(start.elapsed())
}

/// The fingerprint of one call from the first state of all the operands, which it then restores.
pub fn result_of<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    peer: Option<usize>,
    ctx: &ExecutionContext<B>,
) -> Result<Vec<c64>> {
    let second = case.operands.matrices.get(1).map(|matrix| Matrix::from_tile(matrix, ctx)).transpose()?;
    case.reset(ctx)?;
    peer.inspect(|&index| (case.peers[index].begin_turn)());
    time(case, peer, 1, ctx)?;
    peer.inspect(|&index| (case.peers[index].fetch)());
    let fingerprint = case.fingerprint(ctx)?;
    second.map_or(Ok(()), |saved| tile::lacpy(Part::Full, &saved, &mut case.operands.matrices[1], ctx))?;
    Ok(fingerprint)
}

/// Holds every contender to the exact result if there is one, else to `reference`, else to the first peer's. Returns
/// our error.
fn check<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    reference: Option<Vec<c64>>,
    ctx: &ExecutionContext<B>,
) -> Result<f64> {
    let (n, epsilon) = (case.operands.reals.rows(), T::epsilon().to_f64());
    // Two right answers differ by the condition of the problem, which for a random matrix is a few times its order.
    let apart = 100.0 * ((n + 16) as f64).max(case.condition) * epsilon;
    let (expected, bound) = match (case.output, reference) {
        (Output::Factor(_), _) => {
            (probe::<T, B>(n, ctx)?.to_col_major(ctx)?.into_iter().map(T::to_c64).collect(), (n + 16) as f64 * epsilon)
        }
        (_, Some(reference)) => (reference, apart),
        (_, None) => (result_of(case, Some(0), ctx)?, apart),
    };
    let peers = case.peers.len();
    let mut error_of = |peer: Option<usize>| {
        let found = result_of(case, peer, ctx)?;
        let difference: f64 = found.iter().zip(&expected).map(|(x, y)| (x - y).norm_sqr()).sum();
        let error = (difference / expected.iter().map(c64::norm_sqr).sum::<f64>().max(f64::MIN_POSITIVE)).sqrt();
        let name = peer.map_or("tileblas", |index| &case.peers[index].name);
        if error <= bound {
            Ok(error)
        } else {
            Err(Error::Device { call: "the check", status: format!("{name} has an error of {error:e}") })
        }
    };
    (0..peers).try_for_each(|index| error_of(Some(index)).map(drop))?;
    error_of(None)
}

pub fn compare<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    reference: Option<Vec<c64>>,
    least: Duration,
    ctx: &ExecutionContext<B>,
) -> Result<Outcome> {
    let error = check(case, reference, ctx)?;
    std::thread::sleep(case.peers.iter().map(|peer| peer.lingers).max().unwrap_or_default());
    let (once, report) = ctx.explain(|ctx| time(case, None, 1, ctx));
    // The scan that follows a factorization does not count as work of our own.
    let working = report.choices().iter().filter(|choice| choice.routine != Routine::CheckFinite);
    let is_forwarded =
        |only: &&Choice| only.calls == 1 && !only.provider.starts_with("native") && working.clone().count() == 1;
    let forwarded_to = working.clone().find(is_forwarded).map(|only| only.provider);
    let once = once?.min(time(case, None, 1, ctx)?).as_secs_f64();
    let calls = if case.needs_reset() { 1 } else { (BATCH.as_secs_f64() / once).clamp(1.0, 1000.0) as u32 };

    let contenders: Vec<_> = std::iter::once(None).chain((0..case.peers.len()).map(Some)).collect();
    let mut samples = vec![Vec::new(); contenders.len()];
    let turns = ((least.as_secs_f64() / once.max(TURN.as_secs_f64())) as u32).max(FEWEST_TURNS);
    let longest_linger = case.peers.iter().map(|peer| peer.lingers).max().unwrap_or_default();
    for turn in 0..turns as usize {
        // Whoever follows a single-threaded contender starts on a cold core, so every other turn goes round the other way.
        let mut order: Vec<_> = contenders.iter().zip(&mut samples).collect();
        if turn % 2 == 1 {
            order[1..].reverse();
        }
        for (&peer, samples) in order {
            peer.inspect(|&index| (case.peers[index].begin_turn)());
            let start = Instant::now();
            while !B::QUEUED && once < 1.0 && start.elapsed() < WARM_UP {
                time(case, peer, calls, ctx)?;
            }
            let start = Instant::now();
            loop {
                samples.push(time(case, peer, calls, ctx)?.as_secs_f64() / f64::from(calls));
                if start.elapsed() >= least / turns {
                    break;
                }
            }
            let ours = if cfg!(feature = "blas") { longest_linger } else { Duration::ZERO };
            std::thread::sleep(peer.map_or(ours, |index| case.peers[index].lingers));
        }
    }
    Ok(Outcome::of(samples, case.peers.iter().map(|peer| peer.name.clone()), error, forwarded_to))
}

/// Times our call with `ctx` against the same call with each of the `forced` contexts.
pub fn against_forced<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    forced: &[(String, ExecutionContext<B>)],
    least: Duration,
    ctx: &ExecutionContext<B>,
) -> Result<Outcome> {
    let reference = result_of(case, None, &forced[0].1)?;
    case.peers.clear();
    let contexts: Vec<_> = std::iter::once(ctx).chain(forced.iter().map(|(_, ctx)| ctx)).collect();
    let errors = contexts.iter().map(|ctx| check(case, Some(reference.clone()), ctx)).collect::<Result<Vec<_>>>()?;
    let (mut samples, start) = (vec![Vec::new(); contexts.len()], Instant::now());
    while samples[0].len() < FEWEST_TURNS as usize || start.elapsed() < least * contexts.len() as u32 {
        for (ctx, samples) in contexts.iter().zip(&mut samples) {
            let (mut total, mut calls) = (Duration::ZERO, 0);
            while total < 4 * BATCH {
                total += time(case, None, 1, ctx)?;
                calls += 1;
            }
            samples.push(total.as_secs_f64() / f64::from(calls));
        }
    }
    Ok(Outcome::of(samples, forced.iter().map(|(name, _)| name.clone()), errors[0], None))
}

/// The seconds of the fastest of a few calls.
pub fn shortest<B: Backend>(mut call: impl FnMut() -> Result<()>, ctx: &ExecutionContext<B>) -> Result<f64> {
    (0..7).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        call()?;
        ctx.synchronize().map(|()| best.min(start.elapsed().as_secs_f64()))
    })
}
