//! Solves with a single-precision factor.

use tileblas::solvers::{Method, MixedSystem, Path, Refined, solve, solve_mixed};

use super::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite: takes_the_cheapest_path::<f64>, takes_the_cheapest_path::<c64>);
    on_every_backend!(suite: survives_any_range::<f64>, survives_any_range::<c64>);
    on_every_backend!(suite: refuses_as_the_plain_solve_does::<f64>, single_precision_is_solved_plainly);
}

/// In the ∞-norm, for the worst column.
fn backward_error(a: &Dense, x: &Dense, b: &Dense) -> f64 {
    let largest = |m: &Dense, j| (0..m.shape().0).map(|i| m[(i, j)].norm()).fold(0.0, f64::max);
    let (residual, norm) = (&(a * x) - b, one_norm(&a.op(Op::Trans)));
    let error = |j| largest(&residual, j) / (norm * largest(x, j) + largest(b, j)).max(f64::MIN_POSITIVE);
    (0..b.shape().1).map(error).fold(0.0, f64::max)
}

/// Solves, and holds the error to that of the plain solve, or to the rounding of the residual if that is more.
#[track_caller]
fn solved<T: Scalar, B: Backend>(a: &Dense, b: &Dense, ctx: &ExecutionContext<B>) -> Result<Refined<T, B>> {
    let (stored, sides) = (Framed::<T, B>::new(a, ctx)?, b.upload(ctx)?);
    let (refined, plain) = (solve_mixed(&stored, &sides, ctx)?, solve(&stored, &sides, ctx)?);
    let [mixed, plain] = [&refined.x, &plain].map(|x| backward_error(a, &Dense::of(x, ctx).unwrap(), b));
    assert!(mixed <= plain.max(2.0 * f64::EPSILON), "{mixed:e} against {plain:e}: {refined:?}");
    assert_eq!(&stored.values(ctx)?, a);
    Ok(refined)
}

fn takes_the_cheapest_path<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let n = 60;
    let with_outliers = |condition: f64| (0..n).map(|i| if i < 3 { (1 + i) as f64 / condition } else { 1.0 }).collect();
    let cases = [
        (geometric(n, 1e2), Method::Cholesky, Path::Refinement, 2..=4),
        (geometric(n, 1e4), Method::Cholesky, Path::Refinement, 3..=6),
        (geometric(n, 1e12), Method::Cholesky, Path::FullPrecision, 0..=0),
        (geometric(n, 1e2), Method::Lu, Path::Refinement, 2..=4),
        (geometric(n, 1e6), Method::Lu, Path::Refinement, 3..=10),
        (with_outliers(1e10), Method::Lu, Path::Gmres, 3..=25),
        (geometric(n, 1e15), Method::Lu, Path::FullPrecision, 0..=0),
    ];
    for (&(ref values, method, path, ref steps), sides) in combinations!(&cases, [1, 3]) {
        let a = if method == Method::Lu {
            with_singular_values::<T>((n, n), values)
        } else {
            with_eigenvalues::<T>(values)
        };
        let refined = solved::<T, B>(&a, &Dense::random::<T>((n, sides), 2), ctx)?;
        assert!(
            (refined.method, refined.path) == (method, path) && steps.contains(&refined.steps),
            "{:e}: {refined:?}",
            values[n - 1]
        );
    }
    // Rounding nearly doubles the smallest eigenvalue, so a plain step leaves almost half of the error.
    let corner = Dense::real(&[[1.0, 1.0], [1.0, 1.0 + 0.6 * f64::from(f32::EPSILON)]]);
    let a = Dense::identity(n).map(&|i, j, value| if i.max(j) < 2 { corner[(i, j)] } else { value });
    let refined = solved::<T, B>(&a, &Dense::random::<T>((n, 3), 2), ctx)?;
    assert!(refined.path == Path::ConjugateGradients && refined.steps <= 10, "{refined:?}");
    // Too many columns for GMRES. The factor that takes over is kept.
    let a = with_singular_values::<T>((n, n), &with_outliers(1e10)).upload::<T, B>(ctx)?;
    let mut system = MixedSystem::new(&a, Method::Lu, ctx)?;
    let [many, one] = [20, 1].map(|sides| system.solve(&random::general(n, sides, 2, ctx).unwrap(), ctx).unwrap());
    assert_eq!((many.path, one.path, one.steps), (Path::FullPrecision, Path::FullPrecision, 0));
    assert!((1..10).contains(&many.steps), "{many:?}");
    Ok(())
}

