//! What only CUDA has: raw streams, and real limits.

#[path = "../../examples/own_kernel.rs"]
mod own_kernel;

use tileblas::cuda::cudarc::driver::sys;
use tileblas::cuda::{CudaQueue, VendorStatus};

use crate::prelude::*;
use crate::sharing::a_full_device_is_an_error;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Cuda: a_context_adopts_a_stream_and_memory, elements_past_32_bits, a_full_device_is_an_error, foreign_work_runs_in_order, a_huge_eigenproblem_is_right_or_refused);
}

fn a_context_adopts_a_stream_and_memory(ctx: &ExecutionContext<Cuda>) -> Result<()> {
    ctx.queue().gpu().bind()?;
    let (mut stream, mut memory, mut back) = (std::ptr::null_mut(), 0, [0f32; 4]);
    // SAFETY: the stream outlives the context, and the memory outlives the view and its work.
    let survivor = unsafe {
        sys::cuStreamCreate(&mut stream, 1).check("create")?;
        sys::cuMemAlloc_v2(&mut memory, 16).check("allocate")?;
        let adopted = ExecutionContext::<Cuda>::builder().queue(CudaQueue::adopt(0, stream)?).build()?;
        assert_eq!(adopted.queue().stream()?, stream);

        sys::cuMemsetD32Async(memory, 3f32.to_bits(), 4, stream).check("set")?;
        let mut view = TileMut::from_raw_parts_mut(tileblas::PtrMut::new(memory), 2, 2, 2)?;
        tile::lascl(Part::Lower, 2f32, &mut view, &adopted)?;
        sys::cuMemcpyDtoHAsync_v2(back.as_mut_ptr().cast(), memory, 16, stream).check("copy")?;
        let survivor = Matrix::from_tile(&view, &adopted)?;
        drop(adopted);
        sys::cuStreamDestroy_v2(stream).check("destroy")?;
        sys::cuMemFree_v2(memory).check("free")?;
        survivor
    };
    assert_eq!(back, [6.0, 6.0, 3.0, 6.0]);
    assert_eq!(survivor.to_col_major(ctx)?, back);
    Ok(())
}

/// `n²` passes `2³¹`. The factor of `I + 1·1ᵀ` is known, and so is the determinant `n + 1`.
fn elements_past_32_bits(ctx: &ExecutionContext<Cuda>) -> Result<()> {
    let n = 46341;
    let mut a = Matrix::<f64, _>::zeros(n, n, ctx)?;
    for (uplo, nb) in [(Uplo::Lower, None), (Uplo::Upper, None), (Uplo::Lower, Some(n))] {
        tile::laset(Part::Full, 1.0, 2.0, &mut a, ctx)?;
        let logdet = match nb {
            Some(nb) => solvers::cholesky((&mut a).tiled(nb), uplo, ctx)?.logdet(ctx)?,
            None => solvers::cholesky(&mut a, uplo, ctx)?.logdet(ctx)?,
        };
        assert!((logdet - (n as f64 + 1.0).ln()).abs() < 1e-6, "{uplo:?}, {nb:?}: {logdet}");
    }
    Ok(())
}

fn foreign_work_runs_in_order(ctx: &ExecutionContext<Cuda>) -> Result<()> {
    let x = Matrix::from_fn(3000, 1, |i, _| (i % 3 + 1) as f64, ctx)?;
    assert_eq!(own_kernel::trace_after_foreign_work(&x, ctx)?, 1000.0 * (4.0 + 25.0 + 100.0));
    own_kernel::main()
}

/// The workspace of this order has more than 2³¹ elements. The identity needs no rounding.
fn a_huge_eigenproblem_is_right_or_refused(ctx: &ExecutionContext<Cuda>) -> Result<()> {
    let n = 32767;
    let (mut a, mut values) = (Matrix::<f32, _>::identity(n, ctx)?, Matrix::zeros(n, 1, ctx)?);
    match tile::heevd(Eigen::Vectors, Uplo::Lower, &mut a, &mut values, ctx) {
        Ok(()) => assert!(values.to_col_major(ctx)?.iter().all(|&value| value == 1.0)),
        Err(error) => assert!(!error.is_numerical() && tile::lange(Norm::One, &a, ctx)? == 1.0, "{error}"),
    }
    Ok(())
}
