//! The row interchanges of a batch of square matrices, which are always in range.

use tileblas_handles::{Access, Buffer, Exclusive, HostRef, Operand, Shared, Strided};

use crate::PivotsView;
use crate::prelude::*;

/// The row interchanges of a batch of LU factorizations, on the device.
#[derive(Debug)]
pub struct BatchPivots<B: Backend> {
    /// A column for each item, counted from 1.
    indices: Buffer<i32, B>,
}

impl<B: Backend> BatchPivots<B> {
    /// Room for `count` matrices of order `n`. At first they swap nothing.
    pub fn new(n: usize, count: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        let order = i32::try_from(n).map_err(|_| Error::invalid("pivots", "n", "is more than pivots can count"))?;
        let mut indices = Buffer::zeros(n, count, ctx)?;
        if n > 0 && count > 0 {
            indices.view_mut().col(0).upload(HostRef::col_major(n, 1, &Vec::from_iter(1..=order))?, ctx)?;
            for done in std::iter::successors(Some(1), |done| Some(2 * done)).take_while(|&done| done < count) {
                let ([made, rest], more) = (indices.view_mut().split_cols(done), done.min(count - done));
                rest.slice(.., ..more).copy_from(made.as_view().slice(.., ..more), ctx)?;
            }
        }
        Ok(Self { indices })
    }

    /// Borrows them for reading.
    pub fn view(&self) -> BatchPivotsRef<'_, B> {
        BatchPivotsView(self.indices.view())
    }

    /// Borrows them for a factorization to write.
    pub fn view_mut(&mut self) -> BatchPivotsMut<'_, B> {
        BatchPivotsView(self.indices.view_mut())
    }
}

/// Borrowed [`BatchPivots`].
#[derive(Debug)]
pub struct BatchPivotsView<'a, B: Backend, A: Access>(Strided<'a, i32, B, A>);

/// [`BatchPivots`] that are borrowed for reading.
pub type BatchPivotsRef<'a, B> = BatchPivotsView<'a, B, Shared>;

/// [`BatchPivots`] that are borrowed for writing.
pub type BatchPivotsMut<'a, B> = BatchPivotsView<'a, B, Exclusive>;

impl<'a, B: Backend, A: Access> BatchPivotsView<'a, B, A> {
    /// Takes each column as the interchanges of one item, counted from 1.
    ///
    /// # Safety
    ///
    /// Unless they are only to be written, each is between 1 and the number of rows.
    pub unsafe fn from_raw(indices: Strided<'a, i32, B, A>) -> Self {
        Self(indices)
    }

    /// The columns of indices.
    ///
    /// # Safety
    ///
    /// Whatever is written there is between 1 and the number of rows.
    pub unsafe fn into_raw(self) -> Strided<'a, i32, B, A> {
        self.0
    }

    /// A column of indices for each item, counted from 1.
    pub fn indices(&self) -> View<'_, i32, B> {
        self.0.as_view()
    }

    /// Those of one item. It panics if there is none at that place.
    #[track_caller]
    pub fn item(self, index: usize) -> PivotsView<'a, B, A> {
        let rows = self.0.rows();
        // SAFETY: they are in range, and there are as many as rows.
        unsafe { PivotsView::from_raw(self.0.col(index), 0, rows) }
    }

    /// Those of `count` items at a time. It panics if `count` is zero.
    #[track_caller]
    pub fn chunks(self, count: usize) -> impl Iterator<Item = Self> {
        self.0.col_chunks(count).map(Self)
    }

    /// Checks that these are for `count` items of order `n`, and declares them as an operand.
    pub(crate) fn operand(&self, routine: Routine, (n, count): (usize, usize)) -> Result<Operand<'a, B>> {
        routine.shaped("pivots", &self.0, (n, count))
    }

    /// The same for a shorter time, after which `self` can be used again.
    pub fn reborrow(&mut self) -> BatchPivotsView<'_, B, A> {
        BatchPivotsView(self.0.reborrow())
    }
}

impl<B: Backend> Clone for BatchPivotsRef<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for BatchPivotsRef<'_, B> {}
