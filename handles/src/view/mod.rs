//! Borrowed column-major blocks of device memory.

mod batch;
mod host;
mod slices;
mod split;
mod transfer;

use std::fmt;
use std::marker::PhantomData;

pub use batch::{BatchMut, BatchRef, BatchView};
pub use host::{HostMut, HostRef, HostView};
pub use split::resolve_range;

use crate::context::Area;
use crate::memory::{Allocation, Usage};
use crate::{Device, Element, Error, Operand, Ptr, PtrMut, Result, Scalar};

/// [`Shared`] or [`Exclusive`].
pub trait Access: sealed::Sealed + Send + Sync + 'static {
    /// Whether the holder may write.
    const WRITES: bool;
}

/// Marks a view that reads, like `&T`.
#[derive(Debug)]
pub enum Shared {}

/// Marks a view that also writes, like `&mut T`.
#[derive(Debug)]
pub enum Exclusive {}

impl Access for Shared {
    const WRITES: bool = false;
}

impl Access for Exclusive {
    const WRITES: bool = true;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Shared {}
    impl Sealed for super::Exclusive {}
}

/// A block that is borrowed for reading. It is `Copy`.
pub type View<'a, T, B> = Strided<'a, T, B, Shared>;

/// A block that is borrowed for writing.
pub type ViewMut<'a, T, B> = Strided<'a, T, B, Exclusive>;

/// A borrowed column-major block that knows where it lies in its matrix.
///
/// Methods that narrow or split a view consume it. Call [`reborrow`](Self::reborrow) first to keep a writable one.
pub struct Strided<'a, T, B: Device, A: Access> {
    first: PtrMut<T, B>,
    rows: usize,
    cols: usize,
    ld: usize,
    origin: (usize, usize),
    /// `None` for memory that the user owns, and orders.
    usage: Option<&'a Usage<B>>,
    /// The bytes from the start of the allocation to `first`.
    offset: usize,
    access: PhantomData<A>,
}

impl<'a, T: Element, B: Device, A: Access> Strided<'a, T, B, A> {
    /// # Safety
    ///
    /// The block lies in the allocation, and may be accessed as `A` says for `'a`.
    pub(crate) unsafe fn within(whole: &'a Allocation<B>, offset: usize, rows: usize, cols: usize, ld: usize) -> Self {
        let first = whole.start().wrapping_add(offset).cast();
        Self { first, rows, cols, ld, origin: (0, 0), usage: Some(&whole.usage), offset, access: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`ViewMut::from_raw_parts_mut`].
    unsafe fn wrap(first: PtrMut<T, B>, rows: usize, cols: usize, ld: usize) -> Result<Self> {
        extent::<T>(rows, cols, ld)?;
        // With one column the stride is never used, and vendors should not be shown a wild one.
        let ld = if cols <= 1 || rows == 0 { rows.max(1) } else { ld };
        Ok(Self { first, rows, cols, ld, origin: (0, 0), usage: None, offset: 0, access: PhantomData })
    }

    /// A second view of the same block. The caller keeps the two from being used against each other.
    fn alias<C: Access>(&self) -> Strided<'a, T, B, C> {
        let Self { first, rows, cols, ld, origin, usage, offset, access: _ } = *self;
        Strided { first, rows, cols, ld, origin, usage, offset, access: PhantomData }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// The leading dimension: the elements from one column to the next. It is at least `max(1, rows)`.
    pub fn ld(&self) -> usize {
        self.ld
    }

    /// Whether the view has no element.
    pub fn is_empty(&self) -> bool {
        self.rows == 0 || self.cols == 0
    }

    /// The row and column of the first element in the whole matrix. Errors count positions from there.
    pub fn origin(&self) -> (usize, usize) {
        self.origin
    }

    /// The same block, with positions counted as if its first element were at `origin`.
    pub fn with_origin(self, origin: (usize, usize)) -> Self {
        Self { origin, ..self }
    }

    /// The same block, borrowed for reading.
    pub fn as_view(&self) -> View<'_, T, B> {
        self.alias()
    }

