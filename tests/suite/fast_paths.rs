//! Our fast paths at the sizes where they are chosen, on hard input. None may lose more than a digit to the vendor.

use tileblas::solvers::{cholesky, lu, qr};

use crate::prelude::*;
use crate::routines::{DIAGS, OPS, SIDES, combinations};

pub fn register(suite: &mut Suite) {
    macro_rules! against_the_vendor {
        ($($test:ident),+) => {$(against_the_vendor!($test: f32, f64, c32, c64);)+};
        ($test:ident: $($scalar:ty),+) => {$(
            suite.add_on::<Cuda>(&test_name!($test, $scalar), $test::<$scalar, Cuda>);
            #[cfg(feature = "openblas")]
            suite.add_on::<Cpu>(&test_name!($test, $scalar), $test::<$scalar, Cpu>);
        )+};
    }
    against_the_vendor!(householder, elimination, definite, inverses, one_side, many_sides);
    on_backend!(suite, Cpu: only_a_fit_panel_goes_through_its_gram_matrix);
}

/// A squared-exponential kernel between sorted points.
fn gaussian_process((m, n): (usize, usize), length: f64, jitter: f64) -> Dense {
    Dense::from_fn(m, n, &|i, j| {
        let distance = (i as f64 / m as f64 - j as f64 / n as f64) / length;
        ((-distance * distance).exp() + if i == j { jitter } else { 0.0 }).into()
    })
}

fn hard_matrices<T: Scalar>((m, n): (usize, usize)) -> Vec<(String, Dense)> {
    let (random, eps) = (Dense::random::<T>((m, n), 1), T::epsilon().to_f64());
    let nearly_parallel = [0.1, 0.2, 0.3, 0.45, 0.6, 0.95].map(|power| {
        let apart = eps.powf(power);
        (format!("columns {apart:e} apart"), random.map(&|i, _, value| random[(i, 0)] + value * apart))
    });
    let others = [
        ("graded columns", random.map(&|_, j, value| value * eps.powf(j as f64 / n as f64))),
        ("graded rows", random.map(&|i, _, value| value * eps.powf(i as f64 / m as f64))),
        ("repeated columns", random.map(&|i, j, _| random[(i, j % (n / 3))])),
        ("a smooth kernel", gaussian_process((m, n), 0.3, 100.0 * eps)),
        ("a rough kernel", gaussian_process((m, n), 2.0 / n as f64, 0.0)),
        ("random", random),
    ];
    others.map(|(name, a)| (name.to_owned(), a)).into_iter().chain(nearly_parallel).collect()
}

fn norm<T: Scalar, B: Backend>(a: &impl AsTile<T, B>, ctx: &ExecutionContext<B>) -> Result<f64> {
    tile::lange(Norm::Frobenius, a, ctx).map(RealScalar::to_f64)
}

/// `‖op(a)·b − c‖`
fn residual<T: Scalar, B: Backend>(
    op: Op,
    a: &Matrix<T, B>,
    b: &Matrix<T, B>,
    c: &Dense,
    ctx: &ExecutionContext<B>,
) -> Result<f64> {
    let mut c = c.upload::<T, _>(ctx)?;
    tile::gemm(op, Op::NoTrans, T::one(), a, b, -T::one(), &mut c, ctx)?;
    norm(&c, ctx)
}

fn part_of<T: Scalar, B: Backend>(
    uplo: Uplo,
    (m, n): (usize, usize),
    a: &impl AsTile<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let mut kept = Matrix::zeros(m, n, ctx)?;
    tile::lacpy(uplo.into(), &a.as_tile().slice(..m, ..n), &mut kept, ctx)?;
    Ok(kept)
}

/// Errors are relative, so one below `ε` counts as `ε`.
#[track_caller]
fn assert_as_good<T: Scalar>(ours: f64, vendors: f64, case: &str) {
    assert!(ours <= 10.0 * vendors.max(T::epsilon().to_f64()), "{case}: {ours:e} against {vendors:e}");
}

