//! The stored transpose, on which the transposed modes run. That needs no atomics, so results repeat bit for bit.

use tileblas_lowlevel::Pattern;

use crate::host::by_rows;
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
        let places =
            rows.starts.windows(2).enumerate().flat_map(|(i, ends)| (ends[0]..ends[1]).map(move |place| (i, place)));
        let (starts, columns, sources) =
            by_rows((n / block, pattern.blocks()), places.map(|(i, place)| (rows.columns[place], i, place)))?;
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
