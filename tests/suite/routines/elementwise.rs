use super::*;

const SHAPES: [(usize, usize); 9] = [(0, 3), (3, 0), (1, 1), (1, 6), (6, 1), (33, 33), (70, 31), (31, 70), (260, 200)];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: lacpy, laset, lascl, geadd, convert, multiply_and_divide, scale_rows_and_cols, shift_diagonal, conjugate, mirror, gather_columns);
}

fn lacpy<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lacpy, ctx, &|ctx| {
        for (shape, part) in combinations!(SHAPES, PARTS) {
            let a = Dense::random::<T>(shape, 1);
            let mut b = Framed::<T, B>::new(&Dense::filled(shape, UNTOUCHED), ctx)?;
            tile::lacpy(part, &Framed::new(&a, ctx)?, &mut b, ctx)?;
            assert_within::<T>(&b.values(ctx)?, &a.keep(part, UNTOUCHED), 0, &a);
        }
        Ok(())
    })
}

fn laset<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let [(off_diagonal, diagonal), ..] = scalings::<T>();
    on_each_provider::<T, B>(Routine::Laset, ctx, &|ctx| {
        for (shape, part) in combinations!(SHAPES, PARTS) {
            let mut a = Framed::new(&Dense::filled(shape, UNTOUCHED), ctx)?;
            tile::laset(part, off_diagonal, diagonal, &mut a, ctx)?;
            let expected = Dense::filled(shape, off_diagonal.to_c64()).with_diagonal(&|_| diagonal.to_c64());
            assert_within::<T>(&a.values(ctx)?, &expected.keep(part, UNTOUCHED), 0, &expected);
        }
        Ok(())
    })
}

fn lascl<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Lascl, ctx, &|ctx| {
        for (shape, part, alpha) in combinations!(SHAPES, PARTS, [scalings::<T>()[0].0, T::one(), T::zero()]) {
            let values = Dense::random::<T>(shape, 1).keep(part, UNTOUCHED);
            let mut a = Framed::new(&unless_unread(&values, alpha), ctx)?;
            tile::lascl(part, alpha, &mut a, ctx)?;
            let expected = values.scaled(alpha.to_c64());
            assert_within::<T>(&a.values(ctx)?, &expected, 1, &expected);
        }
        Ok(())
    })
}

fn geadd<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (large, small) = SHAPES.split_last().expect("there are shapes");
    on_each_provider::<T, B>(Routine::Geadd, ctx, &|ctx| {
        let cases = combinations!(small, scalings::<T>()).chain([(large, scalings::<T>()[0])]);
        for ((&shape, (alpha, beta)), part, op) in combinations!(cases, PARTS, OPS) {
            let (a, b) = (
                Dense::random::<T>(shape, 1).keep(part, UNTOUCHED),
                Dense::random::<T>(shape, 2).keep(part, UNTOUCHED),
            );
            let mut sum = Framed::new(&unless_unread(&b, beta), ctx)?;
            tile::geadd(part, op, alpha, &Framed::new(&unless_unread(&a.op(op), alpha), ctx)?, beta, &mut sum, ctx)?;
            assert_within::<T>(&sum.values(ctx)?, &combine(alpha, &a, beta, &b), 2, &magnitude(alpha, &a, beta, &b));
        }
        Ok(())
    })
}

fn convert<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    fn from<S: Scalar, T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
        for (shape, part) in combinations!(SHAPES, PARTS) {
            let (a, mut b) = (Dense::random::<S>(shape, 1), blank::<T, B>(shape, ctx)?);
            let result = tile::convert(part, &Framed::<S, B>::new(&a, ctx)?, &mut b, ctx);
            if S::IS_COMPLEX && !T::IS_COMPLEX {
                assert_eq!(refused(result), ("convert", "b"));
            } else {
                assert_within::<T>(&result.and(b.values(ctx))?, &a.rounded::<T>().keep(part, UNTOUCHED), 0, &a);
            }
        }
        Ok(())
    }
    let cases = |ctx: &_| {
        from::<f32, T, B>(ctx).and(from::<f64, T, B>(ctx)).and(from::<c32, T, B>(ctx)).and(from::<c64, T, B>(ctx))
    };
    on_each_provider::<T, B>(Routine::Convert, ctx, &cases)
}

