//! Textbook matrix arithmetic in complex `f64`.

use std::ops::{Add, Index, IndexMut, Mul, Sub};

use tileblas::prelude::*;
use tileblas::random;

/// Marks an entry that a routine must neither read nor write.
pub const UNTOUCHED: c64 = c64::new(f64::NAN, f64::NAN);

/// A small host matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    rows: usize,
    cols: usize,
    values: Vec<c64>,
}

impl Dense {
    /// The matrix with `entry(i, j)` in row `i` and column `j`.
    pub fn from_fn(rows: usize, cols: usize, entry: &dyn Fn(usize, usize) -> c64) -> Self {
        Self { rows, cols, values: (0..cols).flat_map(|j| (0..rows).map(move |i| entry(i, j))).collect() }
    }

    /// A real matrix, written row by row.
    pub fn real<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::from_fn(rows.len(), N, &|i, j| rows[i][j].into())
    }

    /// A matrix with one value everywhere.
    pub fn filled((rows, cols): (usize, usize), value: impl Into<c64>) -> Self {
        Self { rows, cols, values: vec![value.into(); rows * cols] }
    }

    /// A square matrix with this diagonal.
    pub fn diagonal(values: &[f64]) -> Self {
        Self::from_fn(values.len(), values.len(), &|i, j| if i == j { values[i].into() } else { c64::ZERO })
    }

    /// The identity.
    pub fn identity(n: usize) -> Self {
        Self::diagonal(&vec![1.0; n])
    }

    /// Seeded values that `T` holds exactly.
    pub fn random<T: Scalar>((rows, cols): (usize, usize), seed: u64) -> Self {
        Self::from_fn(rows, cols, &|i, j| random::element::<T>(seed, i, j).to_c64())
    }

    /// A Hermitian positive definite matrix of condition about 40, without a dominant diagonal.
    pub fn positive_definite<T: Scalar>(n: usize, seed: u64) -> Self {
        let root = Self::random::<T>((n, n), seed);
        let shifted = &(&root * &root.op(Op::ConjTrans)) + &Self::identity(n).scaled(0.05 * n as f64);
        shifted.hermitian(Uplo::Lower).rounded::<T>()
    }

    /// A copy of a tile.
    pub fn of<T: Scalar, B: Backend>(tile: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (rows, cols) = tile.as_tile().shape();
        Ok(Self { rows, cols, values: tile.as_tile().to_col_major(ctx)?.into_iter().map(T::to_c64).collect() })
    }

    /// A copy on the device.
    pub fn upload<T: Scalar, B: Backend>(&self, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
        Matrix::from_fn(self.rows, self.cols, |i, j| T::from_c64(self[(i, j)]), ctx)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// The entries, column after column.
    pub fn values(&self) -> &[c64] {
        &self.values
    }

    /// Each entry replaced by `change(i, j, entry)`.
    pub fn map(&self, change: &dyn Fn(usize, usize, c64) -> c64) -> Self {
        Self::from_fn(self.rows, self.cols, &|i, j| change(i, j, self[(i, j)]))
    }

    /// The nearest matrix that `T` holds.
    pub fn rounded<T: Scalar>(&self) -> Self {
        self.map(&|_, _, value| T::from_c64(value).to_c64())
    }

    /// `op(self)`
    pub fn op(&self, op: Op) -> Self {
        match op {
            Op::NoTrans => self.clone(),
            Op::Trans => Self::from_fn(self.cols, self.rows, &|i, j| self[(j, i)]),
            Op::ConjTrans => Self::from_fn(self.cols, self.rows, &|i, j| self[(j, i)].conj()),
        }
    }

    /// `factor·self`
    pub fn scaled(&self, factor: impl Into<c64>) -> Self {
        let factor = factor.into();
        self.map(&|_, _, value| factor * value)
    }

    /// The moduli of the entries.
    pub fn abs(&self) -> Self {
        self.map(&|_, _, value| value.norm().into())
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        self.values.iter().fold(0.0, |norm, value| value.norm().hypot(norm))
    }

    /// The entries of `part`, and `outside` elsewhere.
    pub fn keep(&self, part: impl Into<Part>, outside: c64) -> Self {
        let part = part.into();
        let inside = |i, j| part == Part::Full || i == j || (part == Part::Lower) == (i > j);
        self.map(&|i, j, value| if inside(i, j) { value } else { outside })
    }

    /// Each diagonal entry replaced by `change(entry)`.
    pub fn with_diagonal(&self, change: &dyn Fn(c64) -> c64) -> Self {
        self.map(&|i, j, value| if i == j { change(value) } else { value })
    }

    /// The Hermitian matrix that one triangle stands for.
    pub fn hermitian(&self, uplo: Uplo) -> Self {
        let mirrored =
            self.map(&|i, j, value| if (uplo == Uplo::Lower) == (i > j) { value } else { self[(j, i)].conj() });
        mirrored.with_diagonal(&|value| value.re.into())
    }
}