fn householder<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (m, n) in [(5001, 64), (3000, 150), (800, 800)] {
        for (name, a) in hard_matrices::<T>((m, n)) {
            let errors = |q: &Matrix<T, B>, r: &Matrix<T, B>| {
                let loss = residual(Op::ConjTrans, q, q, &Dense::identity(n), ctx)? / (n as f64).sqrt();
                Result::<_>::Ok([residual(Op::NoTrans, q, r, &a, ctx)? / a.norm(), loss])
            };
            let by_routine = |ctx: &ExecutionContext<B>| {
                let (mut q, mut tau) = (a.upload::<T, _>(ctx)?, Matrix::zeros(n, 1, ctx)?);
                tile::geqrf(&mut q, &mut tau, ctx)?;
                let r = part_of(Uplo::Upper, (n, n), &q, ctx)?;
                tile::ungqr(&mut q, &tau, ctx)?;
                errors(&q, &r)
            };
            let (vendors, solver) =
                (ctx.with_ops("geqrf:cusolver,default:openblas", by_routine)?, qr(a.upload::<T, _>(ctx)?, ctx)?);
            for ours in [by_routine(ctx)?, errors(&solver.thin_q(ctx)?, &solver.r(ctx)?)?] {
                assert_as_good::<T>(ours[0], vendors[0], &format!("the residual of {m} by {n}, {name}"));
                assert_as_good::<T>(ours[1], vendors[1], &format!("the orthogonality of {m} by {n}, {name}"));
            }
        }
    }
    Ok(())
}

fn elimination<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    // The tall ones need a cluster of blocks, then two and four rows to a thread, and then do not fit.
    let tall = [3001, 9001, 20001, 33001].map(|m| ("random".to_owned(), Dense::random::<T>((m, 70), 1)));
    for (name, a) in tall.into_iter().chain(hard_matrices::<T>((1100, 1100))) {
        let (m, n) = a.shape();
        let error = |factor: TileRef<T, B>, pivots: &Pivots<B>| {
            let (mut l, u) = (part_of(Uplo::Lower, (m, n), &factor, ctx)?, part_of(Uplo::Upper, (n, n), &factor, ctx)?);
            tile::laset(Part::Upper, T::zero(), T::one(), &mut l, ctx)?;
            assert!(tile::lange(Norm::Max, &l, ctx)?.to_f64() <= if T::IS_COMPLEX { 1.4143 } else { 1.0001 });
            tile::laswp(Direction::Backward, pivots, &mut l, ctx)?;
            Result::<_>::Ok(residual(Op::NoTrans, &l, &u, &a, ctx)? / a.norm())
        };
        let by_routine = |ctx: &ExecutionContext<B>| {
            let (mut factor, mut pivots) = (a.upload::<T, _>(ctx)?, Pivots::new(m, n, ctx)?);
            tile::getrf_unchecked(&mut factor, &mut pivots, ctx)?;
            error(factor.as_tile(), &pivots)
        };
        let (vendors, case) =
            (ctx.with_ops("getrf:cusolver,default:openblas", by_routine)?, format!("{m} by {n}, {name}"));
        assert_as_good::<T>(by_routine(ctx)?, vendors, &case);
        if m == n {
            let solver = lu(a.upload::<T, _>(ctx)?, ctx)?;
            assert_as_good::<T>(error(solver.factor(), solver.pivots())?, vendors, &case);
        }
    }
    Ok(())
}

fn definite_matrices<T: Scalar>(n: usize) -> impl Iterator<Item = (String, Dense)> {
    let eps = T::epsilon().to_f64();
    let kernels =
        combinations!([0.3, 0.01], [1.0, eps.powf(0.3), 30.0 * n as f64 * eps]).map(move |(length, jitter)| {
            (format!("length {length}, jitter {jitter:e}"), gaussian_process((n, n), length, jitter))
        });
    Vec::from_iter(kernels).into_iter().chain([("random".to_owned(), Dense::positive_definite::<T>(n, 1))])
}

