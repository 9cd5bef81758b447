//! Leaf kernels that keep a block of the result in vector registers.
//!
//! They work on *strips*: a few rows of a matrix, [`VECTORS`] vectors high, packed column after column. Packing
//! absorbs every layout, so one kernel serves each side, triangle and transposition.

pub mod batch;
mod cholesky;
mod lu;
mod pack;
mod product;
mod qr;
mod reflect;
mod scalars;
mod strip;
mod sweep;
mod triangular;

pub use cholesky::{cholesky, cholesky_scratch_len};
pub use lu::{lu, lu_scratch_len, swap_in_columns};
pub use product::{BLOCK_HEIGHT_BYTES, STRIP_BYTES, pack_right, product, product_scratch_len};
pub use qr::{qr, qr_scratch_len};
pub use reflect::{Pass, Reflectors, pack_reflectors, packed_reflectors_len, reflect, reflect_scratch_len};
pub use scalars::Vectorized;
pub use sweep::{GROUP, Sweep, sweep};
pub use triangular::{Action, Sides, apply_lower, pack_lower, packed_triangle_len, triangle_scratch_len};

/// The order of a leaf of the factorizations. A strip of this width stays in the first-level cache.
pub const LEAF_ORDER: usize = 192;

/// The height of a strip in vectors. With `WIDTH` it makes twelve accumulators, and the operands take three more of
/// AVX2's sixteen registers. The compiler needs the last one: at three vectors by four columns it spills.
const VECTORS: usize = 2;

/// The most rows in a strip, with vectors of sixteen values.
const TALLEST: usize = 16 * VECTORS;

/// The columns that are worked on at once.
pub const WIDTH: usize = 6;

/// Asks for the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: a prefetch reads nothing that the program can see, at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

/// Runs `body`, compiled for the widest vectors that the processor has. That takes `#[inline(always)]` on the closure.
#[inline]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}
