//! Fork and join.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite:
        branches_follow_earlier_work_and_precede_later_work, joins_nest_past_the_cap, the_first_error_wins,
        branches_rejoin_after_a_panic, for_each_takes_many_items,
    );
    on_backend!(suite, Cuda: branches_may_share_a_matrix_through_a_lock, the_parent_takes_no_work_inside_a_join);
    on_backend!(suite, Rocm: branches_may_share_a_matrix_through_a_lock, the_parent_takes_no_work_inside_a_join);
    on_backend!(suite, Lazy: branches_may_share_a_matrix_through_a_lock, the_parent_takes_no_work_inside_a_join);
    on_backend!(suite, Lazy: disjoint_branches_do_not_wait_for_each_other, the_first_branch_outranks_the_second);
    on_backend!(suite, Cpu: host_branches_run_at_the_same_time, one_thread_means_the_calling_thread);
}

fn branches_follow_earlier_work_and_precede_later_work<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (mut ones, mut a) = (Matrix::zeros(64, 32, ctx)?, Matrix::zeros(64, 64, ctx)?);
    for round in 1..=3 {
        fill(1.0, &mut ones, ctx)?;
        let [mut left, mut right] = a.as_tile_mut().split_cols(32);
        let values =
            ctx.join(|ctx| add(&ones, &mut left, ctx).map(|()| 'l'), |ctx| add(&ones, &mut right, ctx).map(|()| 7))?;
        assert_eq!(values, ('l', 7));
        fill(f64::NAN, &mut ones, ctx)?;
        assert_filled(&a, round.into(), ctx);
    }
    Ok(())
}

fn joins_nest_past_the_cap<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    /// Adds up the columns into the first.
    fn sum<B: Backend>(a: TileMut<f64, B>, ctx: &ExecutionContext<B>) -> Result<()> {
        if a.cols() == 1 {
            return Ok(());
        }
        let half = a.cols() / 2;
        let [mut left, mut right] = a.split_cols(half);
        ctx.join(|ctx| sum(left.reborrow(), ctx), |ctx| sum(right.reborrow(), ctx))?;
        add(&right.col(0), &mut left.col(0), ctx)
    }
    let mut a = Matrix::from_fn(3, 200, |_, j| j as f64, ctx)?;
    sum(a.as_tile_mut(), ctx)?;
    assert_filled(&a.as_tile().col(0), 19900.0, ctx);
    Ok(())
}

fn the_first_error_wins<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let fail = |argument| Err::<(), _>(Error::invalid("test", argument, "planted"));
    assert_eq!(refused(ctx.join(|_| fail("first"), |_| fail("second"))).1, "first");
    let mut a = Matrix::zeros(8, 8, ctx)?;
    assert_eq!(refused(ctx.join(|ctx| fill(1.0, &mut a, ctx), |_| fail("second"))).1, "second");
    assert_filled(&a, 1.0, ctx);
    assert_eq!(refused(ctx.join(|ctx| fill(2.0, &mut a, ctx).and(fail("first")), |_| Ok(()))).1, "first");
    assert_filled(&a, 2.0, ctx);
    Ok(())
}

fn branches_rejoin_after_a_panic<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = Matrix::zeros(8, 8, ctx)?;
    let mut fill_and_panic = |value, ctx: &ExecutionContext<B>| -> Result<()> {
        fill(value, &mut a, ctx)?;
        std::panic::resume_unwind(Box::new("planted"))
    };
    assert!(panics(|| ctx.join(|_| Ok(()), |ctx| fill_and_panic(1.0, ctx))));
    assert!(panics(|| ctx.deferred(|ctx| ctx.join(|ctx| fill_and_panic(-2.0, ctx), |_| Ok(())))));
    assert_filled(&a, -2.0, ctx);
    assert_eq!(failure_position(tile::potrf(Uplo::Lower, &mut a, ctx)), 0, "the panic has ended the deferred scope");
    Ok(())
}

