//! faer's own interface, for the jobs that it can do.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::lu::partial_pivoting::factor as lu;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::linalg::{evd, svd};
use faer::{Accum, ColMut, Mat, MatMut, Par};
use tileblas::prelude::*;

use crate::case::{Operands, Peer};
use crate::peers::{Number, Peers};

/// An operand as faer takes it.
fn view<T: Scalar, B: Peers>(matrix: &Matrix<T, B>) -> impl Fn() -> MatMut<'static, T> + Copy + use<T, B> {
    let (first, (rows, cols), ld) = (B::address_of(matrix.as_tile()), matrix.shape(), matrix.as_tile().ld() as isize);
    // SAFETY: peers run on the host, while their case owns the operand and nothing else uses it.
    move || unsafe { MatMut::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(first), rows, cols, 1, ld) }
}

pub fn for_problem<T: Number, B: Peers>(name: &str, operands: &Operands<T, B>) -> Vec<Peer> {
    let peer = |(label, par)| Some(Peer::new(label, call(name, operands, par)?));
    [("faer", Par::rayon(0)), ("faer, 1 thread", Par::Seq)].into_iter().filter_map(peer).collect()
}

fn call<T: Number, B: Peers>(name: &str, operands: &Operands<T, B>, par: Par) -> Option<Box<dyn FnMut()>> {
    let [c, a, b] = [0, 1, 2].map(|index| view(&operands.matrices[index.min(operands.matrices.len() - 1)]));
    let (n, one, reals) = (operands.reals.rows(), T::from_f64(1.0), view(&operands.reals));
    let store = move |values: &Mat<T>| (0..n).for_each(|i| reals()[(i, 0)] = values[(i, 0)].re());
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    Some(match name {
        "gemm" | "gemv" => Box::new(move || matmul(c(), Accum::Replace, a(), b(), one, par)),
        "gemmt" => Box::new(move || triangular::matmul(c(), lower, Accum::Replace, a(), full, b(), full, one, par)),
        "syrk" => {
            Box::new(move || triangular::matmul(c(), lower, Accum::Replace, a(), full, a().transpose(), full, one, par))
        }
        "herk" => {
            Box::new(move || triangular::matmul(c(), lower, Accum::Replace, a(), full, a().adjoint(), full, one, par))
        }
        "trsm" => Box::new(move || solve_lower_triangular_in_place(a().as_ref(), c(), par)),
        "cholesky" | "cholesky-upper" | "potrf" => {
            let (is_upper, mut scratch) =
                (name == "cholesky-upper", MemBuffer::new(cholesky_in_place_scratch::<T>(n, par, Default::default())));
            Box::new(move || {
                let lower = if is_upper { c().transpose_mut() } else { c() };
                cholesky_in_place(lower, Default::default(), par, MemStack::new(&mut scratch), Default::default())
                    .unwrap();
            })
        }
        "potri" | "cholesky-inverse" => {
            let mut inverse = Mat::zeros(n, n);
            let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<T>(n, par));
            Box::new(move || {
                llt::inverse::inverse(inverse.as_mut(), c().as_ref(), par, MemStack::new(&mut scratch));
                c().copy_from_triangular_lower(&inverse);
            })
        }
        "cholesky-update" if par == Par::Seq => Box::new(move || {
            let mut weight = [one];
            llt::update::rank_r_update_clobber(c(), a(), ColMut::from_slice_mut(&mut weight).as_diagonal_mut())
                .unwrap();
        }),
        "lu" | "getrf" => {
            let (mut rows, mut inverse) = (vec![0usize; n], vec![0usize; n]);
            let mut scratch = MemBuffer::new(lu::lu_in_place_scratch::<usize, T>(n, n, par, Default::default()));
            Box::new(move || {
                _ = lu::lu_in_place(c(), &mut rows, &mut inverse, par, MemStack::new(&mut scratch), Default::default())
            })
        }
        "qr" | "qr-tall" => {
            let (m, block) = (operands.rows, qr::recommended_block_size::<T>(operands.rows, n));
            let mut blocks = Mat::zeros(block, n);
            let mut scratch = MemBuffer::new(qr::qr_in_place_scratch::<T>(m, n, block, par, Default::default()));
            Box::new(move || {
                _ = qr::qr_in_place(c(), blocks.as_mut(), par, MemStack::new(&mut scratch), Default::default())
            })
        }
        "heevd" | "eig" => {
            let (mut values, mut vectors) = (Mat::zeros(n, 1), Mat::zeros(n, n));
            let mut scratch = MemBuffer::new(evd::self_adjoint_evd_scratch::<T>(
                n,
                evd::ComputeEigenvectors::Yes,
                par,
                Default::default(),
            ));
            Box::new(move || {
                (0..n).for_each(|i| c()[(i, i)] = T::from_real(c()[(i, i)].re()));
                let (diagonal, stack) = (values.col_mut(0).as_diagonal_mut(), MemStack::new(&mut scratch));
                evd::self_adjoint_evd(c().as_ref(), diagonal, Some(vectors.as_mut()), par, stack, Default::default())
                    .unwrap();
                store(&values);
            })
        }
        "gesvd" | "svd-values" => {
            let (mut values, none) = (Mat::zeros(n, 1), svd::ComputeSvdVectors::No);
            let mut scratch = MemBuffer::new(svd::svd_scratch::<T>(n, n, none, none, par, Default::default()));
            Box::new(move || {
                let (diagonal, stack) = (values.col_mut(0).as_diagonal_mut(), MemStack::new(&mut scratch));
                svd::svd(c().as_ref(), diagonal, None, None, par, stack, Default::default()).unwrap();
                store(&values);
            })
        }
        _ => return None,
    })
}
