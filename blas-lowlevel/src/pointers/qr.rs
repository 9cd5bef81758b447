//! The QR factorization. The names `orgqr` and `ormqr` work too, for any scalar.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// The QR factorization `A = Q·R`, in LAPACK's layout.
pub unsafe fn geqrf<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    tau: PtrMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Geqrf: output a((m, n), lda), output tau((m.min(n), 1)));
    views::geqrf(a, tau, ctx)
}

/// The same for a panel with `n ≤ m`, with all of the `T` of [`larft`] in place of `tau`, and no look for NaN.
pub unsafe fn geqrt<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: PtrMut<T, B>,
    lda: usize,
    t: PtrMut<T, B>,
    ldt: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Geqrt: output a((m, n), lda), output t((n, n), ldt));
    views::geqrt(a, t, ctx)
}

/// The upper triangle `T` for which `H₁·…·Hₖ = I − V·T·Vᴴ`.
///
/// The reflectors are forward and columnwise.
pub unsafe fn larft<T: Scalar, B: Backend>(
    m: usize,
    k: usize,
    v: Ptr<T, B>,
    ldv: usize,
    tau: Ptr<T, B>,
    t: PtrMut<T, B>,
    ldt: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Larft: input v((m, k), ldv), input tau((k, 1)), output t((k, k), ldt));
    views::larft(v, tau, t, ctx)
}

/// `C ← op(Q)·C` on the left, or `C ← C·op(Q)` on the right, for `Q = I − V·T·Vᴴ` from [`larft`].
pub unsafe fn larfb<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    m: usize,
    n: usize,
    k: usize,
    v: Ptr<T, B>,
    ldv: usize,
    t: Ptr<T, B>,
    ldt: usize,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Larfb: input v((order, k), ldv), input t((k, k), ldt), output c((m, n), ldc));
    views::larfb(side, op, v, t, c, ctx)
}

/// The first columns of `Q`, which replace its reflectors from [`geqrf`].
pub unsafe fn ungqr<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    k: usize,
    a: PtrMut<T, B>,
    lda: usize,
    tau: Ptr<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Ungqr: output a((m, n), lda), input tau((k, 1)));
    views::ungqr(a, tau, ctx)
}

/// `C ← op(Q)·C` on the left, or `C ← C·op(Q)` on the right, for the `Q` of [`geqrf`].
pub unsafe fn unmqr<T: Scalar, B: Backend>(
    side: Side,
    op: Op,
    m: usize,
    n: usize,
    k: usize,
    v: Ptr<T, B>,
    ldv: usize,
    tau: Ptr<T, B>,
    c: PtrMut<T, B>,
    ldc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let order = side.order((m, n));
    unpack!(Unmqr: input v((order, k), ldv), input tau((k, 1)), output c((m, n), ldc));
    views::unmqr(side, op, v, tau, c, ctx)
}

pub use self::{ungqr as orgqr, unmqr as ormqr};
