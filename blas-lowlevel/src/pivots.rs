//! Row interchanges that are always in range.

use tileblas_handles::{Access, Buffer, Exclusive, HostRef, Operand, Ptr, Shared, Strided};

use crate::prelude::*;

/// The row interchanges of an LU factorization, on the device: step `i` swaps row `i` with the row at place `i`.
///
/// They are in range for their number of rows at all times, also after a failed factorization.
#[derive(Debug)]
pub struct Pivots<B: Backend> {
    /// One column, counted from 1 as LAPACK does.
    indices: Buffer<i32, B>,
    rows: usize,
}

/// Pivots have 32 bits.
fn check_rows(routine: &'static str, argument: &'static str, rows: usize) -> Result<()> {
    match i32::try_from(rows) {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::invalid(routine, argument, format!("{rows} rows are more than pivots can count"))),
    }
}

impl<B: Backend> Pivots<B> {
    /// Room for the interchanges of a `rows` by `cols` matrix. At first they swap nothing.
    pub fn new(rows: usize, cols: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::from_fn(rows, rows.min(cols), |step| step, ctx)
    }

    /// Interchanges from elsewhere, counted from 0, for a matrix with `rows` rows.
    pub fn from_indices(rows: usize, indices: &[usize], ctx: &ExecutionContext<B>) -> Result<Self> {
        if indices.len() > rows {
            return Err(Error::invalid("pivots", "indices", format!("has {} steps for {rows} rows", indices.len())));
        }
        if let Some(index) = indices.iter().find(|&&index| index >= rows) {
            return Err(Error::invalid("pivots", "indices", format!("holds {index}, and there are {rows} rows")));
        }
        Self::from_fn(rows, indices.len(), |step| indices[step], ctx)
    }

    fn from_fn(rows: usize, len: usize, index: impl Fn(usize) -> usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        check_rows("pivots", "rows", rows)?;
        let mut indices = Buffer::zeros(len, 1, ctx)?;
        let mut values = Vec::new();
        values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { backend: "cpu", bytes: 4 * len })?;
        values.extend((0..len).map(|step| index(step) as i32 + 1));
        indices.view_mut().upload(HostRef::col_major(len, 1, &values)?, ctx)?;
        Ok(Self { indices, rows })
    }

    /// The interchanges, counted from 0. It waits, and returns any deferred failure.
    pub fn to_indices(&self, ctx: &ExecutionContext<B>) -> Result<Vec<usize>> {
        let mut indices = Vec::new();
        indices
            .try_reserve_exact(self.steps())
            .map_err(|_| Error::OutOfMemory { backend: "cpu", bytes: 8 * self.steps() })?;
        indices.extend(self.indices.view().to_col_major(ctx)?.into_iter().map(|index| index as usize - 1));
        Ok(indices)
    }

    /// The number of rows that they apply to.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of interchanges.
    pub fn steps(&self) -> usize {
        self.indices.view().rows()
    }

    /// Borrows them for reading.
    pub fn view(&self) -> PivotsRef<'_, B> {
        PivotsView { indices: self.indices.view(), first: 0, rows: self.rows }
    }

    /// Borrows them for a factorization to write.
    pub fn view_mut(&mut self) -> PivotsMut<'_, B> {
        PivotsView { indices: self.indices.view_mut(), first: 0, rows: self.rows }
    }
}

/// Borrowed [`Pivots`], or a range of their steps.
#[derive(Debug)]
pub struct PivotsView<'a, B: Backend, A: Access> {
    indices: Strided<'a, i32, B, A>,
    first: usize,
    rows: usize,
}

/// [`Pivots`] that are borrowed for reading.
pub type PivotsRef<'a, B> = PivotsView<'a, B, Shared>;

/// [`Pivots`] that are borrowed for writing.
pub type PivotsMut<'a, B> = PivotsView<'a, B, Exclusive>;

impl<'a, B: Backend, A: Access> PivotsView<'a, B, A> {
    /// Takes a column of indices, counted from 1, as the interchanges from step `first` on.
    ///
    /// # Safety
    ///
    /// They end by step `rows`. Unless they are only to be written, each is between 1 and `rows`.
    pub unsafe fn from_raw(indices: Strided<'a, i32, B, A>, first: usize, rows: usize) -> Self {
        Self { indices, first, rows }
    }

    /// The column of indices, counted from 1.
    ///
    /// # Safety
    ///
    /// Whatever is written there is between 1 and [`rows`](Self::rows).
    pub unsafe fn into_raw(self) -> Strided<'a, i32, B, A> {
        self.indices
    }

    /// The column of indices, counted from 1.
    pub fn indices(&self) -> View<'_, i32, B> {
        self.indices.as_view()
    }

    /// The number of rows that they apply to.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The place of the first of these steps among all.
    pub fn first_step(&self) -> usize {
        self.first
    }

    /// The number of these steps.
    pub fn steps(&self) -> usize {
        self.indices.rows()
    }

    /// What LAPACK's `laswp` takes: the first and the last step, counted from 1, and where step 1 would be.
    pub fn as_lapack_range(&self) -> (i32, i32, Ptr<i32, B>) {
        let start = self.indices.as_ptr().wrapping_add(self.first.wrapping_neg());
        (self.first as i32 + 1, (self.first + self.steps()) as i32, start)
    }

    /// The first `steps` of these steps, and the rest. It panics if there are fewer.
    #[track_caller]
    pub fn split_at(self, steps: usize) -> [Self; 2] {
        let Self { indices, first, rows } = self;
        let [front, back] = indices.split_rows(steps);
        [Self { indices: front, first, rows }, Self { indices: back, first: first + steps, rows }]
    }

    /// The same steps for a shorter time, after which `self` can be used again.
    pub fn reborrow(&mut self) -> PivotsView<'_, B, A> {
        PivotsView { indices: self.indices.reborrow(), first: self.first, rows: self.rows }
    }

    /// The same steps, borrowed for reading.
    pub fn as_view(&self) -> PivotsRef<'_, B> {
        PivotsView { indices: self.indices.as_view(), first: self.first, rows: self.rows }
    }

    /// Checks that these are `steps` interchanges for `rows` rows, and declares them as an operand.
    pub(crate) fn operand(&self, routine: Routine, rows: usize, steps: usize) -> Result<Operand<'a, B>> {
        if (self.rows, self.steps()) != (rows, steps) {
            let (has_steps, has_rows) = (self.steps(), self.rows);
            let reason = format_args!("has {has_steps} steps for {has_rows} rows, and must have {steps} for {rows}");
            return Err(routine.invalid("pivots", reason));
        }
        check_rows(routine.name(), "a", rows)?;
        Ok(self.indices.operand("pivots"))
    }
}

impl<'a, B: Backend> From<&'a Pivots<B>> for PivotsRef<'a, B> {
    fn from(pivots: &'a Pivots<B>) -> Self {
        pivots.view()
    }
}

impl<'a, B: Backend> From<&'a mut Pivots<B>> for PivotsRef<'a, B> {
    fn from(pivots: &'a mut Pivots<B>) -> Self {
        pivots.view()
    }
}

impl<'a, B: Backend> From<&'a mut Pivots<B>> for PivotsMut<'a, B> {
    fn from(pivots: &'a mut Pivots<B>) -> Self {
        pivots.view_mut()
    }
}

impl<B: Backend> Clone for PivotsRef<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for PivotsRef<'_, B> {}
