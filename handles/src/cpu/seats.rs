//! Keeps the threads of one call on different cores.
//!
//! In a virtual machine, Linux often wakes a thread on a busy core although another is idle, and corrects that only
//! milliseconds later. Nothing is pinned here: a thread that finds its core taken steps over to a free one.

use std::sync::atomic::{AtomicBool, Ordering};

/// The cores that the threads of one call have sat down on.
pub struct Seats([AtomicBool; 256]);

impl Seats {
    pub fn new() -> Self {
        Self([const { AtomicBool::new(false) }; 256])
    }

    /// Marks a core as taken, and returns whether it was free.
    fn claim(&self, core: usize) -> bool {
        self.0.get(core).is_none_or(|seat| !seat.swap(true, Ordering::Relaxed))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn sit_down(&self) {
        self.claim(0);
    }

    #[cfg(target_os = "linux")]
    pub fn sit_down(&self) {
        const SIZE: usize = size_of::<libc::cpu_set_t>();
        // SAFETY: the sets are plain bits of the size that is given, and the indices lie inside them. Only this
        // thread's affinity is changed, and it is put back.
        unsafe {
            let (mut allowed, mut free) = (std::mem::zeroed(), std::mem::zeroed());
            if self.claim(libc::sched_getcpu() as usize) || libc::sched_getaffinity(0, SIZE, &mut allowed) != 0 {
                return;
            }
            for (core, seat) in self.0.iter().enumerate() {
                if libc::CPU_ISSET(core, &allowed) && !seat.load(Ordering::Relaxed) {
                    libc::CPU_SET(core, &mut free);
                }
            }
            // With no core free, this is refused.
            if libc::sched_setaffinity(0, SIZE, &free) == 0 {
                self.claim(libc::sched_getcpu() as usize);
                libc::sched_setaffinity(0, SIZE, &allowed);
            }
        }
    }
}
