//! The shared library as other programs meet it: preloaded under Netlib's testers and SciPy, and linked from C.

mod netlib;

use std::path::{Path, PathBuf};
use std::process::Command;

use tileblas::prelude::*;
use tileblas_testkit::Suite;

const PYTHON: &str = "/usr/bin/python3";

fn main() {
    let mut suite = Suite::default();
    netlib::register(&mut suite);
    suite.needing("cc", || runs(Command::new("cc").arg("--version"))).add("a_c_program_links_it", a_c_program_links_it);
    let has_scipy = || runs(Command::new(PYTHON).args(["-c", "import scipy"]));
    suite.needing("scipy", has_scipy).add("scipy_runs_through_it", scipy_runs_through_it);
    suite.run()
}

fn runs(command: &mut Command) -> Result<()> {
    let works = command.output().is_ok_and(|output| output.status.success());
    works.then_some(()).ok_or_else(|| Error::unavailable(format!("{command:?}"), "it does not run"))
}

/// Cargo, and a bundle for a GPU host, put the library beside the tests.
fn library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libtileblas_capi.so")
}

/// What a program printed.
struct Printed {
    stdout: String,
    stderr: String,
}

impl Printed {
    #[track_caller]
    fn by(command: &mut Command) -> Self {
        let output = command.env("TILEBLAS_EXPLAIN", "1").output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
        Self { stdout, stderr }
    }

    #[track_caller]
    fn assert_reached(&self, routine: &str, backend: &str) {
        assert!(
            self.stderr.contains(&format!("tileblas: {routine} on {backend}: ")),
            "no {routine} in\n{}",
            self.stderr
        );
    }
}

/// Compiles `source` against our header, and returns the product.
fn compile(source: &str, folder: &Path, options: &[&str]) -> PathBuf {
    std::fs::write(folder.join("tileblas.h"), include_str!("../../include/tileblas.h")).unwrap();
    std::fs::write(folder.join("source.c"), source).unwrap();
    let common = ["-Wall", "-Wextra", "-Werror", "source.c", "-o", "built"];
    Printed::by(Command::new("cc").current_dir(folder).args(common).args(options));
    folder.join("built")
}

fn a_c_program_links_it() -> Result<()> {
    let (folder, library) = (tempfile::tempdir().unwrap(), library());
    let program = compile(include_str!("linked.c"), folder.path(), &[library.to_str().unwrap(), "-pthread", "-lm"]);
    let printed = Printed::by(Command::new(&program).env("TILEBLAS_BACKEND", "cpu"));
    assert_eq!(printed.stdout, "all checks passed\n");
    ["dgemm", "dpotrf", "zherk", "sgeqrf"].iter().for_each(|routine| printed.assert_reached(routine, "cpu"));

    let printed = Printed::by(Command::new(&program).env("TILEBLAS_BACKEND", "abacus").env("TILEBLAS_TILE", "0"));
    assert!(
        ["TILEBLAS_BACKEND is \"abacus\"", "TILEBLAS_TILE is \"0\""].iter().all(|text| printed.stderr.contains(text))
    );
    if ExecutionContext::<Cuda>::new().is_err() {
        let printed = Printed::by(Command::new(&program).env("TILEBLAS_BACKEND", "cuda"));
        assert!(printed.stderr.contains("runs on the CPU, as may later calls: cuda is unavailable"));
    }
    let printed = Printed::by(Command::new(&program).arg("broken").env("TILEBLAS_OPS", "gemm:abacus"));
    assert!(printed.stdout == "all checks passed\n" && printed.stderr.contains("unknown provider `abacus`"));
    Ok(())
}

fn scipy_runs_through_it() -> Result<()> {
    let mut python = Command::new(PYTHON);
    let printed = Printed::by(python.args(["-c", include_str!("through_scipy.py")]).env("LD_PRELOAD", library()));
    assert_eq!(printed.stdout, "all checks passed\n");
    for letter in ["s", "d", "c", "z"] {
        let q = if matches!(letter, "s" | "d") { "orgqr" } else { "ungqr" };
        for routine in ["potrf", "potrs", "getrf", "getrs", "geqrf", q] {
            printed.assert_reached(&format!("{letter}{routine}"), "cpu");
        }
    }
    Ok(())
}
