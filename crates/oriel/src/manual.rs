//! The `manual` and `completions` commands. Both are generated from the definitions that parse the command line.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::failure::{Failure, Outcome};

/// Print a shell's completion script
#[derive(clap::Args)]
#[group(skip)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

/// Write the manual pages into a directory
#[derive(clap::Args)]
#[group(skip)]
pub struct Pages {
    /// Where to write them, such as ~/.local/share/man/man1
    directory: PathBuf,
}

fn definitions() -> clap::Command {
    let mut command = crate::definitions().disable_help_subcommand(true);
    command.build();
    command
}

pub fn completions(args: Completions) -> Outcome {
    // Into memory first, because the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definitions(), "oriel", &mut script);
    io::stdout().write_all(&script).map_err(Failure::writing)?;
    Ok(ExitCode::SUCCESS)
}

pub fn pages(Pages { directory }: Pages) -> Outcome {
    let written = std::fs::create_dir_all(&directory)
        .and_then(|()| clap_mangen::generate_to(definitions(), &directory));
    written.map_err(|error| Failure::failed(format!("cannot write to {directory:?}: {error}")))?;
    Ok(ExitCode::SUCCESS)
}
