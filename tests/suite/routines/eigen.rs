use super::cholesky::{factor, hermitian_result, orders};
use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: hegst, heevd, heevr, gesvd);
}

fn hegst<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Hegst, ctx, &|ctx| {
        for (n, uplo, pencil) in combinations!(orders::<B>(), UPLOS, [Pencil::Quotient, Pencil::Product]) {
            let (stored, (b, l)) = (Dense::random::<T>((n, n), 1).keep(uplo, UNTOUCHED), factor::<T>(n, uplo));
            let mut reduced = Framed::<T, B>::new(&stored, ctx)?;
            tile::hegst(pencil, uplo, &mut reduced, &Framed::new(&b, ctx)?, ctx)?;
            let (a, reduced, adjoint) =
                (stored.hermitian(uplo), hermitian_result(&reduced, uplo, ctx)?, l.op(Op::ConjTrans));
            // The norm of `L` is under 4, and that of its inverse under 2.
            match pencil {
                Pencil::Quotient => assert_close::<T>(&(&(&l * &reduced) * &adjoint), &a, a.norm()),
                Pencil::Product => assert_close::<T>(&reduced, &(&(&adjoint * &a) * &l), 4.0 * a.norm()),
            }
        }
        Ok(())
    })
}

fn real_parts(values: &Dense) -> Vec<f64> {
    values.values().iter().map(|value| value.re).collect()
}

#[track_caller]
pub fn assert_eigen_decomposes<T: Scalar, B: Backend>(
    stored: &Dense,
    uplo: Uplo,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let (n, a, stored) = (stored.shape().0, stored.hermitian(uplo), stored.keep(uplo, UNTOUCHED));
    let (mut vectors, mut values) = (Framed::<T, B>::new(&stored, ctx)?, blank((n, 1), ctx)?);
    tile::heevd(Eigen::Vectors, uplo, &mut vectors, &mut values, ctx)?;
    let (vectors, values) = (vectors.values(ctx)?, values.values(ctx)?);
    assert!(real_parts(&values).is_sorted());
    assert_orthonormal::<T>(&vectors);
    assert_close::<T>(&(&a * &vectors), &(&vectors * &Dense::diagonal(&real_parts(&values))), a.norm());

    let (mut destroyed, mut alone) = (Framed::<T, B>::new(&stored, ctx)?, blank((n, 1), ctx)?);
    tile::syevd(Eigen::Values, uplo, &mut destroyed, &mut alone, ctx)?;
    assert_close::<T>(&alone.values(ctx)?, &values, a.norm());
    let destroyed = destroyed.values(ctx)?;
    assert_within::<T>(&destroyed, &destroyed.keep(uplo, UNTOUCHED), 0, &destroyed);
    Ok(())
}

fn heevd<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let extreme = extreme_scales::<T>().map(|scale| Dense::random::<T>((20, 20), 2).scaled(scale));
    let matrices: Vec<_> = [0, 1, 2, 7, 33, 150]
        .into_iter()
        .map(|n| Dense::random::<T>((n, n), 1))
        .chain(nearly_diagonal())
        .chain(extreme)
        .chain([Dense::random::<T>((64, 64), 3).scaled(T::epsilon().to_f64() / 8.0)])
        .collect();
    on_each_provider::<T, B>(Routine::Heevd, ctx, &|ctx| {
        combinations!(&matrices, UPLOS).try_for_each(|(a, uplo)| assert_eigen_decomposes::<T, B>(a, uplo, ctx))?;
        for value in [f64::NAN, f64::INFINITY] {
            let mut a = Dense::real(&[[1.0, 0.0], [value, 1.0]]).upload::<T, B>(ctx)?;
            let result = tile::heevd(Eigen::Vectors, Uplo::Lower, &mut a, &mut Matrix::zeros(2, 1, ctx)?, ctx);
            assert_eq!(result, Err(Error::NotFinite { routine: "heevd" }));
        }
        Ok(())
    })
}

