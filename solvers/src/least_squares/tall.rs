//! A matrix of full column rank, and its pseudoinverse.

use crate::prelude::*;
use crate::scaling::{Scaling, even_out, norms};
use crate::{Qr, qr};

/// `P·F·D = Q·R`, where `D` evens out the columns and `P`, if there is one, puts the heavy rows first.
pub struct Tall<T, B: Backend> {
    factor: Qr<T, B>,
    columns: Scaling<T, B>,
    order: Option<Pivots<B>>,
}

impl<T: Scalar, B: Backend> Tall<T, B> {
    pub fn new(mut f: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let columns = even_out(Side::Right, &mut f, ctx)?;
        Ok(Self { factor: qr(f, ctx)?, columns, order: None })
    }

    /// For rows of very different sizes. A reflector that starts in a light row would drown it in a heavy one.
    pub fn with_sorted_rows(mut f: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let columns = even_out(Side::Right, &mut f, ctx)?;
        let order = Pivots::from_indices(f.rows(), &sorting_swaps(&norms(Side::Left, f.as_tile(), ctx)?), ctx)?;
        tile::laswp(Direction::Forward, &order, &mut f, ctx)?;
        Ok(Self { factor: qr(f, ctx)?, columns, order: Some(order) })
    }

    /// An estimate from below, after the scaling of the columns.
    pub fn condition(&self, ctx: &ExecutionContext<B>) -> Result<f64> {
        self.factor.condition(ctx)
    }

    /// `F⁺·B`: the least-squares solution of `F·X = B`.
    pub fn solve(&self, mut b: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.order.iter().try_for_each(|order| tile::laswp(Direction::Forward, order, &mut b, ctx))?;
        self.factor.solve_in_place(&mut b, ctx)?;
        let mut x = Matrix::from_tile(&b.as_tile().slice(..self.columns.order(), ..), ctx)?;
        self.columns.apply(Side::Left, &mut x, ctx)?;
        Ok(x)
    }

    /// `(Fᴴ)⁺·B`: the minimum-norm solution of `Fᴴ·X = B`.
    pub fn solve_adjoint(&self, mut b: Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        self.columns.apply(Side::Left, &mut b, ctx)?;
        let mut x = self.factor.solve_adjoint(&b, ctx)?;
        self.order.iter().try_for_each(|order| tile::laswp(Direction::Backward, order, &mut x, ctx))?;
        Ok(x)
    }
}

/// The interchanges that sort `sizes` in descending order of their binary exponents, and otherwise keep their order.
fn sorting_swaps(sizes: &[f64]) -> Vec<usize> {
    let mut sorted: Vec<_> = (0..sizes.len()).collect();
    sorted.sort_by_cached_key(|&row| std::cmp::Reverse(sizes[row].log2().round() as i32));
    let (mut place_of, mut row_at): (Vec<_>, Vec<_>) = (0..sizes.len()).map(|row| (row, row)).unzip();
    let swap = |(step, row): (usize, usize)| {
        let place = place_of[row];
        (row_at[place], place_of[row_at[step]]) = (row_at[step], place);
        place
    };
    sorted.into_iter().enumerate().map(swap).collect()
}
