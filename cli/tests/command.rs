//! The command, run as a user runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tileblas::prelude::*;
use tileblas_testkit::{Suite, public_matrices};

const SAMPLE: &str = include_str!("../../examples/data/poisson.mtx");

fn main() {
    let mut suite = Suite::default();
    on_backend::<Cpu>(&mut suite);
    on_backend::<Cuda>(&mut suite);
    on_backend::<Rocm>(&mut suite);
    suite.needing("the rocm double", the_rocm_double).add("rocm::old_libraries_are_named", old_libraries_are_named);
    suite.add("auto_takes_the_gpu_if_there_is_one", auto_takes_the_gpu_if_there_is_one);
    suite.add("bad_calls_and_files_exit_with_2", bad_calls_and_files_exit_with_2);
    suite.add("rules_come_from_the_option_and_the_environment", rules_come_from_the_option_and_the_environment);
    suite.add("later_runs_use_the_tuning", later_runs_use_the_tuning);
    suite.add("converts_between_formats", converts_between_formats);
    suite.add("info_lists_every_backend", info_lists_every_backend);
    suite.run()
}

fn on_backend<B: Backend>(suite: &mut Suite) {
    let name = |test: &str| format!("{}::{test}", B::NAME);
    suite.needing_backend::<B>().add(&name("solves_from_and_to_files"), solves_from_and_to_files::<B>);
    suite.needing_backend::<B>().add(&name("solves_seeded_problems"), solves_seeded_problems::<B>);
    suite.needing_backend::<B>().add(&name("a_failure_keeps_the_output_file"), a_failure_keeps_the_output_file::<B>);
    suite.needing_backend::<B>().add(&name("auto_picks_the_method"), auto_picks_the_method::<B>);
    suite.needing_backend::<B>().add(&name("solves_in_mixed_precision"), solves_in_mixed_precision::<B>);
    suite.needing_backend::<B>().add(&name("multiplies"), multiplies::<B>);
    suite.needing_backend::<B>().add(&name("finds_eigenpairs"), finds_eigenpairs::<B>);
    suite
        .needing_backend::<B>()
        .needing_matrices()
        .add(&name("solves_the_public_matrices"), solves_the_public_matrices::<B>);
}

/// A folder to run the command in.
struct Folder(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run_with(&self, (variable, value): (&str, &str), arguments: &str) -> Run {
        // A bundle for a GPU host holds the command beside the tests.
        let beside = std::env::current_exe().unwrap().with_file_name("tileblas");
        let program = if beside.is_file() { &beside } else { Path::new(env!("CARGO_BIN_EXE_tileblas")) };
        let mut command = Command::new(program);
        let output = command
            .args(arguments.split(' '))
            .env_remove("TILEBLAS_OPS")
            .env(variable, value)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_with(("TILEBLAS_OPS", ""), arguments)
    }
}

