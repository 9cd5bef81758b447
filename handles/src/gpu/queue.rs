//! A stream, with its event and its vendor handles.

use std::sync::OnceLock;

use super::{Route, Runtime};
use crate::{Pitched, Result};

/// The stream of a GPU context, and the vendor handles that are bound to it.
///
/// Each accessor makes the GPU current on the calling thread, so that its result can be used at once. Whoever changes
/// a handle's stream, pointer mode or math mode must restore it before the next call into the library.
#[derive(Debug)]
pub struct StreamQueue<G: Runtime> {
    gpu: &'static G,
    stream: G::Stream,
    owns_stream: bool,
    /// Recorded whenever another stream has to wait for this one. A wait keeps the state that the event had when the
    /// wait was queued, so one event serves them all.
    event: G::Event,
    pub(crate) handles: G::Handles,
}

// SAFETY: the runtime lets any thread use a stream or an event. The handles are only given out as raw pointers, and
// the library uses them only through the context that holds the queue, which is not `Sync`.
unsafe impl<G: Runtime> Send for StreamQueue<G> {}
// SAFETY: as for `Send`.
unsafe impl<G: Runtime> Sync for StreamQueue<G> {}

impl<G: Runtime> StreamQueue<G> {
    pub(super) fn new(gpu: &'static G, priority: u32) -> Result<Self> {
        gpu.make_current()?;
        // Spreads 0..=7 over the device's levels.
        let level = -((priority.min(7) * gpu.priorities()).div_ceil(7) as i32);
        // SAFETY: the GPU is bound, and a stream that gets no queue is not used again.
        unsafe {
            let stream = G::create_stream(level)?;
            Self::around(gpu, stream, true).inspect_err(|_| G::destroy_stream(stream))
        }
    }

    /// Wraps a stream that the caller owns, for the context builder's `queue` option.
    ///
    /// # Safety
    ///
    /// The stream belongs to GPU `device` (on CUDA, to its primary context), is not the per-thread default stream, and
    /// lives until the context that takes this queue has been dropped.
    pub unsafe fn adopt(device: usize, stream: G::Stream) -> Result<Self> {
        Self::around(G::open(device)?, stream, false)
    }

    fn around(gpu: &'static G, stream: G::Stream, owns_stream: bool) -> Result<Self> {
        gpu.make_current()?;
        // SAFETY: the GPU is bound.
        Ok(Self { gpu, stream, owns_stream, event: unsafe { G::create_event()? }, handles: Default::default() })
    }

    /// The GPU that the stream runs on.
    pub fn gpu(&self) -> &'static G {
        self.gpu
    }

    /// The raw stream.
    #[inline]
    pub fn stream(&self) -> Result<G::Stream> {
        self.gpu.make_current()?;
        Ok(self.stream)
    }

    /// The handle in `slot`, which is one of `self.handles`, made on first use.
    #[inline]
    pub(crate) fn handle<'a, H>(
        &self,
        slot: &'a OnceLock<H>,
        create: unsafe fn(G::Stream) -> Result<H>,
    ) -> Result<&'a H> {
        let stream = self.stream()?;
        if let Some(handle) = slot.get() {
            return Ok(handle);
        }
        // SAFETY: the GPU is bound, and `drop` binds it and destroys the handles before the stream.
        let handle = unsafe { create(stream)? };
        Ok(slot.get_or_init(|| handle))
    }

    pub(super) fn wait_for(&self, other: &Self) -> Result<()> {
        // SAFETY: both streams and the event live, on the GPU that is bound.
        unsafe {
            G::record(other.event, other.stream()?)?;
            G::wait(self.stream, other.event)
        }
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream lives, on the GPU that is bound.
        unsafe { G::synchronize(self.stream()?) }
    }

    /// # Safety
    ///
    /// Both sides are valid for `shape` until the copy has run.
    pub(super) unsafe fn copy(&self, route: Route, source: u64, target: u64, shape: Pitched) -> Result<()> {
        let stream = self.stream()?;
        let Pitched { width, columns, source_pitch, target_pitch } = shape;
        // A two-dimensional copy refuses a pitch of 2 GiB. Columns that far apart are few.
        if columns > 1 && source_pitch.max(target_pitch) <= i32::MAX as usize {
            // SAFETY: the caller's promise.
            return unsafe { G::copy_block(route, source, target, shape, stream) };
        }
        (0..columns).try_for_each(|j| {
            let (from, to) = (source + (j * source_pitch) as u64, target + (j * target_pitch) as u64);
            // SAFETY: the caller's promise.
            unsafe { G::copy_run(route, from, to, width, stream) }
        })
    }
}

impl<G: Runtime> Drop for StreamQueue<G> {
    fn drop(&mut self) {
        // A failure here means that the device is lost, and these objects with it.
        _ = self.gpu.make_current();
        self.handles = Default::default();
        // SAFETY: both are ours and are not used again. The runtime lets their pending work finish.
        unsafe {
            G::destroy_event(self.event);
            if self.owns_stream {
                G::destroy_stream(self.stream);
            }
        }
    }
}
