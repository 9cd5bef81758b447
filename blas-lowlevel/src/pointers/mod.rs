//! The routines with the argument order of the BLAS: typed pointers, `usize` sizes, and the context last.
//!
//! They mean what their namesakes in the tile layer mean, where the sizes m, n and k are explained. Increments are at
//! least 1, and positions in errors count from the pointer.
//!
//! # Safety
//!
//! The same holds for every function here. Each pointer, with its sizes and its leading dimension, describes aligned
//! and initialized memory on the context's device. What is written overlaps no other operand. Nothing else writes the
//! operands, reads the outputs or frees either until the queued work has run; for a matrix that also meets other
//! contexts, or the branches of a join, [`ExecutionContext::access`] sees to that.
#![allow(clippy::missing_safety_doc, reason = "the module states it once for all")]

mod batched;
mod cholesky;
mod eigen;
mod elementwise;
mod level1;
mod level2;
mod level3;
mod lu;
mod qr;
mod reductions;

pub use batched::*;
pub use cholesky::*;
pub use eigen::*;
pub use elementwise::*;
pub use level1::*;
pub use level2::*;
pub use level3::*;
pub use lu::*;
pub use qr::*;
pub use reductions::*;
use tileblas_handles::{Element, Ptr, PtrMut};

use crate::prelude::*;

impl Routine {
    /// The operand at `first`. `name` is that of its leading dimension.
    ///
    /// # Safety
    ///
    /// As the module says.
    unsafe fn input<'a, T: Element, B: Backend>(
        self,
        first: Ptr<T, B>,
        shape: (usize, usize),
        (name, ld): (&'static str, usize),
    ) -> Result<View<'a, T, B>> {
        // SAFETY: the caller's promise; the view is never written.
        unsafe { self.output(PtrMut::new(first.address()), shape, (name, ld)).map(ViewMut::into_view) }
    }

    /// # Safety
    ///
    /// As the module says.
    unsafe fn output<'a, T: Element, B: Backend>(
        self,
        first: PtrMut<T, B>,
        (rows, cols): (usize, usize),
        (name, ld): (&'static str, usize),
    ) -> Result<ViewMut<'a, T, B>> {
        // SAFETY: the caller's promise.
        unsafe { ViewMut::from_raw_parts_mut(first, rows, cols, ld) }.map_err(|error| match error {
            Error::InvalidArgument { reason, .. } => self.invalid(name, reason),
            other => other,
        })
    }
}

/// Shadows each pointer with a view: `unpack!(Gemm: input a(shape, lda), output c(shape, ldc))`. A plain array has no
/// leading dimension.
macro_rules! unpack {
    ($routine:ident: $($kind:ident $pointer:ident($shape:expr $(, $ld:ident)?)),+) => {$(
        let ld = [$((stringify!($ld), $ld),)? (stringify!($pointer), $shape.0)][0];
        // SAFETY: the caller of the routine vouches for its pointers.
        let $pointer = unsafe { Routine::$routine.$kind($pointer, $shape, ld)? };
    )+};
}
use unpack;