fn definite<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (n, eps) = (1301, T::epsilon().to_f64());
    let graded = Dense::positive_definite::<T>(n, 1).map(&|i, j, value| value * eps.powf((i + j) as f64 / n as f64));
    for (name, a) in definite_matrices::<T>(n).chain([("graded".to_owned(), graded)]) {
        for uplo in UPLOS {
            let error = |nb: usize, ctx: &ExecutionContext<B>| {
                let mut stored = a.keep(uplo, UNTOUCHED).upload::<T, _>(ctx)?;
                let (factor, mut u) =
                    (cholesky((&mut stored).tiled(nb), uplo, ctx)?.to_triangular(ctx)?, Matrix::zeros(n, n, ctx)?);
                let op = if uplo == Uplo::Lower { Op::ConjTrans } else { Op::NoTrans };
                tile::geadd(Part::Full, op, T::one(), &factor, T::zero(), &mut u, ctx)?;
                Ok(residual(Op::ConjTrans, &u, &u, &a, ctx)? / a.norm())
            };
            let vendors = ctx.with_ops("potrf:cusolver,default:openblas", |ctx| error(n, ctx))?;
            for nb in [n, 512] {
                assert_as_good::<T>(error(nb, ctx)?, vendors, &format!("{uplo:?}, tiles of {nb}, {name}"));
            }
        }
    }
    for (place, uplo) in combinations!([0, 63, 64, 700, n - 1], UPLOS) {
        let mut a = random::positive_definite::<T, B>(n, 1, ctx)?;
        tile::laset(Part::Full, T::zero(), -T::one(), &mut a.as_tile_mut().slice(place.., place..), ctx)?;
        assert_eq!(failure_position(cholesky(a, uplo, ctx)), place);
    }
    Ok(())
}

fn many_sides<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (n, alpha) = (601, T::from_f64(0.5));
    let a = Dense::random::<T>((n, n), 1).scaled(1.0 / n as f64).with_diagonal(&|value| value + 2.0);
    for (uplo, diag) in combinations!(UPLOS, DIAGS) {
        let unit = |value| if diag == Diag::Unit { c64::ONE } else { value };
        let stored = a.keep(uplo, UNTOUCHED).upload::<T, _>(ctx)?;
        let meant = a.keep(uplo, c64::ZERO).with_diagonal(&unit).upload::<T, _>(ctx)?;
        for (side, op, sides) in combinations!(SIDES, OPS, [3, 150]) {
            let (rows, cols) = if side == Side::Left { (n, sides) } else { (sides, n) };
            let error = |ctx: &ExecutionContext<B>| {
                let mut b = random::general::<T, B>(rows, cols, 2, ctx)?;
                let mut x = Matrix::from_tile(&b, ctx)?;
                tile::trsm(side, uplo, op, diag, alpha, &stored, &mut x, ctx)?;
                match side {
                    Side::Left => tile::gemm(op, Op::NoTrans, T::one(), &meant, &x, -alpha, &mut b, ctx)?,
                    Side::Right => tile::gemm(Op::NoTrans, op, T::one(), &x, &meant, -alpha, &mut b, ctx)?,
                }
                Ok(norm(&b, ctx)? / norm(&x, ctx)?)
            };
            let vendors = ctx.with_ops("trsm:cublas,default:openblas", error)?;
            assert_as_good::<T>(error(ctx)?, vendors, &format!("{side:?} {uplo:?} {op:?} {diag:?} {sides}"));
        }
    }
    Ok(())
}

fn inverses<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let n = 1301;
    for (name, a) in definite_matrices::<T>(n) {
        for uplo in UPLOS {
            let (whole, identity) = (a.upload::<T, _>(ctx)?, Dense::identity(n));
            let factor = cholesky(a.upload::<T, _>(ctx)?, uplo, ctx)?.to_triangular(ctx)?;
            // An algorithm is stable on one side, and it may choose which.
            let error = |x: &Matrix<T, B>, of: &Matrix<T, B>| {
                let sides =
                    [residual(Op::NoTrans, x, of, &identity, ctx)?, residual(Op::NoTrans, of, x, &identity, ctx)?];
                Result::<_>::Ok(sides[0].min(sides[1]) / (norm(x, ctx)? * norm(of, ctx)?) * (n as f64).sqrt())
            };
            let errors = |ctx: &ExecutionContext<B>| {
                let (mut x, mut y) = (part_of(uplo, (n, n), &factor, ctx)?, part_of(uplo, (n, n), &factor, ctx)?);
                tile::trtri(uplo, Diag::NonUnit, &mut x, ctx)?;
                tile::potri(uplo, &mut y, ctx)?;
                tile::mirror(Symmetry::Hermitian, uplo, &mut y, ctx)?;
                Ok([error(&x, &factor)?, error(&y, &whole)?])
            };
            let (ours, vendors) =
                (errors(ctx)?, ctx.with_ops("trtri:cusolver,potri:cusolver,default:openblas", errors)?);
            assert_as_good::<T>(ours[0], vendors[0], &format!("trtri, {uplo:?}, {name}"));
            assert_as_good::<T>(ours[1], vendors[1], &format!("potri, {uplo:?}, {name}"));
        }
    }
    Ok(())
}

