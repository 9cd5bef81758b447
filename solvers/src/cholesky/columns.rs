//! Lets the factorization be written once, for the lower triangle.

use tileblas_handles::{Access, Strided};

use super::factor_ops;
use crate::prelude::*;

/// Some columns of the lower triangle, from some row down. For `Upper` it stands for their mirror image, and each
/// operation is mirrored with it. Counts past the edge stop at the edge.
#[derive(Clone, Copy)]
pub struct Columns<V> {
    tile: V,
    uplo: Uplo,
}

impl<'a, T: Scalar, B: Backend, A: Access> Columns<Strided<'a, T, B, A>> {
    pub fn new(tile: Strided<'a, T, B, A>, uplo: Uplo) -> Self {
        Self { tile, uplo }
    }

    /// What turns the stored tile into the columns that it stands for.
    fn op(&self) -> Op {
        factor_ops(self.uplo)[0]
    }

    pub fn width(&self) -> usize {
        self.op().shape(self.tile.shape()).1
    }

    pub fn reborrow(&mut self) -> Columns<Strided<'_, T, B, A>> {
        Columns::new(self.tile.reborrow(), self.uplo)
    }

    pub fn shared(self) -> Columns<TileRef<'a, T, B>> {
        Columns::new(self.tile.into_view(), self.uplo)
    }

    /// Splits the stored tile between its rows, or else between its columns.
    fn cut(self, between_rows: bool, at: usize) -> [Self; 2] {
        let (rows, cols) = self.tile.shape();
        let halves = if between_rows { self.tile.split_rows(at.min(rows)) } else { self.tile.split_cols(at.min(cols)) };
        halves.map(|tile| Self::new(tile, self.uplo))
    }

    /// The first `width` columns, and the rest.
    pub fn split(self, width: usize) -> [Self; 2] {
        let is_mirrored = self.uplo == Uplo::Upper;
        self.cut(is_mirrored, width)
    }

    /// The first `height` rows, and the rest.
    pub fn split_rows(self, height: usize) -> [Self; 2] {
        let is_mirrored = self.uplo == Uplo::Upper;
        self.cut(!is_mirrored, height)
    }

    /// The square at the top, and the rest.
    pub fn split_at_diagonal(self) -> [Self; 2] {
        let width = self.width();
        self.split_rows(width)
    }

    /// Without the first `height` rows.
    pub fn below(self, height: usize) -> Self {
        let [_, rest] = self.split_rows(height);
        rest
    }
}

impl<T: Scalar, B: Backend> Columns<TileMut<'_, T, B>> {
    /// `self ← self − x·xᴴ` on a diagonal tile.
    pub fn subtract_square(&mut self, x: Columns<TileRef<T, B>>, ctx: &ExecutionContext<B>) -> Result<()> {
        tile::herk(self.uplo, self.op(), -T::Real::one(), &x.tile, T::Real::one(), &mut self.tile, ctx)
    }

    /// `self ← self − x·yᴴ`
    pub fn subtract_product(
        &mut self,
        x: Columns<TileRef<T, B>>,
        y: Columns<TileRef<T, B>>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        let one = T::one();
        match self.uplo {
            Uplo::Lower => tile::gemm(Op::NoTrans, Op::ConjTrans, -one, &x.tile, &y.tile, one, &mut self.tile, ctx),
            Uplo::Upper => tile::gemm(Op::ConjTrans, Op::NoTrans, -one, &y.tile, &x.tile, one, &mut self.tile, ctx),
        }
    }

    /// `self ← chol(self)` on a diagonal tile.
    pub fn factor(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        tile::potrf(self.uplo, &mut self.tile, ctx)
    }

    /// `self ← self·l⁻ᴴ` for a factored diagonal tile `l`.
    pub fn divide_by_adjoint(&mut self, l: Columns<TileRef<T, B>>, ctx: &ExecutionContext<B>) -> Result<()> {
        let side = if self.uplo == Uplo::Lower { Side::Right } else { Side::Left };
        tile::trsm(side, self.uplo, Op::ConjTrans, Diag::NonUnit, T::one(), &l.tile, &mut self.tile, ctx)
    }
}
