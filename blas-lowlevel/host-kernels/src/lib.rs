//! Host kernels: faer's, and a few SIMD leaves of our own.
//!
//! They are slow to compile, so they are instantiated here, once, in a crate that depends on no other part of
//! tileblas. Callers reach them through a table of function pointers.

mod faer_calls;
mod region;
mod simd;

pub use faer;
use faer::{Accum, Conj, MatMut, MatRef};
use num_complex::{Complex32, Complex64};
pub use region::{Region, Target};
pub use simd::batch::{BATCH_ORDER, Items, batch_scratch_len};
pub use simd::{
    Action, BLOCK_HEIGHT_BYTES, GROUP, LEAF_ORDER, Pass, Reflectors, STRIP_BYTES, Sides, Sweep, WIDTH,
    cholesky_scratch_len, lu_scratch_len, packed_reflectors_len, packed_triangle_len, prefetch, qr_scratch_len,
    reflect_scratch_len, swap_in_columns, triangle_scratch_len, vectorized,
};

/// A matrix that may be read conjugated.
pub type Factor<'a, T> = (MatRef<'a, T>, Conj);

/// The kernels for one scalar. Shapes must agree, or they panic.
#[allow(clippy::type_complexity)]
pub struct Kernels<T> {
    /// faer's `c (+)= alpha·a·b`, on all of `c` or, for real data, on a triangle.
    pub faer_product: fn(c: MatMut<'_, T>, Region, Accum, a: Factor<'_, T>, b: Factor<'_, T>, alpha: T, threads: usize),
    /// Packs `alpha·b`, which is k by n, as panels of [`WIDTH`] columns: `k·WIDTH` values for each.
    pub pack_right: fn(b: Factor<'_, T>, alpha: T, packed: &mut [T]),
    /// Our own product of `a` and a packed `b`. It is fastest if a column of `a` has up to [`BLOCK_HEIGHT_BYTES`], in
    /// multiples of [`STRIP_BYTES`].
    pub product: fn(c: Target<'_, T>, a: Factor<'_, T>, packed_b: &[T], scratch: &mut [T]),
    /// The values of scratch that it needs if `a` is `m` by `k`: a multiple of [`STRIP_BYTES`].
    pub product_scratch_len: fn(m: usize, k: usize) -> usize,
    /// `b ← l⁻¹·b` for a lower triangular `l`, whose diagonal is taken as ones if `unit`.
    pub solve_lower: fn(l: Factor<'_, T>, unit: bool, b: MatMut<'_, T>),
    /// faer's Cholesky factorization of the lower triangle. It overwrites the upper one too, needs `n` values of
    /// aligned scratch, and fails with the position of the pivot.
    pub faer_cholesky: fn(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize>,
    /// faer's eigenvalues and eigenvectors of a lower triangle. It returns whether it converged.
    pub eigen: fn(a: MatRef<'_, T>, values: &mut [T], Option<MatMut<'_, T>>, threads: usize, scratch: &mut [T]) -> bool,
    /// The values of scratch that it needs.
    pub eigen_scratch_len: fn(n: usize, with_vectors: bool, threads: usize) -> usize,
    /// faer's singular values, `U` and `V`. It returns whether it converged.
    pub svd: fn(a: MatRef<'_, T>, values: &mut [T], [Option<MatMut<'_, T>>; 2], threads: usize, &mut [T]) -> bool,
    /// The values of scratch that it needs, given the columns of `U` and of `V`.
    pub svd_scratch_len: fn(shape: (usize, usize), columns: [Option<usize>; 2], threads: usize) -> usize,
    /// Makes a pass over some columns, and returns the dots that were asked for.
    pub sweep: fn(Sweep<'_, T>) -> [T; GROUP],
    /// Packs the rows of a lower triangle from `first` on, a multiple of [`WIDTH`]. They take the difference of two
    /// [`packed_triangle_len`]s.
    pub pack_lower: fn(l: Factor<'_, T>, first: usize, unit: bool, Action, packed: &mut [T]),
    /// Multiplies or divides `b` by a triangle that was packed for that, with [`triangle_scratch_len`] values of scratch.
    pub apply_lower: fn(packed: &[T], Action, Sides<'_, T>, b: MatMut<'_, T>, scratch: &mut [T]),
    /// The Cholesky factorization of a lower triangle of at most [`LEAF_ORDER`], with [`cholesky_scratch_len`]
    /// values of scratch. It fails with the position of a pivot that is not positive and finite.
    pub cholesky_leaf: fn(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize>,
    /// The LU factorization of a column-major matrix that is not wide, with [`lu_scratch_len`] values of scratch. Pivots
    /// count from zero.
    pub lu_leaf: fn(a: MatMut<'_, T>, pivots: &mut [i32], scratch: &mut [T]),
    /// The QR factorization of a matrix that is not wide, with [`qr_scratch_len`] values of scratch. `dots` gets the part
    /// of `Vᴴ·V` over the diagonal. If a norm is zero or near the ends of the range, it returns `false`, and has written
    /// only to `dots`.
    pub qr_leaf: fn(a: MatMut<'_, T>, taus: &mut [T], dots: Option<MatMut<'_, T>>, scratch: &mut [T]) -> bool,
    /// Packs the reflectors under the diagonal of `v` into [`packed_reflectors_len`] values.
    pub pack_reflectors: fn(v: Factor<'_, T>, Pass, packed: &mut [T]),
    /// Cholesky factorizations of lower triangles. This and the next two take orders up to [`BATCH_ORDER`], with
    /// [`batch_scratch_len`] values of scratch. A status is zero, or the place of the first bad pivot, counted from 1.
    pub cholesky_batch: fn(a: Items<MatMut<'_, T>>, statuses: &mut [i32], scratch: &mut [T]),
    /// LU factorizations of column-major squares, with a column of pivots for each, counted from 1. A factor that is not
    /// finite has the status −1.
    pub lu_batch: fn(a: Items<MatMut<'_, T>>, pivots: MatMut<'_, i32>, statuses: &mut [i32], scratch: &mut [T]),
    /// `b ← alpha·l⁻¹·b` for lower triangles.
    pub solve_batch:
        fn(l: (Items<MatRef<'_, T>>, Conj), unit: bool, alpha: T, b: Items<MatMut<'_, T>>, scratch: &mut [T]),
    /// Applies packed reflectors to the columns of `c`, with [`reflect_scratch_len`] values of scratch.
    pub reflect: fn(Reflectors<'_, T>, c: MatMut<'_, T>, scratch: &mut [T]),
}

impl<T: simd::Vectorized> Kernels<T> {
    const ALL: Self = Self {
        faer_product: faer_calls::product,
        pack_right: simd::pack_right,
        product: simd::product,
        product_scratch_len: simd::product_scratch_len::<T>,
        solve_lower: faer_calls::solve_lower,
        faer_cholesky: faer_calls::cholesky,
        eigen: faer_calls::spectral::eigen,
        eigen_scratch_len: faer_calls::spectral::eigen_scratch_len::<T>,
        svd: faer_calls::spectral::svd,
        svd_scratch_len: faer_calls::spectral::svd_scratch_len::<T>,
        sweep: simd::sweep,
        pack_lower: simd::pack_lower,
        apply_lower: simd::apply_lower,
        cholesky_leaf: simd::cholesky,
        lu_leaf: simd::lu,
        qr_leaf: simd::qr,
        pack_reflectors: simd::pack_reflectors,
        cholesky_batch: simd::batch::cholesky,
        lu_batch: simd::batch::lu,
        solve_batch: simd::batch::solve,
        reflect: simd::reflect,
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
