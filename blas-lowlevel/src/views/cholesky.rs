//! The Cholesky factorization, and the inverses of triangles.

use super::{check_diagonal_as, make_diagonal_real};
use crate::choice::dispatch;
use crate::prelude::*;

fn call<T: Scalar>(routine: Routine, uplo: Uplo, n: usize) -> Call {
    Call::new::<T>(routine, (n, n)).depth(n).uplo(uplo)
}

/// The Cholesky factorization `A = L·Lᴴ` or `A = Uᴴ·U`, in place.
pub fn potrf<T: Scalar, B: Backend>(uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::Potrf.square("a", &a)?];
    dispatch(call::<T>(Routine::Potrf, uplo, a.rows()), &operands, ctx, |provider| {
        provider.potrf(uplo, a.reborrow(), ctx)
    })
}

/// `B ← A⁻¹·B`, from the Cholesky factor of `A`.
pub fn potrs<T: Scalar, B: Backend>(
    uplo: Uplo,
    a: View<T, B>,
    mut b: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let routine = Routine::Potrs;
    let operands = [routine.square("a", &a)?, routine.shaped("b", &b, (a.rows(), b.cols()))?];
    dispatch(Call::new::<T>(routine, b.shape()).depth(a.rows()).uplo(uplo), &operands, ctx, |provider| {
        provider.potrs(uplo, a, b.reborrow(), ctx)
    })
}

/// One triangle of `A⁻¹`, over the Cholesky factor of `A`.
pub fn potri<T: Scalar, B: Backend>(uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::Potri.square("a", &a)?];
    ctx.as_one_routine(|ctx| {
        make_diagonal_real(a.reborrow(), ctx)?;
        check_diagonal_as(Routine::Potri.name(), a.as_view(), ctx)?;
        dispatch(call::<T>(Routine::Potri, uplo, a.rows()), &operands, ctx, |provider| {
            provider.potri(uplo, a.reborrow(), ctx)
        })?;
        make_diagonal_real(a, ctx)
    })
}

/// The inverse of a triangle, in place.
pub fn trtri<T: Scalar, B: Backend>(uplo: Uplo, diag: Diag, a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    Routine::Trtri.square("a", &a)?;
    ctx.as_one_routine(|ctx| {
        if diag == Diag::NonUnit {
            check_diagonal_as(Routine::Trtri.name(), a.as_view(), ctx)?;
        }
        trtri_unchecked(uplo, diag, a, ctx)
    })
}

/// For a square whose diagonal has been looked at.
pub(crate) fn trtri_unchecked<T: Scalar, B: Backend>(
    uplo: Uplo,
    diag: Diag,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    dispatch(call::<T>(Routine::Trtri, uplo, a.rows()), &[a.operand("a")], ctx, |provider| {
        provider.trtri(uplo, diag, a.reborrow(), ctx)
    })
}

/// One triangle of `Lᴴ·L` or `U·Uᴴ`, in place.
pub fn lauum<T: Scalar, B: Backend>(uplo: Uplo, mut a: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let operands = [Routine::Lauum.square("a", &a)?];
    // LAPACK ignores the imaginary parts of the diagonal in some of its steps, and not in others.
    make_diagonal_real(a.reborrow(), ctx)?;
    dispatch(call::<T>(Routine::Lauum, uplo, a.rows()), &operands, ctx, |provider| {
        provider.lauum(uplo, a.reborrow(), ctx)
    })?;
    make_diagonal_real(a, ctx)
}
