//! The batched routines and solvers, against those for one matrix.

use tileblas::solvers::batched;
use tileblas::{BatchMut, BatchPivots, BatchRef, BatchView, Buffer};

use super::*;
use crate::allocations::usage_of;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: products, triangular_solves, cholesky_factors, lu_factors, solvers_keep_failures_apart);
    on_every_backend!(suite: pointers_mean_what_batches_mean, bad_arguments_are_named);
    on_every_backend!(suite: a_long_batch_keeps_its_places);
    on_backend!(suite, Cuda: many_large_items);
    on_backend!(suite, Cpu: a_long_batch_in_the_users_memory, repeated_calls_allocate_nothing);
}

/// Items with gaps between their columns and between each other, which must stay as they are.
struct Spaced<T: Scalar, B: Backend> {
    storage: Matrix<T, B>,
    shape: (usize, usize),
}

impl<T: Scalar, B: Backend> Spaced<T, B> {
    fn new(items: &[Dense], (rows, cols): (usize, usize), ctx: &ExecutionContext<B>) -> Result<Self> {
        let entry = |place: usize, k: usize| match (place % (rows + 1), place / (rows + 1)) {
            (i, j) if i < rows => items[k][(i, j)],
            _ => UNTOUCHED,
        };
        Ok(Self { storage: Dense::from_fn((rows + 1) * cols, items.len(), &entry).upload(ctx)?, shape: (rows, cols) })
    }

    fn view(&self) -> BatchRef<'_, T, B> {
        BatchView::new(self.storage.as_tile(), self.shape, self.shape.0 + 1).unwrap()
    }

    fn view_mut(&mut self) -> BatchMut<'_, T, B> {
        BatchView::new(self.storage.as_tile_mut(), self.shape, self.shape.0 + 1).unwrap()
    }

    fn items(&self, ctx: &ExecutionContext<B>) -> Result<Vec<Dense>> {
        let (values, (rows, cols)) = (Dense::of(&self.storage, ctx)?, self.shape);
        let item = |k: usize| {
            assert!((0..cols).all(|j| values[(j * (rows + 1) + rows, k)].is_nan()), "a gap was written");
            Dense::from_fn(rows, cols, &|i, j| values[(j * (rows + 1) + i, k)])
        };
        Ok((0..values.shape().1).map(item).collect())
    }
}

fn randoms<T: Scalar>(count: usize, shape: (usize, usize), seed: u64) -> Vec<Dense> {
    (0..count as u64).map(|k| Dense::random::<T>(shape, 1000 * seed + k)).collect()
}

/// Orders, each with a number of items. A simulated device gets fewer.
fn sizes<B: Backend>() -> Vec<(usize, usize)> {
    let is_simulated = matches!(B::NAME, "lazy" | "rocm");
    let orders = (0..=40).filter(|n| !is_simulated || n % 8 < 2).map(|n| (n, if is_simulated { 7 } else { 19 }));
    let large = [(48, 9), (49, 7), (65, 5), (200, 2), (512, 1)].into_iter().filter(|_| !is_simulated);
    orders.chain([(5, 0), (5, 1), (3, 67)]).chain(large).collect()
}

fn products<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let shapes = [(0, 2, 2, 3), (2, 2, 0, 3), (1, 1, 1, 1), (4, 3, 5, 0), (4, 3, 5, 5), (26, 7, 9, 3)];
    on_each_provider::<T, B>(Routine::GemmBatched, ctx, &|ctx| {
        for (index, ((m, n, k, count), (alpha, beta), op_a, op_b)) in
            combinations!(shapes, scalings::<T>(), OPS, OPS).enumerate()
        {
            let (a_shape, b_shape, a_count) =
                (op_a.shape((m, k)), op_b.shape((k, n)), if index % 2 == 0 { count } else { 1 });
            let (a, b, c) =
                (randoms::<T>(a_count, a_shape, 1), randoms::<T>(count, b_shape, 2), randoms::<T>(count, (m, n), 3));
            let stored = |items: &[Dense], shape, weight| {
                Spaced::<T, B>::new(&Vec::from_iter(items.iter().map(|item| unless_unread(item, weight))), shape, ctx)
            };
            let (left, right, mut result) =
                (stored(&a, a_shape, alpha)?, stored(&b, b_shape, alpha)?, stored(&c, (m, n), beta)?);
            tile::gemm_batched(op_a, op_b, alpha, &left.view(), &right.view(), beta, &mut result.view_mut(), ctx)?;
            for (item, found) in result.items(ctx)?.iter().enumerate() {
                let (a, b, c) = (a[item % a_count].op(op_a), b[item].op(op_b), &c[item]);
                let scale = magnitude(alpha, &(&a.abs() * &b.abs()), beta, c);
                assert_within::<T>(found, &combine(alpha, &(&a * &b), beta, c), k + 3, &scale);
            }
        }
        Ok(())
    })
}

