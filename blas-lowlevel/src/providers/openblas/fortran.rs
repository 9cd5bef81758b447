//! Our arguments as the Fortran interface takes them.

use std::ffi::{c_char, c_int};

use tileblas_handles::{Access, Cpu, Element, Strided};

use super::threads;
use crate::prelude::*;

/// Calls the one of four functions that is for `T`. Each argument is a pointer or a reference, and is cast to what
/// that function takes.
macro_rules! by_scalar {
    ([$s:path, $d:path, $c:path, $z:path] $arguments:tt) => {
        by_scalar!([$s, $d] $arguments, [$c, $z] $arguments)
    };
    ([$s:path, $d:path] $real_arguments:tt, [$c:path, $z:path] $complex_arguments:tt) => {
        match T::DTYPE {
            DType::F32 => by_scalar!($s, $real_arguments),
            DType::F64 => by_scalar!($d, $real_arguments),
            DType::C32 => by_scalar!($c, $complex_arguments),
            DType::C64 => by_scalar!($z, $complex_arguments),
        }
    };
    ($function:path, ($($argument:expr),*)) => {
        $function($(Pointer::erased($argument) as _),*)
    };
}
pub(super) use by_scalar;

pub trait Pointer {
    fn erased(self) -> *mut ();
}

impl<T> Pointer for &T {
    fn erased(self) -> *mut () {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

impl<T> Pointer for *mut T {
    fn erased(self) -> *mut () {
        self.cast()
    }
}

/// A view's rows, columns, pointer and leading dimension, unless one of them needs more than 32 bits.
pub fn raw<E: Element, A: Access>(view: &Strided<E, Cpu, A>) -> Attempt<(c_int, c_int, *mut E, c_int)> {
    Ok((int(view.rows())?, int(view.cols())?, view.as_ptr().raw().cast_mut(), int(view.ld())?))
}

/// A vector's length, pointer and increment. The library multiplies the two in 32 bits.
pub fn vector<E: Element, A: Access>(x: &Strided<E, Cpu, A>) -> Attempt<(c_int, *mut E, c_int)> {
    int(x.cols().saturating_mul(x.ld()))?;
    raw(x).map(|(_, len, first, increment)| (len, first, increment))
}

pub fn int(size: usize) -> Attempt<c_int> {
    size.try_into().map_err(|_| Refusal::Declined("takes only sizes of 32 bits"))
}

/// A flag's letter.
pub trait Flag {
    fn letter(self) -> c_char;
}

macro_rules! letters {
    ($($flag:ty = $letters:literal),*) => {$(
        impl Flag for $flag {
            fn letter(self) -> c_char {
                $letters[self as usize] as c_char
            }
        }
    )*};
}

letters!(Op = b"NTC", Uplo = b"LU", Part = b"ALU", Side = b"LR", Diag = b"NU", Norm = b"M1IF", Eigen = b"NV");

/// Runs a call with the threads that the library may have here.
pub fn run<R>(ctx: &ExecutionContext<Cpu>, call: impl FnOnce() -> R) -> Attempt<R> {
    Ok(threads::with_threads(threads::allowed(ctx), call))
}

/// The same for a vector routine, which OpenBLAS keeps on the calling thread, and out of its buffers, if it is short.
#[inline]
pub fn run_on_vector<R>(len: c_int, ctx: &ExecutionContext<Cpu>, call: impl FnOnce() -> R) -> Attempt<R> {
    if len <= 8192 { Ok(call()) } else { run(ctx, call) }
}

/// The length that a workspace query answered. An `f32` may have been rounded down, so it is rounded up again.
pub fn queried_len<T: Scalar>(answer: T) -> usize {
    let len = answer.re().to_f64();
    (if len < 1.0 / T::epsilon().to_f64() { len } else { len * (1.0 + T::epsilon().to_f64()) }).ceil().max(1.0) as usize
}

/// Lends `call` an array of `len` values, and that length.
pub fn with_array<E: Element, R>(
    len: usize,
    ctx: &ExecutionContext<Cpu>,
    call: impl FnOnce(*mut E, c_int) -> Attempt<R>,
) -> Attempt<R> {
    let count = int(len)?;
    ctx.workspace(len.max(1), 1, |mut array| Ok(call(array.as_mut_ptr().raw(), count)))?
}

/// Calls a routine twice: to ask for its workspace, and with it. `call` returns `info`. `least` is the documented
/// minimum, and `blocked` the dimension for which the routine would like a block of columns.
pub fn with_work<T: Scalar>(
    least: usize,
    blocked: usize,
    ctx: &ExecutionContext<Cpu>,
    mut call: impl FnMut(*mut T, c_int) -> c_int,
) -> Attempt<c_int> {
    // The query multiplies a dimension by a block size, of at most 64, in 32 bits.
    int(least.max(blocked.saturating_mul(64).saturating_add(1 << 13)))?;
    let mut answer = T::zero();
    call(&raw mut answer, -1);
    with_array(queried_len(answer).max(least), ctx, |work, len| run(ctx, || call(work, len)))
}

/// Makes a call that has an `info` argument return it.
pub fn info(call: impl FnOnce(*mut c_int)) -> c_int {
    let mut info = 0;
    call(&raw mut info);
    info
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_workspace_size_survives_f32() {
        let needed = 1 + 6 * 2895 + 2 * 2895 * 2895;
        assert!((needed as f32 as usize) < needed && super::queried_len(needed as f32) >= needed);
        assert_eq!(super::queried_len(4096.0), 4096);
    }
}
