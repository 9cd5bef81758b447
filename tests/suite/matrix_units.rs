//! The products on the matrix units for narrower types, and the mixed-precision solves that use them.

use tileblas::solvers::{Method, MixedSystem, Path};

use crate::prelude::*;
use crate::routines::combinations;

type Context = ExecutionContext<Cuda>;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Cuda: a_split_product_keeps_its_digits, a_split_product_has_every_mode, what_halves_cannot_hold_is_declined, only_a_rule_lowers_precision);
    suite.add_on::<Cuda>(&test_name!(rough_factors_give_way, f64), rough_factors_give_way::<f64, Cuda>);
    suite.add_on::<Cuda>(&test_name!(rough_factors_give_way, c64), rough_factors_give_way::<c64, Cuda>);
}

fn widened(a: &Matrix<f32, Cuda>, ctx: &Context) -> Result<Matrix<f64, Cuda>> {
    let mut wide = Matrix::zeros(a.rows(), a.cols(), ctx)?;
    tile::convert(Part::Full, a, &mut wide, ctx).map(|()| wide)
}

/// The product under `rules`, and whether the `split` provider made it.
fn product(
    rules: &str,
    a: &Matrix<f32, Cuda>,
    b: &Matrix<f32, Cuda>,
    ctx: &Context,
) -> Result<(Matrix<f32, Cuda>, bool)> {
    let (mut c, plain) = (Matrix::zeros(a.rows(), b.cols(), ctx)?, Op::NoTrans);
    tile::laset(Part::Full, f32::NAN, f32::NAN, &mut c, ctx)?;
    let (made, report) =
        ctx.explain(|ctx| ctx.with_ops(rules, |ctx| tile::gemm(plain, plain, 1.0, a, b, 0.0, &mut c, ctx)));
    made.map(|()| (c, report.ran(Routine::Gemm, "split")))
}

/// The root mean square of the errors, each relative to its entry of `|A|·|B|`.
fn error(c: &Matrix<f32, Cuda>, [a, b]: [&Matrix<f32, Cuda>; 2], ctx: &Context) -> Result<f64> {
    let moduli = |a: &Matrix<f32, Cuda>| {
        let values: Vec<_> = a.to_col_major(ctx)?.into_iter().map(|value| f64::from(value.abs())).collect();
        Matrix::from_col_major(a.rows(), a.cols(), &values, ctx)
    };
    let (mut difference, mut scale, plain) = (widened(c, ctx)?, widened(c, ctx)?, Op::NoTrans);
    tile::gemm(plain, plain, 1.0, &widened(a, ctx)?, &widened(b, ctx)?, -1.0, &mut difference, ctx)?;
    tile::gemm(plain, plain, 1.0, &moduli(a)?, &moduli(b)?, 0.0, &mut scale, ctx)?;
    tile::divide(&scale, &mut difference, ctx)?;
    Ok(tile::lange(Norm::Frobenius, &difference, ctx)? / ((c.rows() * c.cols()) as f64).sqrt())
}

fn a_split_product_keeps_its_digits(ctx: &Context) -> Result<()> {
    let (m, k) = (2048, 8192);
    let signed: fn(usize, f32) -> f32 = |_, value| value;
    let scaled = |line: usize, value| value * 10f32.powi(line as i32 % 31 - 15);
    for (name, entry) in [("signed", signed), ("positive", |_, value| value.abs()), ("scaled", scaled)] {
        let a = Matrix::from_fn(m, k, |i, j| entry(i, random::element(1, i, j)), ctx)?;
        let b = Matrix::from_fn(k, m, |i, j| entry(j, random::element(2, i, j)), ctx)?;
        // The products have the order `k`. The rest of the rows and of the columns repeat these.
        let (mut whole_a, mut whole_b) = (Matrix::zeros(k, k, ctx)?, Matrix::zeros(k, k, ctx)?);
        whole_a.as_tile_mut().row_chunks(m).try_for_each(|mut rows| tile::lacpy(Part::Full, &a, &mut rows, ctx))?;
        whole_b.as_tile_mut().col_chunks(m).try_for_each(|mut cols| tile::lacpy(Part::Full, &b, &mut cols, ctx))?;
        let [(ours, is_split), (native, _)] =
            [product("gemm:split", &whole_a, &whole_b, ctx)?, product("", &whole_a, &whole_b, ctx)?];
        let error = |c: Matrix<f32, Cuda>| error(&Matrix::from_tile(&c.as_tile().slice(..m, ..m), ctx)?, [&a, &b], ctx);
        let (ours, native) = (error(ours)?, error(native)?);
        println!("{name}: {ours:e} against {native:e}");
        assert!(is_split && ours <= 2.0 * native, "{name}: {ours:e} against {native:e}");
    }
    Ok(())
}

fn a_split_product_has_every_mode(ctx: &Context) -> Result<()> {
    let (m, n, k, ops) = (513, 530, 777, [Op::NoTrans, Op::Trans]);
    let close = |found: &Dense, expected: &Dense| {
        assert_within::<f32>(found, expected, 16, &Dense::filled(found.shape(), 30.0))
    };
    for (op_a, op_b) in combinations!(ops, ops) {
        let [a, b, c] = [(op_a.shape((m, k)), 1), (op_b.shape((k, n)), 2), ((m, n), 3)]
            .map(|(shape, seed)| Dense::random::<f32>(shape, seed));
        let (a, b) = (Framed::<f32, Cuda>::new(&a, ctx)?, Framed::<f32, Cuda>::new(&b, ctx)?);
        let results = |ctx: &Context| {
            let uplo = UPLOS[op_b as usize];
            let square = Dense::random::<f32>((m, m), 4).keep(uplo, UNTOUCHED);
            let (mut c, mut square) = (Framed::new(&c, ctx)?, Framed::new(&square, ctx)?);
            tile::gemm(op_a, op_b, -0.75, &a, &b, 2.0, &mut c, ctx)?;
            tile::syrk(uplo, op_a, 0.1, &a, -1.0, &mut square, ctx)?;
            Ok([c.values(ctx)?, square.values(ctx)?])
        };
        let (ours, report) = ctx.explain(|ctx| ctx.with_ops("default:split", results));
        assert!(report.ran(Routine::Gemm, "split") && report.ran(Routine::Syrk, "split"), "{report}");
        ours?.iter().zip(&results(ctx)?).for_each(|(ours, native)| close(ours, native));
    }
    Ok(())
}

