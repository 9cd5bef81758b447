//! Leaf kernels that keep a block of the result in vector registers.
//!
//! They work on *strips*: a few rows of a matrix, [`VECTORS`] vectors high, packed column after column. Packing
//! absorbs every layout, so one kernel serves each side, triangle and transposition.

mod cholesky;
mod scalars;
mod solve;
mod strip;

pub use cholesky::{cholesky, cholesky_scratch_len};
pub use scalars::Vectorized;
pub use solve::{pack_lower, packed_triangle_len, solve_packed};

/// The largest triangle that the leaves take. A strip of this width stays in the first-level cache.
pub const LEAF_ORDER: usize = 128;

/// The height of a strip in vectors. With `WIDTH` it makes twelve accumulators, which leaves four of AVX2's sixteen
/// registers for the operands.
const VECTORS: usize = 3;

/// The columns that are worked on at once.
const WIDTH: usize = 4;
