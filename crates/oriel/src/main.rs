//! The `oriel` command line. Each subcommand is a module with its `Args` and its `run`.

mod acp;
mod attach;
mod failure;
mod record;
mod replay;
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A GPU terminal that coding agents can read, drive and replay.
#[derive(Parser)]
#[command(name = "oriel", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(flatten)]
    window: window::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Attach(attach::Args),
    Record(record::Args),
    Replay(replay::Args),
    Acp(acp::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => window::run(cli.window),
        Some(Command::Attach(args)) => attach::run(args),
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Acp(args)) => acp::run(args),
    };
    outcome.unwrap_or_else(failure::Failure::report)
}
