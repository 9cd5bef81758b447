//! The Fortran symbols of the level-3 BLAS and of LAPACK's factorizations, on host pointers. `docs/drop-in.md` is the
//! manual.
//!
//! An entry point checks its arguments as the reference does, and describes its job. [`place`] runs that on the CPU or
//! on a GPU, and [`boundary`] turns the outcome into `info` or a call of `xerbla`.

mod arguments;
mod blas;
mod boundary;
mod contexts;
mod job;
mod lapack;
mod place;
mod settings;
mod tally;

/// Exports a routine's symbols. The body is generic over `T`, and knows the symbol's name as `$name`.
macro_rules! export {
    ($($symbol:ident: $scalar:ty),+; fn $parameters:tt $(, $info:ident)?; |$name:ident| $body:block) => {
        export!(@each [$($symbol: $scalar),+] $parameters [$($info)?] $name $body);
    };
    (@each [$($symbol:ident: $scalar:ty),+] $parameters:tt $info:tt $name:ident $body:block) => {
        const _: () = {
            export!(@generic $parameters $name $body);
            $(export!(@one $symbol $scalar, $parameters $info);)+
        };
    };
    (@generic ($($argument:ident: $type:ty),+) $name:ident $body:block) => {
        #[allow(unused_variables, reason = "few bodies need the name")]
        unsafe fn generic<T: Scalar>($name: &'static str, $($argument: $type),+) -> $crate::boundary::Outcome {
            // SAFETY: the caller passes what the reference implementation documents.
            unsafe { $body }
        }
    };
    (@one $symbol:ident $scalar:ty, ($($argument:ident: $type:ty),+) [$($info:ident)?]) => {
        const _: () = {
            type T = $scalar;

            /// The hidden lengths that Fortran passes for characters come last, and are not read.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $symbol($($argument: $type,)+ $($info: &mut i32)?) {
                let name = stringify!($symbol).trim_end_matches('_');
                // SAFETY: the caller's promise is passed on.
                let _status = $crate::boundary::guard(name, || unsafe { generic::<T>(name, $($argument),+) });
                $(*$info = _status;)?
            }
        };
    };
}
use export;