fn triangular_solves<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let flags: Vec<_> = combinations!(SIDES, UPLOS, OPS, DIAGS).collect();
    let cases =
        flags.iter().map(|&flags| ((6, 11), flags)).chain(sizes::<B>().into_iter().zip(flags.iter().copied().cycle()));
    on_each_provider::<T, B>(Routine::TrsmBatched, ctx, &|ctx| {
        for (index, ((n, count), (side, uplo, op, diag))) in cases.clone().enumerate() {
            let (alpha, a_count) =
                (scalings::<T>()[[0, 1, 0, 0, 0, 0, 3][index % 7]].0, if index % 5 == 0 { 1 } else { count });
            let tame = |a: Dense| {
                a.scaled(0.5f64.powi(n.max(1).ilog2() as i32)).with_diagonal(&|value| value + 3.0).rounded::<T>()
            };
            let a: Vec<_> = randoms::<T>(a_count, (n, n), 1).into_iter().map(tame).collect();
            let with_unit = |a: Dense, unit: c64| if diag == Diag::Unit { a.with_diagonal(&|_| unit) } else { a };
            let stored: Vec<_> = a.iter().map(|a| with_unit(a.keep(uplo, UNTOUCHED), UNTOUCHED)).collect();
            let shape = if side == Side::Left { (n, 1 + index % 3) } else { (1 + index % 3, n) };
            let b = randoms::<T>(count, shape, 2);
            let (stored, mut x) = (Spaced::<T, B>::new(&stored, (n, n), ctx)?, Spaced::<T, B>::new(&b, shape, ctx)?);
            tile::trsm_batched(side, uplo, op, diag, alpha, &stored.view(), &mut x.view_mut(), ctx)?;
            for (item, x) in x.items(ctx)?.iter().enumerate() {
                let a = with_unit(a[item % a_count].keep(uplo, c64::ZERO), c64::ONE).op(op);
                assert_within::<T>(
                    &apply(side, &a, x),
                    &b[item].scaled(alpha.to_c64()),
                    n + 4,
                    &apply(side, &a.abs(), &x.abs()),
                );
            }
        }
        Ok(())
    })
}

/// Hermitian with a dominant diagonal. Every third item has a fault.
fn definite_items<T: Scalar>(n: usize, count: usize) -> Vec<Dense> {
    let make = |(item, a): (usize, Dense)| {
        let mut a = a.hermitian(Uplo::Lower).with_diagonal(&|value| value + 2.0 * n as f64).rounded::<T>();
        if item % 3 == 1 && n > 0 {
            a[(item % n, item % n)] = [-1.0, f64::NAN, f64::INFINITY][item / 3 % 3].into();
        }
        a
    };
    randoms::<T>(count, (n, n), 1).into_iter().enumerate().map(make).collect()
}

