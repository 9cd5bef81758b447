//! Sizes past 32 bits are refused before any work.

use super::*;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Lazy: huge_strides_are_refused);
    on_backend!(suite, Cuda: huge_strides_are_refused);
    on_backend!(suite, Rocm: huge_strides_are_refused);
}

fn huge_strides_are_refused<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut matrix = Matrix::<f64, B>::zeros(4, 4, ctx)?;
    let a = matrix.as_tile_mut().as_mut_ptr();
    // SAFETY: each call is refused before it touches memory.
    unsafe {
        assert_eq!(refused(lowlevel::potrf(Uplo::Lower, 2, a, 1 << 31, ctx)), ("potrf", "a"));
        assert_eq!(refused(lowlevel::scal(1 << 31, 2.0, a, 1, ctx)), ("scal", "x"));
    }
    Ok(())
}
