//! The `host` command.

use std::process::ExitCode;

use oriel_host::Start;
use oriel_protocol::Home;
use oriel_protocol::control::{self, HostStatus};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::output;

/// What is said when no host runs, but a keeper does.
pub const SESSIONS_RUN_ON: &str =
    "not running; its sessions are, and the next client brings them back";

/// Inspect, restart or stop the background process that serves the sessions
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say whether it runs, with its process id; the exit code is 1 if it does not
    Status,
    /// Replace it with this program; sessions and clients carry on
    Restart,
    /// End every session and stop it
    Stop,
    /// Be the host. Clients start this by themselves
    #[command(hide = true)]
    Run,
    /// Be the host in place of the running one
    #[command(hide = true)]
    Succeed,
    /// Be a keeper of sessions. The host starts this by itself
    #[command(hide = true)]
    Keep,
    /// Join this input and output to the host. The host of another machine runs this through ssh
    #[command(hide = true)]
    Link,
    /// Show one desktop notification. The host starts this by itself
    #[command(hide = true)]
    Notify,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let (code, json, text) = match args.action {
        Action::Run => return ended(oriel_host::run(home, Start::IfVacant)),
        Action::Succeed => return ended(oriel_host::run(home, Start::Replacing)),
        Action::Keep => return ended(oriel_keeper::run(&home).map_err(|error| error.to_string())),
        Action::Link => return crate::connect::link(&home),
        #[cfg(feature = "window")]
        Action::Notify => return ended(oriel_window::show_notification()),
        #[cfg(not(feature = "window"))]
        Action::Notify => return ended(Err("this build has no desktop notifications".into())),
        Action::Restart => {
            let status = control::restart(&home)?;
            (ExitCode::SUCCESS, running(&status), describe(&status, "\n"))
        }
        Action::Status => match control::status(&home)? {
            Some(status) => (ExitCode::SUCCESS, running(&status), describe(&status, "\n")),
            None => {
                let text = if control::has_keeper(&home) { SESSIONS_RUN_ON } else { "not running" };
                let warnings =
                    Vec::from_iter(control::killed_keeper_warning(&home).map(String::from));
                let json = json!({ "running": false, "pid": null, "warnings": warnings });
                (ExitCode::FAILURE, json, with_warnings(text.into(), &warnings, "\n"))
            }
        },
        Action::Stop => {
            let pid = control::stop(&home)?;
            let text = pid.map_or("not running".into(), |pid| format!("stopped (pid {pid})"));
            (ExitCode::SUCCESS, json!({ "stopped": pid.is_some(), "pid": pid }), text)
        }
    };
    output::line(if args.json { json.to_string() } else { text })?;
    Ok(code)
}

fn ended(process: Result<(), String>) -> Outcome {
    process.map(|()| ExitCode::SUCCESS).map_err(Failure::failed)
}

fn running(status: &HostStatus) -> Value {
    let mut json = json!(status);
    json["running"] = true.into();
    json
}

/// The status, and each of its warnings after a `separator`.
pub fn describe(status: &HostStatus, separator: &str) -> String {
    let HostStatus { pid, version, sessions, viewers, warnings, .. } = status;
    let text =
        format!("running (pid {pid}, version {version}, sessions {sessions}, viewers {viewers})");
    with_warnings(text, warnings, separator)
}

fn with_warnings(mut text: String, warnings: &[String], separator: &str) -> String {
    for warning in warnings {
        text += &format!("{separator}warning: {warning}");
    }
    text
}
