//! Prints outcomes.

use std::sync::Once;

use serde_json::{Map, json};
use tileblas::DType;

use crate::measure::Outcome;

pub struct Sparse<'a> {
    pub name: &'a str,
    pub block: usize,
    pub operations: f64,
    /// To check, analyse and upload the matrix.
    pub setup_seconds: f64,
    pub analysis_bytes: usize,
}

pub struct Label<'a> {
    pub sparse: Option<Sparse<'a>>,
    pub routine: &'static str,
    pub backend: &'static str,
    pub dtype: DType,
    pub n: usize,
    /// An amount, and the unit of its rate.
    pub work: (f64, &'static str),
    pub tile: Option<usize>,
    /// The time to move all the data once, over ours.
    pub bandwidth_share: Option<f64>,
}

pub fn print_json(label: &Label, outcome: &Outcome) {
    let best = outcome.peers.first();
    let peers: Map<_, _> = outcome.peers.iter().map(|(name, seconds)| (name.clone(), json!(1e3 * seconds))).collect();
    let mut line = json!({
        "routine": label.routine,
        "backend": label.backend,
        "dtype": label.dtype.name(),
        "n": label.n,
        "ms": 1e3 * outcome.seconds,
        "peer": best.map(|(name, _)| name),
        "peer_ms": best.map(|(_, seconds)| 1e3 * seconds),
        "ratio": best.map(|(_, seconds)| seconds / outcome.seconds),
        "error": outcome.error,
        "bandwidth_share": label.bandwidth_share,
        "forced_tile": label.tile,
        "forwarded_to": outcome.forwarded_to,
        "peers_ms": peers,
    });
    if let Some(Sparse { name, block, operations, setup_seconds, analysis_bytes }) = label.sparse {
        let [gb_per_s, gflop_per_s] = [label.work.0, operations].map(|amount| amount / outcome.seconds / 1e9);
        line["sparse"] = json!({
            "matrix": name, "block": block, "gb_per_s": gb_per_s, "gflop_per_s": gflop_per_s,
            "setup_ms": 1e3 * setup_seconds, "analysis_bytes": analysis_bytes,
        });
    }
    println!("{line}");
}

pub fn print_row(label: &Label, outcome: &Outcome) {
    static HEADING: Once = Once::new();
    HEADING.call_once(|| {
        println!(
            "{:<16} dtype {:>6} {:>11} {:>16}  {:<24} {:>11} ratio   error",
            "routine", "n", "ms", "rate", "best peer", "peer ms"
        );
    });
    let Label { routine, dtype, n, work: (amount, unit), tile, .. } = label;
    let (peer, peer_seconds) = outcome.peers.first().map_or(("none", f64::NAN), |(name, seconds)| (name, *seconds));
    let (ms, peer_ms, rate) = (1e3 * outcome.seconds, 1e3 * peer_seconds, amount / outcome.seconds / 1e9);
    let (ratio, error) = (peer_ms / ms, outcome.error);
    print!(
        "{routine:<16} {dtype:<5} {n:>6} {ms:>11.6} {rate:>8.1} {unit:<7}  {peer:<24} {peer_ms:>11.6} {ratio:>5.2} {error:>7.0e}"
    );
    let notes = [
        label.sparse.as_ref().map(|Sparse { name, operations, setup_seconds, analysis_bytes, .. }| {
            let (rate, ms, kb) = (operations / outcome.seconds / 1e9, 1e3 * setup_seconds, analysis_bytes / 1000);
            format!("  {name}: {rate:.1} GFLOP/s, set up in {ms:.0} ms with {kb} kB,")
        }),
        label.bandwidth_share.map(|share| format!("  {:.0}% of the bandwidth", 100.0 * share)),
        tile.map(|tile| format!("  tile {tile}")),
        outcome.forwarded_to.map(|name| format!("  ({name}'s own call)")),
    ];
    println!("{}", notes.into_iter().flatten().collect::<String>());
}
