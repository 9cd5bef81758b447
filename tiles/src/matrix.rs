//! The matrix that owns its memory.

use std::fmt;
use std::ops::{Index, IndexMut};

use tileblas_handles::{Buffer, Cpu, Device, ExecutionContext, HostRef, Result, Scalar};
use tileblas_lowlevel::{Backend, Op, Part};

use crate::{AsTile, AsTileMut, TileMut, TileRef, tile};

/// A dense matrix in the memory of `B`: one column-major allocation with a padded leading dimension.
///
/// It is `Send + Sync`, borrows no context, and works with any context on its device.
pub struct Matrix<T, B: Device> {
    buffer: Buffer<T, B>,
}

impl<T: Scalar, B: Backend> Matrix<T, B> {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, cols: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        Ok(Self { buffer: Buffer::zeros(rows, cols, ctx)? })
    }

    /// The identity of order `n`.
    pub fn identity(n: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        let mut matrix = Self::zeros(n, n, ctx)?;
        tile::laset(Part::Full, T::one(), T::one(), &mut matrix.as_tile_mut().diagonal(), ctx)?;
        Ok(matrix)
    }

    /// A copy of host data in any layout, or of a matrix or a tile on the CPU.
    pub fn from_host<'a>(source: impl Into<HostRef<'a, T>>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let source = source.into();
        let mut matrix = Self::zeros(source.shape().0, source.shape().1, ctx)?;
        tile::upload(source, &mut matrix, ctx)?;
        Ok(matrix)
    }

    /// A copy of `data`, which holds the matrix row after row.
    pub fn from_row_major(rows: usize, cols: usize, data: &[T], ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::from_host(HostRef::row_major(rows, cols, data)?, ctx)
    }

    /// A copy of `data`, which holds the matrix column after column.
    pub fn from_col_major(rows: usize, cols: usize, data: &[T], ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::from_host(HostRef::col_major(rows, cols, data)?, ctx)
    }

    /// The matrix with `element(i, j)` in row `i` and column `j`. It is called column after column.
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut element: impl FnMut(usize, usize) -> T,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        const STAGING_ELEMENTS: usize = 1 << 18;
        let mut matrix = Self::zeros(rows, cols, ctx)?;
        if rows == 0 {
            return Ok(matrix);
        }
        let mut staging = Vec::new();
        let panels = matrix.as_tile_mut().col_chunks((STAGING_ELEMENTS / rows).max(1));
        for mut block in panels.flat_map(|panel| panel.row_chunks(STAGING_ELEMENTS)) {
            let ((top, left), (height, width)) = (block.origin(), block.shape());
            staging.clear();
            (left..left + width).for_each(|j| staging.extend((top..top + height).map(|i| element(i, j))));
            block.upload(HostRef::col_major(height, width, &staging)?, ctx)?;
        }
        Ok(matrix)
    }

    /// A copy of a matrix or a tile on the same device.
    pub fn from_tile(source: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::from_part(Part::Full, source, ctx)
    }

    /// A copy of a part of one, with zeros in the rest.
    pub fn from_part(part: Part, source: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let source = source.as_tile();
        let mut matrix = Self::zeros(source.rows(), source.cols(), ctx)?;
        tile::lacpy(part, &source, &mut matrix, ctx)?;
        Ok(matrix)
    }

    /// The conjugate transpose of one.
    pub fn from_adjoint(source: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let source = source.as_tile();
        let mut matrix = Self::zeros(source.cols(), source.rows(), ctx)?;
        tile::geadd(Part::Full, Op::ConjTrans, T::one(), &source, T::zero(), &mut matrix, ctx)?;
        Ok(matrix)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.as_tile().rows()
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.as_tile().cols()
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.as_tile().shape()
    }

    /// The matrix on the host, row after row. It waits, and returns any deferred failure.
    pub fn to_row_major(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        self.as_tile().to_row_major(ctx)
    }

    /// The matrix on the host, column after column. It waits, and returns any deferred failure.
    pub fn to_col_major(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        self.as_tile().to_col_major(ctx)
    }
}

impl<T: Scalar, B: Device> AsTile<T, B> for Matrix<T, B> {
    fn as_tile(&self) -> TileRef<'_, T, B> {
        self.buffer.view()
    }
}

impl<T: Scalar, B: Device> AsTileMut<T, B> for Matrix<T, B> {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        self.buffer.view_mut()
    }
}

impl<'a, T: Scalar> From<&'a Matrix<T, Cpu>> for HostRef<'a, T> {
    fn from(matrix: &'a Matrix<T, Cpu>) -> Self {
        matrix.as_tile().into()
    }
}

impl<'a, T: Scalar> From<&'a mut Matrix<T, Cpu>> for tileblas_handles::HostMut<'a, T> {
    fn from(matrix: &'a mut Matrix<T, Cpu>) -> Self {
        matrix.as_tile_mut().into()
    }
}

impl<T: Scalar> Index<(usize, usize)> for Matrix<T, Cpu> {
    type Output = T;

    #[track_caller]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.as_tile().into_col_slice(j)[i]
    }
}

impl<T: Scalar> IndexMut<(usize, usize)> for Matrix<T, Cpu> {
    #[track_caller]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.as_tile_mut().into_col_slice(j)[i]
    }
}

impl<T: Scalar, B: Device> fmt::Debug for Matrix<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({:?})", self.as_tile())
    }
}
