//! Matrices and batches as our kernels take them. Strides turn every side, triangle and transposition into one case.

use std::ffi::c_int;

use tileblas_handles::{Access, BatchView, Cuda, Strided};

use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};

/// As in `operand.cuh`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand<T> {
    pub first: *mut T,
    pub row: c_int,
    pub col: c_int,
    item: i64,
}

impl<T: Scalar> Operand<T> {
    pub fn of<A: Access>(a: &Strided<T, Cuda, A>) -> Self {
        Self { first: raw(a).0, row: 1, col: int(a.ld()), item: 0 }
    }

    pub fn of_batch<A: Access>(a: &BatchView<T, Cuda, A>) -> Self {
        Self { first: raw(a.storage()).0, row: 1, col: int(a.ld()), item: a.stride() as i64 }
    }

    pub fn transposed_if(self, condition: bool) -> Self {
        if condition { Self { row: self.col, col: self.row, ..self } } else { self }
    }

    /// Its `cols` columns, from the last to the first.
    fn backwards(self, cols: usize) -> Self {
        Self { first: self.first.wrapping_offset((cols - 1) as isize * self.col as isize), col: -self.col, ..self }
    }
}

/// A triangular solve as `X·Lᵀ = alpha·B` with a lower `L`, so that each right-hand side is a row. An upper triangle is
/// walked backwards.
#[derive(Clone, Copy)]
pub struct Forward<T> {
    pub l: Operand<T>,
    pub x: Operand<T>,
    pub order: usize,
    pub sides: usize,
    pub conjugate: c_int,
    pub unit: c_int,
}

impl<T: Scalar> Forward<T> {
    /// `shape` is that of `b`.
    pub fn new(
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: Operand<T>,
        b: Operand<T>,
        shape: (usize, usize),
    ) -> Self {
        let (is_transposed, order) = ((op == Op::NoTrans) == (side == Side::Right), side.order(shape));
        let (mut l, mut x) = (a.transposed_if(is_transposed), b.transposed_if(side == Side::Left));
        if (uplo == Uplo::Lower) == is_transposed {
            (l, x) = (l.transposed_if(true).backwards(order).transposed_if(true).backwards(order), x.backwards(order));
        }
        let (conjugate, unit) = ((op == Op::ConjTrans).into(), (diag == Diag::Unit).into());
        Self { l, x, order, sides: side.opposite().order(shape), conjugate, unit }
    }
}