fn cholesky_factors<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    on_each_provider::<T, B>(Routine::PotrfBatched, ctx, &|ctx| {
        for ((n, count), uplo) in combinations!(sizes::<B>(), UPLOS) {
            let a: Vec<_> = definite_items::<T>(n, count).iter().map(|a| a.keep(uplo, UNTOUCHED)).collect();
            let mut batch = Spaced::<T, B>::new(&a, (n, n), ctx)?;
            let failures = tile::potrf_batched(uplo, &mut batch.view_mut(), ctx)?;
            assert_eq!(failures.items().len(), if n == 0 { 0 } else { (count + 1) / 3 });
            for (item, found) in batch.items(ctx)?.iter().enumerate() {
                let mut single = a[item].upload::<T, B>(ctx)?;
                assert_eq!(
                    failures.of(item),
                    tile::potrf(uplo, &mut single, ctx).as_ref().err(),
                    "item {item} of order {n}"
                );
                if failures.of(item).is_none() {
                    assert_within::<T>(
                        found,
                        &Dense::of(&single, ctx)?,
                        n + 4,
                        &Dense::filled((n, n), (n as f64).sqrt()),
                    );
                }
            }
        }
        Ok(())
    })
}

/// Random, where every third item has a fault, or a subnormal column.
fn general_items<T: Scalar>(n: usize, count: usize) -> Vec<Dense> {
    let subnormal = T::Real::MIN_POSITIVE.to_f64() / 64.0;
    let make = |(item, a): (usize, Dense)| match (item % 3, item / 3 % 4) {
        (1, 0) => a.map(&|_, j, value| if j == item % n { c64::ZERO } else { value }),
        (1, 1) => a.map(&|i, j, value| if (i, j) == (n / 2, item % n) { f64::NAN.into() } else { value }),
        (1, 2) => a.map(&|i, j, value| if (i, j) == (0, n - 1) { f64::INFINITY.into() } else { value }),
        (1, 3) if n == 2 => Dense::real(&[[subnormal, 1.0], [2.0 * subnormal, 4.0]]),
        _ => a,
    };
    randoms::<T>(count, (n, n), 1).into_iter().enumerate().map(make).collect()
}

fn lu_factors<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let cases = |ctx: &ExecutionContext<B>| {
        for ((n, count), op) in sizes::<B>().into_iter().zip(OPS.into_iter().cycle()) {
            let (a, b) = (general_items::<T>(n, count), randoms::<T>(count, (n, 2), 2));
            let (mut batch, mut x) = (Spaced::<T, B>::new(&a, (n, n), ctx)?, Spaced::<T, B>::new(&b, (n, 2), ctx)?);
            let mut pivots = BatchPivots::new(n, count, ctx)?;
            let failures = tile::getrf_batched(&mut batch.view_mut(), &mut pivots, ctx)?;
            tile::getrs_batched(op, &batch.view(), &pivots, &mut x.view_mut(), ctx)?;
            let rows = pivots.view().indices().to_col_major(ctx)?;
            assert!(rows.iter().all(|&row| (1..=n as i32).contains(&row)));
            for (item, (found, x)) in batch.items(ctx)?.iter().zip(x.items(ctx)?).enumerate() {
                let single = tile::getrf(&mut a[item].upload::<T, B>(ctx)?, &mut Pivots::new(n, n, ctx)?, ctx);
                assert_eq!(failures.of(item), single.as_ref().err(), "item {item} of order {n}");
                if !matches!(single, Err(Error::NotFinite { .. })) {
                    let indices: Vec<_> = rows[item * n..][..n].iter().map(|&row| row as usize - 1).collect();
                    assert_lu_factor::<T>(found, &indices, &a[item]);
                }
                if item % 3 != 1 {
                    assert_close::<T>(&(&a[item].op(op) * &x), &b[item], a[item].norm() * x.norm());
                }
            }
        }
        Ok(())
    };
    on_each_provider::<T, B>(Routine::GetrfBatched, ctx, &cases)?;
    on_each_provider::<T, B>(Routine::GetrsBatched, ctx, &cases)
}

