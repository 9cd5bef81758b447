//! Sparse matrices and their products, against dense ones.

use tileblas::DType;
use tileblas::dynamic::{AnyContext, AnySparse};
use tileblas::sparse::{self, HostSparse, IndexWidth, Locality, Mode, SparseMatrix};
use tileblas::tune::Tuner;

use super::*;
use crate::allocations::usage_of;

const MODES: [Mode; 4] = [Mode::Plain, Mode::Conjugate, Mode::Transpose, Mode::ConjTranspose];
const WIDTHS: [IndexWidth; 2] = [IndexWidth::I32, IndexWidth::I64];

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: products, vectors_in_any_layout);
    on_every_backend!(suite: known_answers, values_change_and_the_pattern_stays, bad_arguments_are_named);
    on_backend!(suite, Cpu: the_algorithm_follows_the_pattern, threads_do_not_change_the_bits, run_time_types, repeated_calls_allocate_nothing);
    on_backend!(suite, Cuda: the_algorithm_follows_the_pattern, repeated_calls_allocate_nothing);
}

/// Random values where `has` says so, and the same matrix with its zeros.
fn both<T: Scalar>(shape: (usize, usize), has: &dyn Fn(usize, usize) -> bool) -> Result<(HostSparse<T>, Dense)> {
    let dense = Dense::random::<T>(shape, 1).map(&|i, j, value| if has(i, j) { value } else { c64::ZERO });
    let places = (0..shape.1).flat_map(|j| (0..shape.0).map(move |i| (i, j))).filter(|&(i, j)| has(i, j));
    let triplets = Vec::from_iter(places.map(|(i, j)| (i, j, T::from_c64(dense[(i, j)]))));
    Ok((HostSparse::from_triplets(shape, &triplets)?, dense))
}

fn in_mode(mode: Mode, a: &Dense) -> Dense {
    let a = a.op(if mode.transposes() { Op::Trans } else { Op::NoTrans });
    a.map(&|_, _, value| if mode.conjugates() { value.conj() } else { value })
}

fn products<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let scattered = |i: usize, j: usize| i % 5 != 3 && random::element::<f64>(7, i, j) > 0.8;
    let mut matrices = Vec::new();
    let mut add = |(host, dense): (HostSparse<T>, Dense), blocks: &[usize]| {
        blocks.iter().try_for_each(|&block| host.in_blocks(block).map(|host| matrices.push((host, dense.clone()))))
    };
    add(both((60, 90), &scattered)?, &[1, 2, 3, 5, 6])?;
    add(both((64, 96), &|i, j| i.abs_diff(j) < 2)?, &[1, 4, 8, 32])?;
    // One row takes several of a GPU's chunks, one holds up its chunk, and the transpose has many chunks.
    add(both((24, 4800), &|i, j| i == 9 || (i == 3 && j % 7 == 0) || j == 2 * i)?, &[1, 3, 8])?;
    for shape in [(0, 4), (4, 0), (1, 1)] {
        add(both(shape, &|_, _| true)?, &[1])?;
    }
    add(both((4, 6), &|_, _| false)?, &[1, 2])?;
    let mut cases = Vec::new();
    for (index, (host, dense)) in matrices.iter().enumerate() {
        for (turn, mode) in (index..).zip(MODES) {
            let (a, (alpha, beta)) = (in_mode(mode, dense), weights::<T>()[(turn + index / 4) % 6]);
            let k = if dense.shape().1 > 1000 { [1, 5] } else { [[1, 0, 2, 4][turn % 4], [7, 17, 37][turn % 3]] };
            for (width, k) in WIDTHS.into_iter().cycle().skip(turn).zip(k) {
                let (x, y) = (Dense::random::<T>((a.shape().1, k), 2), Dense::random::<T>((a.shape().0, k), 3));
                let exact = (combine(alpha, &(&a * &x), beta, &y), magnitude(alpha, &(&a.abs() * &x.abs()), beta, &y));
                cases.push((
                    host,
                    mode,
                    width,
                    (alpha, beta),
                    unless_unread(&x, alpha),
                    unless_unread(&y, beta),
                    exact,
                ));
            }
        }
    }
    let run = |ctx: &ExecutionContext<B>| {
        for (host, mode, width, (alpha, beta), x, y, (expected, scale)) in &cases {
            let (a, stored_x) = (SparseMatrix::with_width(host, *width, ctx)?, Framed::<T, B>::new(x, ctx)?);
            let product = || {
                let mut y = Framed::new(y, ctx)?;
                sparse::spmm(*mode, *alpha, &a, &stored_x, *beta, &mut y, ctx).and_then(|()| y.values(ctx))
            };
            let found = product()?;
            assert_within::<T>(&found, expected, x.shape().0 + 3, scale);
            assert!(found == product()?, "{a:?} in {mode:?} does not repeat");
        }
        Ok(())
    };
    on_each_provider::<T, B>(Routine::Spmm, ctx, &run)?;
    for algorithm in B::algorithms() {
        let (result, report) = ctx.explain(|ctx| ctx.with_ops(&format!("spmm:{}", algorithm.name()), run));
        assert!(result.is_ok() && report.ran(Routine::Spmm, algorithm.name()), "{result:?}\n{report}");
    }
    Ok(())
}

