use super::*;

const SHAPES: [(usize, usize); 7] = [(0, 2), (2, 0), (1, 1), (1, 6), (6, 1), (19, 33), (301, 270)];
const BOTH: [bool; 2] = [false, true];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: gemv, ger_and_gerc, symv_and_hemv, trmv, trsv);
}

fn gemv<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Gemv, ctx, &|ctx| {
        for ((m, n), (alpha, beta), op, is_row) in combinations!(SHAPES, scalings::<T>(), OPS, BOTH) {
            let (a, x, y) =
                (Dense::random::<T>((m, n), 1), Dense::random::<T>((n, 1), 2), Dense::random::<T>((m, 1), 3));
            let (matrix, input) =
                (Framed::new(&unless_unread(&a.op(op), alpha), ctx)?, vector(&unless_unread(&x, alpha), !is_row, ctx)?);
            let mut output = vector(&unless_unread(&y, beta), is_row, ctx)?;
            tile::gemv(op, alpha, &matrix, &input, beta, &mut output, ctx)?;
            let scale = magnitude(alpha, &(&a.abs() * &x.abs()), beta, &y);
            assert_within::<T>(&elements(&output, ctx)?, &combine(alpha, &(&a * &x), beta, &y), n + 2, &scale);
        }
        Ok(())
    })
}

fn ger_and_gerc<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (routine, op) in [(Routine::Ger, Op::Trans), (Routine::Gerc, Op::ConjTrans)] {
        on_each_provider::<T, B>(routine, ctx, &|ctx| {
            for ((m, n), alpha, is_row) in combinations!(SHAPES, [scalings::<T>()[0].0, T::zero()], BOTH) {
                let (a, x, y) =
                    (Dense::random::<T>((m, n), 1), Dense::random::<T>((m, 1), 2), Dense::random::<T>((n, 1), 3));
                let (left, right) =
                    (vector(&unless_unread(&x, alpha), is_row, ctx)?, vector(&unless_unread(&y, alpha), !is_row, ctx)?);
                let mut sum = Framed::new(&a, ctx)?;
                if op == Op::Trans {
                    tile::ger(alpha, &left, &right, &mut sum, ctx)?
                } else {
                    tile::gerc(alpha, &left, &right, &mut sum, ctx)?
                }
                let outer = &x * &y.op(op);
                assert_within::<T>(
                    &sum.values(ctx)?,
                    &combine(alpha, &outer, T::one(), &a),
                    3,
                    &magnitude(alpha, &outer, T::one(), &a),
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn symv_and_hemv<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for routine in [Routine::Symv, Routine::Hemv] {
        on_each_provider::<T, B>(routine, ctx, &|ctx| {
            for (n, (alpha, beta), uplo, is_row) in combinations!([0, 1, 6, 33, 150], scalings::<T>(), UPLOS, BOTH) {
                let (stored, x, y) = (
                    Dense::random::<T>((n, n), 1).keep(uplo, UNTOUCHED),
                    Dense::random::<T>((n, 1), 2),
                    Dense::random::<T>((n, 1), 3),
                );
                let (matrix, input) = (
                    Framed::new(&unless_unread(&stored, alpha), ctx)?,
                    vector(&unless_unread(&x, alpha), !is_row, ctx)?,
                );
                let mut output = vector(&unless_unread(&y, beta), is_row, ctx)?;
                let multiply = if routine == Routine::Symv { tile::symv } else { tile::hemv };
                multiply(uplo, alpha, &matrix, &input, beta, &mut output, ctx)?;
                let a = symmetric(&stored, uplo, routine == Routine::Hemv);
                let scale = magnitude(alpha, &(&a.abs() * &x.abs()), beta, &y);
                assert_within::<T>(&elements(&output, ctx)?, &combine(alpha, &(&a * &x), beta, &y), n + 2, &scale);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn trmv<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    triangular::<T, B>(Routine::Trmv, ctx)
}

fn trsv<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    triangular::<T, B>(Routine::Trsv, ctx)
}

fn triangular<T: Scalar, B: Backend>(routine: Routine, ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(routine, ctx, &|ctx| {
        for (n, is_row, (uplo, op, diag)) in combinations!([0, 1, 6, 33, 150], BOTH, combinations!(UPLOS, OPS, DIAGS)) {
            let ((stored, a), given) = (triangle::<T>(n, uplo, diag), Dense::random::<T>((n, 1), 2));
            let mut result = vector::<T, B>(&given, is_row, ctx)?;
            let run = if routine == Routine::Trmv { tile::trmv } else { tile::trsv };
            run(uplo, op, diag, &Framed::new(&stored, ctx)?, &mut result, ctx)?;
            let (x, product) = if routine == Routine::Trmv {
                (given, elements(&result, ctx)?)
            } else {
                (elements(&result, ctx)?, given)
            };
            assert_within::<T>(&product, &(&a.op(op) * &x), n + 2, &(&a.op(op).abs() * &x.abs()));
        }
        Ok(())
    })
}
