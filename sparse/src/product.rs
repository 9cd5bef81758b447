//! The products.

use tileblas_lowlevel::{Op, views};
use tileblas_tiles::{AsTile, AsTileMut};

use crate::SparseMatrix;
use crate::prelude::*;

/// What is done to a sparse matrix before it multiplies. An [`Op`] serves as one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `A`
    Plain,
    /// `conj(A)`
    Conjugate,
    /// `Aᵀ`
    Transpose,
    /// `Aᴴ`
    ConjTranspose,
}

impl Mode {
    /// Whether rows and columns change places.
    pub fn transposes(self) -> bool {
        matches!(self, Self::Transpose | Self::ConjTranspose)
    }

    /// The shape of `op(A)`.
    pub fn shape(self, (rows, cols): (usize, usize)) -> (usize, usize) {
        if self.transposes() { (cols, rows) } else { (rows, cols) }
    }

    /// Whether the values are conjugated.
    pub fn conjugates(self) -> bool {
        matches!(self, Self::Conjugate | Self::ConjTranspose)
    }
}

impl From<Op> for Mode {
    fn from(op: Op) -> Self {
        match op {
            Op::NoTrans => Self::Plain,
            Op::Trans => Self::Transpose,
            Op::ConjTrans => Self::ConjTranspose,
        }
    }
}

/// `y ← alpha·op(A)·x + beta·y`
///
/// `op(A)` is m by n, `x` a row or a column of n, and `y` one of m.
pub fn spmv<T: Scalar, B: Backend>(
    mode: impl Into<Mode>,
    alpha: T,
    a: &SparseMatrix<T, B>,
    x: &impl AsTile<T, B>,
    beta: T,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let mode = mode.into();
    a.under_its_rules(ctx, |ctx| {
        let a = (mode.shape(a.shape()), || a.stored(mode.transposes(), ctx));
        views::spmv(mode.conjugates(), alpha, a, x.as_tile(), beta, y.as_tile_mut(), ctx)
    })
}

/// `Y ← alpha·op(A)·X + beta·Y`
///
/// `op(A)` is m by n, `x` is n by k, and `y` is m by k.
pub fn spmm<T: Scalar, B: Backend>(
    mode: impl Into<Mode>,
    alpha: T,
    a: &SparseMatrix<T, B>,
    x: &impl AsTile<T, B>,
    beta: T,
    y: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let mode = mode.into();
    a.under_its_rules(ctx, |ctx| {
        let a = (mode.shape(a.shape()), || a.stored(mode.transposes(), ctx));
        views::spmm(mode.conjugates(), alpha, a, x.as_tile(), beta, y.as_tile_mut(), ctx)
    })
}
