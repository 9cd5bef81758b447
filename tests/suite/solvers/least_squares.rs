use tileblas::solvers::least_squares;

use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: gives_the_pseudoinverse, units_do_not_decide_the_rank, the_norm_is_that_of_the_original_variables);
    on_every_backend!(suite: refuses_bad_input);
    for_every_scalar!(suite: a_repeated_large_column_does_no_harm, a_heavy_row_may_come_last);
}

fn fit<T: Scalar, B: Backend>(a: &Dense, b: &Dense, ctx: &ExecutionContext<B>) -> Result<(Dense, usize)> {
    let (a, b) = (a.rounded::<T>(), b.rounded::<T>());
    let fit = least_squares(&Framed::<T, B>::new(&a, ctx)?, &Framed::new(&b, ctx)?, ctx)?;
    let x = Dense::of(&fit.x, ctx)?;
    let (residual, sizes) = (&(&a * &x) - &b, &(&a.abs() * &x.abs()) + &b.abs());
    let norms = (0..b.shape().1).map(|j| Dense::from_fn(b.shape().0, 1, &|i, _| residual[(i, j)]).norm());
    let found = column(&fit.residual_norms.iter().map(|norm| norm.to_f64()).collect::<Vec<_>>());
    assert_close::<T>(&found, &column(&norms.collect::<Vec<_>>()), sizes.norm());
    Ok((x, fit.rank))
}

/// With `B = I` the solution is `A⁺`, which is known from the construction.
fn gives_the_pseudoinverse<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let shapes: [(usize, usize); _] = [(0, 4), (3, 0), (1, 1), (1, 6), (6, 1), (17, 17), (40, 17), (17, 40)];
    let [small, large] = edge_scales::<T>();
    let kinds = [(1.0, 3.0), (1.0, epsilon::<T>().powf(-0.5)), (small, 3.0), (large, 3.0)];
    for ((m, n), (scale, condition), missing) in combinations!(shapes, kinds, [0, 1, 9, 40]) {
        let values = geometric(m.min(n).saturating_sub(missing), condition);
        let a = with_singular_values::<T>((m, n), &values).scaled(scale);
        let inverse = with_singular_values::<T>((m, n), &values.iter().map(|value| value.recip()).collect::<Vec<_>>());
        let (x, rank) = fit::<T, B>(&a, &Dense::identity(m).scaled(scale), ctx)?;
        assert_eq!(rank, values.len(), "{m}x{n} at {scale:e}");
        assert_close::<T>(&x, &inverse.op(Op::ConjTrans), condition * inverse.norm());
    }
    let (x, rank) = fit::<T, B>(&one_to_nine(), &one_to_nine(), ctx)?;
    assert_eq!(rank, 2);
    assert_close::<T>(&x, &Dense::real(&[[5.0, 2.0, -1.0], [2.0, 2.0, 2.0], [-1.0, 2.0, 5.0]]).scaled(1.0 / 6.0), 16.0);
    Ok(())
}

fn units_do_not_decide_the_rank<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, b) = badly_scaled();
    let (x, rank) = fit::<T, B>(&a, &b, ctx)?;
    assert_eq!(rank, 3);
    assert_close::<T>(&x, &column(&[1.0; 3]), 1.0);

    let (plain, x) = (Dense::random::<T>((24, 9), 1), Dense::random::<T>((9, 2), 2));
    let by_rows = |a: &Dense| a.map(&|i, _, value| value * wild_scale::<T>(i));
    let (found, rank) = fit::<T, B>(&by_rows(&plain), &by_rows(&(&plain * &x)), ctx)?;
    assert_eq!(rank, 9);
    assert_close::<T>(&found, &x, 30.0 * x.norm());
    let (found, rank) = fit::<T, B>(&plain.map(&|_, j, value| value * wild_scale::<T>(j)), &(&plain * &x), ctx)?;
    assert_eq!(rank, 9);
    assert_close::<T>(&by_rows(&found), &x, x.norm());

    let deficient = with_singular_values::<T>((24, 9), &[1.0; 5]);
    let both_ways = by_rows(&deficient).map(&|_, j, value| value * wild_scale::<T>(j).sqrt());
    for a in [both_ways.op(Op::Trans), both_ways] {
        assert_eq!(fit::<T, B>(&a, &Dense::filled((a.shape().0, 0), 0.0), ctx)?.1, 5);
    }
    Ok(())
}

/// For `A = u·vᵀ` and `b = u`, that is `v/‖v‖²`, while the equilibrated problem would weigh both variables alike.
fn the_norm_is_that_of_the_original_variables<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let v = column(&[1.0, 4096.0]);
    for u in [column(&[3.0]), column(&[1.0, 2.0]), column(&[1.0, 2.0, 512.0])] {
        let (x, rank) = fit::<T, B>(&(&u * &v.op(Op::Trans)), &u, ctx)?;
        let least = v.scaled(v.norm().powi(-2));
        assert_eq!(rank, 1);
        assert_within::<T>(&x, &least, 20, &least);
    }
    Ok(())
}

/// Time stamps, entered twice, beside an intercept and a variable.
fn a_repeated_large_column_does_no_harm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let z = Dense::random::<T>((20, 1), 1);
    for unit in [1.0, 1e9, 1e15] {
        let a = Dense::from_fn(20, 4, &|i, j| [c64::ONE, (unit * (90 + i) as f64).into(), z[(i, 0)]][[0, 1, 2, 1][j]]);
        let (x, rank) = fit::<T, B>(&a, &z.map(&|_, _, z| 3.0 + 2.0 * z), ctx)?;
        assert_eq!(rank, 3);
        assert_close::<T>(
            &x.map(&|j, _, x| x * if j % 2 == 1 { 100.0 * unit } else { 1.0 }),
            &column(&[3.0, 0.0, 2.0, 0.0]),
            100.0,
        );
    }
    Ok(())
}

fn a_heavy_row_may_come_last<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (heavy, ones) = (1e-3 / epsilon::<T>(), column(&[1.0, 1.0]));
    let a = Dense::real(&[[1.0, 1.0], [1.0, -1.0], [heavy, 2.0 * heavy]]).rounded::<T>();
    assert_close::<T>(&fit::<T, B>(&a, &(&a * &ones), ctx)?.0, &ones, 1.0);
    Ok(())
}

fn refuses_bad_input<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let fit = |a: &Dense, b: &Dense| least_squares(&a.upload::<f64, B>(ctx)?, &b.upload(ctx)?, ctx).map(drop);
    let (good, bad) = (column(&[1.0, 0.0]), column(&[1.0, f64::NAN]));
    for (a, b) in [(&good, &bad), (&bad, &good), (&column(&[0.0, 0.0]), &bad)] {
        assert_eq!(fit(a, b), Err(Error::NotFinite { routine: "least_squares" }));
    }
    assert_eq!(refused(fit(&good, &column(&[1.0]))), ("least_squares", "b"));
    Ok(())
}
