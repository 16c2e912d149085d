//! Checks the emulator and the status judge against outside corpora.
//!
//! A suite gives [`Case`]s. `known` compares them with the list of known differences, and fails for
//! a difference that is not listed and for a listed one that is gone, so the list can only shrink.

mod esctest;
mod known;
mod recordings;
mod screens;
mod status;
mod stock;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// One check and, if it failed, what differed.
struct Case {
    /// `suite/case`.
    name: String,
    result: Result<(), String>,
}

type Suite = fn(&Path) -> io::Result<Vec<Case>>;

/// The suites that read the corpus.
const SUITES: &[Suite] = &[screens::cases, recordings::cases, status::cases];

/// Checks Oriel against outside test data.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    /// A folder with the folders xterm.js, alacritty and agents
    #[arg(required = true)]
    corpus: Option<PathBuf>,
    /// Show the known differences too
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run esctest2 inside a session. It needs python3
    Esctest {
        /// A checkout of ThomasDickey/esctest2
        checkout: PathBuf,
        /// The binary to test; by default the one beside this program
        #[arg(long)]
        oriel: Option<PathBuf>,
    },
}

/// Adds `path` to an error about it.
fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The files of `folder` with this extension, by name, each with its name up to the first dot.
fn files(folder: &Path, extension: &str) -> io::Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(at(folder))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found == extension) {
            found.push((path.file_prefix().unwrap_or_default().to_string_lossy().into(), path));
        }
    }
    if found.is_empty() {
        return Err(at(folder)(io::Error::other(format!("it holds no .{extension} file"))));
    }
    found.sort();
    Ok(found)
}

fn run(arguments: Arguments) -> io::Result<bool> {
    let cases = match arguments.command {
        Some(Command::Esctest { checkout, oriel }) => esctest::cases(&checkout, oriel)?,
        None => {
            let corpus = arguments.corpus.unwrap_or_default();
            let mut cases = Vec::new();
            for suite in SUITES {
                cases.extend(suite(&corpus)?);
            }
            cases
        }
    };
    let show = if arguments.verbose { known::Show::KnownToo } else { known::Show::Surprises };
    known::report(&cases, known::LIST, show, &mut io::stdout())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("oriel-conformance: {error}");
            ExitCode::from(2)
        }
    }
}