impl Run {
    #[track_caller]
    fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn number(object: &Value, field: &str) -> f64 {
    object[field].as_f64().unwrap_or_else(|| panic!("no {field} in {object}"))
}

fn solves_from_and_to_files<B: Backend>() -> Result<()> {
    let a = "%%MatrixMarket matrix array real symmetric\n2 2\n4\n2\n5\n";
    let b = "%%MatrixMarket matrix array complex general\n2 2\n16 0\n0 0\n0 0\n0 16\n";
    let (folder, host) = (Folder::with(&[("a.mtx", a), ("b.mtx", b)]), ExecutionContext::new()?);
    for x in ["x.npy", "x.mtx", "x.mtx.gz"] {
        let result = folder.run(&format!("solve a.mtx b.mtx -o {x} --backend {} --json", B::NAME)).json(0);
        assert_eq!([&result["method"], &result["backend"], &result["dtype"]], ["cholesky", B::NAME, "c64"]);
        assert_eq!(["rows", "cols", "backward_error"].map(|field| number(&result, field)), [2.0, 2.0, 0.0]);
        assert!((number(&result, "logdet") - 16f64.ln()).abs() < 1e-14);
        let x = tileblas::io::read::<c64>(folder.path(x), &host).unwrap().to_row_major(&host)?;
        assert_eq!(x, [5.0.into(), -2.0 * c64::I, (-2.0).into(), 4.0 * c64::I]);
    }
    Ok(())
}

fn multiplies<B: Backend>() -> Result<()> {
    let sparse = "%%MatrixMarket matrix coordinate complex general\n2 2 3\n1 1 0 1\n1 2 2 0\n2 2 3 0\n";
    let dense = "%%MatrixMarket matrix array complex general\n2 2\n0 1\n0 0\n2 0\n3 0\n";
    let (ones, long) = (array("2 1\n1\n1"), array("3 1\n1\n1\n1"));
    let folder = Folder::with(&[("csr.mtx", sparse), ("dense.mtx", dense), ("b.mtx", &ones), ("long.mtx", &long)]);
    let (host, i, [two, three, five]) = (ExecutionContext::new()?, c64::I, [2.0, 3.0, 5.0].map(c64::from));
    for format in ["csr", "dense"] {
        for (op, expected) in [("n", [two + i, three]), ("c", [two - i, three]), ("t", [i, five]), ("h", [-i, five])] {
            let arguments = format!("multiply {format}.mtx b.mtx -o c.npy --op {op} --backend {} --json", B::NAME);
            assert_eq!(folder.run(&arguments).json(0)["format"], format);
            assert_eq!(tileblas::io::read::<c64>(folder.path("c.npy"), &host).unwrap().to_col_major(&host)?, expected);
        }
    }
    let refused = folder.run("multiply csr.mtx long.mtx -o c.npy");
    assert!(refused.status == 2 && refused.stderr.contains("long.mtx: it has 3 rows"), "{}", refused.stderr);
    Ok(())
}

fn solves_seeded_problems<B: Backend>() -> Result<()> {
    let dtypes = [("f32", 1e-6), ("f64", 2e-15), ("c32", 1e-6), ("c64", 2e-15)];
    for ((dtype, bound), kind) in dtypes.into_iter().flat_map(|dtype| [(dtype, "spd"), (dtype, "general")]) {
        let arguments = format!(
            "solve --random {kind} --n 150 --repeat 2 --tile 64 --threads 2 --dtype {dtype} --backend {} --json",
            B::NAME
        );
        let result = Folder::with(&[]).run(&arguments).json(0);
        assert!(result["dtype"] == dtype && result["tile"] == 64, "{result}");
        assert!(number(&result, "backward_error") > 0.0 && number(&result, "backward_error") < bound, "{result}");
        assert!(number(&result, "factor_seconds") > 0.0 && number(&result, "solve_seconds") > 0.0, "{result}");
    }
    Ok(())
}

fn array(rest: &str) -> String {
    format!("%%MatrixMarket matrix array real general\n{rest}\n")
}

#[track_caller]
fn assert_holds(path: PathBuf, expected: &[f64]) {
    let host = ExecutionContext::new().unwrap();
    let found = tileblas::io::read::<f64>(path, &host).unwrap().to_col_major(&host).unwrap();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(x, y)| (x - y).abs() < 1e-14),
        "{found:?}"
    );
}

fn auto_picks_the_method<B: Backend>() -> Result<()> {
    let folder = Folder::with(&[
        ("indefinite.mtx", &array("2 2\n1\n3\n3\n1")),
        ("singular.mtx", &array("2 2\n2\n2\n2\n2")),
        ("tall.mtx", &array("2 1\n1\n1")),
        ("wide.mtx", &array("1 2\n1\n3")),
        ("b.mtx", &array("2 1\n1\n3")),
    ]);
    let solve = |arguments: &str| folder.run(&format!("solve {arguments} -o x.npy --backend {} --json", B::NAME));
    let result = solve("indefinite.mtx").json(0);
    assert!(result["method"] == "lu" && result["sign"] == -1.0, "{result}");
    assert!((number(&result, "logdet") - 8f64.ln()).abs() < 1e-14 && (number(&result, "rcond") - 0.5).abs() < 1e-14);
    assert_holds(folder.path("x.npy"), &[1.0, 1.0]);
    assert!(tileblas::io::MatrixFile::open(folder.path("x.npy")).unwrap().is_vector());

    assert!(solve("singular.mtx").json(1)["error"].as_str().unwrap().ends_with("use --method qr"));
    for (arguments, x, residual) in [
        ("singular.mtx b.mtx --method qr", &[0.5, 0.5][..], 2f64.sqrt()),
        ("tall.mtx b.mtx", &[2.0], 2f64.sqrt()),
        ("wide.mtx", &[0.4, 1.2], 0.0),
    ] {
        let result = solve(arguments).json(0);
        assert!(result["method"] == "qr" && result["rank"] == 1, "{result}");
        assert!((number(&result, "residual_norm") - residual).abs() < 1e-14, "{result}");
        assert_holds(folder.path("x.npy"), x);
    }
    Ok(())
}

