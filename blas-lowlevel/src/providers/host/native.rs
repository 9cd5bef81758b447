//! Our own host kernels.

use tileblas_handles::Cpu;
use tileblas_host_kernels::{LEAF_ORDER, cholesky_scratch_len, packed_triangle_len};

use super::elementwise::{self, for_columns, in_panels, scaled};
use super::matrices::{as_lower, by_right_hand_sides, kernels, left_lower_triangle, with_scratch};
use super::product::Product;
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct HostKernels;

const TOO_LARGE: &str = "has only a leaf kernel for this routine";

// SAFETY: the kernels are given the views and workspace, and have finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for HostKernels {
    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: View<T, Cpu>,
        b: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::new(Part::Full, alpha, (op_a, a), (op_b, b), beta).write_with_ours(c, ctx)
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        Product::rank_k(Product::write_with_ours, symmetry, uplo, op, alpha, a, beta, c, ctx)
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: View<T, Cpu>,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        let n = a.rows();
        require(n <= LEAF_ORDER, TOO_LARGE)?;
        Ok(with_scratch(packed_triangle_len(n), ctx, |packed| {
            (kernels().pack_lower)(left_lower_triangle(side, uplo, op, a), diag == Diag::Unit, packed);
            by_right_hand_sides(side, uplo, op, b, 8, ctx, |sides| (kernels().solve_packed)(packed, alpha, sides));
            Ok(())
        })?)
    }

    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (n, first) = (a.rows(), a.origin().1);
        require(n <= LEAF_ORDER, TOO_LARGE)?;
        Ok(with_scratch(cholesky_scratch_len(n), ctx, |scratch| {
            (kernels().cholesky_leaf)(as_lower(uplo, a), scratch)
                .map_err(|position| Error::NotPositiveDefinite { routine: "potrf", position: first + position })
        })?)
    }

    fn lacpy(&self, part: Part, a: View<T, Cpu>, b: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let copy = |column: &mut [T], top: usize, j| column.copy_from_slice(&a.col_as_slice(j)[top..][..column.len()]);
        in_panels(b, ctx, |panel| for_columns(part, panel, copy));
        Ok(())
    }

    fn laset(
        &self,
        part: Part,
        off_diagonal: T,
        diagonal: T,
        mut a: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        in_panels(a.reborrow(), ctx, |panel| for_columns(part, panel, |column, _, _| column.fill(off_diagonal)));
        (0..a.rows().min(a.cols())).for_each(|i| a[(i, i)] = diagonal);
        Ok(())
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let scale = |column: &mut [T], _, _| column.iter_mut().for_each(|value| *value = scaled(alpha, *value));
        in_panels(a, ctx, |panel| for_columns(part, panel, scale));
        Ok(())
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: View<T, Cpu>,
        beta: T,
        b: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        in_panels(b, ctx, |panel| elementwise::add(part, op, alpha, a, beta, panel));
        Ok(())
    }
}
