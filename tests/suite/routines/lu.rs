use super::*;

pub fn register(suite: &mut Suite) {
    suite.add_on::<Cpu>(
        &test_name!(a_pivot_may_be_nearly_the_largest_number, c32),
        a_pivot_may_be_nearly_the_largest_number::<c32>,
    );
    suite.add_on::<Cpu>(
        &test_name!(a_pivot_may_be_nearly_the_largest_number, c64),
        a_pivot_may_be_nearly_the_largest_number::<c64>,
    );
    for_every_scalar!(suite: getrf, getrf_fails_alike, getrs, laswp);
    on_every_backend!(suite: pivots_are_checked_on_import);
}

fn swapped(a: &Dense, indices: &[usize]) -> Dense {
    let mut order: Vec<_> = (0..a.shape().0).collect();
    indices.iter().enumerate().for_each(|(row, &other)| order.swap(row, other));
    a.map(&|i, j, _| a[(order[i], j)])
}

/// Asserts the componentwise bound on `P·A − L·U`, and that the multipliers are small. Returns `Pᵀ·|L|·|U|`.
#[track_caller]
pub fn assert_lu_factor<T: Scalar>(stored: &Dense, indices: &[usize], a: &Dense) -> Dense {
    let ((m, n), k) = (a.shape(), indices.len());
    let l = Dense::from_fn(m, k, &|i, j| stored[(i, j)]).keep(Uplo::Lower, c64::ZERO).with_diagonal(&|_| c64::ONE);
    let u = Dense::from_fn(k, n, &|i, j| stored[(i, j)]).keep(Uplo::Upper, c64::ZERO);
    // Complex pivots are chosen by `|re| + |im|`.
    assert!(l.values().iter().all(|value| value.norm() <= if T::IS_COMPLEX { 1.4143 } else { 1.0001 }));
    let sizes = &l.abs() * &u.abs();
    assert_within::<T>(&(&l * &u), &swapped(a, indices), k + 2, &sizes);
    &swapped(&Dense::identity(m), indices).op(Op::Trans) * &sizes
}

fn a_pivot_may_be_nearly_the_largest_number<T: Scalar>(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let huge = 2.0 / T::Real::MIN_POSITIVE.to_f64();
    let mut a = Dense::real(&[[huge, 1.0], [huge, 2.0]]).upload::<T, _>(ctx)?;
    tile::getrf(&mut a, &mut Pivots::new(2, 2, ctx)?, ctx)?;
    assert_eq!(Dense::of(&a, ctx)?, Dense::real(&[[huge, 1.0], [1.0, 1.0]]));
    Ok(())
}

fn getrf<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let shapes =
        [(0, 3), (3, 0), (1, 1), (1, 12), (12, 1), (7, 7), (8, 8), (9, 9), (17, 17), (70, 33), (33, 70), (230, 230)];
    on_each_provider::<T, B>(Routine::Getrf, ctx, &|ctx| {
        for (m, n) in shapes {
            let a = Dense::random::<T>((m, n), 1);
            let (mut factor, mut pivots) = (Framed::<T, B>::new(&a, ctx)?, Pivots::new(m, n, ctx)?);
            tile::getrf(&mut factor, &mut pivots, ctx)?;
            let indices = pivots.to_indices(ctx)?;
            assert_lu_factor::<T>(&factor.values(ctx)?, &indices, &a);

            // As the last block of a larger matrix, its pivots count from that one's first row.
            let mut longer = Pivots::new(m + 2, n + 2, ctx)?;
            let [_, last] = longer.view_mut().split_at(2);
            tile::getrf_unchecked(&mut Framed::<T, B>::new(&a, ctx)?, last, ctx)?;
            assert!(longer.to_indices(ctx)?.into_iter().eq((0..2).chain(indices.iter().map(|index| index + 2))));
        }
        Ok(())
    })
}

