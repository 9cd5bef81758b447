//! How NVIDIA's libraries are called.

use std::ffi::c_int;

use tileblas_handles::cuda::cudarc::cublas::sys as cublas;
use tileblas_handles::cuda::cudarc::cusolver::sys as cusolver;
use tileblas_handles::cuda::cudarc::cusparse::sys as cusparse;
use tileblas_handles::cuda::{CUBLAS, CUSOLVER, CUSPARSE, VendorStatus};
use tileblas_handles::{Cuda, Library};

use crate::prelude::*;
use crate::providers::gpu::{Api, Flags, Vendor};

impl Vendor for Cuda {
    const INDEX: usize = 0;
    const BLAS: Api<Self> = Api {
        library: &CUBLAS,
        symbol: |name| match name {
            "set_pointer_mode" => "cublasSetPointerMode_v2".to_owned(),
            _ if name.ends_with("_strided_batched") => {
                prefixed("cublas", &name.replace("_strided_batched", "StridedBatched"))
            }
            _ if ["geam", "dgmm", "Batched", "Ex"].iter().any(|end| name.ends_with(end)) => prefixed("cublas", name),
            _ => prefixed("cublas", name) + "_v2",
        },
        handle: |ctx| Ok(ctx.queue().cublas()?.cast()),
        check: |status, call| failure(CUBLAS_STATUSES, status, call),
    };
    const SOLVER: Api<Self> = Api {
        library: &CUSOLVER,
        symbol: |name| prefixed("cusolverDn", name),
        handle: |ctx| Ok(ctx.queue().cusolver()?.0.cast()),
        check: |status, call| failure(CUSOLVER_STATUSES, status, call),
    };
    const FLAGS: Flags = Flags { op: [0, 1, 2], uplo: [0, 1], side: [0, 1], diag: [0, 1], pointer_mode: [0, 1] };
}

/// The `cudaDataType` of `T`.
pub fn data_type<T: Scalar>() -> c_int {
    [0, 1, 4, 5][T::DTYPE as usize]
}

fn prefixed(prefix: &str, name: &str) -> String {
    format!("{prefix}{}{}", name[..1].to_ascii_uppercase(), &name[1..])
}

/// The names of the statuses that a routine can return. A newer library may have more.
const CUBLAS_STATUSES: &[(c_int, &str)] = &[
    (1, "NOT_INITIALIZED"),
    (3, "ALLOC_FAILED"),
    (7, "INVALID_VALUE"),
    (8, "ARCH_MISMATCH"),
    (11, "MAPPING_ERROR"),
    (13, "EXECUTION_FAILED"),
    (14, "INTERNAL_ERROR"),
    (15, "NOT_SUPPORTED"),
];

const CUSOLVER_STATUSES: &[(c_int, &str)] = &[
    (1, "NOT_INITIALIZED"),
    (2, "ALLOC_FAILED"),
    (3, "INVALID_VALUE"),
    (4, "ARCH_MISMATCH"),
    (5, "MAPPING_ERROR"),
    (6, "EXECUTION_FAILED"),
    (7, "INTERNAL_ERROR"),
    (9, "NOT_SUPPORTED"),
];

fn failure(names: &[(c_int, &str)], status: c_int, call: &'static str) -> Result<()> {
    let name = names.iter().find(|known| known.0 == status).map(|known| known.1.to_owned());
    Err(Error::Device { call, status: name.unwrap_or_else(|| format!("status {status}")) })
}

pub fn cublas_version() -> Result<String> {
    use cublas::libraryPropertyType_t::*;
    // SAFETY: this is cuBLAS's function.
    unsafe { version(&CUBLAS, cublas::cublasGetProperty, [MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL]) }
}

pub fn cusolver_version() -> Result<String> {
    use cusolver::libraryPropertyType_t::*;
    // SAFETY: this is cuSOLVER's function.
    unsafe { version(&CUSOLVER, cusolver::cusolverGetProperty, [MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL]) }
}

pub fn cusparse_version() -> Result<String> {
    use cusparse::libraryPropertyType_t::*;
    // SAFETY: this is cuSPARSE's function.
    unsafe { version(&CUSPARSE, cusparse::cusparseGetProperty, [MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL]) }
}

/// # Safety
///
/// `get` is the `GetProperty` of `library`, and `properties` are the three parts of a version.
unsafe fn version<P, S: VendorStatus>(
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
