//! Times the contenders of a case in turns, and checks each one's result.

use std::time::{Duration, Instant};

use tileblas::prelude::*;

use crate::case::{Case, Work};

const TURNS: u32 = 15;

/// Calls that need no reset are timed in batches of about this length.
const BATCH: Duration = Duration::from_micros(500);

pub struct Outcome {
    pub work: Work,
    pub seconds: f64,
    pub error: f64,
    /// Fastest first.
    pub peers: Vec<(String, f64)>,
    /// The provider, if our call was nothing but one call of a library's routine.
    pub forwarded_to: Option<&'static str>,
}

/// The time of one call of a peer, or of ours for `None`, averaged over `calls`.
fn time<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    peer: Option<usize>,
    calls: u32,
    ctx: &ExecutionContext<B>,
) -> Result<Duration> {
    case.reset(ctx)?;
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

pub fn compare<T: Scalar, B: Backend>(
    case: &mut Case<T, B>,
    least: Duration,
    ctx: &ExecutionContext<B>,
) -> Result<Outcome> {
    let contenders: Vec<_> = std::iter::once(None).chain((0..case.peers.len()).map(Some)).collect();
    let mut errors = Vec::new();
    for &peer in &contenders {
        peer.inspect(|&index| (case.peers[index].begin_turn)());
        time(case, peer, 1, ctx)?;
        let error = (case.check)(&case.operands, &case.originals, ctx)?;
        let order = case.operands.iter().map(|operand| operand.rows().max(operand.cols())).max().unwrap_or(0);
        if error.is_nan() || error > (order + 16) as f64 * T::epsilon().to_f64() {
            let name = peer.map_or("tileblas", |index| &case.peers[index].name);
            return Err(Error::Device { call: "the check", status: format!("{name} has an error of {error:e}") });
        }
        errors.push(error);
        peer.inspect(|&index| std::thread::sleep(case.peers[index].lingers));
    }
    let (once, report) = ctx.explain(|ctx| time(case, None, 1, ctx));
    let forwarded_to = match report.choices() {
        [only] if only.calls == 1 && only.provider != "native" => Some(only.provider),
        _ => None,
    };
    let once = once?.min(time(case, None, 1, ctx)?).as_secs_f64();
    let calls = if case.originals.is_empty() { (BATCH.as_secs_f64() / once).clamp(1.0, 1000.0) as u32 } else { 1 };

    let mut samples = vec![Vec::new(); contenders.len()];
    // A slow call gets fewer turns, but enough for a median.
    for _ in 0..((least.as_secs_f64() / once) as u32).clamp(5, TURNS) {
        for (&peer, samples) in contenders.iter().zip(&mut samples) {
            peer.inspect(|&index| (case.peers[index].begin_turn)());
            let start = Instant::now();
            loop {
                samples.push(time(case, peer, calls, ctx)?.as_secs_f64() / f64::from(calls));
                if start.elapsed() >= least / TURNS {
                    break;
                }
            }
            peer.inspect(|&index| std::thread::sleep(case.peers[index].lingers));
        }
    }
    let mut medians = samples.into_iter().map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    });
    let seconds = medians.next().expect("we are the first contender");
    let mut peers: Vec<_> = case.peers.iter().map(|peer| peer.name.clone()).zip(medians).collect();
    peers.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(Outcome { work: case.work, seconds, error: errors[0], peers, forwarded_to })
}
