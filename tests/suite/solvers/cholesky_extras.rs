//! What a Cholesky factor gives besides solves.

use tileblas::solvers::{cholesky, cholesky_with_jitter};

use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: inverse_and_condition, updates_and_downdates, a_failed_downdate_changes_nothing, jitter);
}

fn inverse_and_condition<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let scales = [1.0, edge_scales::<T>()[0], edge_scales::<T>()[1]];
    let cases = [(0, 1.0), (1, 1.0), (33, 10.0), (60, 1e-3 / epsilon::<T>())].map(|(n, condition)| (n, condition, 1.0));
    for ((n, condition, scale), uplo) in
        combinations!(cases.into_iter().chain(scales.map(|scale| (20, 4.0, scale))), UPLOS)
    {
        let a = with_eigenvalues::<T>(&geometric(n, condition)).scaled(scale).rounded::<T>();
        ctx.workspace(200, 200, |mut stale| fill(f64::NAN, &mut stale, ctx))?;
        let factor = cholesky(Framed::<T, B>::new(&a.keep(uplo, UNTOUCHED), ctx)?, uplo, ctx)?;
        let inverse = Dense::of(&factor.inverse(ctx)?, ctx)?;
        assert_eq!(inverse, inverse.op(Op::ConjTrans));
        assert_solves::<T>(&a, &inverse, &Dense::identity(n));
        if n == 0 {
            assert_eq!(factor.rcond(ctx)?, One::one());
        } else {
            assert_rcond(factor.rcond(ctx)?, &a, &inverse);
            assert_rcond(factor.rcond_given(Scalar::from_f64(one_norm(&a)), ctx)?, &a, &inverse);
        }
        assert_close::<T>(&factor.invert(ctx)?.values(ctx)?.hermitian(uplo), &inverse, condition * inverse.norm());
    }
    Ok(())
}

/// The matrix that a stored factor stands for, after a look at its diagonal and its other triangle.
#[track_caller]
fn product<T: Scalar, B: Backend>(factor: &Framed<T, B>, uplo: Uplo, ctx: &ExecutionContext<B>) -> Result<Dense> {
    let stored = factor.values(ctx)?;
    assert_within::<T>(&stored, &stored.keep(uplo, UNTOUCHED), 0, &stored);
    assert!((0..stored.shape().0).all(|i| stored[(i, i)].re > 0.0 && stored[(i, i)].im == 0.0));
    let l = stored.keep(uplo, c64::ZERO).op(if uplo == Uplo::Lower { Op::NoTrans } else { Op::ConjTrans });
    Ok(&l * &l.op(Op::ConjTrans))
}

fn updates_and_downdates<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = [
        (0, 2, 4),
        (3, 0, 4),
        (1, 1, 4),
        (4, 1, 4),
        (9, 2, 4),
        (5, 12, 2),
        (40, 7, 13),
        (150, 1, 0),
        (30, 4, 0),
        (70, 20, 0),
    ];
    for ((n, k, nb), uplo, condition) in combinations!(cases, UPLOS, [10.0, 1e-3 / epsilon::<T>()]) {
        let ctx =
            &if nb == 0 { ExecutionContext::<B>::new()? } else { ExecutionContext::builder().tile_size(nb).build()? };
        let (a, x) = (with_eigenvalues::<T>(&geometric(n, condition)), Dense::random::<T>((n, k), 2));
        let x = x.scaled(1.0 / x.norm().max(1.0)).rounded::<T>();
        let (larger, x) = (&a + &(&x * &x.op(Op::ConjTrans)), Framed::new(&x, ctx)?);
        let mut stored = Framed::<T, B>::new(&a.keep(uplo, UNTOUCHED), ctx)?;
        cholesky(&mut stored, uplo, ctx)?.update(&x, ctx)?;
        assert_close::<T>(&product(&stored, uplo, ctx)?, &larger, larger.norm());
        solvers::Cholesky::from_parts(&mut stored, uplo)?.downdate(&x, ctx)?;
        assert_close::<T>(&product(&stored, uplo, ctx)?, &a, larger.norm());
    }
    let mut factor = cholesky(Matrix::<T, B>::identity(3, ctx)?, Uplo::Lower, ctx)?;
    assert_eq!(refused(factor.update(&Matrix::zeros(2, 1, ctx)?, ctx)), ("update", "x"));
    Ok(())
}

fn a_failed_downdate_changes_nothing<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut factor = cholesky(Dense::positive_definite::<T>(30, 1).upload::<T, B>(ctx)?.tiled(8), Uplo::Lower, ctx)?;
    let before = Dense::of(&factor.factor(), ctx)?;
    let x = Dense::random::<T>((30, 3), 2).map(&|_, j, value| value * [0.01, 0.01, 100.0][j]).upload(ctx)?;
    let too_much = Err(Error::NotPositiveDefinite { routine: "downdate", position: 2 });
    assert_eq!(factor.downdate(&x, ctx), too_much);
    assert_eq!(ctx.deferred(|ctx| factor.downdate(&x, ctx)), too_much);
    let not_finite = Dense::filled((30, 1), f64::INFINITY).upload(ctx)?;
    assert_eq!(factor.downdate(&not_finite, ctx), Err(Error::NotFinite { routine: "downdate" }));
    assert_eq!(factor.update(&not_finite, ctx), Err(Error::NotFinite { routine: "update" }));
    assert_eq!(Dense::of(&factor.factor(), ctx)?, before);
    Ok(())
}

fn jitter<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (epsilon, cap) = (epsilon::<T>(), T::Real::from_f64(f64::INFINITY));
    let factor = |a: &Dense, cap| cholesky_with_jitter(&a.upload::<T, B>(ctx)?, Uplo::Lower, cap, ctx);
    assert_eq!(factor(&Dense::identity(3), cap)?.1, Zero::zero());

    // The first step is about 8·ε, and the third is the first that is enough.
    let a = Dense::diagonal(&[4.0, 4.0, -500.0 * epsilon]);
    let (found, jitter) = factor(&a, cap)?;
    assert!((jitter.to_f64() / (800.0 * epsilon) - 1.0).abs() < 1e-3, "{jitter:e}");
    let last = Dense::of(&found.factor(), ctx)?[(2, 2)].re;
    assert!((last * last / (300.0 * epsilon) - 1.0).abs() < 1e-2);
    assert_eq!(failure_position(factor(&a, T::Real::from_f64(700.0 * epsilon))), 2);

    let kernel = Dense::from_fn(80, 80, &|i, j| (-((i as f64 - j as f64) / 20.0).powi(2)).exp().into()).rounded::<T>();
    let (found, jitter) = factor(&kernel, T::Real::from_f64(0.01))?;
    let l = Dense::of(&found.to_triangular(ctx)?, ctx)?;
    assert!(jitter > Zero::zero());
    assert_within::<T>(
        &(&l * &l.op(Op::ConjTrans)),
        &kernel.with_diagonal(&|one| one + jitter.to_f64()),
        82,
        &Dense::filled((80, 80), 1.0),
    );

    assert_eq!(failure_position(factor(&Dense::diagonal(&[-1.0]), cap)), 0);
    assert_eq!(
        factor(&Dense::real(&[[1.0, 0.0], [f64::NAN, 1.0]]), cap).map(drop),
        Err(Error::NotFinite { routine: "cholesky" })
    );
    assert_eq!(refused(factor(&a, -cap)), ("cholesky", "cap"));
    Ok(())
}
