//! The `access` command.

use std::process::ExitCode;

use oriel_protocol::{Access, AccessChange, Home, Level, StoredAccess, control};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::output;

const EXPLANATION: &str = "\
observe  list, read, wait for and capture sessions
act      type into, spawn, resize and close sessions; reaches only what observe reaches
export   save replays and read a session's past; reaches only what observe reaches

Levels: off; shared (sessions that agents spawned, and panes that you share); all.

Examples:
  oriel access observe=shared act=shared
  oriel access off";

/// Show or set what agents may do
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXPLANATION)]
pub struct Args {
    /// observe=LEVEL, act=LEVEL, export=on|off, or just off to cut everything
    #[arg(value_name = "SETTING")]
    settings: Vec<String>,
    /// Print the access as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let access = if args.settings.is_empty() {
        let StoredAccess { access, problem } = StoredAccess::load(&home);
        if let Some(problem) = problem {
            output::note(format!("Access is held back, because {problem}"));
        }
        access
    } else {
        let change = args
            .settings
            .iter()
            .try_fold(AccessChange::default(), |change, word| assign(change, word));
        control::set_access(&home, change.map_err(Failure::usage)?)?
    };
    output::line(if args.json { json!(access).to_string() } else { access.to_string() })?;
    if access.act > access.observe || (access.export && access.observe == Level::Off) {
        output::note(format!(
            "Note: act and export reach only what observe reaches, and that is {}.",
            access.observe
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn assign(change: AccessChange, word: &str) -> Result<AccessChange, String> {
    Ok(match word.to_lowercase().split_once('=') {
        Some(("observe", value)) => AccessChange { observe: Some(value.parse()?), ..change },
        Some(("act", value)) => AccessChange { act: Some(value.parse()?), ..change },
        Some(("export", value)) => {
            AccessChange { export: Some(Access::parse_export(value)?), ..change }
        }
        None if word.eq_ignore_ascii_case("off") => AccessChange::OFF,
        _ => {
            return Err(format!(
                "{word:?} is not one of observe=LEVEL, act=LEVEL, export=on|off and off"
            ));
        }
    })
}
