//! Sequential host kernels: faer's, and a few SIMD leaves of our own.
//!
//! They are slow to compile, so they are instantiated here, once, in a crate that depends on no other part of
//! tileblas. Callers reach them through a table of function pointers.

mod faer_calls;
mod simd;

pub use faer;
use faer::{Accum, Conj, MatMut, MatRef};
use num_complex::{Complex32, Complex64};
pub use simd::{LEAF_ORDER, cholesky_scratch_len, packed_triangle_len};

/// A matrix that may be read conjugated.
pub type Factor<'a, T> = (MatRef<'a, T>, Conj);

/// The kernels for one scalar. Shapes must agree, or they panic.
#[allow(clippy::type_complexity)]
pub struct Kernels<T> {
    /// `c (+)= alpha·a·b`.
    pub product: fn(c: MatMut<'_, T>, Accum, a: Factor<'_, T>, b: Factor<'_, T>, alpha: T),
    /// The same, on the lower triangle of `c` alone.
    pub lower_product: fn(c: MatMut<'_, T>, Accum, a: Factor<'_, T>, b: Factor<'_, T>, alpha: T),
    /// `b ← l⁻¹·b` for a lower triangular `l`, whose diagonal is taken as ones if `unit`.
    pub solve_lower: fn(l: Factor<'_, T>, unit: bool, b: MatMut<'_, T>),
    /// faer's Cholesky factorization of the lower triangle. It overwrites the upper one too, needs `n` values of
    /// aligned scratch, and fails with the position of the pivot.
    pub faer_cholesky: fn(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize>,
    /// Packs a lower triangle of at most [`LEAF_ORDER`] into [`packed_triangle_len`] values.
    pub pack_lower: fn(l: Factor<'_, T>, unit: bool, packed: &mut [T]),
    /// `b ← alpha·l⁻¹·b` for a packed `l`.
    pub solve_packed: fn(packed: &[T], alpha: T, b: MatMut<'_, T>),
    /// The Cholesky factorization of a lower triangle of at most [`LEAF_ORDER`], with [`cholesky_scratch_len`]
    /// values of scratch. It fails with the position of a pivot that is not positive and finite.
    pub cholesky_leaf: fn(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize>,
}

impl<T: simd::Vectorized> Kernels<T> {
    const ALL: Self = Self {
        product: faer_calls::product,
        lower_product: faer_calls::lower_product,
        solve_lower: faer_calls::solve_lower,
        faer_cholesky: faer_calls::cholesky,
        pack_lower: simd::pack_lower,
        solve_packed: simd::solve_packed,
        cholesky_leaf: simd::cholesky,
    };
}

/// The kernels for `f32`.
pub static F32: Kernels<f32> = Kernels::ALL;
/// The kernels for `f64`.
pub static F64: Kernels<f64> = Kernels::ALL;
/// The kernels for complex `f32`.
pub static C32: Kernels<Complex32> = Kernels::ALL;
/// The kernels for complex `f64`.
pub static C64: Kernels<Complex64> = Kernels::ALL;
