//! Seeded test matrices. An element depends only on the seed and its place, so every backend gets the same matrix.

use tileblas_lowlevel::collected;

use crate::prelude::*;
use crate::sparse::{BlockRows, HostSparse, Locality};

/// SplitMix64's output function.
fn mix(state: u64) -> u64 {
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

/// The element in row `i` and column `j` of [`general`].
pub fn element<T: Scalar>(seed: u64, i: usize, j: usize) -> T {
    let uniform = |bits: u64| (bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0;
    let bits = mix(mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add((i as u64) << 32).wrapping_add(j as u64));
    T::from_c64(c64::new(uniform(bits), uniform(mix(bits))))
}

/// A matrix whose real and imaginary parts are uniform in [−1, 1].
pub fn general<T: Scalar, B: Backend>(
    rows: usize,
    cols: usize,
    seed: u64,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    Matrix::from_fn(rows, cols, |i, j| element(seed, i, j), ctx)
}

/// A Hermitian matrix that a dominant diagonal makes positive definite and well conditioned. Both triangles are set.
pub fn positive_definite<T: Scalar, B: Backend>(
    n: usize,
    seed: u64,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let entry = |i: usize, j: usize| match i.cmp(&j) {
        std::cmp::Ordering::Greater => element(seed, i, j),
        std::cmp::Ordering::Less => element::<T>(seed, j, i).conj(),
        std::cmp::Ordering::Equal => T::from_f64(1.5 * n as f64 + element::<f64>(seed, i, i)),
    };
    Matrix::from_fn(n, n, entry, ctx)
}

/// A sparse matrix with up to `per_row` blocks in each of its rows of blocks: side by side from the diagonal on, or anywhere.
pub fn sparse<T: Scalar>(
    shape: (usize, usize),
    block: usize,
    per_row: usize,
    locality: Locality,
    seed: u64,
) -> Result<HostSparse<T>> {
    let (rows, cols) = BlockRows::grid(shape, block)?;
    let per_row = per_row.min(cols);
    let column = |place: usize| match (locality, place / per_row, place % per_row) {
        (Locality::Local, i, k) => (i + k) % cols,
        (Locality::Scattered, i, k) => ((element::<f64>(!seed, i, k) + 1.0) / 2.0 * cols as f64) as usize % cols,
    };
    let (starts, columns) =
        (collected((0..rows + 1).map(|i| i * per_row))?, collected((0..rows * per_row).map(column))?);
    let values = collected((0..columns.len() * block * block).map(|place| element(seed, 0, place)))?;
    HostSparse::from_parts(BlockRows { shape, block, starts, columns }, values)
}
