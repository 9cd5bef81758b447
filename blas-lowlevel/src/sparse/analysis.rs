//! What is found out once about a pattern: how local it is, and how a GPU's blocks share it.

use bytemuck::{Pod, Zeroable};

use super::BlockRows;

/// Whether a product with a sparse matrix finds what it needs of a dense column in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Locality {
    /// Most entries are near one in the row before, as in stencils, bands and well-ordered meshes.
    Local,
    /// They are not.
    Scattered,
}

impl Locality {
    /// Judges by a sample of the rows. Columns count as near within about a cache line.
    pub(super) fn of(pattern: &BlockRows) -> Self {
        const SAMPLE: usize = 4096;
        let (rows, reach) = (pattern.starts.len() - 1, 8usize.div_ceil(pattern.block));
        let row = |i: usize| &pattern.columns[pattern.starts[i]..pattern.starts[i + 1]];
        let (mut near, mut seen) = (0, 0);
        for i in (1..rows).step_by((rows / SAMPLE) | 1) {
            let (above, own) = (row(i - 1), row(i));
            for &column in own.iter().step_by(own.len() / 64 + 1) {
                let next = above.get(above.partition_point(|&other| other + reach < column));
                near += usize::from(next.is_some_and(|&other| other <= column + reach));
                seen += 1;
            }
        }
        if 2 * near >= seen { Self::Local } else { Self::Scattered }
    }
}

/// The most values and rows, in scalars, that a block of the kernels takes.
const CHUNK_VALUES: usize = 2048;
pub const CHUNK_ROWS: usize = 256;

/// Some whole rows of blocks, or a piece of a long one. As in the kernels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Chunk {
    first_block: i64,
    blocks: i32,
    first_row: i32,
    rows: i32,
    /// The blocks in the longest row.
    longest: i32,
    /// Its place among the pieces of all long rows, or −1.
    piece: i64,
}

/// A row of blocks that is too long for a chunk. As in the kernels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LongRow {
    first_piece: i64,
    pieces: i32,
    row: i32,
}

/// The chunks, the long rows, and the number of their pieces.
pub(super) fn share_out(pattern: &BlockRows) -> (Vec<Chunk>, Vec<LongRow>, usize) {
    let (most_blocks, most_rows) = (CHUNK_VALUES / pattern.block.pow(2), CHUNK_ROWS / pattern.block);
    let (mut chunks, mut long_rows, mut pieces) = (Vec::<Chunk>::new(), Vec::new(), 0);
    for (row, ends) in (0..).zip(pattern.starts.windows(2)) {
        let chunk = |first: usize, piece| {
            let blocks = most_blocks.min(ends[1] - first) as i32;
            Chunk { first_block: first as i64, blocks, first_row: row, rows: 1, longest: blocks, piece }
        };
        let len = ends[1] - ends[0];
        match chunks.last_mut() {
            _ if len > most_blocks => {
                long_rows.push(LongRow { first_piece: pieces as i64, pieces: len.div_ceil(most_blocks) as i32, row });
                let firsts = (ends[0]..ends[1]).step_by(most_blocks);
                chunks.extend(firsts.zip(pieces as i64..).map(|(first, piece)| chunk(first, piece)));
                pieces += len.div_ceil(most_blocks);
            }
            Some(last)
                if last.piece < 0 && (last.rows as usize) < most_rows && last.blocks as usize + len <= most_blocks =>
            {
                (last.rows, last.blocks, last.longest) =
                    (last.rows + 1, last.blocks + len as i32, last.longest.max(len as i32));
            }
            _ => chunks.push(chunk(ends[0], -1)),
        }
    }
    (chunks, long_rows, pieces)
}
