//! Norms, and other sums over a matrix.

use tileblas_handles::{Ptr, PtrMut};

use super::unpack;
use crate::prelude::*;
use crate::views;

/// A norm of `A`, which is NaN if `A` holds one. It waits, and returns any deferred failure.
pub unsafe fn lange<T: Scalar, B: Backend>(
    norm: Norm,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    unpack!(Lange: input a((m, n), lda));
    views::read_back(ctx, |slot| views::norm(norm, Structure::General, a, slot, ctx))
}

/// [`lange`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub unsafe fn lange_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    result: PtrMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lange: input a((m, n), lda), output result((1, 1)));
    views::norm(norm, Structure::General, a, result, ctx)
}

/// A norm of the Hermitian matrix that one triangle of `A` stands for. It waits, and returns any deferred failure.
pub unsafe fn lanhe<T: Scalar, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    unpack!(Lanhe: input a((n, n), lda));
    views::read_back(ctx, |slot| views::norm(norm, Structure::Hermitian(uplo), a, slot, ctx))
}

/// [`lanhe`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub unsafe fn lanhe_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    result: PtrMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lanhe: input a((n, n), lda), output result((1, 1)));
    views::norm(norm, Structure::Hermitian(uplo), a, result, ctx)
}

/// A norm of a triangle or a trapezoid of `A`. It waits, and returns any deferred failure.
pub unsafe fn lantr<T: Scalar, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    diag: Diag,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    unpack!(Lantr: input a((m, n), lda));
    views::read_back(ctx, |slot| views::norm(norm, Structure::Triangular(uplo, diag), a, slot, ctx))
}

/// [`lantr`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub unsafe fn lantr_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    diag: Diag,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    result: PtrMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Lantr: input a((m, n), lda), output result((1, 1)));
    views::norm(norm, Structure::Triangular(uplo, diag), a, result, ctx)
}

/// `Σ aᵢᵢ`. It waits, and returns any deferred failure.
pub unsafe fn trace<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    unpack!(Trace: input a((m, n), lda));
    views::read_back(ctx, |slot| views::trace(a, slot, ctx))
}

/// [`trace`] into a 1 by 1 `result` on the device, without a wait.
pub unsafe fn trace_into<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    result: PtrMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Trace: input a((m, n), lda), output result((1, 1)));
    views::trace(a, result, ctx)
}

/// The Frobenius inner product `Σ conj(aᵢⱼ)·bᵢⱼ`. It waits, and returns any deferred failure.
pub unsafe fn inner<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    unpack!(Inner: input a((m, n), lda), input b((m, n), ldb));
    views::read_back(ctx, |slot| views::inner(a, b, slot, ctx))
}

/// [`inner`] into a 1 by 1 `result` on the device, without a wait.
pub unsafe fn inner_into<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    result: PtrMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(Inner: input a((m, n), lda), input b((m, n), ldb), output result((1, 1)));
    views::inner(a, b, result, ctx)
}

/// `resultsⱼ ← aⱼᴴ·bⱼ` for each column.
pub unsafe fn column_dots<T: Scalar, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    b: Ptr<T, B>,
    ldb: usize,
    results: PtrMut<T, B>,
    inc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(ColumnDots: input a((m, n), lda), input b((m, n), ldb), output results((1, n), inc));
    views::column_dots(a, b, results, ctx)
}

/// `resultsⱼ ← ‖aⱼ‖₂` for each column.
pub unsafe fn column_norms<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    results: PtrMut<R, B>,
    inc: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(ColumnNorms: input a((m, n), lda), output results((1, n), inc));
    views::column_norms(a, results, ctx)
}

/// Fails with `NotFinite`, as a factorization would, if a part of `A` holds NaN or an infinity.
pub unsafe fn check_finite<T: Scalar, B: Backend>(
    part: Part,
    m: usize,
    n: usize,
    a: Ptr<T, B>,
    lda: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    unpack!(CheckFinite: input a((m, n), lda));
    views::check_finite(part, a, ctx)
}
