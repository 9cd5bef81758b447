//! The checks that the routines share.

use tileblas_handles::{Access, Element, Operand, Strided};

use crate::prelude::*;

impl Routine {
    /// Checks that the argument `name` has `shape`, and declares it as an operand.
    #[inline(always)]
    pub(crate) fn shaped<'a, T: Element, B: Backend, A: Access>(
        self,
        name: &'static str,
        view: &Strided<'a, T, B, A>,
        shape: (usize, usize),
    ) -> Result<Operand<'a, B>> {
        if view.shape() != shape {
            let (rows, cols) = view.shape();
            return Err(self.invalid(name, format_args!("is {rows}x{cols}, and must be {}x{}", shape.0, shape.1)));
        }
        if !view.is_empty() && view.ld().max(view.cols()) > B::MAX_DIMENSION {
            let reason = format_args!("has a size or a leading dimension above {}", B::MAX_DIMENSION);
            return Err(self.invalid(name, reason));
        }
        Ok(view.operand(name))
    }

    /// Declares an argument that may have any shape.
    #[inline]
    pub(crate) fn any_shape<'a, T: Element, B: Backend, A: Access>(
        self,
        name: &'static str,
        view: &Strided<'a, T, B, A>,
    ) -> Result<Operand<'a, B>> {
        self.shaped(name, view, view.shape())
    }

    /// Declares an argument that must be square.
    #[inline]
    pub(crate) fn square<'a, T: Element, B: Backend, A: Access>(
        self,
        name: &'static str,
        view: &Strided<'a, T, B, A>,
    ) -> Result<Operand<'a, B>> {
        match view.shape() {
            (rows, cols) if rows == cols => self.any_shape(name, view),
            (rows, cols) => Err(self.invalid(name, format_args!("is {rows}x{cols}, and must be square"))),
        }
    }

    /// Checks that the argument is a row or a column, of `len` elements if that is given, and turns it into a row.
    #[inline(always)]
    pub(crate) fn vector<'a, T: Element, B: Backend, A: Access>(
        self,
        name: &'static str,
        view: Strided<'a, T, B, A>,
        len: Option<usize>,
    ) -> Result<(Strided<'a, T, B, A>, Operand<'a, B>)> {
        let ((rows, cols), operand) = (view.shape(), self.any_shape(name, &view)?);
        match (view.into_row(), len) {
            (Some(row), len) if len.is_none_or(|len| len == row.cols()) => Ok((row, operand)),
            (_, Some(len)) => Err(self.invalid(name, format_args!("is {rows}x{cols}, and must be a vector of {len}"))),
            (_, None) => Err(self.invalid(name, format_args!("is {rows}x{cols}, and must be a row or a column"))),
        }
    }

    /// The same for what LAPACK takes as a plain array, which becomes a column.
    pub(crate) fn array<'a, T: Element, B: Backend, A: Access>(
        self,
        name: &'static str,
        view: Strided<'a, T, B, A>,
        len: Option<usize>,
    ) -> Result<(Strided<'a, T, B, A>, Operand<'a, B>)> {
        let (row, operand) = self.vector(name, view, len)?;
        match row.into_column_if_contiguous() {
            column if column.cols() <= 1 => Ok((column, operand)),
            _ => Err(self.invalid(name, "must have its elements next to each other, as a column has")),
        }
    }

    /// The flag as providers get it, if it is one that a matrix of this symmetry can be built with.
    pub(crate) fn symmetric_op<T: Scalar>(self, symmetry: Symmetry, op: Op) -> Result<Op> {
        if T::IS_COMPLEX && op != Op::NoTrans && op != symmetry.op() {
            return Err(self.invalid("op", format_args!("must be NoTrans or {:?} for complex data", symmetry.op())));
        }
        Ok(op.for_scalar::<T>())
    }
}
