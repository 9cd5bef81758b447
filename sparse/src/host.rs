//! Putting a sparse matrix together on the host: checked, sorted, and with repeats summed.

use std::iter::repeat_n;

use crate::prelude::*;

/// The arrays of a sparse matrix on the host. Each row's columns rise, without a repeat.
#[derive(Clone, Debug, PartialEq)]
pub struct HostSparse<T> {
    rows: BlockRows,
    values: Vec<T>,
}

fn indices<I: TryInto<usize> + Copy>(name: &'static str, given: &[I]) -> Result<Vec<usize>> {
    let refuse = |place| Error::invalid("sparse", name, format!("has a negative index at place {place}"));
    given.iter().position(|&index| index.try_into().is_err()).map_or(Ok(()), |place| Err(refuse(place)))?;
    collected(given.iter().map(|&index| index.try_into().unwrap_or_default()))
}

/// Sorts `count` entries of `(row, column, item)` by their rows, keeping their order within each. It gives the starts of
/// the rows, the columns and the items.
pub(crate) fn by_rows<V: Copy + Default>(
    (rows, count): (usize, usize),
    entries: impl Iterator<Item = (usize, usize, V)> + Clone,
) -> Result<(Vec<usize>, Vec<usize>, Vec<V>)> {
    // A row's count goes two places on. Its start then lies one place on, until filling the row has made that its end.
    let mut starts = collected(repeat_n(0, rows + 2))?;
    entries.clone().for_each(|(i, ..)| starts[i + 2] += 1);
    (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
    let (mut columns, mut items) = (collected(repeat_n(0, count))?, collected(repeat_n(V::default(), count))?);
    for (i, j, item) in entries {
        (columns[starts[i + 1]], items[starts[i + 1]]) = (j, item);
        starts[i + 1] += 1;
    }
    starts.pop();
    Ok((starts, columns, items))
}

impl<T: Scalar> HostSparse<T> {
    /// CSR from `(row, column, value)` in any order, counted from 0. Values at one place are summed in their order.
    pub fn from_triplets(shape: (usize, usize), triplets: &[(usize, usize, T)]) -> Result<Self> {
        let (rows, cols) = BlockRows::grid(shape, 1)?;
        if let Some((place, (i, j, _))) = triplets.iter().enumerate().find(|&(_, &(i, j, _))| i >= rows || j >= cols) {
            let reason = format!("has ({i}, {j}) at place {place}, and the matrix is {rows}x{cols}");
            return Err(Error::invalid("sparse", "triplets", reason));
        }
        let (starts, columns, values) = by_rows((rows, triplets.len()), triplets.iter().copied())?;
        Self::from_parts(BlockRows { shape, block: 1, starts, columns }, values)
    }

    /// CSR from its three arrays, with indices of any integer type, counted from 0. A row's entries may come in any order.
    pub fn from_csr<I: TryInto<usize> + Copy>(
        shape: (usize, usize),
        starts: &[I],
        columns: &[I],
        values: &[T],
    ) -> Result<Self> {
        Self::from_block_csr(shape, 1, starts, columns, values)
    }

    /// The same for square blocks of order `block`, which the indices count. `shape` counts scalars, and each block's
    /// values are column-major.
    pub fn from_block_csr<I: TryInto<usize> + Copy>(
        shape: (usize, usize),
        block: usize,
        starts: &[I],
        columns: &[I],
        values: &[T],
    ) -> Result<Self> {
        let rows =
            BlockRows { shape, block, starts: indices("starts", starts)?, columns: indices("columns", columns)? };
        Self::from_parts(rows, collected(values.iter().copied())?)
    }

    /// The same from arrays that it takes over.
    pub fn from_parts(mut rows: BlockRows, mut values: Vec<T>) -> Result<Self> {
        rows.check()?;
        let size = rows.block * rows.block;
        if values.len() != rows.columns.len() * size {
            let reason = format!("has {} entries, and must have {}", values.len(), rows.columns.len() * size);
            return Err(Error::invalid("sparse", "values", reason));
        }
        if !rows.is_sorted() {
            sort_and_sum(&mut rows, &mut values);
        }
        Ok(Self { rows, values })
    }

    /// The same matrix in blocks of this order, which must divide the shape. What a block lacks is stored as zeros.
    pub fn in_blocks(&self, block: usize) -> Result<Self> {
        let (shape, own) = (self.rows.shape, self.rows.block);
        let (mut starts, mut columns, mut values) =
            (collected(repeat_n(0, BlockRows::grid(shape, block)?.0 + 1))?, Vec::new(), Vec::new());
        let mut found = Vec::new();
        for row in 0..starts.len() - 1 {
            let entries = || {
                self.entries_in(row * block / own..((row + 1) * block).div_ceil(own))
                    .filter(|entry| entry.0 / block == row)
            };
            found.clear();
            found.extend(entries().map(|entry| entry.1 / block));
            found.sort_unstable();
            found.dedup();
            let (first, more) = (columns.len(), found.len() * block * block);
            values
                .try_reserve(more)
                .map_err(|_| Error::OutOfMemory { backend: "cpu", bytes: (values.len() + more) * size_of::<T>() })?;
            values.resize(values.len() + more, T::zero());
            for (i, j, value) in entries() {
                let place = first + found.partition_point(|&column| column < j / block);
                values[(place * block + j % block) * block + i % block] = value;
            }
            columns.extend(&found);
            starts[row + 1] = columns.len();
        }
        Ok(Self { rows: BlockRows { shape, block, starts, columns }, values })
    }

    /// Where the blocks are.
    pub fn rows(&self) -> &BlockRows {
        &self.rows
    }

    /// The values of one block after another, each column-major.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Each stored value with its row and its column, in the order of [`values`](Self::values).
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, T)> {
        self.entries_in(0..self.rows.starts.len() - 1)
    }

    fn entries_in(&self, rows: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize, T)> {
        let (BlockRows { starts, columns, .. }, block) = (&self.rows, self.rows.block);
        let blocks = rows.flat_map(move |row| (starts[row]..starts[row + 1]).map(move |place| (row, place)));
        blocks.flat_map(move |(row, place)| {
            let values = self.values[place * block * block..][..block * block].iter().enumerate();
            values.map(move |(within, &value)| {
                (row * block + within % block, columns[place] * block + within / block, value)
            })
        })
    }
}

fn sort_and_sum<T: Scalar>(rows: &mut BlockRows, values: &mut Vec<T>) {
    let (size, mut kept, mut first) = (rows.block * rows.block, 0, 0);
    let (mut order, mut held) = (Vec::new(), Vec::new());
    for end in &mut rows.starts[1..] {
        order.clear();
        order.extend(rows.columns[first..*end].iter().copied().zip(0..));
        order.sort_unstable();
        held.clear();
        held.extend_from_slice(&values[first * size..*end * size]);
        for repeats in order.chunk_by(|a, b| a.0 == b.0) {
            rows.columns[kept] = repeats[0].0;
            for (within, sum) in values[kept * size..][..size].iter_mut().enumerate() {
                let terms = repeats.iter().map(|&(_, place): &(usize, usize)| held[place * size + within]);
                *sum = terms.reduce(|sum, term| sum + term).expect("there is one");
            }
            kept += 1;
        }
        first = std::mem::replace(end, kept);
    }
    rows.columns.truncate(kept);
    values.truncate(kept * size);
}
