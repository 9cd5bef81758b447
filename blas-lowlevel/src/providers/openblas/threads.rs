//! Keeps the library's threads from fighting ours.
//!
//! Its thread count is one setting for the whole process. So a call either has the library to itself, with the
//! context's threads, or shares it with other single-threaded calls. Which of the two depends only on where the call
//! is made, never on timing, so results repeat.

use std::ffi::c_int;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

use corosensei::stack::DefaultStack;
use tileblas_handles::Cpu;

use crate::prelude::*;

/// OpenBLAS has a fixed number of buffers, at least 50, and each call that runs takes one or two.
const MOST_CALLS: usize = 24;

struct Control {
    get: unsafe extern "C" fn() -> c_int,
    set: unsafe extern "C" fn(c_int),
}

#[cfg(feature = "openblas")]
static CONTROL: LazyLock<Option<Control>> = LazyLock::new(|| {
    unsafe extern "C" {
        fn openblas_get_num_threads() -> c_int;
        fn openblas_set_num_threads(threads: c_int);
    }
    Some(Control { get: openblas_get_num_threads, set: openblas_set_num_threads })
});

/// The user has linked some library: its controls are looked for by name.
#[cfg(not(feature = "openblas"))]
static CONTROL: LazyLock<Option<Control>> = LazyLock::new(|| {
    #[cfg(unix)]
    for (get, set) in
        [("openblas_get_num_threads", "openblas_set_num_threads"), ("MKL_Get_Max_Threads", "MKL_Set_Num_Threads")]
    {
        let program = libloading::os::unix::Library::this();
        // SAFETY: these are the types of those functions, which are linked for the life of the process.
        if let (Ok(get), Ok(set)) = unsafe { (program.get(get), program.get(set)) } {
            return Some(Control { get: *get, set: *set });
        }
    }
    None
});

struct Gate {
    running: usize,
    waiting: usize,
    threads: usize,
    /// The setting that is put back when the last call leaves.
    found: c_int,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { running: 0, waiting: 0, threads: 0, found: 0 });
static LEFT: Condvar = Condvar::new();

/// The threads that the library gets for a call from here: inside a fork, one.
pub fn allowed(ctx: &ExecutionContext<Cpu>) -> usize {
    if ctx.queue().is_on_pool() { 1 } else { ctx.queue().threads() }
}

/// Runs `call`, which must not wait for the pool, with the library set to `threads`.
pub fn with_threads<R>(threads: usize, call: impl FnOnce() -> R) -> R {
    let Some(control) = &*CONTROL else { return call() };
    let lock = || GATE.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: no call of ours is running when the setting is changed.
    let change = |from: c_int, to: c_int| (from != to).then(|| unsafe { (control.set)(to) });
    let mut gate = lock();
    while gate.running > 0 && (threads > 1 || gate.threads > 1 || gate.running == MOST_CALLS) {
        gate.waiting += 1;
        gate = LEFT.wait(gate).unwrap_or_else(PoisonError::into_inner);
        gate.waiting -= 1;
    }
    if gate.running == 0 {
        // SAFETY: it only reads the setting.
        (gate.threads, gate.found) = (threads, unsafe { (control.get)() });
        change(gate.found, threads as c_int);
    }
    gate.running += 1;
    drop(gate);
    scopeguard::defer! {
        let mut gate = lock();
        gate.running -= 1;
        if gate.running == 0 {
            change(threads as c_int, gate.found);
        }
        if gate.waiting > 0 {
            LEFT.notify_all();
        }
    }
    call()
}

/// The same for OpenBLAS's threaded LU, which takes half a megabyte of stack at each level of its recursion: more than
/// a Rust thread has.
pub fn with_threads_and_stack(threads: usize, call: impl FnOnce()) -> Result<()> {
    const BYTES: usize = 32 << 20;
    /// Kept, since a fresh one costs a small factorization several percent in page faults. Such calls run one at a time.
    static STACK: Mutex<Option<DefaultStack>> = Mutex::new(None);
    if threads == 1 {
        with_threads(1, call);
        return Ok(());
    }
    let kept = &mut *STACK.lock().unwrap_or_else(PoisonError::into_inner);
    let stack = match kept {
        Some(stack) => stack,
        None => kept.insert(DefaultStack::new(BYTES).map_err(|_| Error::OutOfMemory { backend: "cpu", bytes: BYTES })?),
    };
    with_threads(threads, || corosensei::on_stack(stack, call));
    Ok(())
}
