//! Vendor functions that are generic over the scalar, and the C forms of our arguments.

use std::ffi::c_int;
use std::sync::OnceLock;

use tileblas_handles::{Access, Device, Element, Strided};

use super::{Api, Flags, VENDORS, Vendor};
use crate::prelude::*;

type Found = (String, Option<unsafe extern "C" fn()>);

/// The four symbols of one routine, for each vendor. Each is looked up on first use, and one that is missing declines.
pub struct Symbols([[OnceLock<Found>; 4]; VENDORS]);

impl Symbols {
    pub const fn new() -> Self {
        Self([const { [const { OnceLock::new() }; 4] }; VENDORS])
    }

    #[inline]
    pub fn get<T: Scalar, V: Vendor>(&self, api: Api<V>, names: [&str; 4]) -> Attempt<(unsafe extern "C" fn(), &str)> {
        let (symbol, address) = self.0[V::INDEX][T::DTYPE as usize].get_or_init(|| {
            let symbol = (api.symbol)(names[T::DTYPE as usize]);
            // SAFETY: any function has this representation, and the caller gives it its real type.
            let address = unsafe { api.library.symbol(&symbol) };
            (symbol, address)
        });
        match address {
            Some(address) => Ok((*address, symbol)),
            None if api.library.load().is_err() => Err(Refusal::Declined("is not installed")),
            None => Err(Refusal::Declined("lacks this routine in the installed version")),
        }
    }
}

/// A routine's four names: one stem for all, or one for real and one for complex data.
macro_rules! names {
    ($name:literal) => {
        names!($name, $name)
    };
    ($real:literal, $complex:literal) => {
        [concat!("s", $real), concat!("d", $real), concat!("c", $complex), concat!("z", $complex)]
    };
}
pub(crate) use names;

/// Declares functions of one library. Each takes the context first, in place of the handle, and checks the status.
macro_rules! bind {
    ($api:ident; $($(#[$attribute:meta])* fn $name:ident = $names:expr, ($($argument:ident: $type:ty),* $(,)?);)*) => {
        $($(#[$attribute])* pub unsafe fn $name<T: Scalar, V: Vendor>(ctx: &ExecutionContext<V>, $($argument: $type),*) -> Attempt {
            use $crate::providers::gpu::binding::{Argument, Symbols};
            static SYMBOLS: Symbols = Symbols::new();
            let (address, symbol) = SYMBOLS.get::<T, V>(V::$api, $names)?;
            let handle = (V::$api.handle)(ctx)?;
            // SAFETY: this is the function's signature, and the caller vouches for the arguments.
            let status = unsafe {
                let function: unsafe extern "C" fn(*mut std::ffi::c_void, $(<$type as Argument>::C),*) -> std::ffi::c_int =
                    std::mem::transmute(address);
                function(handle, $($argument.to_c(&V::FLAGS)),*)
            };
            if status == 0 { Ok(()) } else { Ok((V::$api.check)(status, symbol)?) }
        })*

        /// Each function's symbol, and its type without the handle and the status.
        #[cfg(test)]
        #[allow(dead_code, reason = "only AMD's headers are checked")]
        pub fn signatures<T: Scalar, V: Vendor>() -> Vec<(String, &'static str)> {
            vec![$(((V::$api.symbol)($names[T::DTYPE as usize]), std::any::type_name::<fn($($type),*)>())),*]
        }
    };
}
pub(crate) use bind;

/// What a function in a table can take.
pub trait Argument {
    type C;

    fn to_c(self, flags: &Flags) -> Self::C;
}

/// Makes types arguments that are passed as they are.
macro_rules! passed_as_is {
    ($($(<$generic:ident> for)? [$type:ty]),*) => {$(
        impl$(<$generic>)? $crate::providers::gpu::binding::Argument for $type {
            type C = Self;

            fn to_c(self, _: &$crate::providers::gpu::Flags) -> Self {
                self
            }
        }
    )*};
}
#[cfg(feature = "rocm")]
pub(crate) use passed_as_is;

passed_as_is!(<T> for [*mut T], <T> for [*const T], [c_int], [i8], [i64], [usize]);

/// Where a BLAS handle takes its scalars from, and leaves its results.
#[derive(Clone, Copy)]
pub enum PointerMode {
    Host,
    Device,
}

macro_rules! flags {
    ($($flag:ty = $values:ident),*) => {$(
        impl Argument for $flag {
            type C = c_int;

            fn to_c(self, flags: &Flags) -> c_int {
                flags.$values[self as usize]
            }
        }
    )*};
}

flags!(Op = op, Uplo = uplo, Side = side, Diag = diag, PointerMode = pointer_mode);

/// A scalar on the host as the libraries read it: their complex types may be aligned to their size, and Rust's are not.
#[repr(C, align(16))]
pub struct Aligned<T>(pub T);

impl<T> Aligned<T> {
    pub fn as_ptr(&self) -> *const T {
        &self.0
    }
}

/// A size that the checks above the providers have already bounded.
#[inline]
pub fn int(size: usize) -> c_int {
    size as c_int
}

/// The pointer and the leading dimension of a view.
#[inline]
pub fn raw<T: Element, V: Device<Address = u64>, A: Access>(view: &Strided<T, V, A>) -> (*mut T, c_int) {
    (std::ptr::without_provenance_mut(view.as_ptr().address() as usize), int(view.ld()))
}

/// Lends `call` a device pointer to `len` values.
pub fn with_array<E: Element, V: Vendor>(
    len: usize,
    ctx: &ExecutionContext<V>,
    call: impl FnOnce(*mut E) -> Attempt,
) -> Attempt {
    ctx.workspace(len.max(1), 1, |array| Ok(call(raw(&array).0)))?
}

pub const TOO_LARGE: &str = "counts elements in 32 bits";

/// Declines operands whose elements a 32-bit routine cannot count.
pub fn require_32_bits<T: Scalar, V: Vendor>(operands: &[View<T, V>]) -> Attempt {
    crate::providers::require(
        operands.iter().all(|operand| operand.ld() * operand.cols() <= c_int::MAX as usize),
        TOO_LARGE,
    )
}
