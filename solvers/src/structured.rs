//! Whole triangular and Hermitian matrices, of which one triangle is stored.

use crate::prelude::*;

/// A borrowed triangular matrix.
#[derive(Clone, Copy, Debug)]
pub struct Triangular<'a, T, B: Backend> {
    a: TileRef<'a, T, B>,
    uplo: Uplo,
    diag: Diag,
}

impl<'a, T: Scalar, B: Backend> Triangular<'a, T, B> {
    /// Takes the named triangle of the square matrix `a`.
    pub fn new(a: &'a impl AsTile<T, B>, uplo: Uplo, diag: Diag) -> Result<Self> {
        Self::of_tile(a.as_tile(), uplo, diag)
    }

    pub(crate) fn of_tile(a: TileRef<'a, T, B>, uplo: Uplo, diag: Diag) -> Result<Self> {
        order_of("triangular", "a", a)?;
        Ok(Self { a: a.with_origin((0, 0)), uplo, diag })
    }

    /// The order of `A`.
    pub fn order(&self) -> usize {
        self.a.rows()
    }

    /// `op(A)⁻¹·B` on the left, or `B·op(A)⁻¹` on the right. A zero on the diagonal gives [`Error::Singular`].
    pub fn solve(&self, side: Side, op: Op, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut x = Matrix::from_tile(b, ctx)?;
        self.solve_in_place(side, op, &mut x, ctx)?;
        Ok(x)
    }

    /// The same over `B`, whose values are unspecified after a failure.
    pub fn solve_in_place(
        &self,
        side: Side,
        op: Op,
        b: &mut impl AsTileMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        check_partner("solve", side, b.as_tile(), self.order())?;
        as_routine("solve", ctx, |ctx| {
            if self.diag == Diag::NonUnit {
                tile::check_diagonal(&self.a, ctx)?;
            }
            tile::trsm(side, self.uplo, op, self.diag, T::one(), &self.a, b, ctx)
        })
    }

    /// `op(A)·B` on the left, or `B·op(A)` on the right.
    pub fn multiply(
        &self,
        side: Side,
        op: Op,
        b: &impl AsTile<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Matrix<T, B>> {
        let mut product = room_for_product(side, b.as_tile(), self.order(), ctx)?;
        tile::trmm_into(side, self.uplo, op, self.diag, T::one(), &self.a, b, &mut product, ctx)?;
        Ok(product)
    }

    /// `A⁻¹`, with its zeros and its diagonal written out. [`tile::trtri`] works in place.
    pub fn inverse(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut inverse = Matrix::from_part(self.uplo.into(), &self.a, ctx)?;
        if self.diag == Diag::Unit {
            tile::laset(Part::Full, T::one(), T::one(), &mut inverse.as_tile_mut().diagonal(), ctx)?;
        }
        as_routine("inverse", ctx, |ctx| tile::trtri(self.uplo, self.diag, &mut inverse, ctx))?;
        Ok(inverse)
    }
}

/// A borrowed Hermitian or real symmetric matrix.
#[derive(Clone, Copy, Debug)]
pub struct Hermitian<'a, T, B: Backend> {
    a: TileRef<'a, T, B>,
    uplo: Uplo,
}

impl<'a, T: Scalar, B: Backend> Hermitian<'a, T, B> {
    /// Takes the named triangle of the square matrix `a`.
    pub fn new(a: &'a impl AsTile<T, B>, uplo: Uplo) -> Result<Self> {
        order_of("hermitian", "a", a.as_tile())?;
        Ok(Self { a: a.as_tile(), uplo })
    }

    /// `A·B` on the left, or `B·A` on the right.
    pub fn multiply(&self, side: Side, b: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        let mut product = room_for_product(side, b.as_tile(), self.a.rows(), ctx)?;
        self.multiply_into(side, b, &mut product, ctx).map(|()| product)
    }

    /// The same into a matrix of the shape of `B`, which is not read. It allocates nothing.
    pub fn multiply_into(
        &self,
        side: Side,
        b: &impl AsTile<T, B>,
        product: &mut impl AsTileMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Result<()> {
        tile::hemm(side, self.uplo, T::one(), &self.a, b, T::zero(), product, ctx)
    }
}

/// `A·Aᴴ` for `NoTrans`, or `Aᴴ·A` for `ConjTrans`: both triangles, exactly Hermitian, for the work of one.
pub fn gram<T: Scalar, B: Backend>(op: Op, a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    let (n, _) = op.shape(a.as_tile().shape());
    let mut product = Matrix::zeros(n, n, ctx)?;
    tile::herk(Uplo::Lower, op, One::one(), a, Zero::zero(), &mut product, ctx)?;
    tile::mirror(Symmetry::Hermitian, Uplo::Lower, &mut product, ctx)?;
    Ok(product)
}

fn check_partner<T: Scalar, B: Backend>(
    routine: &'static str,
    side: Side,
    b: TileRef<T, B>,
    order: usize,
) -> Result<()> {
    match b.shape() {
        shape if side.order(shape) == order => Ok(()),
        (rows, cols) => {
            Err(Error::invalid(routine, "b", format!("is {rows}x{cols}, and the matrix is {order}x{order}")))
        }
    }
}

fn room_for_product<T: Scalar, B: Backend>(
    side: Side,
    b: TileRef<T, B>,
    order: usize,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    check_partner("multiply", side, b, order)?;
    Matrix::zeros(b.rows(), b.cols(), ctx)
}
