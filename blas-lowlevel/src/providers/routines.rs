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
/// [`Symmetry::Hermitian`]. A `beta` of zero must not read the output. A vector comes as one row,
/// whose leading dimension is its increment, and the result of a reduction as a 1 by 1 block.
///
/// # Safety
///
/// A routine works only on its arguments and on the context's workspace, only in `ctx` and its branches, and writes
/// only through writable views. It has written nothing if it declines, and leaves pivots in range. A type whose
/// routines rely on the checks above must be private, so that only the dispatch can call them.
pub unsafe trait Routines<T: Scalar, B: Backend>: Sync {
    declining! {
        /// `y ← alpha·x + y`
        fn axpy(alpha: Alpha<T, B>, x: View<T, B>, y: ViewMut<T, B>);
        /// `x ← alpha·x`
        fn scal(alpha: Alpha<T, B>, x: ViewMut<T, B>);
        /// `y ← x`
        fn copy(x: View<T, B>, y: ViewMut<T, B>);
        /// `x ↔ y`
        fn swap(x: ViewMut<T, B>, y: ViewMut<T, B>);
        /// `dot` and `dotc`.
        fn dot(symmetry: Symmetry, x: View<T, B>, y: View<T, B>, result: ViewMut<T, B>);
        /// `‖x‖₂`
        fn nrm2(x: View<T, B>, result: ViewMut<T::Real, B>);
        /// `Σ |re xᵢ| + |im xᵢ|`
        fn asum(x: View<T, B>, result: ViewMut<T::Real, B>);
        /// The first place of the largest `|re xᵢ| + |im xᵢ|`, counted from 1.
        fn iamax(x: View<T, B>, result: ViewMut<i32, B>);
        /// `x ← c·x + s·y` and `y ← c·y − conj(s)·x`
        fn rot(x: ViewMut<T, B>, y: ViewMut<T, B>, c: T::Real, s: T);

        /// `y ← alpha·op(A)·x + beta·y`
        fn gemv(op: Op, alpha: T, a: View<T, B>, x: View<T, B>, beta: T, y: ViewMut<T, B>);
        /// `ger` and `gerc`.
        fn ger(symmetry: Symmetry, alpha: T, x: View<T, B>, y: View<T, B>, a: ViewMut<T, B>);
        /// `symv` and `hemv`.
        fn symv(symmetry: Symmetry, uplo: Uplo, alpha: T, a: View<T, B>, x: View<T, B>, beta: T, y: ViewMut<T, B>);
        /// `x ← op(A)·x`
        fn trmv(uplo: Uplo, op: Op, diag: Diag, a: View<T, B>, x: ViewMut<T, B>);
        /// `x ← op(A)⁻¹·x`
        fn trsv(uplo: Uplo, op: Op, diag: Diag, a: View<T, B>, x: ViewMut<T, B>);

        /// `C ← alpha·op(A)·op(B) + beta·C`
        fn gemm(op_a: Op, op_b: Op, alpha: T, a: View<T, B>, b: View<T, B>, beta: T, c: ViewMut<T, B>);
        /// The same on one triangle of `C`.
        fn gemmt(uplo: Uplo, op_a: Op, op_b: Op, alpha: T, a: View<T, B>, b: View<T, B>, beta: T, c: ViewMut<T, B>);
        /// `symm` and `hemm`.
        fn symm(
            symmetry: Symmetry, side: Side, uplo: Uplo,
            alpha: T, a: View<T, B>, b: View<T, B>, beta: T, c: ViewMut<T, B>,
        );
        /// `syrk` and `herk`. For `herk`, `alpha` and `beta` are real.
        fn rank_k(symmetry: Symmetry, uplo: Uplo, op: Op, alpha: T, a: View<T, B>, beta: T, c: ViewMut<T, B>);
        /// `syr2k` and `her2k`. For `her2k`, `beta` is real.
        fn rank_2k(
            symmetry: Symmetry, uplo: Uplo, op: Op,
            alpha: T, a: View<T, B>, b: View<T, B>, beta: T, c: ViewMut<T, B>,
        );
        /// `B ← alpha·op(A)·B` or `B ← alpha·B·op(A)`
        fn trmm(side: Side, uplo: Uplo, op: Op, diag: Diag, alpha: T, a: View<T, B>, b: ViewMut<T, B>);
        /// The same into `C`.
        fn trmm_into(
            side: Side, uplo: Uplo, op: Op, diag: Diag,
            alpha: T, a: View<T, B>, b: View<T, B>, c: ViewMut<T, B>,
        );
        /// `B ← alpha·op(A)⁻¹·B` or `B ← alpha·B·op(A)⁻¹`
        fn trsm(side: Side, uplo: Uplo, op: Op, diag: Diag, alpha: T, a: View<T, B>, b: ViewMut<T, B>);

        /// The Cholesky factorization. A failure's position counts from the column of `a`'s origin.
        fn potrf(uplo: Uplo, a: ViewMut<T, B>);
        /// `B ← A⁻¹·B` from a Cholesky factor.
        fn potrs(uplo: Uplo, a: View<T, B>, b: ViewMut<T, B>);
        /// `A⁻¹` from a Cholesky factor. A zero on the diagonal is found above the providers.
        fn potri(uplo: Uplo, a: ViewMut<T, B>);
        /// The inverse of a triangle. A zero on the diagonal is found above the providers.
        fn trtri(uplo: Uplo, diag: Diag, a: ViewMut<T, B>);
        /// `Lᴴ·L` or `U·Uᴴ`, for a triangle whose diagonal has been made real.
        fn lauum(uplo: Uplo, a: ViewMut<T, B>);

        /// `P·A = L·U`. It goes on past a zero pivot, and leaves all checks of the factor to the layer above. Row 1 of
        /// `a` is row `first_step() + 1` to the pivots.
        fn getrf(a: ViewMut<T, B>, pivots: PivotsMut<B>);
        /// `B ← op(A)⁻¹·B` from an LU factor.
        fn getrs(op: Op, a: View<T, B>, pivots: PivotsRef<B>, b: ViewMut<T, B>);
        /// Interchanges the rows of `A`, starting with row `first_step()`.
        fn laswp(direction: Direction, pivots: PivotsRef<B>, a: ViewMut<T, B>);

        /// `A = Q·R`. The factor is checked above the providers. Here and below, `tau` is a contiguous column.
        fn geqrf(a: ViewMut<T, B>, tau: ViewMut<T, B>);
        /// The same for a panel that is not wide, with all of `T` in place of `tau`.
        fn geqrt(a: ViewMut<T, B>, t: ViewMut<T, B>);
        /// The upper triangle `T` of `Q = I − V·T·Vᴴ`.
        fn larft(v: View<T, B>, tau: View<T, B>, t: ViewMut<T, B>);
        /// `C ← op(Q)·C` or `C ← C·op(Q)` for `Q = I − V·T·Vᴴ`.
        fn larfb(side: Side, op: Op, v: View<T, B>, t: View<T, B>, c: ViewMut<T, B>);
        /// The first columns of `Q`, over its reflectors.
        fn ungqr(a: ViewMut<T, B>, tau: View<T, B>);
        /// `C ← op(Q)·C` or `C ← C·op(Q)`
        fn unmqr(side: Side, op: Op, v: View<T, B>, tau: View<T, B>, c: ViewMut<T, B>);

        /// Reduces a generalized eigenproblem, given the Cholesky factor of `B`.
        fn hegst(pencil: Pencil, uplo: Uplo, a: ViewMut<T, B>, b: View<T, B>);
        /// The eigenvalues, ascending, into a contiguous column.
        fn heevd(job: Eigen, uplo: Uplo, a: ViewMut<T, B>, values: ViewMut<T::Real, B>);
        /// The same from the one at place `first` on, and their eigenvectors if there is room for them.
        fn heevr(
            uplo: Uplo, a: ViewMut<T, B>, first: usize, values: ViewMut<T::Real, B>, vectors: Option<ViewMut<T, B>>,
        );
        /// The singular values, descending, into a contiguous column. The shapes of `U` and `Vᴴ` say thin or full.
        fn gesvd(a: ViewMut<T, B>, values: ViewMut<T::Real, B>, u: Option<ViewMut<T, B>>, vh: Option<ViewMut<T, B>>);

        /// `B ← A` on a part.
        fn lacpy(part: Part, a: View<T, B>, b: ViewMut<T, B>);
        /// Sets a part to `off_diagonal`, and its diagonal to `diagonal`.
        fn laset(part: Part, off_diagonal: T, diagonal: T, a: ViewMut<T, B>);
        /// `A ← alpha·A` on a part.
        fn lascl(part: Part, alpha: T, a: ViewMut<T, B>);
        /// `B ← alpha·op(A) + beta·B` on a part of `B`.
        fn geadd(part: Part, op: Op, alpha: T, a: View<T, B>, beta: T, b: ViewMut<T, B>);
        /// `B ← A` on a part, from another scalar.
        fn convert(part: Part, a: AnyView<B>, b: ViewMut<T, B>);
        /// `multiply` and `divide`.
        fn pointwise(operation: Pointwise, a: View<T, B>, b: ViewMut<T, B>);
        /// `scale_rows`, which is `diag(x)·A`, and `scale_cols`.
        fn scale_by(side: Side, x: View<T, B>, a: ViewMut<T, B>);
        /// `A ← A + alpha·I`
        fn shift_diagonal(alpha: T, a: ViewMut<T, B>);
        /// `A ← conj(A)`, for complex data.
        fn conjugate(a: ViewMut<T, B>);
        /// Fills the other triangle from the named one.
        fn mirror(symmetry: Symmetry, uplo: Uplo, a: ViewMut<T, B>);
        /// Column `j` of `B` becomes column `indices[j]` of `A`.
        fn gather_columns(indices: &[usize], a: View<T, B>, b: ViewMut<T, B>);

        /// `lange`, `lanhe` and `lantr`. A NaN in the matrix gives NaN.
        fn norm(norm: Norm, structure: Structure, a: View<T, B>, result: ViewMut<T::Real, B>);
        /// The sum of the diagonal.
        fn trace(a: View<T, B>, result: ViewMut<T, B>);
        /// `Σ conj(aᵢⱼ)·bᵢⱼ`
        fn inner(a: View<T, B>, b: View<T, B>, result: ViewMut<T, B>);
        /// `dotc` of each pair of columns.
        fn column_dots(a: View<T, B>, b: View<T, B>, results: ViewMut<T, B>);
        /// `nrm2` of each column.
        fn column_norms(a: View<T, B>, results: ViewMut<T::Real, B>);
        /// Fails with `NotFinite`, in the name of `routine`, if the part holds NaN or an infinity.
        fn check_finite(routine: &'static str, part: Part, a: View<T, B>);

        /// `gemm` on each item. Here and below, an input with one item serves all. `alpha` and the inner dimension may be zero.
        fn gemm_batched(op_a: Op, op_b: Op, alpha: T, a: BatchRef<T, B>, b: BatchRef<T, B>, beta: T, c: BatchMut<T, B>);
        /// `trsm` on each item. `alpha` may be zero.
        fn trsm_batched(side: Side, uplo: Uplo, op: Op, diag: Diag, alpha: T, a: BatchRef<T, B>, b: BatchMut<T, B>);
        /// `potrf` on each item. `statuses` is a contiguous column, as [`potrf_batched`](crate::views::potrf_batched) says.
        fn potrf_batched(uplo: Uplo, a: BatchMut<T, B>, statuses: ViewMut<i32, B>);
        /// `getrf` on each item, with the checks of the factor.
        fn getrf_batched(a: BatchMut<T, B>, pivots: BatchPivotsMut<B>, statuses: ViewMut<i32, B>);
        /// `getrs` on each item.
        fn getrs_batched(op: Op, a: BatchRef<T, B>, pivots: BatchPivotsRef<B>, b: BatchMut<T, B>);

        /// `spmv` and `spmm`: `Y ← alpha·A·X + beta·Y`, or the same with `conj(A)`. Vectors come as columns.
        fn spmm(conjugate: bool, alpha: T, a: SparseRef<T, B>, x: View<T, B>, beta: T, y: ViewMut<T, B>);
    }
}
