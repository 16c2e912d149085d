//! The `oriel` command line. Each subcommand is a module with its `Args` and its `run`.

mod access;
mod acp;
mod attach;
mod clients;
mod connect;
mod ctl;
mod doctor;
mod failure;
mod hook;
mod hook_file;
mod host;
mod journal;
mod manual;
mod mcp;
mod output;
mod record;
mod replay;
mod setup;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use failure::Outcome;

const EPILOGUE: &str = "\
With no command, oriel opens its window. Settings are in ~/.config/oriel/config.toml; ORIEL_HOME=DIR \
keeps an instance's settings, state and sockets in DIR instead.

Exit codes: 0 done; 1 refused, failed or different; 2 wrong usage or unreadable input.";

/// A GPU terminal that coding agents can read, drive and replay.
#[derive(Parser)]
#[command(name = "oriel", version, args_conflicts_with_subcommands = true, after_help = EPILOGUE)]
struct Cli {
    #[command(flatten)]
    window: window::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Attach(attach::Args),
    Connect(connect::Args),
    Disconnect(connect::Disconnect),
    Setup(setup::Args),
    Access(access::Args),
    Journal(journal::Args),
    Mcp(mcp::Args),
    Record(record::Args),
    Replay(replay::Args),
    Acp(acp::Args),
    Host(host::Args),
    Hook(hook::Args),
    Doctor(doctor::Args),
    Completions(manual::Completions),
    Manual(manual::Pages),
}

/// The whole command line, from which help, the manual and completions also come.
fn definitions() -> clap::Command {
    Cli::command().subcommand(ctl::definition().display_order(4))
}

fn main() -> ExitCode {
    run().unwrap_or_else(failure::Failure::report)
}

fn run() -> Outcome {
    // `ctl` reads its own words, and builds the flags of only the tool that they name.
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "ctl") {
        return ctl::run(words);
    }
    let cli =
        Cli::from_arg_matches(&definitions().get_matches()).unwrap_or_else(|error| error.exit());
    match cli.command {
        None => window::run(cli.window),
        Some(Command::Attach(args)) => attach::run(args),
        Some(Command::Connect(args)) => connect::run(args),
        Some(Command::Disconnect(args)) => connect::disconnect(args),
        Some(Command::Setup(args)) => setup::run(args),
        Some(Command::Access(args)) => access::run(args),
        Some(Command::Journal(args)) => journal::run(args),
        Some(Command::Mcp(args)) => mcp::run(args),
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Acp(args)) => acp::run(args),
        Some(Command::Host(args)) => host::run(args),
        Some(Command::Hook(args)) => hook::run(args),
        Some(Command::Doctor(args)) => doctor::run(args),
        Some(Command::Completions(args)) => manual::completions(args),
        Some(Command::Manual(args)) => manual::pages(args),
    }
}
