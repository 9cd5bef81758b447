use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: gemm, gemmt, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm);
    on_every_backend!(suite: f32_products_keep_their_precision, a_degenerate_leading_dimension_is_legal);
}

fn gemm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let small = [(0, 3, 2), (3, 0, 2), (2, 2, 0), (1, 1, 1), (1, 9, 5), (9, 1, 5), (7, 5, 1), (13, 17, 19)];
    let large = [(101, 67, 97), (35, 150, 131)].map(|shape| (shape, scalings::<T>()[0]));
    on_each_provider::<T, B>(Routine::Gemm, ctx, &|ctx| {
        for (((m, n, k), (alpha, beta)), op_a, op_b) in
            combinations!(combinations!(small, scalings::<T>()).chain(large), OPS, OPS)
        {
            let (a, b) = (Dense::random::<T>(op_a.shape((m, k)), 1), Dense::random::<T>(op_b.shape((k, n)), 2));
            let c = Dense::random::<T>((m, n), 3);
            let (x, y) = (Framed::new(&unless_unread(&a, alpha), ctx)?, Framed::new(&unless_unread(&b, alpha), ctx)?);
            let mut z = Framed::new(&unless_unread(&c, beta), ctx)?;
            tile::gemm(op_a, op_b, alpha, &x, &y, beta, &mut z, ctx)?;

            let (a, b) = (a.op(op_a), b.op(op_b));
            let scale = magnitude(alpha, &(&a.abs() * &b.abs()), beta, &c);
            assert_within::<T>(&z.values(ctx)?, &combine(alpha, &(&a * &b), beta, &c), k + 2, &scale);
        }
        Ok(())
    })
}

fn syrk<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    rank_k::<T, B>(Routine::Syrk, Op::Trans, ctx)
}

fn herk<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    rank_k::<T, B>(Routine::Herk, Op::ConjTrans, ctx)
}

fn rank_k<T: Scalar, B: Backend>(routine: Routine, adjoint: Op, ctx: &ExecutionContext<B>) -> Result<()> {
    let shapes = [(0, 2), (2, 0), (1, 1), (1, 7), (7, 1), (18, 13), (131, 90)];
    let ops = if T::IS_COMPLEX { vec![Op::NoTrans, adjoint] } else { OPS.to_vec() };
    on_each_provider::<T, B>(routine, ctx, &|ctx| {
        for ((n, k), (mut alpha, mut beta), uplo, &op) in combinations!(shapes, scalings::<T>(), UPLOS, &ops) {
            let (a, mut c) =
                (Dense::random::<T>(op.shape((n, k)), 1), Dense::random::<T>((n, n), 2).keep(uplo, UNTOUCHED));
            let (x, mut z) =
                (Framed::new(&unless_unread(&a, alpha), ctx)?, Framed::new(&unless_unread(&c, beta), ctx)?);
            if routine == Routine::Syrk {
                tile::syrk(uplo, op, alpha, &x, beta, &mut z, ctx)?;
            } else {
                tile::herk(uplo, op, alpha.re(), &x, beta.re(), &mut z, ctx)?;
                (alpha, beta) = (T::from_real(alpha.re()), T::from_real(beta.re()));
                // As in the BLAS, a call with nothing to do leaves the diagonal alone.
                if !(beta.is_one() && k == 0) {
                    c = c.with_diagonal(&|value| value.re.into());
                    let result = z.values(ctx)?;
                    assert!((0..n).all(|i| result[(i, i)].im == 0.0), "the diagonal is exactly real");
                }
            }
            let a = a.op(op);
            let scale = magnitude(alpha, &(&a.abs() * &a.abs().op(adjoint)), beta, &c);
            assert_within::<T>(&z.values(ctx)?, &combine(alpha, &(&a * &a.op(adjoint)), beta, &c), k + 2, &scale);
        }
        Ok(())
    })
}

/// A well-conditioned triangle: as stored, and as the routine is to understand it.
pub fn triangle<T: Scalar>(n: usize, uplo: Uplo, diag: Diag) -> (Dense, Dense) {
    let values =
        Dense::random::<T>((n, n), 4).map(&|i, j, value| if i == j { value + 2.0 } else { value / (n as f64).sqrt() });
    let values = values.rounded::<T>();
    let with = |diagonal: c64| values.with_diagonal(&|value| if diag == Diag::Unit { diagonal } else { value });
    (with(UNTOUCHED).keep(uplo, UNTOUCHED), with(c64::ONE).keep(uplo, c64::ZERO))
}

