//! Loops over contiguous vectors. Sums are kept in a fixed number of lanes, so that they vectorize and still repeat
//! bit for bit.

use tileblas_host_kernels::vectorized;

use crate::prelude::*;

const LANES: usize = 16;

/// Combines a power of two of lanes as a tree, whose levels are vector operations too.
#[inline(always)]
fn across_lanes<S: Copy, const N: usize>(mut lanes: [S; N], combine: impl Fn(S, S) -> S) -> S {
    for level in 1..=N.ilog2() {
        for lane in 0..N >> level {
            lanes[lane] = combine(lanes[lane], lanes[lane + (N >> level)]);
        }
    }
    lanes[0]
}

/// `Σ term(xᵢ, yᵢ)`
#[inline(always)]
fn sum<T: Copy, S: Scalar>(x: &[T], y: &[T], term: impl Fn(T, T) -> S) -> S {
    let ((x_chunks, x_rest), (y_chunks, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    vectorized(
        #[inline(always)]
        || {
            let mut sums = [S::zero(); LANES];
            for (x, y) in x_chunks.iter().zip(y_chunks) {
                for lane in 0..LANES {
                    sums[lane] += term(x[lane], y[lane]);
                }
            }
            x_rest.iter().zip(y_rest).fold(across_lanes(sums, |a, b| a + b), |sum, (&x, &y)| sum + term(x, y))
        },
    )
}

fn real_parts<T: Scalar>(x: &[T]) -> &[T::Real] {
    bytemuck::cast_slice(x)
}

pub fn dot<T: Scalar>(symmetry: Symmetry, x: &[T], y: &[T]) -> T {
    if T::IS_COMPLEX && symmetry == Symmetry::Hermitian {
        sum(x, y, |x, y| x.conj() * y)
    } else {
        sum(x, y, |x, y| x * y)
    }
}

pub fn sum_of_parts<T: Scalar>(x: &[T]) -> T::Real {
    sum(real_parts(x), real_parts(x), |part, _| part.abs())
}

pub fn sum_of_moduli<T: Scalar>(x: &[T]) -> T::Real {
    sum(x, x, |value, _| value.abs())
}

pub fn is_finite<T: Scalar>(x: &[T]) -> bool {
    // Zero times anything finite is zero, and times anything else NaN.
    sum(real_parts(x), real_parts(x), |part, _| part * T::Real::zero()).is_zero()
}

/// The larger of two sizes, or NaN if either is.
#[inline(always)]
#[allow(clippy::eq_op, reason = "this finds NaN")]
pub fn larger<R: RealScalar>(a: R, b: R) -> R {
    if b > a || b != b { b } else { a }
}

#[inline(always)]
pub fn largest<T: Scalar>(x: &[T], size: impl Fn(T) -> T::Real) -> T::Real {
    largest_by(x, size, larger)
}

#[inline(always)]
fn largest_by<T: Scalar>(
    x: &[T],
    size: impl Fn(T) -> T::Real,
    larger: impl Fn(T::Real, T::Real) -> T::Real + Copy,
) -> T::Real {
    let (chunks, rest) = x.as_chunks::<LANES>();
    vectorized(
        #[inline(always)]
        || {
            let mut most = [T::Real::zero(); LANES];
            for chunk in chunks {
                for lane in 0..LANES {
                    most[lane] = larger(most[lane], size(chunk[lane]));
                }
            }
            rest.iter().map(|&value| size(value)).fold(across_lanes(most, larger), larger)
        },
    )
}

/// The first place of the largest `|re| + |im|`, or some place if there is a NaN.
pub fn place_of_largest<T: Scalar>(x: &[T]) -> usize {
    let size = |value: T| if T::IS_COMPLEX { value.re().abs() + value.im().abs() } else { value.abs() };
    // The largest of each run is found with vectors, and only the winning run is searched.
    const RUN: usize = 8 * LANES;
    let runs = x.chunks(RUN).map(|run| largest_by(run, size, |a, b| if b > a { b } else { a })).enumerate();
    let (run, most) = runs.fold((0, T::Real::zero()), |best, run| if run.1 > best.1 { run } else { best });
    run * RUN + x[run * RUN..].iter().take(RUN).position(|&value| size(value) == most).unwrap_or(0)
}

pub fn norm<T: Scalar>(x: &[T]) -> T::Real {
    let x = real_parts(x);
    let squares = sum(x, x, |part, _| part * part);
    // Above this, the squares that underflowed cannot matter.
    let least_safe = T::Real::MIN_POSITIVE / (T::epsilon() * T::epsilon());
    if squares.is_finite() && squares > least_safe {
        return squares.sqrt();
    }
    match largest(x, Scalar::abs) {
        most if most.is_zero() || !most.is_finite() => most,
        most => most * sum(x, x, |part, _| (part / most).abs2()).sqrt(),
    }
}

/// Calls `change` on each pair of elements.
#[inline(always)]
pub fn zip_with<S: Copy, T>(x: &[S], y: &mut [T], change: impl Fn(S, &mut T)) {
    vectorized(
        #[inline(always)]
        || x.iter().zip(y).for_each(|(&x, y)| change(x, y)),
    );
}

#[inline(always)]
pub fn map<T: Copy>(x: &mut [T], change: impl Fn(T) -> T) {
    vectorized(
        #[inline(always)]
        || x.iter_mut().for_each(|value| *value = change(*value)),
    );
}

pub fn rotate<T: Scalar>(x: &mut [T], y: &mut [T], c: T::Real, s: T) {
    vectorized(
        #[inline(always)]
        || {
            x.iter_mut().zip(y).for_each(|(x, y)| (*x, *y) = (x.mul_real(c) + s * *y, y.mul_real(c) - s.conj() * *x));
        },
    );
}

/// `a/b`, which for complex numbers does not square `b` out of range.
#[inline(always)]
pub fn quotient<T: Scalar>(a: T, b: T) -> T {
    let divided = |value: T, by: T::Real| T::from_parts(value.re() / by, value.im() / by);
    if b.im().is_zero() {
        return divided(a, b.re());
    }
    let scale = larger(b.re().abs(), b.im().abs());
    let unit = divided(b, scale);
    divided(divided(a, scale) * unit.conj(), unit.abs2())
}