fn weights<T: Scalar>() -> [(T, T); 6] {
    let (one, zero, any) = (T::one(), T::zero(), T::from_c64(c64::new(0.75, -0.5)));
    [(one, zero), (any, -any), (-one, one), (one, -one), (any, zero), (zero, any)]
}

fn vectors_in_any_layout<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (host, dense) = both::<T>((6, 9), &|i, j| (i + j) % 3 > 0)?;
    on_each_provider::<T, B>(Routine::Spmv, ctx, &|ctx| {
        for (mode, layout, (alpha, beta)) in combinations!(MODES, [Op::NoTrans, Op::Trans], weights::<T>()) {
            let a = in_mode(mode, &dense);
            let (x, y) = (Dense::random::<T>((a.shape().1, 1), 2), Dense::random::<T>((a.shape().0, 1), 3));
            let (given, mut found) =
                (Framed::<T, B>::new(&x.op(layout), ctx)?, Framed::new(&unless_unread(&y, beta).op(layout), ctx)?);
            sparse::spmv(mode, alpha, &SparseMatrix::new(&host, ctx)?, &given, beta, &mut found, ctx)?;
            let scale = magnitude(alpha, &(&a.abs() * &x.abs()), beta, &y);
            assert_within::<T>(&found.values(ctx)?.op(layout), &combine(alpha, &(&a * &x), beta, &y), 12, &scale);
        }
        Ok(())
    })
}

fn times_ones<T: Scalar, B: Backend>(mode: Mode, a: &SparseMatrix<T, B>, ctx: &ExecutionContext<B>) -> Result<Vec<T>> {
    let (ones, mut y) = (Matrix::from_fn(2, 1, |_, _| T::one(), ctx)?, Matrix::zeros(2, 1, ctx)?);
    sparse::spmv(mode, T::one(), a, &ones, T::zero(), &mut y, ctx).and_then(|()| y.to_col_major(ctx))
}

fn known_answers<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (i, [two, three, five]) = (c64::I, [2.0, 3.0, 5.0].map(c64::from));
    let a = HostSparse::from_triplets((2, 2), &[(0, 0, i), (0, 1, two), (1, 1, three)])?;
    for block in [1, 2] {
        let a = SparseMatrix::new(&a.in_blocks(block)?, ctx)?;
        for (mode, expected) in MODES.into_iter().zip([[two + i, three], [two - i, three], [i, five], [-i, five]]) {
            assert_eq!(times_ones(mode, &a, ctx)?, expected, "{mode:?}");
        }
    }
    let triplets = [(1, 1, 4.0), (1, 0, 7.0), (1, 1, 3.0), (0, 1, 5.0), (1, 1, 2.0), (1, 1, 1.0)];
    let a = SparseMatrix::from_triplets((2, 2), &triplets, ctx)?.to_host(ctx)?;
    assert_eq!(Vec::from_iter(a.triplets()), [(0, 1, 5.0), (1, 0, 7.0), (1, 1, 10.0)]);
    assert_eq!(HostSparse::from_csr((2, 2), &[0, 1, 4], &[1, 1, 0, 1], &[5.0, 4.0, 7.0, 6.0])?, a);
    assert_eq!(
        HostSparse::from_block_csr((2, 2), 2, &[0u8, 2], &[0, 0], &[0.0, 7.0, 5.0, 4.0, 0.0, 0.0, 0.0, 6.0])?,
        a.in_blocks(2)?
    );
    Ok(())
}

