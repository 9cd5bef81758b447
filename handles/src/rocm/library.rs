//! Finding AMD's libraries, and refusing those from before ROCm 6.
//!
//! The version has to be asked for: `trmm` took other arguments under the same symbol in ROCm 5.

use std::any::type_name;
use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use super::abi::Signature;
use super::handle::{self, rocblas_status, rocblas_status_success};
use super::hip;
use crate::gpu::Library;
use crate::{Error, Result};

/// rocBLAS.
pub static ROCBLAS: Library = Library::new("rocBLAS", open_rocblas, handle::SYMBOLS);

/// rocSOLVER.
pub static ROCSOLVER: Library = Library::new("rocSOLVER", || open("rocsolver", 0, [3, 24]), "");

/// rocSPARSE.
pub static ROCSPARSE: Library = Library::new("rocSPARSE", || find("rocsparse", 1), super::sparse::SYMBOLS);

/// Declares functions without which a library counts as too old.
macro_rules! functions {
    ($library:ident; $(fn $name:ident($($argument:ident: $type:ty),*) -> $returned:ty;)*) => {
        $(
        /// The function of this name.
        ///
        /// # Safety
        ///
        /// As AMD documents it.
        pub unsafe fn $name($($argument: $type),*) -> Result<$returned> {
            $library.load()?;
            // SAFETY: this is the function's type, and the caller vouches for the arguments.
            unsafe {
                let function = $library.symbol::<unsafe extern "C" fn($($type),*) -> $returned>(stringify!($name));
                Ok(function.expect("loading has found it")($($argument),*))
            }
        })*

        pub(super) const SYMBOLS: &str = stringify!($($name)*);

        pub(super) fn signatures() -> Vec<$crate::rocm::abi::Signature> {
            vec![$((stringify!($name).to_owned(), std::any::type_name::<unsafe extern "C" fn($($type),*) -> $returned>())),*]
        }
    };
}
pub(super) use functions;

type VersionString = unsafe extern "C" fn(*mut c_char, usize) -> rocblas_status;

pub fn signatures() -> Vec<Signature> {
    ["rocblas", "rocsolver"].map(|file| (version_symbol(file), type_name::<VersionString>())).into()
}

fn version_symbol(file: &str) -> String {
    format!("{file}_get_version_string")
}

/// rocBLAS 4 goes with HIP 6, and 5 with 7. Another would bring a second runtime into the process.
fn open_rocblas() -> Result<&'static libloading::Library, String> {
    let (hip_major, _) = hip::version().map_err(|why| why.to_string())?;
    open("rocblas", hip_major.max(6) - 2, [4, 0])
}

fn find(file: &str, soname: i32) -> Result<&'static libloading::Library, String> {
    let unversioned = libloading::library_filename(file).to_string_lossy().into_owned();
    let names = [format!("{unversioned}.{soname}"), unversioned];
    let root = std::env::var_os("ROCM_PATH").filter(|root| !root.is_empty()).unwrap_or("/opt/rocm".into());
    let folders = [PathBuf::new(), PathBuf::from(root).join("lib")];
    let mut paths = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    // SAFETY: loading runs the library's initializers, which AMD's libraries allow on any thread.
    let Some(library) = paths.find_map(|path| unsafe { libloading::Library::new(path) }.ok()) else {
        return Err(format!("{} was not found on the library search path or in {}", names[0], folders[1].display()));
    };
    Ok(Box::leak(Box::new(library)))
}

fn open(file: &str, soname: i32, oldest: [u32; 2]) -> Result<&'static libloading::Library, String> {
    let library = find(file, soname)?;
    let version = version_of(library, file)?;
    if version.split('.').map(|part| part.parse().unwrap_or(0)).take(2).lt(oldest) {
        return Err(format!("version {version} is too old: ROCm 6 has {}.{} or later", oldest[0], oldest[1]));
    }
    Ok(library)
}

fn version_of(library: &libloading::Library, file: &str) -> Result<String, String> {
    let (symbol, mut text) = (version_symbol(file), [0u8; 256]);
    // SAFETY: this is the function's type, and the text's last byte stays zero.
    let status = unsafe { library.get::<VersionString>(symbol.as_str()).map(|get| get(text.as_mut_ptr().cast(), 255)) };
    if status.ok() != Some(rocblas_status_success) {
        return Err(format!("it has no working {symbol}"));
    }
    Ok(CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned())
}

/// The version of rocBLAS, or why it cannot be used.
pub fn rocblas_version() -> Result<String> {
    version_of(ROCBLAS.load()?, "rocblas").map_err(|why| Error::unavailable("rocBLAS", why))
}

/// The version of rocSOLVER, or why it cannot be used. It needs rocBLAS.
pub fn rocsolver_version() -> Result<String> {
    let library = ROCSOLVER.load()?;
    ROCBLAS.load().and_then(|_| version_of(library, "rocsolver").map_err(|why| Error::unavailable("rocSOLVER", why)))
}
