//! A sparse matrix whose scalar, backend and index width are known only at run time.

use std::any::Any;
use std::fmt;

use super::{AnyContext, Generic};
use crate::DType;
use crate::prelude::*;
use crate::sparse::{BlockRows, HostSparse, IndexWidth, SparseMatrix};

/// A [`SparseMatrix`] of any scalar, on any backend.
pub struct AnySparse {
    matrix: Box<dyn Erased>,
    dtype: DType,
    backend: &'static str,
    shape: (usize, usize),
    width: IndexWidth,
}

trait Erased: Any + Send + Sync + fmt::Debug {
    fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<AnySparse>;
    fn transfer(&self, target: &AnyContext, ctx: &AnyContext) -> Result<AnySparse>;
}

impl<T: Scalar, B: Backend> Erased for SparseMatrix<T, B> {
    fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<AnySparse> {
        fn to<U: Scalar, T: Scalar, B: Backend>(
            a: &SparseMatrix<T, B>,
            ctx: &ExecutionContext<B>,
        ) -> Result<AnySparse> {
            a.convert::<U>(ctx).map(AnySparse::from)
        }
        [to::<f32, T, B>, to::<f64, T, B>, to::<c32, T, B>, to::<c64, T, B>][dtype as usize](self, ctx.typed()?)
    }

    fn transfer(&self, target: &AnyContext, ctx: &AnyContext) -> Result<AnySparse> {
        AnySparse::new(&self.to_host(ctx.typed()?)?, T::DTYPE, self.pattern().width(), target)
    }
}

impl<T: Scalar, B: Backend> From<SparseMatrix<T, B>> for AnySparse {
    fn from(matrix: SparseMatrix<T, B>) -> Self {
        let (shape, width) = (matrix.shape(), matrix.pattern().width());
        Self { matrix: Box::new(matrix), dtype: T::DTYPE, backend: B::NAME, shape, width }
    }
}

impl AnySparse {
    /// Uploads a matrix, rounded to `dtype`. A real scalar refuses complex data. Without a `width`, indices take 32 bits if
    /// they fit.
    pub fn new<V: Scalar>(
        a: &HostSparse<V>,
        dtype: DType,
        width: impl Into<Option<IndexWidth>>,
        ctx: &AnyContext,
    ) -> Result<Self> {
        struct Upload<'a>(&'a BlockRows, &'a mut dyn ExactSizeIterator<Item = c64>, Option<IndexWidth>);
        impl Generic for Upload<'_> {
            type Output = Result<AnySparse>;

            fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output {
                let rounded =
                    HostSparse::from_parts(self.0.clone(), tileblas_lowlevel::collected(self.1.map(T::from_c64))?)?;
                SparseMatrix::with_width(&rounded, self.2, ctx).map(AnySparse::from)
            }
        }
        if V::IS_COMPLEX && !dtype.is_complex() {
            return Err(Error::invalid("sparse", "dtype", format!("is {dtype}, which cannot hold {}", V::DTYPE)));
        }
        ctx.dispatch(dtype, Upload(a.rows(), &mut a.values().iter().map(|value| value.to_c64()), width.into()))
    }

    /// Its scalar.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The name of its backend.
    pub fn backend(&self) -> &'static str {
        self.backend
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The bits in an index.
    pub fn width(&self) -> IndexWidth {
        self.width
    }

    /// The matrix under it, or an error if that has another scalar or backend.
    pub fn typed<T: Scalar, B: Backend>(&self) -> Result<&SparseMatrix<T, B>> {
        (&*self.matrix as &dyn Any).downcast_ref().ok_or_else(|| super::mismatch::<T, B>(self.dtype, self.backend))
    }

    /// The same, by value.
    pub fn into_typed<T: Scalar, B: Backend>(self) -> Result<SparseMatrix<T, B>> {
        self.typed::<T, B>()?;
        Ok(*(self.matrix as Box<dyn Any>).downcast().expect("the type was checked"))
    }

    /// A copy in another scalar, which shares the pattern. Complex data cannot become real.
    pub fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<Self> {
        self.matrix.convert(dtype, ctx)
    }

    /// A copy on the device of `target`, by way of the host. `ctx` is on the matrix's own device.
    pub fn transfer(&self, target: &AnyContext, ctx: &AnyContext) -> Result<Self> {
        self.matrix.transfer(target, ctx)
    }
}

impl fmt::Debug for AnySparse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.matrix.fmt(f)
    }
}
