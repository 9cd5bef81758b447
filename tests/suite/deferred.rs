//! Deferred failures look the same on every backend.

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite:
        work_goes_on_and_the_first_failure_is_returned, a_first_branch_counts_as_earlier, a_nested_scope_owns_its_failures,
        host_values_return_the_pending_failure, solvers_defer_too, other_errors_are_not_deferred, a_scope_may_be_long,
    );
    on_backend!(suite, Cpu: tasks_that_share_a_threads_context_keep_their_failures);
    on_backend!(suite, Lazy: nothing_runs_before_the_end_of_the_scope);
}

/// A factorization that fails at `position`.
fn fail_at<B: Backend>(position: usize, ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = Matrix::from_fn(position + 1, position + 1, |i, j| f64::from(i == j && i < position), ctx)?;
    tile::potrf(Uplo::Lower, &mut a, ctx)
}

fn succeed<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    tile::potrf(Uplo::Lower, &mut Matrix::<f64, B>::identity(3, ctx)?, ctx)
}

fn work_goes_on_and_the_first_failure_is_returned<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = Matrix::zeros(2, 2, ctx)?;
    let result = ctx.deferred(|ctx| {
        succeed(ctx)?;
        fail_at(5, ctx)?;
        fail_at(1, ctx)?;
        fill(1.0, &mut a, ctx)
    });
    assert_eq!(failure_position(result), 5);
    assert_filled(&a, 1.0, ctx);
    assert_eq!(ctx.deferred(|ctx| succeed(ctx).map(|()| 7))?, 7);
    assert_eq!(failure_position(fail_at(2, ctx)), 2);
    Ok(())
}

fn a_first_branch_counts_as_earlier<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    assert_eq!(failure_position(ctx.join(|ctx| fail_at(4, ctx), |ctx| fail_at(1, ctx))), 4);
    assert_eq!(failure_position(ctx.deferred(|ctx| ctx.join(|ctx| fail_at(4, ctx), |ctx| fail_at(1, ctx)))), 4);
    assert_eq!(failure_position(ctx.deferred(|ctx| ctx.join(succeed, |ctx| fail_at(1, ctx)).and(fail_at(0, ctx)))), 1);
    assert_eq!(failure_position(ctx.deferred(|ctx| fail_at(6, ctx).and(ctx.join(|ctx| fail_at(4, ctx), succeed)))), 6);
    let from_nine_on = |i, ctx: &_| if i < 9 { succeed(ctx) } else { fail_at(i, ctx) };
    assert_eq!(failure_position(ctx.deferred(|ctx| ctx.for_each(0..70, from_nine_on))), 9);
    let refuse = |_: &_| Err::<(), _>(Error::invalid("test", "first", "planted"));
    assert_eq!(refused(ctx.deferred(|ctx| ctx.join(refuse, |ctx| fail_at(1, ctx)))).1, "first");
    let handled = |ctx: &ExecutionContext<B>| Ok(ctx.join(refuse, |ctx| fail_at(1, ctx)).is_err());
    assert_eq!(failure_position(ctx.deferred(handled)), 1, "handling the first's error does not lose the second's");
    Ok(())
}

fn a_nested_scope_owns_its_failures<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let inner = |ctx: &ExecutionContext<B>| Ok(failure_position(ctx.deferred(|ctx| fail_at(2, ctx))));
    assert_eq!(ctx.deferred(|ctx| ctx.join(inner, inner))?, (2, 2));
    let result = ctx.deferred(|ctx| {
        fail_at(7, ctx)?;
        assert_eq!(ctx.deferred(succeed), Ok(()));
        assert_eq!(inner(ctx)?, 2);
        Ok(())
    });
    assert_eq!(failure_position(result), 7);
    Ok(())
}

fn host_values_return_the_pending_failure<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let a = Matrix::<f64, B>::identity(2, ctx)?;
    let read = |ctx: &ExecutionContext<B>| Ok(failure_position(a.to_col_major(ctx)));
    let result = ctx.deferred(|ctx| {
        succeed(ctx)?;
        assert_eq!(a.to_col_major(ctx)?, [1.0, 0.0, 0.0, 1.0]);
        fail_at(3, ctx)?;
        assert_eq!(ctx.join(read, read)?, (3, 3));
        assert_eq!((read(ctx)?, failure_position(ctx.synchronize())), (3, 3));
        Ok(())
    });
    assert_eq!(failure_position(result), 3, "the scope still reports it");
    Ok(())
}

fn solvers_defer_too<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for nb in [1, 3] {
        let result = ctx.deferred(|ctx| {
            let a = Dense::diagonal(&[1.0, 1.0, -1.0]).upload::<f64, B>(ctx)?;
            let factor = solvers::cholesky(a.tiled(nb), Uplo::Lower, ctx).expect("the failure is deferred");
            factor.solve(&Matrix::identity(3, ctx)?, ctx).expect("work goes on");
            assert_eq!(failure_position(factor.logdet(ctx)), 2);
            Ok(())
        });
        assert_eq!(failure_position(result), 2);
    }
    Ok(())
}

fn other_errors_are_not_deferred<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut wide = Matrix::<f64, B>::zeros(2, 3, ctx)?;
    assert_eq!(ctx.deferred(|ctx| Ok(refused(tile::potrf(Uplo::Lower, &mut wide, ctx))))?, ("potrf", "a"));
    assert_eq!(failure_position(ctx.deferred(|ctx| fail_at(1, ctx).and(tile::potrf(Uplo::Lower, &mut wide, ctx)))), 1);
    Ok(())
}

/// More statuses than one chunk of status memory holds.
fn a_scope_may_be_long<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut one = Matrix::<f64, B>::identity(1, ctx)?;
    let result = ctx.deferred(|ctx| {
        (0..4200).try_for_each(|_| tile::potrf(Uplo::Lower, &mut one, ctx))?;
        fail_at(2, ctx)
    });
    assert_eq!(failure_position(result), 2);
    Ok(())
}

fn nothing_runs_before_the_end_of_the_scope(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let mut a = Matrix::<f64, _>::identity(2, ctx)?;
    tile::potrf(Uplo::Lower, &mut a, ctx)?;
    assert_eq!(ctx.queue().backlog(), 0, "outside a scope, a factorization waits");
    ctx.deferred(|ctx| {
        (0..5).try_for_each(|_| tile::potrf(Uplo::Lower, &mut a, ctx))?;
        assert_eq!(ctx.queue().backlog(), 5);
        Ok(())
    })
}

fn tasks_that_share_a_threads_context_keep_their_failures(_: &ExecutionContext<Cpu>) -> Result<()> {
    use rayon::prelude::*;
    thread_local!(static CTX: ExecutionContext<Cpu> = ExecutionContext::new().unwrap());
    let task = |index: usize| {
        CTX.with(|ctx| match index % 4 {
            0 => tile::potrf(Uplo::Lower, &mut random::positive_definite::<f64, _>(400, 1, ctx)?, ctx),
            _ => {
                assert_eq!(failure_position(fail_at(index, ctx)), index);
                Ok(())
            }
        })
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(6)
        .build()
        .unwrap()
        .install(|| (0..96).into_par_iter().with_max_len(1).try_for_each(task))
}
