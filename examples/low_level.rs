//! BLAS and LAPACK calls composed at the pointer level, with one context.
//!
//! On CUDA, they go to cuBLAS, to our kernels, and with the rule `potrf:cusolver` to cuSOLVER. There is no handle, stream,
//! workspace query or `info` to pass between them.

use tileblas::prelude::*;
use tileblas::random;

/// The `x` that minimizes `‖A·x − b‖`, by the normal equations `AᴴA·x = Aᴴb`.
pub fn normal_equations<T: Scalar, B: Backend>(
    a: &Matrix<T, B>,
    b: &Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    assert_eq!(a.rows(), b.rows());
    let ((m, n), sides) = (a.shape(), b.cols());
    let (mut gram, mut solution) = (Matrix::<T, B>::zeros(n, n, ctx)?, Matrix::zeros(n, sides, ctx)?);

    let (a, b, mut g, mut x) = (a.as_tile(), b.as_tile(), gram.as_tile_mut(), solution.as_tile_mut());
    let operands = [a.operand("a"), b.operand("b"), g.operand("g"), x.operand("x")];
    let (lda, ldb, ldg, ldx) = (a.ld(), b.ld(), g.ld(), x.ld());
    let (a, b, g, x) = (a.as_ptr(), b.as_ptr(), g.as_mut_ptr(), x.as_mut_ptr());
    let (one, zero, lower) = (T::one(), T::zero(), Uplo::Lower);
    // SAFETY: each pointer comes with the sizes of its own matrix, and `access` is told of all four.
    unsafe {
        ctx.access("normal_equations", &operands, || {
            lowlevel::herk(lower, Op::ConjTrans, n, m, one.re(), a, lda, zero.re(), g, ldg, ctx)?;
            lowlevel::gemm(Op::ConjTrans, Op::NoTrans, n, sides, m, one, a, lda, b, ldb, zero, x, ldx, ctx)?;
            lowlevel::potrf(lower, n, g, ldg, ctx)?;
            let l = g.cast_const();
            lowlevel::trsm(Side::Left, lower, Op::NoTrans, Diag::NonUnit, n, sides, one, l, ldg, x, ldx, ctx)?;
            lowlevel::trsm(Side::Left, lower, Op::ConjTrans, Diag::NonUnit, n, sides, one, l, ldg, x, ldx, ctx)
        })?;
    }
    Ok(solution)
}

fn run<B: Backend>() -> Result<()> {
    let ctx = ExecutionContext::<B>::new()?;
    let (a, b) = (random::general::<f64, B>(100, 4, 1, &ctx)?, random::general(100, 1, 2, &ctx)?);
    let (x, report) = ctx.explain(|ctx| normal_equations(&a, &b, ctx));
    println!("x = {:.4?}\n{report}", x?.to_col_major(&ctx)?);
    Ok(())
}

/// Runs the example.
pub fn main() -> Result<()> {
    match run::<Cuda>() {
        Err(Error::Unavailable { .. }) => run::<Cpu>(),
        on_the_gpu => on_the_gpu,
    }
}