fn getrf_fails_alike<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let with_zero_columns =
        |n| Dense::random::<T>((n, n), 1).map(&|_, j, value| if j == n / 2 || j == n - 2 { c64::ZERO } else { value });
    on_each_provider::<T, B>(Routine::Getrf, ctx, &|ctx| {
        for (a, position) in [
            (Dense::real(&[[0.0, 1.0], [0.0, 0.0]]), 0),
            (Dense::filled((20, 20), 0.0), 0),
            (with_zero_columns(90), 45),
        ] {
            let n = a.shape().0;
            let (mut factor, mut pivots) = (a.upload::<T, B>(ctx)?, Pivots::new(n, n, ctx)?);
            assert_eq!(tile::getrf(&mut factor, &mut pivots, ctx), Err(Error::Singular { routine: "getrf", position }));
            assert_lu_factor::<T>(&Dense::of(&factor, ctx)?, &pivots.to_indices(ctx)?, &a);
        }
        // A subnormal pivot gives the right factor or an error.
        let tiny = T::Real::MIN_POSITIVE.to_f64() / 64.0;
        let mut a = Dense::real(&[[2.0 * tiny, 1.0], [tiny, 1.0]]).upload::<T, B>(ctx)?;
        match tile::getrf(&mut a, &mut Pivots::new(2, 2, ctx)?, ctx) {
            Ok(()) => assert_close::<T>(&Dense::of(&a, ctx)?, &Dense::real(&[[2.0 * tiny, 1.0], [0.5, 0.5]]), 1.0),
            Err(error) => assert!(error.is_numerical() && (B::NAME != "cpu" || cfg!(feature = "blas")), "{error}"),
        }
        for (n, value, everywhere) in combinations!([1, 3, 90], [f64::NAN, f64::INFINITY], [false, true]) {
            let a = Dense::random::<T>((n, n), 1)
                .map(&|i, j, old| if everywhere || (i, j) == (0, n - 1) { value.into() } else { old });
            let (mut factor, mut pivots) = (a.upload::<T, B>(ctx)?, Pivots::new(n, n, ctx)?);
            let result = ctx.deferred(|ctx| {
                tile::getrf(&mut factor, &mut pivots, ctx).expect("the failure is deferred");
                tile::laswp(Direction::Backward, &pivots, &mut factor, ctx)
            });
            assert_eq!(result, Err(Error::NotFinite { routine: "getrf" }));
            assert!(pivots.to_indices(ctx)?.iter().all(|&index| index < n));
        }
        Ok(())
    })
}

fn getrs<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let solve = |op, a: &Dense, b: &Dense, ctx: &ExecutionContext<B>| {
        let (mut factor, mut pivots, mut x) =
            (Framed::<T, B>::new(a, ctx)?, Pivots::new(b.shape().0, b.shape().0, ctx)?, Framed::new(b, ctx)?);
        tile::getrf(&mut factor, &mut pivots, ctx)?;
        tile::getrs(op, &factor, &pivots, &mut x, ctx)?;
        Result::<_>::Ok((x.values(ctx)?, assert_lu_factor::<T>(&factor.values(ctx)?, &pivots.to_indices(ctx)?, a)))
    };
    on_each_provider::<T, B>(Routine::Getrs, ctx, &|ctx| {
        for (n, sides, op) in combinations!([0, 1, 7, 70], [0, 1, 9], OPS) {
            let (a, b) = (Dense::random::<T>((n, n), 1), Dense::random::<T>((n, sides), 2));
            let (x, sizes) = solve(op, &a, &b, ctx)?;
            assert_within::<T>(&(&a.op(op) * &x), &b, 3 * n + 2, &(&sizes.op(op) * &x.abs()));
        }
        let (badly_scaled, ones) = (
            Dense::real(&[[1e16, -1e15, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).rounded::<T>(),
            Dense::filled((3, 1), 1.0),
        );
        assert_within::<T>(
            &solve(Op::NoTrans, &badly_scaled, &Dense::real(&[[9e15], [1.0], [1.0]]), ctx)?.0,
            &ones,
            4,
            &ones,
        );
        let inverse = solve(Op::NoTrans, &Dense::real(&[[1.0, 3.0], [3.0, 1.0]]), &Dense::identity(2), ctx)?.0;
        assert_close::<T>(&inverse, &Dense::real(&[[-1.0, 3.0], [3.0, -1.0]]).scaled(0.125), 0.1);
        Ok(())
    })
}

fn laswp<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Laswp, ctx, &|ctx| {
        for (m, n, steps) in
            [(0, 2, 0), (4, 0, 2), (4, 3, 0), (1, 1, 1), (9, 5, 4), (70, 300, 70), (800, 9, 700), (1400, 20, 1300)]
        {
            // Some go to rows above their own, and some to one row twice.
            let indices: Vec<_> = (0..steps).map(|step| (step * step * 7 + 3) % m).collect();
            let (a, pivots) = (Dense::random::<T>((m, n), 1), Pivots::from_indices(m, &indices, ctx)?);
            let mut moved = Framed::<T, B>::new(&a, ctx)?;
            tile::laswp(Direction::Forward, &pivots, &mut moved, ctx)?;
            assert_eq!(moved.values(ctx)?, swapped(&a, &indices));
            tile::laswp(Direction::Backward, &pivots, &mut moved, ctx)?;
            assert_eq!(moved.values(ctx)?, a);

            let [front, back] = pivots.view().split_at(steps / 3);
            [front, back].into_iter().try_for_each(|range| tile::laswp(Direction::Forward, range, &mut moved, ctx))?;
            tile::laswp(Direction::Backward, back, &mut moved, ctx)?;
            assert_eq!(moved.values(ctx)?, swapped(&a, &indices[..steps / 3]));
        }
        Ok(())
    })
}

fn pivots_are_checked_on_import<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    assert_eq!(refused(Pivots::from_indices(3, &[0, 3], ctx)), ("pivots", "indices"));
    assert_eq!(refused(Pivots::from_indices(1, &[0, 0], ctx)), ("pivots", "indices"));
    assert_eq!(refused(Pivots::new(1 << 31, 0, ctx)), ("pivots", "rows"));
    assert_eq!(Pivots::new(4, 3, ctx)?.to_indices(ctx)?, [0, 1, 2]);
    Ok(())
}