    /// The same block, for reading only from now on.
    pub fn into_view(self) -> View<'a, T, B> {
        self.alias()
    }

    /// The same block for a shorter time, after which `self` can be used again.
    pub fn reborrow(&mut self) -> Strided<'_, T, B, A> {
        self.alias()
    }

    /// The first element. See [`ExecutionContext::access`](crate::ExecutionContext::access) for using it in order.
    pub fn as_ptr(&self) -> Ptr<T, B> {
        self.first.cast_const()
    }

    /// Declares this block as the argument `name` of a call, which writes it if the view is writable.
    pub fn operand(&self, name: &'static str) -> Operand<'a, B> {
        let size = size_of::<T>();
        let pitch = self.ld.saturating_mul(size);
        let area = Area { offset: self.offset, width: self.rows.saturating_mul(size), columns: self.cols, pitch };
        Operand { name, usage: self.usage.filter(|_| !self.is_empty()), area, writes: A::WRITES }
    }
}

impl<'a, T: Scalar, B: Device, A: Access> Strided<'a, T, B, A> {
    /// The same block, if `T` is `U`.
    pub fn downcast<U: Scalar>(self) -> Option<Strided<'a, U, B, A>> {
        let Self { first, rows, cols, ld, origin, usage, offset, access } = self;
        (T::DTYPE == U::DTYPE).then(|| Strided { first: first.cast(), rows, cols, ld, origin, usage, offset, access })
    }

    /// The block as real numbers. For complex data, each row becomes a row of real parts and one of imaginary parts.
    pub fn into_real_parts(self) -> Strided<'a, T::Real, B, A> {
        let parts = if T::IS_COMPLEX { 2 } else { 1 };
        let Self { first, rows, cols, ld, origin, usage, offset, access } = self;
        let (rows, ld) = (rows.saturating_mul(parts), ld.saturating_mul(parts));
        Strided { first: first.cast(), rows, cols, ld, origin, usage, offset, access }
    }
}

impl<T: Element, B: Device> View<'_, T, B> {
    /// Wraps memory that the caller owns. It is an error if `ld < rows`.
    ///
    /// # Safety
    ///
    /// As for [`ViewMut::from_raw_parts_mut`], except that others may read the block too.
    pub unsafe fn from_raw_parts(first: Ptr<T, B>, rows: usize, cols: usize, ld: usize) -> Result<Self> {
        // SAFETY: the caller's promise; a shared view never writes.
        unsafe { Self::wrap(PtrMut::new(first.address()), rows, cols, ld) }
    }
}

impl<T: Element, B: Device> ViewMut<'_, T, B> {
    /// Wraps memory that the caller owns. It is an error if `ld < rows`.
    ///
    /// # Safety
    ///
    /// The block is initialized, on the device of every context that is given the view, and aligned: on a GPU, to
    /// the size of `T`. Nothing else uses or frees it until the view is gone and the work queued on it has run. The
    /// library does not order such memory between contexts.
    pub unsafe fn from_raw_parts_mut(first: PtrMut<T, B>, rows: usize, cols: usize, ld: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap(first, rows, cols, ld) }
    }

    /// The first element. See [`ExecutionContext::access`](crate::ExecutionContext::access) for using it in order.
    pub fn as_mut_ptr(&mut self) -> PtrMut<T, B> {
        self.first
    }
}

/// The number of elements from the first of a block to just past its last.
fn extent<T>(rows: usize, cols: usize, ld: usize) -> Result<usize> {
    if ld < rows {
        return Err(Error::invalid("view", "ld", format!("{ld} is less than the {rows} rows")));
    }
    if rows == 0 || cols == 0 {
        return Ok(0);
    }
    let elements = ld.saturating_mul(cols - 1).saturating_add(rows);
    if elements.saturating_mul(size_of::<T>().max(1)) > isize::MAX as usize {
        return Err(Error::invalid("view", "ld", format!("{cols} columns, {ld} apart, do not fit in memory")));
    }
    Ok(elements)
}

impl<T, B: Device> Clone for View<'_, T, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, B: Device> Copy for View<'_, T, B> {}

impl<T, B: Device, A: Access> fmt::Debug for Strided<'_, T, B, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, cols, ld, origin, .. } = self;
        write!(f, "{rows}x{cols} {} on {} at {origin:?}, ld {ld}", std::any::type_name::<T>(), B::NAME)
    }
}