fn trsm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let [(general, _), ..] = scalings::<T>();
    let (one, zero) = (T::one(), T::zero());
    let cases = [
        (0, 2, one),
        (2, 0, one),
        (1, 1, general),
        (6, 1, one),
        (6, 1, general),
        (5, 4, zero),
        (13, 27, one),
        (205, 61, general),
        (261, 9, general),
    ];
    on_each_provider::<T, B>(Routine::Trsm, ctx, &|ctx| {
        for ((n, sides, alpha), (side, uplo, op, diag)) in combinations!(cases, combinations!(SIDES, UPLOS, OPS, DIAGS))
        {
            let (stored, a) = triangle::<T>(n, uplo, diag);
            let b = Dense::random::<T>(if side == Side::Left { (n, sides) } else { (sides, n) }, 5);
            let mut x = Framed::new(&unless_unread(&b, alpha), ctx)?;
            tile::trsm(side, uplo, op, diag, alpha, &Framed::new(&unless_unread(&stored, alpha), ctx)?, &mut x, ctx)?;

            let (a, x) = (a.op(op), x.values(ctx)?);
            assert_within::<T>(
                &apply(side, &a, &x),
                &b.scaled(alpha.to_c64()),
                n + 2,
                &apply(side, &a.abs(), &x.abs()),
            );
        }
        Ok(())
    })
}

fn f32_products_keep_their_precision<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, b) = (Dense::random::<f32>((512, 512), 1), Dense::random::<f32>((512, 512), 2));
    let mut c = Matrix::zeros(512, 512, ctx)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, 1f32, &a.upload(ctx)?, &b.upload(ctx)?, 0.0, &mut c, ctx)?;
    let exact = &a * &b;
    let error = (&Dense::of(&c, ctx)? - &exact).norm() / exact.norm();
    assert!(error < 1e-6, "TF32 would give 3e-4; this is {error:e}");
    Ok(())
}

fn a_degenerate_leading_dimension_is_legal<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (column, row) =
        (Matrix::from_row_major(2, 1, &[1.0, 2.0], ctx)?, Matrix::from_row_major(1, 2, &[1.0, 2.0], ctx)?);
    let mut product = Matrix::zeros(1, 1, ctx)?;
    for (op_a, a, op_b, b) in [(Op::Trans, &column, Op::NoTrans, &column), (Op::NoTrans, &row, Op::Trans, &row)] {
        tile::gemm(op_a, op_b, 1.0, a, b, 0.0, &mut product, ctx)?;
        assert_filled(&product, 5.0, ctx);
    }
    Ok(())
}

/// Small shapes with every pair of factors, and a large one with the general pair. It is past every backend's leaves.
fn sizes_and_scalings<T: Scalar, B: Backend>() -> Vec<((usize, usize), (T, T))> {
    let large = (if B::NAME == "cuda" { 530 } else { 200 }, if B::NAME == "cpu" { 50 } else { 26 });
    combinations!([(0, 2), (2, 0), (1, 1), (1, 7), (7, 1), (18, 13)], scalings::<T>())
        .chain([(large, scalings::<T>()[0])])
        .collect()
}

fn gemmt<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Gemmt, ctx, &|ctx| {
        for (((n, k), (alpha, beta)), (uplo, op_a, op_b)) in
            combinations!(sizes_and_scalings::<T, B>(), combinations!(UPLOS, OPS, OPS))
        {
            let (a, b, c) = (
                Dense::random::<T>((n, k), 1),
                Dense::random::<T>((k, n), 2),
                Dense::random::<T>((n, n), 3).keep(uplo, UNTOUCHED),
            );
            let (x, y) = (
                Framed::new(&unless_unread(&a.op(op_a), alpha), ctx)?,
                Framed::new(&unless_unread(&b.op(op_b), alpha), ctx)?,
            );
            let mut z = Framed::new(&unless_unread(&c, beta), ctx)?;
            tile::gemmt(uplo, op_a, op_b, alpha, &x, &y, beta, &mut z, ctx)?;
            let scale = magnitude(alpha, &(&a.abs() * &b.abs()), beta, &c);
            assert_within::<T>(&z.values(ctx)?, &combine(alpha, &(&a * &b), beta, &c), k + 2, &scale);
        }
        Ok(())
    })
}

fn symm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    symmetric_product::<T, B>(Routine::Symm, ctx)
}

fn hemm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    symmetric_product::<T, B>(Routine::Hemm, ctx)
}