fn multiply_and_divide<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Multiply, ctx, &|ctx| {
        for shape in SHAPES {
            let (a, b) = (Dense::random::<T>(shape, 1), Dense::random::<T>(shape, 2));
            let (mut product, expected) = (Framed::<T, B>::new(&b, ctx)?, b.map(&|i, j, value| value * a[(i, j)]));
            tile::multiply(&Framed::new(&a, ctx)?, &mut product, ctx)?;
            assert_within::<T>(&product.values(ctx)?, &expected, 1, &expected);
        }
        Ok(())
    })?;
    on_each_provider::<T, B>(Routine::Divide, ctx, &|ctx| {
        for (shape, scale) in combinations!(SHAPES, super::level1::extreme_scales::<T>()) {
            let (a, b) = (Dense::random::<T>(shape, 1), Dense::random::<T>(shape, 2));
            let (mut quotient, expected) = (
                Framed::<T, B>::new(&b.scaled(scale), ctx)?,
                b.map(&|i, j, value| if T::IS_COMPLEX { value / a[(i, j)] } else { value / a[(i, j)].re }),
            );
            tile::divide(&Framed::new(&a.scaled(scale), ctx)?, &mut quotient, ctx)?;
            assert_within::<T>(&quotient.values(ctx)?, &expected, if T::IS_COMPLEX { 4 } else { 1 }, &expected);
        }
        Ok(())
    })
}

fn scale_rows_and_cols<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (routine, side) in [(Routine::ScaleRows, Side::Left), (Routine::ScaleCols, Side::Right)] {
        on_each_provider::<T, B>(routine, ctx, &|ctx| {
            for (shape, is_row) in combinations!(SHAPES, [false, true]) {
                let (a, x) = (Dense::random::<T>(shape, 1), Dense::random::<T>((side.order(shape), 1), 2));
                let (mut scaled, expected) =
                    (Framed::<T, B>::new(&a, ctx)?, a.map(&|i, j, value| value * x[(side.order((i, j)), 0)]));
                let scale = if side == Side::Left { tile::scale_rows } else { tile::scale_cols };
                scale(&vector(&x, is_row, ctx)?, &mut scaled, ctx)?;
                assert_within::<T>(&scaled.values(ctx)?, &expected, 1, &expected);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn shift_diagonal<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let alpha = scalings::<T>()[0].0;
    on_each_provider::<T, B>(Routine::ShiftDiagonal, ctx, &|ctx| {
        for shape in SHAPES {
            let a = Dense::random::<T>(shape, 1).keep(Part::Lower, UNTOUCHED).keep(Part::Upper, UNTOUCHED);
            let (mut shifted, expected) = (Framed::new(&a, ctx)?, a.with_diagonal(&|value| value + alpha.to_c64()));
            tile::shift_diagonal(alpha, &mut shifted, ctx)?;
            assert_within::<T>(&shifted.values(ctx)?, &expected, 1, &expected);
        }
        Ok(())
    })
}

fn conjugate<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Conjugate, ctx, &|ctx| {
        for a in SHAPES.map(|shape| Dense::random::<T>(shape, 1)) {
            let mut conjugated = Framed::<T, B>::new(&a, ctx)?;
            tile::conjugate(&mut conjugated, ctx)?;
            assert_eq!(conjugated.values(ctx)?, a.op(Op::Trans).op(Op::ConjTrans));
        }
        Ok(())
    })
}

fn mirror<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Mirror, ctx, &|ctx| {
        for (n, uplo, symmetry) in combinations!([0, 1, 2, 33, 200], UPLOS, [Symmetry::Symmetric, Symmetry::Hermitian])
        {
            let stored = Dense::random::<T>((n, n), 1).keep(uplo, UNTOUCHED);
            let mut whole = Framed::<T, B>::new(&stored, ctx)?;
            tile::mirror(symmetry, uplo, &mut whole, ctx)?;
            assert_eq!(whole.values(ctx)?, symmetric(&stored, uplo, symmetry == Symmetry::Hermitian));
        }
        Ok(())
    })
}

fn gather_columns<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::GatherColumns, ctx, &|ctx| {
        for (m, n, count) in [(0, 2, 3), (3, 0, 0), (1, 1, 1), (35, 9, 20), (3, 50, 1000)] {
            let (a, indices): (_, Vec<_>) =
                (Dense::random::<T>((m, n), 1), (0..count).map(|j| (j * j + 5) % n).collect());
            let mut gathered = blank::<T, B>((m, count), ctx)?;
            tile::gather_columns(&indices, &Framed::new(&a, ctx)?, &mut gathered, ctx)?;
            assert_eq!(gathered.values(ctx)?, Dense::from_fn(m, count, &|i, j| a[(i, indices[j])]));
        }
        Ok(())
    })
}
