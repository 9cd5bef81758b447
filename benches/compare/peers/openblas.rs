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

/// # Safety
///
/// `F` is the function's type.
pub unsafe fn function<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the caller's promise. The library is never unloaded.
    unsafe { OPENBLAS.as_ref()?.get::<F>(name) }.ok().map(|symbol| *symbol)
}

/// The call, and the array that is to be cleared before it. Its workspace is more than any routine can use.
fn bind<T: Scalar>(
    library: &Library,
    signature: &Signature<T>,
    m: usize,
    n: usize,
) -> Option<(ForeignCall, Option<usize>)> {
    let (mut words, mut zeros) = (Words::default(), None);
    for &arg in &signature.args {
        match arg {
            Arg::Flag(letter, _) => words.reference(letter),
            Arg::Int(value) => words.reference(value as c_int),
            Arg::Scalar(value) => words.reference(value),
            Arg::Pointer(address) => words.value(address),
            Arg::Scratch(_) => words.room(16 * n),
            Arg::Items(..) | Arg::Statuses | Arg::AllPivots => return None,
        };
        zeros = zeros.or(matches!(arg, Arg::Scratch(true)).then(|| words.last()));
    }
    // The arrays of workspace: an `s` for each that is followed by its size, and an `a` for each that is not.
    let arrays = match signature.routine {
        _ if signature.ending != "work" => "",
        "potrf" | "potri" | "trtri" | "lauum" | "getrf" => "",
        "gecon" | "pocon" => "aa",
        "syevd" | "sygvd" | "syevr" => "ss",
        "heevd" | "hegvd" | "heevr" => "sss",
        "gesdd" => ["sa", "saa"][usize::from(T::IS_COMPLEX)],
        "gesvd" | "gelsy" if T::IS_COMPLEX => "sa",
        _ => "s",
    };
    let len = 8 * n * n + 256 * (m + n) + 8192;
    for kind in arrays.chars() {
        words.room(len * size_of::<T>());
        if kind == 's' {
            words.reference(len.min(c_int::MAX as usize) as c_int);
        }
    }
    if matches!(signature.ending, "work" | "info") {
        words.reference(0 as c_int);
    }
    let name = match signature.prefixed().as_str() {
        "crot" => "csrot".to_owned(),
        "zrot" => "zdrot".to_owned(),
        name => name.to_owned(),
    };
    words.bind(library, &format!("{name}_")).map(|call| (call, zeros))
}

impl Peers for Cpu {
    fn sparse_peers<T: super::Number>(a: &sparse::HostSparse<T>, operands: &Operands<T, Self>) -> Result<Vec<Peer>> {
        super::sparse_on_the_host::peers(a, operands)
    }

    fn libraries() -> String {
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
            let ((call, zeros), returned) = (bind(library, &signature, operands.rows, n)?, operands.returned.clone());
            let peer = match signature.ending {
                "->scalar" => Peer::new(label, move || returned.set(call.call::<T>().to_c64())),
                "->real" => Peer::new(label, move || returned.set(call.call::<T::Real>().to_c64())),
                "->index" => Peer::new(label, move || returned.set(f64::from(call.call::<c_int>()).into())),
                _ => Peer::new(label, move || {
                    // SAFETY: the call owns this room, which has more than `n` integers.
                    zeros.inspect(|&room| unsafe {
                        std::ptr::with_exposed_provenance_mut::<c_int>(room).write_bytes(0, n)
                    });
                    call.call::<()>();
                }),
            };
            let lingers = Duration::from_millis(if threads > 1 { 130 } else { 0 });
            Some(Peer { begin_turn: Box::new(move || set_threads(threads as c_int)), lingers, ..peer })
        };
        let all_threads = ExecutionContext::<Cpu>::new()?.queue().threads();
        Ok([("openblas", all_threads), ("openblas, 1 thread", 1)].into_iter().filter_map(peer).collect())
    }
}