fn heevr<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let extreme = extreme_scales::<T>().map(|scale| Dense::random::<T>((20, 20), 2).scaled(scale));
    let random = [0, 1, 7, 70].map(|n| Dense::random::<T>((n, n), 1));
    let matrices: Vec<_> = random.into_iter().chain(nearly_diagonal()).chain(extreme).collect();
    on_each_provider::<T, B>(Routine::Heevr, ctx, &|ctx| {
        for (stored, uplo) in combinations!(&matrices, UPLOS) {
            let (n, a, stored) = (stored.shape().0, stored.hermitian(uplo), stored.keep(uplo, UNTOUCHED));
            let mut all = Matrix::zeros(n, 1, ctx)?;
            tile::heevd(Eigen::Values, uplo, &mut a.upload::<T, B>(ctx)?, &mut all, ctx)?;
            let all = Dense::of(&all, ctx)?;
            let ranges = [(0, n), (n / 2, 0), (n / 3, n.div_ceil(5)), (n - n / 4, n / 4)];
            for ((first, k), has_vectors) in combinations!(ranges, [true, false]) {
                let mut destroyed = Framed::<T, B>::new(&stored, ctx)?;
                let (mut values, mut vectors) = (blank((k, 1), ctx)?, blank((n, k), ctx)?);
                tile::heevr(uplo, &mut destroyed, first, &mut values, has_vectors.then(|| vectors.as_tile_mut()), ctx)?;
                let (values, vectors, destroyed) = (values.values(ctx)?, vectors.values(ctx)?, destroyed.values(ctx)?);
                assert_within::<T>(&destroyed, &destroyed.keep(uplo, UNTOUCHED), 0, &destroyed);
                assert_close::<T>(&values, &Dense::from_fn(k, 1, &|i, _| all[(first + i, 0)]), a.norm());
                if has_vectors {
                    assert_orthonormal::<T>(&vectors);
                    assert_close::<T>(&(&a * &vectors), &(&vectors * &Dense::diagonal(&real_parts(&values))), a.norm());
                }
            }
        }
        let (mut a, mut values) = (Matrix::<T, B>::identity(3, ctx)?, Matrix::zeros(2, 1, ctx)?);
        assert_eq!(refused(tile::heevr(Uplo::Lower, &mut a, 2, &mut values, None, ctx)), ("heevr", "values"));
        Ok(())
    })
}

#[track_caller]
pub fn assert_svd_decomposes<T: Scalar, B: Backend>(a: &Dense, ctx: &ExecutionContext<B>) -> Result<()> {
    let ((m, n), k) = (a.shape(), a.shape().0.min(a.shape().1));
    let decompose = |u_cols: Option<usize>, vh_rows: Option<usize>| {
        let (mut destroyed, mut values) = (Framed::<T, B>::new(a, ctx)?, blank((k, 1), ctx)?);
        let (mut u, mut vh) = (blank((m, u_cols.unwrap_or(0)), ctx)?, blank((vh_rows.unwrap_or(0), n), ctx)?);
        tile::gesvd(
            &mut destroyed,
            &mut values,
            u_cols.map(|_| u.as_tile_mut()),
            vh_rows.map(|_| vh.as_tile_mut()),
            ctx,
        )?;
        destroyed.values(ctx)?;
        let (u, vh) = (u.values(ctx)?, vh.values(ctx)?);
        assert_orthonormal::<T>(&u);
        assert_orthonormal::<T>(&vh.op(Op::ConjTrans));
        Result::<_>::Ok((u, values.values(ctx)?, vh))
    };
    let (_, values, _) = decompose(None, None)?;
    assert!(real_parts(&values).iter().chain([&0.0]).rev().is_sorted());
    for (u_cols, vh_rows) in [(Some(k), Some(k)), (Some(m), Some(n)), (Some(k), None), (None, Some(n))] {
        let (u, found, vh) = decompose(u_cols, vh_rows)?;
        assert_close::<T>(&found, &values, a.norm() * (m.max(n) / k.max(1)) as f64);
        if let (Some(rows), Some(cols)) = (u_cols, vh_rows) {
            let middle = Dense::from_fn(rows, cols, &|i, j| if i == j { found[(i, 0)] } else { c64::ZERO });
            assert_close::<T>(&(&(&u * &middle) * &vh), a, a.norm());
        }
    }
    Ok(())
}

fn gesvd<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let shapes = [(0, 2), (3, 0), (1, 1), (1, 5), (5, 1), (7, 7), (40, 13), (13, 40), (140, 135)];
    let extreme = extreme_scales::<T>().map(|scale| Dense::random::<T>((12, 9), 2).scaled(scale));
    let matrices: Vec<_> =
        shapes.into_iter().map(|shape| Dense::random::<T>(shape, 1)).chain(nearly_diagonal()).chain(extreme).collect();
    on_each_provider::<T, B>(Routine::Gesvd, ctx, &|ctx| {
        matrices.iter().try_for_each(|a| assert_svd_decomposes::<T, B>(a, ctx))?;
        let result = tile::gesvd(&mut blank::<T, B>((2, 2), ctx)?, &mut Matrix::zeros(2, 1, ctx)?, None, None, ctx);
        assert_eq!(result, Err(Error::NotFinite { routine: "gesvd" }));
        Ok(())
    })
}
