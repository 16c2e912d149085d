//! `oriel attach`: a session, inside any other terminal.

use std::ffi::OsString;
use std::process::ExitCode;

use oriel_console::attach::{self, Ending, Error, Options, Prefix, Target};
use oriel_protocol::Home;
use oriel_protocol::viewer::SessionInfo;
use oriel_screen::text::printable;

use crate::failure::{Failure, Outcome};
use crate::output;

/// Show a session inside any other terminal, also over SSH
///
/// Press Ctrl+\ and then: d to detach, [ or PageUp to scroll through the history, v to select and
/// copy, h for the pager, n or p for the next or previous session,
/// c for a new shell, or Ctrl+\ again to send it to the program.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session's id or name [default: the newest that runs, or else a new shell]
    #[arg(conflicts_with_all = ["new", "list", "command"])]
    session: Option<String>,
    /// Start a new shell
    #[arg(long, conflicts_with = "list")]
    new: bool,
    /// List the sessions instead
    #[arg(long, conflicts_with = "command")]
    list: bool,
    /// The key to press before each of attach's own
    #[arg(long, value_name = "KEY", default_value = "ctrl+\\")]
    prefix: Prefix,
    /// Leave the mouse to this terminal, unless the program asks for it; the wheel will not scroll
    #[arg(long)]
    no_wheel: bool,
    /// Start this command in a new session
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    if args.list {
        return list(&home);
    }
    let target = match args.session {
        Some(name) => Target::Named(name),
        None if args.new || !args.command.is_empty() => Target::New(args.command),
        None => Target::Newest,
    };
    let options = Options { prefix: args.prefix, wheel: !args.no_wheel };
    output::note(match attach::run(&home, target, options).map_err(failure)? {
        Ending::Detached(id) => format!("Detached from {id}. `oriel attach {id}` returns to it."),
        Ending::Exited(id, Some(code)) => format!("{id} exited with code {code}."),
        Ending::Exited(id, None) => format!("{id} exited, and its exit code is unknown."),
        Ending::Closed(id) => format!("{id} was closed."),
        Ending::HostStopped => "Oriel's host was stopped.".into(),
    });
    Ok(ExitCode::SUCCESS)
}

fn list(home: &Home) -> Outcome {
    let sessions = attach::list(home).map_err(failure)?;
    if sessions.is_empty() {
        output::note("There are no sessions. `oriel attach` starts a shell.");
    }
    for info in sessions {
        let note = note(&info);
        let id = info.name.map_or(info.id.to_string(), |name| format!("{} ({name})", info.id));
        let owner = info.owner.to_string();
        let status = info.status.to_string();
        let line =
            format!("{id:<16} {owner:<7} {status:<15} {:<12} {}{note}", info.foreground, info.cwd);
        output::line(printable(line.trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The branch, and what the session needs or has to say.
fn note(info: &SessionInfo) -> String {
    let branch = info.checkout.as_ref().and_then(|checkout| checkout.head_name());
    let mut note = branch.map(|branch| format!(" ({branch})")).unwrap_or_default();
    let state = info.need().or(info.failed.then_some("failed"));
    let parts: Vec<_> = state.into_iter().chain(info.message.as_deref()).collect();
    if !parts.is_empty() {
        note += &format!("  {}", parts.join(": "));
    }
    note
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Refused(refusal) => refusal.into(),
        Error::Terminal(_) => Failure::usage(error),
        Error::Lost | Error::SessionLost(_) => Failure::failed(error),
    }
}
