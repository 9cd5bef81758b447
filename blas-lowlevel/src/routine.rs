//! The names of the routines, and what is known of a call when its provider is chosen.

use std::fmt;

use tileblas_handles::{DType, Error, Scalar};

use crate::{Locality, Side, Uplo};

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
    Axpy "axpy" Scal "scal" Copy "copy" Swap "swap" Dot "dot" Dotc "dotc" Nrm2 "nrm2" Asum "asum" Iamax "iamax" Rot "rot"
    Gemv "gemv" Ger "ger" Gerc "gerc" Symv "symv" Hemv "hemv" Trmv "trmv" Trsv "trsv"
    Gemm "gemm" Gemmt "gemmt" Symm "symm" Hemm "hemm" Syrk "syrk" Herk "herk" Syr2k "syr2k" Her2k "her2k" Trmm "trmm" Trsm "trsm"
    Potrf "potrf" Potrs "potrs" Potri "potri" Trtri "trtri" Lauum "lauum" Getrf "getrf" Getrs "getrs" Laswp "laswp"
    Geqrf "geqrf" Geqrt "geqrt" Larft "larft" Larfb "larfb" Ungqr "ungqr" Unmqr "unmqr" Hegst "hegst" Heevd "heevd" Heevr "heevr"
    Gesvd "gesvd"
    Lacpy "lacpy" Laset "laset" Lascl "lascl" Geadd "geadd" Convert "convert" Multiply "multiply" Divide "divide"
    ScaleRows "scale_rows" ScaleCols "scale_cols" ShiftDiagonal "shift_diagonal" Conjugate "conjugate"
    Mirror "mirror" GatherColumns "gather_columns" Lange "lange" Lanhe "lanhe" Lantr "lantr" Trace "trace" Inner "inner"
    ColumnDots "column_dots" ColumnNorms "column_norms" CheckFinite "check_finite"
    GemmBatched "gemm_batched" TrsmBatched "trsm_batched" PotrfBatched "potrf_batched" GetrfBatched "getrf_batched"
    GetrsBatched "getrs_batched" Spmv "spmv" Spmm "spmm"
}

impl Routine {
    /// The routine with this name, or with this name for real data, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let real_names = [
            ("orgqr", Self::Ungqr),
            ("ormqr", Self::Unmqr),
            ("sygst", Self::Hegst),
            ("syevd", Self::Heevd),
            ("syevr", Self::Heevr),
        ];
        let mut names = Self::ALL.iter().map(|&routine| (routine.name(), routine)).chain(real_names);
        names.find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|(_, routine)| routine)
    }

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
    /// The length of the sums in a product, their mean if it is sparse, or the order of the triangle in a solve; otherwise zero.
    pub depth: usize,
    /// Its triangle, if it has that flag.
    pub uplo: Option<Uplo>,
    /// Its side, if it has that flag.
    pub side: Option<Side>,
    /// That of its sparse matrix, if it has one.
    pub locality: Option<Locality>,
    /// The order of that matrix's blocks; otherwise 1.
    pub block: usize,
}

impl Call {
    /// A call of `routine` on a main operand of this shape.
    pub fn new<T: Scalar>(routine: Routine, shape: (usize, usize)) -> Self {
        Self { routine, dtype: T::DTYPE, shape, depth: 0, uplo: None, side: None, locality: None, block: 1 }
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
