//! Our own CUDA kernels, and the routines that are built on them.

use std::ffi::c_int;

use tileblas_handles::cuda::VendorStatus;
use tileblas_handles::cuda::cudarc::driver::sys::cuMemsetD8Async;
use tileblas_handles::{Cuda, StatusReader};

use super::compile::nvrtc_version;
use super::launch::Argument;
use super::operand::Operand;
use super::reductions::{self, Fold};
use super::triangle_vector::Mode;
use super::{inverse, kernels, lu, qr, sweep, triangular};
use crate::operands::with_any_view;
use crate::prelude::*;
use crate::providers::gpu::binding::{int, raw};
use crate::providers::gpu::outcomes::factor_cholesky;
use crate::providers::require;
use crate::views;

pub(crate) struct CudaKernels;

pub(crate) fn version() -> Result<String> {
    let own = env!("CARGO_PKG_VERSION");
    Ok(match nvrtc_version() {
        Ok((major, minor)) => format!("{own}, with kernels compiled by NVRTC {major}.{minor}"),
        Err(why) => format!("{own}, without kernels ({why})"),
    })
}

/// The threads of the element-wise kernels, and their grid for a matrix: a block to each square of 32.
const SQUARE_THREADS: [u32; 2] = [32, 8];

fn squares((rows, cols): (usize, usize)) -> [usize; 2] {
    // Starting a block takes about as long as its square, so in a large matrix each gets several.
    let (down, across) = (rows.div_ceil(32), cols.div_ceil(32));
    [down, across.div_ceil((down * across / 8192).clamp(1, 4))]
}

/// `b ← alpha·op(a) + beta·b`, where `a` may be `b` itself if it is not transposed.
fn add<T: Scalar>(
    part: Part,
    op: Op,
    alpha: T,
    (a, lda): (*mut T, c_int),
    beta: T,
    b: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let kernel = kernels::ADD.load::<T>(ctx)?;
    let (grid, m, n, (b, ldb)) = (squares(b.shape()), int(b.rows()), int(b.cols()), raw(&b));
    let (part, op) = (part as c_int, op as c_int);
    // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
    Ok(unsafe { kernel.launch(grid, SQUARE_THREADS, &[&part, &op, &m, &n, &alpha, &a, &lda, &beta, &b, &ldb], ctx) }?)
}

/// `b ← b·a` or `b ← b/a`, where `a` has a stride between its rows and one between its columns.
fn pointwise<T: Scalar>(
    operation: Pointwise,
    a: *mut T,
    (a_row, a_col): (c_int, c_int),
    b: ViewMut<T, Cuda>,
    ctx: &ExecutionContext<Cuda>,
) -> Attempt {
    let kernel = kernels::POINTWISE.load::<T>(ctx)?;
    let (grid, divides, m, n, (b, ldb)) =
        (squares(b.shape()), c_int::from(operation == Pointwise::Divide), int(b.rows()), int(b.cols()), raw(&b));
    // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
    Ok(unsafe { kernel.launch(grid, SQUARE_THREADS, &[&divides, &m, &n, &a, &a_row, &a_col, &b, &ldb], ctx) }?)
}

