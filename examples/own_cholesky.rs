//! A Cholesky factorization of your own, from four tile routines.

use tileblas::Tiled;
use tileblas::prelude::*;

/// The textbook right-looking algorithm, one call per tile, for every scalar and backend.
pub fn cholesky<T: Scalar, B: Backend>(a: &mut Tiled<T, B>, ctx: &ExecutionContext<B>) -> Result<()> {
    let (one, real_one) = (T::one(), T::Real::one());
    // Deferred, so that a GPU is waited for once and not after each potrf.
    ctx.deferred(|ctx| {
        for k in 0..a.tile_cols() {
            tile::potrf(Uplo::Lower, &mut a.tile_mut(k, k), ctx)?;
            for i in k + 1..a.tile_rows() {
                let [akk, mut aik, mut aii] = a.tiles_mut([(k, k), (i, k), (i, i)]);
                tile::trsm(Side::Right, Uplo::Lower, Op::ConjTrans, Diag::NonUnit, one, &akk, &mut aik, ctx)?;
                tile::herk(Uplo::Lower, Op::NoTrans, -real_one, &aik, real_one, &mut aii, ctx)?;
                for j in k + 1..i {
                    let [aik, ajk, mut aij] = a.tiles_mut([(i, k), (j, k), (i, j)]);
                    tile::gemm(Op::NoTrans, Op::ConjTrans, -one, &aik, &ajk, one, &mut aij, ctx)?;
                }
            }
        }
        Ok(())
    })
}

/// Runs the example.
pub fn main() -> Result<()> {
    let ctx = ExecutionContext::<Cpu>::new()?;
    let mut a = tileblas::random::positive_definite::<f64, _>(200, 1, &ctx)?.tiled(64);
    cholesky(&mut a, &ctx)?;

    let factor = solvers::Cholesky::from_parts(a, Uplo::Lower)?;
    println!("log det A = {:.6}", factor.logdet(&ctx)?);
    Ok(())
}
