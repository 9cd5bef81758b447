use tileblas::solvers::{Lu, lu};

use super::*;
use crate::routines::assert_lu_factor;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: factors_around_tile_boundaries, solves_hard_matrices, a_singular_matrix_has_a_factor, determinants);
    on_every_backend!(suite: large_matrices::<f64>, large_matrices::<c32>, refuses_bad_shapes);
    on_backend!(suite, Lazy: waits_once);
}

fn factors_around_tile_boundaries<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (shape, nb) in shapes_around_tiles().chain([((300, 290), 70)]) {
        let a = Dense::random::<T>(shape, 1);
        let factor = lu(Framed::<T, B>::new(&a, ctx)?.tiled(nb), ctx)?;
        let mut product =
            (&Dense::of(&factor.l(ctx)?, ctx)? * &Dense::of(&factor.u(ctx)?, ctx)?).upload::<T, B>(ctx)?;
        tile::laswp(Direction::Backward, factor.pivots(), &mut product, ctx)?;
        assert_close::<T>(&Dense::of(&product, ctx)?, &a, a.norm());
        let (stored, pivots) = factor.into_parts();
        assert_lu_factor::<T>(&stored.into_inner().values(ctx)?, &pivots.to_indices(ctx)?, &a);
    }
    Ok(())
}

fn solves_hard_matrices<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for a in hard_matrices::<T>((37, 37)) {
        let (stored, pivots) = lu(a.upload::<T, B>(ctx)?.tiled(12), ctx)?.into_parts();
        let factor = Lu::from_parts(&stored, pivots, ctx)?;
        for op in OPS {
            let b = (&a.op(op) * &Dense::random::<T>((37, 3), 2)).rounded::<T>();
            assert_solves::<T>(&a.op(op), &Dense::of(&factor.solve_with(op, &b.upload(ctx)?, ctx)?, ctx)?, &b);
        }
        let inverse = Dense::of(&factor.inverse(ctx)?, ctx)?;
        assert_solves::<T>(&a, &inverse, &Dense::identity(37));
        assert_rcond(factor.rcond(ctx)?, &a, &inverse);
        assert_rcond(factor.rcond_given(Scalar::from_f64(one_norm(&a)), ctx)?, &a, &inverse);
    }
    let (a, b) = badly_scaled();
    let x = lu(a.upload::<T, B>(ctx)?.tiled(2), ctx)?.solve(&b.upload(ctx)?, ctx)?;
    assert_close::<T>(&Dense::of(&x, ctx)?, &column(&[1.0; 3]), 1.0);
    let inverse = lu(Dense::real(&[[1.0, 3.0], [3.0, 1.0]]).upload::<T, B>(ctx)?, ctx)?.inverse(ctx)?;
    assert_close::<T>(&Dense::of(&inverse, ctx)?, &Dense::real(&[[-1.0, 3.0], [3.0, -1.0]]).scaled(0.125), 0.1);
    Ok(())
}

fn a_singular_matrix_has_a_factor<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let zero_column = Dense::random::<T>((9, 9), 1).map(&|_, j, value| if j == 5 { c64::ZERO } else { value });
    for ((a, position), nb) in
        combinations!([(&Dense::real(&[[0.0, 1.0], [0.0, 0.0]]), 0), (&zero_column, 5)], [1, 2, 4, 9])
    {
        let factor = ctx.deferred(|ctx| lu(Framed::<T, B>::new(a, ctx)?.tiled(nb), ctx))?;
        assert_lu_factor::<T>(&Dense::of(&factor.factor(), ctx)?, &factor.pivots().to_indices(ctx)?, a);
        assert_eq!((factor.zero_pivot(), factor.rcond(ctx)?), (Some(position), Zero::zero()));
        assert_eq!(factor.determinant(ctx)?.value(), T::zero());
        let mut b = a.upload(ctx)?;
        assert_eq!(factor.solve_in_place(&mut b, ctx), Err(Error::Singular { routine: "solve", position }));
        assert_eq!(Dense::of(&b, ctx)?, *a);
        assert_eq!(factor.inverse(ctx).map(drop), Err(Error::Singular { routine: "inverse", position }));
        let (stored, pivots) = factor.into_parts();
        assert_eq!(Lu::from_parts(stored, pivots, ctx)?.zero_pivot(), Some(position));

        // A zero pivot does not hide a NaN that comes after it.
        let last = a.shape().0 - 1;
        let spoiled = a.map(&|i, j, value| if (i, j) == (last, last) { f64::NAN.into() } else { value });
        assert_eq!(lu(spoiled.upload::<T, B>(ctx)?.tiled(nb), ctx).map(drop), Err(Error::NotFinite { routine: "lu" }));
    }
    Ok(())
}

/// A cycle of `n` rows has the sign `(−1)ⁿ⁻¹`.
fn determinants<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (turn, size) = (T::from_c64(if T::IS_COMPLEX { c64::I } else { -c64::ONE }).to_c64(), extreme_scales::<T>()[2]);
    for n in [0, 1, 2, 7, 10] {
        let a = Dense::from_fn(n, n, &|i, j| if (i + 1) % n == j { turn * size } else { c64::ZERO });
        let found = lu(a.upload::<T, B>(ctx)?.tiled(3), ctx)?.determinant(ctx)?;
        assert_eq!(found.sign.to_c64(), turn.powi(n as i32) * if n > 0 && n % 2 == 0 { -1.0 } else { 1.0 });
        assert!((found.log_abs.to_f64() - n as f64 * size.ln()).abs() <= 4.0 * epsilon::<T>() * n as f64 * size.ln());
    }
    Ok(())
}

/// Sizes at which each backend's default is tiled.
fn large_matrices<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for &n in large_orders::<B>() {
        let (a, b) = (random::general::<T, B>(n, n, 1, ctx)?, random::general::<T, B>(n, 2, 2, ctx)?);
        let solve = |ctx: &_| lu(Matrix::from_tile(&a, ctx)?, ctx)?.solve(&b, ctx);
        let x = solve(ctx)?;
        assert_small_residual(&a, &x, &b, ctx)?;
        assert_eq!(solve(&ExecutionContext::new()?)?.to_col_major(ctx)?, x.to_col_major(ctx)?);
    }
    Ok(())
}

fn refuses_bad_shapes<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (wide, b) = (lu(random::general::<f64, B>(2, 3, 1, ctx)?, ctx)?, Matrix::zeros(2, 1, ctx)?);
    assert_eq!(refused(wide.solve(&b, ctx)), ("solve", "self"));
    assert_eq!(refused(wide.determinant(ctx)), ("determinant", "self"));
    assert_eq!(refused(lu(Matrix::<f64, B>::identity(3, ctx)?, ctx)?.solve(&b, ctx)), ("solve", "b"));
    assert_eq!(refused(Lu::from_parts(b, Pivots::new(2, 2, ctx)?, ctx)), ("lu", "pivots"));
    Ok(())
}

fn waits_once(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    lu(random::general::<f64, _>(40, 40, 1, ctx)?.tiled(4), ctx)?;
    assert_eq!(ctx.queue().downloads(), 1);
    Ok(())
}
