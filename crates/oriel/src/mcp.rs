//! The `mcp` command.

use std::io::IsTerminal;
use std::process::ExitCode;

use oriel_protocol::{Format, Home};

use crate::failure::{Failure, Outcome};
use crate::output;

/// Serve MCP on stdin and stdout, for a coding agent
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Give results as structuredContent, for programs, instead of text for a model
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    if std::io::stdin().is_terminal() {
        output::note(
            "Waiting for an MCP client on stdin (Ctrl+D ends). To connect an agent, run `oriel setup`.",
        );
    }
    let format = if args.json { Format::Json } else { Format::Text };
    oriel_mcp::serve(Home::from_env()?, format).map_err(Failure::failed)?;
    Ok(ExitCode::SUCCESS)
}
