//! The flags of the BLAS, as types.

use std::ops::Range;

use tileblas_handles::{Access, Device, Element, Scalar, Strided};

/// What is done to a matrix before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `A`
    NoTrans,
    /// `Aᵀ`
    Trans,
    /// `Aᴴ`, which for real data is `Aᵀ`
    ConjTrans,
}

impl Op {
    /// The shape of `op(A)`, given that of `A`; and the other way round.
    pub fn shape(self, (rows, cols): (usize, usize)) -> (usize, usize) {
        if self == Self::NoTrans { (rows, cols) } else { (cols, rows) }
    }

    /// The form that providers are given: `ConjTrans` on real data is `Trans`.
    pub(crate) fn for_scalar<T: Scalar>(self) -> Self {
        if self == Self::ConjTrans && !T::IS_COMPLEX { Self::Trans } else { self }
    }

    /// The block of `a` that holds these rows and columns of `op(a)`.
    #[track_caller]
    pub fn slice<'a, T: Element, B: Device, A: Access>(
        self,
        a: Strided<'a, T, B, A>,
        rows: impl std::ops::RangeBounds<usize>,
        cols: impl std::ops::RangeBounds<usize>,
    ) -> Strided<'a, T, B, A> {
        if self == Self::NoTrans { a.slice(rows, cols) } else { a.slice(cols, rows) }
    }
}

/// The triangle of a matrix that is used, diagonal included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Uplo {
    /// On and under the diagonal.
    Lower,
    /// On and over the diagonal.
    Upper,
}

impl Uplo {
    /// The triangle in which `op` puts this one.
    pub fn after(self, op: Op) -> Self {
        match (self, op) {
            (_, Op::NoTrans) => self,
            (Self::Lower, _) => Self::Upper,
            (Self::Upper, _) => Self::Lower,
        }
    }

    /// The block whose own triangle is this one of `a` without the diagonal.
    pub fn strictly<'a, T: Element, B: Device, A: Access>(self, a: Strided<'a, T, B, A>) -> Strided<'a, T, B, A> {
        let (rows, cols) = a.shape();
        if self == Self::Lower { a.slice(rows.min(1).., ..) } else { a.slice(.., cols.min(1)..) }
    }

    /// Splits a triangle after `k` rows and columns: the first diagonal block, the block off the diagonal, and the
    /// second diagonal block.
    #[track_caller]
    pub fn split<'a, T: Element, B: Device, A: Access>(
        self,
        a: Strided<'a, T, B, A>,
        k: usize,
    ) -> [Strided<'a, T, B, A>; 3] {
        let [[a11, a12], [a21, a22]] = a.split_at(k, k);
        [a11, if self == Self::Lower { a21 } else { a12 }, a22]
    }
}

/// The part of a matrix that an element-wise routine works on. The matrix need not be square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Every element.
    Full,
    /// On and under the diagonal.
    Lower,
    /// On and over the diagonal.
    Upper,
}

impl Part {
    /// The rows that this part has in column `j` of a matrix with `rows` rows.
    pub fn rows_in_column(self, j: usize, rows: usize) -> Range<usize> {
        match self {
            Self::Full => 0..rows,
            Self::Lower => j.min(rows)..rows,
            Self::Upper => 0..rows.min(j + 1),
        }
    }
}

impl From<Uplo> for Part {
    fn from(uplo: Uplo) -> Self {
        if uplo == Uplo::Lower { Self::Lower } else { Self::Upper }
    }
}

/// The side on which a triangular or symmetric matrix is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// `A·B`
    Left,
    /// `B·A`
    Right,
}

impl Side {
    /// The other side.
    pub fn opposite(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    /// Splits `B` to go with an `A` that is split after `k` rows and columns.
    #[track_caller]
    pub fn split<'a, T: Element, B: Device, A: Access>(
        self,
        b: Strided<'a, T, B, A>,
        k: usize,
    ) -> [Strided<'a, T, B, A>; 2] {
        if self == Self::Left { b.split_rows(k) } else { b.split_cols(k) }
    }

    /// The order of `A`, given the shape of `B`.
    pub fn order(self, (rows, cols): (usize, usize)) -> usize {
        if self == Self::Left { rows } else { cols }
    }
}

/// Whether a triangular matrix has ones on its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diag {
    /// The diagonal is read from memory.
    NonUnit,
    /// The diagonal is taken as ones, and not read.
    Unit,
}

/// What tells `syrk` from `herk`, `dot` from `dotc`, and their like.
/// Providers have one entry for each such pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symmetry {
    /// `A = Aᵀ`. Real data always comes as this.
    Symmetric,
    /// `A = Aᴴ`. The imaginary parts of the diagonal are taken as zero, and written as zero.
    Hermitian,
}

impl Symmetry {
    /// The transposition that leaves such a matrix as it is.
    pub fn op(self) -> Op {
        if self == Self::Symmetric { Op::Trans } else { Op::ConjTrans }
    }

    /// The other factor's flag in `op(A)·op(A)ᵀ` or `op(A)·op(A)ᴴ`.
    pub fn opposite(self, op: Op) -> Op {
        if op == Op::NoTrans { self.op() } else { Op::NoTrans }
    }

    pub(crate) fn for_scalar<T: Scalar>(self) -> Self {
        if T::IS_COMPLEX { self } else { Self::Symmetric }
    }

    /// What of a factor keeps the symmetry: for a Hermitian matrix, its real part.
    pub(crate) fn weight<T: Scalar>(self, factor: T) -> T {
        self.pick(factor, T::from_real(factor.re()))
    }

    pub(crate) fn pick<R>(self, symmetric: R, hermitian: R) -> R {
        if self == Self::Symmetric { symmetric } else { hermitian }
    }
}

/// A matrix norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Norm {
    /// The largest modulus.
    Max,
    /// The largest sum of moduli in a column.
    One,
    /// The largest sum of moduli in a row.
    Infinity,
    /// The square root of the sum of squared moduli.
    Frobenius,
}

/// What tells `lange`, `lanhe` and `lantr` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    /// Every element is stored.
    General,
    /// One triangle of a Hermitian matrix is stored.
    Hermitian(Uplo),
    /// A triangle or a trapezoid, with zeros outside it.
    Triangular(Uplo, Diag),
}

/// The order in which row interchanges are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// As the factorization made them: `P·A`.
    Forward,
    /// Undoing them: `Pᵀ·A`.
    Backward,
}

/// What an eigensolver computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Eigen {
    /// Eigenvalues alone.
    Values,
    /// Eigenvalues and eigenvectors.
    Vectors,
}

/// The form of a generalized eigenproblem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pencil {
    /// `A·x = λ·B·x`: LAPACK's type 1.
    Quotient,
    /// `A·B·x = λ·x` or `B·A·x = λ·x`: LAPACK's types 2 and 3, which reduce alike.
    Product,
}

/// What tells `multiply` from `divide`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointwise {
    /// `b·a`
    Multiply,
    /// `b/a`
    Divide,
}