fn symmetric_product<T: Scalar, B: Backend>(routine: Routine, ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(routine, ctx, &|ctx| {
        for (((n, sides), (alpha, beta)), side, uplo) in combinations!(sizes_and_scalings::<T, B>(), SIDES, UPLOS) {
            let shape = if side == Side::Left { (n, sides) } else { (sides, n) };
            let (stored, b, c) = (
                Dense::random::<T>((n, n), 1).keep(uplo, UNTOUCHED),
                Dense::random::<T>(shape, 2),
                Dense::random::<T>(shape, 3),
            );
            let (x, y) =
                (Framed::new(&unless_unread(&stored, alpha), ctx)?, Framed::new(&unless_unread(&b, alpha), ctx)?);
            let mut z = Framed::new(&unless_unread(&c, beta), ctx)?;
            let multiply = if routine == Routine::Symm { tile::symm } else { tile::hemm };
            multiply(side, uplo, alpha, &x, &y, beta, &mut z, ctx)?;
            let a = symmetric(&stored, uplo, routine == Routine::Hemm);
            let scale = magnitude(alpha, &apply(side, &a.abs(), &b.abs()), beta, &c);
            assert_within::<T>(&z.values(ctx)?, &combine(alpha, &apply(side, &a, &b), beta, &c), n + 2, &scale);
        }
        Ok(())
    })
}

fn syr2k<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    rank_2k::<T, B>(Routine::Syr2k, Op::Trans, ctx)
}

fn her2k<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    rank_2k::<T, B>(Routine::Her2k, Op::ConjTrans, ctx)
}

fn rank_2k<T: Scalar, B: Backend>(routine: Routine, adjoint: Op, ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(routine, ctx, &|ctx| {
        for (((n, k), (alpha, mut beta)), uplo, op) in
            combinations!(sizes_and_scalings::<T, B>(), UPLOS, [Op::NoTrans, adjoint])
        {
            let (a, b, mut c) = (
                Dense::random::<T>((n, k), 1),
                Dense::random::<T>((n, k), 2),
                Dense::random::<T>((n, n), 3).keep(uplo, UNTOUCHED),
            );
            let (x, y) = (
                Framed::new(&unless_unread(&a.op(op), alpha), ctx)?,
                Framed::new(&unless_unread(&b.op(op), alpha), ctx)?,
            );
            let mut z = Framed::new(&unless_unread(&c, beta), ctx)?;
            if routine == Routine::Syr2k {
                tile::syr2k(uplo, op, alpha, &x, &y, beta, &mut z, ctx)?;
            } else {
                tile::her2k(uplo, op, alpha, &x, &y, beta.re(), &mut z, ctx)?;
                beta = T::from_real(beta.re());
                c = c.with_diagonal(&|value| if beta.is_one() && k == 0 { value } else { value.re.into() });
            }
            let (half, sizes) = ((&a * &b.op(adjoint)).scaled(alpha.to_c64()), &a.abs() * &b.abs().op(adjoint));
            let expected = combine(T::one(), &(&half + &half.op(adjoint)), beta, &c);
            assert_within::<T>(
                &z.values(ctx)?,
                &expected,
                2 * k + 2,
                &magnitude(alpha, &(&sizes + &sizes.op(adjoint)), beta, &c),
            );
        }
        Ok(())
    })
}

fn trmm<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases: Vec<_> = sizes_and_scalings::<T, B>().into_iter().filter(|(_, (_, beta))| !beta.is_zero()).collect();
    on_each_provider::<T, B>(Routine::Trmm, ctx, &|ctx| {
        for (&((n, sides), (alpha, _)), (side, uplo, op, diag)) in
            combinations!(&cases, combinations!(SIDES, UPLOS, OPS, DIAGS))
        {
            let ((stored, a), b) = (
                triangle::<T>(n, uplo, diag),
                Dense::random::<T>(if side == Side::Left { (n, sides) } else { (sides, n) }, 5),
            );
            let (x, mut y, mut z) = (
                Framed::new(&unless_unread(&stored, alpha), ctx)?,
                Framed::new(&unless_unread(&b, alpha), ctx)?,
                blank(b.shape(), ctx)?,
            );
            tile::trmm_into(side, uplo, op, diag, alpha, &x, &y, &mut z, ctx)?;
            tile::trmm(side, uplo, op, diag, alpha, &x, &mut y, ctx)?;
            let (expected, scale) = (
                apply(side, &a.op(op), &b).scaled(alpha.to_c64()),
                apply(side, &a.op(op).abs(), &b.abs()).scaled(alpha.to_c64()),
            );
            assert_within::<T>(&y.values(ctx)?, &expected, n + 2, &scale);
            assert_within::<T>(&z.values(ctx)?, &expected, n + 2, &scale);
        }
        Ok(())
    })
}
