use super::*;

const SHAPES: [(usize, usize); 9] = [(0, 2), (2, 0), (1, 1), (1, 20), (9, 1), (16, 16), (17, 17), (60, 33), (33, 60)];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: geqrf, geqrt, larft, larfb, ungqr, unmqr);
}

/// With one shape that has more than a block of reflectors.
fn shapes<B: Backend>() -> impl Iterator<Item = (usize, usize)> {
    SHAPES.into_iter().chain([if B::NAME == "cuda" { (280, 265) } else { (125, 110) }])
}

fn columns(a: &Dense, count: usize) -> Dense {
    Dense::from_fn(a.shape().0, count, &|i, j| a[(i, j)])
}

fn explicit(stored: &Dense, count: usize) -> Dense {
    columns(stored, count).keep(Uplo::Lower, c64::ZERO).with_diagonal(&|_| c64::ONE)
}

/// `H₁·…·Hₖ`, by its definition.
fn product_of_reflectors(stored: &Dense, tau: &Dense) -> Dense {
    let (m, v) = (stored.shape().0, explicit(stored, tau.values().len()));
    tau.values().iter().enumerate().fold(Dense::identity(m), |q, (j, &tau)| {
        let v = Dense::from_fn(m, 1, &|i, _| v[(i, j)]);
        &q - &(&(&q * &v).scaled(tau) * &v.op(Op::ConjTrans))
    })
}

#[track_caller]
pub fn assert_qr_factor<T: Scalar, B: Backend>(a: &Dense, ctx: &ExecutionContext<B>) -> Result<()> {
    let (m, n) = a.shape();
    let (mut factor, mut tau) = (Framed::<T, B>::new(a, ctx)?, blank((m.min(n), 1), ctx)?);
    tile::geqrf(&mut factor, &mut tau, ctx)?;
    let (stored, tau) = (factor.values(ctx)?, tau.values(ctx)?);
    assert!((0..m.min(n)).all(|i| stored[(i, i)].im == 0.0), "R has a real diagonal");
    let q = product_of_reflectors(&stored, &tau);
    assert_orthonormal::<T>(&q);
    assert_close::<T>(&(&q * &stored.keep(Uplo::Upper, c64::ZERO)), a, a.norm());
    Ok(())
}

/// Matrices in which some columns have nothing to reflect.
pub fn nearly_diagonal() -> [Dense; 3] {
    let tridiagonal = Dense::from_fn(6, 6, &|i, j| [2.0, -1.0, 0.0][i.abs_diff(j).min(2)].into());
    [Dense::diagonal(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), tridiagonal, Dense::filled((40, 40), 0.0)]
}

fn geqrf<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let badly_scaled = Dense::real(&[[1e16, -1e15, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).rounded::<T>();
    let tiny = T::Real::MIN_POSITIVE.to_f64().sqrt() * T::epsilon().to_f64().sqrt();
    let one_tiny_column = Dense::real(&[[1.0, 0.0], [0.0, 1.1 * tiny], [0.0, 1.1 * tiny]]).rounded::<T>();
    let extreme = extreme_scales::<T>().map(|scale| Dense::random::<T>((30, 20), 2).scaled(scale));
    let matrices: Vec<_> = shapes::<B>()
        .map(|shape| Dense::random::<T>(shape, 1))
        .chain(nearly_diagonal())
        .chain([badly_scaled, one_tiny_column])
        .chain(extreme)
        .collect();
    on_each_provider::<T, B>(Routine::Geqrf, ctx, &|ctx| {
        matrices.iter().try_for_each(|a| assert_qr_factor::<T, B>(a, ctx))?;

        // LAPACK's signs: the diagonal opposes the entry that it replaces, and with nothing under it stays.
        let (mut a, mut tau) = (Dense::real(&[[3.0, 0.0], [4.0, 5.0]]).upload::<T, B>(ctx)?, Matrix::zeros(2, 1, ctx)?);
        tile::geqrf(&mut a, &mut tau, ctx)?;
        assert_close::<T>(&Dense::of(&a, ctx)?, &Dense::real(&[[-5.0, -4.0], [0.5, 3.0]]), 1.0);
        assert_close::<T>(&Dense::of(&tau, ctx)?, &Dense::real(&[[1.6], [0.0]]), 1.0);

        for value in [f64::NAN, f64::INFINITY] {
            let mut a = Dense::real(&[[1.0, value], [1.0, 1.0]]).upload::<T, B>(ctx)?;
            assert_eq!(tile::geqrf(&mut a, &mut tau, ctx), Err(Error::NotFinite { routine: "geqrf" }));
        }
        Ok(())
    })
}

fn geqrt<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let tall = shapes::<B>().chain([(150, 5), (150, 64), (200, 70)]).filter(|(m, n)| m >= n);
    let extreme = extreme_scales::<T>().map(|scale| Dense::random::<T>((50, 20), 2).scaled(scale));
    let matrices: Vec<_> =
        tall.map(|shape| Dense::random::<T>(shape, 1)).chain(nearly_diagonal()).chain(extreme).collect();
    on_each_provider::<T, B>(Routine::Geqrt, ctx, &|ctx| {
        for a in &matrices {
            let (m, n) = a.shape();
            let (mut factor, mut t) = (Framed::<T, B>::new(a, ctx)?, blank((n, n), ctx)?);
            tile::geqrt(&mut factor, &mut t, ctx)?;
            let (stored, t) = (factor.values(ctx)?, t.values(ctx)?);
            assert_eq!(t, t.keep(Uplo::Upper, c64::ZERO));
            let (v, q) =
                (explicit(&stored, n), product_of_reflectors(&stored, &Dense::from_fn(n, 1, &|j, _| t[(j, j)])));
            assert_orthonormal::<T>(&q);
            assert_close::<T>(&(&Dense::identity(m) - &(&(&v * &t) * &v.op(Op::ConjTrans))), &q, 1.0);
            assert_close::<T>(&(&q * &stored.keep(Uplo::Upper, c64::ZERO)), a, a.norm());
        }
        Ok(())
    })
}

