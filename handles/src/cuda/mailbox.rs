//! Words that a kernel writes straight to the host, which then need not wait for the kernel's end or for a copy.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering};

use cudarc::driver::sys;

use super::CudaQueue;
use super::library::VendorStatus;
use crate::memory::lock;
use crate::{Error, Result};

const WORDS: usize = 64;
const EMPTY: i32 = i32::MIN;

/// Pinned memory, which has the same address on the device.
#[derive(Debug)]
pub struct Mailbox(*mut [AtomicI32; WORDS]);

// SAFETY: it owns the memory, which any thread may use.
unsafe impl Send for Mailbox {}

impl Mailbox {
    fn new() -> Result<Self> {
        let mut words = null_mut();
        // SAFETY: the caller has bound the GPU, and the memory has this size.
        unsafe {
            sys::cuMemAllocHost_v2(&mut words, size_of::<[AtomicI32; WORDS]>()).check("cuMemAllocHost")?;
            words.cast::<[i32; WORDS]>().write([EMPTY; WORDS]);
        }
        Ok(Self(words.cast()))
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: it is ours, and no kernel has a word left to write.
        unsafe { sys::cuMemFreeHost(self.0.cast()) };
    }
}

impl CudaQueue {
    /// Waits for the `N` words that the work of `launch` writes through its argument.
    ///
    /// # Safety
    ///
    /// That work is in this queue, and writes each word once, with any value but `i32::MIN`. If `launch` fails, it has
    /// queued none.
    #[doc(hidden)]
    pub unsafe fn receive<const N: usize>(&self, launch: impl FnOnce(*mut i32) -> Result<()>) -> Result<[i32; N]> {
        const { assert!(N <= WORDS) };
        let (stream, mut slot) = (self.stream()?, lock(&self.handles.mailbox));
        let mailbox = slot.take().map_or_else(Mailbox::new, Ok)?;
        let first = slot.insert(mailbox).0;
        // SAFETY: the memory lives while the lock is held.
        let words = unsafe { &*first };
        words[..N].iter().for_each(|word| word.store(EMPTY, Ordering::SeqCst));
        launch(first.cast())?;
        loop {
            // This also sends the work off where the driver would hold it back, and finds a failure.
            // SAFETY: the stream lives.
            let status = unsafe { sys::cuStreamQuery(stream) };
            for _ in 0..1000 {
                let found = std::array::from_fn(|index| words[index].load(Ordering::Acquire));
                if !found.contains(&EMPTY) {
                    return Ok(found);
                }
                std::hint::spin_loop();
            }
            if status != sys::CUresult::CUDA_ERROR_NOT_READY {
                status.check("cuStreamQuery")?;
                return Err(Error::Device { call: "a kernel", status: "it ended without its answer".to_owned() });
            }
        }
    }
}
