//! The batch that owns its memory, and everything that can be used as a batch.

use std::fmt;

use tileblas_handles::{Access, BatchMut, BatchRef, BatchView, Cpu, Device, Error, ExecutionContext, Result, Scalar};
use tileblas_lowlevel::{Backend, Part};

use crate::{AsTile, AsTileMut, Matrix, TileMut, TileRef, tile};

/// What a batched routine can read: a batch, a view of one, or a reference to either.
pub trait AsBatch<T: Scalar, B: Device> {
    /// All of its items.
    fn as_batch(&self) -> BatchRef<'_, T, B>;
}

/// What a batched routine can write.
pub trait AsBatchMut<T: Scalar, B: Device>: AsBatch<T, B> {
    /// All of its items.
    fn as_batch_mut(&mut self) -> BatchMut<'_, T, B>;
}

/// Many matrices of one shape, in one allocation in the memory of `B`.
pub struct Batch<T, B: Device> {
    /// An item in each column.
    storage: Matrix<T, B>,
    shape: (usize, usize),
}

fn item_len<T: Scalar>(shape: (usize, usize)) -> Result<usize> {
    let too_large = |_| Error::invalid("batch", "shape", format!("{}x{} does not fit in memory", shape.0, shape.1));
    BatchRef::<T, Cpu>::item_len(shape, shape.0).map_err(too_large)
}

impl<T: Scalar, B: Backend> Batch<T, B> {
    /// `count` matrices of zeros.
    pub fn zeros(count: usize, shape: (usize, usize), ctx: &ExecutionContext<B>) -> Result<Self> {
        Ok(Self { storage: Matrix::zeros(item_len::<T>(shape)?, count, ctx)?, shape })
    }

    /// `count` identities of order `n`.
    pub fn identities(count: usize, n: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        let mut batch = Self::zeros(count, (n, n), ctx)?;
        (0..n).try_for_each(|i| {
            tile::laset(Part::Full, T::one(), T::one(), &mut batch.as_batch_mut().across(i, i), ctx)
        })?;
        Ok(batch)
    }

    /// The batch with `element(item, i, j)` in row `i` and column `j` of each item.
    pub fn from_fn(
        count: usize,
        shape: (usize, usize),
        mut element: impl FnMut(usize, usize, usize) -> T,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        let at = |place: usize, item: usize| element(item, place % shape.0, place / shape.0);
        Ok(Self { storage: Matrix::from_fn(item_len::<T>(shape)?, count, at, ctx)?, shape })
    }

    /// A copy of `data`, which holds item after item, each column after column.
    pub fn from_col_major(count: usize, shape: (usize, usize), data: &[T], ctx: &ExecutionContext<B>) -> Result<Self> {
        Ok(Self { storage: Matrix::from_col_major(item_len::<T>(shape)?, count, data, ctx)?, shape })
    }

    /// A copy of a batch on the same device.
    pub fn from_batch(source: &impl AsBatch<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let source = source.as_batch();
        let (mut batch, (rows, cols)) = (Self::zeros(source.count(), source.shape(), ctx)?, source.shape());
        // Whole items are copied at once, unless there are gaps between their columns.
        let (height, runs) = if source.ld() == rows || rows == 0 { (rows * cols, 1) } else { (rows, cols) };
        for run in 0..runs {
            let from = source.into_storage().slice(run * source.ld()..run * source.ld() + height, ..);
            tile::lacpy(
                Part::Full,
                &from,
                &mut batch.storage.as_tile_mut().slice(run * height..(run + 1) * height, ..),
                ctx,
            )?;
        }
        Ok(batch)
    }

    /// The number of items.
    pub fn count(&self) -> usize {
        self.storage.cols()
    }

    /// The numbers of rows and of columns of each item.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// One item as a tile. It panics if there is none at that place.
    #[track_caller]
    pub fn item(&self, index: usize) -> TileRef<'_, T, B> {
        self.as_batch().item(index)
    }

    /// The same, to be written.
    #[track_caller]
    pub fn item_mut(&mut self, index: usize) -> TileMut<'_, T, B> {
        self.as_batch_mut().item(index)
    }

    /// The batch on the host, as [`from_col_major`](Self::from_col_major) takes it. It waits.
    pub fn to_col_major(&self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        self.storage.to_col_major(ctx)
    }
}

/// As a tile, a batch has an item in each column. So element-wise routines and column reductions work on all at once.
impl<T: Scalar, B: Device> AsTile<T, B> for Batch<T, B> {
    fn as_tile(&self) -> TileRef<'_, T, B> {
        self.storage.as_tile()
    }
}

impl<T: Scalar, B: Device> AsTileMut<T, B> for Batch<T, B> {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        self.storage.as_tile_mut()
    }
}

impl<T: Scalar, B: Device> AsBatch<T, B> for Batch<T, B> {
    fn as_batch(&self) -> BatchRef<'_, T, B> {
        BatchView::new(self.storage.as_tile(), self.shape, self.shape.0).expect("the items fit")
    }
}

impl<T: Scalar, B: Device> AsBatchMut<T, B> for Batch<T, B> {
    fn as_batch_mut(&mut self) -> BatchMut<'_, T, B> {
        BatchView::new(self.storage.as_tile_mut(), self.shape, self.shape.0).expect("the items fit")
    }
}

impl<T: Scalar, B: Device, A: Access> AsBatch<T, B> for BatchView<'_, T, B, A> {
    fn as_batch(&self) -> BatchRef<'_, T, B> {
        self.as_view()
    }
}

impl<T: Scalar, B: Device> AsBatchMut<T, B> for BatchMut<'_, T, B> {
    fn as_batch_mut(&mut self) -> BatchMut<'_, T, B> {
        self.reborrow()
    }
}

impl<T: Scalar, B: Device, M: AsBatch<T, B> + ?Sized> AsBatch<T, B> for &mut M {
    fn as_batch(&self) -> BatchRef<'_, T, B> {
        M::as_batch(self)
    }
}

impl<T: Scalar, B: Device, M: AsBatchMut<T, B> + ?Sized> AsBatchMut<T, B> for &mut M {
    fn as_batch_mut(&mut self) -> BatchMut<'_, T, B> {
        M::as_batch_mut(self)
    }
}

impl<T: Scalar, B: Device> fmt::Debug for Batch<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batch({:?})", self.as_batch())
    }
}
