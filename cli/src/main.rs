//! The `tileblas` command.

mod convert;
mod eig;
mod failure;
mod info;
mod input;
mod multiply;
mod options;
mod output;
mod solve;
mod tune;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Linear algebra on the CPU or a GPU.
///
/// Files are Matrix Market (.mtx, .mtx.gz) or NumPy (.npy). The exit status is 0 on success, 1 when the mathematics or
/// the device fails, and 2 for a bad call or file.
#[derive(Parser)]
#[command(name = "tileblas", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Solve A X = B, and print the backward error.
    Solve(solve::Solve),
    /// Find the eigenvalues, and on request the eigenvectors, of a symmetric or Hermitian matrix.
    Eig(eig::Eig),
    /// Multiply two matrices. If the first is a coordinate file, it stays sparse.
    Multiply(multiply::Multiply),
    /// Rewrite a matrix in another format or scalar.
    Convert(convert::Convert),
    /// List backends, devices, providers and versions, and say why one is missing.
    Info,
    /// Measure which providers and tile sizes are fastest here, and save that for later runs.
    Tune(tune::Tune),
}

fn main() -> ExitCode {
    let Cli { command, options } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let message = error.to_string();
            return failure::Failure::Usage(message.trim_start_matches("error: ").trim_end().to_owned()).report(true);
        }
        Err(error) => error.exit(),
    };
    let outcome = match command {
        Command::Solve(solve) => solve.run(&options),
        Command::Eig(eig) => eig.run(&options),
        Command::Multiply(multiply) => multiply.run(&options),
        Command::Convert(convert) => convert.run(&options),
        Command::Tune(tune) => tune.run(&options),
        Command::Info => Ok(info::run()),
    };
    match outcome.and_then(|output| output.print(options.json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(options.json),
    }
}
