//! cuSOLVER's two ways of asking for workspace, and the `info` that nobody reads.

use std::ffi::c_int;

use tileblas_handles::{Cuda, Device};

use crate::prelude::*;
use crate::providers::gpu::binding::{TOO_LARGE, with_array};
use crate::providers::require;

/// The workspace of a 64-bit routine: on the device and on the host, each with its size.
pub type Buffers = (*mut u8, usize, *mut u8, usize);

/// The sizes that a 64-bit routine asks for.
pub struct Sizes(usize, usize);

impl Sizes {
    pub fn query(query: impl FnOnce(*mut usize, *mut usize) -> Attempt) -> Attempt<Self> {
        let (mut device_bytes, mut host_bytes) = (0, 0);
        query(&raw mut device_bytes, &raw mut host_bytes).map(|()| Self(device_bytes, host_bytes))
    }

    pub fn lend(self, ctx: &ExecutionContext<Cuda>, call: impl FnOnce(Buffers) -> Attempt) -> Attempt {
        let Self(device_bytes, host_bytes) = self;
        with_array(device_bytes, ctx, |device| {
            ctx.queue().with_host_workspace(host_bytes, |host| {
                let attempt = call((device, device_bytes, host.as_mut_ptr(), host_bytes));
                // The queued work may still use the host's part.
                if host_bytes > 0 {
                    Cuda::synchronize(ctx.queue()).map_err(Refusal::from).and(attempt)
                } else {
                    attempt
                }
            })?
        })
    }
}

/// Lends a 32-bit routine the workspace that it asks for, and an `info` that only reports bad arguments.
pub fn with_classic<T: Scalar>(
    ctx: &ExecutionContext<Cuda>,
    query: impl FnOnce(*mut c_int) -> Attempt,
    call: impl FnOnce(*mut T, c_int, *mut c_int) -> Attempt,
) -> Attempt {
    let mut len = 0;
    query(&raw mut len)?;
    require(len >= 0, TOO_LARGE)?;
    with_array(len as usize, ctx, |work| with_array(1, ctx, |info| call(work, len, info)))
}
