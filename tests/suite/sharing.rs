//! Matrices that meet several contexts and threads, and frees under queued work.

use std::sync::Arc;

use tileblas::solvers::Cholesky;

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite:
        contexts_take_turns_on_a_matrix, threads_write_halves_of_a_matrix, an_input_may_be_dropped_under_queued_work,
        a_free_waits_for_every_context, a_forgotten_context_loses_no_work, eight_threads_solve_from_one_factor,
        workspace_may_meet_another_context,
    );
    on_backend!(suite, Lazy: another_devices_matrix_is_refused, memory_is_freed_in_the_end, readers_do_not_wait_for_each_other);
    on_backend!(suite, Cpu: two_hundred_threads_get_the_serial_answer);
}

const _: fn() = || {
    fn is_send<T: Send>() {}
    fn is_shared<T: Send + Sync + 'static>() {}
    fn on<B: Backend>() {
        is_send::<ExecutionContext<B>>();
        is_shared::<Matrix<f64, B>>();
        is_shared::<Cholesky<c32, B>>();
    }
    on::<Rocm>();
};

/// An order at which a product keeps a real GPU busy while the host runs ahead.
fn slow_order<B: Backend>() -> usize {
    if B::NAME == "cuda" { 2048 } else { 16 }
}

/// Queues `a·a` for a matrix of ones.
fn square<B: Backend>(a: &Matrix<f64, B>, ctx: &ExecutionContext<B>) -> Result<Matrix<f64, B>> {
    let mut product = Matrix::zeros(a.rows(), a.rows(), ctx)?;
    (0..4).try_for_each(|_| tile::gemm(Op::NoTrans, Op::NoTrans, 0.25, a, a, 1.0, &mut product, ctx))?;
    Ok(product)
}

fn filled<B: Backend>(value: f64, ctx: &ExecutionContext<B>) -> Result<Matrix<f64, B>> {
    let mut a = Matrix::zeros(slow_order::<B>(), slow_order::<B>(), ctx)?;
    fill(value, &mut a, ctx).map(|()| a)
}

fn contexts_take_turns_on_a_matrix<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (other, n) = (&ExecutionContext::new()?, slow_order::<B>() as f64);
    let mut a = filled(1.0, ctx)?;
    for value in [1.0, 2.0, 3.0] {
        // A read after another's write, and then a write after another's read.
        let product = square(&a, other)?;
        fill(value + 1.0, &mut a, ctx)?;
        assert_filled(&a, value + 1.0, ctx);
        assert_filled(&product, value * value * n, ctx);
    }
    // Work in a branch is waited for too.
    ctx.join(
        |ctx| fill(9.0, &mut a, ctx).map(|()| assert_filled(&a, 9.0, &ExecutionContext::new().unwrap())),
        |_| Ok(()),
    )
    .map(drop)
}

fn threads_write_halves_of_a_matrix<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (ones, mut a) = (filled(1.0, ctx)?, filled(0.0, ctx)?);
    let half = a.cols() / 2;
    let ones = ones.as_tile().slice(.., ..half);
    let contexts = std::thread::scope(|scope| {
        let work = |mut part: TileMut<f64, B>| {
            let ctx = ExecutionContext::new()?;
            (0..50).try_for_each(|_| add(&ones, &mut part, &ctx)).map(|()| ctx)
        };
        a.as_tile_mut()
            .split_cols(half)
            .map(|part| scope.spawn(move || work(part)))
            .map(|thread| thread.join().unwrap())
    });
    assert_filled(&a, 50.0, contexts[0].as_ref().map_err(Error::clone)?);
    Ok(())
}

fn an_input_may_be_dropped_under_queued_work<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let product = square(&filled(1.0, ctx)?, ctx)?;
    let (in_a_branch, _) = ctx.join(|ctx| square(&filled(1.0, ctx)?, ctx), |ctx| filled(f64::NAN, ctx))?;
    let _reusing_the_memory = filled(f64::NAN, ctx)?;
    assert_filled(&product, slow_order::<B>() as f64, ctx);
    assert_filled(&in_a_branch, slow_order::<B>() as f64, ctx);
    Ok(())
}

fn a_free_waits_for_every_context<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let readers = [ExecutionContext::new()?, ExecutionContext::new()?];
    let a = filled(1.0, ctx)?;
    let products = [square(&a, &readers[0])?, square(&a, &readers[1])?];
    drop(a);
    let _reusing_the_memory = filled(f64::NAN, ctx)?;
    ctx.synchronize()?;
    products.iter().zip(&readers).for_each(|(product, ctx)| assert_filled(product, slow_order::<B>() as f64, ctx));
    Ok(())
}

