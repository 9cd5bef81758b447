//! A tall panel's Householder QR from its Gram matrix: two passes over the panel, where reflectors take one a column.
//!
//! That is stable only for a well-conditioned panel, so the kernel judges each. One that is not is first divided by its
//! Cholesky factor, and one that is past that too goes to cuSOLVER.

use std::ffi::c_int;
use std::ptr::null_mut;

use tileblas_handles::Cuda;

use super::{Cusolver, kernels};
use crate::prelude::*;
use crate::providers::composed::{factor_qr_in_halves, with_reflectors_then_block};
use crate::providers::gpu::binding::{int, raw};
use crate::providers::require;
use crate::views;

/// As the kernel's enum.
const FACTORED: c_int = 0;
const NEEDS_ANOTHER_PASS: c_int = 1;

pub fn factor_panel<T: Scalar>(
    mut a: ViewMut<T, Cuda>,
    mut t: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let (kernel, leaf, n, one) =
        (kernels::FACTOR_FROM_GRAM.load::<T>(ctx)?, kernels::leaf_order::<T>(), a.cols(), T::one());
    if n > leaf {
        return Ok(factor_qr_in_halves(a, t, (n / 2).next_multiple_of(leaf), ctx)?);
    }
    require(a.rows() >= 2 * n && n > 4, "has a kernel only for tall panels")?;
    let divide = |by: View<T, Cuda>, rows: ViewMut<T, Cuda>| {
        views::trsm(Side::Right, Uplo::Upper, Op::NoTrans, Diag::NonUnit, one, by.slice(..n, ..n), rows, ctx)
    };
    let mut pass = |mut a: ViewMut<T, Cuda>, mut gram: ViewMut<T, Cuda>, earlier: *mut T| {
        views::gemm(
            Op::ConjTrans,
            Op::NoTrans,
            one,
            a.as_view(),
            a.as_view(),
            T::zero(),
            gram.reborrow().slice(..n, ..n),
            ctx,
        )?;
        let ((first, lda), (t, ldt)) = (raw(&a), raw(&t.reborrow()));
        let (squares, ld) = raw(&gram);
        // SAFETY: these are the kernel's parameters, and both squares of workspace are leaves with one `ld`. It gives its
        // verdict once, and early, so that the next calls are queued while it runs.
        let [verdict] = unsafe {
            ctx.queue().receive(|verdict| {
                kernel.launch(
                    [1, 1],
                    [16, 16],
                    &[&int(n), &squares, &earlier, &ld, &first, &lda, &t, &ldt, &verdict],
                    ctx,
                )
            })
        }?;
        if verdict == FACTORED {
            divide(gram.as_view(), a.reborrow().slice(n.., ..))?;
        }
        Result::<_>::Ok(verdict)
    };
    let is_factored = ctx.workspace(leaf, 2 * leaf, |both| {
        let [mut first, second] = both.split_cols(leaf);
        let verdict = pass(a.reborrow(), first.reborrow(), null_mut())?;
        if verdict != NEEDS_ANOTHER_PASS {
            return Ok(verdict == FACTORED);
        }
        divide(first.as_view(), a.reborrow())?;
        if pass(a.reborrow(), second, raw(&first).0)? == FACTORED {
            return Ok(true);
        }
        let r = first.as_view().slice(..n, ..n);
        views::trmm(Side::Right, Uplo::Upper, Op::NoTrans, Diag::NonUnit, one, r, a.reborrow(), ctx).map(|()| false)
    })?;
    if is_factored { Ok(()) } else { by_cusolver(a, t, ctx) }
}

fn by_cusolver<T: Scalar>(a: ViewMut<T, Cuda>, t: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
    let factor = |a: ViewMut<T, Cuda>, tau: ViewMut<T, Cuda>| Cusolver.geqrf(a, tau, ctx).map_err(Refusal::into_error);
    Ok(with_reflectors_then_block(a, t, ctx, factor)?)
}
