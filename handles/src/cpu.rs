//! The host as a device: work is done when a call returns, and branches are rayon tasks.

use std::alloc::{self, Layout};
use std::sync::{Arc, Mutex, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::lock;
use crate::{Cpu, Device, DeviceInfo, Error, Job, Pitched, Ptr, PtrMut, Result, Settings};

const CACHE_LINE: usize = 64;
const MAX_THREADS: usize = 4096;

/// The threads that a CPU context works on.
#[derive(Clone, Debug)]
pub struct CpuQueue {
    /// `None` stands for the pool that the caller is in, which is rayon's global one by default.
    pool: Option<Arc<ThreadPool>>,
    threads: usize,
}

impl CpuQueue {
    /// The number of threads that work may be spread over.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether the calling thread belongs to the pool, so that a fork costs nanoseconds and not a wake-up.
    pub fn is_on_pool(&self) -> bool {
        self.pool.as_ref().map_or_else(rayon::current_thread_index, |pool| pool.current_thread_index()).is_some()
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

/// A place in host memory.
#[derive(Clone, Copy, Debug)]
pub struct HostAddress(*mut u8);

// SAFETY: an address is only a number; whoever reads or writes through it must hold a view of that memory.
unsafe impl Send for HostAddress {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostAddress {}

/// An allocation on the host.
pub struct HostMemory {
    start: HostAddress,
    layout: Layout,
}

/// With small pages, each column of a large matrix takes its own entry in the TLB, and its own page faults.
#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.align_offset(HUGE_PAGE);
    if bytes >= 2 * HUGE_PAGE {
        // SAFETY: the range lies in the allocation, and the advice does not change its contents. It may be refused.
        unsafe {
            libc::madvise(start.add(skipped).cast(), (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
}

// SAFETY: memory comes zeroed from the global allocator, and every function has done its work on return.
unsafe impl Device for Cpu {
    const NAME: &'static str = "cpu";
    const QUEUED: bool = false;
    const DANGLING: HostAddress = HostAddress(std::ptr::without_provenance_mut(CACHE_LINE));
    type Address = HostAddress;
    type Memory = HostMemory;
    type Queue = CpuQueue;

    fn devices() -> Result<Vec<DeviceInfo>> {
        let details = format!("{} threads", rayon::current_num_threads());
        Ok(vec![DeviceInfo { name: std::env::consts::ARCH.to_owned(), details, memory: None }])
    }

    fn open(settings: &Settings) -> Result<CpuQueue> {
        if settings.device != 0 {
            return Err(Error::unavailable(format!("cpu device {}", settings.device), "the host is device 0"));
        }
        match settings.threads {
            None => Ok(CpuQueue { pool: None, threads: rayon::current_num_threads() }),
            Some(1) => Ok(CpuQueue { pool: None, threads: 1 }),
            Some(threads @ 2..=MAX_THREADS) => Ok(CpuQueue { pool: Some(shared_pool(threads)?), threads }),
            Some(threads) => {
                Err(Error::invalid("context", "threads", format!("{threads} is not in 1..={MAX_THREADS}")))
            }
        }
    }

    fn open_beside(parent: &CpuQueue, _: u32) -> Result<CpuQueue> {
        Ok(parent.clone())
    }

    fn device_index(_: &CpuQueue) -> usize {
        0
    }

    fn wait_for(_: &CpuQueue, _: &CpuQueue) -> Result<()> {
        Ok(())
    }

    fn synchronize(_: &CpuQueue) -> Result<()> {
        Ok(())
    }

    fn allocate(_: &CpuQueue, bytes: usize) -> Result<HostMemory> {
        let exhausted = Error::OutOfMemory { backend: Self::NAME, bytes };
        // Aligned by hand: asked for a large alignment, the allocator clears each page instead of mapping zeros.
        let Ok(layout) = Layout::array::<u8>(bytes.saturating_add(CACHE_LINE)) else { return Err(exhausted) };
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        if start.is_null() {
            return Err(exhausted);
        }
        #[cfg(target_os = "linux")]
        advise_huge_pages(start, layout.size());
        Ok(HostMemory { start: HostAddress(start), layout })
    }

    unsafe fn free(memory: HostMemory, _: Option<&CpuQueue>) {
        // SAFETY: `allocate` got this pointer with this layout, and the caller has finished with it.
        unsafe { alloc::dealloc(memory.start.0, memory.layout) }
    }

    fn address(memory: &HostMemory) -> HostAddress {
        HostAddress(memory.start.0.map_addr(|address| address.next_multiple_of(CACHE_LINE)))
    }

    #[inline]
    fn offset(address: HostAddress, bytes: usize) -> HostAddress {
        HostAddress(address.0.wrapping_add(bytes))
    }

    fn host_pointer(address: HostAddress) -> Option<*mut u8> {
        Some(address.0)
    }

    unsafe fn upload(_: &CpuQueue, source: *const u8, target: HostAddress, shape: Pitched) -> Result<()> {
        for column in 0..shape.columns {
            // SAFETY: the caller vouches for both blocks.
            unsafe {
                let from = source.add(column * shape.source_pitch);
                from.copy_to_nonoverlapping(target.0.add(column * shape.target_pitch), shape.width);
            }
        }
        Ok(())
    }

    unsafe fn download(queue: &CpuQueue, source: HostAddress, target: *mut u8, shape: Pitched) -> Result<()> {
        // SAFETY: the caller's promise is the same in both directions.
        unsafe { Self::upload(queue, source.0, HostAddress(target), shape) }
    }

    unsafe fn copy(queue: &CpuQueue, source: HostAddress, target: HostAddress, shape: Pitched) -> Result<()> {
        // SAFETY: as above.
        unsafe { Self::upload(queue, source.0, target, shape) }
    }

    fn fork_depth(queue: &CpuQueue) -> u32 {
        // Sixteen tasks to a thread are enough for work stealing to even out the load.
        if queue.threads == 1 { 0 } else { queue.threads.next_power_of_two().ilog2() + 4 }
    }

    fn run_side_by_side(queue: &CpuQueue, first: Job<'_>, second: Job<'_>) {
        match &queue.pool {
            Some(pool) => pool.join(first, second),
            None if queue.threads == 1 => (first(), second()),
            None => rayon::join(first, second),
        };
    }

    fn run_on_pool(queue: &CpuQueue, job: Job<'_>) {
        match &queue.pool {
            Some(pool) => pool.install(job),
            None if queue.threads == 1 => job(),
            None => rayon::scope(|_| job()),
        }
    }
}

impl<T> From<*const T> for Ptr<T, Cpu> {
    fn from(pointer: *const T) -> Self {
        Self::new(HostAddress(pointer.cast_mut().cast()))
    }
}

impl<T> From<*mut T> for PtrMut<T, Cpu> {
    fn from(pointer: *mut T) -> Self {
        Self::new(HostAddress(pointer.cast()))
    }
}

impl<T> Ptr<T, Cpu> {
    /// The plain pointer.
    pub fn raw(self) -> *const T {
        self.address().0.cast()
    }
}

impl<T> PtrMut<T, Cpu> {
    /// The plain pointer.
    pub fn raw(self) -> *mut T {
        self.address().0.cast()
    }
}