fn solvers_keep_failures_apart<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (n, count) = (7, 9);
    let b = Spaced::<T, B>::new(&randoms::<T>(count, (n, 2), 2), (n, 2), ctx)?;
    let check = |a: &[Dense], x: Batch<T, B>, inverse: Batch<T, B>, log_abs: Vec<f64>, signs: Vec<c64>| {
        for (item, (a, b)) in a.iter().zip(b.items(ctx)?).enumerate() {
            let (x, inverse) = (Dense::of(&x.item(item), ctx)?, Dense::of(&inverse.item(item), ctx)?);
            if item % 3 == 1 {
                assert!(!x.norm().is_finite() && !inverse.norm().is_finite() && !log_abs[item].is_finite());
                continue;
            }
            assert_close::<T>(&(a * &x), &b, a.norm() * x.norm());
            assert_close::<T>(&(a * &inverse), &Dense::identity(n), a.norm() * inverse.norm());
            let single = solvers::lu(a.upload::<T, B>(ctx)?, ctx)?.determinant(ctx)?.value().to_c64();
            let error = (signs[item] * log_abs[item].exp() / single - 1.0).norm();
            assert!(error < 10.0 * a.norm() * inverse.norm() * T::epsilon().to_f64(), "{error:e}");
        }
        Result::<_>::Ok(())
    };
    let copy = |a: &[Dense]| Batch::from_batch(&Spaced::<T, B>::new(a, (n, n), ctx)?.view(), ctx);

    let a = definite_items::<T>(n, count);
    let cause = Box::new(Error::NotPositiveDefinite { routine: "potrf", position: 1 });
    let refusal = batched::cholesky(&mut copy(&a)?, Uplo::Lower, ctx)?.all().unwrap_err();
    assert_eq!(refusal, Error::InBatch { failed: 3, item: 1, cause });
    let (factors, _) = batched::cholesky(copy(&a)?, Uplo::Upper, ctx)?.with_failures();
    let logdets = factors.logdets(ctx)?.into_iter().map(RealScalar::to_f64).collect();
    check(&a, factors.solve(&b.view(), ctx)?, factors.inverse(ctx)?, logdets, vec![c64::ONE; count])?;

    let a = general_items::<T>(n, count);
    let (factors, failures) = batched::lu(copy(&a)?, ctx)?.with_failures();
    assert_eq!(Vec::from_iter(failures.items().iter().map(|failure| failure.0)), [1, 4, 7]);
    let (log_abs, signs) =
        factors.determinants(ctx)?.iter().map(|found| (found.log_abs.to_f64(), found.sign.to_c64())).unzip();
    check(&a, factors.solve(&b.view(), ctx)?, factors.inverse(ctx)?, log_abs, signs)?;

    // One factor serves any number of right-hand sides.
    let x = batched::lu(copy(&a[..1])?, ctx)?.all()?.solve(&b.view(), ctx)?;
    let x = Dense::of(&x.item(count - 1), ctx)?;
    assert_close::<T>(&(&a[0] * &x), &b.items(ctx)?[count - 1], a[0].norm() * x.norm());
    Ok(())
}

