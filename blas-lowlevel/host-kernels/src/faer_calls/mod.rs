//! faer's routines. Those that take a number of threads fork into the current pool.

pub mod spectral;

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place};
use faer::linalg::matmul::matmul_with_conj;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place_with_conj, solve_unit_lower_triangular_in_place_with_conj,
};
use faer::{Accum, MatMut, Par};

use crate::simd::Vectorized;
use crate::{Factor, Region};

fn parallelism(threads: usize) -> Par {
    if threads > 1 { Par::rayon(threads) } else { Par::Seq }
}

pub fn product<T: Vectorized>(
    c: MatMut<'_, T>,
    region: Region,
    accum: Accum,
    a: Factor<'_, T>,
    b: Factor<'_, T>,
    alpha: T,
    threads: usize,
) {
    let (par, full) = (parallelism(threads), BlockStructure::Rectangular);
    if region == Region::Full {
        return matmul_with_conj(c, accum, a.0, a.1, b.0, b.1, alpha, par);
    }
    if const { T::PARTS > 1 } {
        panic!("faer's complex product strays across the diagonal");
    }
    let triangle =
        if region == Region::Lower { BlockStructure::TriangularLower } else { BlockStructure::TriangularUpper };
    triangular::matmul_with_conj(c, triangle, accum, a.0, full, a.1, b.0, full, b.1, alpha, par);
}

pub fn solve_lower<T: Vectorized>((l, conj): Factor<'_, T>, unit: bool, b: MatMut<'_, T>) {
    if unit {
        solve_unit_lower_triangular_in_place_with_conj(l, conj, b, Par::Seq);
    } else {
        solve_lower_triangular_in_place_with_conj(l, conj, b, Par::Seq);
    }
}

fn stack<T: Vectorized>(scratch: &mut [T]) -> &mut MemStack {
    // SAFETY: faer keeps only scalars and integers there, which leave every byte initialized.
    MemStack::new(unsafe { std::slice::from_raw_parts_mut(scratch.as_mut_ptr().cast(), size_of_val(scratch)) })
}

pub fn cholesky<T: Vectorized>(a: MatMut<'_, T>, scratch: &mut [T]) -> Result<(), usize> {
    cholesky_in_place(a, Default::default(), Par::Seq, stack(scratch), Default::default())
        .map(drop)
        .map_err(|LltError::NonPositivePivot { index }| index)
}
