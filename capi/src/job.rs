//! A checked call, which any backend can run once its operands are there.

use tileblas::HostMut;
use tileblas::extend::views;
use tileblas::prelude::*;

/// A routine with its flags, and with the short arrays that always lie on the host.
pub enum Work<'a, T> {
    Gemm(Op, Op),
    Symm(Symmetry, Side, Uplo),
    RankK(Symmetry, Uplo, Op),
    Rank2K(Symmetry, Uplo, Op),
    Trmm(Side, Uplo, Op, Diag),
    Trsm(Side, Uplo, Op, Diag),
    Potrf(Uplo),
    Potrs(Uplo),
    Potri(Uplo),
    Trtri(Uplo, Diag),
    /// The pivots that it writes count from 1.
    Getrf(&'a mut [i32]),
    /// The pivots that it reads count from 0.
    Getrs(Op, &'a [usize]),
    Geqrf(&'a mut [T]),
    Ungqr,
    Unmqr(Side, Op),
}

/// The matrices of a call. An input that it lacks is empty.
pub struct Operands<'a, T, B: Backend> {
    pub inputs: [TileRef<'a, T, B>; 2],
    pub output: TileMut<'a, T, B>,
}

pub struct Job<'a, T> {
    pub work: Work<'a, T>,
    pub operands: Operands<'a, T, Cpu>,
    /// The weights of the inputs and of the old output. What has a weight of zero is not read.
    pub weights: [T; 2],
}

impl<'a, T: Scalar> Job<'a, T> {
    pub fn new(work: Work<'a, T>, output: TileMut<'a, T, Cpu>) -> Self {
        let empty = TileRef::from_slice(&[], 0, 0, 1).expect("it has no element");
        Self { work, operands: Operands { inputs: [empty; 2], output }, weights: [T::one(); 2] }
    }

    pub fn reading(mut self, first: TileRef<'a, T, Cpu>, second: Option<TileRef<'a, T, Cpu>>) -> Self {
        self.operands.inputs = [first, second.unwrap_or(self.operands.inputs[1])];
        self
    }

    pub fn weighted(self, alpha: T, beta: T) -> Self {
        Self { weights: [alpha, beta], ..self }
    }

    /// The part of the output that is the routine's to write.
    pub fn written_part(&self) -> Part {
        use Work::*;
        match self.work {
            RankK(_, uplo, _) | Rank2K(_, uplo, _) | Potrf(uplo) | Potri(uplo) | Trtri(uplo, _) => uplo.into(),
            _ => Part::Full,
        }
    }

    /// The output, or a copy of it, without a unit diagonal: that may be another factor's.
    pub fn writable<'b, B: Backend>(work: &Work<T>, output: TileMut<'b, T, B>) -> TileMut<'b, T, B> {
        match *work {
            Work::Trtri(uplo, Diag::Unit) => {
                let order = output.rows() - 1;
                uplo.strictly(output).slice(..order, ..order)
            }
            _ => output,
        }
    }

    /// Roughly the floating-point operations.
    pub fn operations(&self) -> f64 {
        let Operands { inputs: [a, _], output } = &self.operands;
        let (m, n) = (output.rows() as f64, output.cols() as f64);
        let (short, long) = (m.min(n), m.max(n));
        let depth = |op: Op| op.shape(a.shape()).1 as f64;
        let per_element = match self.work {
            _ if self.weights[0].is_zero() => 0.0,
            Work::Gemm(op, _) | Work::Rank2K(.., op) => 2.0 * depth(op),
            Work::RankK(.., op) => depth(op),
            Work::Trmm(..) | Work::Trsm(..) => a.rows() as f64,
            Work::Symm(..) | Work::Potrs(_) | Work::Getrs(..) => 2.0 * a.rows() as f64,
            Work::Potrf(_) | Work::Trtri(..) => n / 3.0,
            Work::Potri(_) => 2.0 * n / 3.0,
            Work::Getrf(_) => short * (1.0 - short / long / 3.0),
            Work::Geqrf(_) | Work::Ungqr => 2.0 * short * (1.0 - short / long / 3.0),
            Work::Unmqr(..) => 3.0 * a.cols() as f64,
        };
        m * n * per_element * if T::IS_COMPLEX { 4.0 } else { 1.0 }
    }
}

impl<T: Scalar> Work<'_, T> {
    /// A factorization that fails numerically has still written all that it writes.
    pub fn run<B: Backend>(
        &mut self,
        [alpha, beta]: [T; 2],
        operands: Operands<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        let Operands { inputs: [a, b], output: mut c } = operands;
        match *self {
            Self::Gemm(op_a, op_b) => views::gemm(op_a, op_b, alpha, a, b, beta, c, ctx),
            Self::Symm(symmetry, side, uplo) => views::symm(symmetry, side, uplo, alpha, a, b, beta, c, ctx),
            Self::RankK(symmetry, uplo, op) => views::rank_k(symmetry, uplo, op, alpha, a, beta, c, ctx),
            Self::Rank2K(symmetry, uplo, op) => views::rank_2k(symmetry, uplo, op, alpha, a, b, beta, c, ctx),
            Self::Trmm(side, uplo, op, diag) => views::trmm(side, uplo, op, diag, alpha, a, c, ctx),
            Self::Trsm(side, uplo, op, diag) => views::trsm(side, uplo, op, diag, alpha, a, c, ctx),
            Self::Potrf(uplo) => solvers::cholesky(c, uplo, ctx).map(drop),
            Self::Potrs(uplo) => solvers::Cholesky::from_parts(a, uplo)?.solve_in_place(&mut c, ctx),
            Self::Potri(uplo) => views::potri(uplo, c, ctx),
            Self::Trtri(uplo, diag) => views::trtri(uplo, diag, c, ctx),
            Self::Getrf(ref mut ipiv) => {
                let mut pivots = Pivots::new(c.rows(), c.cols(), ctx)?;
                let factored = solvers::lu_in_place(&mut c, &mut pivots, ctx);
                pivots.view().indices().download(HostMut::col_major(ipiv.len(), 1, ipiv)?, ctx).and(factored)
            }
            Self::Getrs(op, rows) => tile::getrs(op, &a, &Pivots::from_indices(rows.len(), rows, ctx)?, &mut c, ctx),
            Self::Geqrf(ref mut tau) => ctx.workspace(tau.len(), 1, |mut found| {
                let factored = solvers::qr_in_place(&mut c, &mut found, ctx);
                found.download(HostMut::col_major(tau.len(), 1, tau)?, ctx).and(factored)
            }),
            Self::Ungqr => views::ungqr(c, a, ctx),
            Self::Unmqr(side, op) => views::unmqr(side, op, a, b, c, ctx),
        }
    }
}
