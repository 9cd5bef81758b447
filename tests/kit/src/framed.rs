//! Operands that show any stray read or write.

use tileblas::prelude::*;

use crate::{Dense, UNTOUCHED};

/// The rows above and the columns left of the operand. Odd, so that it is not aligned.
const MARGIN: (usize, usize) = (3, 1);

/// An operand in the middle of a larger matrix of NaN.
///
/// The NaN is a signalling one: reading it spoils the result, and any arithmetic on it changes its bits. Entries that
/// are [`UNTOUCHED`] hold it too.
pub struct Framed<T, B: Backend> {
    whole: Matrix<T, B>,
    shape: (usize, usize),
}

fn signalling_nan<T: Scalar>() -> T {
    let part: T::Real = match size_of::<T::Real>() {
        4 => bytemuck::cast(0x7f80_0777u32),
        _ => bytemuck::cast(0x7ff0_0000_0000_0777u64),
    };
    T::from_parts(part, part)
}

impl<T: Scalar, B: Backend> Framed<T, B> {
    /// Uploads `values`.
    pub fn new(values: &Dense, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (rows, cols) = values.shape();
        let entry = |i: usize, j: usize| match (i.wrapping_sub(MARGIN.0), j.wrapping_sub(MARGIN.1)) {
            (i, j) if i < rows && j < cols && !values[(i, j)].re.is_nan() => T::from_c64(values[(i, j)]),
            _ => signalling_nan(),
        };
        Ok(Self { whole: Matrix::from_fn(rows + MARGIN.0 + 2, cols + MARGIN.1 + 1, entry, ctx)?, shape: (rows, cols) })
    }

    /// Downloads the operand. It asserts that the frame is intact, and that the operand holds no new NaN.
    #[track_caller]
    pub fn values(&self, ctx: &ExecutionContext<B>) -> Result<Dense> {
        let (rows, cols) = self.shape;
        let mut values = Dense::filled(self.shape, UNTOUCHED);
        for (index, value) in self.whole.to_col_major(ctx)?.into_iter().enumerate() {
            let (i, j) = (index % self.whole.rows(), index / self.whole.rows());
            let (i, j) = (i.wrapping_sub(MARGIN.0), j.wrapping_sub(MARGIN.1));
            if bytemuck::bytes_of(&value) != bytemuck::bytes_of(&signalling_nan::<T>()) {
                assert!(
                    i < rows && j < cols,
                    "({}, {}) is outside {rows}x{cols}, and was written",
                    i as isize,
                    j as isize
                );
                assert!(!value.to_c64().is_nan(), "({i}, {j}) of {rows}x{cols} became NaN");
                values[(i, j)] = value.to_c64();
            }
        }
        Ok(values)
    }
}

impl<T: Scalar, B: Backend> AsTile<T, B> for Framed<T, B> {
    fn as_tile(&self) -> TileRef<'_, T, B> {
        self.whole.as_tile().slice(MARGIN.0.., MARGIN.1..).slice(..self.shape.0, ..self.shape.1)
    }
}

impl<T: Scalar, B: Backend> AsTileMut<T, B> for Framed<T, B> {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        self.whole.as_tile_mut().slice(MARGIN.0.., MARGIN.1..).slice(..self.shape.0, ..self.shape.1)
    }
}
