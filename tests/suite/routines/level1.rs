use tileblas::HostRef;

use super::*;

const LENGTHS: [usize; 7] = [0, 1, 2, 15, 33, 257, 9001];
const BOTH: [bool; 2] = [false, true];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: axpy, scal, copy, swap, rot, dot_and_dotc, nrm2, asum, iamax, results_stay_on_the_device);
}

fn pair<T: Scalar>(n: usize) -> (Dense, Dense) {
    (Dense::random::<T>((n, 1), 1), Dense::random::<T>((n, 1), 2))
}

fn one_by_one(value: c64) -> Dense {
    Dense::filled((1, 1), value)
}

fn axpy<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (general, one) = (scalings::<T>()[0].0, T::one());
    on_each_provider::<T, B>(Routine::Axpy, ctx, &|ctx| {
        for (n, x_is_row, y_is_row, alpha) in combinations!(LENGTHS, BOTH, BOTH, [general, T::zero()]) {
            let (x, y) = pair::<T>(n);
            let (source, mut sum) = (vector(&unless_unread(&x, alpha), x_is_row, ctx)?, vector(&y, y_is_row, ctx)?);
            tile::axpy(alpha, &source, &mut sum, ctx)?;
            assert_within::<T>(&elements(&sum, ctx)?, &combine(alpha, &x, one, &y), 2, &magnitude(alpha, &x, one, &y));

            let mut sum = vector::<T, B>(&y, y_is_row, ctx)?;
            tile::axpy_from(
                &Framed::new(&one_by_one(alpha.to_c64()), ctx)?,
                &vector(&x, x_is_row, ctx)?,
                &mut sum,
                ctx,
            )?;
            assert_within::<T>(&elements(&sum, ctx)?, &combine(alpha, &x, one, &y), 2, &magnitude(alpha, &x, one, &y));
        }
        Ok(())
    })
}

fn scal<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Scal, ctx, &|ctx| {
        for (n, is_row, alpha) in combinations!(LENGTHS, BOTH, [scalings::<T>()[0].0, T::zero()]) {
            let x = pair::<T>(n).0;
            let (mut by_value, mut by_tile) =
                (vector(&unless_unread(&x, alpha), is_row, ctx)?, vector::<T, B>(&x, is_row, ctx)?);
            tile::scal(alpha, &mut by_value, ctx)?;
            tile::scal_from(&Framed::new(&one_by_one(alpha.to_c64()), ctx)?, &mut by_tile, ctx)?;
            for scaled in [by_value, by_tile] {
                assert_within::<T>(&elements(&scaled, ctx)?, &x.scaled(alpha.to_c64()), 1, &x);
            }
        }
        Ok(())
    })
}

fn copy<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Copy, ctx, &|ctx| {
        for (n, x_is_row, y_is_row) in combinations!(LENGTHS, BOTH, BOTH) {
            let (x, mut y) = (pair::<T>(n).0, vector::<T, B>(&Dense::filled((n, 1), UNTOUCHED), y_is_row, ctx)?);
            tile::copy(&vector(&x, x_is_row, ctx)?, &mut y, ctx)?;
            assert_eq!(elements(&y, ctx)?, x);
        }
        Ok(())
    })
}

fn swap<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Swap, ctx, &|ctx| {
        for (n, x_is_row, y_is_row) in combinations!(LENGTHS, BOTH, BOTH) {
            let (x, y) = pair::<T>(n);
            let (mut first, mut second) = (vector::<T, B>(&x, x_is_row, ctx)?, vector(&y, y_is_row, ctx)?);
            tile::swap(&mut first, &mut second, ctx)?;
            assert_eq!((elements(&first, ctx)?, elements(&second, ctx)?), (y, x));
        }
        Ok(())
    })
}

fn rot<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let c = T::from_f64(0.625);
    on_each_provider::<T, B>(Routine::Rot, ctx, &|ctx| {
        for (n, x_is_row, y_is_row, s) in combinations!(LENGTHS, BOTH, BOTH, [scalings::<T>()[0].0, T::from_f64(0.75)])
        {
            let (x, y) = pair::<T>(n);
            let (mut first, mut second) = (vector(&x, x_is_row, ctx)?, vector(&y, y_is_row, ctx)?);
            tile::rot(&mut first, &mut second, c.re(), s, ctx)?;
            assert_within::<T>(&elements(&first, ctx)?, &combine(c, &x, s, &y), 2, &magnitude(c, &x, s, &y));
            assert_within::<T>(&elements(&second, ctx)?, &combine(c, &y, -s.conj(), &x), 2, &magnitude(c, &y, s, &x));
        }
        Ok(())
    })
}

