//! The problems that are timed.

mod faer_peers;
mod table;

use std::rc::Rc;

pub use table::all;
use tileblas::prelude::*;
use tileblas::random;

use crate::case::{Case, Operands, Ours, Output, Work};
use crate::peers::{Number, Peers};

/// A problem of any order.
pub struct Problem<T: Scalar, B: Backend> {
    pub name: &'static str,
    pub work: Work,
    output: Output,
    /// A letter for each matrix: `G`eneral, `S` positive definite, its Cholesky factor `L`, the L`U` factor of a general
    /// one, its `Q`R factor followed by `t`au and the block factor `T`, or a `v`ector.
    matrices: &'static str,
    /// The peers' routine and its arguments; see [`crate::peers`].
    signature: &'static str,
    ours: Ours<T, B>,
}

impl<T: Number, B: Peers> Problem<T, B> {
    pub fn prepare(&self, n: usize, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
        let (mut matrices, mut pivots, mut tau) =
            (Vec::<Matrix<T, B>>::new(), Pivots::new(n, n, ctx)?, Matrix::zeros(n, 1, ctx)?);
        for (seed, kind) in (1..).zip(self.matrices.chars()) {
            let mut matrix = match kind {
                'S' | 'L' => random::positive_definite(n, seed, ctx)?,
                'v' | 't' => random::general(n, 1, seed, ctx)?,
                _ => random::general(n, n, seed, ctx)?,
            };
            match kind {
                'L' => tile::potrf(Uplo::Lower, &mut matrix, ctx)?,
                'U' => tile::getrf(&mut matrix, &mut pivots, ctx)?,
                'Q' => tile::geqrf(&mut matrix, &mut tau, ctx)?,
                't' => tile::copy(&tau, &mut matrix, ctx)?,
                'T' => tile::larft(&matrices[matrices.len() - 1], &tau, &mut matrix, ctx)?,
                _ => {}
            }
            matrices.push(matrix);
        }
        let original = Matrix::from_tile(&matrices[0], ctx)?;
        let operands = Operands { matrices, reals: Matrix::zeros(n, 1, ctx)?, pivots, returned: Rc::default() };
        ctx.synchronize()?;
        let mut peers = B::peers(self.signature, &operands)?;
        if !B::QUEUED {
            peers.extend(faer_peers::for_problem(self.name, &operands));
        }
        Ok(Case { output: self.output, operands, original, ours: self.ours, peers })
    }
}
