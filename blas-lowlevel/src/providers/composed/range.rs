//! Keeping values in the range of their type, and finding those that have left it.

use super::halve;
use super::triangular::explicit;
use super::vectors::with_constant;
use crate::prelude::*;
use crate::views;

/// A power of two near `size`, of which the reciprocal is a normal number too.
pub fn power_near<T: Scalar>(size: f64) -> T::Real {
    let limit = -T::Real::MIN_POSITIVE.to_f64().log2();
    T::Real::from_f64(if size == 0.0 || size.is_nan() { 1.0 } else { size.log2().round().clamp(-limit, limit).exp2() })
}

/// Whether sums of squares of numbers of this size neither overflow nor lose digits.
#[cfg(feature = "rocm")]
pub fn is_moderate<T: Scalar>(size: f64) -> bool {
    let least = T::Real::MIN_POSITIVE.to_f64().sqrt() / T::epsilon().to_f64();
    size == 0.0 || (least..=least.recip()).contains(&size)
}

/// Scales `a` by a power of two so that its largest entry is near 1. It waits, and returns the way back.
pub fn normalize<T: Scalar, B: Backend>(
    structure: Structure,
    a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<T::Real> {
    let find =
        |ctx: &_| views::read_back::<T::Real, B>(ctx, |slot| views::norm(Norm::Max, structure, a.as_view(), slot, ctx));
    let largest = ctx.deferred(find)?.to_f64();
    let scale = power_near::<T>(largest);
    let part = if let Structure::Hermitian(uplo) = structure { uplo.into() } else { Part::Full };
    views::lascl(part, T::from_real(T::Real::one() / scale), a, ctx)?;
    Ok(scale)
}

/// Prepares a Hermitian matrix for a library whose reflectors come from plain sums of squares, and are not unitary once
/// those underflow. It may write both triangles. It waits, and returns two factors that take the eigenvalues back.
///
/// The matrix is made as large as is safe. Adding and subtracting `ε` then rounds entries under `ε²` to zero.
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub fn guard_reflectors<T: Scalar, B: Backend>(
    uplo: Uplo,
    mut a: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<[T::Real; 2]> {
    let (scale, size) = (
        normalize(Structure::Hermitian(uplo), a.reborrow(), ctx)?,
        power_near::<T>(T::Real::MIN_POSITIVE.to_f64().powf(-0.3)),
    );
    views::lascl(Part::Full, T::from_real(size), a.reborrow(), ctx)?;
    let shift = T::from_parts(size * T::epsilon(), size * T::epsilon());
    with_constant(T::one(), a.rows(), ctx, |ones| {
        [shift, -shift]
            .into_iter()
            .try_for_each(|shift| views::ger(Symmetry::Symmetric, shift, ones, ones, a.reborrow(), ctx))
    })?;
    Ok([T::Real::one() / size, scale])
}

/// Undoes [`guard_reflectors`] on the eigenvalues. The product of the two factors could leave the range.
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub fn scale_back<R: Scalar, B: Backend>(
    scales: [R; 2],
    mut values: ViewMut<R, B>,
    ctx: &ExecutionContext<B>,
) -> Attempt {
    Ok(scales.into_iter().try_for_each(|scale| views::lascl(Part::Full, scale, values.reborrow(), ctx))?)
}

/// A column's weighted sum is finite exactly if the column is, given weights that are too small to overflow it.
pub fn check_finite<T: Scalar, B: Backend>(
    routine: &'static str,
    part: Part,
    a: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    if a.is_empty() {
        return Ok(());
    }
    let order = a.rows().min(a.cols());
    let uplo = match part {
        Part::Full => return check_rectangle(routine, a, ctx),
        Part::Lower => Uplo::Lower,
        Part::Upper => Uplo::Upper,
    };
    let Some(k) = halve::<B>(Routine::CheckFinite, order).or((a.rows() != a.cols()).then_some(order)) else {
        return ctx.workspace(order, order, |mut full| {
            explicit(uplo, Diag::NonUnit, a, full.reborrow(), ctx)?;
            check_rectangle(routine, full.as_view(), ctx)
        });
    };
    let mut blocks = uplo.split(a, k).into_iter().zip([part, Part::Full, part]);
    blocks.try_for_each(|(block, part)| check_finite(routine, part, block, ctx))
}

fn check_rectangle<T: Scalar, B: Backend>(
    routine: &'static str,
    a: View<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let weight = T::from_f64(0.25 / a.rows().next_power_of_two() as f64);
    ctx.workspace(1, a.cols(), |mut sums| {
        with_constant(weight, a.rows(), ctx, |weights| {
            views::gemv(Op::Trans, T::one(), a, weights, T::zero(), sums.reborrow(), ctx)
        })?;
        views::inspect(sums.as_view(), routine, 0, ctx, |status, routine, _| {
            let mut sums = status.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
            if sums.all(T::is_finite) { Ok(()) } else { Err(Error::NotFinite { routine }) }
        })
    })
}