fn dot_and_dotc<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (routine, op, known) in
        [(Routine::Dot, Op::Trans, c64::new(-39.0, 214.0)), (Routine::Dotc, Op::ConjTrans, c64::new(217.0, -18.0))]
    {
        on_each_provider::<T, B>(routine, ctx, &|ctx| {
            let dot = |x: &Framed<T, B>, y: &Framed<T, B>| {
                if op == Op::Trans { tile::dot(x, y, ctx) } else { tile::dotc(x, y, ctx) }
            };
            for (n, x_is_row, y_is_row) in combinations!(LENGTHS, BOTH, BOTH) {
                let (x, y) = pair::<T>(n);
                let (first, second, mut result) =
                    (vector(&x, x_is_row, ctx)?, vector(&y, y_is_row, ctx)?, blank((1, 1), ctx)?);
                if op == Op::Trans {
                    tile::dot_into(&first, &second, &mut result, ctx)?
                } else {
                    tile::dotc_into(&first, &second, &mut result, ctx)?
                }
                assert_eq!(result.values(ctx)?, one_by_one(dot(&first, &second)?.to_c64()));
                assert_within::<T>(&result.values(ctx)?, &(&x.op(op) * &y), n, &(&x.abs().op(op) * &y.abs()));
            }
            let from = |first: f64| {
                Framed::new(
                    &Dense::from_fn(3, 1, &|i, _| c64::new(first, first + 1.0) + c64::new(2.0, 2.0) * i as f64),
                    ctx,
                )
            };
            assert_eq!(dot(&from(1.0)?, &from(7.0)?)?.to_c64(), if T::IS_COMPLEX { known } else { 89.0.into() });
            Ok(())
        })?;
    }
    Ok(())
}

/// Powers of two at which the squares overflow and underflow, and 1.
pub fn extreme_scales<T: Scalar>() -> [f64; 3] {
    let exponent = (T::Real::MIN_POSITIVE.to_f64().log2() * 0.7).round();
    [1.0, exponent.exp2(), (-exponent).exp2()]
}

fn nrm2<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Nrm2, ctx, &|ctx| {
        for (n, is_row, scale) in combinations!(LENGTHS, BOTH, extreme_scales::<T>()) {
            let x = pair::<T>(n).0.scaled(scale);
            let (on_device, mut result, norm) =
                (vector::<T, B>(&x, is_row, ctx)?, blank::<T, B>((1, 1), ctx)?, one_by_one(x.norm().into()));
            tile::nrm2_into(&on_device, &mut result, ctx)?;
            assert_within::<T>(&result.values(ctx)?, &norm, n + 2, &norm);
            assert_eq!(result.values(ctx)?, one_by_one(tile::nrm2(&on_device, ctx)?.to_c64()));
        }
        let data = [1.0, 2.0, 3.0, 4.0, 5.0].map(T::from_f64);
        let backwards = Matrix::from_host(HostRef::strided(3, 1, &data, 2, (-1, 0))?, ctx)?;
        assert!((tile::nrm2(&backwards, ctx)?.to_f64() - 14f64.sqrt()).abs() < 8.0 * T::epsilon().to_f64());
        Ok(())
    })
}

fn size(value: &c64) -> f64 {
    value.re.abs() + value.im.abs()
}

fn asum<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Asum, ctx, &|ctx| {
        for (n, is_row) in combinations!(LENGTHS, BOTH) {
            let x = pair::<T>(n).0;
            let (on_device, mut result) = (vector::<T, B>(&x, is_row, ctx)?, blank::<T::Real, B>((1, 1), ctx)?);
            tile::asum_into(&on_device, &mut result, ctx)?;
            let sum = one_by_one(x.values().iter().map(size).sum::<f64>().into());
            assert_within::<T>(&result.values(ctx)?, &sum, 2 * n, &sum);
            assert_eq!(result.values(ctx)?, one_by_one(tile::asum(&on_device, ctx)?.to_c64()));
        }
        Ok(())
    })
}

fn iamax<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::Iamax, ctx, &|ctx| {
        for (n, is_row) in combinations!(LENGTHS, BOTH) {
            // A tie, which the first wins.
            let x = pair::<T>(n).0.map(&|i, _, value| {
                if i == n / 3 {
                    (-3.0).into()
                } else if i == n - 1 {
                    3.0.into()
                } else {
                    value
                }
            });
            assert_eq!(tile::iamax(&vector::<T, B>(&x, is_row, ctx)?, ctx)?, (n > 0).then_some(n / 3));
        }
        assert!(tile::iamax(&blank::<T, B>((5, 1), ctx)?, ctx)?.is_some_and(|place| place < 5));
        Ok(())
    })
}

/// One step of Gram-Schmidt, with no value on the host.
fn results_stay_on_the_device<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (x, y) = pair::<T>(40);
    let (mut q, mut v) = (x.upload::<T, B>(ctx)?, y.upload(ctx)?);
    let (mut scalar, mut factor) = (Matrix::<T, B>::zeros(1, 1, ctx)?, Matrix::identity(1, ctx)?);
    tile::nrm2_into(&q, &mut scalar, ctx)?;
    tile::divide(&scalar, &mut factor, ctx)?;
    tile::scal_from(&factor, &mut q, ctx)?;
    tile::dotc_into(&q, &v, &mut scalar, ctx)?;
    tile::scal(-T::one(), &mut scalar, ctx)?;
    tile::axpy_from(&scalar, &q, &mut v, ctx)?;
    let unit = x.scaled(1.0 / x.norm());
    assert_close::<T>(&Dense::of(&v, ctx)?, &(&y - &(&unit * &(&unit.op(Op::ConjTrans) * &y))), 1.0);
    Ok(())
}
