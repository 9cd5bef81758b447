//! The problems that are timed.

mod faer_peers;
mod table;

use std::rc::Rc;

pub use table::all;
use tileblas::prelude::*;
use tileblas::random;

use crate::case::{Case, Operands, Ours, Output, Work};
use crate::peers::{self, Number, Peers};

/// A problem of any order.
pub struct Problem<T: Scalar, B: Backend> {
    pub name: &'static str,
    pub work: Work,
    output: Output,
    /// A letter for each matrix: `G`eneral, `H`igh, the `I`dentity, `S` positive definite, its Cholesky factor `L`, the
    /// L`U` factor of a general one, its `Q`R factor followed by `t`au and the block factor `T`, a `v`ector, or a `h`igh one.
    /// Those before a `/`, or else the first, are put back between calls.
    matrices: &'static str,
    /// The peers' routine and its arguments; see [`crate::peers`].
    signature: &'static str,
    ours: Ours<T, B>,
}

impl<T: Number, B: Peers> Problem<T, B> {
    pub fn prepare(&self, m: usize, n: usize, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
        let (mut matrices, mut pivots, mut tau) =
            (Vec::<Matrix<T, B>>::new(), Pivots::new(n, n, ctx)?, Matrix::zeros(n, 1, ctx)?);
        let (mut lu, mut qr) = (None, None);
        for (seed, kind) in (1..).zip(self.matrices.chars().filter(|&kind| kind != '/')) {
            let mut matrix = match kind {
                'S' | 'L' => random::positive_definite(n, seed, ctx)?,
                'I' => Matrix::identity(n, ctx)?,
                'v' | 't' => random::general(n, 1, seed, ctx)?,
                'h' | 'H' => random::general(m, if kind == 'H' { n } else { 1 }, seed, ctx)?,
                _ => random::general(n, n, seed, ctx)?,
            };
            match kind {
                'L' => tile::potrf(Uplo::Lower, &mut matrix, ctx)?,
                'U' => {
                    tile::getrf(&mut matrix, &mut pivots, ctx)?;
                    let pivots = Pivots::from_indices(n, &pivots.to_indices(ctx)?, ctx)?;
                    lu = Some(solvers::Lu::from_parts(Matrix::from_tile(&matrix, ctx)?, pivots, ctx)?);
                }
                'Q' => {
                    tile::geqrf(&mut matrix, &mut tau, ctx)?;
                    qr =
                        Some(solvers::Qr::from_parts(Matrix::from_tile(&matrix, ctx)?, Matrix::from_tile(&tau, ctx)?)?);
                }
                't' => tile::copy(&tau, &mut matrix, ctx)?,
                'T' => tile::larft(&matrices[matrices.len() - 1], &tau, &mut matrix, ctx)?,
                _ => {}
            }
            matrices.push(matrix);
        }
        let overwritten = &matrices[..self.matrices.find('/').unwrap_or(1)];
        let originals = overwritten.iter().map(|matrix| Matrix::from_tile(matrix, ctx)).collect::<Result<_>>()?;
        let (reals, rows) = (Matrix::zeros(n, 1, ctx)?, if self.matrices.contains('H') { m } else { n });
        let operands = Operands { matrices, reals, pivots, returned: Rc::default(), result: None, lu, qr, rows };
        ctx.synchronize()?;
        let mut peers = peers::for_signature(self.signature, &operands)?;
        if !B::QUEUED {
            peers.extend(faer_peers::for_problem(self.name, &operands));
        }
        Ok(Case { output: self.output, operands, originals, ours: self.ours, peers })
    }
}
