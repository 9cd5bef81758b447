//! A call that can be timed and checked, on operands so well conditioned that right results agree closely.

use std::time::{Duration, Instant};

use super::plan::{Job, Knob};
use crate::Routine::{self, *};
use crate::prelude::*;
use crate::random;
use crate::sparse::{Locality, SparseMatrix};

/// The routines whose provider is tuned.
pub const ROUTINES: [Routine; 25] = [
    Gemv, Symv, Hemv, Trmv, Trsv, Gemm, Gemmt, Symm, Hemm, Syrk, Herk, Syr2k, Her2k, Trmm, Trsm, Potrf, Potrs, Potri,
    Trtri, Lauum, Getrf, Getrs, Geqrf, Ungqr, Unmqr,
];

/// These are tuned only for a training run, which knows their matrices.
pub const SPARSE: [Routine; 2] = [Spmv, Spmm];

/// Short calls are repeated for this long.
const SAMPLE: Duration = Duration::from_micros(500);

pub struct Workload<T, B: Backend> {
    job: Job,
    a: Matrix<T, B>,
    b: Matrix<T, B>,
    /// The output, and what it holds before each call.
    c: Matrix<T, B>,
    first_c: Matrix<T, B>,
    pivots: Pivots<B>,
    sparse: SparseMatrix<T, B>,
}

/// Random, with a diagonal that is just large enough to make each triangle, and the whole, well conditioned. Row `i` is
/// `row(i)` of that matrix.
fn tame<T: Scalar, B: Backend>(
    (rows, cols): (usize, usize),
    row: impl Fn(usize) -> usize,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let diagonal = T::from_f64(3.0 * (rows.max(cols) as f64).sqrt());
    Matrix::from_fn(rows, cols, |i, j| if row(i) == j { diagonal } else { random::element(1, row(i), j) }, ctx)
}

impl<T: Scalar, B: Backend> Workload<T, B> {
    pub fn new(job: &Job, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (call, none) = (job.call, (0, 0));
        let ((m, n), order) = (call.shape, call.side.unwrap_or(Side::Left).order(call.shape));
        let k = if call.depth == 0 { m.min(n) } else { call.depth };
        // Enough for a sparse row to be scattered over.
        let inner = m.max(256 * k).next_multiple_of(call.block);
        let [a, b, c] = match call.routine {
            Gemv | Symv | Hemv => [(m, n), (n, 1), (m, 1)],
            Trmv | Trsv => [(m, m), none, (m, 1)],
            Gemm | Gemmt => [(m, k), (k, n), (m, n)],
            Symm | Hemm => [(order, order), (m, n), (m, n)],
            Syrk | Herk | Syr2k | Her2k => [(m, k), (m, k), (m, m)],
            Trmm | Trsm | Potrs | Getrs => [(order, order), none, (m, n)],
            Spmv | Spmm => [none, (inner, n), (m, n)],
            Geqrf => [none, (m.min(n), 1), (m, n)],
            Ungqr => [none, (k, 1), (m, n)],
            Unmqr => [(order, k), (k, 1), (m, n)],
            _ => [none, none, (m, n)],
        };
        let is_pivoted = call.routine == Getrf;
        let (mut a, mut b) = (tame(a, |i| i, ctx)?, random::general(b.0, b.1, 2, ctx)?);
        let mut c = tame(c, |i| if is_pivoted { m - 1 - i } else { i }, ctx)?;
        let mut pivots = Pivots::new(m, if is_pivoted { n } else { m }, ctx)?;
        match call.routine {
            Getrs => tile::getrf(&mut a, &mut pivots, ctx)?,
            Ungqr => tile::geqrf(&mut c.as_tile_mut().slice(.., ..k), &mut b, ctx)?,
            Unmqr => tile::geqrf(&mut a, &mut b, ctx)?,
            _ => {}
        }
        let shape = call.locality.map_or(none, |_| (m, inner));
        let sparse =
            random::sparse(shape, call.block, k.div_ceil(call.block), call.locality.unwrap_or(Locality::Local), 3)?;
        Ok(Self {
            sparse: SparseMatrix::new(&sparse, ctx)?,
            job: *job,
            a,
            b,
            first_c: Matrix::from_tile(&c, ctx)?,
            c,
            pivots,
        })
    }

