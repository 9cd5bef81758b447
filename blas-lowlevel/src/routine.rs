//! The names of the routines, and what is known of a call when its provider is chosen.

use std::fmt;

use tileblas_handles::{DType, Error, Scalar};

use crate::{Side, Uplo};

macro_rules! routine_names {
    ($($variant:ident $name:literal)*) => {
        /// A routine, as rules and reports name it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Routine {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Routine {
            /// Every routine.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The routine's name, without a prefix for the scalar.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

routine_names! {
    Gemm "gemm" Syrk "syrk" Herk "herk" Trsm "trsm"
    Potrf "potrf"
    Lacpy "lacpy" Laset "laset" Lascl "lascl" Geadd "geadd"
}

impl Routine {
    /// An error about one of this routine's arguments.
    #[cold]
    pub(crate) fn invalid(self, argument: &'static str, reason: impl fmt::Display) -> Error {
        Error::invalid(self.name(), argument, reason)
    }
}

impl fmt::Display for Routine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A call without its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The routine.
    pub routine: Routine,
    /// Its scalar.
    pub dtype: DType,
    /// The shape of its main operand, which is the output if it has one.
    pub shape: (usize, usize),
    /// The length of the sums in a product, or the order of the triangle in a solve; otherwise zero.
    pub depth: usize,
    /// Its triangle, if it has that flag.
    pub uplo: Option<Uplo>,
    /// Its side, if it has that flag.
    pub side: Option<Side>,
}

impl Call {
    /// A call of `routine` on a main operand of this shape.
    pub fn new<T: Scalar>(routine: Routine, shape: (usize, usize)) -> Self {
        Self { routine, dtype: T::DTYPE, shape, depth: 0, uplo: None, side: None }
    }

    pub(crate) fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// The same call, on this triangle.
    pub fn uplo(self, uplo: Uplo) -> Self {
        Self { uplo: Some(uplo), ..self }
    }

    pub(crate) fn side(self, side: Side) -> Self {
        Self { side: Some(side), depth: side.order(self.shape), ..self }
    }
}
