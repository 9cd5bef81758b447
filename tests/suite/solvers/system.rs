//! The one-call solve.

use tileblas::solvers::{Method, System, solve};

use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: chooses_its_method, solves_badly_scaled_systems, refuses_what_it_cannot_solve);
}

fn solved<T: Scalar, B: Backend>(a: &Dense, b: &Dense, ctx: &ExecutionContext<B>) -> Result<Dense> {
    Dense::of(&solve(&a.upload::<T, B>(ctx)?, &b.upload(ctx)?, ctx)?, ctx)
}

/// Wilkinson's matrix, which is well conditioned. Partial pivoting doubles its last column at every step.
fn doubling(n: usize) -> Dense {
    Dense::from_fn(n, n, &|i, j| if i == j || j == n - 1 { c64::ONE } else { -c64::from(f64::from(i > j)) })
}

fn chooses_its_method<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let definite = Dense::positive_definite::<T>(70, 1);
    let nudged = definite.map(&|i, j, value| value * if (i, j) == (69, 68) { 1.0 + epsilon::<T>() } else { 1.0 });
    let cases = [
        (Dense::identity(0), Method::Cholesky),
        (definite.scaled(-1.0), Method::Lu),
        (nudged.rounded::<T>(), Method::Lu),
        (with_eigenvalues::<T>(&geometric(30, 1e-3 / epsilon::<T>())), Method::Cholesky),
        (with_singular_values::<T>((30, 30), &geometric(30, 1e-3 / epsilon::<T>())), Method::Lu),
        (definite, Method::Cholesky),
        (doubling(60), Method::Qr),
        (doubling(140), Method::Qr),
    ];
    for (a, method) in cases {
        let (stored, b) = (Framed::<T, B>::new(&a, ctx)?.tiled(16), Dense::random::<T>((a.shape().0, 2), 2));
        let system = System::new(&stored, Method::Auto, ctx)?;
        assert_eq!(system.method(), method);
        assert_solves::<T>(&a, &Dense::of(&system.solve(&b.upload(ctx)?, ctx)?, ctx)?, &b);
        assert_eq!(stored.into_inner().values(ctx)?, a);
    }
    let a = Dense::random::<T>((9, 9), 1).upload::<T, B>(ctx)?;
    let [by_lu, by_qr] = [Method::Lu, Method::Qr].map(|method| System::new(&a, method, ctx).unwrap());
    let ratio = by_qr.determinant(ctx)?.value().to_c64() / by_lu.determinant(ctx)?.value().to_c64();
    assert!(by_qr.method() == Method::Qr && (ratio - 1.0).norm() < 100.0 * epsilon::<T>(), "{ratio}");
    assert!((by_qr.rcond() / by_lu.rcond() - One::one()).abs().to_f64() < 0.01);
    let singular = Dense::diagonal(&[1.0, 0.0]).upload::<T, B>(ctx)?;
    assert!(matches!(System::new(&singular, Method::Qr, ctx), Err(Error::IllConditioned { rcond: 0.0, .. })));

    let lower = Dense::real(&[[4.0, f64::NAN], [2.0, 5.0]]).upload::<T, B>(ctx)?;
    let determinant = System::new(&lower, Method::Cholesky, ctx)?.determinant(ctx)?.value();
    assert!((determinant.to_c64() - 16.0).norm() < 100.0 * epsilon::<T>());
    assert_eq!(
        failure_position(System::new(&Dense::diagonal(&[1.0, -1.0]).upload::<T, B>(ctx)?, Method::Cholesky, ctx)),
        1
    );
    Ok(())
}

fn solves_badly_scaled_systems<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, b) = badly_scaled();
    assert_close::<T>(&solved::<T, B>(&a, &b, ctx)?, &column(&[1.0; 3]), 1.0);

    let [small, large] = edge_scales::<T>();
    let far = |power: i32| (small.log2() / 10.0).round().exp2().powi(power);
    let (rows, cols) = ([1, -1, 1, 1].map(far), [0, 0, 1, -1].map(far));
    let plain = Dense::from_fn(4, 4, &|i, j| [4.0, -1.0, 0.0, 0.0][i.abs_diff(j)].into());
    let x = solved::<T, B>(&plain.map(&|i, j, value| value * rows[i] * cols[j]), &column(&rows), ctx)?;
    assert_solves::<T>(&plain, &x.map(&|i, _, value| value * cols[i]), &column(&[1.0; 4]));

    let (one, wild): (&dyn Fn(usize) -> f64, &dyn Fn(usize) -> f64) =
        (&|_| 1.0, &|i| wild_scale::<T>(i).sqrt().log2().round().exp2());
    let scalings =
        [(wild, wild), (&wild_scale::<T>, one), (one, &wild_scale::<T>), (&|_| small, one), (one, &|_| large / 64.0)];
    let banded = Dense::random::<T>((12, 12), 1).map(&|i, j, value| if i.abs_diff(j) < 3 { value } else { c64::ZERO });
    let plain =
        [Dense::positive_definite::<T>(12, 1), Dense::random::<T>((12, 12), 1), banded.with_diagonal(&|_| 3.0.into())];
    for (plain, (row, col)) in combinations!(&plain, scalings) {
        let (a, b) = (plain.map(&|i, j, value| value * row(i) * col(j)), Dense::random::<T>((12, 1), 2));
        let x = solved::<T, B>(&a, &b.map(&|i, _, value| value * row(i)), ctx)?;
        assert_solves::<T>(plain, &x.map(&|i, _, value| value * col(i)), &b);

        let log_abs = |a: &Dense| {
            System::new(&a.upload::<T, B>(ctx)?, Method::Auto, ctx)?
                .determinant(ctx)
                .map(|found| found.log_abs.to_f64())
        };
        let expected = log_abs(plain)? + (0..12).map(|i| row(i).ln() + col(i).ln()).sum::<f64>();
        assert!((log_abs(&a)? - expected).abs() < 100.0 * epsilon::<T>() * (10.0 + expected.abs()));
    }
    Ok(())
}

fn refuses_what_it_cannot_solve<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let hopeless = with_singular_values::<T>((30, 30), &geometric(30, 1e3 / epsilon::<T>()));
    for a in
        [Dense::filled((2, 2), 2.0), one_to_nine(), Dense::filled((3, 3), 0.0), Dense::diagonal(&[1.0, 0.0]), hopeless]
    {
        let error = solved::<T, B>(&a, &Dense::filled((a.shape().0, 1), 1.0), ctx).unwrap_err();
        assert!(
            matches!(error, Error::IllConditioned { routine: "solve", rcond } if rcond < epsilon::<T>()),
            "{error}"
        );
        assert!(error.to_string().contains("Least squares"));
    }
    let (good, huge) = (Dense::identity(2), edge_scales::<T>()[1]);
    for value in [f64::NAN, f64::INFINITY] {
        let bad = Dense::real(&[[1.0, value], [0.0, 1.0]]);
        for (a, b) in [(&good, &bad), (&bad, &good), (&good.scaled(1.0 / huge), &good.scaled(huge))] {
            assert_eq!(solved::<T, B>(a, b, ctx), Err(Error::NotFinite { routine: "solve" }));
        }
    }
    assert_eq!(refused(solved::<T, B>(&column(&[1.0, 2.0]), &good, ctx)), ("solve", "a"));
    assert_eq!(refused(solved::<T, B>(&good, &column(&[1.0]), ctx)), ("solve", "b"));
    Ok(())
}