    fn call(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        let Self { job: Job { knob, call }, a, b, c, pivots, sparse, .. } = self;
        let (uplo, side) = (call.uplo.unwrap_or(Uplo::Lower), call.side.unwrap_or(Side::Left));
        let (plain, diag, one) = (Op::NoTrans, Diag::NonUnit, T::one());
        match (*knob, call.routine) {
            (Knob::TileSize, Potrf) => solvers::cholesky(c, uplo, ctx).map(drop),
            (Knob::TileSize, Getrf) => solvers::lu_in_place(c, pivots, ctx),
            (Knob::TileSize, _) => solvers::qr_in_place(c, b, ctx),
            (_, Gemv) => tile::gemv(plain, one, a, b, one, c, ctx),
            (_, Symv) => tile::symv(uplo, one, a, b, one, c, ctx),
            (_, Hemv) => tile::hemv(uplo, one, a, b, one, c, ctx),
            (_, Trmv) => tile::trmv(uplo, plain, diag, a, c, ctx),
            (_, Trsv) => tile::trsv(uplo, plain, diag, a, c, ctx),
            (_, Gemm) => tile::gemm(plain, plain, one, a, b, one, c, ctx),
            (_, Gemmt) => tile::gemmt(uplo, plain, plain, one, a, b, one, c, ctx),
            (_, Symm) => tile::symm(side, uplo, one, a, b, one, c, ctx),
            (_, Hemm) => tile::hemm(side, uplo, one, a, b, one, c, ctx),
            (_, Syrk) => tile::syrk(uplo, plain, one, a, one, c, ctx),
            (_, Herk) => tile::herk(uplo, plain, one.re(), a, one.re(), c, ctx),
            (_, Syr2k) => tile::syr2k(uplo, plain, one, a, b, one, c, ctx),
            (_, Her2k) => tile::her2k(uplo, plain, one, a, b, one.re(), c, ctx),
            (_, Trmm) => tile::trmm(side, uplo, plain, diag, one, a, c, ctx),
            (_, Trsm) => tile::trsm(side, uplo, plain, diag, one, a, c, ctx),
            (_, Potrf) => tile::potrf(uplo, c, ctx),
            (_, Potrs) => tile::potrs(uplo, a, c, ctx),
            (_, Potri) => tile::potri(uplo, c, ctx),
            (_, Trtri) => tile::trtri(uplo, diag, c, ctx),
            (_, Lauum) => tile::lauum(uplo, c, ctx),
            (_, Getrf) => tile::getrf(c, pivots, ctx),
            (_, Getrs) => tile::getrs(plain, a, pivots, c, ctx),
            (_, Geqrf) => tile::geqrf(c, b, ctx),
            (_, Ungqr) => tile::ungqr(c, b, ctx),
            (_, Unmqr) => tile::unmqr(side, plain, a, b, c, ctx),
            (_, Spmv) => sparse::spmv(plain, one, sparse, b, one, c, ctx),
            (_, Spmm) => sparse::spmm(plain, one, sparse, b, one, c, ctx),
            (_, other) => Err(Error::unavailable(format!("tuning {other}"), "it has no workload")),
        }
    }

    /// The time of one call.
    fn time(&mut self, ctx: &ExecutionContext<B>) -> Result<Duration> {
        self.c.as_tile_mut().copy_from(self.first_c.as_tile(), ctx)?;
        ctx.synchronize()?;
        let start = Instant::now();
        self.call(ctx)?;
        ctx.synchronize().map(|()| start.elapsed())
    }

    /// The mean time of a few.
    pub fn seconds(&mut self, ctx: &ExecutionContext<B>) -> Result<f64> {
        let (mut total, mut calls) = (Duration::ZERO, 0);
        while total < SAMPLE {
            total += self.time(ctx)?;
            calls += 1;
        }
        Ok(total.as_secs_f64() / f64::from(calls))
    }

    /// The output of one call, on the host.
    pub fn result(&mut self, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
        self.time(ctx)?;
        self.c.to_col_major(ctx)
    }

    /// Whether two results differ by no more than rounding in `T` explains.
    pub fn agrees(&self, result: &[T], reference: &[T]) -> bool {
        let (rows, cols) = self.job.call.shape;
        agrees(result, reference, self.job.call.locality.map_or(rows.max(cols), |_| 64).max(self.job.call.depth))
    }
}

/// Rounding errors add up like a random walk. Entries are weighed by their own size, so that neither a large diagonal nor
/// a triangle that is left alone can hide an error; the smallest tenth count as that large, since they have cancelled.
fn agrees<T: Scalar>(result: &[T], reference: &[T], terms: usize) -> bool {
    let sample = reference.iter().step_by((reference.len() / 1000) | 1).map(|value| value.abs().to_f64());
    let mut sizes: Vec<_> = sample.collect();
    sizes.sort_by(f64::total_cmp);
    let least = sizes[sizes.len() / 10].max(f64::MIN_POSITIVE).powi(2).max(f64::MIN_POSITIVE);
    let errors =
        result.iter().zip(reference).map(|(&x, &y)| (x - y).to_c64().norm_sqr() / y.to_c64().norm_sqr().max(least));
    (errors.sum::<f64>() / reference.len() as f64).sqrt() <= 10.0 * (terms as f64).sqrt() * T::epsilon().to_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_of_lower_precision_does_not_agree() {
        let reference: Vec<f32> = (0..4096).map(|i| if i % 65 == 0 { 1e4 } else { random::element(1, i, 0) }).collect();
        let keeping = |bits: u32| reference.iter().map(move |x| f32::from_bits(x.to_bits() & (!0 << (23 - bits))));
        assert!(agrees(&keeping(21).collect::<Vec<_>>(), &reference, 4096));
        // TF32 keeps ten.
        assert!(!agrees(&keeping(10).collect::<Vec<_>>(), &reference, 4096));
        assert!(!agrees(&[f32::NAN], &[1.0], 1));
    }
}
