//! Our own host kernels.

use tileblas_handles::Cpu;
use tileblas_host_kernels::{LEAF_ORDER, cholesky_scratch_len, packed_triangle_len};

use super::elementwise::{self, WORK_PER_ELEMENT, for_columns};
use super::matrices::{as_left_lower, as_lower, factor, kernels, matrix_mut, with_scratch};
use super::parallel::Team;
use crate::prelude::*;
use crate::providers::require;

pub(crate) struct HostKernels;

const TOO_LARGE: &str = "has only a leaf kernel for this routine";

fn team_for<'a, T: Scalar>(a: &ViewMut<T, Cpu>, ctx: &'a ExecutionContext<Cpu>) -> Team<'a> {
    Team::new::<T::Real>((a.rows() * a.cols()).saturating_mul(WORK_PER_ELEMENT), ctx)
}

// SAFETY: the kernels are given the views and workspace, and have finished with them on return.
unsafe impl<T: Scalar> Routines<T, Cpu> for HostKernels {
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
        let team = Team::new::<T>((b.rows() * b.cols()).saturating_mul(n) / 2, ctx);
        let (l, b) = as_left_lower(side, uplo, op, a, b);
        Ok(with_scratch(packed_triangle_len(n), ctx, |packed| {
            (kernels().pack_lower)(l, diag == Diag::Unit, packed);
            team.by_columns(b, 0, &|block, _| (kernels().solve_packed)(packed, alpha, block));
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
        let team = team_for(&b, ctx);
        for_columns(part, matrix_mut(b), team, |column, top, j| {
            column.copy_from_slice(&a.col_as_slice(j)[top..][..column.len()]);
        });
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
        let team = team_for(&a, ctx);
        for_columns(part, matrix_mut(a.reborrow()), team, |column, _, _| column.fill(off_diagonal));
        (0..a.rows().min(a.cols())).for_each(|i| a[(i, i)] = diagonal);
        Ok(())
    }

    fn lascl(&self, part: Part, alpha: T, a: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let team = team_for(&a, ctx);
        elementwise::scale(part, alpha, matrix_mut(a), team);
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
        let team = team_for(&b, ctx);
        elementwise::add(part, alpha, factor(op, a), beta, matrix_mut(b), team);
        Ok(())
    }
}
