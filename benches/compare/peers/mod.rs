//! The libraries that we are compared with, called directly: none of our providers' code is involved.

mod nvidia;
mod openblas;

use faer::{MatMut, Par};
use tileblas::prelude::*;

use crate::case::Peer;

/// A scalar that faer knows too.
pub trait Number: Scalar + faer::traits::ComplexField {}

impl<T: Scalar + faer::traits::ComplexField> Number for T {}

/// An argument of a BLAS or LAPACK routine, which each library takes in its own way.
#[derive(Clone, Copy)]
pub enum Arg<T> {
    Op(Op),
    Uplo(Uplo),
    Int(usize),
    Scalar(T),
    /// A pointer, and then a leading dimension or an increment.
    Strided(usize, usize),
}

impl<T: Scalar> Arg<T> {
    pub fn matrix<B: Peers>(matrix: &Matrix<T, B>) -> Self {
        Self::Strided(B::address_of(matrix), matrix.as_tile().ld())
    }
}

/// The peers that a backend has.
pub trait Peers: Backend {
    fn describe() -> String;
    fn address_of<T: Scalar>(matrix: &Matrix<T, Self>) -> usize;
    /// The BLAS routine `name`, without its prefix.
    fn blas<T: Scalar>(name: &str, args: &[Arg<T>]) -> Result<Vec<Peer>>;
    fn potrf<T: Scalar>(uplo: Uplo, a: &mut Matrix<T, Self>, ctx: &ExecutionContext<Self>) -> Result<Vec<Peer>>;

    /// faer's own interface, on all threads and on one; nothing on a GPU.
    fn faer<F: FnMut() + 'static>(call: impl Fn(Par) -> F) -> Vec<Peer> {
        if Self::QUEUED {
            return Vec::new();
        }
        vec![Peer::new("faer", call(Par::rayon(0))), Peer::new("faer, 1 thread", call(Par::Seq))]
    }
}

/// An operand as faer takes it.
#[derive(Clone, Copy)]
pub struct FaerView<T> {
    first: *mut T,
    shape: (usize, usize),
    ld: usize,
}

pub fn faer_view<T: Scalar, B: Peers>(matrix: &mut Matrix<T, B>) -> FaerView<T> {
    let first = std::ptr::with_exposed_provenance_mut(B::address_of(matrix));
    FaerView { first, shape: matrix.shape(), ld: matrix.as_tile().ld() }
}

impl<T> FaerView<T> {
    pub fn get<'a>(self) -> MatMut<'a, T> {
        // SAFETY: only host peers call this, while their case owns the operand and nothing else uses it.
        unsafe { MatMut::from_raw_parts_mut(self.first, self.shape.0, self.shape.1, 1, self.ld as isize) }
    }
}

/// A C function whose arguments are all integers or pointers, with those arguments.
///
/// On the 64-bit platforms that we time, such a function ignores further arguments, so one type serves for all.
struct ForeignCall {
    function: Function,
    words: [usize; 20],
    /// What some of the words point to.
    _pointees: Vec<Box<[u128]>>,
}

#[rustfmt::skip]
type Function = unsafe extern "C" fn(
    usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
    usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
) -> i32;

#[derive(Default)]
struct Words {
    words: Vec<usize>,
    pointees: Vec<Box<[u128]>>,
}

impl Words {
    fn value(&mut self, word: usize) -> &mut Self {
        self.words.push(word);
        self
    }

    fn reference(&mut self, value: impl tileblas::Element) -> &mut Self {
        let mut pointee: Box<[u128]> = Box::new([0]);
        bytemuck::cast_slice_mut(&mut pointee)[..size_of_val(&value)].copy_from_slice(bytemuck::bytes_of(&value));
        self.words.push(pointee.as_mut_ptr().expose_provenance());
        self.pointees.push(pointee);
        self
    }

    fn bind(self, library: &libloading::Library, symbol: &str) -> Result<ForeignCall> {
        // SAFETY: see `ForeignCall`. The libraries are never unloaded.
        let function = *unsafe { library.get::<Function>(symbol) }.map_err(|why| Error::unavailable(symbol, why))?;
        // Ones fill the rest, which is right for the hidden lengths of Fortran's characters.
        let words = std::array::from_fn(|index| self.words.get(index).copied().unwrap_or(1));
        Ok(ForeignCall { function, words, _pointees: self.pointees })
    }
}

impl ForeignCall {
    #[inline]
    fn call(&self) -> i32 {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t] = self.words;
        // SAFETY: the words are the function's arguments, on operands that the case owns.
        unsafe { (self.function)(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t) }
    }
}

fn prefix<T: Scalar>() -> char {
    ['s', 'd', 'c', 'z'][T::DTYPE as usize]
}
