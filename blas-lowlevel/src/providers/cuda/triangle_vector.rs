//! Products of a stored triangle with a vector, in one pass over it.

use std::ffi::c_int;

use tileblas_handles::Cuda;

use super::kernels;
use super::launch::Argument;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::require;

/// As in the kernel.
const SQUARE: usize = 128;

/// What the triangle stands for. As the kernel's struct.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mode {
    part: c_int,
    is_direct: c_int,
    is_mirrored: c_int,
    conjugates: c_int,
    is_unit: c_int,
    of_moduli: c_int,
}

impl Mode {
    pub fn triangular(uplo: Uplo, op: Op, diag: Diag) -> Self {
        let [is_direct, is_mirrored, conjugates, is_unit] =
            [op == Op::NoTrans, op != Op::NoTrans, op == Op::ConjTrans, diag == Diag::Unit].map(c_int::from);
        Self { part: Part::from(uplo) as c_int, is_direct, is_mirrored, conjugates, is_unit, of_moduli: 0 }
    }

    pub fn symmetric(symmetry: Symmetry, uplo: Uplo) -> Self {
        Self { is_direct: 1, ..Self::triangular(uplo, symmetry.op(), Diag::NonUnit) }
    }

    /// The sums of the moduli in the rows, whatever the vector holds.
    pub fn of_moduli(self) -> Self {
        Self { of_moduli: 1, ..self }
    }

    /// `y ← alpha·A·x + beta·y` for rows `x` and `y`. Without an `x`, it is `y`.
    pub fn multiply<T: Scalar>(
        self,
        alpha: T,
        a: View<T, Cuda>,
        x: Option<View<T, Cuda>>,
        beta: T,
        y: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let (multiply, add) = (kernels::MULTIPLY_SQUARES.load::<T>(ctx)?, kernels::ADD_SHARES.load::<T>(ctx)?);
        let (n, squares) = (a.rows(), a.rows().div_ceil(SQUARE));
        require(squares < 1 << 16, "counts squares in 32 bits")?;
        let ((a, lda), (x, x_step), (y, y_step)) = (raw(&a), raw(&x.unwrap_or(y.as_view())), raw(&y));
        Ok(ctx.workspace::<T, _>(n, squares, |partial| {
            let (partial, ldp) = raw(&partial);
            let arguments: [&dyn Argument; _] = [&self, &int(n), &a, &lda, &x, &x_step, &partial, &ldp];
            // SAFETY: these are the kernels' parameters, with a block for each square of the triangle.
            unsafe {
                multiply.launch([squares * (squares + 1) / 2, 1], [256, 1], &arguments, ctx)?;
                add.launch([n.div_ceil(32), 1], [32, 8], &[&int(n), &alpha, &partial, &ldp, &beta, &y, &y_step], ctx)
            }
        })?)
    }
}
