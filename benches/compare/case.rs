//! One problem, with our way and the peers' ways of solving it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use tileblas::prelude::*;

/// What every contender works on. It stays at its addresses.
pub struct Operands<T: Scalar, B: Backend> {
    /// The first is the output.
    pub matrices: Vec<Matrix<T, B>>,
    pub reals: Matrix<T::Real, B>,
    /// Counted from 1.
    pub pivots: Pivots<B>,
    /// What a reduction returned.
    pub returned: Rc<Cell<c64>>,
}

pub type Ours<T, B> = fn(&mut Operands<T, B>, &ExecutionContext<B>) -> Result<()>;

/// A direct call on the operands, with its arguments and its workspace ready.
pub struct Peer {
    pub name: String,
    /// Queues the work; a factorization also waits for its status.
    pub run: Box<dyn FnMut()>,
    /// Waits for what `run` has queued.
    pub wait: Box<dyn Fn()>,
    /// Sets the library up before a turn.
    pub begin_turn: Box<dyn Fn()>,
    /// How long its threads keep spinning after a turn.
    pub lingers: Duration,
}

impl Peer {
    pub fn new(name: impl Into<String>, run: impl FnMut() + 'static) -> Self {
        let (wait, begin_turn) = (Box::new(|| ()), Box::new(|| ()));
        Self { name: name.into(), run: Box::new(run), wait, begin_turn, lingers: Duration::ZERO }
    }
}

/// What a rate is counted in, as a multiple of a power of `n`.
#[derive(Clone, Copy)]
pub enum Work {
    /// Multiply-adds, times `n³`.
    Cubic(f64),
    /// Elements read or written, times `n²`.
    Square(f64),
    /// Elements read or written, times `n`.
    Linear(f64),
}

impl Work {
    /// The amount, and the unit of its rate.
    pub fn amount<T: Scalar>(self, n: usize) -> (f64, &'static str) {
        let (n, bytes) = (n as f64, size_of::<T>() as f64);
        match self {
            Self::Cubic(factor) => (factor * n.powi(3) * if T::IS_COMPLEX { 8.0 } else { 2.0 }, "GFLOP/s"),
            Self::Square(factor) => (factor * n * n * bytes, "GB/s"),
            Self::Linear(factor) => (factor * n * bytes, "GB/s"),
        }
    }
}

/// Where the result is, and how contenders are held to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// The first matrix, which each timed call must find as it was at first.
    Overwritten,
    /// The first matrix; calls can follow each other.
    Repeatable,
    /// Eigenvalues or singular values. The first matrix is overwritten.
    Reals,
    Returned,
    /// A Cholesky factor, which is checked by a solve.
    Factor(Uplo),
}

pub struct Case<T: Scalar, B: Backend> {
    pub output: Output,
    pub operands: Operands<T, B>,
    /// The first value of the first matrix.
    pub original: Matrix<T, B>,
    pub ours: Ours<T, B>,
    pub peers: Vec<Peer>,
}

impl<T: Scalar, B: Backend> Case<T, B> {
    /// A plain copy, so that it wakes nobody's threads.
    pub fn reset(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        self.operands.matrices[0].as_tile_mut().copy_from(self.original.as_tile(), ctx)?;
        ctx.synchronize()
    }

    pub fn needs_reset(&self) -> bool {
        !matches!(self.output, Output::Repeatable | Output::Returned)
    }

    /// A vector that stands for the result, and is the same for all who got it right.
    pub fn fingerprint(&self, ctx: &ExecutionContext<B>) -> Result<Vec<c64>> {
        let Operands { matrices, reals, returned, .. } = &self.operands;
        let (result, plain) = (&matrices[0], Op::NoTrans);
        let (probe, mut image) = (probe::<T, B>(result.cols(), ctx)?, Matrix::zeros(result.rows(), 1, ctx)?);
        match self.output {
            Output::Returned => return Ok(vec![returned.get()]),
            Output::Reals => return Ok(reals.to_col_major(ctx)?.into_iter().map(Scalar::to_c64).collect()),
            Output::Factor(uplo) => {
                let solution = solvers::Cholesky::from_parts(result, uplo)?.solve(&probe, ctx)?;
                tile::gemv(plain, T::one(), &self.original, &solution, T::zero(), &mut image, ctx)?;
            }
            Output::Overwritten | Output::Repeatable => {
                tile::gemv(plain, T::one(), result, &probe, T::zero(), &mut image, ctx)?
            }
        }
        Ok(image.to_col_major(ctx)?.into_iter().map(T::to_c64).collect())
    }
}

pub fn probe<T: Scalar, B: Backend>(len: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    tileblas::random::general(len, 1, 99, ctx)
}