fn values_change_and_the_pattern_stays<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = SparseMatrix::from_triplets((2, 2), &[(0, 0, 1.0), (0, 1, 2.0), (1, 0, 3.0)], ctx)?;
    assert_eq!(times_ones(Mode::Transpose, &a, ctx)?, [4.0, 2.0]);
    a.set_values(&[10.0, 20.0, 30.0], ctx)?;
    assert_eq!(times_ones(Mode::Transpose, &a, ctx)?, [40.0, 20.0]);
    tile::scal(0.5, &mut a.values_mut(), ctx)?;
    let narrow = a.convert::<f32>(ctx)?;
    assert!(std::ptr::eq(narrow.pattern(), a.pattern()));
    assert_eq!(
        (times_ones(Mode::Transpose, &a, ctx)?, times_ones(Mode::Plain, &narrow, ctx)?),
        (vec![20.0, 10.0], vec![15.0, 15.0])
    );
    Ok(())
}

fn bad_arguments_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let csr = |starts: &[i64], columns: &[i64], values: &[f64]| {
        refused(HostSparse::from_csr((2, 3), starts, columns, values)).1
    };
    for starts in [&[0, 1][..], &[0, 2, 1], &[1, 1, 1], &[0, -1, 1], &[0, 9, 1]] {
        assert_eq!(csr(starts, &[0], &[1.0]), "starts");
    }
    assert_eq!([3, -1].map(|column| csr(&[0, 1, 1], &[column], &[1.0])), ["columns"; 2]);
    assert_eq!(csr(&[0, 1, 1], &[0], &[]), "values");
    assert_eq!(
        [(2, 0), (0, 3)].map(|(i, j)| refused(HostSparse::from_triplets((2, 3), &[(i, j, 1.0)])).1),
        ["triplets"; 2]
    );
    assert_eq!(refused(HostSparse::<f64>::from_triplets((usize::MAX, 1), &[])).1, "shape");
    let host = HostSparse::from_triplets((2, 3), &[(0, 0, c64::I)])?;
    assert_eq!([0, 2, 33].map(|block| refused(host.in_blocks(block)).1), ["block", "shape", "block"]);

    let (mut a, one, zeros) =
        (SparseMatrix::new(&host, ctx)?, c64::ONE, |rows, cols| Matrix::zeros(rows, cols, ctx).unwrap());
    assert_eq!(refused(sparse::spmm(Op::Trans, one, &a, &zeros(3, 2), one, &mut zeros(3, 2), ctx)), ("spmm", "x"));
    assert_eq!(refused(sparse::spmm(Op::NoTrans, one, &a, &zeros(3, 2), one, &mut zeros(2, 1), ctx)), ("spmm", "y"));
    assert_eq!(refused(sparse::spmv(Op::NoTrans, one, &a, &zeros(3, 2), one, &mut zeros(2, 1), ctx)), ("spmv", "x"));
    assert_eq!((refused(a.set_values(&[], ctx)).1, refused(a.convert::<f64>(ctx)).0), ("values", "convert"));
    Ok(())
}

