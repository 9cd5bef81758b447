//! Whole triangular and Hermitian matrices.

use tileblas::solvers::{Hermitian, Triangular, gram};

use super::*;
use crate::routines::{DIAGS, apply, triangle};

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: triangular, hermitian);
}

fn triangular<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (n, uplo, diag) in combinations!([0, 1, 31], UPLOS, DIAGS) {
        let (stored, full) = triangle::<T>(n, uplo, diag);
        let stored = Framed::<T, B>::new(&stored, ctx)?;
        let a = Triangular::new(&stored, uplo, diag)?;
        assert_solves::<T>(&full, &Dense::of(&a.inverse(ctx)?, ctx)?, &Dense::identity(n));
        for (side, op) in combinations!(SIDES, OPS) {
            let b = Dense::random::<T>(if side == Side::Left { (n, 4) } else { (4, n) }, 2);
            let product = a.multiply(side, op, &b.upload(ctx)?, ctx)?;
            assert_close::<T>(&Dense::of(&product, ctx)?, &apply(side, &full.op(op), &b), b.norm());
            assert_close::<T>(&Dense::of(&a.solve(side, op, &product, ctx)?, ctx)?, &b, b.norm());
        }
    }
    let stored = Framed::<T, B>::new(&Dense::diagonal(&[1.0, 0.0]), ctx)?;
    let (a, b) = (Triangular::new(&stored, Uplo::Upper, Diag::NonUnit)?, Matrix::zeros(2, 1, ctx)?);
    assert_eq!(
        a.solve(Side::Left, Op::NoTrans, &b, ctx).map(drop),
        Err(Error::Singular { routine: "solve", position: 1 })
    );
    assert_eq!(a.inverse(ctx).map(drop), Err(Error::Singular { routine: "inverse", position: 1 }));
    assert_eq!(refused(a.multiply(Side::Right, Op::NoTrans, &b, ctx)), ("multiply", "b"));
    assert_eq!(refused(Triangular::new(&b, Uplo::Upper, Diag::Unit)), ("triangular", "a"));
    Ok(())
}

fn hermitian<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let b = Dense::random::<T>((19, 19), 2);
    for (uplo, side) in combinations!(UPLOS, SIDES) {
        let full = Dense::random::<T>((19, 19), 1).hermitian(uplo);
        let stored = Framed::<T, B>::new(&full.keep(uplo, UNTOUCHED), ctx)?;
        let product = Hermitian::new(&stored, uplo)?.multiply(side, &b.upload(ctx)?, ctx)?;
        assert_close::<T>(&Dense::of(&product, ctx)?, &apply(side, &full, &b), full.norm() * b.norm());
    }
    for op in [Op::NoTrans, Op::ConjTrans] {
        let a = Dense::random::<T>((19, 6), 1);
        let product = Dense::of(&gram(op, &a.upload::<T, B>(ctx)?, ctx)?, ctx)?;
        assert_eq!(product, product.op(Op::ConjTrans));
        assert_close::<T>(&product, &(&a.op(op) * &a.op(op).op(Op::ConjTrans)), a.norm() * a.norm());
    }
    Ok(())
}
