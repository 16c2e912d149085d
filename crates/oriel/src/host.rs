//! The `host` command.

use std::process::ExitCode;

use oriel_host::Start;
use oriel_protocol::Home;
use oriel_protocol::control::{self, HostStatus};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::output;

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
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let (code, json, text) = match args.action {
        Action::Run => return ended(oriel_host::run(home, Start::IfVacant)),
        Action::Succeed => return ended(oriel_host::run(home, Start::Replacing)),
        Action::Keep => return ended(oriel_keeper::run(&home).map_err(|error| error.to_string())),
        Action::Restart => {
            let status = control::restart(&home)?;
            (ExitCode::SUCCESS, running(&status), describe(&status))
        }
        Action::Status => match control::status(&home)? {
            Some(status) => (ExitCode::SUCCESS, running(&status), describe(&status)),
            None => {
                let text = if control::has_keeper(&home) {
                    "not running; its sessions are, and the next client brings them back"
                } else {
                    "not running"
                };
                (ExitCode::FAILURE, json!({ "running": false, "pid": null }), text.into())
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

pub fn describe(HostStatus { pid, version, sessions, viewers, .. }: &HostStatus) -> String {
    format!("running (pid {pid}, version {version}, sessions {sessions}, viewers {viewers})")
}
