//! The `host` command.

use std::process::ExitCode;

use oriel_protocol::Home;
use oriel_protocol::control::{self, HostStatus};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::output;

/// Inspect or stop the background process that owns the sessions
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
    /// End every session and stop it
    Stop,
    /// Be the host. Clients start this by themselves
    #[command(hide = true)]
    Run,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let (code, json, text) = match args.action {
        Action::Run => {
            return oriel_host::run(home).map(|()| ExitCode::SUCCESS).map_err(Failure::failed);
        }
        Action::Status => match control::status(&home)? {
            Some(status) => {
                let mut json = json!(status);
                json["running"] = true.into();
                (ExitCode::SUCCESS, json, describe(&status))
            }
            None => {
                (ExitCode::FAILURE, json!({ "running": false, "pid": null }), "not running".into())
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

pub fn describe(HostStatus { pid, version, sessions, viewers, .. }: &HostStatus) -> String {
    format!("running (pid {pid}, version {version}, sessions {sessions}, viewers {viewers})")
}
