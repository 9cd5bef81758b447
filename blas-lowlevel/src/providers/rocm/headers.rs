//! Holds each signature and constant that we use against AMD's headers, by compiling assertions about them.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use tileblas_handles::rocm::abi::{self, Constant, Signature};
use tileblas_handles::{Rocm, c32, c64};

use super::sys;
use crate::prelude::*;
use crate::providers::gpu::blas;

/// An argument fits if it has the header's type. A pointer may gain `const`, and an enum must have the size of an `int`.
const PRELUDE: &str = "
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <rocsolver/rocsolver.h>
#include <rocsparse/rocsparse.h>
#include <type_traits>
template <class Ours, class Theirs> constexpr bool fits =
    std::is_same_v<Ours, Theirs> && (!std::is_enum_v<Theirs> || sizeof(Theirs) == sizeof(int));
template <class T> constexpr bool fits<T*, const T*> = true;
template <class R, class... Ours, class S, class... Theirs> constexpr bool calls(R (*)(Ours...), S (*)(Theirs...)) {
    return fits<R, S> && (fits<Ours, Theirs> && ...);
}
template <class Function> constexpr Function* ours = nullptr;
static_assert(sizeof(rocblas_float_complex) == 8 && sizeof(rocblas_double_complex) == 16);
";

fn c_type(rust: &str) -> String {
    if let Some(pointee) = rust.strip_prefix("*mut ") {
        return c_type(pointee) + "*";
    }
    if let Some(pointee) = rust.strip_prefix("*const ") {
        return c_type(pointee) + " const*";
    }
    let c = match rust.rsplit("::").next().expect("a split has a part") {
        "i8" | "u8" => "char",
        "i32" => "int",
        "u32" => "unsigned",
        "i64" => "int64_t",
        "usize" => "size_t",
        "f32" => "float",
        "f64" => "double",
        "c_void" => "void",
        "Complex<f32>" => "rocblas_float_complex",
        "Complex<f64>" => "rocblas_double_complex",
        "Op" => "rocblas_operation",
        "Uplo" => "rocblas_fill",
        "Side" => "rocblas_side",
        "Diag" => "rocblas_diagonal",
        "PointerMode" => "rocblas_pointer_mode",
        named_as_in_c => named_as_in_c,
    };
    c.to_owned()
}

/// A type that names no result is from a table, and leaves out the handle and the status.
fn assert_signature((name, rust): &Signature) -> String {
    let (arguments, returned) = rust.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).expect("a function");
    let mut arguments: Vec<_> = arguments.split(", ").filter(|argument| !argument.is_empty()).map(c_type).collect();
    let returned = returned.strip_prefix(" -> ").map(c_type).unwrap_or_else(|| {
        arguments.insert(0, "rocblas_handle".to_owned());
        "rocblas_status".to_owned()
    });
    format!("static_assert(calls(ours<{returned}({})>, ours<decltype({name})>), \"{name}\");\n", arguments.join(", "))
}

fn compile(signatures: &[Signature], constants: &[Constant]) -> Output {
    let values = constants.iter().map(|(name, value)| format!("static_assert({name} == {value});\n"));
    let source: String = signatures.iter().map(assert_signature).chain(values).collect();
    let root = ["HIP_PATH", "ROCM_PATH"].into_iter().find_map(std::env::var_os).unwrap_or("/opt/rocm".into());
    let mut compiler = Command::new("c++")
        .args(["-std=c++17", "-fsyntax-only", "-x", "c++", "-", "-I"])
        .arg(std::path::Path::new(&root).join("include"))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("a C++ compiler");
    let mut input = compiler.stdin.take().expect("it is piped");
    // From a thread, since the compiler may fill the pipe of its messages first.
    std::thread::spawn(move || input.write_all([PRELUDE, &source].concat().as_bytes()));
    compiler.wait_with_output().unwrap()
}

fn tables<T: Scalar>() -> Vec<Signature> {
    [blas::signatures::<T, Rocm>(), sys::blas::signatures::<T, Rocm>(), sys::solver::signatures::<T, Rocm>()].concat()
}

/// With `--nocapture` it lists the symbols.
#[test]
fn all_that_we_use_is_as_in_the_headers() {
    let signatures = [abi::signatures(), tables::<f32>(), tables::<f64>(), tables::<c32>(), tables::<c64>()].concat();
    signatures.iter().for_each(|(name, _)| println!("{name}"));
    let output = compile(&signatures, &[abi::constants(), sys::constants()].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_difference_from_the_headers_is_found() {
    let lauum = |rust| compile(&[("rocsolver_dlauum".to_owned(), rust)], &[]).status.success();
    assert!(lauum("fn(Uplo, i32, *mut f64, i32)"));
    for wrong in [
        "fn(Side, i32, *mut f64, i32)",
        "fn(Uplo, i64, *mut f64, i32)",
        "fn(Uplo, i32, *const f64, i32)",
        "fn(Uplo, i32, *mut f64, i32, *mut i32)",
    ] {
        assert!(!lauum(wrong), "{wrong}");
    }
    assert!(!compile(&[], &[("rocblas_fill_lower", 121)]).status.success());
}
