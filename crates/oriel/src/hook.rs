//! The `hook` command, which a coding agent runs to say which conversation it has.

use std::io::{self, Read};
use std::process::ExitCode;

use oriel_protocol::{Conversation, Home, control};
use serde_json::Value;

use crate::clients::Client;
use crate::failure::Outcome;
use crate::output;

const MAX_INPUT_BYTES: u64 = 16 << 20;

/// Tell Oriel which conversation an agent has, to resume it after a reboot
///
/// The agent runs this itself, with its hook's JSON on stdin, once `oriel setup` has added the hook.
/// It prints nothing on stdout and exits with 0, so that it never gets in the agent's way.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The agent
    client: Client,
}

pub fn run(Args { client }: Args) -> Outcome {
    let event = serde_json::from_reader(io::stdin().lock().take(MAX_INPUT_BYTES));
    if let Some(conversation) = event.ok().and_then(|event| conversation(client, &event))
        && let Err(error) =
            Home::from_env().and_then(|home| control::report_conversation(&home, conversation))
    {
        output::note(format!("oriel: {}", error.message));
    }
    Ok(ExitCode::SUCCESS)
}

fn conversation(client: Client, event: &Value) -> Option<Conversation> {
    // A subagent's conversation is not the one that the person has on screen.
    if event["agent_id"].is_string() {
        return None;
    }
    Some(Conversation {
        client: client.program().into(),
        id: event["session_id"].as_str()?.into(),
        cwd: event["cwd"].as_str().unwrap_or_default().into(),
        prompt: event["prompt"].as_str().map(String::from),
        pid: std::process::id(),
    })
}