fn pointers_mean_what_batches_mean<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (n, count, plain) = (4, 5, Op::NoTrans);
    let make = || Spaced::<c64, B>::new(&definite_items::<c64>(n, count), (n, n), ctx);
    let [mut a, mut b, mut c, mut d] = [make()?, make()?, make()?, make()?];
    let mut pivots = BatchPivots::new(n, count, ctx)?;
    let failures = tile::potrf_batched(Uplo::Upper, &mut a.view_mut(), ctx)?;
    tile::gemm_batched(plain, Op::Trans, c64::I, &a.view().serving(0..1), &a.view(), c64::ONE, &mut b.view_mut(), ctx)?;
    tile::trsm_batched(Side::Right, Uplo::Upper, plain, Diag::NonUnit, c64::I, &a.view(), &mut b.view_mut(), ctx)?;
    _ = tile::getrf_batched(&mut b.view_mut(), &mut pivots, ctx)?;
    tile::getrs_batched(Op::Trans, &b.view(), &pivots, &mut a.view_mut(), ctx)?;

    let (mut rows, mut statuses) =
        (Buffer::<i32, B>::zeros(n * count, 1, ctx)?, Buffer::<i32, B>::zeros(count, 1, ctx)?);
    let (ld, stride) = (c.view().ld(), c.view().stride());
    let (x, y) = (c.storage.as_tile_mut().as_mut_ptr(), d.storage.as_tile_mut().as_mut_ptr());
    let (ipiv, info) = (rows.view_mut().as_mut_ptr(), statuses.view_mut().as_mut_ptr());
    // SAFETY: these describe the two batches, and room for the pivots and the statuses, which meet only this context.
    unsafe {
        lowlevel::potrf_batched(Uplo::Upper, n, x, ld, stride, info, count, ctx)?;
        assert_eq!((statuses.view().to_col_major(ctx)?, failures.items().len()), (vec![0, 2, 0, 0, 1], 2));
        let (read_x, read_y, i) = (x.cast_const(), y.cast_const(), c64::I);
        lowlevel::gemm_batched(
            plain,
            Op::Trans,
            n,
            n,
            n,
            i,
            read_x,
            ld,
            0,
            read_x,
            ld,
            stride,
            c64::ONE,
            y,
            ld,
            stride,
            count,
            ctx,
        )?;
        lowlevel::trsm_batched(
            Side::Right,
            Uplo::Upper,
            plain,
            Diag::NonUnit,
            n,
            n,
            i,
            read_x,
            ld,
            stride,
            y,
            ld,
            stride,
            count,
            ctx,
        )?;
        lowlevel::getrs_batched(plain, n, n, read_y, ld, 0, ipiv.cast_const(), x, ld, stride, 0, ctx)?;
        lowlevel::getrf_batched(n, y, ld, stride, ipiv, info, count, ctx)?;
        lowlevel::getrs_batched(Op::Trans, n, n, read_y, ld, stride, ipiv.cast_const(), x, ld, stride, count, ctx)?;
        assert_eq!(
            refused(lowlevel::potrf_batched(Uplo::Upper, n, x, ld, 0, info, count, ctx)),
            ("potrf_batched", "stride_a")
        );
        assert_eq!(
            refused(lowlevel::potrf_batched(Uplo::Upper, n, x, 3, stride, info, count, ctx)),
            ("potrf_batched", "lda")
        );
    }
    for item in [0, 2, 3] {
        assert_eq!(a.items(ctx)?[item], c.items(ctx)?[item]);
    }
    Ok(())
}

fn bad_arguments_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (zeros, plain) = (|count, shape| Batch::<f64, B>::zeros(count, shape, ctx).unwrap(), Op::NoTrans);
    let gemm = |a, b, mut c| refused(tile::gemm_batched(plain, plain, 1.0, &a, &b, 0.0, &mut c, ctx)).1;
    assert_eq!(gemm(zeros(2, (2, 3)), zeros(3, (3, 2)), zeros(3, (2, 2))), "a");
    assert_eq!(gemm(zeros(3, (2, 3)), zeros(3, (2, 2)), zeros(3, (2, 2))), "b");
    assert_eq!(gemm(zeros(3, (2, 3)), zeros(3, (3, 2)), zeros(3, (2, 3))), "c");
    assert_eq!(refused(batched::cholesky(zeros(3, (2, 3)), Uplo::Lower, ctx)), ("potrf_batched", "a"));
    let mut pivots = BatchPivots::new(3, 2, ctx)?;
    assert_eq!(refused(tile::getrf_batched(&mut zeros(2, (2, 2)), &mut pivots, ctx)), ("getrf_batched", "pivots"));
    assert_eq!(refused(tile::getrs_batched(plain, &zeros(2, (2, 2)), &pivots, &mut zeros(2, (2, 1)), ctx)).1, "pivots");
    assert_eq!(refused(BatchView::new(zeros(1, (2, 2)).as_tile(), (2, 2), 3)), ("batch", "storage"));
    assert_eq!(refused(Batch::<f64, B>::zeros(1, (usize::MAX, 2), ctx)), ("batch", "shape"));
    Ok(())
}

