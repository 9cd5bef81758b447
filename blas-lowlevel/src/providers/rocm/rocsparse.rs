//! rocSPARSE. Its default algorithms for CSR and BSR repeat bit for bit when nothing is transposed.

use std::ffi::c_void;
use std::ptr::null_mut;

use scopeguard::guard;
use tileblas_handles::Rocm;
use tileblas_handles::rocm::ROCSPARSE;
use tileblas_handles::rocm::sparse::*;

use crate::IndexWidth;
use crate::prelude::*;
use crate::providers::gpu::binding::{Aligned, raw};
use crate::providers::require;
use crate::providers::sparse::by_conjugates;

pub(crate) struct Rocsparse;

// SAFETY: rocSPARSE is given the views and a checked pattern, with their own shapes, the workspace that it asked for, and a
// handle bound to the context's stream.
unsafe impl<T: Scalar> Routines<T, Rocm> for Rocsparse {
    fn spmm(
        &self,
        conjugate: bool,
        alpha: T,
        a: SparseRef<T, Rocm>,
        x: View<T, Rocm>,
        beta: T,
        y: ViewMut<T, Rocm>,
        ctx: &ExecutionContext<Rocm>,
    ) -> Attempt {
        require(ROCSPARSE.load().is_ok(), "is not installed")?;
        let is_narrow = a.pattern.width() == IndexWidth::I32 && i32::try_from(a.pattern.entries()).is_ok();
        require(a.pattern.block() == 1 || is_narrow, "counts blocks in 32 bits")?;
        if conjugate {
            return by_conjugates((alpha, beta), x, y, ctx, |alpha, x, y| {
                self.spmm(false, alpha, a, x, T::zero(), y, ctx)
            });
        }
        Ok(multiply(alpha, a, x, beta, y, ctx)?)
    }
}

fn multiply<T: Scalar>(
    alpha: T,
    a: SparseRef<T, Rocm>,
    x: View<T, Rocm>,
    beta: T,
    y: ViewMut<T, Rocm>,
    ctx: &ExecutionContext<Rocm>,
) -> Result<()> {
    let (handle, plain, base) = (ctx.queue().rocsparse()?, rocsparse_operation_none, rocsparse_index_base_zero);
    let kind = [rocsparse_datatype_f32_r, rocsparse_datatype_f64_r, rocsparse_datatype_f32_c, rocsparse_datatype_f64_c]
        [T::DTYPE as usize];
    let width = [rocsparse_indextype_i32, rocsparse_indextype_i64][a.pattern.width() as usize];
    let [m, n, k, block, blocks] =
        [y.rows(), x.rows(), y.cols(), a.pattern.block(), a.pattern.blocks()].map(|size| size as i64);
    let ([starts, columns], values) =
        (a.pattern.addresses().map(|address| address as *mut c_void), raw(&a.values).0.cast());
    let (factors, mut matrix, mut bytes) = ([Aligned(alpha), Aligned(beta)], null_mut(), 0);
    let [alpha, beta] = factors.each_ref().map(|factor| factor.as_ptr().cast());
    // SAFETY: the descriptors are of the operands, and each lives until its last call has returned.
    unsafe {
        let (rows, cols, order) = (m / block, n / block, rocsparse_direction_column);
        match block {
            1 => {
                rocsparse_create_csr_descr(&mut matrix, m, n, blocks, starts, columns, values, width, width, base, kind)
            }
            _ => rocsparse_create_bsr_descr(
                &mut matrix,
                rows,
                cols,
                blocks,
                order,
                block,
                starts,
                columns,
                values,
                width,
                width,
                base,
                kind,
            ),
        }?
        .check("rocsparse_create_descr")?;
        let matrix = guard(matrix, |matrix| _ = rocsparse_destroy_spmat_descr(matrix));
        let describe = |view: View<T, Rocm>| {
            let (mut dense, rows, ld) = (null_mut(), view.rows() as i64, view.ld() as i64);
            rocsparse_create_dnmat_descr(&mut dense, rows, k, ld, raw(&view).0.cast(), kind, rocsparse_order_column)?
                .check("rocsparse_create_dnmat_descr")?;
            Result::<_>::Ok(guard(dense, |dense| _ = rocsparse_destroy_dnmat_descr(dense)))
        };
        let (x, y, algorithm) = (describe(x)?, describe(y.as_view())?, rocsparse_spmm_alg_default);
        let run = |stage, bytes: &mut usize, work| {
            rocsparse_spmm(handle, plain, plain, alpha, *matrix, *x, beta, *y, kind, algorithm, stage, bytes, work)?
                .check("rocsparse_spmm")
        };
        run(rocsparse_spmm_stage_buffer_size, &mut bytes, null_mut())?;
        ctx.workspace::<u8, _>(bytes.max(1), 1, |work| {
            [rocsparse_spmm_stage_preprocess, rocsparse_spmm_stage_compute]
                .into_iter()
                .try_for_each(|stage| run(stage, &mut bytes, raw(&work).0.cast()))
        })
    }
}
