//! The stored transpose, on which the transposed modes run. That needs no atomics, so results repeat bit for bit.

use tileblas_lowlevel::Pattern;

use crate::host::accumulate;
use crate::prelude::*;

/// The transpose of a pattern.
pub struct Transposed<B: Backend> {
    pub pattern: Pattern<B>,
    /// For each of its blocks, the place of the original.
    sources: Vec<usize>,
}

impl<B: Backend> Transposed<B> {
    pub fn of(pattern: &Pattern<B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (rows, (m, n), block) = (pattern.to_rows(ctx)?, pattern.shape(), pattern.block());
        let mut starts = filled(0, n / block + 2)?;
        rows.columns.iter().for_each(|&column| starts[column + 2] += 1);
        accumulate(&mut starts);
        let (mut columns, mut sources) = (filled(0, pattern.blocks())?, filled(0, pattern.blocks())?);
        let places = rows.rows().enumerate().flat_map(|(i, row)| row.iter().map(move |&j| (i, j)));
        for (source, (i, j)) in places.enumerate() {
            (columns[starts[j + 1]], sources[starts[j + 1]]) = (i, source);
            starts[j + 1] += 1;
        }
        starts.pop();
        drop(rows);
        let pattern = Pattern::new(&BlockRows { shape: (n, m), block, starts, columns }, Some(pattern.width()), ctx)?;
        Ok(Self { pattern, sources })
    }

    /// The value at a place of the transpose, given those of the original.
    pub fn value<T: Copy>(&self, place: usize, values: &[T]) -> T {
        let (block, size) = (self.pattern.block(), self.pattern.block().pow(2));
        if block == 1 {
            return values[self.sources[place]];
        }
        values[self.sources[place / size] * size + place % block * block + place % size / block]
    }
}
