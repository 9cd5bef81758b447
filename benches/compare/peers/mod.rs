//! The libraries that we are compared with, called directly: none of our providers' code is involved.
//!
//! A problem's signature is a routine, as `real/complex` if the names differ, and its arguments in LAPACK's order:
//!
//! | Word | Argument |
//! |---|---|
//! | `n`, `1`, `'X` | The order, the integer 1, a letter |
//! | `one`, `zero`, `minus` | A scalar |
//! | `plain`, `lower`, `left`, `nonunit`, ... | A flag |
//! | `M0`, `V0`, `P0` | Matrix 0: with its leading dimension, with an increment, or as a bare pointer |
//! | `reals`, `pivots` | Those operands |
//! | `info`, `work` | The status; the status and whatever workspace the library needs |
//! | `->scalar`, `->real`, `->index` | What is returned |

mod foreign;
mod nvidia;
mod openblas;

use tileblas::prelude::*;
use tileblas::{Element, Shared, Strided};

use crate::case::{Operands, Peer};

/// A scalar that faer knows too.
pub trait Number: Scalar + faer::traits::ComplexField {}

impl<T: Scalar + faer::traits::ComplexField> Number for T {}

/// The peers that a backend has.
pub trait Peers: Backend {
    fn describe() -> String;
    fn address_of<E: Element>(view: Strided<E, Self, Shared>) -> usize;
    /// Nothing if the library lacks the routine.
    fn peers<T: Scalar>(signature: &str, operands: &Operands<T, Self>) -> Result<Vec<Peer>>;
}

/// An argument, which each library takes in its own way.
#[derive(Clone, Copy)]
enum Arg<T> {
    /// Fortran's letter, and NVIDIA's number.
    Flag(u8, usize),
    Int(usize),
    Scalar(T),
    Pointer(usize),
}

struct Signature<'a, T> {
    routine: &'a str,
    args: Vec<Arg<T>>,
    /// The last word, if it is not an argument.
    ending: &'a str,
}

impl<'a, T: Scalar> Signature<'a, T> {
    fn parse<B: Peers>(text: &'a str, operands: &Operands<T, B>) -> Self {
        let mut words = text.split(' ');
        let names = words.next().unwrap_or_default();
        let routine = names.split_once('/').map_or(names, |(real, complex)| if T::IS_COMPLEX { complex } else { real });
        let (mut args, mut ending) = (Vec::new(), "");
        for word in words {
            match word.as_bytes() {
                b"n" => args.push(Arg::Int(operands.reals.rows())),
                b"1" => args.push(Arg::Int(1)),
                [b'\'', letter] => args.push(Arg::Flag(*letter, usize::from(*letter))),
                b"one" => args.push(Arg::Scalar(T::one())),
                b"zero" => args.push(Arg::Scalar(T::zero())),
                b"minus" => args.push(Arg::Scalar(-T::one())),
                b"plain" | b"nonunit" => args.push(Arg::Flag(b'N', 0)),
                b"lower" | b"left" => args.push(Arg::Flag(b'L', 0)),
                b"transposed" | b"upper" | b"right" | b"vectors" => {
                    args.push(Arg::Flag(word.as_bytes()[0].to_ascii_uppercase(), 1))
                }
                b"reals" => args.push(Arg::Pointer(B::address_of(operands.reals.as_tile()))),
                b"pivots" => args.push(Arg::Pointer(B::address_of(operands.pivots.view().indices()))),
                [kind @ (b'M' | b'V' | b'P'), index] => {
                    let matrix = operands.matrices[usize::from(index - b'0')].as_tile();
                    args.push(Arg::Pointer(B::address_of(matrix)));
                    args.extend((*kind != b'P').then_some(Arg::Int(if *kind == b'M' { matrix.ld() } else { 1 })));
                }
                _ => ending = word,
            }
        }
        Self { routine, args, ending }
    }

    /// The routine's name with the letters for `T`, such as `dgemm`, `dznrm2` or `izamax`.
    fn prefixed(&self) -> String {
        let (own, real) = (['s', 'd', 'c', 'z'][T::DTYPE as usize], ['s', 'd'][T::DTYPE as usize % 2]);
        match self.routine {
            "amax" => format!("i{own}amax"),
            "nrm2" | "asum" if T::IS_COMPLEX => format!("{real}{own}{}", self.routine),
            routine => format!("{own}{routine}"),
        }
    }
}
