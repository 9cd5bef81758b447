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
    /// What to time; a routine, a solver such as `cholesky` or `lu`, or `all`.
    #[arg(long, value_delimiter = ',', default_value = "cholesky")]
    routine: Vec<String>,
    #[arg(long, default_value = "cpu", value_parser = ["cpu", "cuda"])]
    backend: String,
    #[arg(long, value_delimiter = ',', default_value = "f64")]
    dtype: Vec<DType>,
    #[arg(long, value_delimiter = ',', default_value = "512,1000,2048")]
    n: Vec<usize>,
    /// The rows of a tall matrix [default: 4n], or the items of a batch [default: 100000, or as many as fit in 400 MB].
    #[arg(long)]
    rows: Option<usize>,
    /// For `spmm`, where n counts the dense columns and 1 is `spmv`: families of matrices, or Matrix Market files.
    #[arg(long, value_delimiter = ',', default_values = cases::sparse::FAMILIES)]
    matrix: Vec<String>,
    /// The order of their blocks.
    #[arg(long, default_value = "1")]
    block: usize,
    /// The condition of the matrix in a mixed-precision solve.
    #[arg(long, default_value = "1e2")]
    condition: f64,
    /// Tile sizes to force, one run for each.
    #[arg(long, value_delimiter = ',')]
    tile: Vec<usize>,
    /// Rules for our choice of provider.
    #[arg(long, default_value = "")]
    ops: String,
    /// Compare only with the peers whose names start with this.
    #[arg(long, default_value = "")]
    peer: String,
    /// Take as peers our own call with each provider forced, and with each of these tile sizes.
    #[arg(long, value_delimiter = ',', num_args = 0.., value_name = "TILES")]
    forced: Option<Vec<usize>>,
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
    let is_known = |name: &String| name == "all" || name == "spmm" || known.iter().any(|problem| problem.name == name);
    if let Some(name) = arguments.routine.iter().find(|name| !is_known(name)) {
        let names = known.iter().map(|problem| problem.name).collect::<Vec<_>>().join(", ");
        return Err(Error::invalid("compare", "routine", format!("`{name}` is not `all`, `spmm` or one of {names}")));
    }
    let builder = || ExecutionContext::<B>::builder().ops(&arguments.ops);
    let mut contexts =
        arguments.tile.iter().map(|&tile| builder().tile_size(tile).build()).collect::<Result<Vec<_>>>()?;
    if contexts.is_empty() {
        contexts.push(builder().build()?);
    }
    let algorithms = B::algorithms().iter().filter(|_| arguments.routine.iter().any(|name| name == "spmm"));
    let rules = B::providers().iter().chain(algorithms).map(|provider| format!("default:{}", provider.name()));
    let forced = rules.map(|rule| (rule.clone(), builder().ops(rule)));
    let forced = forced
        .chain(arguments.forced.iter().flatten().map(|&tile| (format!("tile {tile}"), builder().tile_size(tile))));
    let forced = forced
        .filter(|_| arguments.forced.is_some())
        .map(|(name, builder)| Ok((name, builder.tuning_file(None).build()?)));
    let forced = forced.collect::<Result<Vec<_>>>()?;
    let is_named = |name: &str| arguments.routine.iter().any(|wanted| wanted == name || wanted == "all");
    for (problem, on_the_host) in known.iter().zip(cases::all::<T, Cpu>()).filter(|(problem, _)| is_named(problem.name))
    {
        for &n in &arguments.n {
            let is_batch = matches!(problem.work, case::Work::Batch);
            let m = match is_batch {
                true => arguments.rows.unwrap_or((400_000_000 / size_of::<T>() / n / n).clamp(1, 100_000)),
                false => arguments.rows.unwrap_or(4 * n).max(n),
            };
            let mut case = problem.prepare(m, n, arguments.condition, &contexts[0])?;
            case.peers.retain(|peer| peer.name.starts_with(&arguments.peer));
            // With no peer to agree with, the result is held to that of one CPU thread.
            let reference = (case.peers.is_empty() && forced.is_empty()).then(|| {
                let host = ExecutionContext::builder().threads(1).build()?;
                measure::result_of(&mut on_the_host.prepare(m, n, arguments.condition, &host)?, None, &host)
            });
            for ctx in &contexts {
                let least = Duration::from_secs_f64(arguments.seconds);
                let outcome = match forced.is_empty() {
                    true => measure::compare(&mut case, reference.clone().transpose()?, least, ctx),
                    false => measure::against_forced(&mut case, &forced, least, ctx),
                };
                let outcome = outcome.inspect_err(|_| eprintln!("in {} of order {n}:", problem.name))?;
                let (routine, work, tile) = (problem.name, problem.work.amount::<T>(m, n), ctx.settings().tile_size);
                let streaming = is_batch.then(|| cases::batched::streaming_seconds(work.0, ctx));
                let bandwidth_share = streaming.transpose()?.map(|seconds| seconds / outcome.seconds);
                let label = table::Label {
                    sparse: None,
                    bandwidth_share,
                    routine,
                    backend: B::NAME,
                    dtype: T::DTYPE,
                    n,
                    work,
                    tile,
                };
                if arguments.json { table::print_json(&label, &outcome) } else { table::print_row(&label, &outcome) }
            }
        }
    }
    if arguments.routine.iter().any(|name| name == "spmm") {
        run_sparse::<T, B>(arguments, &forced, &contexts[0])
    } else {
        Ok(())
    }
}

fn run_sparse<T: Number, B: Peers>(
    arguments: &Arguments,
    forced: &[(String, ExecutionContext<B>)],
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    for name in &arguments.matrix {
        let prepared = cases::sparse::Prepared::<T, B>::new(name, arguments.rows, arguments.block, ctx)?;
        for &n in &arguments.n {
            let (mut case, (bytes, operations)) = (prepared.case(n, ctx)?, prepared.work(n));
            case.peers.retain(|peer| peer.name.starts_with(&arguments.peer));
            let least = Duration::from_secs_f64(arguments.seconds);
            let outcome = match (forced.is_empty(), case.peers.is_empty()) {
                (true, true) => Err(Error::unavailable(format!("a peer for {name}"), "none takes it")),
                (true, false) => measure::compare(&mut case, None, least, ctx),
                _ => measure::against_forced(&mut case, forced, least, ctx),
            }?;
            let bandwidth_share = Some(cases::sparse::reading_seconds(bytes, ctx)? / outcome.seconds);
            let (analysis_bytes, block) = (prepared.device.pattern().analysis_bytes(), arguments.block);
            let sparse =
                Some(table::Sparse { name, block, operations, setup_seconds: prepared.seconds, analysis_bytes });
            let (routine, work) = (if n == 1 { "spmv" } else { "spmm" }, (bytes, "GB/s"));
            let label = table::Label {
                sparse,
                bandwidth_share,
                routine,
                backend: B::NAME,
                dtype: T::DTYPE,
                n,
                work,
                tile: None,
            };
            if arguments.json { table::print_json(&label, &outcome) } else { table::print_row(&label, &outcome) }
        }
    }
    Ok(())
}

fn run_on<B: Peers>(arguments: &Arguments) -> Result<()> {
    eprintln!("{}", B::libraries());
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
