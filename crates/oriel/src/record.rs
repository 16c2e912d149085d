//! `oriel record`: runs a command and writes its recording.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use oriel_config::appearance::Colors;
use oriel_console::record::{Error, Options, Run};
use oriel_playback::named_files::NamedFiles;
use oriel_playback::output_file::{OutputFile, cannot_write};
use oriel_screen::Size;
use oriel_testing::{DriverOptions, GoldenMode, Script};

use crate::failure::{Failure, Outcome};
use crate::output;

const HOW_TO_UPDATE: &str = "add --update";

/// Record or test a command, with or without a terminal, and pass on its exit code
///
/// The recording holds output, resizes and markers, never input. A script has one step to a line.
///
/// Input: keys KEY[*COUNT]…, text TEXT, paste TEXT, click REGEX, mouse ROW,COL [ACTION] [BUTTON]
/// [MODIFIERS], resize COLSxROWS.
///
/// Waits and checks: wait REGEX, wait-gone REGEX, mask REGEX, mask-area ROW,COL,ROWSxCOLS,
/// check [--attributes] GOLDEN, exit-code N.
///
/// The recording: mark NAME, sleep TIME, pace TIME|off, hide, show, stop.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The asciicast file to write; a script can do without one
    #[arg(short, long, value_name = "FILE", required_unless_present = "script")]
    output: Option<PathBuf>,
    /// The screen's size [default: this terminal's, or 120x40 with a script or with no terminal]
    #[arg(long, value_name = "COLSxROWS")]
    size: Option<Size>,
    /// A file of steps that drive the command, or - for standard input
    #[arg(long, value_name = "STEPS")]
    script: Option<PathBuf>,
    /// The longest that a step waits for the command, and how long the command may run after the last one
    #[arg(long, value_name = "TIME", default_value = "15s", requires = "script")]
    #[arg(value_parser = oriel_playback::parse_time)]
    timeout: Duration,
    /// Write the goldens of the script's checks instead of comparing with them
    #[arg(long, requires = "script")]
    update: bool,
    /// The recording's colours: a built-in theme, such as nord [default: oriel-dark]
    #[arg(long, value_name = "NAME", value_parser = Colors::named)]
    theme: Option<Colors>,
    /// The recording's title
    #[arg(long)]
    title: Option<String>,
    /// The command and its arguments [default: your shell]
    #[arg(trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Args {
    fn options(&self) -> Result<Options, Failure> {
        Ok(Options {
            command: self.command.clone(),
            size: self.size,
            palette: <Option<Colors> as Clone>::clone(&self.theme)
                .clone()
                .map(|theme| theme.palette)
                .unwrap_or_default(),
            title: self.title.clone(),
            script: self.script.as_deref().map(read_script).transpose()?,
            driver: DriverOptions {
                timeout: self.timeout,
                golden_mode: if self.update { GoldenMode::Update } else { GoldenMode::Compare },
                how_to_update: HOW_TO_UPDATE,
                note: |note| output::warn([note]),
            },
        })
    }

    /// Refuses to write one file over another that is read or written.
    fn require_distinct_files(&self, script: Option<&Script>) -> Result<(), Failure> {
        let mut files = NamedFiles::default();
        if let Some(path) = &self.script {
            files.add_input("the script", path)?;
        }
        if let Some(path) = &self.output {
            files.add("the recording", path)?;
        }
        if let Some(program) = self.command.first() {
            files.add_program(Path::new(program))?;
        }
        for path in script.into_iter().flat_map(Script::goldens) {
            files.add_golden(path)?;
        }
        Ok(())
    }

    /// The failure to report. That of a step comes after its screen, which this prints.
    fn failure(&self, error: Error) -> Failure {
        use oriel_testing::Error::{Step, Write};
        match (error, &self.script, &self.output) {
            (Error::Recording(Write(error)), _, Some(path)) => cannot_write(path, error).into(),
            (Error::Recording(Step { problem, screen }), Some(steps), path) => {
                let shown = if screen.trim().is_empty() {
                    "is blank"
                } else {
                    _ = output::line(screen.trim_end());
                    "is printed above"
                };
                let rest = path.as_ref().map(|path| format!("; {} has the rest", path.display()));
                Failure::failed(format!(
                    "{}, {problem}\nThe screen {shown}{}.",
                    steps.display(),
                    rest.unwrap_or_default()
                ))
            }
            (other, ..) => Failure::failed(other),
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let options = args.options()?;
    args.require_distinct_files(options.script.as_ref())?;
    let attended = args.script.is_none() && io::stderr().is_terminal();
    let announced = args.output.as_ref().filter(|_| attended).map(|path| path.display());
    if let Some(path) = &announced
        && args.command.is_empty()
    {
        output::note(format!("Recording to {path}. Exit the shell to stop."));
    }
    // An earlier recording is replaced only once the command has started.
    let (output_file, file) = args.output.as_deref().map(OutputFile::create).transpose()?.unzip();
    let out: Box<dyn Write + Send> = match file {
        Some(file) => Box::new(file),
        None => Box::new(io::sink()),
    };
    let run = Run::start(options, out).map_err(|error| args.failure(error))?;
    let committed = output_file.map(OutputFile::commit).transpose();
    let code = run.finish().map_err(|error| args.failure(error))?;
    committed?;
    if let Some(path) = announced {
        output::note(format!("Recorded to {path}."));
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