fn finds_eigenpairs<B: Backend>() -> Result<()> {
    let folder =
        Folder::with(&[("a.mtx", &array("2 2\n0\n2\n2\n0")), ("b.mtx", &array("2 2\n1\n0\n0\n4")), ("w.npy", "old")]);
    let eig = |arguments: &str| folder.run(&format!("eig {arguments} --backend {} --json", B::NAME));
    let result = eig("a.mtx").json(0);
    assert!((result["values"][0].as_f64().unwrap() + 2.0).abs() < 1e-14 && result["largest"] == result["values"][1]);

    eig("b.mtx a.mtx -o w.npy").json(1);
    eig("a.mtx -o w.npy --vectors nowhere/v.npy").json(2);
    assert_eq!(std::fs::read(folder.path("w.npy")).unwrap(), b"old");

    assert_eq!(eig("a.mtx b.mtx -o w.npy --vectors v.mtx --range 1..2").json(0)["count"], 1);
    assert_holds(folder.path("w.npy"), &[1.0]);
    let sign = tileblas::io::read::<f64>(folder.path("v.mtx"), &ExecutionContext::new()?).unwrap()[(0, 0)].signum();
    assert_holds(folder.path("v.mtx"), &[sign * 0.5f64.sqrt(), sign * 0.125f64.sqrt()]);
    Ok(())
}

fn converts_between_formats() -> Result<()> {
    let folder =
        Folder::with(&[("a.mtx", "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 1.5D-02\n")]);
    for (from, to) in [("a.mtx", "b.npy"), ("b.npy", "c.mtx.gz"), ("c.mtx.gz", "a.mtx")] {
        assert_eq!(folder.run(&format!("convert {from} -o {to} --json")).json(0)["rows"], 2);
    }
    assert_eq!(std::fs::read_to_string(folder.path("a.mtx")).unwrap(), array("2 2\n0e0\n1.5e-2\n-1.5e-2\n0e0"));
    Ok(())
}

fn a_failure_keeps_the_output_file<B: Backend>() -> Result<()> {
    let folder =
        Folder::with(&[("a.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n1\n"), ("x.npy", "precious")]);
    let run = folder.run(&format!("solve a.mtx -o x.npy --method cholesky --backend {} --json", B::NAME));
    assert!(run.json(1)["position"] == 1 && run.stderr.contains("not positive definite at position 1"));
    assert_eq!(std::fs::read(folder.path("x.npy")).unwrap(), b"precious");
    Ok(())
}

fn solves_the_public_matrices<B: Backend>() -> Result<()> {
    let (matrices, folder) = (public_matrices()?, Folder::with(&[]));
    let solve = |name: &str, tile: &str| {
        std::fs::copy(matrices.join(format!("{name}.mtx")), folder.path(&format!("{name}.mtx"))).ok();
        folder.run(&format!("solve {name}.mtx --method cholesky --backend {} --json{tile}", B::NAME))
    };
    for tile in ["", " --tile 37", " --tile 256"] {
        for (name, logdet) in
            [("bcsstk13", 3.8330044617e+04), ("494_bus", 1.6284060326e+03), ("mhd1280b", -7.9603337141e+03)]
        {
            let result = solve(name, tile).json(0);
            assert!(number(&result, "backward_error") < 1e-14, "{name}: {result}");
            assert!((number(&result, "logdet") / logdet - 1.0).abs() < 1e-10, "{name}: {result}");
        }
    }
    for tile in ["", " --tile 1", " --tile 7"] {
        assert_eq!(solve("bcspwr01", tile).json(1)["position"], 1);
    }
    Ok(())
}

