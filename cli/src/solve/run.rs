//! Timed runs of a solve.

use std::num::NonZeroUsize;
use std::time::Instant;

use serde_json::{Value, json};
use tileblas::Routine;
use tileblas::prelude::*;
use tileblas::solvers::{LeastSquares, MixedSystem, System};

use super::{Method, Precision};
use crate::output::to_host;

/// What one run gives.
pub struct Solution<T: Scalar> {
    pub x: Matrix<T, Cpu>,
    pub method: &'static str,
    pub tile_size: usize,
    pub factor_seconds: f64,
    pub solve_seconds: f64,
    /// What the method tells of the matrix.
    pub findings: Vec<(&'static str, Value)>,
}

fn timed<R, B: Backend>(ctx: &ExecutionContext<B>, work: impl FnOnce() -> Result<R>) -> Result<(R, f64)> {
    let start = Instant::now();
    let result = work()?;
    ctx.synchronize().map(|()| (result, start.elapsed().as_secs_f64()))
}

/// The times leave out the copies to and from the device.
pub fn solve<T: Scalar, B: Backend>(
    method: Method,
    precision: Precision,
    a: &Matrix<T, Cpu>,
    b: &Matrix<T, Cpu>,
    host: &ExecutionContext<Cpu>,
    ctx: &ExecutionContext<B>,
) -> Result<Solution<T>> {
    let (a, b) = (Matrix::from_host(a, ctx)?, Matrix::from_host(b, ctx)?);
    let solution = |method, factor_seconds, (x, solve_seconds), findings| {
        let (method, routine, uplo) = match method {
            solvers::Method::Cholesky => ("cholesky", Routine::Potrf, Some(Uplo::Lower)),
            solvers::Method::Lu => ("lu", Routine::Getrf, None),
            _ => ("qr", Routine::Geqrf, None),
        };
        let tile_size = solvers::tile_size(routine, uplo, &a, ctx);
        Ok(Solution { x: to_host(&x, host, ctx)?, method, tile_size, factor_seconds, solve_seconds, findings })
    };
    let method = match method {
        Method::Auto => solvers::Method::Auto,
        Method::Cholesky => solvers::Method::Cholesky,
        Method::Lu => solvers::Method::Lu,
        Method::Qr => {
            let (factored, seconds) = timed(ctx, || LeastSquares::new(&a, ctx))?;
            let findings = vec![("rank", factored.rank().into())];
            return solution(solvers::Method::Qr, seconds, timed(ctx, || factored.solve(&b, ctx))?, findings);
        }
    };
    if precision == Precision::Mixed {
        let (mut system, seconds) = timed(ctx, || MixedSystem::new(&a, method, ctx))?;
        let (refined, solve_seconds) = timed(ctx, || system.solve(&b, ctx))?;
        let findings = vec![
            ("path", refined.path.to_string().into()),
            ("steps", refined.steps.into()),
            ("rough", refined.is_rough.into()),
        ];
        return solution(refined.method, seconds, (refined.x, solve_seconds), findings);
    }
    let (system, seconds) = timed(ctx, || System::new(&a, method, ctx))?;
    let (solved, determinant) = (timed(ctx, || system.solve(&b, ctx))?, system.determinant(ctx)?);
    let mut findings = vec![("rcond", system.rcond().to_f64().into()), ("logdet", determinant.log_abs.to_f64().into())];
    if system.method() != solvers::Method::Cholesky {
        let sign = determinant.sign.to_c64();
        findings.push(("sign", if T::IS_COMPLEX { json!([sign.re, sign.im]) } else { sign.re.into() }));
    }
    solution(system.method(), seconds, solved, findings)
}

/// The last run's solution, with the median times of all.
pub fn median_of<T: Scalar>(runs: NonZeroUsize, run: impl Fn() -> Result<Solution<T>>) -> Result<Solution<T>> {
    let mut last = run()?;
    let (mut factor_times, mut solve_times) = (vec![last.factor_seconds], vec![last.solve_seconds]);
    for _ in 1..runs.get() {
        last = run()?;
        factor_times.push(last.factor_seconds);
        solve_times.push(last.solve_seconds);
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[(times.len() - 1) / 2].midpoint(times[times.len() / 2])
    };
    Ok(Solution { factor_seconds: median(factor_times), solve_seconds: median(solve_times), ..last })
}
