//! The libraries that we are compared with, called directly: none of our providers' code is involved.
//!
//! A problem's signature is a routine, as `real/complex` if the names differ, and its arguments in LAPACK's order:
//!
//! | Word | Argument |
//! |---|---|
//! | `m`, `n`, `k`, `1`, `'X` | The rows of a tall matrix, the order, a tenth of it, the integer 1, a letter |
//! | `one`, `zero`, `minus`, `tiny` | A scalar |
//! | `plain`, `lower`, `left`, `nonunit`, ... | A flag |
//! | `M0`, `V0`, `P0` | Matrix 0: with its leading dimension, with an increment, or as a bare pointer |
//! | `A0`, `S0`, `count` | The items in the columns of matrix 0: as an array of pointers, or strided; their number |
//! | `statuses`, `all_pivots` | Room for the statuses of a batch, which the peer waits for, and for its pivots |
//! | `reals`, `pivots` | Those operands |
//! | `out`, `zeros` | An array on the host that is not looked at, or that is cleared before each call |
//! | `info`, `work` | The status; the status and whatever workspace the library needs |
//! | `->scalar`, `->real`, `->index` | What is returned |
//!
//! Calls that are joined by `;` make one peer, and `|` separates peers. One that a library cannot make is left out,
//! and one that starts with `cuda:` is only for that backend.

mod foreign;
mod nvidia;
pub mod openblas;
mod sparse_on_the_host;

use tileblas::prelude::*;
use tileblas::{Element, Shared, Strided};

use crate::case::{Operands, Peer};

/// A scalar that faer knows too.
pub trait Number: Scalar + faer::traits::ComplexField {}

impl<T: Scalar + faer::traits::ComplexField> Number for T {}

/// The peers that a backend has.
pub trait Peers: Backend {
    fn libraries() -> String;
    fn address_of<E: Element>(view: Strided<E, Self, Shared>) -> usize;
    /// The ways to make one call: none if the library lacks the routine.
    fn peers<T: Scalar>(signature: &str, operands: &Operands<T, Self>) -> Result<Vec<Peer>>;
    /// The ways to multiply the second matrix by `a`, into the first.
    fn sparse_peers<T: Number>(a: &sparse::HostSparse<T>, operands: &Operands<T, Self>) -> Result<Vec<Peer>>;
}

/// The peers for a problem's whole signature. The steps of a sequence run in the same way, and it is named for the last.
pub fn for_signature<T: Scalar, B: Peers>(text: &str, operands: &Operands<T, B>) -> Result<Vec<Peer>> {
    let mut peers = Vec::new();
    for sequence in text.split(" | ") {
        let sequence = sequence.strip_prefix(&format!("{}:", B::NAME)).unwrap_or(sequence);
        let mut ways: Option<Vec<Peer>> = None;
        for call in sequence.split("; ") {
            let next = B::peers(call, operands)?;
            let follow = |(mut first, mut then): (Peer, Peer)| Peer {
                run: Box::new(move || [&mut first.run, &mut then.run].into_iter().for_each(|run| run())),
                ..then
            };
            ways = Some(match ways {
                None => next,
                Some(earlier) => earlier.into_iter().zip(next).map(follow).collect(),
            });
        }
        let last = sequence.rsplit("; ").next().and_then(|call| call.split([' ', '/']).next()).unwrap_or_default();
        let named = |peer: Peer| Peer { name: format!("{} ({last})", peer.name), ..peer };
        peers.extend(ways.into_iter().flatten().map(|peer| if text.contains('|') { named(peer) } else { peer }));
    }
    Ok(peers)
}

/// An argument, which each library takes in its own way.
#[derive(Clone, Copy)]
enum Arg<T> {
    /// Fortran's letter, and NVIDIA's number.
    Flag(u8, usize),
    Int(usize),
    Scalar(T),
    Pointer(usize),
    /// Room on the host, which is cleared before each call if this is true.
    Scratch(bool),
    /// An array of pointers: the first, and the bytes from one to the next.
    Items(usize, usize),
    Statuses,
    AllPivots,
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
                b"m" => args.push(Arg::Int(operands.rows)),
                b"k" => args.push(Arg::Int(operands.lowest())),
                b"out" | b"zeros" => args.push(Arg::Scratch(word == "zeros")),
                b"tiny" => args.push(Arg::Scalar(T::from_real(T::epsilon()))),
                b"indexed" => args.push(Arg::Flag(b'I', 1002)),
                b"n" => args.push(Arg::Int(operands.reals.rows())),
                b"1" => args.push(Arg::Int(1)),
                [b'\'', letter] => args.push(Arg::Flag(*letter, usize::from(*letter))),
                b"one" => args.push(Arg::Scalar(T::one())),
                b"zero" => args.push(Arg::Scalar(T::zero())),
                b"minus" => args.push(Arg::Scalar(-T::one())),
                b"plain" | b"nonunit" | b"values" => args.push(Arg::Flag(b'N', 0)),
                b"lower" | b"left" => args.push(Arg::Flag(b'L', 0)),
                b"transposed" | b"upper" | b"right" | b"vectors" => {
                    args.push(Arg::Flag(word.as_bytes()[0].to_ascii_uppercase(), 1))
                }
                b"reals" => args.push(Arg::Pointer(B::address_of(operands.reals.as_tile()))),
                b"pivots" => args.push(Arg::Pointer(B::address_of(operands.pivots.view().indices()))),
                b"count" => args.push(Arg::Int(operands.matrices[0].cols())),
                b"statuses" => args.push(Arg::Statuses),
                b"all_pivots" => args.push(Arg::AllPivots),
                [kind @ (b'A' | b'S'), index] => {
                    let (items, n) = (operands.matrices[usize::from(index - b'0')].as_tile(), operands.reals.rows());
                    args.extend(match kind {
                        b'A' => vec![Arg::Items(B::address_of(items), items.ld() * size_of::<T>()), Arg::Int(n)],
                        _ => vec![Arg::Pointer(B::address_of(items)), Arg::Int(n), Arg::Int(items.ld())],
                    });
                }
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
