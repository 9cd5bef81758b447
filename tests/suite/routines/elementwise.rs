use super::*;

const SHAPES: [(usize, usize); 9] = [(0, 3), (3, 0), (1, 1), (1, 6), (6, 1), (33, 33), (70, 31), (31, 70), (260, 200)];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: lacpy, laset, lascl, geadd);
}

fn lacpy<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider(Routine::Lacpy, ctx, |ctx| {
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
    on_each_provider(Routine::Laset, ctx, |ctx| {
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
    on_each_provider(Routine::Lascl, ctx, |ctx| {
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
    on_each_provider(Routine::Geadd, ctx, |ctx| {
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
