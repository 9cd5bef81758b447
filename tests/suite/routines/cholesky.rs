use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: potrf, potrs, potri, trtri, lauum, potrf_names_the_first_bad_pivot);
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
    on_each_provider::<T, B>(Routine::Potrf, ctx, &|ctx| {
        for (n, uplo) in combinations!((0..=14).chain([25, 49, 191, 192, 193, 300]), UPLOS) {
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
    on_each_provider::<T, B>(Routine::Potrf, ctx, &|ctx| {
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

/// Orders around the leaves of the backend's recursions.
pub fn orders<B: Backend>() -> [usize; 6] {
    [0, 1, 2, 7, 49, if B::NAME == "cuda" { 520 } else { 200 }]
}

/// A Cholesky factor: as stored, and as the lower triangle `L`.
pub fn factor<T: Scalar>(n: usize, uplo: Uplo) -> (Dense, Dense) {
    let stored = triangle::<T>(n, uplo, Diag::NonUnit).0.with_diagonal(&|value| value.re.into());
    let l = stored.keep(uplo, c64::ZERO).op(if uplo == Uplo::Lower { Op::NoTrans } else { Op::ConjTrans });
    (stored, l)
}

/// The Hermitian matrix in one triangle of a result, whose other triangle must be untouched.
#[track_caller]
pub fn hermitian_result<T: Scalar, B: Backend>(
    result: &Framed<T, B>,
    uplo: Uplo,
    ctx: &ExecutionContext<B>,
) -> Result<Dense> {
    let stored = result.values(ctx)?;
    assert_within::<T>(&stored, &stored.hermitian(uplo).keep(uplo, UNTOUCHED), 0, &stored);
    Ok(stored.hermitian(uplo))
}

fn potrs<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Potrs, ctx, &|ctx| {
        for (n, sides, uplo) in combinations!(orders::<B>(), [0, 1, 9], UPLOS) {
            let ((stored, l), b) = (factor::<T>(n, uplo), Dense::random::<T>((n, sides), 1));
            let mut x = Framed::<T, B>::new(&b, ctx)?;
            tile::potrs(uplo, &Framed::new(&stored, ctx)?, &mut x, ctx)?;
            let x = x.values(ctx)?;
            assert_within::<T>(
                &(&l * &(&l.op(Op::ConjTrans) * &x)),
                &b,
                2 * n + 2,
                &(&l.abs() * &(&l.abs().op(Op::Trans) * &x.abs())),
            );
        }
        Ok(())
    })
}

/// Asserts that `invert` names the first zero on a diagonal, counted in the whole matrix.
fn assert_finds_zeros<T: Scalar, B: Backend>(
    routine: &'static str,
    ctx: &ExecutionContext<B>,
    invert: impl Fn(TileMut<T, B>) -> Result<()>,
) -> Result<()> {
    let mut a = Dense::diagonal(&[0.0, 1.0, 0.0, 0.0]).upload(ctx)?;
    assert_eq!(invert(a.as_tile_mut().slice(1.., 1..)), Err(Error::Singular { routine, position: 2 }));
    Ok(())
}

fn potri<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Potri, ctx, &|ctx| {
        for (n, uplo) in combinations!(orders::<B>(), UPLOS) {
            let (stored, l) = factor::<T>(n, uplo);
            let mut inverse = Framed::<T, B>::new(&stored, ctx)?;
            tile::potri(uplo, &mut inverse, ctx)?;
            // The condition of the matrix is under 20.
            assert_close::<T>(
                &(&l * &(&l.op(Op::ConjTrans) * &hermitian_result(&inverse, uplo, ctx)?)),
                &Dense::identity(n),
                2.0,
            );
        }
        ctx.workspace(200, 200, |mut scratch| fill(f64::NAN, &mut scratch, ctx))?;
        let mut a = Dense::real(&[[4.0, 2.0], [2.0, 5.0]]).upload::<T, B>(ctx)?;
        tile::potrf(Uplo::Lower, &mut a, ctx)?;
        tile::potri(Uplo::Lower, &mut a, ctx)?;
        assert_eq!(
            Dense::of(&a, ctx)?.hermitian(Uplo::Lower),
            Dense::real(&[[5.0, -2.0], [-2.0, 4.0]]).scaled(1.0 / 16.0)
        );
        assert_finds_zeros::<T, B>("potri", ctx, |mut a| tile::potri(Uplo::Lower, &mut a, ctx))
    })
}

fn trtri<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Trtri, ctx, &|ctx| {
        for (n, uplo, diag) in combinations!(orders::<B>(), UPLOS, DIAGS) {
            let (stored, a) = triangle::<T>(n, uplo, diag);
            let mut inverse = Framed::<T, B>::new(&stored, ctx)?;
            tile::trtri(uplo, diag, &mut inverse, ctx)?;
            let inverse = inverse.values(ctx)?;
            assert!(inverse.values().iter().zip(stored.values()).all(|(new, old)| new.is_nan() == old.is_nan()));
            let inverse = inverse.map(&|i, j, value| if value.is_nan() { a[(i, j)] } else { value });
            assert_close::<T>(&(&a * &inverse), &Dense::identity(n), 1.0);
        }
        assert_finds_zeros::<T, B>("trtri", ctx, |mut a| tile::trtri(Uplo::Upper, Diag::NonUnit, &mut a, ctx))
    })
}

fn lauum<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lauum, ctx, &|ctx| {
        for (n, uplo) in combinations!(orders::<B>(), UPLOS) {
            let (stored, l) = factor::<T>(n, uplo);
            let mut product = Framed::<T, B>::new(&stored.with_diagonal(&|value| value + c64::I), ctx)?;
            tile::lauum(uplo, &mut product, ctx)?;
            assert_within::<T>(
                &hermitian_result(&product, uplo, ctx)?,
                &(&l.op(Op::ConjTrans) * &l),
                n + 2,
                &(&l.abs().op(Op::Trans) * &l.abs()),
            );
        }
        Ok(())
    })
}
