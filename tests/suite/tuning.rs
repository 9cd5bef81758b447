//! The tuner, and the file that it saves.

use std::path::Path;
use std::time::Duration;

use tileblas::tune::{self, SizeClass, Tuner, Tuning, TuningFile};
use tileblas::{Call, Reason, Report};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite: tunes_the_calls_of_a_training_run);
    on_backend!(suite, Cpu: a_file_of_format_1_is_applied, saving_keeps_the_rest, a_damaged_file_is_named, classes_are_even);
}

fn work<B: Backend>(ctx: &ExecutionContext<B>) -> Result<Report> {
    let (a, mut c) = (random::general::<f64, B>(60, 30, 1, ctx)?, random::positive_definite(60, 2, ctx)?);
    let (done, report) = ctx.explain(|ctx| {
        tile::gemm(Op::NoTrans, Op::Trans, 1.0, &a, &a, 1.0, &mut c, ctx)?;
        solvers::lu(&mut c, ctx).map(drop)
    });
    done.map(|()| report)
}

fn reading<B: Backend>(path: &Path) -> Result<ExecutionContext<B>> {
    ExecutionContext::builder().threads(2).tuning_file(Some(path.into())).build()
}

/// Who ran the product of `work`, and why.
fn product(report: &Report) -> (&'static str, Reason) {
    let choice = report.choices().iter().find(|choice| (choice.routine, choice.largest) == (Routine::Gemm, (60, 60)));
    choice.map(|choice| (choice.provider, choice.reason)).unwrap()
}

fn tunes_the_calls_of_a_training_run<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new").join("tuning.toml");
    let ctx = reading::<B>(&path)?;
    let (trained, mut measured) = (work(&ctx)?, Vec::new());
    assert_eq!((product(&trained).1, trained.tuning_file()), (Reason::BuiltIn, None));
    let tuning = Tuner::for_calls(&trained).run(|progress| measured.push(progress.next), &ctx)?;
    let seen: Vec<_> = trained.calls().iter().chain(trained.tilings()).map(|seen| SizeClass::of(&seen.call)).collect();
    assert!(measured.len() >= 2 && measured.iter().all(|class| seen.contains(class)), "{measured:?}");

    tune::save(&tuning, &path, &ctx)?;
    let later = work(&reading::<B>(&path)?)?;
    assert_eq!(later.tuning_file(), Some((&*path, true)));
    let gemm = trained.calls().iter().find(|seen| (seen.call.routine, seen.call.shape) == (Routine::Gemm, (60, 60)));
    let chosen = tuning.provider(&gemm.unwrap().call);
    assert_eq!(product(&later), chosen.map_or(product(&trained), |provider| (provider.name(), Reason::Tuned)));
    assert!(!tuning.is_empty() && later.to_string().contains("tuning file"));
    assert!(Tuner::default().budget(Duration::ZERO).run(|_| panic!("there is no time"), &ctx)?.is_empty());
    Ok(())
}

/// A file as the first format has it, for this machine.
fn format_1(path: &Path) -> Result<String> {
    tune::save(&Tuning::default(), path, &reading::<Cpu>(path)?)?;
    let saved = std::fs::read_to_string(path).unwrap();
    let device = saved.lines().find(|line| line.starts_with("device")).unwrap();
    let version =
        |provider: &tileblas::ProviderInfo| format!("{} = {:?}", provider.name, provider.version.clone().unwrap());
    let libraries = tileblas::BackendInfo::of::<Cpu>().providers.iter().map(version).collect::<Vec<_>>().join(", ");
    Ok(format!(
        "format = 1\n[[machine]]\nbackend = \"cpu\"\n{device}\nlibraries = {{ {libraries} }}\n\
         [machine.providers]\n\"gemm f64 64x64x32\" = \"faer\"\n\"trsm c32 right upper 8x8x8\" = \"native\"\n\
         [machine.tile_sizes]\n\"getrf f64 64x64\" = 17\n"
    ))
}

fn a_file_of_format_1_is_applied(_: &ExecutionContext<Cpu>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuning.toml");
    let text = format_1(&path)?;
    for saved_as in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        std::fs::write(&path, saved_as).unwrap();
        let ctx = reading::<Cpu>(&path)?;
        let report = work(&ctx)?;
        assert_eq!((product(&report), report.tilings()[0].tuned_tile_size), (("faer", Reason::Tuned), Some(17)));
        assert_eq!(solvers::tile_size(Routine::Getrf, None, &Matrix::<f64, _>::zeros(80, 50, &ctx)?, &ctx), 17);
        assert_eq!(product(&ctx.with_ops("gemm:native", work)?), ("native", Reason::Rule));
    }
    for (ours, theirs) in
        [("(2 threads)", "(3 threads)"), ("device = \"", "device = \"other "), ("faer = \"", "faer = \"9")]
    {
        std::fs::write(&path, text.replace(ours, theirs)).unwrap();
        let report = work(&reading::<Cpu>(&path)?)?;
        assert_eq!((product(&report).1, report.tuning_file()), (Reason::BuiltIn, Some((&*path, false))));
    }
    Ok(())
}

fn saving_keeps_the_rest(_: &ExecutionContext<Cpu>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuning.toml");
    std::fs::write(&path, format_1(&path)?).unwrap();
    let (two, one) = (reading::<Cpu>(&path)?, ExecutionContext::<Cpu>::builder().threads(1).build()?);
    let (lu, mut tuning) = (Call::new::<f64>(Routine::Getrf, (64, 64)), Tuning::default());
    tuning.set_tile_size(&lu, Some(5));
    tune::save(&tuning, &path, &one)?;
    tuning.set_tile_size(&lu, None);
    tune::save(&tuning, &path, &two)?;
    let [for_one, for_two] = [one, two].map(|ctx| TuningFile::read(&path).unwrap().tuning_for(&ctx).unwrap().unwrap());
    assert_eq!((for_one.tile_size(&lu), for_two.tile_size(&lu), for_two.len()), (Some(5), None, 2));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    Ok(())
}

fn a_damaged_file_is_named(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuning.toml");
    let text = format_1(&path)?;
    for (damaged, cause) in [
        (text[..text.len() - 12].to_owned(), "line 10"),
        (String::new(), "format"),
        (text.replace("format = 1", "format = 2\nnew = true"), "format 2"),
        (text.replace("= 17", "= 0"), "line 10"),
        (text.replace("= \"faer\"", "= \"fear\""), "fear"),
        (text.replace("gemm f64", "gemm f16"), "gemm f16"),
    ] {
        std::fs::write(&path, &damaged).unwrap();
        let message = reading::<Cpu>(&path).unwrap_err().to_string();
        assert!(message.contains(path.to_str().unwrap()) && message.contains(cause), "{message}");
    }
    std::fs::write(&path, "notes").unwrap();
    assert_eq!(refused(tune::save(&Tuning::default(), &path, ctx)), ("context", "tuning_file"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "notes");
    Ok(())
}

fn classes_are_even(_: &ExecutionContext<Cpu>) -> Result<()> {
    let class = |n| SizeClass::of(&Call::new::<f32>(Routine::Getrf, (n, 1))).to_string();
    let expected = [1, 2, 4, 512, 1024, 1024, 2048].map(|n| format!("getrf f32 {n}x1"));
    assert_eq!([1, 2, 3, 724, 725, 1448, 1449].map(class), expected);
    Ok(())
}