fn the_algorithm_follows_the_pattern<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let n = 3000;
    for (locality, k, algorithm) in
        [(Locality::Local, 1, "vector"), (Locality::Local, 8, "entries"), (Locality::Scattered, 8, "columns")]
    {
        let a = SparseMatrix::new(&random::sparse::<f64>((n, n), 1, 9, locality, 1)?, ctx)?;
        let (x, mut y) = (random::general(n, k, 2, ctx)?, Matrix::zeros(n, k, ctx)?);
        let mut product = |ctx: &ExecutionContext<B>| {
            ctx.explain(|ctx| sparse::spmm(Op::NoTrans, 1.0, &a, &x, 0.0, &mut y, ctx).unwrap()).1
        };
        let report = product(ctx);
        assert!(
            a.pattern().locality() == locality && report.ran(Routine::Spmm, &format!("native/{algorithm}")),
            "{report}"
        );

        let (mut tuning, general) = (Tuner::for_calls(&report).run(|_| (), ctx)?, B::algorithms()[5]);
        assert_eq!(tuning.len(), 1);
        tuning.set_provider(&report.calls()[0].call, Some(general));
        let folder = tempfile::tempdir().unwrap();
        tileblas::tune::save(&tuning, folder.path().join("tuning.toml"), ctx)?;
        let report =
            product(&ExecutionContext::builder().tuning_file(Some(folder.path().join("tuning.toml"))).build()?);
        assert!(report.ran(Routine::Spmm, "native/columns/general"), "{report}");

        // Blocks are a class of their own, and a matrix can have its own rules.
        let mut blocks = SparseMatrix::new(&random::sparse::<f64>((n, n), 3, 3, locality, 1)?, ctx)?;
        for (rules, expected) in [("", algorithm), ("default:native/vector/general", "vector/general")] {
            blocks.set_ops(rules, ctx)?;
            let product = |ctx: &_| sparse::spmm(Op::NoTrans, 1.0, &blocks, &x, 0.0, &mut y, ctx).unwrap();
            let report = ctx.with_tuning(&tuning, |ctx| ctx.explain(product).1);
            assert!(report.ran(Routine::Spmm, &format!("native/{expected}")), "{report}");
        }
        assert_eq!(refused(blocks.set_ops("spmm:nobody", ctx)).1, "rules");
    }
    Ok(())
}

fn threads_do_not_change_the_bits(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let (n, host) = (20_001, random::sparse::<f64>((20_001, 20_001), 1, 6, Locality::Scattered, 1)?);
    let (x, mut expected) = (random::general::<f64, _>(n, 5, 2, ctx)?, vec![0.0; 5 * n]);
    host.triplets().for_each(|(i, j, value)| (0..5).for_each(|c| expected[i + c * n] += value * x[(j, c)]));
    for (threads, algorithm) in combinations!([1, 3], ["vector", "entries", "columns"]) {
        let ctx =
            &ExecutionContext::<Cpu>::builder().threads(threads).ops(format!("spmm:native/{algorithm}")).build()?;
        let mut y = Matrix::zeros(n, 5, ctx)?;
        sparse::spmm(Op::NoTrans, 1.0, &SparseMatrix::new(&host, ctx)?, &x, 0.0, &mut y, ctx)?;
        assert!(y.to_col_major(ctx)? == expected, "{algorithm} on {threads}");
    }
    Ok(())
}

fn run_time_types(_: &ExecutionContext<Cpu>) -> Result<()> {
    let (ctx, host) = (AnyContext::new("cpu")?, HostSparse::from_triplets((2, 2), &[(1, 0, 0.1)])?);
    let a = AnySparse::new(&host, "f32".parse()?, "i64".parse::<IndexWidth>()?, &ctx)?;
    let moved = a.convert(DType::C64, &ctx)?.transfer(&AnyContext::new("auto")?, &ctx)?;
    assert_eq!((moved.dtype(), moved.width(), moved.shape()), (DType::C64, IndexWidth::I64, (2, 2)));
    assert_eq!(times_ones(Mode::Plain, a.typed::<f32, Cpu>()?, ctx.typed()?)?, [0.0, 0.1]);
    assert_eq!((refused(a.typed::<f64, Cpu>()).0, refused("u8".parse::<IndexWidth>()).1), ("typed", "width"));
    Ok(())
}

fn repeated_calls_allocate_nothing<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let ctx = &ExecutionContext::<B>::builder().threads(1).build()?;
    let a = SparseMatrix::new(&random::sparse::<f64>((500, 500), 1, 5, Locality::Scattered, 1)?, ctx)?;
    let (x, mut y) = (random::general(500, 5, 2, ctx)?, Matrix::zeros(500, 5, ctx)?);
    let mut calls = || MODES.into_iter().try_for_each(|mode| sparse::spmm(mode, 1.0, &a, &x, 0.0, &mut y, ctx));
    calls().and_then(|()| calls())?;
    assert_eq!(usage_of(&mut calls)?.allocations, 0);
    Ok(())
}