fn branches_may_share_a_matrix_through_a_lock<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (mut ones, mut sum) = (Matrix::zeros(300, 300, ctx)?, Matrix::zeros(300, 300, ctx)?);
    fill(1.0, &mut ones, ctx)?;
    let shared = Mutex::new((sum.as_tile_mut(), 0.0));
    ctx.for_each(0..12, |_, ctx| {
        let (sum, count) = &mut *shared.lock().unwrap();
        add(&ones, sum, ctx)?;
        *count += 1.0;
        assert_filled(&sum.as_view().col(299), *count, ctx);
        add(&ones, sum, ctx)?;
        *count += 1.0;
        Ok(())
    })?;
    assert_filled(&sum, 24.0, ctx);
    Ok(())
}

fn for_each_takes_many_items<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = Matrix::zeros(50, 50, ctx)?.tiled(1);
    ctx.for_each(a.iter_mut(), |(_, mut tile), ctx| fill(3.0, &mut tile, ctx))?;
    assert_filled(&a, 3.0, ctx);
    ctx.for_each([(); 0], |(), _| unreachable!("there is no item"))?;
    let from_five_on =
        |i, _: &_| if i < 5 { Ok(()) } else { Err(Error::NotPositiveDefinite { routine: "test", position: i }) };
    assert_eq!(failure_position(ctx.for_each(0..40, from_five_on)), 5);
    Ok(())
}

fn disjoint_branches_do_not_wait_for_each_other(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let mut a = Matrix::zeros(8, 8, ctx)?;
    let [[common, mut top], [_, mut bottom]] = a.as_tile_mut().split_at(4, 4);
    ctx.join(|ctx| add(&common, &mut top, ctx).and_then(|()| ctx.synchronize()), |ctx| add(&common, &mut bottom, ctx))?;
    assert_eq!(ctx.queue().backlog(), 2, "the second branch's sum and the join's wait are still to run");
    Ok(())
}

fn the_first_branch_outranks_the_second(ctx: &ExecutionContext<Lazy>) -> Result<()> {
    let priority = |ctx: &ExecutionContext<Lazy>| Ok(ctx.queue().priority());
    let ((a, b), (c, d)) = ctx.join(|ctx| ctx.join(priority, priority), |ctx| ctx.join(priority, priority))?;
    assert!(a > b && b > c && c > d, "{:?}", [a, b, c, d]);
    Ok(())
}

fn host_branches_run_at_the_same_time(_: &ExecutionContext<Cpu>) -> Result<()> {
    let (arrived, start) = (AtomicUsize::new(0), Instant::now());
    let meet = |_: &ExecutionContext<Cpu>| {
        arrived.fetch_add(1, Ordering::SeqCst);
        while arrived.load(Ordering::SeqCst) < 2 {
            assert!(start.elapsed() < Duration::from_secs(60), "the other branch never started");
            std::thread::yield_now();
        }
        Ok(std::thread::current().id())
    };
    let (first, second) = ExecutionContext::builder().threads(3).build()?.join(meet, meet)?;
    assert_ne!(first, second);
    Ok(())
}

fn one_thread_means_the_calling_thread(_: &ExecutionContext<Cpu>) -> Result<()> {
    let here = |_: &ExecutionContext<Cpu>| Ok(std::thread::current().id());
    let caller = std::thread::current().id();
    assert_eq!(ExecutionContext::builder().threads(1).build()?.join(here, here)?, (caller, caller));
    Ok(())
}

/// A thread-local gets the context past the `Send` bound, since queued branches run on the calling thread.
fn the_parent_takes_no_work_inside_a_join<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    thread_local!(static PARENT: RefCell<Option<Rc<dyn Any>>> = const { RefCell::new(None) });
    let parent = Rc::new(ExecutionContext::<B>::new()?);
    let mut a = Matrix::zeros(2, 2, &parent)?;
    PARENT.set(Some(parent.clone()));
    let smuggled = || PARENT.take().and_then(|parent| parent.downcast::<ExecutionContext<B>>().ok()).unwrap();
    assert_eq!(refused(parent.join(|_| fill(1.0, &mut a, &smuggled()), |_| Ok(()))), ("laset", "ctx"));
    fill(1.0, &mut a, &parent)
}
