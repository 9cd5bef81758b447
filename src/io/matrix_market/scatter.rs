//! Adds the entries of a coordinate file to a dense matrix.

use super::{Fault, narrow};
use crate::prelude::*;

/// Entries land anywhere, so each would wait for memory. In a batch, those waits overlap.
const BATCH: usize = 256;

pub struct Scatter<'a, T> {
    matrix: TileMut<'a, T, Cpu>,
    /// The place, the value and the number of its line.
    pending: Vec<((usize, usize), T, u64)>,
}

impl<'a, T: Scalar> Scatter<'a, T> {
    pub fn new(matrix: TileMut<'a, T, Cpu>) -> Self {
        Self { matrix, pending: Vec::with_capacity(BATCH) }
    }

    #[inline]
    pub fn add(&mut self, place: (usize, usize), value: T, line: u64) -> Result<(), Fault> {
        self.pending.push((place, value, line));
        if self.pending.len() == BATCH { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Fault> {
        self.pending.drain(..).try_for_each(|(place, value, line)| {
            let entry = &mut self.matrix[place];
            // Not added to a zero, which would lose the sign of -0.
            *entry = match entry.is_zero() {
                true => value,
                false => narrow(entry.to_c64() + value.to_c64()).map_err(|fault| fault.at_line(line))?,
            };
            Ok(())
        })
    }
}
