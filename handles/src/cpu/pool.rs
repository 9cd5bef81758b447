//! The rayon pool of a CPU context.
//!
//! Rayon puts a thread to sleep after some 20 µs without work, and waking it can take longer than a step of a
//! factorization. So while a call is under way, threads that run out of work keep looking for a while.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::seats::Seats;
use crate::memory::lock;
use crate::{Error, Job, Result};

const MAX_THREADS: usize = 4096;

/// How long a thread looks for work in vain before it is left to sleep.
const PATIENCE: Duration = Duration::from_micros(500);

thread_local! {
    /// Whether this thread has a job of ours further up its stack.
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
}

/// The threads that a CPU context works on.
#[derive(Clone, Debug)]
pub struct CpuQueue {
    /// `None` stands for the pool that the caller is in, which is rayon's global one by default.
    pool: Option<Arc<ThreadPool>>,
    threads: usize,
}

impl CpuQueue {
    pub(super) fn new(threads: Option<usize>) -> Result<Self> {
        match threads {
            None => Ok(Self { pool: None, threads: rayon::current_num_threads() }),
            Some(1) => Ok(Self { pool: None, threads: 1 }),
            Some(threads @ 2..=MAX_THREADS) => Ok(Self { pool: Some(shared_pool(threads)?), threads }),
            Some(threads) => {
                Err(Error::invalid("context", "threads", format!("{threads} is not in 1..={MAX_THREADS}")))
            }
        }
    }

    /// The number of threads that work may be spread over.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether the calling thread belongs to the pool, so that a fork costs nanoseconds and not a wake-up.
    pub fn is_on_pool(&self) -> bool {
        self.pool.as_ref().map_or_else(rayon::current_thread_index, |pool| pool.current_thread_index()).is_some()
    }

    pub(super) fn enter(&self, job: Job<'_>) {
        if self.threads == 1 || self.is_on_pool() {
            return job();
        }
        let call = Arc::new((AtomicBool::new(false), Seats::new()));
        let shared = call.clone();
        let stay_awake = move |_: rayon::BroadcastContext<'_>| {
            let (is_done, seats) = &*shared;
            // A busy thread that picks this up must get back to its own job, for which the call may be waiting.
            if !IS_BUSY.get() && !is_done.load(Ordering::Relaxed) {
                seats.sit_down();
                as_busy(|| help_until(is_done));
            }
        };
        // The others are woken from inside, by when the caller has left its core.
        let inside = || {
            let (is_done, seats) = &*call;
            seats.sit_down();
            rayon::spawn_broadcast(stay_awake);
            // Lets a thread that was woken on this core move away.
            std::thread::yield_now();
            run_and_signal(job, is_done);
        };
        match &self.pool {
            Some(pool) => pool.install(inside),
            None => rayon::scope(|_| inside()),
        }
    }

    pub(super) fn join(&self, first: Job<'_>, second: Job<'_>) {
        if self.threads == 1 {
            first();
            return second();
        }
        self.enter(&mut || {
            let is_done = AtomicBool::new(false);
            let first_then_help = || {
                first();
                help_until(&is_done);
            };
            as_busy(|| rayon::join(first_then_help, || run_and_signal(second, &is_done)));
        });
    }
}

fn as_busy<R>(body: impl FnOnce() -> R) -> R {
    let was_busy = IS_BUSY.replace(true);
    scopeguard::defer!(IS_BUSY.set(was_busy));
    body()
}

fn run_and_signal(job: Job<'_>, is_done: &AtomicBool) {
    scopeguard::defer!(is_done.store(true, Ordering::Relaxed));
    as_busy(job);
}

/// Runs the pool's jobs until the flag is set or patience runs out.
///
/// The flag only says when to stop: rayon's own latches order the jobs.
fn help_until(is_done: &AtomicBool) {
    let mut idle_since = None;
    while !is_done.load(Ordering::Relaxed) {
        if rayon::yield_now() == Some(rayon::Yield::Executed) {
            idle_since = None;
        } else if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
            std::thread::yield_now();
        } else {
            return;
        }
    }
}

/// Contexts that ask for the same number of threads share one pool.
fn shared_pool(threads: usize) -> Result<Arc<ThreadPool>> {
    static POOLS: Mutex<Vec<Weak<ThreadPool>>> = Mutex::new(Vec::new());
    let mut pools = lock(&POOLS);
    pools.retain(|pool| pool.strong_count() > 0);
    if let Some(pool) = pools.iter().filter_map(Weak::upgrade).find(|pool| pool.current_num_threads() == threads) {
        return Ok(pool);
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("tileblas-{index}"));
    let pool =
        Arc::new(builder.build().map_err(|why| Error::unavailable(format!("a pool of {threads} threads"), why))?);
    pools.push(Arc::downgrade(&pool));
    Ok(pool)
}
