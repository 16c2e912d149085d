//! `oriel` with no subcommand: the window.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Run CMD instead of a shell, and close when it ends. Everything after it is its arguments
    #[arg(short = 'e', long = "command", value_name = "CMD", num_args = 1.., allow_hyphen_values = true)]
    #[arg(conflicts_with = "profile")]
    command: Vec<OsString>,
    /// Start in this directory
    #[arg(long, alias = "working-directory", value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Start this profile of the settings file
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Name the window's first tab
    #[arg(short = 'T', long)]
    title: Option<String>,
    /// Go to this session, in the window that has it or else in a new one
    #[arg(long, value_name = "SESSION", conflicts_with_all = ["command", "cwd", "profile", "title"])]
    session: Option<String>,
    /// Keep the first pane when its program has exited, until Enter is pressed
    #[arg(long, conflicts_with = "session")]
    hold: bool,
    /// Give the window this class or app id, for the window manager's rules
    #[arg(long, alias = "app-id", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    class: Option<String>,
    /// Start maximized
    #[arg(long)]
    maximized: bool,
    /// Change a setting for this window, as in `-o font.size=14`. It can be repeated
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE")]
    overrides: Vec<oriel_config::Override>,
}

#[cfg(feature = "window")]
pub fn run(args: Args) -> Outcome {
    let Args { mut command, cwd, profile, title, session, hold, class, maximized, overrides } =
        args;
    let directory = |path: PathBuf| match std::path::absolute(&path) {
        Ok(absolute) if absolute.is_dir() => Ok(absolute),
        _ => Err(Failure::usage(format!("--cwd: {} is not a directory", path.display()))),
    };
    let cwd = cwd.map(directory).transpose()?;
    if command.first().is_some_and(|first| first == "--") {
        command.remove(0);
    }
    // Some launchers pass a whole command line as one word, which xterm gives to a shell.
    if let [line] = command.as_slice()
        && cfg!(unix)
        && line.as_encoded_bytes().contains(&b' ')
        && !cwd.clone().unwrap_or_default().join(line).is_file()
    {
        command.splice(..0, ["/bin/sh".into(), "-c".into()]);
    }
    let home = oriel_protocol::Home::from_env().map_err(|error| Failure::failed(error.message))?;
    oriel_config::Settings::default_with(home.settings(), &overrides)
        .map_err(|error| Failure::usage(error.to_string()))?;
    let start = oriel_window::Start {
        command,
        cwd,
        profile,
        title,
        session,
        hold,
        class,
        maximized,
        overrides,
    };
    let code = oriel_window::run(home, start);
    code.map(|code| u8::try_from(code).unwrap_or(1).into()).map_err(Failure::failed)
}

#[cfg(not(feature = "window"))]
pub fn run(_: Args) -> Outcome {
    Err(Failure::failed(
        "this build has no window. Use `oriel attach` inside this terminal, or install a build with \
         the `window` feature.",
    ))
}