fn auto_takes_the_gpu_if_there_is_one() -> Result<()> {
    let run = Folder::with(&[("a.mtx", SAMPLE)]).run("solve a.mtx");
    let field = |name: &str| run.stdout.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim();
    assert_eq!(field("backend "), if ExecutionContext::<Cuda>::new().is_ok() { "cuda" } else { "cpu" });
    assert!(field("backward error").parse::<f64>().unwrap() < 1e-15);
    Ok(())
}

fn the_rocm_double() -> Result<()> {
    let is_double = tileblas::BackendInfo::of::<Rocm>().devices?.iter().any(|device| device.name.contains("double"));
    is_double.then_some(()).ok_or_else(|| Error::unavailable("the rocm double", "these are AMD's own libraries"))
}

/// The double poses as ROCm 5.7.
fn old_libraries_are_named() -> Result<()> {
    for (library, version, message) in [
        ("HIP", "50731921", "the HIP runtime is 5.7"),
        ("ROCBLAS", "3.1.0.b80e4220", "rocBLAS is unavailable: version 3.1.0.b80e4220 is too old"),
        ("ROCSOLVER", "3.23.0.0", "rocSOLVER is unavailable: version 3.23.0.0 is too old"),
    ] {
        let variable = (&*format!("ROCM_DOUBLE_{library}_VERSION"), version);
        let failure = Folder::with(&[]).run_with(variable, "solve --random spd --n 3 --backend rocm --json").json(1);
        assert!(failure["error"].as_str().unwrap().contains(message), "{failure}");
    }
    Ok(())
}

fn bad_calls_and_files_exit_with_2() -> Result<()> {
    let folder = Folder::with(&[
        ("a.mtx", SAMPLE),
        ("cut.mtx", &SAMPLE[..SAMPLE.find("\n3 3 4").unwrap()]),
        ("lopsided.mtx", &array("2 2\n4\n1\n2\n4")),
        ("column.mtx", &array("2 1\n1\n1")),
        ("nan.mtx", &array("1 1\nnan")),
    ]);
    let cases = [
        ("solve cut.mtx", "cut.mtx:9: the file ends after 6 of its 280 entries"),
        ("solve missing.mtx", "missing.mtx: "),
        ("solve lopsided.mtx --method cholesky", "must be symmetric, but has 1 at (1, 0) and 2 at (0, 1)"),
        ("solve column.mtx --method cholesky", "is 2x1, and must be square"),
        ("solve column.mtx --method lu", "is 2x1, and must be square"),
        ("solve --random general --n 3 --method cholesky", "needs a Hermitian matrix"),
        ("eig lopsided.mtx", "must be symmetric"),
        ("eig a.mtx lopsided.mtx", "lopsided.mtx: it has 2 rows, and the matrix has 100"),
        ("eig a.mtx --range 5..101", "there are 100 eigenvalues"),
        ("eig a.mtx --range 5", "as in 0..10"),
        ("eig a.mtx -o x.npy --vectors ./x.npy", "a file each"),
        ("convert a.mtx -o x.txt", "x.txt: the name must end in"),
        ("solve nan.mtx", "nan.mtx: the entry at (0, 0), counted from 0, is NaN"),
        ("solve a.mtx column.mtx", "column.mtx: it has 2 rows, and the matrix has 100"),
        ("solve a.mtx -o x.csv", "x.csv: the name must end in"),
        ("solve a.mtx --tile 0", "--tile"),
        ("solve a.mtx --ops potrf:magma", "unknown provider `magma`"),
        ("solve --random spd", "--n"),
        ("solve", "Usage"),
    ];
    for (arguments, message) in cases {
        let run = folder.run(arguments);
        assert!(
            run.status == 2 && run.stderr.contains(message) && run.stdout.is_empty(),
            "{arguments}: {}",
            run.stderr
        );
    }
    let too_large = folder.run("solve --random spd --n 9000000 --backend cpu");
    assert!(too_large.status == 1 && too_large.stderr.contains("GB of host memory"), "{}", too_large.stderr);
    Ok(())
}

