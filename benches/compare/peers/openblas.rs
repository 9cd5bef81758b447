//! OpenBLAS, loaded at run time from `TILEBLAS_PEER_OPENBLAS` or the library search path.

use std::ffi::{CStr, c_char, c_int};
use std::sync::LazyLock;
use std::time::Duration;

use libloading::Library;
use tileblas::prelude::*;

use super::{Arg, Peers, Words, prefix};
use crate::case::Peer;

static OPENBLAS: LazyLock<Option<Library>> = LazyLock::new(|| {
    let path = std::env::var_os("TILEBLAS_PEER_OPENBLAS").unwrap_or_else(|| "libopenblas.so.0".into());
    // SAFETY: OpenBLAS's initializer only starts its threads.
    unsafe { Library::new(path) }.ok()
});

fn fortran_words<T: Scalar>(args: &[Arg<T>]) -> Words {
    let mut words = Words::default();
    for &arg in args {
        match arg {
            Arg::Op(op) => words.reference(b"NTC"[op as usize]),
            Arg::Uplo(uplo) => words.reference(b"LU"[uplo as usize]),
            Arg::Int(value) => words.reference(value as c_int),
            Arg::Scalar(value) => words.reference(value),
            Arg::Strided(address, stride) => words.value(address).reference(stride as c_int),
        };
    }
    words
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

    fn address_of<T: Scalar>(matrix: &Matrix<T, Self>) -> usize {
        matrix.as_tile().as_ptr().raw().expose_provenance()
    }

    fn blas<T: Scalar>(name: &str, args: &[Arg<T>]) -> Result<Vec<Peer>> {
        let Some(library) = &*OPENBLAS else { return Ok(Vec::new()) };
        // SAFETY: this is the function's type.
        let set_threads = *unsafe { library.get::<extern "C" fn(c_int)>("openblas_set_num_threads") }.unwrap();
        let all_threads = ExecutionContext::<Cpu>::new()?.queue().threads();
        let peer = |(label, threads): (&str, usize)| {
            let call = fortran_words(args).bind(library, &format!("{}{name}_", prefix::<T>()))?;
            Ok(Peer {
                begin_turn: Box::new(move || set_threads(threads as c_int)),
                lingers: Duration::from_millis(if threads > 1 { 130 } else { 0 }),
                ..Peer::new(label, move || _ = call.call())
            })
        };
        [("openblas", all_threads), ("openblas, 1 thread", 1)].into_iter().map(peer).collect()
    }

    fn potrf<T: Scalar>(uplo: Uplo, a: &mut Matrix<T, Self>, _: &ExecutionContext<Self>) -> Result<Vec<Peer>> {
        let info = Arg::Int(0);
        Self::blas("potrf", &[Arg::Uplo(uplo), Arg::Int(a.rows()), Arg::matrix(a), info])
    }
}
