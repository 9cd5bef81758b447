//! A pattern on the host, and its checks.

use crate::prelude::*;

/// Where the blocks of a sparse matrix are, row by row. With blocks of order 1, these are the arrays of CSR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockRows {
    /// The numbers of rows and of columns, in scalars: multiples of `block`.
    pub shape: (usize, usize),
    /// The order of the square blocks, from 1 to [`MAX_BLOCK`](Self::MAX_BLOCK).
    pub block: usize,
    /// For each row of blocks, the place of its first in `columns`; and then the length of that.
    pub starts: Vec<usize>,
    /// The column of each block, counted in blocks from 0.
    pub columns: Vec<usize>,
}

fn invalid(argument: &'static str, reason: String) -> Error {
    Error::invalid("sparse", argument, reason)
}

impl BlockRows {
    /// The largest order of a block.
    pub const MAX_BLOCK: usize = 32;

    /// The most rows or columns.
    pub const MAX_DIMENSION: usize = i32::MAX as usize;

    /// The numbers of rows and of columns of blocks, if the shape is a whole number of them.
    pub fn grid((rows, cols): (usize, usize), block: usize) -> Result<(usize, usize)> {
        if !(1..=Self::MAX_BLOCK).contains(&block) {
            return Err(invalid("block", format!("is {block}, and must be from 1 to {}", Self::MAX_BLOCK)));
        }
        if rows.max(cols) > Self::MAX_DIMENSION {
            return Err(invalid("shape", format!("is {rows}x{cols}, and the limit is {}", Self::MAX_DIMENSION)));
        }
        if rows % block != 0 || cols % block != 0 {
            return Err(invalid("shape", format!("is {rows}x{cols}, which blocks of {block} do not fill")));
        }
        Ok((rows / block, cols / block))
    }

    /// Checks that the arrays fit each other and the shape. A row's columns may come in any order.
    pub fn check(&self) -> Result<()> {
        let (Self { starts, columns, .. }, (rows, cols)) = (self, Self::grid(self.shape, self.block)?);
        if starts.len() != rows + 1 {
            return Err(invalid("starts", format!("has {} entries, and must have {}", starts.len(), rows + 1)));
        }
        if starts[0] != 0 || starts[rows] != columns.len() || !starts.is_sorted() {
            return Err(invalid("starts", format!("must rise from 0 to the {} of `columns`", columns.len())));
        }
        match columns.iter().position(|&column| column >= cols) {
            Some(place) => {
                Err(invalid("columns", format!("has {} at place {place}, and there are {cols}", columns[place])))
            }
            None => Ok(()),
        }
    }

    /// The columns of each row, for arrays that have passed the check.
    pub fn rows(&self) -> impl Iterator<Item = &[usize]> {
        self.starts.windows(2).map(|ends| &self.columns[ends[0]..ends[1]])
    }

    /// Whether the columns of each row rise, without a repeat.
    pub fn is_sorted(&self) -> bool {
        self.rows().all(|row| row.is_sorted_by(|a, b| a < b))
    }
}

/// The items, or an error if there is no room for them.
#[doc(hidden)]
pub fn collected<V>(items: impl ExactSizeIterator<Item = V>) -> Result<Vec<V>> {
    let (mut all, bytes) = (Vec::new(), items.len().saturating_mul(size_of::<V>()));
    all.try_reserve_exact(items.len()).map_err(|_| Error::OutOfMemory { backend: "cpu", bytes })?;
    all.extend(items);
    Ok(all)
}