/// Reflectors made by hand, of which the second does nothing: as stored, their `tau`, and their product.
fn reflectors<T: Scalar, B: Backend>() -> Vec<(Dense, Dense, Dense)> {
    let make = |(m, k): (usize, usize)| {
        let stored = Dense::random::<T>((m, k), 1).keep(Uplo::Lower, UNTOUCHED).with_diagonal(&|_| UNTOUCHED);
        let v = explicit(&stored, k);
        // Any `tau` on this circle makes a unitary reflector.
        let turn = if T::IS_COMPLEX { c64::new(1.6, 0.8) } else { 2.0.into() };
        let tau = Dense::from_fn(k, 1, &|j, _| {
            if j == 1 { c64::ZERO } else { turn / (0..m).map(|i| v[(i, j)].norm_sqr()).sum::<f64>() }
        })
        .rounded::<T>();
        let q = product_of_reflectors(&stored, &tau);
        (stored, tau, q)
    };
    shapes::<B>().filter(|(m, k)| m >= k).map(make).collect()
}

fn larft<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = reflectors::<T, B>();
    on_each_provider::<T, B>(Routine::Larft, ctx, &|ctx| {
        for (stored, tau, q) in &cases {
            let (m, k) = stored.shape();
            let mut t = blank::<T, B>((k, k), ctx)?;
            tile::larft(&Framed::new(stored, ctx)?, &Framed::new(tau, ctx)?, &mut t, ctx)?;
            let (t, v) = (t.values(ctx)?, explicit(stored, k));
            assert_within::<T>(&t, &t.keep(Uplo::Upper, UNTOUCHED), 0, &t);
            assert_close::<T>(
                &(&Dense::identity(m) - &(&(&v * &t.keep(Uplo::Upper, c64::ZERO)) * &v.op(Op::ConjTrans))),
                q,
                1.0,
            );
        }
        Ok(())
    })
}

fn larfb<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    apply_q::<T, B>(Routine::Larfb, ctx)
}

fn unmqr<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    apply_q::<T, B>(Routine::Unmqr, ctx)
}

fn apply_q<T: Scalar, B: Backend>(routine: Routine, ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = reflectors::<T, B>();
    on_each_provider::<T, B>(routine, ctx, &|ctx| {
        for ((stored, tau, q), side, op, count) in
            combinations!(&cases, SIDES, [Op::NoTrans, Op::ConjTrans], [0, 1, 11, 37])
        {
            let (m, k) = stored.shape();
            let c = Dense::random::<T>(if side == Side::Left { (m, count) } else { (count, m) }, 2);
            let (v, tau, mut t, mut product) =
                (Framed::<T, B>::new(stored, ctx)?, Framed::new(tau, ctx)?, blank((k, k), ctx)?, Framed::new(&c, ctx)?);
            if routine == Routine::Larfb {
                tile::larft(&v, &tau, &mut t, ctx)?;
                tile::larfb(side, op, &v, &t, &mut product, ctx)?;
            } else {
                tile::unmqr(side, op, &v, &tau, &mut product, ctx)?;
            }
            assert_close::<T>(&product.values(ctx)?, &apply(side, &q.op(op), &c), c.norm());
            assert_within::<T>(&v.values(ctx)?, stored, 0, stored);
        }
        Ok(())
    })
}

fn ungqr<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = reflectors::<T, B>();
    on_each_provider::<T, B>(Routine::Ungqr, ctx, &|ctx| {
        for (stored, tau, q) in &cases {
            let (m, k) = stored.shape();
            for n in [k, m] {
                let mut a = Framed::<T, B>::new(
                    &Dense::from_fn(m, n, &|i, j| if j < k { stored[(i, j)] } else { UNTOUCHED }),
                    ctx,
                )?;
                tile::orgqr(&mut a, &Framed::new(tau, ctx)?, ctx)?;
                assert_close::<T>(&a.values(ctx)?, &columns(q, n), 1.0);
            }
        }
        Ok(())
    })
}
