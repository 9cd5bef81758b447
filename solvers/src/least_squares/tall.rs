//! A matrix of full column rank, and its pseudoinverse.

use crate::prelude::*;
use crate::scaling::{Scaling, even_out, norms};
use crate::{Qr, lu, qr};

/// `P·F·D = Q·R`, where `D` evens out the columns and `P` puts the heavy rows first. A reflector that started in a
/// light row would drown it in a heavy one.
pub struct Tall<T, B: Backend> {
    factor: Qr<T, B>,
    columns: Scaling<T, B>,
    order: Pivots<B>,
}

impl<T: Scalar, B: Backend> Tall<T, B> {
    pub fn new(f: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::ordered_by(|f| Ok(heaviest_first(&norms(Side::Left, f.as_tile(), ctx)?, f.cols())), f, ctx)
    }

    /// Starts each reflector in a row that is heavy in its own column, at the price of an LU factorization. Columns that
    /// share no row then stay exactly apart.
    pub fn with_pivoting(f: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::ordered_by(|f| lu(Matrix::from_tile(f, ctx)?, ctx)?.pivots().to_indices(ctx), f, ctx)
    }

    fn ordered_by(
        swaps: impl FnOnce(&Matrix<T, B>) -> Result<Vec<usize>>,
        mut f: Matrix<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        let columns = even_out(Side::Right, &mut f, ctx)?;
        let order = Pivots::from_indices(f.rows(), &swaps(&f)?, ctx)?;
        tile::laswp(Direction::Forward, &order, &mut f, ctx)?;
        Ok(Self { factor: qr(f, ctx)?, columns, order })
    }

    /// An estimate from below, after the scaling of the columns.
    pub fn condition(&self, ctx: &ExecutionContext<B>) -> Result<f64> {
        self.factor.condition(ctx)
    }

    /// `F⁺·B`: the least-squares solution of `F·X = B`.
    pub fn solve(&self, mut b: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        tile::laswp(Direction::Forward, &self.order, &mut b, ctx)?;
        self.factor.solve_in_place(&mut b, ctx)?;
        let mut x = Matrix::from_tile(&b.as_tile().slice(..self.columns.order(), ..), ctx)?;
        self.columns.apply(Side::Left, &mut x, ctx)?;
        Ok(x)
    }

    /// `(Fᴴ)⁺·B`: the minimum-norm solution of `Fᴴ·X = B`.
    pub fn solve_adjoint(&self, mut b: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.columns.apply(Side::Left, &mut b, ctx)?;
        let mut x = self.factor.solve_adjoint(&b, ctx)?;
        tile::laswp(Direction::Backward, &self.order, &mut x, ctx)?;
        Ok(x)
    }
}

/// The interchanges that bring the `count` largest of `sizes` to the front, in descending order of their binary exponents.
fn heaviest_first(sizes: &[f64], count: usize) -> Vec<usize> {
    let mut sorted: Vec<_> = (0..sizes.len()).collect();
    let key = |&row: &usize| (std::cmp::Reverse(sizes[row].to_bits() >> (f64::MANTISSA_DIGITS - 1)), row);
    sorted.select_nth_unstable_by_key(count - 1, key);
    sorted.truncate(count);
    sorted.sort_unstable_by_key(key);
    let (mut place_of, mut row_at): (Vec<_>, Vec<_>) = (0..sizes.len()).map(|row| (row, row)).unzip();
    let swap = |(step, row): (usize, usize)| {
        let (place, displaced) = (place_of[row], row_at[step]);
        (row_at[place], place_of[displaced]) = (displaced, place);
        place
    };
    sorted.into_iter().enumerate().map(swap).collect()
}
