use tileblas::solvers::{Qr, qr};

use super::*;
use crate::routines::nearly_diagonal;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: factors_around_tile_boundaries, factors_hard_matrices, applies_q_and_solves);
    on_every_backend!(suite: large_matrices::<f64>, large_matrices::<c32>, failures_are_named);
}

#[track_caller]
fn assert_factors<T: Scalar, B: Backend>(a: &Dense, nb: usize, ctx: &ExecutionContext<B>) -> Result<()> {
    let (factor, (m, n)) = (qr(Framed::<T, B>::new(a, ctx)?.tiled(nb), ctx)?, a.shape());
    let [thin, full, r] =
        [factor.thin_q(ctx)?, factor.full_q(ctx)?, factor.r(ctx)?].map(|part| Dense::of(&part, ctx).unwrap());
    assert_eq!([thin.shape(), full.shape()], [(m, m.min(n)), (m, m)]);
    assert_orthonormal::<T>(&full);
    assert_close::<T>(&thin, &Dense::from_fn(m, m.min(n), &|i, j| full[(i, j)]), 1.0);
    assert_close::<T>(&(&thin * &r), a, a.norm());
    factor.into_parts().0.into_inner().values(ctx).map(drop)
}

fn factors_around_tile_boundaries<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut shapes = shapes_around_tiles().chain([((200, 170), 50)]);
    shapes.try_for_each(|(shape, nb)| assert_factors::<T, B>(&Dense::random::<T>(shape, 1), nb, ctx))
}

fn factors_hard_matrices<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    hard_matrices::<T>((45, 31)).iter().try_for_each(|a| assert_factors::<T, B>(a, 10, ctx))?;
    nearly_diagonal().iter().try_for_each(|a| assert_factors::<T, B>(a, 2, ctx))
}

fn applies_q_and_solves<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, b) = (Dense::random::<T>((23, 14), 1), Dense::random::<T>((23, 23), 2));
    let (stored, tau) = qr(a.upload::<T, B>(ctx)?.tiled(5), ctx)?.into_parts();
    let factor = Qr::from_parts(&stored, tau)?;
    let q = Dense::of(&factor.full_q(ctx)?, ctx)?;
    for (side, op) in combinations!(SIDES, [Op::NoTrans, Op::ConjTrans]) {
        let mut c = Framed::new(&b, ctx)?;
        factor.apply_q(side, op, &mut c, ctx)?;
        assert_close::<T>(&c.values(ctx)?, &if side == Side::Left { &q.op(op) * &b } else { &b * &q.op(op) }, b.norm());
    }
    let (x, adjoint) = (Dense::of(&factor.solve(&b.upload(ctx)?, ctx)?, ctx)?, a.op(Op::ConjTrans));
    assert_close::<T>(&(&adjoint * &(&a * &x)), &(&adjoint * &b), a.norm() * b.norm());

    // The solution of least norm lies in the range of `A`.
    let least = &a * &Dense::random::<T>((14, 2), 3);
    let found = factor.solve_adjoint(&(&adjoint * &least).upload(ctx)?, ctx)?;
    assert_close::<T>(&Dense::of(&found, ctx)?, &least, least.norm());

    let (a, b) = badly_scaled();
    let x = qr(a.upload::<T, B>(ctx)?.tiled(2), ctx)?.solve(&b.upload(ctx)?, ctx)?;
    assert_close::<T>(&Dense::of(&x, ctx)?, &column(&[1.0; 3]), 1.0);
    Ok(())
}

/// Sizes at which each backend's default is tiled. The tall system has a solution.
fn large_matrices<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (m, n) in large_orders::<B>().iter().flat_map(|&n| [(n, n), (9 * n, n / 20)]) {
        let (a, x) = (random::general::<T, B>(m, n, 1, ctx)?, random::general::<T, B>(n, 2, 2, ctx)?);
        let mut b = Matrix::zeros(m, 2, ctx)?;
        tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), &a, &x, T::zero(), &mut b, ctx)?;
        let solve = |ctx: &_| qr(Matrix::from_tile(&a, ctx)?, ctx)?.solve(&b, ctx);
        let x = solve(ctx)?;
        assert_small_residual(&a, &x, &b, ctx)?;
        assert_eq!(solve(&ExecutionContext::new()?)?.to_col_major(ctx)?, x.to_col_major(ctx)?);
    }
    Ok(())
}

fn failures_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let factor = |a: Dense| qr(a.upload::<f64, B>(ctx)?.tiled(1), ctx);
    let mut b = Matrix::zeros(2, 1, ctx)?;
    assert_eq!(factor(Dense::diagonal(&[1.0, f64::NAN])).map(drop), Err(Error::NotFinite { routine: "qr" }));
    let singular = factor(Dense::diagonal(&[1.0, 0.0]))?.solve(&b, ctx).map(drop);
    assert_eq!(singular, Err(Error::Singular { routine: "solve", position: 1 }));
    assert_eq!(refused(factor(Dense::filled((2, 3), 1.0))?.solve(&b, ctx)), ("solve", "self"));
    assert_eq!(refused(factor(Dense::identity(3))?.solve(&b, ctx)), ("solve", "b"));
    assert_eq!(refused(factor(Dense::identity(2))?.apply_q(Side::Right, Op::NoTrans, &mut b, ctx)), ("apply_q", "c"));
    Ok(())
}
