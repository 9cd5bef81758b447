//! The checks that the routines share.

use tileblas_handles::{Access, Element, Operand, Strided};

use crate::prelude::*;

impl Routine {
    /// Checks that the argument `name` has `shape`, and declares it as an operand.
    #[inline]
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

    /// The flag as providers get it, if it is one that a matrix of this symmetry can be built with.
    pub(crate) fn symmetric_op<T: Scalar>(self, symmetry: Symmetry, op: Op) -> Result<Op> {
        if T::IS_COMPLEX && op != Op::NoTrans && op != symmetry.op() {
            return Err(self.invalid("op", format_args!("must be NoTrans or {:?} for complex data", symmetry.op())));
        }
        Ok(op.for_scalar::<T>())
    }
}