fn one_side<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    // The quotient of two of these entries is out of range.
    let small = T::Real::MIN_POSITIVE.to_f64().powf(0.75);
    for (first, second) in [(small, 1.0 / small), (1.0 / small, small)] {
        let (u, b) = (Dense::real(&[[first, first], [0.0, second]]), Dense::real(&[[2.0 * first], [second]]));
        let (mut x, ones) = (b.upload::<T, _>(ctx)?, Dense::filled((2, 1), 1.0));
        tile::trsv(Uplo::Upper, Op::NoTrans, Diag::NonUnit, &u.upload::<T, _>(ctx)?, &mut x, ctx)?;
        assert_within::<T>(&Dense::of(&x, ctx)?, &ones, 4, &ones);
    }
    let n = 2077;
    let (a, b) = (Dense::random::<T>((n, n), 1).scaled(1.0 / n as f64), Dense::random::<T>((n, 1), 2));
    for (uplo, diag) in combinations!(UPLOS, DIAGS) {
        let stored = a.with_diagonal(&|value| value + 2.0).keep(uplo, UNTOUCHED);
        let meant =
            stored.keep(uplo, c64::ZERO).with_diagonal(&|value| if diag == Diag::Unit { c64::ONE } else { value });
        let (stored, meant) = (stored.upload::<T, _>(ctx)?, meant.upload::<T, _>(ctx)?);
        for op in OPS {
            let error = |ctx: &ExecutionContext<B>| {
                let mut x = b.upload::<T, _>(ctx)?;
                tile::trsv(uplo, op, diag, &stored, &mut x, ctx)?;
                Ok(residual(op, &meant, &x, &b, ctx)? / b.norm())
            };
            assert_as_good::<T>(
                error(ctx)?,
                ctx.with_ops("trsv:cublas,default:openblas", error)?,
                &format!("{uplo:?} {op:?} {diag:?}"),
            );
        }
    }
    Ok(())
}

fn only_a_fit_panel_goes_through_its_gram_matrix(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let random = Dense::random::<f64>((5001, 40), 1);
    assert_eq!(
        qr(random.keep(Uplo::Upper, c64::ZERO).with_diagonal(&|_| 99.0.into()).upload::<f64, _>(ctx)?, ctx)?.factor()
            [(7, 7)],
        99.0
    );
    // The sample of the rows misses the one that makes these columns parallel.
    let hidden = random.map(&|i, _, value| if i == 100 { 1e9.into() } else { value });
    for (a, is_fit) in [(random.scaled(1e-150), false), (random.scaled(1e150), false), (hidden, false), (random, true)]
    {
        let (factor, report) = ctx.explain(|ctx| qr(a.upload::<f64, _>(ctx)?, ctx));
        assert_eq!(report.ran(Routine::Geqrt, "native"), !is_fit, "{report}");
        let (q, r) = factor.and_then(|factor| Ok((factor.thin_q(ctx)?, factor.r(ctx)?)))?;
        assert_as_good::<f64>(residual(Op::NoTrans, &q, &r, &a, ctx)? / a.norm(), 0.0, "the residual");
        assert_as_good::<f64>(residual(Op::ConjTrans, &q, &q, &Dense::identity(40), ctx)? / 40f64.sqrt(), 0.0, "Q");
    }
    Ok(())
}
