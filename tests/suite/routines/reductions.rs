use super::*;

const SHAPES: [(usize, usize); 8] = [(0, 3), (3, 0), (1, 1), (1, 6), (6, 1), (37, 37), (20, 300), (9000, 2)];
const NORMS: [Norm; 4] = [Norm::Max, Norm::One, Norm::Infinity, Norm::Frobenius];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: lange, lanhe, lantr, trace, inner, column_dots, column_norms, check_finite);
}

/// The sums of the columns, as a row.
fn sums(a: &Dense) -> Dense {
    &Dense::filled((1, a.shape().0), 1.0) * a
}

fn total(a: &Dense) -> Dense {
    sums(&sums(a).op(Op::Trans))
}

type Reduce<'a, T, B> = &'a dyn Fn(&Framed<T, B>, &mut Framed<T, B>) -> Result<<T as Scalar>::Real>;

/// `reduce` computes the norm of `stored`, which stands for `a`, both on the device and for the host.
#[track_caller]
fn assert_norm<T: Scalar, B: Backend>(
    norm: Norm,
    stored: &Dense,
    a: &Dense,
    ctx: &ExecutionContext<B>,
    reduce: Reduce<T, B>,
) -> Result<()> {
    let largest = |values: &Dense| values.values().iter().map(|value| value.norm()).fold(0.0, f64::max);
    let (expected, terms) = match norm {
        Norm::Max => (largest(a), 2),
        Norm::One => (largest(&sums(&a.abs())), a.shape().0 + 2),
        Norm::Infinity => (largest(&sums(&a.abs().op(Op::Trans))), a.shape().1 + 2),
        Norm::Frobenius => (a.norm(), a.values().len() + 2),
    };
    let (mut result, expected) = (blank((1, 1), ctx)?, Dense::filled((1, 1), expected));
    let returned = reduce(&Framed::new(stored, ctx)?, &mut result)?;
    assert_within::<T>(&result.values(ctx)?, &expected, terms, &expected);
    assert_eq!(result.values(ctx)?[(0, 0)], returned.to_c64());
    Ok(())
}

/// A matrix with NaN off its diagonal, and larger entries after it.
fn with_nan<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    Dense::real(&[[1.0, f64::NAN, 2.0], [f64::NAN, 3.0, 4.0], [5.0, 6.0, 7.0]]).upload(ctx)
}

fn lange<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lange, ctx, &|ctx| {
        for (shape, norm, scale) in combinations!(SHAPES, NORMS, extreme_scales::<T>()) {
            let a = Dense::random::<T>(shape, 1).scaled(scale);
            assert_norm::<T, B>(norm, &a, &a, ctx, &|a, result| {
                tile::lange_into(norm, a, result, ctx).and(tile::lange(norm, a, ctx))
            })?;
        }
        NORMS.into_iter().try_for_each(|norm| {
            tile::lange(norm, &with_nan::<T, B>(ctx)?, ctx).map(|norm| assert!(norm.to_f64().is_nan()))
        })
    })
}

fn lanhe<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lanhe, ctx, &|ctx| {
        for (n, norm, uplo, scale) in combinations!([0, 1, 2, 37, 270], NORMS, UPLOS, extreme_scales::<T>()) {
            let stored = Dense::random::<T>((n, n), 1).scaled(scale).keep(uplo, UNTOUCHED);
            let reduce = |a: &_, result: &mut _| {
                tile::lanhe_into(norm, uplo, a, result, ctx).and(tile::lanhe(norm, uplo, a, ctx))
            };
            assert_norm::<T, B>(norm, &stored, &stored.hermitian(uplo), ctx, &reduce)?;
            assert!(tile::lanhe(norm, uplo, &with_nan::<T, B>(ctx)?, ctx)?.to_f64().is_nan());
        }
        Ok(())
    })
}

fn lantr<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lantr, ctx, &|ctx| {
        for (shape, norm, uplo, diag) in combinations!(SHAPES, NORMS, UPLOS, DIAGS) {
            let with = |diagonal: c64| {
                Dense::random::<T>(shape, 1).with_diagonal(&|value| if diag == Diag::Unit { diagonal } else { value })
            };
            let reduce = |a: &_, result: &mut _| {
                tile::lantr_into(norm, uplo, diag, a, result, ctx).and(tile::lantr(norm, uplo, diag, a, ctx))
            };
            assert_norm::<T, B>(
                norm,
                &with(UNTOUCHED).keep(uplo, UNTOUCHED),
                &with(c64::ONE).keep(uplo, c64::ZERO),
                ctx,
                &reduce,
            )?;
            assert!(tile::lantr(norm, uplo, diag, &with_nan::<T, B>(ctx)?, ctx)?.to_f64().is_nan());
        }
        Ok(())
    })
}

