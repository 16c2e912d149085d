//! The `journal` command.

use std::collections::HashMap;
use std::process::ExitCode;
use std::time::Duration;

use oriel_protocol::{Home, journal};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::output;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

/// Show what agents did or tried, oldest first
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
    /// Go on printing new entries; one whose count grows, or whose command ends, is printed again
    #[arg(short, long)]
    follow: bool,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    // A change in the length or time of a file means that there may be new entries.
    let stamps = || {
        journal::files(&home)
            .map(|file| file.metadata().ok().map(|file| (file.len(), file.modified().ok())))
    };
    if journal::incomplete_marker(&home).exists() {
        output::note("Agents have done more than this shows: the journal could not be written.");
    }
    let mut printed = HashMap::new();
    loop {
        let seen = stamps();
        let unreadable = |error| {
            Failure::usage(format!("cannot read the journal in {:?}: {error}", home.state()))
        };
        let entries = journal::read(&home).map_err(unreadable)?;
        let new = entries.iter().filter(|entry| printed.get(&entry.seq) != Some(*entry));
        let lines: Vec<_> = new
            .map(|entry| if args.json { json!(entry).to_string() } else { entry.to_string() })
            .collect();
        if !lines.is_empty() {
            output::line(lines.join("\n"))?;
        }
        if !args.follow {
            if lines.is_empty() && !args.json {
                output::note("The journal is empty.");
            }
            return Ok(ExitCode::SUCCESS);
        }
        printed = entries.into_iter().map(|entry| (entry.seq, entry)).collect();
        while stamps() == seen {
            std::thread::sleep(FOLLOW_INTERVAL);
        }
    }
}
