use super::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite: bad_tiles_are_named_before_any_provider_runs, bad_leading_dimensions_are_named, pointers_mean_what_tiles_mean);
}

fn bad_tiles_are_named_before_any_provider_runs<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let new = |rows, cols| Matrix::<c64, B>::zeros(rows, cols, ctx);
    let (wide, square, mut tall, mut output) = (new(2, 3)?, new(2, 2)?, new(3, 2)?, new(2, 2)?);
    let (one, plain, lower) = (c64::ONE, Op::NoTrans, Uplo::Lower);
    let ((), report) = ctx.explain(|ctx| {
        assert_eq!(refused(tile::gemm(plain, plain, one, &wide, &wide, one, &mut output, ctx)), ("gemm", "b"));
        assert_eq!(refused(tile::gemm(plain, plain, one, &square, &square, one, &mut tall, ctx)), ("gemm", "c"));
        assert_eq!(refused(tile::syrk(lower, Op::Trans, one, &wide, one, &mut output, ctx)), ("syrk", "c"));
        assert_eq!(refused(tile::syrk(lower, Op::ConjTrans, one, &square, one, &mut output, ctx)), ("syrk", "op"));
        assert_eq!(refused(tile::herk(lower, Op::Trans, 1.0, &square, 1.0, &mut output, ctx)), ("herk", "op"));
        assert_eq!(
            refused(tile::trsm(Side::Left, lower, plain, Diag::Unit, one, &square, &mut tall, ctx)),
            ("trsm", "a")
        );
        assert_eq!(refused(tile::potrf(lower, &mut tall, ctx)), ("potrf", "a"));
        assert_eq!(refused(tile::lacpy(Part::Full, &wide, &mut tall, ctx)), ("lacpy", "b"));
        assert_eq!(refused(tile::geadd(Part::Full, plain, one, &wide, one, &mut tall, ctx)), ("geadd", "b"));
    });
    assert_eq!(report.choices(), []);
    Ok(())
}

fn bad_leading_dimensions_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut matrix = Matrix::<f64, B>::zeros(4, 4, ctx)?;
    let out = matrix.as_tile_mut().as_mut_ptr();
    let (a, plain) = (out.cast_const(), Op::NoTrans);
    // SAFETY: each call is refused before it touches memory.
    unsafe {
        assert_eq!(refused(lowlevel::gemm(plain, plain, 2, 2, 2, 1.0, a, 1, a, 2, 0.0, out, 2, ctx)), ("gemm", "lda"));
        assert_eq!(
            refused(lowlevel::gemm(plain, Op::Trans, 2, 3, 2, 1.0, a, 2, a, 2, 0.0, out, 2, ctx)),
            ("gemm", "ldb")
        );
        assert_eq!(refused(lowlevel::potrf(Uplo::Lower, 3, out, usize::MAX / 2, ctx)), ("potrf", "lda"));
        if B::QUEUED {
            assert_eq!(refused(lowlevel::potrf(Uplo::Lower, 2, out, 1 << 31, ctx)), ("potrf", "a"));
        }
    }
    Ok(())
}

fn pointers_mean_what_tiles_mean<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let a = random::general::<c64, B>(9, 9, 1, ctx)?;
    let (mut by_tiles, mut by_pointers) = (random::general(7, 7, 2, ctx)?, random::general(7, 7, 2, ctx)?);
    let (alpha, beta, trans, upper) = (c64::new(1.0, 2.0), c64::new(3.0, -1.0), Op::Trans, Uplo::Upper);
    let (a, mut c) = (a.as_tile(), by_tiles.as_tile_mut());
    tile::laset(Part::Lower, alpha, beta, &mut c.reborrow().slice(..3, ..2), ctx)?;
    tile::lacpy(Part::Upper, &a.slice(..2, ..4), &mut c.reborrow().slice(..2, ..4), ctx)?;
    tile::lascl(Part::Full, alpha, &mut c.reborrow().slice(..5, ..3), ctx)?;
    tile::geadd(Part::Full, trans, alpha, &a.slice(..6, ..4), beta, &mut c.reborrow().slice(..4, ..6), ctx)?;
    tile::syrk(upper, trans, alpha, &a.slice(..3, ..5), beta, &mut c.reborrow().slice(..5, ..5), ctx)?;
    tile::trsm(Side::Right, upper, trans, Diag::Unit, alpha, &a.slice(..3, ..3), &mut c.slice(..6, ..3), ctx)?;

    let (lda, ldc, a, c) = (a.ld(), by_pointers.as_tile().ld(), a.as_ptr(), by_pointers.as_tile_mut().as_mut_ptr());
    // SAFETY: the blocks lie in the two matrices, which only this context uses.
    unsafe {
        lowlevel::laset(Part::Lower, 3, 2, alpha, beta, c, ldc, ctx)?;
        lowlevel::lacpy(Part::Upper, 2, 4, a, lda, c, ldc, ctx)?;
        lowlevel::lascl(Part::Full, 5, 3, alpha, c, ldc, ctx)?;
        lowlevel::geadd(Part::Full, trans, 4, 6, alpha, a, lda, beta, c, ldc, ctx)?;
        lowlevel::syrk(upper, trans, 5, 3, alpha, a, lda, beta, c, ldc, ctx)?;
        lowlevel::trsm(Side::Right, upper, trans, Diag::Unit, 6, 3, alpha, a, lda, c, ldc, ctx)?;
    }
    assert_eq!(by_pointers.to_col_major(ctx)?, by_tiles.to_col_major(ctx)?);
    Ok(())
}
