//! Seeded random shapes, flags and providers. A failure names its seed.

use super::eigen::{assert_eigen_decomposes, assert_svd_decomposes};
use super::qr::assert_qr_factor;
use super::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: products_agree_with_the_reference, a_solve_undoes_a_product, factorizations_rebuild_their_input);
}

struct Draw(fastrand::Rng);

impl Draw {
    fn one_of<V: Copy>(&mut self, values: &[V]) -> V {
        values[self.0.usize(..values.len())]
    }

    /// Small sizes are as likely as large ones.
    fn size(&mut self, most: usize) -> usize {
        (most as f64).powf(self.0.f64()) as usize
    }
}

/// Runs `property` for each seed, under a random provider, and for every other seed inside a fork.
fn for_seeds<B: Backend>(
    count: u64,
    ctx: &ExecutionContext<B>,
    property: &(dyn Fn(&mut Draw, &ExecutionContext<B>) -> Result<()> + Sync),
) -> Result<()> {
    (0..count).try_for_each(|seed| {
        let mut draw = Draw(fastrand::Rng::with_seed(seed));
        let rules = format!("default:{}", draw.one_of(B::providers()).name());
        let mut run = |ctx: &ExecutionContext<B>| ctx.with_ops(&rules, |ctx| property(&mut draw, ctx));
        let mut outcome = Ok(());
        let has_failed =
            panics(|| outcome = if seed % 2 == 0 { run(ctx) } else { ctx.join(&mut run, |_| Ok(())).map(drop) });
        assert!(!has_failed, "seed {seed}, {rules}");
        outcome
    })
}

fn products_agree_with_the_reference<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for_seeds(40, ctx, &|draw, ctx| {
        let ([m, n, k], op_a, op_b) =
            ([500, 300, 600].map(|most| draw.size(most)), draw.one_of(&OPS), draw.one_of(&OPS));
        let (alpha, beta) = draw.one_of(&scalings::<T>()[..3]);
        let (a, b, c) = (Dense::random::<T>((m, k), 1), Dense::random::<T>((k, n), 2), Dense::random::<T>((m, n), 3));
        let mut product = Framed::new(&c, ctx)?;
        tile::gemm(
            op_a,
            op_b,
            alpha,
            &Framed::new(&a.op(op_a), ctx)?,
            &Framed::new(&b.op(op_b), ctx)?,
            beta,
            &mut product,
            ctx,
        )?;
        assert_within::<T>(
            &product.values(ctx)?,
            &combine(alpha, &(&a * &b), beta, &c),
            k + 2,
            &magnitude(alpha, &(&a.abs() * &b.abs()), beta, &c),
        );

        let (uplo, op) = (draw.one_of(&UPLOS), draw.one_of(&[Op::NoTrans, Op::ConjTrans]));
        let mut square = blank::<T, B>((m, m), ctx)?;
        tile::herk(uplo, op, One::one(), &Framed::new(&a.op(op), ctx)?, Zero::zero(), &mut square, ctx)?;
        assert_within::<T>(
            &square.values(ctx)?,
            &(&a * &a.op(Op::ConjTrans)).keep(uplo, UNTOUCHED),
            k + 2,
            &(&a.abs() * &a.abs().op(Op::Trans)),
        );
        Ok(())
    })
}

fn a_solve_undoes_a_product<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for_seeds(40, ctx, &|draw, ctx| {
        let (side, uplo, op, diag) = (draw.one_of(&SIDES), draw.one_of(&UPLOS), draw.one_of(&OPS), draw.one_of(&DIAGS));
        let b = Dense::random::<T>((draw.size(400), draw.size(400)), 1);
        let (a, mut x) =
            (Framed::new(&triangle::<T>(side.order(b.shape()), uplo, diag).0, ctx)?, Framed::new(&b, ctx)?);
        tile::trmm(side, uplo, op, diag, T::from_f64(4.0), &a, &mut x, ctx)?;
        tile::trsm(side, uplo, op, diag, T::from_f64(0.25), &a, &mut x, ctx)?;
        assert_close::<T>(&x.values(ctx)?, &b, b.norm());
        Ok(())
    })
}

/// The columns are graded, and the rank is often deficient.
fn factorizations_rebuild_their_input<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for_seeds(24, ctx, &|draw, ctx| {
        let ([m, n, rank], grade) = ([100, 100, 300].map(|most| draw.size(most)), draw.one_of(&[1.0, 1e-3, 1e-8]));
        let a = (&Dense::random::<T>((m, rank), 1) * &Dense::random::<T>((rank, n), 2))
            .map(&|_, j, value| value * f64::powf(grade, j as f64 / n as f64))
            .rounded::<T>();
        assert_qr_factor::<T, B>(&a, ctx)?;
        assert_svd_decomposes::<T, B>(&a, ctx)?;
        assert_eigen_decomposes::<T, B>(&(&a * &a.op(Op::ConjTrans)).rounded::<T>(), draw.one_of(&UPLOS), ctx)?;

        let (mut factor, mut pivots) = (Framed::<T, B>::new(&a, ctx)?, Pivots::new(m, n, ctx)?);
        let result = tile::getrf(&mut factor, &mut pivots, ctx);
        assert!(matches!(result, Ok(()) | Err(Error::Singular { .. })), "{result:?}");
        assert_lu_factor::<T>(&factor.values(ctx)?, &pivots.to_indices(ctx)?, &a);
        Ok(())
    })
}
