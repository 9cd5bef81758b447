//! Settings, rules, reports, and providers and backends that are added or missing.

use tileblas::extend::{Attempt, Provider, Refusal, RoutineSet, Routines};
use tileblas::{Reason, Report};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Cpu:
        rules_come_from_scopes_before_the_builder, a_provider_that_declines_is_reported, unknown_names_list_the_valid_ones,
        an_outside_provider_runs_first, missing_backends_say_why,
    );
    on_every_backend!(suite: bad_settings_are_refused, the_builder_sets_the_tile_size);
}

fn factor(ctx: &ExecutionContext<Cpu>) -> Result<Report> {
    let mut a = Matrix::<f64, _>::identity(4, ctx)?;
    let (result, report) = ctx.explain(|ctx| tile::potrf(Uplo::Lower, &mut a, ctx));
    result.map(|()| report)
}

fn potrf_provider(ctx: &ExecutionContext<Cpu>) -> Result<(&'static str, Reason)> {
    let report = factor(ctx)?;
    let choice = report.choices().iter().find(|choice| choice.routine == Routine::Potrf).expect("potrf ran");
    Ok((choice.provider, choice.reason))
}

fn rules_come_from_scopes_before_the_builder(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let (faer, native) = (("faer", Reason::Rule), ("native", Reason::Rule));
    assert_eq!(potrf_provider(ctx)?, ("native", Reason::BuiltIn));
    let ctx = ExecutionContext::builder().ops(" default:native, potrf:cusolver ,POTRF: faer").build()?;
    assert_eq!(potrf_provider(&ctx)?, faer);
    let in_scope =
        |ctx: &ExecutionContext<Cpu>| ctx.with_ops("default:native", |ctx| ctx.join(potrf_provider, potrf_provider));
    assert_eq!(ctx.join(in_scope, potrf_provider)?, ((native, native), faer));
    assert_eq!(potrf_provider(&ctx)?, faer);
    Ok(())
}

fn a_provider_that_declines_is_reported(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let mut a = Matrix::zeros(2, 3, ctx)?;
    let ((result, inner), outer) =
        ctx.explain(|ctx| ctx.explain(|ctx| ctx.with_ops("laset:faer", |ctx| fill(1.0, &mut a, ctx))));
    result?;
    let [choice] = inner.choices() else { panic!("{inner}") };
    assert_eq!((choice.provider, choice.calls, choice.largest), ("native", 1, (2, 3)));
    assert_eq!(choice.declined, [("faer", "lacks this routine")]);
    assert!(inner == outer && inner.to_string().contains("faer lacks this routine"));
    Ok(())
}

fn unknown_names_list_the_valid_ones(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    for (rules, hint) in [("potrf:mkl", "cusparse, faer"), ("cholesky:faer", "potrf"), ("faer", "routine:provider")] {
        let error = ctx.with_ops(rules, |_| Ok(())).unwrap_err().to_string();
        assert!(error.contains(rules) && error.contains(hint), "{error}");
        assert_eq!(refused(ExecutionContext::<Cpu>::builder().ops(rules).build()), ("context", "ops"));
    }
    Ok(())
}

struct Scalars;

// SAFETY: it writes only its operand, and not before it has decided to take the call.
unsafe impl<T: Scalar> Routines<T, Cpu> for Scalars {
    fn potrf(&self, _: Uplo, mut a: TileMut<T, Cpu>, _: &ExecutionContext<Cpu>) -> Attempt {
        if a.rows() > 1 {
            return Err(Refusal::Declined("takes only scalars"));
        }
        a[(0, 0)] = a[(0, 0)].sqrt();
        Ok(())
    }
}

fn an_outside_provider_runs_first(_: &ExecutionContext<Cpu>) -> Result<()> {
    static SCALARS: Provider<Cpu> = Provider::new("scalars", &[RoutineSet::of(&Scalars)], || Ok("1".to_owned()));
    let ctx = ExecutionContext::builder().provider(&SCALARS).build()?;
    let a = Dense::real(&[[4.0, 2.0], [2.0, 10.0]]).upload::<f64, _>(&ctx)?;
    let (result, report) = ctx.explain(|ctx| solvers::cholesky(a.tiled(1), Uplo::Lower, ctx));
    assert_eq!(result?.to_triangular(&ctx)?.to_row_major(&ctx)?, [2.0, 0.0, 1.0, 3.0]);
    assert!(report.ran(Routine::Potrf, "scalars") && !report.ran(Routine::Potrf, "native"));
    assert_eq!(ctx.with_ops("potrf:scalars", factor)?.choices()[0].declined, [("scalars", "takes only scalars")]);
    Ok(())
}

fn missing_backends_say_why(_: &ExecutionContext<Cpu>) -> Result<()> {
    let info = tileblas::info();
    let opened = [
        ExecutionContext::<Cpu>::new().map(drop),
        ExecutionContext::<Cuda>::new().map(drop),
        ExecutionContext::<Rocm>::new().map(drop),
        ExecutionContext::<OpenCl>::new().map(drop),
    ];
    assert_eq!(info.backends.iter().map(|backend| backend.name).collect::<Vec<_>>(), ["cpu", "cuda", "rocm", "opencl"]);
    for (backend, opened) in info.backends.iter().zip(opened) {
        assert_eq!(backend.devices.clone().map(drop), opened);
        if let Err(error) = opened {
            assert!(matches!(error, Error::Unavailable { .. }) && info.to_string().contains(&error.to_string()));
        }
    }
    Ok(())
}

fn bad_settings_are_refused<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    assert_eq!(refused(ExecutionContext::<B>::builder().tile_size(0).build()), ("context", "tile_size"));
    assert_eq!(refused(ExecutionContext::<Cpu>::builder().threads(0).build()), ("context", "threads"));
    assert!(matches!(ExecutionContext::<B>::builder().device(99).build(), Err(Error::Unavailable { .. })));
    Ok(())
}

fn the_builder_sets_the_tile_size<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let ctx = ExecutionContext::<B>::builder().tile_size(2).build()?;
    let factored_tiles = |a| {
        let (result, report) =
            ctx.explain(|ctx| solvers::cholesky::<f64, B, &mut dyn AsTileMut<_, _>>(a, Uplo::Lower, ctx).map(drop));
        result.map(|()| {
            report.choices().iter().find(|choice| choice.routine == Routine::Potrf).map(|choice| choice.calls)
        })
    };
    let (mut plain, mut tiled) = (Matrix::identity(6, &ctx)?, Matrix::identity(6, &ctx)?.tiled(3));
    assert_eq!((factored_tiles(&mut plain)?, factored_tiles(&mut tiled)?), (Some(3), Some(2)));
    Ok(())
}
