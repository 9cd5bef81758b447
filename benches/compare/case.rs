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
    pub batch_pivots: Option<tileblas::BatchPivots<B>>,
    /// What a reduction returned.
    pub returned: Rc<Cell<c64>>,
    /// What a solver returned, which then stands for the output.
    pub result: Option<Matrix<T, B>>,
    /// Factor objects with the same values as the matrices of those kinds.
    pub lu: Option<solvers::Lu<T, B>>,
    pub qr: Option<solvers::Qr<T, B>>,
    pub sparse: Option<Rc<sparse::SparseMatrix<T, B>>>,
    /// The rows of a tall matrix.
    pub rows: usize,
}

impl<T: Scalar, B: Backend> Operands<T, B> {
    pub fn new(matrices: Vec<Matrix<T, B>>, n: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (reals, pivots, returned) = (Matrix::zeros(n, 1, ctx)?, Pivots::new(0, 0, ctx)?, Rc::default());
        Ok(Self {
            matrices,
            reals,
            pivots,
            batch_pivots: None,
            returned,
            result: None,
            lu: None,
            qr: None,
            sparse: None,
            rows: n,
        })
    }

    /// The number of eigenvalues in a range.
    pub fn lowest(&self) -> usize {
        self.reals.rows().div_ceil(10)
    }
}

pub type Ours<T, B> = fn(&mut Operands<T, B>, &ExecutionContext<B>) -> Result<()>;

/// A direct call on the operands, with its arguments and its workspace ready.
pub struct Peer {
    pub name: String,
    /// Queues the work; a factorization also waits for its status.
    pub run: Box<dyn FnMut()>,
    /// Waits for what `run` has queued.
    pub wait: Box<dyn Fn()>,
    /// Brings a result from another process into the output.
    pub fetch: Box<dyn Fn()>,
    /// Sets the library up before a turn.
    pub begin_turn: Box<dyn Fn()>,
    /// How long its threads keep spinning after a turn.
    pub lingers: Duration,
}

impl Peer {
    pub fn new(name: impl Into<String>, run: impl FnMut() + 'static) -> Self {
        let (wait, fetch, begin_turn) = (Box::new(|| ()), Box::new(|| ()), Box::new(|| ()));
        Self { name: name.into(), run: Box::new(run), wait, fetch, begin_turn, lingers: Duration::ZERO }
    }
}

/// What a rate is counted in, as a multiple of a power of `n`.
#[derive(Clone, Copy)]
pub enum Work {
    /// Multiply-adds, times `n³`.
    Cubic(f64),
    /// Multiply-adds, times `n²·(m − n/3)`.
    Tall,
    /// Elements read or written, times `n²`.
    Square(f64),
    /// `m` items of order `n`, read and written once.
    Batch,
    /// Elements read or written, times `n`.
    Linear(f64),
}

impl Work {
    /// The amount, and the unit of its rate.
    pub fn amount<T: Scalar>(self, m: usize, n: usize) -> (f64, &'static str) {
        let (n, bytes) = (n as f64, size_of::<T>() as f64);
        match self {
            Self::Cubic(factor) => (factor * n.powi(3) * if T::IS_COMPLEX { 8.0 } else { 2.0 }, "GFLOP/s"),
            Self::Tall => Self::Cubic(m as f64 / n - 1.0 / 3.0).amount::<T>(m, n as usize),
            Self::Square(factor) => (factor * n * n * bytes, "GB/s"),
            Self::Batch => (2.0 * m as f64 * n * n * bytes, "GB/s"),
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
    /// The lowest of them.
    Lowest,
    /// The first n rows of the first matrix.
    Leading,
    /// The `R` of a QR factor, whose rows may have any signs.
    Triangle,
    /// The lower triangles of the items in the columns of the first matrix.
    LowerItems,
    Returned,
    /// A Cholesky factor, which is checked by a solve.
    Factor(Uplo),
}

pub struct Case<T: Scalar, B: Backend> {
    pub output: Output,
    /// That of its matrix, if it was asked for; else 1.
    pub condition: f64,
    pub operands: Operands<T, B>,
    /// The first values of the matrices that calls overwrite.
    pub originals: Vec<Matrix<T, B>>,
    pub ours: Ours<T, B>,
    pub peers: Vec<Peer>,
}

impl<T: Scalar, B: Backend> Case<T, B> {
    /// A plain copy, so that it wakes nobody's threads.
    pub fn reset(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        self.operands.result = None;
        for (matrix, original) in self.operands.matrices.iter_mut().zip(&self.originals) {
            matrix.as_tile_mut().copy_from(original.as_tile(), ctx)?;
        }
        ctx.synchronize()
    }

    pub fn needs_reset(&self) -> bool {
        !matches!(self.output, Output::Repeatable | Output::Returned)
    }

    /// A vector that stands for the result, and is the same for all who got it right.
    pub fn fingerprint(&self, ctx: &ExecutionContext<B>) -> Result<Vec<c64>> {
        let Operands { matrices, reals, returned, result, .. } = &self.operands;
        let (result, plain) = (result.as_ref().unwrap_or(&matrices[0]).as_tile(), Op::NoTrans);
        let result = &if matches!(self.output, Output::Leading | Output::Triangle) {
            result.slice(..reals.rows(), ..)
        } else {
            result
        };
        let (probe, mut image) = (probe::<T, B>(result.cols(), ctx)?, Matrix::zeros(result.rows(), 1, ctx)?);
        match self.output {
            Output::Returned => return Ok(vec![returned.get()]),
            Output::Reals | Output::Lowest => {
                let count = if self.output == Output::Reals { reals.rows() } else { self.operands.lowest() };
                return Ok(reals.to_col_major(ctx)?.into_iter().take(count).map(Scalar::to_c64).collect());
            }
            Output::Factor(uplo) => {
                let solution = solvers::Cholesky::from_parts(result, uplo)?.solve(&probe, ctx)?;
                tile::gemv(plain, T::one(), &self.originals[0], &solution, T::zero(), &mut image, ctx)?;
            }
            Output::Triangle => {
                tile::copy(&probe, &mut image, ctx)?;
                [plain, Op::ConjTrans]
                    .into_iter()
                    .try_for_each(|op| tile::trmv(Uplo::Upper, op, Diag::NonUnit, result, &mut image, ctx))?;
            }
            Output::LowerItems => {
                tile::gemv(plain, T::one(), result, &probe, T::zero(), &mut image, ctx)?;
                let mut square = crate::cases::batched::view(&mut image)?.item(0);
                tile::laset(Part::Upper, T::zero(), T::zero(), &mut square.reborrow().slice(.., 1..), ctx)?;
            }
            Output::Overwritten | Output::Repeatable | Output::Leading => {
                tile::gemv(plain, T::one(), result, &probe, T::zero(), &mut image, ctx)?
            }
        }
        Ok(image.to_col_major(ctx)?.into_iter().map(T::to_c64).collect())
    }
}

pub fn probe<T: Scalar, B: Backend>(len: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    tileblas::random::general(len, 1, 99, ctx)
}
