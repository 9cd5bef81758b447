//! The tiled solver and its factor object.

use tileblas::solvers::{Cholesky, cholesky};

use crate::prelude::*;
use crate::routines::assert_cholesky_factor;
use crate::routines::{assert_close, combinations};

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: a_failure_keeps_the_finished_rows);
    for_every_scalar!(suite: factors_around_tile_boundaries, solves_and_gives_the_logdet, failures_count_from_the_whole_matrix);
    on_every_backend!(suite:
        leaves_the_other_triangle_alone, row_major_complex_data, refuses_bad_shapes, results_repeat_bit_for_bit,
        stale_workspace_does_no_harm, large_matrices::<f64>, large_matrices::<c32>,
    );
    on_backend!(suite, Lazy: waits_once, tile_ranges_are_fused);
}

fn factors_around_tile_boundaries<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let around = [1, 2, 5, 32].into_iter().flat_map(|nb| [nb - 1, nb, nb + 1, 2 * nb + 1, 4 * nb].map(|n| (n, nb)));
    for (n, nb) in around.chain([(300, 140)]) {
        let a = Dense::positive_definite::<T>(n, 1);
        for uplo in UPLOS {
            let factor = cholesky(Framed::<T, B>::new(&a.keep(uplo, UNTOUCHED), ctx)?.tiled(nb), uplo, ctx)?;
            assert_cholesky_factor::<T>(&factor.into_parts().0.into_inner().values(ctx)?, uplo, &a);
        }
    }
    Ok(())
}

/// `A = L·Lᴴ` for a known `L`.
fn solves_and_gives_the_logdet<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (n, sides) in [(0, 2), (4, 0), (1, 1), (37, 1), (210, 17)] {
        let l = Dense::random::<T>((n, n), 1).scaled(1.0 / n as f64).keep(Uplo::Lower, c64::ZERO);
        let l = l.map(&|i, j, value| if i == j { (1.0 + (i % 3) as f64).into() } else { value });
        let (a, b) = ((&l * &l.op(Op::ConjTrans)).rounded::<T>(), Dense::random::<T>((n, sides), 2));
        let logdet: f64 = (0..n).map(|i| 2.0 * l[(i, i)].re.ln()).sum();
        for uplo in UPLOS {
            let factor = cholesky(a.upload::<T, B>(ctx)?, uplo, ctx)?;
            assert_eq!((factor.order(), factor.uplo()), (n, uplo));
            assert!((factor.logdet(ctx)?.to_f64() - logdet).abs() <= 8.0 * n as f64 * T::epsilon().to_f64());

            let x = Dense::of(&factor.solve(&b.upload(ctx)?, ctx)?, ctx)?;
            assert_within::<T>(&(&a * &x), &b, 3 * n + 1, &(&(&l.abs() * &l.abs().op(Op::Trans)) * &x.abs()));

            let triangle = factor.to_triangular(ctx)?;
            assert_eq!(Dense::of(&triangle, ctx)?, Dense::of(&factor.factor(), ctx)?.keep(uplo, c64::ZERO));
            let mut in_place = b.upload::<T, B>(ctx)?;
            Cholesky::from_parts(&triangle, uplo)?.solve_in_place(&mut in_place, ctx)?;
            assert_eq!(Dense::of(&in_place, ctx)?, x);
        }
    }
    Ok(())
}

fn failures_count_from_the_whole_matrix<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = [
        (Dense::diagonal(&[1.0, 1.0, 1.0, 1.0, -1.0, -1.0]), 4),
        (Dense::real(&[[4.0, f64::NAN], [f64::NAN, 4.0]]), 1),
        (Dense::diagonal(&[f64::INFINITY, 4.0]), 0),
        (Dense::diagonal(&[1.0, 1.0, f64::INFINITY, -1.0]), 2),
    ];
    for (a, position) in cases {
        for (nb, uplo) in (1..=7).flat_map(|nb| UPLOS.map(|uplo| (nb, uplo))) {
            assert_eq!(failure_position(cholesky(a.upload::<T, B>(ctx)?.tiled(nb), uplo, ctx)), position);
            // A view's own place in its matrix does not count.
            let mut framed = Framed::<T, B>::new(&a, ctx)?;
            assert_eq!(failure_position(cholesky(framed.as_tile_mut().tiled(nb), uplo, ctx)), position);
        }
    }
    Ok(())
}

/// Trust-region methods take their next shift from these rows.
fn a_failure_keeps_the_finished_rows<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for ((n, position), nb, uplo) in combinations!([(2, 1), (30, 17), (300, 250)], [None, Some(7)], UPLOS) {
        let a = Dense::positive_definite::<T>(n, 1);
        let spoiled = a.map(&|i, j, value| if (i, j) == (position, position) { -value } else { value });
        let mut failed = spoiled.upload::<T, B>(ctx)?;
        let tile = failed.as_tile_mut();
        let result = if let Some(nb) = nb {
            cholesky(tile.tiled(nb), uplo, ctx).map(drop)
        } else {
            cholesky(tile, uplo, ctx).map(drop)
        };
        assert_eq!(failure_position(result), position);
        let finished = |factor: Dense| {
            let lower = factor.op(if uplo == Uplo::Lower { Op::NoTrans } else { Op::Trans });
            Dense::from_fn(position + 1, position, &|i, j| lower[(i, j)]).keep(Uplo::Lower, c64::ZERO)
        };
        let expected = finished(Dense::of(&cholesky(a.upload::<T, B>(ctx)?, uplo, ctx)?.factor(), ctx)?);
        assert_close::<T>(&finished(Dense::of(&failed, ctx)?), &expected, expected.norm());
    }
    Ok(())
}

