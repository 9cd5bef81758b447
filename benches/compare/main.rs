//! Times tileblas against its peers, in one process and with checked results. `docs/performance.md` has the method.

mod case;
mod cases;
mod measure;
mod peers;
mod table;

use std::time::Duration;

use clap::Parser;
use peers::{Number, Peers};
use tileblas::DType;
use tileblas::prelude::*;

#[derive(Parser)]
struct Arguments {
    /// What to time; `all` for everything, `list` for the names.
    #[arg(long, value_delimiter = ',', default_value = "cholesky")]
    routine: Vec<String>,
    #[arg(long, default_value = "cpu", value_parser = ["cpu", "cuda"])]
    backend: String,
    #[arg(long, value_delimiter = ',', default_value = "f64")]
    dtype: Vec<DType>,
    #[arg(long, value_delimiter = ',', default_value = "512,1000,2048")]
    n: Vec<usize>,
    /// Tile sizes to force, one run for each.
    #[arg(long, value_delimiter = ',')]
    tile: Vec<usize>,
    /// Rules for our choice of provider.
    #[arg(long, default_value = "")]
    ops: String,
    /// The least time for which each contender is timed.
    #[arg(long, default_value = "0.5")]
    seconds: f64,
    /// Print a JSON object for each case.
    #[arg(long)]
    json: bool,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn run<T: Number, B: Peers>(arguments: &Arguments) -> Result<()> {
    let known = cases::all::<T, B>();
    let is_named = |name: &str| arguments.routine.iter().any(|wanted| wanted == name || wanted == "all");
    if let Some(name) = arguments.routine.iter().find(|name| *name != "all" && known.iter().all(|case| case.0 != *name))
    {
        let names = known.iter().map(|case| case.0).collect::<Vec<_>>().join(", ");
        if name == "list" {
            println!("{names}");
            return Ok(());
        }
        return Err(Error::invalid("compare", "routine", format!("`{name}` is not one of {names}")));
    }
    let builder = || ExecutionContext::<B>::builder().ops(&arguments.ops);
    let mut contexts =
        arguments.tile.iter().map(|&tile| builder().tile_size(tile).build()).collect::<Result<Vec<_>>>()?;
    if contexts.is_empty() {
        contexts.push(builder().build()?);
    }
    for (routine, prepare) in known.iter().filter(|case| is_named(case.0)) {
        for &n in &arguments.n {
            let mut case = prepare(n, &contexts[0])?;
            for ctx in &contexts {
                let outcome = measure::compare(&mut case, Duration::from_secs_f64(arguments.seconds), ctx)?;
                let label =
                    table::Label { routine, backend: B::NAME, dtype: T::DTYPE, n, tile: ctx.settings().tile_size };
                if arguments.json { table::print_json(&label, &outcome) } else { table::print_row(&label, &outcome) }
            }
        }
    }
    Ok(())
}

fn run_on<B: Peers>(arguments: &Arguments) -> Result<()> {
    eprintln!("{}", B::describe());
    arguments.dtype.iter().try_for_each(|dtype| match dtype {
        DType::F32 => run::<f32, B>(arguments),
        DType::F64 => run::<f64, B>(arguments),
        DType::C32 => run::<c32, B>(arguments),
        DType::C64 => run::<c64, B>(arguments),
    })
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.backend == "cuda" { run_on::<Cuda>(&arguments) } else { run_on::<Cpu>(&arguments) };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}
