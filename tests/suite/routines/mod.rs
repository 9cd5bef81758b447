//! Every routine, with every flag, on every provider, against the plain reference.

mod arguments;
mod elementwise;
mod factorizations;
mod level3;

use crate::prelude::*;

pub use factorizations::assert_cholesky_factor;

const OPS: [Op; 3] = [Op::NoTrans, Op::Trans, Op::ConjTrans];
const PARTS: [Part; 3] = [Part::Full, Part::Lower, Part::Upper];
const SIDES: [Side; 2] = [Side::Left, Side::Right];
const DIAGS: [Diag; 2] = [Diag::NonUnit, Diag::Unit];

pub fn register(suite: &mut Suite) {
    arguments::register(suite);
    elementwise::register(suite);
    factorizations::register(suite);
    level3::register(suite);
}

/// The providers that must take at least some calls of `routine`.
fn expected_providers<B: Backend>(routine: Routine) -> &'static [&'static str] {
    use Routine::*;
    match (B::NAME, routine) {
        ("cpu", Gemm | Syrk | Herk | Trsm | Potrf) => &["faer", "native"],
        ("cuda", Gemm | Syrk | Herk) => &["cublas"],
        ("cuda", Trsm | Lascl | Geadd) => &["cublas", "native"],
        ("cuda", Potrf) => &["cusolver", "native"],
        ("lazy", Gemm | Syrk | Herk) => &["simulated"],
        ("lazy", Trsm | Potrf | Lascl | Geadd) => &["simulated", "native"],
        _ => &["native"],
    }
}

/// Runs `cases` under a rule for each provider that has the routine, and asserts that this provider ran. On a GPU it
/// runs them once more without our kernels.
fn on_each_provider<B: Backend>(
    routine: Routine,
    ctx: &ExecutionContext<B>,
    cases: impl Fn(&ExecutionContext<B>) -> Result<()>,
) -> Result<()> {
    for provider in expected_providers::<B>(routine) {
        let (result, report) = ctx.explain(|ctx| ctx.with_ops(&format!("{routine}:{provider}"), &cases));
        result?;
        assert!(report.ran(routine, provider), "{provider} never ran {routine}:\n{report}");
    }
    if B::NAME == "cuda" {
        cases(&ExecutionContext::builder().kernels(false).build()?)?;
    }
    Ok(())
}

/// Pairs of `alpha` and `beta`, with each special value. They are exact in every scalar.
fn scalings<T: Scalar>() -> [(T, T); 5] {
    let (general, other) = (T::from_c64(c64::new(0.75, -0.5)), T::from_c64(c64::new(-1.25, 0.25)));
    [(general, other), (-T::one(), T::one()), (general, T::zero()), (T::zero(), other), (T::zero(), T::zero())]
}

/// `values`, or NaN if its `weight` of zero means that it must not be read.
fn unless_unread<T: Scalar>(values: &Dense, weight: T) -> Dense {
    if weight.is_zero() { Dense::filled(values.shape(), UNTOUCHED) } else { values.clone() }
}

/// `alpha·x + beta·y`
fn combine<T: Scalar>(alpha: T, x: &Dense, beta: T, y: &Dense) -> Dense {
    &x.scaled(alpha.to_c64()) + &y.scaled(beta.to_c64())
}

/// `|alpha|·|x| + |beta|·|y|`
fn magnitude<T: Scalar>(alpha: T, x: &Dense, beta: T, y: &Dense) -> Dense {
    combine(alpha.abs().to_f64(), &x.abs(), beta.abs().to_f64(), &y.abs())
}

/// Every way to take one item from each list.
macro_rules! combinations {
    ($first:expr, $second:expr) => {
        $first.into_iter().flat_map(|a| $second.into_iter().map(move |b| (a, b)))
    };
    ($first:expr, $second:expr, $third:expr) => {
        combinations!(combinations!($first, $second), $third).map(|((a, b), c)| (a, b, c))
    };
    ($first:expr, $second:expr, $third:expr, $fourth:expr) => {
        combinations!(combinations!($first, $second, $third), $fourth).map(|((a, b, c), d)| (a, b, c, d))
    };
}
use combinations;