fn leaves_the_other_triangle_alone<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (n, uplo) in [2, 300].into_iter().flat_map(|n| UPLOS.map(|uplo| (n, uplo))) {
        let a = Dense::positive_definite::<f64>(n, 1);
        let (mut marked, mut poisoned) =
            (a.keep(uplo, 777.0.into()).upload::<f64, B>(ctx)?, a.keep(uplo, UNTOUCHED).upload::<f64, B>(ctx)?);
        cholesky(&mut marked, uplo, ctx)?;
        cholesky(&mut poisoned, uplo, ctx)?;
        let poisoned = Dense::of(&poisoned, ctx)?;
        assert_cholesky_factor::<f64>(&poisoned, uplo, &a);
        assert_eq!(Dense::of(&marked, ctx)?, poisoned.keep(uplo, 777.0.into()));
    }
    Ok(())
}

fn row_major_complex_data<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (one, two_i) = (c64::ONE, c64::new(0.0, 2.0));
    let a = || Matrix::from_row_major(2, 2, &[one, -two_i, two_i, 5.0.into()], ctx);
    assert_eq!(cholesky(a()?, Uplo::Lower, ctx)?.to_triangular(ctx)?.to_row_major(ctx)?, [one, c64::ZERO, two_i, one]);
    assert_eq!(cholesky(a()?, Uplo::Upper, ctx)?.to_triangular(ctx)?.to_row_major(ctx)?, [one, -two_i, c64::ZERO, one]);
    Ok(())
}

fn refuses_bad_shapes<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    assert_eq!(refused(cholesky(Matrix::<f64, B>::zeros(2, 3, ctx)?, Uplo::Lower, ctx)), ("cholesky", "a"));
    let factor = cholesky(Matrix::<f64, B>::identity(3, ctx)?, Uplo::Lower, ctx)?;
    assert_eq!(refused(factor.solve(&Matrix::zeros(2, 1, ctx)?, ctx)), ("solve", "b"));
    Ok(())
}

fn results_repeat_bit_for_bit<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let run = |ctx: &ExecutionContext<B>| {
        let factor = cholesky(random::positive_definite::<f64, B>(500, 1, ctx)?.tiled(100), Uplo::Lower, ctx)?;
        factor.solve(&random::general(500, 1, 2, ctx)?, ctx)?.to_col_major(ctx)
    };
    let first = run(ctx)?;
    for _ in 0..3 {
        assert_eq!(run(ctx)?, first);
        assert_eq!(ExecutionContext::new()?.on_pool(run)?, first);
    }
    Ok(())
}

fn stale_workspace_does_no_harm<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (rules, uplo) in
        ["default:native", "default:faer"].into_iter().flat_map(|rules| UPLOS.map(|uplo| (rules, uplo)))
    {
        ctx.workspace(300, 300, |mut scratch| fill(f64::NAN, &mut scratch, ctx))?;
        let a = Dense::real(&[[4.0, 2.0], [2.0, 5.0]]).upload::<f64, B>(ctx)?;
        let inverse = ctx.with_ops(rules, |ctx| cholesky(a, uplo, ctx)?.solve(&Matrix::identity(2, ctx)?, ctx))?;
        assert_eq!(Dense::of(&inverse, ctx)?, Dense::real(&[[5.0, -2.0], [-2.0, 4.0]]).scaled(1.0 / 16.0));
    }
    Ok(())
}

/// Sizes at which each backend's default is tiled, checked through a solve.
fn large_matrices<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let sizes: &[usize] = match B::NAME {
        "cuda" => &[2501, 9001],
        "cpu" => &[901, 1701],
        _ => &[601],
    };
    for (n, uplo) in sizes.iter().flat_map(|&n| UPLOS.map(|uplo| (n, uplo))) {
        let (a, x) = (random::positive_definite::<T, B>(n, 1, ctx)?, random::general::<T, B>(n, 2, 2, ctx)?);
        let mut b = Matrix::zeros(n, 2, ctx)?;
        tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), &a, &x, T::zero(), &mut b, ctx)?;
        let (solved, x) = (Dense::of(&cholesky(a, uplo, ctx)?.solve(&b, ctx)?, ctx)?, Dense::of(&x, ctx)?);
        // The condition is about 1, and rounding errors add up like a random walk.
        assert!((&solved - &x).norm() <= (n as f64).sqrt() * T::epsilon().to_f64() * x.norm(), "n = {n}, {uplo:?}");
    }
    Ok(())
}

fn waits_once(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    cholesky(random::positive_definite::<f64, _>(40, 1, ctx)?.tiled(4), Uplo::Lower, ctx)?;
    assert_eq!(ctx.queue().downloads(), 1);
    Ok(())
}

fn tile_ranges_are_fused(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let a = random::positive_definite::<f64, _>(80, 1, ctx)?.tiled(4);
    let (result, report) = ctx.explain(|ctx| cholesky(a, Uplo::Lower, ctx));
    result?;
    assert!(report.ran(Routine::Gemm, "simulated"));
    assert!(report.choices().iter().all(|choice| choice.calls <= 2 * 20), "at most two calls a step:\n{report}");
    Ok(())
}