fn a_forgotten_context_loses_no_work<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let forgotten = ExecutionContext::new()?;
    let product = square(&filled(1.0, &forgotten)?, &forgotten)?;
    std::mem::forget(forgotten);
    assert_filled(&product, slow_order::<B>() as f64, ctx);
    Ok(())
}

fn eight_threads_solve_from_one_factor<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let n = 150;
    let a = Dense::positive_definite::<f64>(n, 1);
    let first = ExecutionContext::<B>::new()?;
    let factor = Arc::new(solvers::cholesky(a.upload::<f64, B>(&first)?.tiled(40), Uplo::Lower, &first)?);
    drop(first);

    let threads: Vec<_> = (0..8)
        .map(|seed| {
            let factor = factor.clone();
            std::thread::spawn(move || {
                let (ctx, b) = (ExecutionContext::<B>::new()?, Dense::random::<f64>((n, 3), seed));
                Dense::of(&factor.solve(&b.upload(&ctx)?, &ctx)?, &ctx).map(|x| (b, x))
            })
        })
        .collect();
    drop(factor);
    for thread in threads {
        let (b, x) = thread.join().unwrap()?;
        assert!((&(&a * &x) - &b).norm() < 1e-15 * a.norm() * x.norm());
    }
    Ok(())
}

fn workspace_may_meet_another_context<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let other = ExecutionContext::new()?;
    let mut copy = Matrix::zeros(8, 8, &other)?;
    ctx.workspace(8, 8, |mut scratch| fill(1.0, &mut scratch, ctx).and(add(&scratch, &mut copy, &other)))?;
    ctx.workspace(8, 8, |mut scratch| fill(f64::NAN, &mut scratch, ctx))?;
    ctx.release_workspace();
    ctx.synchronize()?;
    assert_filled(&copy, 1.0, &other);
    Ok(())
}

fn another_devices_matrix_is_refused(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let elsewhere = filled(1.0, &ExecutionContext::builder().device(1).build()?)?;
    assert_eq!(refused(add(&elsewhere, &mut filled(0.0, ctx)?, ctx)), ("geadd", "a"));
    assert_eq!(refused(elsewhere.to_row_major(ctx)), ("download", "source"));
    Ok(())
}

fn memory_is_freed_in_the_end(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let (queued, orphan) = (filled(1.0, ctx)?, filled::<Lazy>(1.0, &ExecutionContext::new()?)?);
    let addresses = [&queued, &orphan].map(|matrix| matrix.as_tile().as_ptr().address());
    drop((queued, orphan));
    assert_eq!(addresses.map(Lazy::is_allocated), [true, false]);
    ctx.synchronize()?;
    assert_eq!(addresses.map(Lazy::is_allocated), [false, false]);
    Ok(())
}

fn readers_do_not_wait_for_each_other(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let (a, other) = (filled(1.0, ctx)?, ExecutionContext::new()?);
    assert_filled(&a, 1.0, &other);
    let _product = square(&a, ctx)?;
    let backlog = ctx.queue().backlog();
    assert_filled(&a, 1.0, &other);
    assert!(backlog > 0 && ctx.queue().backlog() == backlog);
    Ok(())
}

fn two_hundred_threads_get_the_serial_answer(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let run = |ctx: &ExecutionContext<Cpu>| {
        let mut a = random::positive_definite::<f64, _>(230, 1, ctx)?;
        ctx.with_ops("default:openblas", |ctx| solvers::cholesky(&mut a, Uplo::Lower, ctx).map(drop))?;
        ctx.with_ops("default:openblas", |ctx| tile::getrf(&mut a, &mut Pivots::new(230, 230, ctx)?, ctx))?;
        a.to_col_major(ctx)
    };
    let serial = run(ctx)?;
    let spawn =
        |_| std::thread::Builder::new().stack_size(2 << 20).spawn(move || run(&ExecutionContext::new()?)).unwrap();
    for thread in (0..200).map(spawn).collect::<Vec<_>>() {
        assert!(thread.join().unwrap()? == serial);
    }
    Ok(())
}

/// A request that the device could hold, were it empty.
pub fn a_full_device_is_an_error<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (memory, one) = (B::devices()?[0].memory.expect("a GPU knows it") as usize, Matrix::identity(1, ctx)?);
    assert!(matches!(tileblas::Buffer::<u8, _>::zeros(memory, 1, ctx), Err(Error::OutOfMemory { .. })));
    assert_filled(&Matrix::from_tile(&one, ctx)?, 1.0, ctx);
    Ok(())
}
