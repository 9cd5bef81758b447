//! faer's eigenvalue and singular value decompositions.

use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::{ColMut, MatMut, MatRef};

use super::{parallelism, stack};
use crate::simd::Vectorized;

pub fn eigen_scratch_len<T: Vectorized>(n: usize, with_vectors: bool, threads: usize) -> usize {
    let vectors = if with_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let bytes =
        self_adjoint_evd_scratch::<T>(n, vectors, parallelism(threads), Default::default()).unaligned_bytes_required();
    bytes.div_ceil(size_of::<T>())
}

pub fn eigen<T: Vectorized>(
    a: MatRef<'_, T>,
    values: &mut [T],
    vectors: Option<MatMut<'_, T>>,
    threads: usize,
    scratch: &mut [T],
) -> bool {
    let values = ColMut::from_slice_mut(values).as_diagonal_mut();
    self_adjoint_evd(a, values, vectors, parallelism(threads), stack(scratch), Default::default()).is_ok()
}

pub fn svd_scratch_len<T: Vectorized>((m, n): (usize, usize), columns: [Option<usize>; 2], threads: usize) -> usize {
    let [u, v] = columns.map(|columns| match columns {
        None => ComputeSvdVectors::No,
        Some(columns) if columns == m.min(n) => ComputeSvdVectors::Thin,
        Some(_) => ComputeSvdVectors::Full,
    });
    svd::svd_scratch::<T>(m, n, u, v, parallelism(threads), Default::default())
        .unaligned_bytes_required()
        .div_ceil(size_of::<T>())
}

pub fn svd<T: Vectorized>(
    a: MatRef<'_, T>,
    values: &mut [T],
    [u, v]: [Option<MatMut<'_, T>>; 2],
    threads: usize,
    scratch: &mut [T],
) -> bool {
    let values = ColMut::from_slice_mut(values).as_diagonal_mut();
    svd::svd(a, values, u, v, parallelism(threads), stack(scratch), Default::default()).is_ok()
}
