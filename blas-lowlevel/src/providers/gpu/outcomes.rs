//! What a vendor's LAPACK leaves on the device besides its result: `info`, and pivots.

use std::ffi::c_int;

use tileblas_handles::{Element, HostRef, Pitched, PtrMut, StatusReader};

use super::Vendor;
use crate::prelude::*;

/// A status starts with `info`, padded to this many bytes.
const INFO_BYTES: usize = 16;

fn info_pointer<V: Vendor>(status: PtrMut<u8, V>) -> *mut c_int {
    std::ptr::without_provenance_mut(status.address() as usize)
}

fn read_info(status: &[u8], routine: &'static str) -> Result<usize> {
    let info: c_int = bytemuck::pod_read_unaligned(&status[..size_of::<c_int>()]);
    usize::try_from(info).map_err(|_| Error::Device { call: routine, status: format!("the library's info is {info}") })
}

/// Reads `info` and, after it, as much of the factor's diagonal as was copied there.
fn read_potrf_status<T: Scalar>(status: &[u8], routine: &'static str, first: usize) -> Result<()> {
    let mut pivots = status[INFO_BYTES..].chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
    let not_finite = pivots.position(|pivot| !pivot.is_finite());
    let position = read_info(status, routine)?.checked_sub(1).into_iter().chain(not_finite).min();
    position.map_or(Ok(()), |position| Err(Error::NotPositiveDefinite { routine, position: first + position }))
}

/// Runs a Cholesky factorization of `a`. The libraries let an infinite pivot pass, so unless `call` folds that into
/// `info`, the diagonal comes back with it.
pub fn factor_cholesky<T: Scalar, V: Vendor>(
    a: &ViewMut<T, V>,
    checks_its_pivots: bool,
    ctx: &ExecutionContext<V>,
    call: impl FnOnce(*mut c_int) -> Attempt,
) -> Attempt {
    let (width, columns) = (size_of::<T>(), if checks_its_pivots { 0 } else { a.rows() });
    with_status(INFO_BYTES + width * columns, Routine::Potrf, a.origin().1, read_potrf_status::<T>, ctx, |status| {
        call(info_pointer(status))?;
        if checks_its_pivots {
            return Ok(());
        }
        let shape = Pitched { width, columns, source_pitch: (a.ld() + 1) * width, target_pitch: width };
        // SAFETY: this copies the diagonal of `a` into the rest of the status.
        Ok(unsafe { V::copy(ctx.queue(), a.as_ptr().address(), status.wrapping_add(INFO_BYTES).address(), shape) }?)
    })
}

/// Runs an iteration whose `info` is positive if it gives up.
pub fn iterate<V: Vendor>(
    routine: Routine,
    ctx: &ExecutionContext<V>,
    call: impl FnOnce(*mut c_int) -> Attempt,
) -> Attempt {
    let read: StatusReader = |status, routine, _| {
        if read_info(status, routine)? == 0 { Ok(()) } else { Err(Error::NoConvergence { routine }) }
    };
    with_status(INFO_BYTES, routine, 0, read, ctx, |status| call(info_pointer(status)))
}

/// A call that declines, as it does when its library is missing, has left no status.
fn with_status<V: Vendor>(
    bytes: usize,
    routine: Routine,
    position: usize,
    read: StatusReader,
    ctx: &ExecutionContext<V>,
    call: impl FnOnce(PtrMut<u8, V>) -> Attempt,
) -> Attempt {
    let mut refusal = None;
    let result = ctx.with_status(bytes, routine.name(), position, read, |status| {
        call(status).map_err(|why| refusal.insert(why).clone().into_error())
    });
    refusal.map_or_else(|| Ok(result?), Err)
}

/// Turns a library's pivots into ours, in range whatever the matrix held, without a kernel. It waits.
pub fn adopt_pivots<I: Element + Into<i64>, V: Vendor>(
    found: View<I, V>,
    pivots: PivotsMut<V>,
    ctx: &ExecutionContext<V>,
) -> Result<()> {
    let (first, rows) = (pivots.first_step() as i64, pivots.rows() as i64);
    let found = ctx.deferred(|ctx| found.to_col_major(ctx))?;
    let clamped: Vec<i32> =
        found.into_iter().map(|index| (first + index.into().clamp(1, rows - first)) as i32).collect();
    // SAFETY: they are in range.
    unsafe { pivots.into_raw() }.upload(HostRef::col_major(clamped.len(), 1, &clamped)?, ctx)
}