// SAFETY: each kernel is given the views with their own shapes, in the context's stream.
unsafe impl<T: Scalar> Routines<T, Cuda> for CudaKernels {
    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cuda>,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        triangular::solve(side, uplo, op, diag, alpha, a, b, ctx)
    }

    fn trsv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cuda>,
        x: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        triangular::solve_vector(uplo, op, diag, a, x, ctx)
    }

    fn symv(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        alpha: T,
        a: View<T, Cuda>,
        x: View<T, Cuda>,
        beta: T,
        y: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        Mode::symmetric(symmetry, uplo).multiply(alpha, a, Some(x), beta, y, ctx)
    }

    fn trmv(
        &self,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        a: View<T, Cuda>,
        x: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        Mode::triangular(uplo, op, diag).multiply(T::one(), a, None, T::zero(), x, ctx)
    }

    fn trtri(&self, uplo: Uplo, diag: Diag, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        inverse::invert_triangle(uplo, diag, a, ctx)
    }

    fn potri(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        inverse::invert_from_factor(uplo, a, ctx)
    }

    fn lauum(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        inverse::square_factor(uplo, a, ctx)
    }

    fn getrf(&self, a: ViewMut<T, Cuda>, pivots: PivotsMut<Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        lu::factor(a, pivots, ctx)
    }

    /// One panel. The shared composition cuts a wider matrix up.
    fn geqrf(&self, a: ViewMut<T, Cuda>, tau: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require(
            a.cols() <= Cuda::leaf_order(Routine::Geqrf) && a.rows() >= 4 * a.cols(),
            "has a kernel only for tall panels",
        )?;
        ctx.workspace(a.cols(), a.cols(), |mut t| {
            Ok(qr::factor_panel(a, t.reborrow(), ctx).and_then(|()| Ok(views::copy(t.as_view().diagonal(), tau, ctx)?)))
        })?
    }

    fn geqrt(&self, a: ViewMut<T, Cuda>, t: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        qr::factor_panel(a, t, ctx)
    }

    /// One launch. The shared recursion cuts a larger matrix down.
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require(a.rows() <= Cuda::leaf_order(Routine::Potrf), "has a kernel only for a tile")?;
        sweep::load::<T>(true, false, ctx)?;
        // SAFETY: the operand is the view, and `info` has room for one status.
        factor_cholesky(&a, true, ctx, |info| unsafe { sweep::factor(uplo, Operand::of(&a), (a.rows(), 1), info, ctx) })
    }

    fn lacpy(&self, part: Part, a: View<T, Cuda>, b: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        require(part != Part::Full, "copies rectangles without a kernel")?;
        add(part, Op::NoTrans, T::one(), raw(&a), T::zero(), b, ctx)
    }

    fn laset(
        &self,
        part: Part,
        off_diagonal: T,
        diagonal: T,
        a: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let kernel = kernels::SET.load::<T>(ctx)?;
        let (grid, part, m, n, (a, lda)) = (squares(a.shape()), part as c_int, int(a.rows()), int(a.cols()), raw(&a));
        // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
        Ok(unsafe { kernel.launch(grid, SQUARE_THREADS, &[&part, &m, &n, &off_diagonal, &diagonal, &a, &lda], ctx) }?)
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        add(part, Op::NoTrans, alpha, raw(&a), T::zero(), a, ctx)
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, Cuda>,
        beta: T,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        add(part, op, alpha, raw(&a), beta, b, ctx)
    }

    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<Cuda>,
        a: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        lu::swap_rows(direction, pivots, 0, a, ctx)
    }

    fn convert(&self, part: Part, a: AnyView<Cuda>, b: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let kernel = kernels::CONVERT.load::<T>(ctx)?;
        let is_double = c_int::from(matches!(a, AnyView::F64(_) | AnyView::C64(_)));
        let parts: c_int = if matches!(a, AnyView::C32(_) | AnyView::C64(_)) { 2 } else { 1 };
        let (a, lda) = with_any_view!(a => (raw(&a).0.cast::<u8>(), raw(&a).1));
        let (grid, part, m, n, (b, ldb)) = (squares(b.shape()), part as c_int, int(b.rows()), int(b.cols()), raw(&b));
        // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
        Ok(unsafe {
            kernel.launch(grid, SQUARE_THREADS, &[&part, &m, &n, &is_double, &parts, &a, &lda, &b, &ldb], ctx)
        }?)
    }

    fn pointwise(
        &self,
        operation: Pointwise,
        a: View<T, Cuda>,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        pointwise(operation, raw(&a).0, (1, int(a.ld())), b, ctx)
    }

    fn scale_by(&self, side: Side, x: View<T, Cuda>, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let (x, increment) = raw(&x);
        pointwise(Pointwise::Multiply, x, if side == Side::Left { (increment, 0) } else { (0, increment) }, a, ctx)
    }

    fn conjugate(&self, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        let kernel = kernels::CONJUGATE.load::<T>(ctx)?;
        let (grid, m, n, (a, lda)) = (squares(a.shape()), int(a.rows()), int(a.cols()), raw(&a));
        // SAFETY: these are the kernel's parameters, and it stays inside `m` by `n`.
        Ok(unsafe { kernel.launch(grid, SQUARE_THREADS, &[&m, &n, &a, &lda], ctx) }?)
    }

    fn gather_columns(
        &self,
        indices: &[usize],
        a: View<T, Cuda>,
        b: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        /// As in the kernel's struct.
        const AT_ONCE: usize = 896;
        let (kernel, (a, lda)) = (kernels::GATHER.load::<T>(ctx)?, raw(&a));
        Ok(indices.chunks(AT_ONCE).zip(b.col_chunks(AT_ONCE)).try_for_each(|(indices, b)| {
            let indices: [c_int; AT_ONCE] = std::array::from_fn(|j| indices.get(j).map_or(0, |&index| int(index)));
            let (grid, m, n, (b, ldb)) = (squares(b.shape()), int(b.rows()), int(b.cols()), raw(&b));
            // SAFETY: these are the kernel's parameters, and the indices are columns of `a`.
            unsafe { kernel.launch(grid, SQUARE_THREADS, &[&m, &n, &indices, &a, &lda, &b, &ldb], ctx) }
        })?)
    }

    fn norm(
        &self,
        norm: Norm,
        structure: Structure,
        a: View<T, Cuda>,
        result: ViewMut<T::Real, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        reductions::norm(norm, structure, a, result, ctx)
    }

    fn column_dots(
        &self,
        a: View<T, Cuda>,
        b: View<T, Cuda>,
        results: ViewMut<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        reductions::dot_columns(Some(a), b, results, ctx)
    }

    fn column_norms(&self, a: View<T, Cuda>, results: ViewMut<T::Real, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        reductions::fold_columns(Fold::Norm, Structure::General, a, results, ctx)
    }

    fn check_finite(
        &self,
        routine: &'static str,
        part: Part,
        a: View<T, Cuda>,
        ctx: &ExecutionContext<Cuda>,
    ) -> Attempt {
        let is_small = a.rows() * a.cols() <= 8192;
        let kernel = if is_small { &kernels::FLAG_IN_ONE_BLOCK } else { &kernels::FLAG_NOT_FINITE }.load::<T>(ctx)?;
        let (grid, part, m, n, (a, lda)) = (squares(a.shape()), part as c_int, int(a.rows()), int(a.cols()), raw(&a));
        let read: StatusReader =
            |flag, routine, _| if flag == [0; 4] { Ok(()) } else { Err(Error::NotFinite { routine }) };
        // SAFETY: the status has four bytes; these are the kernel's parameters, and it stays inside `m` by `n`.
        Ok(ctx.with_status(4, routine, 0, read, |flag| unsafe {
            let arguments: [&dyn Argument; _] = [&part, &m, &n, &a, &lda, &flag.raw()];
            if is_small {
                return kernel.launch([1, 1], [1024, 1], &arguments, ctx);
            }
            cuMemsetD8Async(flag.address(), 0, 4, ctx.queue().stream()?).check("cuMemsetD8Async")?;
            kernel.launch(grid, SQUARE_THREADS, &arguments, ctx)
        })?)
    }
}
