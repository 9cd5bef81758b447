//! Netlib's testers, over the reference BLAS and LAPACK. They exit with 0 whatever they find, so their lines are counted.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tileblas::prelude::*;
use tileblas_testkit::Suite;

use crate::{Printed, compile, library, runs};

pub fn register(suite: &mut Suite) {
    on_backend::<Cpu>(suite);
    on_backend::<Cuda>(suite);
    suite.needing("netlib", || folder().map(drop)).needing("cc", || runs(Command::new("cc").arg("--version")));
    suite.add("netlib::a_planted_error_is_found", a_planted_error_is_found);
}

fn on_backend<B: Backend>(suite: &mut Suite) {
    for (letter, tile) in ['s', 'd', 'c', 'z'].into_iter().flat_map(|letter| [(letter, ""), (letter, "3")]) {
        for path in [None, Some("PO"), Some("GE"), Some("TR"), Some("QR")] {
            let run = Run { letter, backend: B::NAME, tile, preloaded: library().into() };
            let tiles = if tile.is_empty() { "default_tiles" } else { "tiny_tiles" };
            let name = format!("{}::netlib::{letter}::{}::{tiles}", B::NAME, path.unwrap_or("blas"));
            suite.needing("netlib", || folder().map(drop)).needing_backend::<B>().add(&name, move || {
                path.map_or_else(|| run.blas(), |path| run.lapack(path))?.unwrap_or_else(|log| panic!("{log}"));
                Ok(())
            });
        }
    }
}

/// Where Debian's `libblas-test` and `liblapack-test` put their folders `blas` and `lapack`, or a copy of those.
fn folder() -> Result<PathBuf> {
    let debian = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    let folder = PathBuf::from(std::env::var_os("TILEBLAS_TEST_NETLIB").unwrap_or(debian.into()));
    let is_there = ["blas/xblat3d", "lapack/xlintstd"].iter().all(|tester| folder.join(tester).is_file());
    is_there.then_some(folder).ok_or_else(|| Error::unavailable("netlib", "install libblas-test and liblapack-test"))
}

struct Run {
    letter: char,
    backend: &'static str,
    tile: &'static str,
    preloaded: OsString,
}

/// The tester's log, if it did not pass.
type Verdict = Result<(), String>;

fn verdict(log: String, expected: &[(&str, usize)]) -> Verdict {
    let has_all = expected.iter().all(|&(line, count)| log.matches(line).count() == count);
    if has_all && !["fail", "***"].iter().any(|sign| log.to_lowercase().contains(sign)) { Ok(()) } else { Err(log) }
}

impl Run {
    fn tester(&self, program: &str, input: &str, scratch: &Path) -> Result<Printed> {
        let folder = folder()?;
        fs::write(scratch.join("input"), input).unwrap();
        let mut search: Vec<_> = ["blas", "lapack"].map(|part| folder.join(part)).into();
        search.extend(std::env::var_os("LD_LIBRARY_PATH").iter().flat_map(std::env::split_paths));
        let mut command = Command::new(folder.join(format!("{program}{}", self.letter)));
        command.current_dir(scratch).stdin(File::open(scratch.join("input")).unwrap());
        command.env("LD_LIBRARY_PATH", std::env::join_paths(search).unwrap()).env("LD_PRELOAD", &self.preloaded);
        Ok(Printed::by(command.env("TILEBLAS_BACKEND", self.backend).env("TILEBLAS_TILE", self.tile)))
    }

    fn is_complex(&self) -> bool {
        matches!(self.letter, 'c' | 'z')
    }

    /// On the host the tester's own sizes get one more, which is large enough for our vector kernels.
    fn blas(&self) -> Result<Verdict> {
        let (letter, scratch) = (self.letter, tempfile::tempdir().unwrap());
        let input = fs::read_to_string(folder()?.join(format!("blas/{letter}blat3.in"))).unwrap();
        let mut lines: Vec<_> = input.lines().collect();
        if self.backend == "cpu" && self.tile.is_empty() {
            (lines[8], lines[9]) = ("7", "0 1 2 3 5 9 29");
        }
        let printed = self.tester("blas/xblat3", &(lines.join("\n") + "\n"), scratch.path())?;
        let routines = ["gemm", "symm", "syrk", "syr2k", "trmm", "trsm", "hemm", "herk", "her2k"];
        let routines = &routines[..if self.is_complex() { 9 } else { 6 }];
        routines.iter().for_each(|routine| printed.assert_reached(&format!("{letter}{routine}"), self.backend));
        let log = fs::read_to_string(scratch.path().join(format!("{letter}blat3.out"))).unwrap();
        let passes = ["PASSED THE TESTS OF ERROR-EXITS", "PASSED THE COMPUTATIONAL TESTS"];
        Ok(verdict(log, &passes.map(|line| (line, routines.len()))))
    }

    /// The tester's own settings, for one path.
    fn lapack(&self, path: &str) -> Result<Verdict> {
        let (letter, scratch) = (self.letter, tempfile::tempdir().unwrap());
        let input = fs::read_to_string(folder()?.join(format!("lapack/{letter}test.in"))).unwrap();
        let name = format!("{}{path}", letter.to_ascii_uppercase());
        let lines = input.lines().take(16).chain(input.lines().filter(|line| line.starts_with(&name)));
        let printed = self.tester("lapack/xlintst", &(lines.collect::<Vec<_>>().join("\n") + "\n"), scratch.path())?;
        let (routines, parts): (&[&str], _) = match path {
            "PO" => (&["potrf", "potrs", "potri"], 2),
            "GE" => (&["getrf", "getrs"], 2),
            "TR" => (&["trtri"], 1),
            _ => (if self.is_complex() { &["geqrf", "ungqr", "unmqr"] } else { &["geqrf", "orgqr", "ormqr"] }, 1),
        };
        routines.iter().for_each(|routine| printed.assert_reached(&format!("{letter}{routine}"), self.backend));
        Ok(verdict(printed.stdout, &[("passed the tests of the error exits", parts), ("passed the threshold", parts)]))
    }
}

fn a_planted_error_is_found() -> Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let spoiler = compile(include_str!("spoiler.c"), scratch.path(), &["-shared", "-fPIC"]);
    let run =
        Run { letter: 'd', backend: "cpu", tile: "3", preloaded: std::env::join_paths([spoiler, library()]).unwrap() };
    assert!(run.blas()?.is_err_and(|log| log.contains("DSYRK  FAILED ON CALL NUMBER")));
    assert!(run.lapack("TR")?.is_err_and(|log| log.contains("tests failed to pass the threshold")));
    Ok(())
}
