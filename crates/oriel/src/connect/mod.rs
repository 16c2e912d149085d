//! The `connect` and `disconnect` commands.

mod install;
mod remote_side;

use std::io::{self, BufRead, Read};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use install::cannot_run_ssh;
use oriel_config::Settings;
use oriel_link::Ssh;
use oriel_link::greeting::{Greeting, MAX_NOISE_BYTES};
use oriel_protocol::control::{self, Request};
use oriel_protocol::{Home, MachineName, MachineStatus};
pub use remote_side::link;
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::output;

/// Join the sessions of the Oriel on another machine to this one's
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// An SSH profile from the settings
    #[arg(required_unless_present = "list")]
    profile: Option<String>,
    /// First copy Oriel to ~/.local/bin there, after asking
    #[arg(long)]
    install: bool,
    /// The program to copy, in place of this one
    #[arg(long, value_name = "FILE", requires = "install")]
    binary: Option<PathBuf>,
    /// Install without asking
    #[arg(long, requires = "install")]
    yes: bool,
    /// List the connected machines
    #[arg(long, conflicts_with_all = ["profile", "install"])]
    list: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Run as the window's own tab: offer to install, and keep a failure on screen
    #[arg(long, hide = true)]
    in_tab: bool,
}

/// End the link to a machine; its sessions run on there
#[derive(clap::Args)]
#[group(skip)]
pub struct Disconnect {
    /// The machine's profile
    profile: String,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let Some(profile) = &args.profile else { return list(&home, args.json) };
    match connect(&home, profile, &args) {
        Err(failure) if args.in_tab => {
            let code = failure.report();
            output::note("Press Enter to close this tab.");
            let _ = io::stdin().read_line(&mut String::new());
            Ok(code)
        }
        outcome => outcome,
    }
}

pub fn disconnect(args: Disconnect) -> Outcome {
    let name = args.profile.parse().map_err(Failure::usage)?;
    control::request(&Home::from_env()?, Request::Disconnect(name))?;
    output::line(format!("disconnected {name}; its sessions run on there"))?;
    Ok(ExitCode::SUCCESS)
}

fn list(home: &Home, as_json: bool) -> Outcome {
    let machines = control::request(home, Request::Status)?.machines;
    if as_json {
        output::line(json!(machines))?;
    } else if machines.is_empty() {
        output::note("No machine is connected. `oriel connect PROFILE` connects one.");
    }
    for machine in machines.iter().filter(|_| !as_json) {
        output::line(describe(machine))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(MachineStatus { name, version, down, sessions }: &MachineStatus) -> String {
    match down {
        Some(reason) => format!("{name}: the link is down ({reason})"),
        None => {
            let version = version.as_deref().unwrap_or_default();
            format!("{name}: connected (version {version}, sessions {sessions})")
        }
    }
}

fn connect(home: &Home, profile: &str, args: &Args) -> Outcome {
    let arguments = ssh_arguments(home, profile)?;
    let name: MachineName = profile.parse().map_err(Failure::usage)?;
    let known = control::request(home, Request::MayConnect)?.machines;
    let ssh = Ssh::new(home, name, arguments, Vec::new());
    // Its master connection may be one that only looks alive.
    if known.iter().any(|machine| machine.name == name && machine.down.is_some())
        && let Some(mut ending) = ssh.ending_master()
    {
        let _ = ending.status();
    }
    #[cfg(unix)]
    log_in(&ssh, name)?;
    if args.install {
        install::install(&ssh, name, args.binary.as_deref(), args.yes)?;
    }
    let mut greeting = greet(&ssh, name)?;
    if greeting.is_none() && args.in_tab {
        output::note(format!("{name} has no Oriel that can be connected to."));
        install::install(&ssh, name, None, false)?;
        greeting = greet(&ssh, name)?;
    }
    let Some(greeting) = greeting else {
        return Err(Failure::failed(format!(
            "{name} has no Oriel, or one too old to be connected to. `oriel connect {name} --install` \
             copies one there."
        )));
    };
    greeting.check(name).map_err(Failure::failed)?;
    let env = std::env::vars_os().collect();
    let request = Request::Connect { machine: name, env, opens_shell: args.in_tab };
    for machine in control::request(home, request)?.machines {
        if machine.name == name {
            output::line(if args.json { json!(machine).to_string() } else { describe(&machine) })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn ssh_arguments(home: &Home, profile: &str) -> Result<Vec<String>, Failure> {
    let mut profiles = Settings::load(home.settings()).map_err(Failure::usage)?.profiles;
    if let Some(remote) = profiles.remove(profile).and_then(|profile| profile.remote) {
        return Ok(remote.ssh_arguments);
    }
    Err(Failure::usage(format!(
        "there is no SSH profile {profile:?}. Add one to {}:\n\n[profiles.{profile}]\nssh = \"user@host\"",
        home.settings().display()
    )))
}

/// Makes the master connection. The `ssh` of a jump host stays with it, and must not end with this pane.
#[cfg(unix)]
fn log_in(ssh: &Ssh, name: MachineName) -> Result<(), Failure> {
    match oriel_console::apart::run(&ssh.asking("true")).map_err(cannot_run_ssh)? {
        Some(exit) if exit.code != Some(0) => {
            Err(Failure::failed(format!("cannot log in to {name}")))
        }
        _ => Ok(()),
    }
}

/// Gives the greeting of the Oriel there, if there is one.
fn greet(ssh: &Ssh, name: MachineName) -> Result<Option<Greeting>, Failure> {
    let mut command = ssh.asking(&Ssh::link_script());
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(cannot_run_ssh)?;
    let lines = child.stdout.take().map(|output| io::BufReader::new(output.take(MAX_NOISE_BYTES)));
    let mut lines = lines.into_iter().flat_map(|output| output.split(b'\n')).map_while(Result::ok);
    let greeting = lines.find_map(|line| Greeting::find(&String::from_utf8_lossy(&line)));
    drop(lines);
    // This closes its input, which ends the link.
    let status = child.wait().map_err(cannot_run_ssh)?;
    if greeting.is_none() && !oriel_link::is_missing(status) {
        return Err(Failure::failed(format!(
            "cannot reach the Oriel on {name}: ssh has ended ({status})"
        )));
    }
    Ok(greeting)
}
