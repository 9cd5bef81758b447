//! The host as a device: work is done when a call returns, and branches are rayon tasks.

mod pool;
mod seats;

use std::alloc::{self, Layout};

pub use pool::CpuQueue;

use crate::{Cpu, Device, DeviceInfo, Error, Job, Pitched, Ptr, PtrMut, Result, Settings};

const CACHE_LINE: usize = 64;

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

fn processor_name() -> String {
    #[cfg(target_arch = "x86_64")]
    if let Some(brand) = raw_cpuid::CpuId::new().get_processor_brand_string() {
        return brand.as_str().trim().to_owned();
    }
    std::env::consts::ARCH.to_owned()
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
        Ok(vec![DeviceInfo { name: processor_name(), details, memory: None }])
    }

    fn describe(queue: &CpuQueue) -> Result<String> {
        Ok(format!("{} ({} threads)", processor_name(), queue.threads()))
    }

    fn open(settings: &Settings) -> Result<CpuQueue> {
        if settings.device != 0 {
            return Err(Error::unavailable(format!("cpu device {}", settings.device), "the host is device 0"));
        }
        CpuQueue::new(settings.threads)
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

    #[inline]
    fn host_address(pointer: *mut u8) -> Option<HostAddress> {
        Some(HostAddress(pointer))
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
        if queue.threads() == 1 { 0 } else { queue.threads().next_power_of_two().ilog2() + 4 }
    }

    fn run_side_by_side(queue: &CpuQueue, first: Job<'_>, second: Job<'_>) {
        queue.join(first, second);
    }

    fn run_on_pool(queue: &CpuQueue, job: Job<'_>) {
        queue.enter(job);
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
