//! A context for each thread and backend, made on first use.

use std::cell::OnceCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};

use tileblas::prelude::*;

use crate::settings::SETTINGS;

/// Whether this process was forked from one that had used us. It has none of the pool's threads then, and no GPU.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

pub fn is_forked() -> bool {
    IS_FORKED.load(Ordering::Relaxed)
}

fn watch_for_forks() {
    #[cfg(unix)]
    {
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        extern "C" fn in_the_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only sets a flag, and is removed if the library is unloaded.
        REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_the_child)) });
    }
}

fn open<B: Backend>() -> Result<ExecutionContext<B>> {
    watch_for_forks();
    // If another crate of the build has turned that provider on, it would call our own symbols.
    let mut builder = ExecutionContext::builder().without_provider("openblas");
    // A program that only preloads us must not fail over a file that it knows nothing of.
    builder = builder.tuning_file(None);
    if is_forked() {
        builder = builder.threads(1);
    }
    if let Some(size) = SETTINGS.tile_size {
        builder = builder.tile_size(size);
    }
    builder.build()
}

pub struct Slot<B: Backend>(ManuallyDrop<OnceCell<Result<ExecutionContext<B>>>>);

impl<B: Backend> Slot<B> {
    const fn new() -> Self {
        Self(ManuallyDrop::new(OnceCell::new()))
    }
}

impl<B: Backend> Drop for Slot<B> {
    fn drop(&mut self) {
        if !(B::QUEUED && is_forked()) {
            self.0.take();
        }
    }
}

/// A backend that each thread keeps a context for.
pub trait Kept: Backend {
    fn slot() -> &'static std::thread::LocalKey<Slot<Self>>;

    fn with_context<R>(body: impl FnOnce(Result<&ExecutionContext<Self>>) -> R) -> R {
        let mut body = Some(body);
        let mut run = |ctx: &Result<_>| body.take().expect("it runs once")(ctx.as_ref().map_err(Error::clone));
        // A thread that is ending has lost its slots, and a forked child has its parent's.
        let kept = if is_forked() { None } else { Self::slot().try_with(|slot| run(slot.0.get_or_init(open))).ok() };
        kept.unwrap_or_else(|| run(&open()))
    }
}

macro_rules! kept {
    ($($backend:ty),*) => {$(
        impl Kept for $backend {
            fn slot() -> &'static std::thread::LocalKey<Slot<Self>> {
                thread_local!(static SLOT: Slot<$backend> = const { Slot::new() });
                &SLOT
            }
        }
    )*};
}

kept!(Cpu, Cuda, Rocm);
