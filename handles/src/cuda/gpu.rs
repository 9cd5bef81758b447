//! One GPU: its primary context, its attributes and its memory pool.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;
use std::sync::Mutex;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};

use super::library::{DRIVER, VendorStatus};
use crate::memory::lock;
use crate::{DeviceInfo, Error, Result};

/// The pool keeps up to one part in this many of the device's memory for the next allocation. Getting memory from the
/// driver takes about as long as ten passes over it.
const POOL_KEEPS_ONE_IN: usize = 8;

/// A GPU whose primary context, the one that the CUDA runtime and other libraries use too, is held from first use
/// until the process ends.
#[derive(Debug)]
pub struct Gpu {
    index: usize,
    context: sys::CUcontext,
    /// `None` where the device has no stream-ordered allocator.
    pool: Option<sys::CUmemoryPool>,
    memory: usize,
    compute_capability: (u32, u32),
    /// The number of stream priorities above the default one.
    pub(super) priorities: u32,
}

// SAFETY: the driver lets any thread use a context or a pool.
unsafe impl Send for Gpu {}
// SAFETY: as for `Send`.
unsafe impl Sync for Gpu {}

/// A device before a context exists on it.
struct Ordinal(sys::CUdevice);

fn device_count() -> Result<usize> {
    DRIVER.load()?;
    let mut count = 0;
    // SAFETY: the driver is loaded, and gets a valid output.
    unsafe {
        sys::cuInit(0).check("cuInit").and_then(|()| sys::cuDeviceGetCount(&mut count).check("cuDeviceGetCount"))
    }
    .map_err(|why| Error::unavailable("cuda", why))?;
    Ok(count as usize)
}

impl Ordinal {
    fn new(index: usize) -> Result<Self> {
        let count = device_count()?;
        if index >= count {
            return Err(Error::unavailable(format!("cuda device {index}"), format!("the driver lists {count}")));
        }
        let mut device = 0;
        // SAFETY: the driver is initialized, and gets a valid output.
        unsafe { sys::cuDeviceGet(&mut device, index as c_int).check("cuDeviceGet")? };
        Ok(Self(device))
    }

    fn attribute(&self, attribute: Attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: a valid device and output.
        unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, self.0).check("cuDeviceGetAttribute")? };
        Ok(value as u32)
    }

    fn compute_capability(&self) -> Result<(u32, u32)> {
        let major = self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok((major, self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?))
    }

    fn memory(&self) -> Result<usize> {
        let mut bytes = 0;
        // SAFETY: a valid device and output.
        unsafe { sys::cuDeviceTotalMem_v2(&mut bytes, self.0).check("cuDeviceTotalMem")? };
        Ok(bytes)
    }

    fn describe(&self) -> Result<DeviceInfo> {
        let (mut name, mut version) = ([0u8; 256], 0);
        // SAFETY: a valid device and outputs; the name's last byte stays zero.
        unsafe {
            sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.0).check("cuDeviceGetName")?;
            sys::cuDriverGetVersion(&mut version).check("cuDriverGetVersion")?;
        }
        let (major, minor) = self.compute_capability()?;
        Ok(DeviceInfo {
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
            details: format!("compute capability {major}.{minor}, CUDA {}.{}", version / 1000, version % 1000 / 10),
            memory: Some(self.memory()? as u64),
        })
    }

    /// A pool of our own, so that its threshold does not change the default pool for the rest of the process.
    fn create_pool(&self) -> Result<Option<sys::CUmemoryPool>> {
        if self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Ok(None);
        }
        // The head of `CUmemPoolProps`, whose Rust form differs between cudarc's versions: pinned allocations, no
        // export, located on a device, this device. The rest must be zero.
        let mut properties = [0u64; size_of::<sys::CUmemPoolProps>() / 8];
        bytemuck::cast_slice_mut(&mut properties)[..4].copy_from_slice(&[1, 0, 1, self.0]);
        let (mut pool, mut keep) = (null_mut(), (self.memory()? / POOL_KEEPS_ONE_IN) as u64);
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the properties have the size and alignment of the struct, and the threshold is a `u64`.
        unsafe {
            sys::cuMemPoolCreate(&mut pool, properties.as_ptr().cast()).check("cuMemPoolCreate")?;
            sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()).check("cuMemPoolSetAttribute")?;
        }
        Ok(Some(pool))
    }
}

pub(super) fn describe_all() -> Result<Vec<DeviceInfo>> {
    (0..device_count()?).map(|index| Ordinal::new(index)?.describe()).collect()
}

impl Gpu {
    pub(super) fn shared(index: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.iter().find(|gpu| gpu.index == index) {
            return Ok(gpu);
        }
        let device = Ordinal::new(index)?;
        let (mut context, mut least, mut greatest) = (null_mut(), 0, 0);
        // SAFETY: a valid device and outputs.
        unsafe {
            sys::cuDevicePrimaryCtxRetain(&mut context, device.0).check("cuDevicePrimaryCtxRetain")?;
            sys::cuCtxSetCurrent(context).check("cuCtxSetCurrent")?;
            sys::cuCtxGetStreamPriorityRange(&mut least, &mut greatest).check("cuCtxGetStreamPriorityRange")?;
        }
        let gpu = Box::leak(Box::new(Self {
            index,
            context,
            pool: device.create_pool()?,
            memory: device.memory()?,
            compute_capability: device.compute_capability()?,
            priorities: greatest.unsigned_abs(),
        }));
        open.push(gpu);
        Ok(gpu)
    }

    /// The device's index.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The major and minor compute capability.
    pub fn compute_capability(&self) -> (u32, u32) {
        self.compute_capability
    }

    /// Makes the GPU's context current on this thread, as every driver and library call needs.
    #[inline]
    pub fn bind(&self) -> Result<()> {
        // SAFETY: the context is never released.
        unsafe { sys::cuCtxSetCurrent(self.context).check("cuCtxSetCurrent") }
    }

    pub(super) fn allocate(&self, bytes: usize, stream: sys::CUstream) -> Result<sys::CUdeviceptr> {
        let mut address = 0;
        let status = match self.pool {
            // The pool would first take all that there is.
            _ if bytes > self.memory => CUresult::CUDA_ERROR_OUT_OF_MEMORY,
            // SAFETY: the pool and the stream belong to this GPU, which is bound.
            Some(pool) => unsafe { sys::cuMemAllocFromPoolAsync(&mut address, bytes, pool, stream) },
            // SAFETY: the GPU is bound.
            None => unsafe { sys::cuMemAlloc_v2(&mut address, bytes) },
        };
        if status == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            return Err(Error::OutOfMemory { backend: "cuda", bytes });
        }
        status.check("cuMemAlloc").map(|()| address)
    }

    /// # Safety
    ///
    /// The address came from `allocate`, the GPU is bound, and no work uses it but what is queued in `after`.
    pub(super) unsafe fn release(&self, address: sys::CUdeviceptr, after: Option<sys::CUstream>) -> Result<()> {
        // SAFETY: the caller's promise. Memory from a pool may be freed either way.
        unsafe {
            if let Some(stream) = after {
                if self.pool.is_some() {
                    return sys::cuMemFreeAsync(address, stream).check("cuMemFreeAsync");
                }
                sys::cuStreamSynchronize(stream).check("cuStreamSynchronize")?;
            }
            sys::cuMemFree_v2(address).check("cuMemFree")
        }
    }
}