fn survives_any_range<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let hilbert = Dense::from_fn(8, 8, &|i, j| (1.0 / (i + j + 1) as f64).into());
    for a in [hilbert, Dense::real(&[[1.0, 1.0], [1.0, 1.0 + 1e-10]])] {
        assert_ne!(solved::<T, B>(&a, &Dense::filled((a.shape().0, 1), 1.0), ctx)?.path, Path::Refinement);
    }
    let x = solved::<T, B>(&Dense::diagonal(&[1e40, 1.0]), &column(&[3e40, 2.0]), ctx)?.x;
    assert_close::<T>(&Dense::of(&x, ctx)?, &column(&[3.0, 2.0]), 1.0);

    let sides = Dense::random::<T>((20, 4), 2).map(&|_, j, value| value * [1.0, 1e-90, 0.0, 1e90][j]);
    for plain in [Dense::positive_definite::<T>(20, 1), Dense::random::<T>((20, 20), 1)] {
        let evenly = [1.0, 1e-36, 1e36, 1e-200, 1e200].map(|scale| plain.scaled(scale));
        for a in evenly.iter().chain([&plain.map(&|i, j, value| value * (wild_scale::<T>(i) * wild_scale::<T>(j)))]) {
            assert_ne!(solved::<T, B>(a, &sides, ctx)?.path, Path::FullPrecision);
        }
        let zero = solved::<T, B>(&plain, &Dense::filled((20, 1), 0.0), ctx)?;
        assert_eq!(Dense::of(&zero.x, ctx)?, Dense::filled((20, 1), 0.0));
        assert_eq!(solved::<T, B>(&plain, &Dense::filled((20, 0), 0.0), ctx)?.x.shape(), (20, 0));
    }
    solved::<T, B>(&Dense::identity(0), &Dense::filled((0, 2), 0.0), ctx).map(drop)
}

fn refuses_as_the_plain_solve_does<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let deficient = [with_singular_values::<T>((40, 40), &[1.0; 39]), with_eigenvalues::<T>(&[1.0, 2.0, 3.0, 0.0])];
    let bad = [one_to_nine(), Dense::filled((3, 3), 0.0), Dense::diagonal(&[1.0, f64::NAN]), column(&[1.0, 2.0])];
    for a in deficient.into_iter().chain(bad) {
        // Consistent, so that refinement alone would not notice.
        let (b, a) = ((&a * &Dense::filled((a.shape().1, 1), 1.0)).upload::<T, B>(ctx)?, a.upload::<T, B>(ctx)?);
        assert_eq!(solve_mixed(&a, &b, ctx).unwrap_err(), solve(&a, &b, ctx).unwrap_err());
    }
    for step in 0..if B::QUEUED { 20 } else { 2000 } {
        let ratio = 0.25 + f64::from(step) / 1000.0;
        let rank_one = Dense::real(&[[0.7 * ratio, 1.3 * ratio], [0.7, 1.3]]);
        let (a, b) = (rank_one.upload::<T, B>(ctx)?, (&rank_one * &column(&[1.0; 2])).upload(ctx)?);
        assert_eq!(solve_mixed(&a, &b, ctx).err(), solve(&a, &b, ctx).err());
    }
    let lower = Dense::real(&[[4.0, f64::NAN], [2.0, 5.0]]).upload::<T, B>(ctx)?;
    let mut system = MixedSystem::new(&lower, Method::Cholesky, ctx)?;
    let mut solve = |b: &[f64]| system.solve(&column(b).upload(ctx)?, ctx);
    assert_eq!(solve(&[1.0, f64::INFINITY]).unwrap_err(), Error::NotFinite { routine: "solve" });
    assert_eq!(refused(solve(&[1.0])), ("solve", "b"));
    let refined = solve(&[8.0, 12.0])?;
    assert_eq!((Dense::of(&refined.x, ctx)?, refined.path), (column(&[1.0, 2.0]), Path::Refinement));
    // Rounding makes this one definite.
    let indefinite = Dense::real(&[[1.0, 1.0 + 5e-8], [1.0 + 5e-8, 1.0 + 9e-8]]).upload::<T, B>(ctx)?;
    assert_eq!(failure_position(MixedSystem::new(&indefinite, Method::Cholesky, ctx)), 1);
    Ok(())
}

fn single_precision_is_solved_plainly<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, b) = (random::general::<f32, B>(9, 9, 1, ctx)?, random::general(9, 1, 2, ctx)?);
    let refined = solve_mixed(&a, &b, ctx)?;
    assert_eq!(
        (refined.path, Dense::of(&refined.x, ctx)?),
        (Path::FullPrecision, Dense::of(&solve(&a, &b, ctx)?, ctx)?)
    );
    Ok(())
}