impl Index<(usize, usize)> for Dense {
    type Output = c64;

    fn index(&self, (i, j): (usize, usize)) -> &c64 {
        &self.values[j * self.rows..][..self.rows][i]
    }
}

impl IndexMut<(usize, usize)> for Dense {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut c64 {
        &mut self.values[j * self.rows..][..self.rows][i]
    }
}

impl Add for &Dense {
    type Output = Dense;

    fn add(self, other: Self) -> Dense {
        assert_eq!(self.shape(), other.shape());
        self.map(&|i, j, value| value + other[(i, j)])
    }
}

impl Sub for &Dense {
    type Output = Dense;

    fn sub(self, other: Self) -> Dense {
        assert_eq!(self.shape(), other.shape());
        self.map(&|i, j, value| value - other[(i, j)])
    }
}

impl Mul for &Dense {
    type Output = Dense;

    fn mul(self, other: Self) -> Dense {
        assert_eq!(self.cols, other.rows);
        let mut product = Dense::filled((self.rows, other.cols), 0.0);
        for j in 0..other.cols {
            for k in 0..self.cols {
                let (column, weight) = (&self.values[k * self.rows..][..self.rows], other[(k, j)]);
                product.values[j * self.rows..].iter_mut().zip(column).for_each(|(sum, value)| *sum += value * weight);
            }
        }
        product
    }
}

/// Asserts `|actual − expected| ≤ γ·scale` in each entry, and that the same entries are [`UNTOUCHED`].
///
/// `γ` is the standard bound `terms·u` on the rounding of a sum of that many products, with the unit roundoff
/// `u = ε/2`. It is doubled because the reference rounds too, and complex arithmetic adds a factor of `√2` and two
/// terms (Higham, Accuracy and Stability of Numerical Algorithms, sections 3.5 and 3.6).
#[track_caller]
pub fn assert_within<T: Scalar>(actual: &Dense, expected: &Dense, terms: usize, scale: &Dense) {
    let (growth, terms) = if T::IS_COMPLEX && terms > 0 { (std::f64::consts::SQRT_2, terms + 2) } else { (1.0, terms) };
    compare(actual, expected, growth * terms as f64 * T::epsilon().to_f64(), scale);
}

#[track_caller]
fn compare(actual: &Dense, expected: &Dense, gamma: f64, scale: &Dense) {
    assert_eq!(actual.shape(), expected.shape());
    for j in 0..actual.cols {
        for i in 0..actual.rows {
            let (got, wanted, bound) = (actual[(i, j)], expected[(i, j)], gamma * scale[(i, j)].norm());
            let agrees = if wanted.is_nan() { got.is_nan() } else { got == wanted || (got - wanted).norm() <= bound };
            assert!(agrees, "({i}, {j}) of {:?} is {got}, not {wanted} within {bound:e}", actual.shape());
        }
    }
}
