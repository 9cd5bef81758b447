//! The calls that share a tuned choice.

use tileblas_handles::DType;

use crate::Locality;
use crate::prelude::*;

/// A routine, its scalar, its triangle and side, its sparse pattern's kind, and each of its sizes to the nearest power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SizeClass {
    pub(super) routine: Routine,
    pub(super) dtype: DType,
    pub(super) uplo: Option<Uplo>,
    pub(super) side: Option<Side>,
    pub(super) locality: Option<Locality>,
    pub(super) block: usize,
    /// The rows, the columns and the depth.
    pub(super) sizes: [usize; 3],
}

impl SizeClass {
    /// The class of a call.
    #[inline]
    pub fn of(call: &Call) -> Self {
        let &Call { routine, dtype, shape: (rows, cols), depth, uplo, side, locality, block } = call;
        Self { routine, dtype, uplo, side, locality, block, sizes: [rows, cols, depth].map(nearest_power) }
    }
}

/// By ratio, so that 1024 stands for 725 to 1448. Zero stays zero.
#[inline]
pub(super) fn nearest_power(size: usize) -> usize {
    let doubled_exponent = (size as u128).pow(2).checked_ilog2();
    doubled_exponent.map_or(0, |doubled| 1 << doubled.div_ceil(2).min(usize::BITS - 1))
}
