//! A checked pattern on a device.

use std::fmt;
use std::str::FromStr;

use tileblas_handles::{Buffer, Element, HostRef, Operand};

use super::analysis::{Chunk, LongRow, share_out};
use super::{BlockRows, Locality};
use crate::prelude::*;

/// The bits in the stored indices of a sparse matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexWidth {
    /// For fewer than 2³¹ blocks.
    I32,
    /// For any number.
    I64,
}

impl FromStr for IndexWidth {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "i32" => Ok(Self::I32),
            "i64" => Ok(Self::I64),
            _ => Err(Error::invalid("parse", "width", format!("`{name}` is not one of i32, i64"))),
        }
    }
}

impl fmt::Display for IndexWidth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["i32", "i64"][*self as usize])
    }
}

/// The starts of the rows, and the columns.
pub(crate) enum Indices<B: Backend> {
    I32([Buffer<i32, B>; 2]),
    I64([Buffer<i64, B>; 2]),
}

/// The indices of a sparse matrix on a device, with their analysis. They are sorted and in range, and never change.
pub struct Pattern<B: Backend> {
    shape: (usize, usize),
    block: usize,
    blocks: usize,
    locality: Locality,
    pub(crate) indices: Indices<B>,
    /// These are empty on the host.
    pub(crate) chunks: Buffer<Chunk, B>,
    pub(crate) long_rows: Buffer<LongRow, B>,
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(crate) pieces: usize,
}

/// A column with `convert` of each value, sent in parts.
fn upload<V: Copy, E: Element, B: Backend>(
    values: &[V],
    convert: impl Fn(V) -> E,
    ctx: &ExecutionContext<B>,
) -> Result<Buffer<E, B>> {
    const PART: usize = 1 << 20;
    let mut column = Buffer::zeros(values.len(), 1, ctx)?;
    for (values, mut part) in values.chunks(PART).zip(column.view_mut().row_chunks(PART)) {
        let converted = Vec::from_iter(values.iter().copied().map(&convert));
        part.upload(HostRef::col_major(converted.len(), 1, &converted)?, ctx)?;
    }
    Ok(column)
}

fn download<I: Element + Into<i64>, B: Backend>(
    column: &Buffer<I, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Vec<usize>> {
    // In a scope of its own, so that the copy does not stop at an earlier deferred failure.
    let indices = ctx.deferred(|ctx| column.view().to_col_major(ctx))?;
    super::collected(indices.into_iter().map(|index| index.into() as usize))
}

impl<B: Backend> Pattern<B> {
    /// Checks, analyses and uploads sorted rows. Without a `width`, the indices take 32 bits if they fit.
    pub fn new(rows: &BlockRows, width: Option<IndexWidth>, ctx: &ExecutionContext<B>) -> Result<Self> {
        rows.check()?;
        if !rows.is_sorted() {
            return Err(Error::invalid("sparse", "columns", "must rise within each row"));
        }
        let (BlockRows { shape, block, starts, columns }, blocks) = (rows, rows.columns.len());
        let indices = match (width, i32::try_from(blocks).is_ok()) {
            (Some(IndexWidth::I32), false) => {
                return Err(Error::invalid("sparse", "width", format!("is i32, which cannot count {blocks} blocks")));
            }
            (Some(IndexWidth::I64), _) | (_, false) => {
                Indices::I64([upload(starts, |index| index as i64, ctx)?, upload(columns, |index| index as i64, ctx)?])
            }
            _ => {
                Indices::I32([upload(starts, |index| index as i32, ctx)?, upload(columns, |index| index as i32, ctx)?])
            }
        };
        let (chunks, long_rows, pieces) = if B::QUEUED { share_out(rows) } else { Default::default() };
        let (chunks, long_rows) = (upload(&chunks, |chunk| chunk, ctx)?, upload(&long_rows, |row| row, ctx)?);
        Ok(Self {
            shape: *shape,
            block: *block,
            blocks,
            locality: Locality::of(rows),
            indices,
            chunks,
            long_rows,
            pieces,
        })
    }

    /// A copy on the host. It waits.
    pub fn to_rows(&self, ctx: &ExecutionContext<B>) -> Result<BlockRows> {
        let (starts, columns) = match &self.indices {
            Indices::I32([starts, columns]) => (download(starts, ctx)?, download(columns, ctx)?),
            Indices::I64([starts, columns]) => (download(starts, ctx)?, download(columns, ctx)?),
        };
        Ok(BlockRows { shape: self.shape, block: self.block, starts, columns })
    }

    /// The numbers of rows and of columns, in scalars.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The order of the blocks, which is 1 for CSR.
    pub fn block(&self) -> usize {
        self.block
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.blocks
    }

    /// The number of values: all those of each block.
    pub fn entries(&self) -> usize {
        self.blocks * self.block * self.block
    }

    /// The bits in an index.
    pub fn width(&self) -> IndexWidth {
        if matches!(self.indices, Indices::I32(_)) { IndexWidth::I32 } else { IndexWidth::I64 }
    }

    /// What the choice of algorithm goes by, beside the sizes.
    pub fn locality(&self) -> Locality {
        self.locality
    }

    /// The memory that the analysis takes on the device, beside the indices.
    pub fn analysis_bytes(&self) -> usize {
        self.chunks.view().rows() * size_of::<Chunk>() + self.long_rows.view().rows() * size_of::<LongRow>()
    }

    /// The addresses of the starts and of the columns, for a library or a kernel that only reads them.
    pub fn addresses(&self) -> [B::Address; 2] {
        match &self.indices {
            Indices::I32(both) => both.each_ref().map(|column| column.view().as_ptr().address()),
            Indices::I64(both) => both.each_ref().map(|column| column.view().as_ptr().address()),
        }
    }

    /// All its memory, for [`ExecutionContext::access`].
    pub fn operands(&self, name: &'static str) -> [Operand<'_, B>; 4] {
        let [starts, columns] = match &self.indices {
            Indices::I32(both) => both.each_ref().map(|column| column.view().operand(name)),
            Indices::I64(both) => both.each_ref().map(|column| column.view().operand(name)),
        };
        [starts, columns, self.chunks.view().operand(name), self.long_rows.view().operand(name)]
    }
}

impl<B: Backend> fmt::Debug for Pattern<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape: (rows, cols), block, blocks, .. } = self;
        write!(f, "{rows}x{cols} with {blocks} blocks of {block}, {} on {}", self.width(), B::NAME)
    }
}

/// A borrowed sparse matrix.
pub struct SparseRef<'a, T, B: Backend> {
    /// Where its blocks are.
    pub pattern: &'a Pattern<B>,
    /// A column with the values of one block after another, each column-major.
    pub values: View<'a, T, B>,
}

impl<T, B: Backend> Clone for SparseRef<'_, T, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, B: Backend> Copy for SparseRef<'_, T, B> {}
