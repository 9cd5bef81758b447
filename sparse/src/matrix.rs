//! A sparse matrix on a device.

use std::fmt;
use std::sync::{Arc, OnceLock};

use tileblas_handles::HostRef;
use tileblas_lowlevel::{ContextExt, IndexWidth, Part, Pattern, SparseRef};
use tileblas_tiles::{AsTile, AsTileMut, Matrix, TileMut, TileRef, tile};

use crate::HostSparse;
use crate::prelude::*;
use crate::transpose::Transposed;

/// A matrix in CSR, or in block-CSR if its blocks have an order above 1. Its pattern never changes.
///
/// The first product in a transposed mode stores the transpose, by way of the host.
pub struct SparseMatrix<T, B: Backend> {
    /// Shared with the matrices that were converted from this one.
    patterns: Arc<Patterns<B>>,
    values: Matrix<T, B>,
    transposed_values: OnceLock<Matrix<T, B>>,
    ops: String,
}

struct Patterns<B: Backend> {
    own: Pattern<B>,
    transposed: OnceLock<Transposed<B>>,
}

/// Threads that meet here each make the value, and one of them stays. None waits, which under rayon could be for itself.
fn made_once<V>(slot: &OnceLock<V>, make: impl FnOnce() -> Result<V>) -> Result<&V> {
    match slot.get() {
        Some(value) => Ok(value),
        None => make().map(|value| slot.get_or_init(|| value)),
    }
}

impl<T: Scalar, B: Backend> SparseMatrix<T, B> {
    /// Analyses and uploads a matrix. Its indices take 32 bits if they fit.
    pub fn new(a: &HostSparse<T>, ctx: &ExecutionContext<B>) -> Result<Self> {
        Self::with_width(a, None, ctx)
    }

    /// The same with indices of this width.
    pub fn with_width(
        a: &HostSparse<T>,
        width: impl Into<Option<IndexWidth>>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        let patterns =
            Arc::new(Patterns { own: Pattern::new(a.rows(), width.into(), ctx)?, transposed: OnceLock::new() });
        Ok(Self {
            patterns,
            values: Matrix::from_col_major(a.values().len(), 1, a.values(), ctx)?,
            transposed_values: OnceLock::new(),
            ops: String::new(),
        })
    }

    /// CSR, as [`HostSparse::from_triplets`] makes it.
    pub fn from_triplets(
        shape: (usize, usize),
        triplets: &[(usize, usize, T)],
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        Self::new(&HostSparse::from_triplets(shape, triplets)?, ctx)
    }

    /// The numbers of rows and of columns, in scalars.
    pub fn shape(&self) -> (usize, usize) {
        self.pattern().shape()
    }

    /// Its indices, and what is known of them.
    pub fn pattern(&self) -> &Pattern<B> {
        &self.patterns.own
    }

    /// A column with the values, in the order of [`HostSparse::values`].
    pub fn values(&self) -> TileRef<'_, T, B> {
        self.values.as_tile()
    }

    /// The same, to be changed on the device. The next transposed product copies them anew.
    pub fn values_mut(&mut self) -> TileMut<'_, T, B> {
        self.transposed_values.take();
        self.values.as_tile_mut()
    }

    /// Replaces them from the host.
    pub fn set_values(&mut self, values: &[T], ctx: &ExecutionContext<B>) -> Result<()> {
        let len = self.pattern().entries();
        if values.len() != len {
            return Err(Error::invalid(
                "set_values",
                "values",
                format!("has {} entries, and must have {len}", values.len()),
            ));
        }
        self.values_mut().upload(HostRef::col_major(len, 1, values)?, ctx)
    }

    /// Gives this matrix's products rules of their own, such as `default:native/columns`, ahead of the context's.
    pub fn set_ops(&mut self, rules: &str, ctx: &ExecutionContext<B>) -> Result<()> {
        ctx.with_ops(rules, |_| Ok(())).map(|()| self.ops = rules.to_owned())
    }

    pub(crate) fn under_its_rules(
        &self,
        ctx: &ExecutionContext<B>,
        product: impl FnOnce(&ExecutionContext<B>) -> Result<()>,
    ) -> Result<()> {
        if self.ops.is_empty() { product(ctx) } else { ctx.with_ops(&self.ops, product) }
    }

    /// A copy in another scalar, which shares the pattern and its analysis. Complex data cannot become real.
    pub fn convert<U: Scalar>(&self, ctx: &ExecutionContext<B>) -> Result<SparseMatrix<U, B>> {
        /// A dense routine counts in 32 bits.
        const PART: usize = 1 << 30;
        if T::IS_COMPLEX && !U::IS_COMPLEX {
            return Err(Error::invalid("convert", "a", format!("is {}, which {} cannot hold", T::DTYPE, U::DTYPE)));
        }
        let mut values = Matrix::zeros(self.values.rows(), 1, ctx)?;
        // By way of a row, so that a part's leading dimension is its own length.
        let (from, to) = (
            self.values().into_row().expect("it is a vector"),
            values.as_tile_mut().into_row().expect("it is a vector"),
        );
        for (from, to) in from.col_chunks(PART).zip(to.col_chunks(PART)) {
            tile::convert(Part::Full, &from.into_column_if_contiguous(), &mut to.into_column_if_contiguous(), ctx)?;
        }
        Ok(SparseMatrix {
            patterns: self.patterns.clone(),
            values,
            transposed_values: OnceLock::new(),
            ops: self.ops.clone(),
        })
    }

    /// A copy on the host. It waits.
    pub fn to_host(&self, ctx: &ExecutionContext<B>) -> Result<HostSparse<T>> {
        HostSparse::from_parts(self.pattern().to_rows(ctx)?, self.values.to_col_major(ctx)?)
    }

    /// The matrix as the low level takes it, or its transpose.
    pub(crate) fn stored(&self, is_transposed: bool, ctx: &ExecutionContext<B>) -> Result<SparseRef<'_, T, B>> {
        if !is_transposed {
            return Ok(SparseRef { pattern: self.pattern(), values: self.values() });
        }
        let transposed = made_once(&self.patterns.transposed, || Transposed::of(self.pattern(), ctx))?;
        let values = made_once(&self.transposed_values, || {
            // In a scope of its own, so that the copy does not stop at an earlier deferred failure.
            let values = ctx.deferred(|ctx| self.values.to_col_major(ctx))?;
            Matrix::from_fn(values.len(), 1, |place, _| transposed.value(place, &values), ctx)
        })?;
        Ok(SparseRef { pattern: &transposed.pattern, values: values.as_tile() })
    }
}

impl<T: Scalar, B: Backend> fmt::Debug for SparseMatrix<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SparseMatrix({} {:?})", T::DTYPE, self.pattern())
    }
}
