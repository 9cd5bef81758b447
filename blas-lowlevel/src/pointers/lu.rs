//! The LU factorization.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::{PivotsView, views};

/// The LU factorization `P·A = L·U` with partial pivoting, in place. `L` has ones on its diagonal, which are not stored.
///
/// `ipiv` gets `min(m, n)` rows, counted from 1 as in LAPACK.
pub unsafe fn getrf<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    ipiv: PtrMut<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Getrf: output ipiv((m.min(n), 1)));
    // SAFETY: the caller vouches for the pivots.
    let pivots = unsafe { PivotsView::from_raw(ipiv, 0, m) };
    unpack!(Getrf: output a((m, n), lda));
    views::getrf(a, pivots, ctx)
}

/// `B ← op(A)⁻¹·B`, where `a` and the pivots come from [`getrf`].
///
/// `ipiv` must hold `n` rows between 1 and `n`.
pub unsafe fn getrs<T: Scalar, B: Backend>(
    op: Op,
    n: usize,
    nrhs: usize,
    a: Ptr<T, B>,
    lda: usize,
    ipiv: Ptr<i32, B>,
    b: PtrMut<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Getrs: input ipiv((n, 1)));
    // SAFETY: the caller vouches for the pivots.
    let pivots = unsafe { PivotsView::from_raw(ipiv, 0, n) };
    unpack!(Getrs: input a((n, n), lda), output b((n, nrhs), ldb));
    views::getrs(op, a, pivots, b, ctx)
}

/// `A ← P·A` forward, or `A ← Pᵀ·A` backward.
///
/// `ipiv` must hold `k` rows between 1 and `m`.
pub unsafe fn laswp<T: Scalar, B: Backend>(
    direction: Direction,
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    k: usize,
    ipiv: Ptr<i32, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Laswp: input ipiv((k, 1)));
    // SAFETY: the caller vouches for the pivots.
    let pivots = unsafe { PivotsView::from_raw(ipiv, 0, m) };
    unpack!(Laswp: output a((m, n), lda));
    views::laswp(direction, pivots, a, ctx)
}