fn what_halves_cannot_hold_is_declined(ctx: &Context) -> Result<()> {
    let (n, with) = (512, |special: f32| move |i: usize, j: usize| if (i, j) == (7, 9) { special } else { 1.0 });
    // Only the small entries of the one meet the large entries of the other.
    let crossed = |k: usize| if k.is_multiple_of(2) { 1e6 } else { 1.234_567e-6 };
    type Entry<'a> = &'a dyn Fn(usize, usize) -> f32;
    let cases: [(Entry, bool); 5] = [
        (&with(f32::NAN), false),
        (&with(f32::INFINITY), false),
        (&|_, k| crossed(k), false),
        (&|i, k| if i >= k { 2f32.powi(90) } else { 0.0 }, true),
        (&|_, _| 0.0, true),
    ];
    for (index, (entry, is_held)) in cases.into_iter().enumerate() {
        let b = Matrix::from_fn(n, n, |k, _| if index == 2 { crossed(k + 1) } else { f32::from_bits(3) }, ctx)?;
        let a = Matrix::from_fn(n, n, entry, ctx)?;
        let ((ours, is_split), (native, _)) = (product("gemm:split", &a, &b, ctx)?, product("", &a, &b, ctx)?);
        let [ours, native] =
            [ours, native].map(|c| Vec::from_iter(c.to_col_major(ctx).unwrap().into_iter().map(f32::to_bits)));
        assert!(is_split == is_held && ours == native, "case {index}");
    }
    Ok(())
}

fn only_a_rule_lowers_precision(ctx: &Context) -> Result<()> {
    let [a, b] = [random::general(512, 512, 1, ctx)?, random::general(512, 512, 2, ctx)?];
    let error = |rules| error(&product(rules, &a, &b, ctx)?.0, [&a, &b], ctx);
    assert!((1e-6..1e-4).contains(&error("gemm:tf32")?) && error("")? < 1e-7);
    let without = Context::builder().without_provider("cublas").build()?;
    assert!(matches!(product("", &a, &b, &without), Err(Error::Unavailable { .. })));
    let (wide, mut c) = (widened(&a, ctx)?, widened(&b, ctx)?);
    let (made, report) = ctx.explain(|ctx| {
        ctx.with_ops("gemm:tf32,gemm:split", |ctx| {
            tile::gemm(Op::NoTrans, Op::NoTrans, 1.0, &wide, &wide, 0.0, &mut c, ctx)
        })
    });
    assert!(report.ran(Routine::Gemm, "cublas"), "{report}");
    made
}

fn rough_factors_give_way<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (n, one, plain) = (8200, T::one(), Op::NoTrans);
    let q = solvers::qr(random::general::<T, B>(n, n, 1, ctx)?, ctx)?.thin_q(ctx)?;
    let b = random::general::<T, B>(n, 1, 2, ctx)?;
    let with_values = |value: &dyn Fn(usize) -> f64, method| {
        let (mut scaled, mut a) = (Matrix::from_tile(&q, ctx)?, Matrix::zeros(n, n, ctx)?);
        tile::scale_cols(&Matrix::from_fn(n, 1, |i, _| T::from_f64(value(i)), ctx)?, &mut scaled, ctx)?;
        tile::gemm(
            plain,
            if method == Method::Lu { plain } else { Op::ConjTrans },
            one,
            &scaled,
            &q,
            T::zero(),
            &mut a,
            ctx,
        )?;
        Result::<_>::Ok(a)
    };
    for (method, condition) in combinations!([Method::Cholesky, Method::Lu], [1e1, 1e2, 1e4, 1e6, 1e10f64]) {
        let a = with_values(&|i| condition.powf(-(i as f64) / n as f64), method)?;
        let error = |x: &Matrix<T, B>| {
            let mut residual = Matrix::from_tile(&b, ctx)?;
            tile::gemv(plain, -one, &a, x, one, &mut residual, ctx)?;
            Result::<_>::Ok(tile::nrm2(&residual, ctx)?.to_f64() / tile::nrm2(x, ctx)?.to_f64())
        };
        let refined = MixedSystem::new(&a, method, ctx)?.solve(&b, ctx)?;
        let (ours, full) = (error(&refined.x)?, error(&solvers::System::new(&a, method, ctx)?.solve(&b, ctx)?)?);
        let case = format!("{method:?} {condition:e}: {ours:e} against {full:e}, {refined:?}");
        assert!(ours <= 2.0 * full.max(f64::EPSILON), "{case}");
        assert!(refined.is_rough || condition > 1e1, "{case}");
        // In between, conjugate gradients may or may not rescue a rough factor.
        assert!((refined.path == Path::FullPrecision && !refined.is_rough) || condition < 1e10, "{case}");
    }
    for method in [Method::Cholesky, Method::Lu] {
        let singular = with_values(&|i| f64::from(i > 0), method)?;
        let full = solvers::System::new(&singular, method, ctx).err();
        assert_eq!(MixedSystem::new(&singular, method, ctx).err(), full);
    }
    Ok(())
}
