//! The algorithms of the native sparse product, which the host and CUDA both have, and the choice among them.

use crate::Locality;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithm {
    /// The fast case for one vector. More are taken one after another.
    Vector,
    /// Goes along the entries of a row, for a few dense columns where they lie.
    Entries,
    /// Goes across the dense columns, of which it makes a transposed copy.
    Columns,
}

/// The native product. Without an algorithm it chooses one.
pub struct SparseKernels {
    pub algorithm: Option<Algorithm>,
    /// Whether an `alpha` or a `beta` of ±1 saves its multiplication.
    pub has_shortcuts: bool,
}

pub const NAMES: [&str; 6] = [
    "native/vector",
    "native/entries",
    "native/columns",
    "native/vector/general",
    "native/entries/general",
    "native/columns/general",
];

/// A backend's providers for [`NAMES`].
macro_rules! algorithms {
    ($backend:ty) => {
        algorithms!($backend: 0 Vector, 1 Entries, 2 Columns, 3 Vector, 4 Entries, 5 Columns)
    };
    ($backend:ty: $($index:literal $algorithm:ident),+) => {
        [$({
            use $crate::providers::sparse::{Algorithm, NAMES, SparseKernels};
            static KERNELS: SparseKernels = SparseKernels { algorithm: Some(Algorithm::$algorithm), has_shortcuts: $index < 3 };
            static PROVIDER: Provider<$backend> = Provider::new(NAMES[$index], &[RoutineSet::of(&KERNELS)], || NATIVE.version());
            &PROVIDER
        }),+]
    };
}
pub(crate) use algorithms;

impl Algorithm {
    /// The built-in table.
    pub fn for_product(columns: usize, locality: Option<Locality>) -> Self {
        match (columns, locality) {
            (1, _) | (2, Some(Locality::Scattered)) => Self::Vector,
            (_, Some(Locality::Scattered)) => Self::Columns,
            _ => Self::Entries,
        }
    }
}

/// How a term is scaled. As the kernels' enum.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Weight {
    Zero,
    One,
    MinusOne,
    General,
}

impl SparseKernels {
    pub const CHOOSING: Self = Self { algorithm: None, has_shortcuts: true };

    pub fn algorithm<T, B: Backend>(&self, a: SparseRef<T, B>, columns: usize) -> Algorithm {
        self.algorithm.unwrap_or_else(|| Algorithm::for_product(columns, Some(a.pattern.locality())))
    }

    /// Zero is always a case of its own, since it must not read its operand.
    pub fn weight<T: Scalar>(&self, factor: T) -> Weight {
        match factor {
            _ if factor.is_zero() => Weight::Zero,
            _ if self.has_shortcuts && factor.is_one() => Weight::One,
            _ if self.has_shortcuts && (-factor).is_one() => Weight::MinusOne,
            _ => Weight::General,
        }
    }
}

/// `Y ← alpha·conj(A)·X + beta·Y` as the conjugate of a plain product, for a library that lacks that mode.
#[cfg(any(feature = "cuda", feature = "rocm"))]
pub fn by_conjugates<T: Scalar, B: Backend>(
    (alpha, beta): (T, T),
    x: View<T, B>,
    y: ViewMut<T, B>,
    ctx: &ExecutionContext<B>,
    multiply: impl FnOnce(T, View<T, B>, ViewMut<T, B>) -> Attempt,
) -> Attempt {
    use crate::views;
    ctx.workspace(x.rows(), x.cols(), |mut image| {
        views::lacpy(Part::Full, x, image.reborrow(), ctx)?;
        views::conjugate(image.reborrow(), ctx)?;
        ctx.workspace(y.rows(), y.cols(), |mut product| {
            Ok(multiply(alpha.conj(), image.as_view(), product.reborrow()).and_then(|()| {
                views::conjugate(product.reborrow(), ctx)?;
                Ok(views::geadd(Part::Full, Op::NoTrans, T::one(), product.as_view(), beta, y, ctx)?)
            }))
        })
    })?
}
