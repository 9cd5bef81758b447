//! Changing the factor by a low rank, with unitary transformations from the right.
//!
//! If `[L X]·Q = [L̃ 0]`, then `L̃·L̃ᴴ = L·Lᴴ + X·Xᴴ`; and if `[L 0]·Q = [L̃ X]`, it is `L·Lᴴ − X·Xᴴ`. Each `Q` is a product
//! of small ones, of which each mixes `X` with one block column of `L`.

use super::Cholesky;
use crate::prelude::*;
use crate::qr::qr;

impl<T: Scalar, B: Backend, M: AsTileMut<T, B>> Cholesky<T, B, M> {
    /// Turns this into the factor of `A + X·Xᴴ`, for an n by k `X`, in about `4·k·n²` operations. It waits.
    pub fn update(&mut self, x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let Some(x) = self.thin_copy("update", x.as_tile(), ctx)? else { return Ok(()) };
        let mut mixer = Mixer::new(self, x, ctx)?;
        decide("update", ctx, |ctx| {
            for j in (0..mixer.order()).step_by(mixer.width) {
                mixer.load(j, ctx)?;
                let (block, stack) = (mixer.block_width(j), mixer.stack(j));
                let q = qr(Matrix::from_adjoint(&stack.slice(..block, ..), ctx)?, ctx)?.full_q(ctx)?;
                mixer.store(j, q.as_tile(), ctx)?;
            }
            mixer.make_diagonal_positive(ctx)
        })
    }

    /// Turns this into the factor of `A − X·Xᴴ`. It waits.
    ///
    /// If that is not positive definite, the factor stays as it was. The position in the error is then that of the first
    /// column of `X` that is too much.
    pub fn downdate(&mut self, x: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let Some(mut p) = self.thin_copy("downdate", x.as_tile(), ctx)? else { return Ok(()) };
        let ((n, k), one) = (p.shape(), T::Real::one());

        // With `P = L⁻¹·X` and `Rᴴ·R = I − Pᴴ·P`, the columns of `[P; R]` are orthonormal. `Q` turns them into `[0; I]`.
        let mut r = Matrix::identity(k, ctx)?;
        tile::trsm(Side::Left, self.uplo, self.ops()[0], Diag::NonUnit, T::one(), &self.factor, &mut p, ctx)?;
        tile::herk(Uplo::Upper, Op::ConjTrans, -one, &p, one, &mut r, ctx)?;
        decide("downdate", ctx, |ctx| tile::potrf(Uplo::Upper, &mut r, ctx))?;

        let mut mixer = Mixer::new(self, Matrix::zeros(n, k, ctx)?, ctx)?;
        decide("downdate", ctx, |ctx| {
            for j in (0..n).step_by(mixer.width).rev() {
                mixer.load(j, ctx)?;
                let q = absorbing(p.as_tile().slice(j..j + mixer.block_width(j), ..), &mut r, mixer.stack(j), ctx)?;
                mixer.store(j, q.as_tile(), ctx)?;
            }
            mixer.make_diagonal_positive(ctx)
        })
    }

    /// A matrix with the same `X·Xᴴ` and at most n columns, unless it is empty.
    fn thin_copy(
        &self,
        routine: &'static str,
        x: TileRef<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Option<Matrix<T, B>>> {
        if x.rows() != self.order() {
            return Err(Error::invalid(
                routine,
                "x",
                format!("has {} rows, and the matrix has {}", x.rows(), self.order()),
            ));
        }
        decide(routine, ctx, |ctx| {
            tile::check_finite(Part::Full, &x, ctx)?;
            match x.shape() {
                (0, _) | (_, 0) => Ok(None),
                (n, k) if k <= n => Matrix::from_tile(&x, ctx).map(Some),
                _ => Matrix::from_adjoint(&qr(Matrix::from_adjoint(&x, ctx)?, ctx)?.r(ctx)?, ctx).map(Some),
            }
        })
    }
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
    fn new<M: AsTileMut<T, B>>(
        of: &'a mut Cholesky<T, B, M>,
        x: Matrix<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        // Blocks as wide as `X` take the fewest operations, but each block has a fixed cost too.
        let forced = of.factor.forced_tile_size().or(ctx.settings().tile_size);
        let width = forced.unwrap_or(x.cols().max(if B::QUEUED { 128 } else { 16 })).min(x.rows());
        let stack = Matrix::zeros(x.rows(), width + x.cols(), ctx)?;
        Ok(Self { factor: of.factor.as_tile_mut(), uplo: of.uplo, x, stack, width })
    }

    fn order(&self) -> usize {
        self.x.rows()
    }

    fn block_width(&self, j: usize) -> usize {
        self.width.min(self.order() - j)
    }

    /// What turns the stored triangle into `L`.
    fn op(&self) -> Op {
        if self.uplo == Uplo::Lower { Op::NoTrans } else { Op::ConjTrans }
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
        let (block, op, one, zero, plain) = (self.block_width(j), self.op(), T::one(), T::zero(), Op::NoTrans);
        let (stack, [for_l, for_x]) = (self.stack.as_tile().slice(j.., ..q.rows()), q.split_cols(block));
        tile::gemm(plain, plain, one, &stack, &for_x, zero, &mut self.x.as_tile_mut().slice(j.., ..), ctx)?;
        ctx.workspace(stack.rows(), block, |mut l| {
            tile::gemm(plain, plain, one, &stack, &for_l, zero, &mut l, ctx)?;
            tile::geadd(
                self.uplo.into(),
                op,
                one,
                &l,
                zero,
                &mut op.slice(self.factor.reborrow(), j.., j..j + block),
                ctx,
            )
        })
    }

    /// Reflectors leave a real diagonal of either sign, and the products a trace of an imaginary part.
    fn make_diagonal_positive(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        let (n, op, diagonal) = (self.order(), self.op(), self.factor.as_view().diagonal().to_col_major(ctx)?);
        let signs = Matrix::from_fn(n, 1, |i, _| T::from_f64(diagonal[i].re().to_f64().signum()), ctx)?;
        for j in (0..n).step_by(self.width) {
            self.load(j, ctx)?;
            let block = j..j + self.block_width(j);
            let mut l = self.stack.as_tile_mut().slice(j.., ..block.len());
            tile::scale_cols(&signs.as_tile().slice(block.clone(), ..), &mut l, ctx)?;
            tile::geadd(
                self.uplo.into(),
                op,
                T::one(),
                &l,
                T::zero(),
                &mut op.slice(self.factor.reborrow(), j.., block),
                ctx,
            )?;
        }
        let positive: Vec<_> = diagonal.iter().map(|pivot| T::from_real(pivot.re().abs())).collect();
        tile::upload(HostRef::col_major(1, n, &positive)?, &mut self.factor.reborrow().diagonal(), ctx)?;
        tile::check_finite(self.uplo.into(), &self.factor, ctx)
    }
}
