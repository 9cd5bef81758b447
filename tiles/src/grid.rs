//! A grid of tiles over a matrix.

use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use tileblas_handles::{Device, Scalar, resolve_range};

use crate::{AsTile, AsTileMut, Matrix, TileMut, TileRef};

/// A matrix or a view, seen as square tiles. The last row and column of tiles may be smaller.
///
/// Indices count tiles, and panic out of range. A solver that is given a `Tiled` uses its tile size.
#[derive(Debug)]
pub struct Tiled<T, B: Device, M = Matrix<T, B>> {
    inner: M,
    tile_size: usize,
    scalar_and_backend: PhantomData<(T, B)>,
}

type Block = (Range<usize>, Range<usize>);

impl<T: Scalar, B: Device, M: AsTile<T, B>> Tiled<T, B, M> {
    #[track_caller]
    pub(crate) fn new(inner: M, tile_size: usize) -> Self {
        assert!(tile_size > 0, "the tile size must be at least 1");
        Self { inner, tile_size, scalar_and_backend: PhantomData }
    }

    /// The order of a full tile.
    pub fn tile_size(&self) -> usize {
        self.tile_size
    }

    /// The number of rows of tiles.
    pub fn tile_rows(&self) -> usize {
        self.as_tile().rows().div_ceil(self.tile_size)
    }

    /// The number of columns of tiles.
    pub fn tile_cols(&self) -> usize {
        self.as_tile().cols().div_ceil(self.tile_size)
    }

    /// What the grid was laid over.
    pub fn into_inner(self) -> M {
        self.inner
    }

    /// Tile `(i, j)`.
    #[track_caller]
    pub fn tile(&self, i: usize, j: usize) -> TileRef<'_, T, B> {
        self.range(i..=i, j..=j)
    }

    /// A range of tiles as one tile, on which a routine is one call.
    #[track_caller]
    pub fn range(&self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> TileRef<'_, T, B> {
        let (rows, cols) = self.block(rows, cols);
        self.as_tile().slice(rows, cols)
    }

    #[track_caller]
    fn block(&self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> Block {
        let (height, width) = self.as_tile().shape();
        (self.elements(rows, height), self.elements(cols, width))
    }

    /// The rows or columns that a range of tiles covers, out of `len`.
    #[track_caller]
    fn elements(&self, tiles: impl RangeBounds<usize>, len: usize) -> Range<usize> {
        let tiles = resolve_range(tiles, len.div_ceil(self.tile_size), "tiles");
        let edge = |tile: usize| tile.saturating_mul(self.tile_size).min(len);
        edge(tiles.start)..edge(tiles.end)
    }
}

impl<T: Scalar, B: Device, M: AsTileMut<T, B>> Tiled<T, B, M> {
    /// Tile `(i, j)`, for writing.
    #[track_caller]
    pub fn tile_mut(&mut self, i: usize, j: usize) -> TileMut<'_, T, B> {
        self.range_mut(i..=i, j..=j)
    }

    /// A range of tiles as one tile, for writing.
    #[track_caller]
    pub fn range_mut(&mut self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> TileMut<'_, T, B> {
        let (rows, cols) = self.block(rows, cols);
        self.as_tile_mut().slice(rows, cols)
    }

    /// Several tiles at once. It panics if one is named twice.
    #[track_caller]
    pub fn tiles_mut<const N: usize>(&mut self, indices: [(usize, usize); N]) -> [TileMut<'_, T, B>; N] {
        let blocks = indices.map(|(i, j)| self.block(i..=i, j..=j));
        self.as_tile_mut().slices(blocks)
    }

    /// Several ranges of tiles at once. It panics if two overlap.
    #[track_caller]
    pub fn ranges_mut<const N: usize>(&mut self, ranges: [(Range<usize>, Range<usize>); N]) -> [TileMut<'_, T, B>; N] {
        let blocks = ranges.map(|(rows, cols)| self.block(rows, cols));
        self.as_tile_mut().slices(blocks)
    }

    /// Every tile with its index, column after column, as [`for_each`](tileblas_handles::ExecutionContext::for_each)
    /// takes them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = ((usize, usize), TileMut<'_, T, B>)> {
        let size = self.tile_size;
        let columns = self.as_tile_mut().col_chunks(size).enumerate();
        columns.flat_map(move |(j, column)| column.row_chunks(size).enumerate().map(move |(i, tile)| ((i, j), tile)))
    }
}

impl<T: Scalar, B: Device, M: AsTile<T, B>> AsTile<T, B> for Tiled<T, B, M> {
    fn as_tile(&self) -> TileRef<'_, T, B> {
        self.inner.as_tile()
    }

    fn forced_tile_size(&self) -> Option<usize> {
        Some(self.tile_size)
    }
}

impl<T: Scalar, B: Device, M: AsTileMut<T, B>> AsTileMut<T, B> for Tiled<T, B, M> {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        self.inner.as_tile_mut()
    }
}
