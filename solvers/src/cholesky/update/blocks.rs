//! `Q` as a product of small dense ones, each of which mixes `X` with a block column of `L`.

use crate::cholesky::factor_ops;
use crate::prelude::*;
use crate::qr::qr;

pub fn update<T: Scalar, B: Backend>(
    factor: TileMut<T, B>,
    uplo: Uplo,
    x: Matrix<T, B>,
    width: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let mut mixer = Mixer::new(factor, uplo, x, width, ctx)?;
    for j in (0..mixer.order()).step_by(width) {
        mixer.load(j, ctx)?;
        let top = mixer.stack(j).slice(..mixer.block_width(j), ..);
        let q = qr(Matrix::from_adjoint(&top, ctx)?, ctx)?.full_q(ctx)?;
        mixer.store(j, q.as_tile(), ctx)?;
    }
    mixer.make_diagonal_positive(ctx)
}

pub fn downdate<T: Scalar, B: Backend>(
    factor: TileMut<T, B>,
    uplo: Uplo,
    p: Matrix<T, B>,
    mut r: Matrix<T, B>,
    width: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let mut mixer = Mixer::new(factor, uplo, Matrix::zeros(p.rows(), p.cols(), ctx)?, width, ctx)?;
    for j in (0..p.rows()).step_by(width).rev() {
        mixer.load(j, ctx)?;
        let q = absorbing(p.as_tile().slice(j..j + mixer.block_width(j), ..), &mut r, mixer.stack(j), ctx)?;
        mixer.store(j, q.as_tile(), ctx)?;
    }
    mixer.make_diagonal_positive(ctx)
}

/// The `Q` for which `Qᴴ·[P; R] = [0; R̃]` and the first columns of `stack·Q` are lower triangular. `R̃` replaces `R`.
fn absorbing<T: Scalar, B: Backend>(
    p: TileRef<T, B>,
    r: &mut Matrix<T, B>,
    stack: TileRef<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let ((block, k), one, zero) = (p.shape(), T::one(), T::zero());
    let mut column = Matrix::zeros(block + k, k, ctx)?;
    let [mut upper, mut lower] = column.as_tile_mut().split_rows(block);
    tile::lacpy(Part::Full, &p, &mut upper, ctx)?;
    tile::lacpy(Part::Full, r, &mut lower, ctx)?;
    let column = qr(column, ctx)?;
    *r = column.r(ctx)?;

    // The complement of that column may be any basis, so it is turned to suit the diagonal block.
    let basis = column.full_q(ctx)?;
    let ([range, complement], mut turned) = (basis.as_tile().split_cols(k), Matrix::zeros(block, block, ctx)?);
    tile::gemm(Op::ConjTrans, Op::ConjTrans, one, &complement, &stack.slice(..block, ..), zero, &mut turned, ctx)?;
    let mut q = Matrix::zeros(block + k, block + k, ctx)?;
    let [mut for_l, mut for_x] = q.as_tile_mut().split_cols(block);
    tile::lacpy(Part::Full, &complement, &mut for_l, ctx)?;
    tile::lacpy(Part::Full, &range, &mut for_x, ctx)?;
    qr(turned, ctx)?.apply_q(Side::Right, Op::NoTrans, &mut for_l, ctx)?;
    Ok(q)
}

/// The factor as a lower triangle `L`, the columns `X` beside it, and room to mix a block column of one with the other.
struct Mixer<'a, T, B: Backend> {
    factor: TileMut<'a, T, B>,
    uplo: Uplo,
    x: Matrix<T, B>,
    stack: Matrix<T, B>,
    /// The columns in a block.
    width: usize,
}

impl<'a, T: Scalar, B: Backend> Mixer<'a, T, B> {
    fn new(
        factor: TileMut<'a, T, B>,
        uplo: Uplo,
        x: Matrix<T, B>,
        width: usize,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        Ok(Self { factor, uplo, stack: Matrix::zeros(x.rows(), width + x.cols(), ctx)?, x, width })
    }

    fn order(&self) -> usize {
        self.x.rows()
    }

    fn block_width(&self, j: usize) -> usize {
        self.width.min(self.order() - j)
    }

    /// What turns the stored triangle into `L`.
    fn op(&self) -> Op {
        factor_ops(self.uplo)[0]
    }

    /// `[L X]` from row `j` down, for the block column that starts at `j`.
    fn stack(&self, j: usize) -> TileRef<'_, T, B> {
        self.stack.as_tile().slice(j.., ..self.block_width(j) + self.x.cols())
    }

    fn load(&mut self, j: usize, ctx: &ExecutionContext<B>) -> Result<()> {
        let (block, op, zero) = (self.block_width(j), self.op(), T::zero());
        let [mut l, x] = self.stack.as_tile_mut().slice(j.., ..).split_cols(block);
        tile::laset(Part::Full, zero, zero, &mut l.reborrow().slice(..block, ..), ctx)?;
        tile::geadd(Part::Lower, op, T::one(), &op.slice(self.factor.as_view(), j.., j..j + block), zero, &mut l, ctx)?;
        tile::lacpy(Part::Full, &self.x.as_tile().slice(j.., ..), &mut x.slice(.., ..self.x.cols()), ctx)
    }

    /// `[L X] ← stack·Q`
    fn store(&mut self, j: usize, q: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let (block, one, zero, plain) = (self.block_width(j), T::one(), T::zero(), Op::NoTrans);
        let (stack, [for_l, for_x]) = (self.stack.as_tile().slice(j.., ..q.rows()), q.split_cols(block));
        tile::gemm(plain, plain, one, &stack, &for_x, zero, &mut self.x.as_tile_mut().slice(j.., ..), ctx)?;
        ctx.workspace(stack.rows(), block, |mut l| {
            tile::gemm(plain, plain, one, &stack, &for_l, zero, &mut l, ctx)?;
            put_columns(l.as_view(), self.factor.reborrow(), self.uplo, j, ctx)
        })
    }

    /// Reflectors leave a real diagonal of either sign, and the products a trace of an imaginary part.
    fn make_diagonal_positive(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        let (n, diagonal) = (self.order(), self.factor.as_view().diagonal().to_col_major(ctx)?);
        let signs = Matrix::from_fn(n, 1, |i, _| T::from_f64(diagonal[i].re().to_f64().signum()), ctx)?;
        for j in (0..n).step_by(self.width) {
            self.load(j, ctx)?;
            let block = j..j + self.block_width(j);
            let mut l = self.stack.as_tile_mut().slice(j.., ..block.len());
            tile::scale_cols(&signs.as_tile().slice(block, ..), &mut l, ctx)?;
            put_columns(l.as_view(), self.factor.reborrow(), self.uplo, j, ctx)?;
        }
        let positive: Vec<_> = diagonal.iter().map(|pivot| T::from_real(pivot.re().abs())).collect();
        tile::upload(HostRef::col_major(1, n, &positive)?, &mut self.factor.reborrow().diagonal(), ctx)?;
        tile::check_finite(self.uplo.into(), &self.factor, ctx)
    }
}

/// Stores `l`, the columns of `L` from row and column `j` on, in the factor's triangle.
fn put_columns<T: Scalar, B: Backend>(
    l: TileRef<T, B>,
    factor: TileMut<T, B>,
    uplo: Uplo,
    j: usize,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let [op, _] = factor_ops(uplo);
    tile::geadd(uplo.into(), op, T::one(), &l, T::zero(), &mut op.slice(factor, j.., j..j + l.cols()), ctx)
}
