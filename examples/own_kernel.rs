//! A vendor routine that tileblas does not wrap, and a CUDA kernel of your own, in order between two of its calls.

use std::ptr::null_mut;

use tileblas::cuda::cudarc::{cublas, driver, nvrtc};
use tileblas::cuda::{NVRTC, VendorStatus};
use tileblas::prelude::*;

const SOURCE: &str = r#"
extern "C" __global__ void square_diagonal(int n, double* a, int lda) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i + (long long)i * lda] *= a[i + (long long)i * lda];
}"#;

/// Sets `A = I`, adds `x·xᵀ` with cuBLAS's `dsyr`, squares the diagonal with a kernel, and returns the trace.
pub fn trace_after_foreign_work(x: &Matrix<f64, Cuda>, ctx: &ExecutionContext<Cuda>) -> Result<f64> {
    let n = x.rows();
    let mut a = Matrix::<f64, Cuda>::identity(n, ctx)?;

    NVRTC.load()?;
    let ptx = nvrtc::compile_ptx(SOURCE).map_err(|why| Error::unavailable("the kernel", why))?;
    let ptx = std::ffi::CString::new(ptx.to_src()).expect("PTX is text");
    let (stream, handle) = (ctx.queue().stream()?, ctx.queue().cublas()?);
    let (mut tile, x) = (a.as_tile_mut(), x.as_tile());
    let (mut order, mut first, mut lda) = (n as i32, tile.as_mut_ptr().raw(), tile.ld() as i32);
    let (mut module, mut kernel) = (null_mut(), null_mut());
    // SAFETY: both calls get the sizes of their operands, which `access` is told of, and run in the context's stream.
    unsafe {
        driver::sys::cuModuleLoadData(&mut module, ptx.as_ptr().cast()).check("cuModuleLoadData")?;
        driver::sys::cuModuleGetFunction(&mut kernel, module, c"square_diagonal".as_ptr())
            .check("cuModuleGetFunction")?;
        ctx.access("foreign work", &[x.operand("x"), tile.operand("a")], || {
            let lower = cublas::sys::cublasFillMode_t::CUBLAS_FILL_MODE_LOWER;
            cublas::sys::cublasDsyr_v2(handle, lower, order, &1.0, x.as_ptr().raw(), 1, first, lda)
                .check("cublasDsyr")?;

            let mut arguments = [(&raw mut order).cast(), (&raw mut first).cast(), (&raw mut lda).cast()];
            let blocks = n.div_ceil(128) as u32;
            driver::sys::cuLaunchKernel(kernel, blocks, 1, 1, 128, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut())
                .check("cuLaunchKernel")
        })?;
    }

    let trace = tile::trace(&a, ctx)?;
    // SAFETY: `trace` has waited for the kernel.
    unsafe { driver::sys::cuModuleUnload(module).check("cuModuleUnload")? };
    Ok(trace)
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cuda>::new()?;
    let x = Matrix::from_col_major(3, 1, &[1.0, 2.0, 3.0], &ctx)?;
    println!("trace = {}", trace_after_foreign_work(&x, &ctx)?);
    Ok(())
}
