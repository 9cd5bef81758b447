//! Checks on what the user gave.

use sysinfo::System;
use tileblas::prelude::*;

use crate::failure::Failure;

/// Refuses a job that needs more memory than is free. The system would grant it, and then kill the process.
pub fn check_memory(bytes: f64) -> Result<(), Failure> {
    const ALWAYS_THERE: f64 = 64e6;
    if bytes < ALWAYS_THERE {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let free = system.available_memory() + system.free_swap();
    let free = system.cgroup_limits().map_or(free, |limits| free.min(limits.total_memory)) as f64;
    if sysinfo::IS_SUPPORTED_SYSTEM && bytes > free {
        let (needed, free) = (bytes / 1e9, free / 1e9);
        return Err(Failure::Resources(format!(
            "the dense problem needs {needed:.1} GB of host memory; {free:.1} GB are free"
        )));
    }
    Ok(())
}

pub fn check_finite<T: Scalar>(name: &str, a: TileRef<T, Cpu>) -> Result<(), Failure> {
    for j in 0..if a.is_empty() { 0 } else { a.cols() } {
        if let Some(i) = a.col_as_slice(j).iter().position(|value| !value.is_finite()) {
            return Err(Failure::Usage(format!("{name}: the entry at ({i}, {j}), counted from 0, is {}", a[(i, j)])));
        }
    }
    Ok(())
}

/// Refuses a square matrix that is not Hermitian up to rounding.
pub fn check_hermitian<T: Scalar>(name: &str, a: TileRef<T, Cpu>) -> Result<(), Failure> {
    const SQUARE: usize = 64;
    let n = a.rows();
    let tolerance = 16.0 * T::epsilon().to_f64();
    let scales: Vec<f64> = (0..n).map(|i| a[(i, i)].abs().to_f64().sqrt()).collect();
    let differs = |&(i, j): &(usize, usize)| {
        let (below, above) = (a[(i, j)], a[(j, i)].conj());
        below != above && (below - above).abs().to_f64() > tolerance * scales[i] * scales[j]
    };
    // In squares, so that the rows are read from whole cache lines.
    let corners = (0..n).step_by(SQUARE).flat_map(|left| (left..n).step_by(SQUARE).map(move |top| (top, left)));
    let mut places = corners.flat_map(|(top, left)| {
        (left..n.min(left + SQUARE)).flat_map(move |j| (top.max(j)..n.min(top + SQUARE)).map(move |i| (i, j)))
    });
    let Some((i, j)) = places.find(differs) else { return Ok(()) };
    let kind = if T::IS_COMPLEX { "Hermitian" } else { "symmetric" };
    let (below, above) = (a[(i, j)], a[(j, i)]);
    Err(Failure::Usage(format!(
        "{name}: the matrix must be {kind}, but has {below} at ({i}, {j}) and {above} at ({j}, {i}), counted from 0"
    )))
}
