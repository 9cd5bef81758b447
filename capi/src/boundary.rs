//! How an outcome reaches a Fortran caller. No panic gets past here.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tileblas::Error;

/// The `info` of a failure that LAPACK has no number for. LAPACKE uses it for a lack of memory.
const FAILED: i32 = -1010;

pub type Outcome = Result<(), Fault>;

pub enum Fault {
    /// The argument at this position, counted from 1, is illegal.
    Argument(i32),
    /// The pivot at this position, counted from 0, is zero or not positive.
    Pivot(usize),
    /// The library could not do the job.
    Failure(String),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::NotPositiveDefinite { position, .. } | Error::Singular { position, .. } => Self::Pivot(position),
            other => Self::Failure(other.to_string()),
        }
    }
}

/// Writes a line to standard error, if that can be written to.
pub fn report(message: std::fmt::Arguments) {
    _ = std::io::stderr().write_all(format!("tileblas: {message}\n").as_bytes());
}

/// Runs `body`, with a panic as a failure. The panic's own message has been printed by then.
pub fn catching(body: impl FnOnce() -> Outcome) -> Outcome {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(Fault::Failure("an internal error".to_owned())))
}

/// Runs the routine `name`, and returns its `info`.
pub fn guard(name: &'static str, body: impl FnOnce() -> Outcome) -> i32 {
    match catching(body) {
        Ok(()) => 0,
        Err(Fault::Pivot(position)) => position as i32 + 1,
        Err(Fault::Argument(position)) => {
            refuse(name, position);
            -position
        }
        Err(Fault::Failure(why)) => {
            report(format_args!("{name} failed, and its output is NaN: {why}"));
            FAILED
        }
    }
}

type Xerbla = unsafe extern "C" fn(name: *const u8, position: &i32, name_len: usize);

/// Nothing here needs dropping, since some handlers leave by `longjmp`.
fn refuse(name: &str, position: i32) {
    let mut padded = *b"      \0";
    padded.iter_mut().zip(name.bytes()).for_each(|(to, letter)| *to = letter.to_ascii_uppercase());
    match xerbla() {
        // SAFETY: this is its signature, and the name has six letters.
        Some(xerbla) => unsafe { xerbla(padded.as_ptr(), &position, 6) },
        None => report(format_args!("on entry to {name}, parameter number {position} had an illegal value")),
    }
}

// A weak reference, which Rust can only make in assembly. It also makes the linker export a program's own handler.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
std::arch::global_asm!(
    ".weak xerbla_",
    ".pushsection .data.rel.ro, \"aw\"",
    ".balign 8",
    ".globl tileblas_xerbla",
    ".hidden tileblas_xerbla",
    "tileblas_xerbla: .quad xerbla_",
    ".popsection",
);

/// The program's `xerbla_`, or its BLAS's. We export none, so as not to replace either.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn xerbla() -> Option<Xerbla> {
    unsafe extern "C" {
        safe static tileblas_xerbla: Option<Xerbla>;
    }
    tileblas_xerbla
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
fn xerbla() -> Option<Xerbla> {
    None
}