fn rules_come_from_the_option_and_the_environment() -> Result<()> {
    let folder = Folder::with(&[("a.mtx", SAMPLE)]);
    let potrf_provider = |rules: &str, option: &str| {
        let result = folder
            .run_with(("TILEBLAS_OPS", rules), &format!("solve a.mtx --backend cpu --explain --json{option}"))
            .json(0);
        result["explain"].as_array().unwrap().iter().find(|choice| choice["routine"] == "potrf").unwrap()["provider"]
            .clone()
    };
    assert_eq!(potrf_provider("", ""), "native");
    assert_eq!(potrf_provider("potrf:faer", ""), "faer");
    assert_eq!(potrf_provider("potrf:faer", " --ops default:native"), "native");
    assert!(folder.run_with(("TILEBLAS_OPS", "potrf"), "solve a.mtx").stderr.contains("TILEBLAS_OPS"));
    Ok(())
}

fn info_lists_every_backend() -> Result<()> {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("info").stdout, tileblas::info().to_string());
    let info = folder.run("info --json").json(0);
    assert!(info["backends"][0]["available"] == true && info["backends"][3]["missing"].is_string(), "{info}");
    assert!(folder.run("info").stdout.contains("rocm\n  this backend has not run on AMD hardware"));
    Ok(())
}

fn solves_in_mixed_precision<B: Backend>() -> Result<()> {
    let folder =
        Folder::with(&[("near.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n1\n1\n1.0000000001\n")]);
    let solve = |rest: &str| folder.run(&format!("solve --precision mixed --backend {} --json {rest}", B::NAME));
    for (problem, method, path) in [
        ("--random spd --n 150", "cholesky", "refinement"),
        ("--random general --n 150 --dtype c64", "lu", "refinement"),
        ("near.mtx", "cholesky", "full-precision"),
    ] {
        let result = solve(problem).json(0);
        assert_eq!([&result["method"], &result["path"]], [method, path]);
        assert!(number(&result, "backward_error") < 2e-15 && number(&result, "steps") < 7.0, "{result}");
    }
    for option in ["--dtype f32", "--method qr"] {
        assert!(solve(&format!("near.mtx {option}")).json(2)["error"].as_str().unwrap().contains("--precision mixed"));
    }
    Ok(())
}

fn later_runs_use_the_tuning() -> Result<()> {
    let folder = Folder::with(&[("damaged.toml", "format = ")]);
    let run = |file: &str, arguments: &str| {
        folder.run_with(("TILEBLAS_TUNING", file), &format!("{arguments} --backend cpu --json"))
    };
    assert!(number(&run("tuned.toml", "tune --seconds 5 --dtype f64").json(0), "classes") >= 1.0);
    let solve = "solve --random spd --n 16 --explain";
    let result = run("tuned.toml", solve).json(0);
    assert_eq!(result["tuning_file"], serde_json::json!({ "path": "tuned.toml", "applied": true }));
    let text = std::fs::read_to_string(folder.path("tuned.toml")).unwrap();
    let head = &text[..text.find("[machine.providers]").unwrap()];
    std::fs::write(
        folder.path("tuned.toml"),
        format!("{head}[machine.providers]\n'potrf f64 lower 16x16x16' = 'faer'"),
    )
    .unwrap();
    let result = run("tuned.toml", solve).json(0);
    let is_tuned = |choice: &Value| choice["reason"] == "tuned" && choice["provider"] == "faer";
    assert!(result["explain"].as_array().unwrap().iter().any(is_tuned), "{result}");
    for arguments in [solve, "tune"] {
        assert!(run("damaged.toml", arguments).json(2)["error"].as_str().unwrap().contains("damaged.toml: line 1"));
    }
    run("", "tune").json(2);
    run("tuned.toml", "tune --seconds 0").json(2);
    Ok(())
}
