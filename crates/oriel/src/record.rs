//! `oriel record`: runs a command and writes its recording.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use oriel_console::record::{Error, Options, Recording, Script};
use oriel_screen::Size;

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::output_file::{OutputFile, cannot_write};

/// Record a command, with or without a terminal, and pass on its exit code
///
/// The recording holds output, resizes and markers, never input. A script has one step to a line:
/// wait REGEX, keys KEY…, text TEXT, paste TEXT, resize COLSxROWS, mark NAME, sleep SECONDS, stop.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The asciicast file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The screen's size [default: this terminal's, or 120x40 with a script or with no terminal]
    #[arg(long, value_name = "COLSxROWS")]
    size: Option<Size>,
    /// A file of steps that drive the command, or - for standard input
    #[arg(long, value_name = "STEPS")]
    script: Option<PathBuf>,
    /// How long a script waits for a pattern, and for the command's exit after its last step
    #[arg(long, value_name = "SECONDS", default_value = "15", requires = "script")]
    #[arg(value_parser = oriel_console::parse_seconds)]
    timeout: Duration,
    /// The recording's title
    #[arg(long)]
    title: Option<String>,
    /// The command and its arguments [default: your shell]
    #[arg(trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Outcome {
    let Args { output: path, size, script: steps, timeout, title, command } = args;
    let script = steps.as_deref().map(read_script).transpose()?;
    let fail = |error| match error {
        Error::Write(error) => cannot_write(&path, error),
        Error::Script { problem, screen } => {
            let steps = steps.clone().unwrap_or_default();
            let path = path.display();
            _ = output::line(screen.trim_end());
            Failure::failed(format!(
                "{}, {problem}. That was the screen; {path} has the rest.",
                steps.display()
            ))
        }
        other => Failure::failed(other),
    };
    let attended = script.is_none() && io::stderr().is_terminal();
    if attended && command.is_empty() {
        output::note(format!("Recording to {}. Exit the shell to stop.", path.display()));
    }
    // An earlier recording is replaced only once the command has started.
    let (output_file, file) = OutputFile::create(&path)?;
    let recording = Recording::start(Options { command, size, title, script, timeout }, file);
    let recording = recording.map_err(fail)?;
    let committed = output_file.commit();
    let code = recording.finish().map_err(fail)?;
    committed?;
    if attended {
        output::note(format!("Recorded to {}.", path.display()));
    }
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn read_script(path: &Path) -> Result<Script, Failure> {
    let text = if path.as_os_str() == "-" {
        io::read_to_string(io::stdin())
    } else {
        fs::read_to_string(path)
    };
    let name = path.display();
    let text =
        text.map_err(|error| Failure::usage(format!("cannot read the script {name}: {error}")))?;
    text.parse().map_err(|problem| Failure::usage(format!("{name}, {problem}")))
}