fn a_long_batch_in_the_users_memory(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let (count, planted) = (70_001, [0, 4095, 4096, 65_536, 70_000]);
    let item =
        |k: usize| [4.0, 2.0, -7.0, -7.0, if planted.contains(&k) { 1.0 } else { 1.0 + (k * k) as f64 }, -7.0, -7.0];
    let mut data: Vec<f64> = (0..count).flat_map(item).collect();
    assert!(BatchMut::from_mut_slice(&mut data, (2, 2), 3, 7, count + 1).is_err());
    assert!(BatchMut::from_mut_slice(&mut data, (2, 2), 3, 4, count).is_err());
    let failures =
        tile::potrf_batched(Uplo::Lower, &mut BatchMut::from_mut_slice(&mut data, (2, 2), 3, 7, count)?, ctx)?;
    assert_eq!(failures.items(), planted.map(|k| (k, Error::NotPositiveDefinite { routine: "potrf", position: 1 })));
    for (k, factor) in data.chunks(7).enumerate().filter(|(k, _)| !planted.contains(k)) {
        assert_eq!(factor, [2.0, 1.0, -7.0, -7.0, k as f64, -7.0, -7.0]);
    }
    Ok(())
}

fn a_long_batch_keeps_its_places<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (count, planted) =
        if B::NAME == "lazy" { (301, [0, 255, 256, 300]) } else { (65_601, [0, 65_534, 65_535, 65_600]) };
    let a = Batch::from_fn(count, (2, 2), |k, i, j| if i == j || planted.contains(&k) { 0.0 } else { k as f64 }, ctx)?;
    let (factors, failures) = batched::lu(a, ctx)?.with_failures();
    assert_eq!(failures.items(), planted.map(|k| (k, Error::Singular { routine: "getrf", position: 0 })));
    let x =
        factors.solve(&Batch::from_fn(count, (2, 1), |k, i, _| (k * (1 + i)) as f64, ctx)?, ctx)?.to_col_major(ctx)?;
    assert!(
        x.chunks(2).enumerate().all(|(k, x)| planted.contains(&k) || (x[0] - 2.0).abs() + (x[1] - 1.0).abs() < 1e-15)
    );
    Ok(())
}

fn repeated_calls_allocate_nothing(_: &ExecutionContext<Cpu>) -> Result<()> {
    let (ctx, plain) = (&ExecutionContext::<Cpu>::builder().threads(1).build()?, Op::NoTrans);
    for n in [5, 50] {
        let (mut a, mut b, mut pivots) =
            (Batch::identities(9, n, ctx)?, Batch::identities(9, n, ctx)?, BatchPivots::new(n, 9, ctx)?);
        let mut calls = || {
            tile::potrf_batched(Uplo::Lower, &mut a, ctx)?.check()?;
            tile::getrf_batched(&mut a, &mut pivots, ctx)?.check()?;
            tile::getrs_batched(plain, &a, &pivots, &mut b, ctx)?;
            tile::gemm_batched(plain, plain, 1.0, &a, &a, 0.0, &mut b, ctx)
        };
        calls().and_then(|()| calls())?;
        assert_eq!(usage_of(&mut calls)?.allocations, 0);
    }
    Ok(())
}

/// These take the kernels for a full GPU, and the LU kernel with the most threads.
fn many_large_items(ctx: &ExecutionContext<Cuda>) -> Result<()> {
    for (n, count) in [(70, 300), (530, 16)] {
        let definite = Dense::positive_definite::<f64>(n, 1);
        let general = Dense::random::<f64>((n, n), 1);
        let repeated = |a: &Dense| Batch::from_fn(count, a.shape(), |k, i, j| a[(i, j)].re * (k + 1) as f64, ctx);
        let b = Dense::random::<f64>((n, 9), 2);
        let by_cholesky =
            batched::cholesky(repeated(&definite)?, Uplo::Lower, ctx)?.all()?.solve(&repeated(&b)?, ctx)?;
        let by_lu = batched::lu(repeated(&general)?, ctx)?.all()?.solve(&repeated(&b)?, ctx)?;
        for ((a, x), item) in [(&definite, &by_cholesky), (&general, &by_lu)]
            .into_iter()
            .flat_map(|pair| [0, count / 2, count - 1].map(|item| (pair, item)))
        {
            let x = Dense::of(&x.item(item), ctx)?;
            assert_close::<f64>(&(a * &x), &b, a.norm() * x.norm());
        }
    }
    Ok(())
}
