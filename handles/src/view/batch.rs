//! Many matrices of one shape, a fixed stride apart.

use std::fmt;
use std::ops::Range;

use super::{Access, Exclusive, Shared, Strided, extent};
use crate::{Cpu, Device, Element, Error, Result, View, ViewMut};

/// A borrowed batch of equally sized column-major matrices. Each lies in one column of a block, its *storage*.
pub struct BatchView<'a, T, B: Device, A: Access> {
    storage: Strided<'a, T, B, A>,
    shape: (usize, usize),
    ld: usize,
}

/// A batch that is borrowed for reading. It is `Copy`.
pub type BatchRef<'a, T, B> = BatchView<'a, T, B, Shared>;

/// A batch that is borrowed for writing.
pub type BatchMut<'a, T, B> = BatchView<'a, T, B, Exclusive>;

impl<'a, T: Element, B: Device, A: Access> BatchView<'a, T, B, A> {
    /// Takes each column of `storage` as a matrix of this shape, whose own columns are `ld` apart.
    pub fn new(storage: Strided<'a, T, B, A>, shape: (usize, usize), ld: usize) -> Result<Self> {
        let len = Self::item_len(shape, ld)?;
        if storage.rows < len {
            let reason = format!("has columns of {} elements, and an item needs {len}", storage.rows);
            return Err(Error::invalid("batch", "storage", reason));
        }
        let ld = if shape.1 <= 1 || shape.0 == 0 { shape.0.max(1) } else { ld };
        Ok(Self { storage: storage.slice(..len, ..).with_origin((0, 0)), shape, ld })
    }

    /// The elements from the first of an item to just past its last: the least stride.
    pub fn item_len((rows, cols): (usize, usize), ld: usize) -> Result<usize> {
        extent::<T>(rows, cols, ld)
    }

    /// The number of items.
    pub fn count(&self) -> usize {
        self.storage.cols
    }

    /// The numbers of rows and of columns of each item.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The leading dimension of each item.
    pub fn ld(&self) -> usize {
        self.ld
    }

    /// The elements from one item to the next. It is zero if there is only one, which then serves for all.
    pub fn stride(&self) -> usize {
        if self.count() == 1 { 0 } else { self.storage.ld }
    }

    /// The block with an item in each column.
    pub fn storage(&self) -> &Strided<'a, T, B, A> {
        &self.storage
    }

    /// The same, by value.
    pub fn into_storage(self) -> Strided<'a, T, B, A> {
        self.storage
    }

    /// One matrix. It panics if there is none at that place.
    #[track_caller]
    pub fn item(self, index: usize) -> Strided<'a, T, B, A> {
        let (rows, cols) = self.shape;
        Strided { rows, cols, ld: self.ld, origin: (0, 0), ..self.storage.col(index) }
    }

    /// The matrices in turn.
    pub fn items(self) -> impl Iterator<Item = Strided<'a, T, B, A>> {
        self.chunks(1).map(|one| one.item(0))
    }

    /// Batches of `count` items; the last may have fewer. It panics if `count` is zero.
    #[track_caller]
    pub fn chunks(self, count: usize) -> impl Iterator<Item = Self> {
        let Self { storage, shape, ld } = self;
        storage.col_chunks(count).map(move |storage| Self { storage, shape, ld })
    }

    /// The same, each with the places of its items.
    #[track_caller]
    pub fn placed_chunks(self, count: usize) -> impl Iterator<Item = (Range<usize>, Self)> {
        (0..).step_by(count).zip(self.chunks(count)).map(|(first, chunk)| (first..first + chunk.count(), chunk))
    }

    /// The items that go with these places in a larger batch: those at the same places, or a lone one.
    #[track_caller]
    pub fn serving(self, places: Range<usize>) -> Self {
        if self.count() == 1 { self } else { Self { storage: self.storage.slice(.., places), ..self } }
    }

    /// The element at one place in every item, as a row. It panics if they have no such place.
    #[track_caller]
    pub fn across(self, i: usize, j: usize) -> Strided<'a, T, B, A> {
        assert!(i < self.shape.0 && j < self.shape.1, "({i}, {j}) is out of range for {:?}", self.shape);
        self.storage.row(i + j * self.ld)
    }

    /// The same batch, borrowed for reading.
    pub fn as_view(&self) -> BatchRef<'_, T, B> {
        BatchView { storage: self.storage.as_view(), shape: self.shape, ld: self.ld }
    }

    /// The same batch for a shorter time, after which `self` can be used again.
    pub fn reborrow(&mut self) -> BatchView<'_, T, B, A> {
        BatchView { storage: self.storage.reborrow(), shape: self.shape, ld: self.ld }
    }
}

/// The stride of a lone item does not matter.
fn checked_stride(stride: usize, item_len: usize, count: usize) -> Result<usize> {
    if count > 1 && stride < item_len {
        return Err(Error::invalid("batch", "stride", format!("is {stride}, and an item takes {item_len} elements")));
    }
    Ok(stride.max(item_len))
}

impl<'a, T: Element> BatchRef<'a, T, Cpu> {
    /// Wraps `count` items that are `stride` apart in `data`, without a copy.
    pub fn from_slice(data: &'a [T], shape: (usize, usize), ld: usize, stride: usize, count: usize) -> Result<Self> {
        let len = Self::item_len(shape, ld)?;
        Self::new(View::from_slice(data, len, count, checked_stride(stride, len, count)?)?, shape, ld)
    }
}

impl<'a, T: Element> BatchMut<'a, T, Cpu> {
    /// Wraps `count` items that are `stride` apart in `data`, without a copy.
    pub fn from_mut_slice(
        data: &'a mut [T],
        shape: (usize, usize),
        ld: usize,
        stride: usize,
        count: usize,
    ) -> Result<Self> {
        let len = Self::item_len(shape, ld)?;
        Self::new(ViewMut::from_mut_slice(data, len, count, checked_stride(stride, len, count)?)?, shape, ld)
    }
}

impl<T, B: Device> Clone for BatchRef<'_, T, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, B: Device> Copy for BatchRef<'_, T, B> {}

impl<T, B: Device, A: Access> fmt::Debug for BatchView<'_, T, B, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, (rows, cols)) = (self.storage.cols, self.shape);
        write!(f, "{count} of {rows}x{cols} {} on {}", std::any::type_name::<T>(), B::NAME)
    }
}
