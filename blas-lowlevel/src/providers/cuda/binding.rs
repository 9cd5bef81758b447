//! Vendor functions that are generic over the scalar, and the C forms of our arguments.

use std::ffi::c_int;
use std::sync::OnceLock;

use tileblas_handles::cuda::{Library, VendorStatus};
use tileblas_handles::{Access, Cuda, Element, Strided};

use crate::prelude::*;

/// The four symbols of one vendor routine. Each is looked up on first use, and one that is missing declines.
pub struct Symbols {
    library: &'static Library,
    names: [&'static str; 4],
    addresses: [OnceLock<Option<unsafe extern "C" fn()>>; 4],
}

impl Symbols {
    pub const fn new(library: &'static Library, names: [&'static str; 4]) -> Self {
        Self { library, names, addresses: [const { OnceLock::new() }; 4] }
    }

    #[inline]
    pub fn get<T: Scalar>(&self) -> Attempt<(unsafe extern "C" fn(), &'static str)> {
        let name = self.names[T::DTYPE as usize];
        // SAFETY: any function has this representation, and the caller gives it its real type.
        match self.addresses[T::DTYPE as usize].get_or_init(|| unsafe { self.library.symbol(name) }) {
            Some(address) => Ok((*address, name)),
            None if self.library.load().is_err() => Err(Refusal::Declined("is not installed")),
            None => Err(Refusal::Declined("lacks this routine in the installed version")),
        }
    }
}

/// Declares functions of one library. Each takes the context first, in place of the handle, and checks the status.
macro_rules! bind {
    ($library:ident, $handle:expr, $status:ty; $(fn $name:ident = $symbols:expr, ($($argument:ident: $type:ty),* $(,)?);)*) => {$(
        pub unsafe fn $name<T: Scalar>(ctx: &ExecutionContext<Cuda>, $($argument: $type),*) -> Attempt {
            static SYMBOLS: Symbols = Symbols::new(&$library, $symbols);
            let (address, name) = SYMBOLS.get::<T>()?;
            let handle = $handle(ctx.queue())?;
            // SAFETY: this is the function's signature, and the caller vouches for the arguments.
            let status = unsafe {
                let function: unsafe extern "C" fn(*mut c_void, $($type),*) -> $status = std::mem::transmute(address);
                function(handle.cast(), $($argument),*)
            };
            Ok(status.check(name)?)
        }
    )*};
}
pub(super) use bind;

/// A scalar on the host as cuBLAS reads it: its complex types are aligned to their size, and Rust's are not.
#[repr(C, align(16))]
pub struct Aligned<T>(pub T);

impl<T> Aligned<T> {
    pub fn as_ptr(&self) -> *const T {
        &self.0
    }
}

/// A library's version, from its `GetProperty`.
///
/// # Safety
///
/// `get` is that function of `library`, and `properties` are the three parts of a version.
pub unsafe fn version<P, S: VendorStatus>(
    library: &Library,
    get: unsafe fn(P, *mut c_int) -> S,
    properties: [P; 3],
) -> Result<String> {
    library.load()?;
    let mut parts = [0; 3];
    for (part, property) in parts.iter_mut().zip(properties) {
        // SAFETY: the library is loaded, and the output is valid.
        unsafe { get(property, part) }.check("GetProperty")?;
    }
    Ok(format!("{}.{}.{}", parts[0], parts[1], parts[2]))
}

/// A size that the checks above the providers have already bounded.
#[inline]
pub fn int(size: usize) -> c_int {
    size as c_int
}

/// The pointer and the leading dimension of a view.
#[inline]
pub fn raw<T: Element, A: Access>(view: &Strided<T, Cuda, A>) -> (*mut T, c_int) {
    (view.as_ptr().raw().cast_mut(), int(view.ld()))
}

/// A flag, with the value that cuBLAS and cuSOLVER give it.
pub trait Flag {
    fn code(self) -> c_int;
}

impl Flag for Op {
    fn code(self) -> c_int {
        match self {
            Self::NoTrans => 0,
            Self::Trans => 1,
            Self::ConjTrans => 2,
        }
    }
}

impl Flag for Uplo {
    fn code(self) -> c_int {
        (self == Self::Upper).into()
    }
}

impl Flag for Side {
    fn code(self) -> c_int {
        (self == Self::Right).into()
    }
}

impl Flag for Diag {
    fn code(self) -> c_int {
        (self == Self::Unit).into()
    }
}