fn trace<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Trace, ctx, &|ctx| {
        for shape in SHAPES {
            let diagonal = |outside| Dense::random::<T>(shape, 1).keep(Part::Lower, outside).keep(Part::Upper, outside);
            let (a, mut result) = (Framed::<T, B>::new(&diagonal(UNTOUCHED), ctx)?, blank((1, 1), ctx)?);
            tile::trace_into(&a, &mut result, ctx)?;
            assert_within::<T>(
                &result.values(ctx)?,
                &total(&diagonal(c64::ZERO)),
                shape.0.min(shape.1),
                &total(&diagonal(c64::ZERO).abs()),
            );
            assert_eq!(result.values(ctx)?[(0, 0)], tile::trace(&a, ctx)?.to_c64());
        }
        Ok(())
    })
}

/// Two operands, and `conj(aᵢⱼ)·bᵢⱼ`.
fn products<T: Scalar, B: Backend>(
    shape: (usize, usize),
    ctx: &ExecutionContext<B>,
) -> Result<([Framed<T, B>; 2], Dense)> {
    let (a, b) = (Dense::random::<T>(shape, 1), Dense::random::<T>(shape, 2));
    Ok(([Framed::new(&a, ctx)?, Framed::new(&b, ctx)?], b.map(&|i, j, value| a[(i, j)].conj() * value)))
}

fn inner<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Inner, ctx, &|ctx| {
        for shape in SHAPES {
            let (([a, b], products), mut result) = (products::<T, B>(shape, ctx)?, blank((1, 1), ctx)?);
            tile::inner_into(&a, &b, &mut result, ctx)?;
            assert_within::<T>(&result.values(ctx)?, &total(&products), shape.0 + shape.1, &total(&products.abs()));
            assert_eq!(result.values(ctx)?[(0, 0)], tile::inner(&a, &b, ctx)?.to_c64());
        }
        Ok(())
    })
}

fn column_dots<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::ColumnDots, ctx, &|ctx| {
        for (shape, op) in combinations!(SHAPES, [Op::NoTrans, Op::Trans]) {
            let (([a, b], products), mut results) =
                (products::<T, B>(shape, ctx)?, blank(op.shape((1, shape.1)), ctx)?);
            tile::column_dots(&a, &b, &mut results, ctx)?;
            assert_within::<T>(&results.values(ctx)?.op(op), &sums(&products), shape.0, &sums(&products.abs()));
        }
        Ok(())
    })
}

fn column_norms<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::ColumnNorms, ctx, &|ctx| {
        for (shape, op, scale) in combinations!(SHAPES, [Op::NoTrans, Op::Trans], extreme_scales::<T>()) {
            let (a, mut results) = (Dense::random::<T>(shape, 1), blank::<T, B>(op.shape((1, shape.1)), ctx)?);
            tile::column_norms(&Framed::<T, B>::new(&a.scaled(scale), ctx)?, &mut results, ctx)?;
            let expected =
                sums(&a.map(&|_, _, value| value.norm_sqr().into())).map(&|_, _, sum| (sum.re.sqrt() * scale).into());
            assert_within::<T>(&results.values(ctx)?.op(op), &expected, shape.0 + 2, &expected);
        }
        Ok(())
    })
}

fn check_finite<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::CheckFinite, ctx, &|ctx| {
        for (shape, part) in combinations!(SHAPES, PARTS) {
            let a = Dense::random::<T>(shape, 1).scaled(extreme_scales::<T>()[2]).keep(part, UNTOUCHED);
            tile::check_finite(part, &Framed::<T, B>::new(&a, ctx)?, ctx)?;
            if let Some(last) = shape.0.min(shape.1).checked_sub(1) {
                let spoiled =
                    a.map(&|i, j, value| if (i, j) == (last, last) { f64::NEG_INFINITY.into() } else { value });
                assert_eq!(
                    tile::check_finite(part, &Framed::<T, B>::new(&spoiled, ctx)?, ctx),
                    Err(Error::NotFinite { routine: "check_finite" })
                );
            }
        }
        Ok(())
    })
}
