//! cuSOLVER, through its 64-bit interface where it has one.

use std::ffi::c_int;

use tileblas_handles::cuda::cudarc::cusolver::sys::{cusolverGetProperty, libraryPropertyType_t as Property};
use tileblas_handles::cuda::{CUSOLVER, VendorStatus};
use tileblas_handles::{Cuda, Device, Pitched, PtrMut};

use super::binding::{Flag, raw};
use super::native::kernels;
use crate::prelude::*;

pub(crate) struct Cusolver;

pub(crate) fn version() -> Result<String> {
    CUSOLVER.load()?;
    let mut parts = [0; 3];
    for (part, property) in
        parts.iter_mut().zip([Property::MAJOR_VERSION, Property::MINOR_VERSION, Property::PATCH_LEVEL])
    {
        // SAFETY: the library is loaded, and the output is valid.
        unsafe { cusolverGetProperty(property, part).check("cusolverGetProperty")? };
    }
    Ok(format!("{}.{}.{}", parts[0], parts[1], parts[2]))
}

mod sys {
    use std::ffi::{c_int as int, c_void};

    use tileblas_handles::Cuda;
    use tileblas_handles::cuda::cudarc::cusolver::sys::{cusolverDnParams_t as Params, cusolverStatus_t};
    use tileblas_handles::cuda::{CUSOLVER, CudaQueue, VendorStatus};

    use super::super::binding::{Symbols, bind};
    use crate::prelude::*;

    bind! { CUSOLVER, |queue: &CudaQueue| queue.cusolver().map(|(handle, _)| handle), cusolverStatus_t;
        fn potrf_size = ["cusolverDnXpotrf_bufferSize"; 4], (params: Params, uplo: int, n: i64, stored: int, a: *mut T,
            lda: i64, computed: int, device_bytes: &mut usize, host_bytes: &mut usize);
        fn potrf = ["cusolverDnXpotrf"; 4], (params: Params, uplo: int, n: i64, stored: int, a: *mut T, lda: i64,
            computed: int, device: *mut u8, device_bytes: usize, host: *mut u8, host_bytes: usize, info: *mut int);
    }
}

/// The `cudaDataType` of `T`.
fn data_type<T: Scalar>() -> c_int {
    [0, 1, 4, 5][T::DTYPE as usize]
}

/// A status starts with cuSOLVER's `info`, padded to this many bytes.
const INFO_BYTES: usize = 16;

/// Reads `info` and, after it, as much of the factor's diagonal as was copied there.
fn read_potrf_status<T: Scalar>(status: &[u8], first: usize) -> Result<()> {
    let (info, diagonal) = status.split_at(INFO_BYTES);
    let info: c_int = bytemuck::pod_read_unaligned(&info[..size_of::<c_int>()]);
    let Ok(info) = usize::try_from(info) else {
        return Err(Error::Device { call: "cusolverDnXpotrf", status: format!("info = {info}") });
    };
    let mut pivots = diagonal.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
    let not_finite = pivots.position(|pivot| !pivot.is_finite());
    match info.checked_sub(1).into_iter().chain(not_finite).min() {
        Some(position) => Err(Error::NotPositiveDefinite { routine: "potrf", position: first + position }),
        None => Ok(()),
    }
}

// SAFETY: cuSOLVER is given the views, with their own shapes, the workspace that it asked for, and a handle bound to
// the context's stream.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for each call")]
unsafe impl<T: Scalar> Routines<T, Cuda> for Cusolver {
    fn potrf(&self, uplo: Uplo, a: ViewMut<T, Cuda>, ctx: &ExecutionContext<Cuda>) -> Attempt {
        crate::providers::require(CUSOLVER.load().is_ok(), "is not installed")?;
        let (params, uplo, kind) = (ctx.queue().cusolver()?.1, uplo.code(), data_type::<T>());
        let (n, (first, lda)) = (a.rows() as i64, raw(&a));
        let (mut device_bytes, mut host_bytes) = (0, 0);
        unsafe {
            sys::potrf_size(ctx, params, uplo, n, kind, first, lda.into(), kind, &mut device_bytes, &mut host_bytes)?
        };
        let mut host = vec![0u8; host_bytes];

        // cuSOLVER lets an infinite pivot pass. A kernel folds that into `info`; without one the diagonal comes back.
        let check = kernels::CHECK_PIVOTS.load::<T>(ctx).ok();
        let status_bytes = INFO_BYTES + if check.is_some() { 0 } else { a.rows() * size_of::<T>() };
        Ok(ctx.with_status(status_bytes, a.origin().1, read_potrf_status::<T>, |status: PtrMut<u8, Cuda>| {
            let info = status.cast::<c_int>().raw();
            ctx.workspace::<u8, _>(device_bytes, 1, |work| {
                let (work, host_work) = (raw(&work).0, host.as_mut_ptr());
                unsafe {
                    sys::potrf(
                        ctx,
                        params,
                        uplo,
                        n,
                        kind,
                        first,
                        lda.into(),
                        kind,
                        work,
                        device_bytes,
                        host_work,
                        host_bytes,
                        info,
                    )
                }
                .map_err(Refusal::into_error)
            })?;
            if host_bytes > 0 {
                Cuda::synchronize(ctx.queue())?;
            }
            if let Some(check) = check {
                return unsafe { check.launch([1, 1], [1024, 1], &[&(n as c_int), &first, &lda, &info], ctx) };
            }
            let (width, diagonal) = (size_of::<T>(), status.wrapping_add(INFO_BYTES).address());
            let shape = Pitched { width, columns: a.rows(), source_pitch: (a.ld() + 1) * width, target_pitch: width };
            unsafe { Cuda::copy(ctx.queue(), a.as_ptr().address(), diagonal, shape) }
        })?)
    }
}
