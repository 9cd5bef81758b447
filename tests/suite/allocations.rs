//! An allocator that counts, and the bound on the factorizations' extra memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tileblas::Tiled;

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    suite.add(&test_name!(factorizations_take_a_few_panels), factorizations_take_a_few_panels);
}

struct Counting;

/// What one thread has done since it was last reset.
#[derive(Clone, Copy)]
pub struct Usage {
    pub allocations: usize,
    held_bytes: isize,
    pub most_bytes: isize,
}

const UNUSED: Usage = Usage { allocations: 0, held_bytes: 0, most_bytes: 0 };

thread_local!(static USAGE: Cell<Usage> = const { Cell::new(UNUSED) });

fn record(bytes: isize) {
    let Usage { allocations, held_bytes, most_bytes } = USAGE.get();
    let held_bytes = held_bytes.saturating_add(bytes);
    USAGE.set(Usage {
        allocations: allocations + usize::from(bytes > 0),
        held_bytes,
        most_bytes: most_bytes.max(held_bytes),
    });
}

// SAFETY: it passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(-layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn usage_of(body: impl FnOnce() -> Result<()>) -> Result<Usage> {
    USAGE.set(UNUSED);
    body().map(|()| USAGE.get())
}

fn factorizations_take_a_few_panels() -> Result<()> {
    type Factor = fn(&mut Tiled<f64, Cpu>, &ExecutionContext<Cpu>) -> Result<()>;
    let factorizations: [(&str, Factor); 3] = [
        ("cholesky", |a, ctx| solvers::cholesky(a, Uplo::Lower, ctx).map(drop)),
        ("lu", |a, ctx| solvers::lu(a, ctx).map(drop)),
        ("qr", |a, ctx| solvers::qr(a, ctx).map(drop)),
    ];
    let (n, nb) = (2048, 32);
    for (name, factor) in factorizations {
        let ctx = &ExecutionContext::builder().threads(1).build()?;
        // At its first product, faer reserves a buffer for the thread, whose size depends only on the processor.
        factor(&mut random::positive_definite(200, 1, ctx)?.tiled(nb), ctx)?;
        let mut a = random::positive_definite(n, 1, ctx)?.tiled(nb);
        ctx.release_workspace();
        let panels = usage_of(|| factor(&mut a, ctx))?.most_bytes as f64 / (n * nb * size_of::<f64>()) as f64;
        assert!(panels <= 16.0, "{name} took {panels} panels, where the matrix has {}", n / nb);
    }
    Ok(())
}
