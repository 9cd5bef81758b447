use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: potrf, potrf_names_the_first_bad_pivot);
}

/// Asserts the componentwise bound on `A − L·Lᴴ`, and that the other triangle is still [`UNTOUCHED`].
#[track_caller]
pub fn assert_cholesky_factor<T: Scalar>(stored: &Dense, uplo: Uplo, a: &Dense) {
    let n = a.shape().0;
    assert_within::<T>(stored, &stored.keep(uplo, UNTOUCHED), 0, a);
    assert!((0..n).all(|i| stored[(i, i)].re > 0.0 && stored[(i, i)].im == 0.0), "the diagonal is real and positive");
    let l = stored.keep(uplo, c64::ZERO).op(if uplo == Uplo::Lower { Op::NoTrans } else { Op::ConjTrans });
    assert_within::<T>(&(&l * &l.op(Op::ConjTrans)), a, n + 2, &(&l.abs() * &l.abs().op(Op::Trans)));
}

fn potrf<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider(Routine::Potrf, ctx, |ctx| {
        for (n, uplo) in combinations!((0..=14).chain([25, 49, 127, 128, 129, 300]), UPLOS) {
            let a = Dense::positive_definite::<T>(n, 1);
            // The imaginary parts of the diagonal are not read.
            let mut factor = Framed::<T, B>::new(&a.with_diagonal(&|value| value + c64::I).keep(uplo, UNTOUCHED), ctx)?;
            tile::potrf(uplo, &mut factor, ctx)?;
            assert_cholesky_factor::<T>(&factor.values(ctx)?, uplo, &a);
        }
        Ok(())
    })
}

fn potrf_names_the_first_bad_pivot<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let faults = [(0, -1.0), (0, 0.0), (0, f64::NAN), (0, f64::INFINITY), (1, f64::NAN), (1, f64::INFINITY)];
    on_each_provider(Routine::Potrf, ctx, |ctx| {
        for ((n, at), (distance, value), uplo) in
            combinations!([(1, 0), (2, 0), (2, 1), (70, 37), (200, 199), (300, 150)], faults, UPLOS)
        {
            let Some(beside) = usize::checked_sub(at, distance) else { continue };
            let mut a = Dense::of(&random::positive_definite::<T, B>(n, 1, ctx)?, ctx)?;
            a[(n - 1, n - 1)] = if at < n - 1 { -c64::ONE } else { a[(at, at)] };
            (a[(at, beside)], a[(beside, at)]) = (value.into(), value.into());
            let result = tile::potrf(uplo, &mut a.upload::<T, B>(ctx)?, ctx);
            assert_eq!(failure_position(result), at, "{value} at ({at}, {beside}) of {n}, {uplo:?}");
        }
        let mut a = Dense::diagonal(&[1.0, 1.0, 1.0, -1.0]).upload::<T, B>(ctx)?.tiled(2);
        assert_eq!(failure_position(tile::potrf(Uplo::Upper, &mut a.tile_mut(1, 1), ctx)), 3, "counted in the matrix");
        Ok(())
    })
}
