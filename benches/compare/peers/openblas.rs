//! OpenBLAS, loaded at run time from `TILEBLAS_PEER_OPENBLAS` or the library search path.

use std::ffi::{CStr, c_char, c_int};
use std::sync::LazyLock;
use std::time::Duration;

use libloading::Library;
use tileblas::prelude::*;
use tileblas::{Element, Shared, Strided};

use super::foreign::{ForeignCall, Words};
use super::{Arg, Peers, Signature};
use crate::case::{Operands, Peer};

static OPENBLAS: LazyLock<Option<Library>> = LazyLock::new(|| {
    let path = std::env::var_os("TILEBLAS_PEER_OPENBLAS").unwrap_or_else(|| "libopenblas.so.0".into());
    // SAFETY: OpenBLAS's initializer only starts its threads.
    unsafe { Library::new(path) }.ok()
});

/// The call, with `len` values of workspace, or as a query for −1.
fn bind<T: Scalar>(library: &Library, signature: &Signature<T>, n: usize, len: c_int) -> Option<ForeignCall> {
    let mut words = Words::default();
    for &arg in &signature.args {
        match arg {
            Arg::Flag(letter, _) => words.reference(letter),
            Arg::Int(value) => words.reference(value as c_int),
            Arg::Scalar(value) => words.reference(value),
            Arg::Pointer(address) => words.value(address),
        };
    }
    let mut array = |len: usize, with_length: Option<c_int>| {
        words.room(len * size_of::<T>());
        with_length.map(|len| words.reference(len)).is_some()
    };
    if asks_for_workspace(signature) {
        array(len.max(1) as usize, Some(len));
    }
    let (reals, integers) = (1 + 5 * n + 2 * n * n, 3 + 5 * n);
    match signature.routine {
        "heevd" => array(reals, Some(reals as c_int)) && array(integers, Some(integers as c_int)),
        "syevd" => array(integers, Some(integers as c_int)),
        "gesvd" if T::IS_COMPLEX => array(5 * n, None),
        _ => false,
    };
    if matches!(signature.ending, "work" | "info") {
        words.reference(0 as c_int);
    }
    let name = match signature.prefixed().as_str() {
        "crot" => "csrot".to_owned(),
        "zrot" => "zdrot".to_owned(),
        name => name.to_owned(),
    };
    words.bind(library, &format!("{name}_"))
}

fn asks_for_workspace<T>(signature: &Signature<T>) -> bool {
    signature.ending == "work" && !matches!(signature.routine, "potrf" | "potri" | "trtri" | "lauum" | "getrf")
}

impl Peers for Cpu {
    fn describe() -> String {
        let Some(library) = &*OPENBLAS else {
            return "peers: faer alone. OpenBLAS was not found: set TILEBLAS_PEER_OPENBLAS to its library".to_owned();
        };
        // SAFETY: this is the function's type, and it returns a static string.
        let config = unsafe {
            CStr::from_ptr(library.get::<extern "C" fn() -> *const c_char>("openblas_get_config").unwrap()())
        };
        format!("peers: faer, and {}", config.to_string_lossy())
    }

    fn address_of<E: Element>(view: Strided<E, Self, Shared>) -> usize {
        view.as_ptr().raw().expose_provenance()
    }

    fn peers<T: Scalar>(signature: &str, operands: &Operands<T, Self>) -> Result<Vec<Peer>> {
        let Some(library) = &*OPENBLAS else { return Ok(Vec::new()) };
        let (signature, n) = (Signature::parse(signature, operands), operands.reals.rows());
        // SAFETY: this is the function's type.
        let set_threads = *unsafe { library.get::<extern "C" fn(c_int)>("openblas_set_num_threads") }.unwrap();
        let peer = |(label, threads): (&str, usize)| {
            let mut len = 0;
            if asks_for_workspace(&signature) {
                let query = bind(library, &signature, n, -1)?;
                query.call::<()>();
                let after_work = match signature.routine {
                    "heevd" => 6,
                    "syevd" => 4,
                    routine => 2 + usize::from(routine == "gesvd" && T::IS_COMPLEX),
                };
                len = (query.output::<T>(after_work).re().to_f64() * 1.0001) as c_int + 1;
            }
            let (call, returned) = (bind(library, &signature, n, len)?, operands.returned.clone());
            let peer = match signature.ending {
                "->scalar" => Peer::new(label, move || returned.set(call.call::<T>().to_c64())),
                "->real" => Peer::new(label, move || returned.set(call.call::<T::Real>().to_c64())),
                "->index" => Peer::new(label, move || returned.set(f64::from(call.call::<c_int>()).into())),
                _ => Peer::new(label, move || call.call::<()>()),
            };
            let lingers = Duration::from_millis(if threads > 1 { 130 } else { 0 });
            Some(Peer { begin_turn: Box::new(move || set_threads(threads as c_int)), lingers, ..peer })
        };
        let all_threads = ExecutionContext::<Cpu>::new()?.queue().threads();
        Ok([("openblas", all_threads), ("openblas, 1 thread", 1)].into_iter().filter_map(peer).collect())
    }
}
