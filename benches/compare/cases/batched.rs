//! Batches, whose items are the columns of the first matrix. The peers are loops, on one thread and on all.

use std::ffi::c_int;
use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::lu::partial_pivoting::factor as lu;
use faer::{MatMut, Par};
use rayon::prelude::*;
use tileblas::prelude::*;
use tileblas::{BatchMut, BatchView, random};

use crate::case::{Operands, Peer};
use crate::peers::{Number, Peers, openblas};

/// Well-conditioned items. Unless they are to be definite, each has its rows in an order of its own.
pub fn items<T: Scalar, B: Backend>(
    n: usize,
    count: usize,
    is_definite: bool,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let (mut rows, mut generator) = (Vec::from_iter(0..n), fastrand::Rng::with_seed(1));
    let entry = |place: usize, item: usize| {
        if place == 0 && !is_definite {
            generator.shuffle(&mut rows);
        }
        match (rows[place % n], place / n) {
            (i, j) if i == j => T::from_f64(2.0 * n as f64),
            (i, j) if i > j => random::element(item as u64, i, j),
            (i, j) => random::element::<T>(item as u64, j, i).conj(),
        }
    };
    Matrix::from_fn(n * n, count, entry, ctx)
}

pub fn view<'a, T: Scalar, B: Backend>(storage: &'a mut Matrix<T, B>) -> Result<BatchMut<'a, T, B>> {
    let n = storage.rows().isqrt();
    BatchView::new(storage.as_tile_mut(), (n, n), n)
}

/// Items of one column.
pub fn sides<'a, T: Scalar, B: Backend>(storage: &'a mut Matrix<T, B>) -> Result<BatchMut<'a, T, B>> {
    let n = storage.rows();
    BatchView::new(storage.as_tile_mut(), (n, 1), n)
}

/// The time that it takes just to move this many bytes: half of them read, and the same written.
pub fn streaming_seconds<B: Backend>(bytes: f64, ctx: &ExecutionContext<B>) -> Result<f64> {
    let mut same_size = Matrix::<f64, B>::zeros((bytes as usize / 16).div_ceil(64), 64, ctx)?;
    tile::laset(Part::Full, 1.0, 1.0, &mut same_size, ctx)?;
    crate::measure::shortest(|| tile::lascl(Part::Full, -1.0, &mut same_size, ctx), ctx)
}

/// A loop over the items on this many threads, which each get `state` and the places of their share.
fn looped<S: Send + 'static>(
    (name, threads): (&str, usize),
    count: usize,
    state: impl Fn(usize) -> S,
    factor: impl Fn(usize, usize, &mut S) + Sync + 'static,
) -> Peer {
    let len = count.div_ceil(if threads > 1 { 16 * threads } else { 1 }).max(1);
    let mut shares: Vec<_> = (0..count).step_by(len).map(|first| (first..count.min(first + len), state(len))).collect();
    Peer::new(format!("{name}, {threads}-thread loop"), move || {
        let run = |(places, state): &mut (Range<usize>, S)| {
            places.clone().enumerate().for_each(|(own, place)| factor(place, own, state))
        };
        if threads > 1 { shares.par_iter_mut().for_each(run) } else { shares.iter_mut().for_each(run) }
    })
}

/// Like ours, the loops keep every item's pivots.
pub fn peers<T: Number, B: Peers>(is_definite: bool, operands: &Operands<T, B>) -> Vec<Peer> {
    let storage = operands.matrices[0].as_tile();
    let (first, stride, count, n) = (B::address_of(storage), storage.ld(), storage.cols(), storage.rows().isqrt());
    let item = move |place: usize| std::ptr::with_exposed_provenance_mut::<T>(first).wrapping_add(place * stride);
    let with_faer =
        |threads| {
            let need = llt::cholesky_in_place_scratch::<T>(n, Par::Seq, Default::default())
                .or(lu::lu_in_place_scratch::<u32, T>(n, n, Par::Seq, Default::default()));
            let state = |len: usize| (MemBuffer::new(need), vec![0u32; n * len], vec![0u32; n + 64]);
            looped(("faer", threads), count, state, move |place, own, (scratch, rows, inverse)| {
                // SAFETY: the case owns the items, and each goes to one thread.
                let (a, stack) =
                    (unsafe { MatMut::from_raw_parts_mut(item(place), n, n, 1, n as isize) }, MemStack::new(scratch));
                match is_definite {
                    true => {
                        _ = llt::cholesky_in_place(a, Default::default(), Par::Seq, stack, Default::default()).unwrap()
                    }
                    false => {
                        _ = lu::lu_in_place(
                            a,
                            &mut rows[own * n..][..n],
                            &mut inverse[..n],
                            Par::Seq,
                            stack,
                            Default::default(),
                        )
                    }
                }
            })
        };
    type Potrf<T> = unsafe extern "C" fn(&u8, &c_int, *mut T, &c_int, &mut c_int, usize);
    type Getrf<T> = unsafe extern "C" fn(&c_int, &c_int, *mut T, &c_int, *mut c_int, &mut c_int);
    let letter = ['s', 'd', 'c', 'z'][T::DTYPE as usize];
    // SAFETY: these are the functions' types.
    let functions = unsafe {
        openblas::function::<Potrf<T>>(&format!("{letter}potrf_"))
            .zip(openblas::function::<Getrf<T>>(&format!("{letter}getrf_")))
            .zip(openblas::function::<extern "C" fn(c_int)>("openblas_set_num_threads"))
    };
    let with_openblas = |threads| {
        let ((potrf, getrf), set_threads) = functions?;
        let peer = looped(
            ("openblas", threads),
            count,
            |len| vec![0; n * len],
            move |place, own, pivots| {
                let (order, mut info) = (n as c_int, 0);
                // SAFETY: as above.
                unsafe {
                    match is_definite {
                        true => potrf(&b'L', &order, item(place), &order, &mut info, 1),
                        false => getrf(&order, &order, item(place), &order, pivots[own * n..].as_mut_ptr(), &mut info),
                    }
                }
                assert_eq!(info, 0);
            },
        );
        Some(Peer { begin_turn: Box::new(move || set_threads(1)), ..peer })
    };
    let threads = [rayon::current_num_threads(), 1];
    threads.into_iter().filter_map(with_openblas).chain(threads.map(with_faer)).collect()
}
