//! The numerical rank, and a matrix of lower rank as a product of two of full rank.

use crate::prelude::*;
use crate::scaling::{self, Scaling};
use crate::{Triangular, lu, qr, svd};

/// The right singular vectors of an equilibrated copy `Dᵣ·A·D`, and its rank.
pub struct RowSpace<T, B: Backend> {
    pub rank: usize,
    vh: Matrix<T, B>,
    /// The singular value under which all is taken as rounding.
    noise: f64,
    /// Of the rows and of the columns.
    scalings: [Scaling<T, B>; 2],
}

impl<T: Scalar, B: Backend> RowSpace<T, B> {
    /// `cutoff` is relative to the largest singular value.
    pub fn of(a: TileRef<T, B>, cutoff: f64, ctx: &ExecutionContext<B>) -> Result<Self> {
        let space = Self::after_scaling(a, Side::Right, cutoff, ctx)?;
        if space.rank == space.vh.rows() || space.scalings.iter().all(Scaling::is_identity) {
            return Ok(space);
        }
        // Zeros can hide a bad scaling of one side from an equilibration that starts with the other.
        Ok(std::cmp::max_by_key(Self::after_scaling(a, Side::Left, cutoff, ctx)?, space, |space| space.rank))
    }

    fn after_scaling(a: TileRef<T, B>, first: Side, cutoff: f64, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (mut scaled, mut vh) = (Matrix::from_tile(&a, ctx)?, Matrix::zeros(a.rows().min(a.cols()), a.cols(), ctx)?);
        let scalings = scaling::equilibrate(Some(first), &mut scaled, ctx)?;
        let values = svd::decompose(scaled, None, Some(vh.as_tile_mut()), ctx)?.to_col_major(ctx)?;
        let noise = cutoff * values[0].to_f64();
        Ok(Self { rank: values.iter().take_while(|value| value.to_f64() > noise).count(), vh, noise, scalings })
    }

    /// `F` and `G` with `A = F·Gᴴ`. `F` is `rank` independent columns of `A·D`, and `G` combines them into all.
    pub fn split(self, a: TileRef<T, B>, ctx: &ExecutionContext<B>) -> Result<[Matrix<T, B>; 2]> {
        let (order, [rows, columns], rank) = (self.independent_first(ctx)?, &self.scalings, self.rank);
        let (mut scaled, mut sorted) = (Matrix::from_tile(&a, ctx)?, Matrix::zeros(a.rows(), a.cols(), ctx)?);
        columns.apply(Side::Right, &mut scaled, ctx)?;
        tile::gather_columns(&order, &scaled, &mut sorted, ctx)?;
        drop(scaled);
        let f = Matrix::from_tile(&sorted.as_tile().slice(.., ..rank), ctx)?;

        rows.apply(Side::Left, &mut sorted, ctx)?;
        let [independent, mut rest] = sorted.as_tile_mut().split_cols(rank);
        let basis = qr(independent, ctx)?;
        basis.apply_q(Side::Left, Op::ConjTrans, &mut rest, ctx)?;
        let mut weights = rest.slice(..rank, ..);
        if !columns.is_identity() {
            self.drop_noise(&mut weights, ctx)?;
        }
        let r = basis.factor().slice(..rank, ..);
        Triangular::new(&r, Uplo::Upper, Diag::NonUnit)?.solve_in_place(Side::Left, Op::NoTrans, &mut weights, ctx)?;
        tile::laset(Part::Full, T::zero(), T::one(), &mut sorted.as_tile_mut().slice(..rank, ..rank), ctx)?;

        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &column)| places[column] = place);
        let mut gh = Matrix::zeros(rank, a.cols(), ctx)?;
        tile::gather_columns(&places, &sorted.as_tile().slice(..rank, ..), &mut gh, ctx)?;
        columns.inverse(ctx)?.apply(Side::Right, &mut gh, ctx)?;
        Ok([f, Matrix::from_adjoint(&gh, ctx)?])
    }

    /// All columns: first `rank` that pivoting on the singular vectors finds independent, from the largest to the smallest.
    fn independent_first(&self, ctx: &ExecutionContext<B>) -> Result<Vec<usize>> {
        let v = Matrix::from_adjoint(&self.vh.as_tile().slice(..self.rank, ..), ctx)?;
        let mut order: Vec<_> = (0..v.rows()).collect();
        lu(v, ctx)?.pivots().to_indices(ctx)?.into_iter().enumerate().for_each(|(step, row)| order.swap(step, row));
        order[..self.rank].sort_by_key(|&column| self.scalings[1].exponent(column));
        Ok(order)
    }

    /// By rounding, a large column seems to depend a little on small ones. The solution of least norm would make use of
    /// that, with terms that are too large to cancel. In this order of the columns, zeros here keep it away from them.
    fn drop_noise(&self, coordinates: &mut TileMut<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let mut values = coordinates.to_col_major(ctx)?;
        values.iter_mut().filter(|value| value.abs().to_f64() <= self.noise).for_each(|value| *value = T::zero());
        coordinates.upload(HostRef::col_major(coordinates.rows(), coordinates.cols(), &values)?, ctx)
    }
}
