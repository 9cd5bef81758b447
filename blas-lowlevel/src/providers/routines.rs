//! The trait that providers implement: one declaration for each routine.

use crate::prelude::*;

macro_rules! declining {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?);)*) => {$(
        $(#[$doc])*
        #[allow(unused_variables)]
        fn $name(&self, $($argument: $type,)* ctx: &ExecutionContext<B>) -> Attempt {
            Err(Refusal::LACKS_ROUTINE)
        }
    )*};
}

/// The routines of a provider, for one scalar. Each declines by default.
///
/// They mean what the functions of [`views`](crate::views) mean, with the checks done and the edge cases settled:
/// shapes agree, no operand is empty, `alpha` is not zero, and real data comes with neither [`Op::ConjTrans`] nor
/// [`Symmetry::Hermitian`]. A `beta` of zero must not read the output.
///
/// # Safety
///
/// A routine works only on its arguments and on the context's workspace, only in `ctx` and its branches, and writes
/// only through writable views. It has written nothing if it declines.
pub unsafe trait Routines<T: Scalar, B: Backend>: Sync {
    declining! {
        /// `C ← alpha·op(A)·op(B) + beta·C`
        fn gemm(op_a: Op, op_b: Op, alpha: T, a: View<T, B>, b: View<T, B>, beta: T, c: ViewMut<T, B>);
        /// `syrk` and `herk`. For `herk`, `alpha` and `beta` are real.
        fn rank_k(symmetry: Symmetry, uplo: Uplo, op: Op, alpha: T, a: View<T, B>, beta: T, c: ViewMut<T, B>);
        /// `B ← alpha·op(A)⁻¹·B` or `B ← alpha·B·op(A)⁻¹`
        fn trsm(side: Side, uplo: Uplo, op: Op, diag: Diag, alpha: T, a: View<T, B>, b: ViewMut<T, B>);

        /// The Cholesky factorization. A failure's position counts from the column of `a`'s origin.
        fn potrf(uplo: Uplo, a: ViewMut<T, B>);

        /// `B ← A` on a part.
        fn lacpy(part: Part, a: View<T, B>, b: ViewMut<T, B>);
        /// Sets a part to `off_diagonal`, and its diagonal to `diagonal`.
        fn laset(part: Part, off_diagonal: T, diagonal: T, a: ViewMut<T, B>);
        /// `A ← alpha·A` on a part.
        fn lascl(part: Part, alpha: T, a: ViewMut<T, B>);
        /// `B ← alpha·op(A) + beta·B` on a part of `B`.
        fn geadd(part: Part, op: Op, alpha: T, a: View<T, B>, beta: T, b: ViewMut<T, B>);
    }
}
