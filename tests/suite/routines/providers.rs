//! Which provider has which routine. The conformance tests hold this table to be true, and the manual's is made from it.

use std::fmt::Write;

use crate::prelude::*;

const PAGE: &str = include_str!("../../../docs/routines.md");

/// Backend, provider, and the routines of which it takes at least some calls.
const TABLE: [(&str, &str, &[&str]); 16] = [
    ("cpu", "faer", &["gemv gemm gemmt syrk herk trsm potrf heevd gesvd"]),
    (
        "cpu",
        "openblas",
        &["axpy scal copy swap dot dotc nrm2 asum iamax rot gemv ger gerc symv hemv trmv trsv gemm symm hemm syrk herk
         syr2k her2k trmm trsm potrf potrs potri trtri lauum getrf getrs laswp geqrf larft larfb ungqr unmqr hegst heevd heevr
         gesvd lacpy laset lange lanhe lantr"],
    ),
    ("cpu", "native", &["all but heevd"]),
    ("cuda", "cublas", &[GPU_BLAS, "gemm_batched trsm_batched getrf_batched"]),
    ("cuda", "cusolver", &[GPU_LAPACK, "potri heevr potrf_batched"]),
    ("cuda", "cusparse", &["spmv spmm"]),
    ("cuda", "native", &[ALL_BUT_THE_CORE]),
    ("cuda", "host", &[STAGED]),
    ("rocm", "rocblas", &[GPU_BLAS, "column_dots column_norms gemm_batched trsm_batched"]),
    ("rocm", "rocsolver", &[GPU_LAPACK, "potrf_batched getrf_batched getrs_batched"]),
    ("rocm", "rocsparse", &["spmv spmm"]),
    ("rocm", "native", &[ALL_BUT_THE_CORE, NEEDS_KERNELS]),
    ("rocm", "host", &[STAGED]),
    (
        "lazy",
        "simulated",
        &["copy swap dot dotc nrm2 asum iamax rot gemm syrk herk trsm potrf getrf laswp geqrf heevd gesvd lascl geadd scale_rows
         scale_cols"],
    ),
    ("lazy", "native", &[ALL_BUT_THE_CORE, NEEDS_KERNELS, "lange lanhe lantr"]),
    ("lazy", "host", &[STAGED]),
];

const GPU_BLAS: &str =
    "axpy scal copy swap dot dotc nrm2 asum iamax rot gemv ger gerc symv hemv trmv trsv gemm symm hemm
    syrk herk syr2k her2k trmm trsm lascl geadd scale_rows scale_cols";
const GPU_LAPACK: &str = "potrf potrs trtri lauum getrf getrs laswp geqrf ungqr unmqr heevd gesvd";
const ALL_BUT_THE_CORE: &str = "all but swap dot dotc nrm2 asum iamax rot gemm syrk herk heevd";
const NEEDS_KERNELS: &str = "getrf laswp convert divide scale_rows scale_cols spmv spmm";
const STAGED: &str = "laswp convert multiply divide lange lanhe lantr spmv spmm";

fn lists(routines: &[&str], routine: Routine) -> bool {
    let mut names = routines.iter().flat_map(|names| names.split_whitespace());
    names.any(|name| name == routine.name()) != routines[0].starts_with("all but")
}

/// Runs `cases` under a rule for each provider that has the routine, and asserts that it ran and that those which lack
/// the routine did not. On a GPU it runs them once more without our kernels.
pub fn on_each_provider<T: Scalar, B: Backend>(
    routine: Routine,
    ctx: &ExecutionContext<B>,
    cases: &dyn Fn(&ExecutionContext<B>) -> Result<()>,
) -> Result<()> {
    let has_it =
        |provider: &&str| TABLE.iter().any(|row| (row.0, row.1) == (B::NAME, *provider) && lists(row.2, routine));
    let (having, lacking): (Vec<_>, Vec<_>) = B::providers().iter().map(|provider| provider.name()).partition(has_it);
    assert!(!having.is_empty());
    for provider in having {
        let rules: Vec<_> = lacking.iter().chain([&provider]).map(|name| format!("{routine}:{name}")).collect();
        let (result, report) = ctx.explain(|ctx| ctx.with_ops(&rules.join(","), cases));
        result?;
        let passes_this_scalar_on = match (provider, routine) {
            ("openblas", Routine::Symv) => T::IS_COMPLEX,
            ("openblas", Routine::Lange | Routine::Lanhe | Routine::Lantr) => size_of::<T::Real>() == 4,
            (_, Routine::Conjugate) => !T::IS_COMPLEX,
            _ => false,
        };
        assert_eq!(report.ran(routine, provider), !passes_this_scalar_on, "{provider} and {routine}:\n{report}");
        assert!(!lacking.iter().any(|other| report.ran(routine, other)), "the table lacks an entry:\n{report}");
    }
    if B::NAME == "cuda" {
        cases(&ExecutionContext::builder().kernels(false).build()?)?;
    }
    Ok(())
}

pub fn register(suite: &mut Suite) {
    suite.add("routines::the_manuals_table_is_current", the_manuals_table_is_current);
}

/// `TILEBLAS_WRITE_DOCS=1` rewrites the table.
fn the_manuals_table_is_current() -> Result<()> {
    let columns: Vec<_> = TABLE.iter().filter(|row| row.0 != "lazy").collect();
    let mut page = PAGE[..PAGE.find("| Routine |").expect("the page has the table")].to_owned() + "| Routine |";
    columns.iter().for_each(|(backend, provider, _)| write!(page, " {backend}: {provider} |").unwrap());
    writeln!(page, "\n|---|{}", ":-:|".repeat(columns.len())).unwrap();
    for &routine in Routine::ALL {
        let cells: String = columns.iter().map(|row| if lists(row.2, routine) { " ✓ |" } else { " |" }).collect();
        writeln!(page, "| `{routine}` |{cells}").unwrap();
    }
    if std::env::var_os("TILEBLAS_WRITE_DOCS").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/routines.md"), page).unwrap();
    } else {
        assert!(
            PAGE.lines().eq(page.lines()),
            "docs/routines.md is out of date: run this test with TILEBLAS_WRITE_DOCS=1"
        );
    }
    Ok(())
}
