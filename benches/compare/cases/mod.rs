//! The problems that are timed.

pub mod batched;
mod faer_peers;
pub mod sparse;
mod table;

pub use table::all;
use tileblas::prelude::*;
use tileblas::{BatchPivots, random};

use crate::case::{Case, Operands, Ours, Output, Work};
use crate::peers::{self, Number, Peers};

/// A problem of any order.
pub struct Problem<T: Scalar, B: Backend> {
    pub name: &'static str,
    pub work: Work,
    output: Output,
    /// A letter for each matrix: `G`eneral, `H`igh, the `I`dentity, `S` positive definite, its Cholesky factor `L`, the
    /// L`U` factor of a general one, its `Q`R factor followed by `t`au and the block factor `T`, a `v`ector, or a `h`igh one.
    /// Ill-conditioned are the high `P`, with nearly parallel columns, and the Cholesky factor `K` of a smooth kernel.
    /// A `b`atch has general items, or `d`efinite ones, or a `r`ight-hand side for each.
    /// The general `C` and the definite `D` have geometric spectra of a given condition.
    /// Those before a `/`, or else the first, are put back between calls.
    matrices: &'static str,
    /// The peers' routine and its arguments; see [`crate::peers`].
    signature: &'static str,
    ours: Ours<T, B>,
}

impl<T: Number, B: Peers> Problem<T, B> {
    pub fn prepare(&self, m: usize, n: usize, condition: f64, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
        let (mut matrices, mut pivots, mut tau) =
            (Vec::<Matrix<T, B>>::new(), Pivots::new(n, n, ctx)?, Matrix::zeros(n, 1, ctx)?);
        let (mut lu, mut qr) = (None, None);
        for (seed, kind) in (1..).zip(self.matrices.chars().filter(|&kind| kind != '/')) {
            let mut matrix = match kind {
                'S' | 'L' => random::positive_definite(n, seed, ctx)?,
                'K' => smooth_kernel(n, ctx)?,
                'P' => nearly_parallel(m, n, ctx)?,
                'b' | 'd' => batched::items(n, m, kind == 'd', ctx)?,
                'r' => random::general(n, m, seed, ctx)?,
                'C' | 'D' => with_condition(n, condition, kind == 'D', ctx)?,
                'I' => Matrix::identity(n, ctx)?,
                'v' | 't' => random::general(n, 1, seed, ctx)?,
                'h' | 'H' => random::general(m, if kind == 'H' { n } else { 1 }, seed, ctx)?,
                _ => random::general(n, n, seed, ctx)?,
            };
            match kind {
                'L' | 'K' => tile::potrf(Uplo::Lower, &mut matrix, ctx)?,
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
        let rows = if self.matrices.contains(['H', 'P']) { m } else { n };
        let batch_pivots = self.matrices.contains('b').then(|| BatchPivots::new(n, m, ctx)).transpose()?;
        let operands = Operands { batch_pivots, pivots, lu, qr, rows, ..Operands::new(matrices, n, ctx)? };
        ctx.synchronize()?;
        let mut peers = peers::for_signature(self.signature, &operands)?;
        if !B::QUEUED && matches!(self.matrices, "b" | "d") {
            peers.extend(batched::peers(self.matrices == "d", &operands));
        } else if !B::QUEUED {
            peers.extend(faer_peers::for_problem(self.name.trim_end_matches("-ill"), &operands));
        }
        let condition = if self.matrices.contains(['C', 'D']) { condition } else { 1.0 };
        Ok(Case { condition, output: self.output, operands, originals, ours: self.ours, peers })
    }
}

/// `Q·D·Qᴴ` or `Q·D·Q`, for a random unitary `Q` and a `D` that falls from 1 in equal ratios.
fn with_condition<T: Scalar, B: Backend>(
    n: usize,
    condition: f64,
    is_definite: bool,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let q = solvers::qr(random::general::<T, B>(n, n, 1, ctx)?, ctx)?.thin_q(ctx)?;
    let values = Matrix::from_fn(n, 1, |i, _| T::from_f64(condition.powf(-(i as f64) / (n.max(2) - 1) as f64)), ctx)?;
    let (mut scaled, mut a) = (Matrix::from_tile(&q, ctx)?, Matrix::zeros(n, n, ctx)?);
    tile::scale_cols(&values, &mut scaled, ctx)?;
    tile::gemm(
        Op::NoTrans,
        if is_definite { Op::ConjTrans } else { Op::NoTrans },
        T::one(),
        &scaled,
        &q,
        T::zero(),
        &mut a,
        ctx,
    )?;
    if is_definite {
        tile::mirror(Symmetry::Hermitian, Uplo::Lower, &mut a, ctx)?;
    }
    ctx.release_workspace();
    Ok(a)
}

/// A squared-exponential kernel, with a condition of about `1/√ε`.
fn smooth_kernel<T: Scalar, B: Backend>(n: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    let jitter = n as f64 * T::epsilon().to_f64().sqrt();
    let entry = |i: usize, j: usize| (-(3.0 * i.abs_diff(j) as f64 / n as f64).powi(2)).exp();
    Matrix::from_fn(n, n, |i, j| T::from_f64(entry(i, j) + if i == j { jitter } else { 0.0 }), ctx)
}

/// Columns that are `√ε` apart. Much closer ones are passed over by faer, which then does less.
fn nearly_parallel<T: Scalar, B: Backend>(m: usize, n: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    let (mut a, shared) = (random::general(m, n, 1, ctx)?, random::general(m, 1, 2, ctx)?);
    let (ones, apart) = (Matrix::from_fn(1, n, |_, _| T::one(), ctx)?, T::from_f64(T::epsilon().to_f64().sqrt()));
    tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), &shared, &ones, apart, &mut a, ctx).map(|()| a)
}
