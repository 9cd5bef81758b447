//! A matrix whose scalar and backend are known only at run time.

use std::any::Any;
use std::fmt;

use super::{AnyContext, Generic};
use crate::prelude::*;
use crate::{DType, HostMut};

/// A [`Matrix`] of any scalar, on any backend.
pub struct AnyMatrix(Box<dyn Erased>);

trait Erased: Any + Send + Sync + fmt::Debug {
    fn dtype(&self) -> DType;
    fn backend(&self) -> &'static str;
    fn shape(&self) -> (usize, usize);
    fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<AnyMatrix>;
    fn to_host(&self, ctx: &AnyContext) -> Result<AnyMatrix>;
}

impl<T: Scalar, B: Backend> Erased for Matrix<T, B> {
    fn dtype(&self) -> DType {
        T::DTYPE
    }

    fn backend(&self) -> &'static str {
        B::NAME
    }

    fn shape(&self) -> (usize, usize) {
        Matrix::shape(self)
    }

    fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<AnyMatrix> {
        fn to<U: Scalar, T: Scalar, B: Backend>(a: &Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<AnyMatrix> {
            let mut converted = Matrix::<U, B>::zeros(a.rows(), a.cols(), ctx)?;
            tile::convert(Part::Full, a, &mut converted, ctx).map(|()| converted.into())
        }
        [to::<f32, T, B>, to::<f64, T, B>, to::<c32, T, B>, to::<c64, T, B>][dtype as usize](self, ctx.typed()?)
    }

    fn to_host(&self, ctx: &AnyContext) -> Result<AnyMatrix> {
        let (ctx, host) = (ctx.typed()?, ExecutionContext::<Cpu>::builder().threads(1).tuning_file(None).build()?);
        let mut copy = Matrix::<T, Cpu>::zeros(self.rows(), self.cols(), &host)?;
        tile::download(self, HostMut::from(&mut copy), ctx).map(|()| copy.into())
    }
}

impl<T: Scalar, B: Backend> From<Matrix<T, B>> for AnyMatrix {
    fn from(matrix: Matrix<T, B>) -> Self {
        Self(Box::new(matrix))
    }
}

impl AnyMatrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, cols: usize, dtype: DType, ctx: &AnyContext) -> Result<Self> {
        struct Zeros(usize, usize);
        impl Generic for Zeros {
            type Output = Result<AnyMatrix>;

            fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output {
                Matrix::<T, B>::zeros(self.0, self.1, ctx).map(AnyMatrix::from)
            }
        }
        ctx.dispatch(dtype, Zeros(rows, cols))
    }

    /// The matrix with `element(i, j)`, rounded to `dtype`. A real scalar refuses an imaginary part.
    pub fn from_fn<V: Scalar>(
        rows: usize,
        cols: usize,
        dtype: DType,
        mut element: impl FnMut(usize, usize) -> V,
        ctx: &AnyContext,
    ) -> Result<Self> {
        struct Filled<'a>(usize, usize, &'a mut dyn FnMut(usize, usize) -> c64);
        impl Generic for Filled<'_> {
            type Output = Result<AnyMatrix>;

            fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output {
                Matrix::from_fn(self.0, self.1, |i, j| T::from_c64(self.2(i, j)), ctx).map(AnyMatrix::from)
            }
        }
        if V::IS_COMPLEX && !dtype.is_complex() {
            return Err(Error::invalid("from_fn", "dtype", format!("is {dtype}, which cannot hold {}", V::DTYPE)));
        }
        ctx.dispatch(dtype, Filled(rows, cols, &mut |i, j| element(i, j).to_c64()))
    }

    /// Its scalar.
    pub fn dtype(&self) -> DType {
        self.0.dtype()
    }

    /// The name of its backend.
    pub fn backend(&self) -> &'static str {
        self.0.backend()
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    /// The matrix under it, or an error if that has another scalar or backend.
    pub fn typed<T: Scalar, B: Backend>(&self) -> Result<&Matrix<T, B>> {
        (&*self.0 as &dyn Any).downcast_ref().ok_or_else(|| self.mismatch::<T, B>())
    }

    /// The same, to be written.
    pub fn typed_mut<T: Scalar, B: Backend>(&mut self) -> Result<&mut Matrix<T, B>> {
        self.typed::<T, B>()?;
        Ok((&mut *self.0 as &mut dyn Any).downcast_mut().expect("the type was checked"))
    }

    /// The same, by value.
    pub fn into_typed<T: Scalar, B: Backend>(self) -> Result<Matrix<T, B>> {
        self.typed::<T, B>()?;
        Ok(*(self.0 as Box<dyn Any>).downcast().expect("the type was checked"))
    }

    /// A copy in another scalar, on the same device. Complex data cannot become real.
    pub fn convert(&self, dtype: DType, ctx: &AnyContext) -> Result<Self> {
        self.0.convert(dtype, ctx)
    }

    /// A copy on the device of `target`, by way of the host. `ctx` is on the matrix's own device.
    pub fn transfer(&self, target: &AnyContext, ctx: &AnyContext) -> Result<Self> {
        struct Upload<'a>(&'a AnyMatrix);
        impl Generic for Upload<'_> {
            type Output = Result<AnyMatrix>;

            fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output {
                Matrix::from_host(self.0.typed::<T, Cpu>()?, ctx).map(AnyMatrix::from)
            }
        }
        match (ctx, target) {
            (_, AnyContext::Cpu(_)) => self.0.to_host(ctx),
            (AnyContext::Cpu(_), _) => target.dispatch(self.dtype(), Upload(self)),
            _ => target.dispatch(self.dtype(), Upload(&self.0.to_host(ctx)?)),
        }
    }

    fn mismatch<T: Scalar, B: Backend>(&self) -> Error {
        super::mismatch::<T, B>(self.dtype(), self.backend())
    }
}

impl fmt::Debug for AnyMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
