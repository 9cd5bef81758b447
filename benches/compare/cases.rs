//! The problems that are timed.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use tileblas::prelude::*;
use tileblas::random;

use crate::case::{Case, Work};
use crate::peers::{Arg, Number, Peers, faer_view};

type Prepare<T, B> = fn(usize, &ExecutionContext<B>) -> Result<Case<T, B>>;

pub fn all<T: Number, B: Peers>() -> Vec<(&'static str, Prepare<T, B>)> {
    vec![
        ("cholesky", |n, ctx| cholesky(Uplo::Lower, n, ctx)),
        ("cholesky-upper", |n, ctx| cholesky(Uplo::Upper, n, ctx)),
        ("gemm", gemm),
    ]
}

fn product<T: Scalar, B: Backend>(
    a: &Matrix<T, B>,
    x: &Matrix<T, B>,
    ctx: &ExecutionContext<B>,
) -> Result<Matrix<T, B>> {
    let mut y = Matrix::zeros(a.rows(), x.cols(), ctx)?;
    tile::gemm(Op::NoTrans, Op::NoTrans, T::one(), a, x, T::zero(), &mut y, ctx)?;
    Ok(y)
}

/// `‖x − y‖₂ / ‖y‖₂`
fn distance<T: Scalar, B: Backend>(x: &Matrix<T, B>, y: &Matrix<T, B>, ctx: &ExecutionContext<B>) -> Result<f64> {
    let (x, y) = (x.to_col_major(ctx)?, y.to_col_major(ctx)?);
    let difference: f64 = x.iter().zip(&y).map(|(&x, &y)| (x - y).abs2().to_f64()).sum();
    Ok((difference / y.iter().map(|&y| y.abs2().to_f64()).sum::<f64>()).sqrt())
}

fn cholesky<T: Number, B: Peers>(uplo: Uplo, n: usize, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
    let original = random::positive_definite::<T, B>(n, 1, ctx)?;
    let mut a = Matrix::zeros(n, n, ctx)?;
    let mut peers = B::potrf(uplo, &mut a, ctx)?;
    let view = faer_view(&mut a);
    peers.extend(B::faer(|par| {
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<T>(n, par, Default::default()));
        move || {
            let lower = if uplo == Uplo::Lower { view.get() } else { view.get().transpose_mut() };
            cholesky_in_place(lower, Default::default(), par, MemStack::new(&mut scratch), Default::default()).unwrap();
        }
    }));
    Ok(Case {
        work: Work::multiply_adds::<T>((n as f64).powi(3) / 6.0),
        operands: vec![a],
        originals: vec![original],
        ours: Box::new(move |operands, ctx| solvers::cholesky(&mut operands[0], uplo, ctx).map(drop)),
        peers,
        check: Box::new(move |operands, originals, ctx| {
            let b = random::general(n, 1, 2, ctx)?;
            let x = solvers::Cholesky::from_parts(&operands[0], uplo)?.solve(&b, ctx)?;
            distance(&product(&originals[0], &x, ctx)?, &b, ctx)
        }),
    })
}

fn gemm<T: Number, B: Peers>(n: usize, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
    let mut operands = (1..4).map(|seed| random::general::<T, B>(n, n, seed, ctx)).collect::<Result<Vec<_>>>()?;
    let (plain, size, one, zero) = (Op::NoTrans, Arg::Int(n), T::from_f64(1.0), T::from_f64(0.0));
    let [a, b, c] = [0, 1, 2].map(|index| Arg::matrix(&operands[index]));
    let mut peers = B::blas::<T>(
        "gemm",
        &[Arg::Op(plain), Arg::Op(plain), size, size, size, Arg::Scalar(one), a, b, Arg::Scalar(zero), c],
    )?;
    let [a, b, c] = [0, 1, 2].map(|index| faer_view(&mut operands[index]));
    peers.extend(B::faer(|par| move || matmul(c.get(), faer::Accum::Replace, a.get(), b.get(), one, par)));
    Ok(Case {
        work: Work::multiply_adds::<T>((n as f64).powi(3)),
        operands,
        originals: Vec::new(),
        ours: Box::new(move |operands, ctx| {
            let [a, b, c] = &mut operands[..] else { unreachable!("three operands") };
            tile::gemm(plain, plain, one, a, b, zero, c, ctx)
        }),
        peers,
        check: Box::new(move |operands, _, ctx| {
            let x = random::general(n, 1, 4, ctx)?;
            distance(
                &product(&operands[2], &x, ctx)?,
                &product(&operands[0], &product(&operands[1], &x, ctx)?, ctx)?,
                ctx,
            )
        }),
    })
}
