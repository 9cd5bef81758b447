//! Leaf kernels that keep a block of the result in vector registers.
//!
//! They work on *strips*: a few rows of a matrix, [`VECTORS`] vectors high, packed column after column. Packing
//! absorbs every layout, so one kernel serves each side, triangle and transposition.

mod cholesky;
mod pack;
mod product;
mod scalars;
mod solve;
mod strip;
mod sweep;

pub use cholesky::{cholesky, cholesky_scratch_len};
pub use product::{BLOCK_HEIGHT_BYTES, STRIP_BYTES, pack_right, product, product_scratch_len};
pub use scalars::Vectorized;
pub use solve::{pack_lower, packed_triangle_len, solve_packed};
pub use sweep::{GROUP, Sweep, sweep};

/// The largest triangle that the leaves take. A strip of this width stays in the first-level cache.
pub const LEAF_ORDER: usize = 192;

/// The height of a strip in vectors. With `WIDTH` it makes twelve accumulators, and the operands take three more of
/// AVX2's sixteen registers. The compiler needs the last one: at three vectors by four columns it spills.
const VECTORS: usize = 2;

/// The columns that are worked on at once.
pub const WIDTH: usize = 6;

#[inline(always)]
fn prefetch<T>(_address: *const T) {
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
