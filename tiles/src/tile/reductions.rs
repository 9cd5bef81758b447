//! Norms, and other sums over a matrix.

use super::prelude::*;

/// A norm of `A`, which is NaN if `A` holds one. It waits, and returns any deferred failure.
pub fn lange<T: Scalar, B: Backend>(norm: Norm, a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<T::Real> {
    views::read_back(ctx, |slot| views::norm(norm, Structure::General, a.as_tile(), slot, ctx))
}

/// [`lange`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub fn lange_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    a: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::norm(norm, Structure::General, a.as_tile(), result.as_tile_mut(), ctx)
}

/// A norm of the Hermitian matrix that one triangle of `A` stands for. It waits, and returns any deferred failure.
///
/// `A` is n by n, and its diagonal is taken as real.
pub fn lanhe<T: Scalar, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    a: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    views::read_back(ctx, |slot| views::norm(norm, Structure::Hermitian(uplo), a.as_tile(), slot, ctx))
}

/// [`lanhe`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub fn lanhe_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    a: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::norm(norm, Structure::Hermitian(uplo), a.as_tile(), result.as_tile_mut(), ctx)
}

/// A norm of a triangle or a trapezoid of `A`. It waits, and returns any deferred failure.
///
/// `A` is m by n.
pub fn lantr<T: Scalar, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    diag: Diag,
    a: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    views::read_back(ctx, |slot| views::norm(norm, Structure::Triangular(uplo, diag), a.as_tile(), slot, ctx))
}

/// [`lantr`] into a 1 by 1 `result` on the device, without a wait. That may be real, or of type `T`.
pub fn lantr_into<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    norm: Norm,
    uplo: Uplo,
    diag: Diag,
    a: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::norm(norm, Structure::Triangular(uplo, diag), a.as_tile(), result.as_tile_mut(), ctx)
}

/// `Σ aᵢᵢ`. It waits, and returns any deferred failure.
///
/// `A` is m by n.
pub fn trace<T: Scalar, B: Backend>(a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<T> {
    views::read_back(ctx, |slot| views::trace(a.as_tile(), slot, ctx))
}

/// [`trace`] into a 1 by 1 `result` on the device, without a wait.
pub fn trace_into<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::trace(a.as_tile(), result.as_tile_mut(), ctx)
}

/// The Frobenius inner product `Σ conj(aᵢⱼ)·bᵢⱼ`. It waits, and returns any deferred failure.
///
/// `A` and `B` are m by n.
pub fn inner<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T> {
    views::read_back(ctx, |slot| views::inner(a.as_tile(), b.as_tile(), slot, ctx))
}

/// [`inner`] into a 1 by 1 `result` on the device, without a wait.
pub fn inner_into<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    result: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::inner(a.as_tile(), b.as_tile(), result.as_tile_mut(), ctx)
}

/// `resultsⱼ ← aⱼᴴ·bⱼ` for each column.
///
/// `A` and `B` are m by n. `results` has n elements.
pub fn column_dots<T: Scalar, B: Backend>(
    a: &impl AsTile<T, B>,
    b: &impl AsTile<T, B>,
    results: &mut impl AsTileMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::column_dots(a.as_tile(), b.as_tile(), results.as_tile_mut(), ctx)
}

/// `resultsⱼ ← ‖aⱼ‖₂` for each column.
///
/// `A` is m by n. `results` has n elements, which may be real or of type `T`.
pub fn column_norms<T: Scalar, R: Scalar<Real = T::Real>, B: Backend>(
    a: &impl AsTile<T, B>,
    results: &mut impl AsTileMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    views::column_norms(a.as_tile(), results.as_tile_mut(), ctx)
}

/// Fails with `NotFinite`, as a factorization would, if a part of `A` holds NaN or an infinity.
pub fn check_finite<T: Scalar, B: Backend>(part: Part, a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::check_finite(part, a.as_tile(), ctx)
}

/// Fails with `Singular`, as a factorization would, at the first zero on the diagonal of `A`.
pub fn check_diagonal<T: Scalar, B: Backend>(a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    views::check_diagonal_as("check_diagonal", a.as_tile(), ctx)
}
