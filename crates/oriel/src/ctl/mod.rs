//! The `ctl` command: any tool from a shell.
//!
//! `flags` turns a tool's schema into a command line and back, and `values` reads the ways in which
//! people spell each type. Whether the call is valid and allowed is for the host to say. `switches`
//! are the flags that say how `results` are printed, or that events are to be followed.

mod flags;
mod follow;
mod results;
mod switches;
mod values;

use std::ffi::OsString;

use clap::Command;
use clap::error::ErrorKind;
use oriel_protocol::tools::{MAX_RESULT_BYTES, TOOLS, Tool};
use oriel_protocol::{AgentClient, Call, Error, ErrorCode, Front, Home};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::failure::Outcome;
use crate::output;
use flags::Flags;
use switches::{Print, Switches};

const ABOUT: &str = "Call any tool from a shell, with the access that agents have";

const EXAMPLES: &str = "\
Examples:
  oriel ctl spawn-session --name top -- htop
  oriel ctl read-screen top
  oriel ctl send-input top --keys f6 down enter
  oriel ctl run-command s2 --filter FAIL -- make test
  oriel ctl run-command s2 --exit-status --output-only -- git status --short
  oriel ctl wait-for --sessions s2,s3 --status idle,exited --json";

/// The command with all its tools, which are generated only if it is looked into.
pub fn definition() -> Command {
    Command::new("ctl").about(ABOUT).defer(with_all_tools)
}

fn with_all_tools(ctl: Command) -> Command {
    with_options(ctl).subcommands(TOOLS.iter().map(|tool| Flags::of(tool).command()))
}

fn with_options(ctl: Command) -> Command {
    ctl.arg(switches::json_flag())
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand_value_name("TOOL")
        .after_help(EXAMPLES)
}

pub fn run(words: impl Iterator<Item = OsString>) -> Outcome {
    let invalid = ErrorCode::InvalidRequest;
    let words = words.map(|word| {
        word.into_string().map_err(|word| invalid.with(format!("{word:?} is not UTF-8")))
    });
    let words: Vec<String> = words.collect::<Result<_, _>>()?;
    // Until the words have been parsed, this guess decides how a mistake in them is printed.
    let mentions_json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let Invocation { tool, arguments, switches } =
        parse(&words).inspect_err(|error| print_refusal(error, mentions_json))?;
    let is_json = switches.print == Print::Json;
    let (runtime, client) = connect().inspect_err(|error| print_refusal(error, is_json))?;
    let call = |arguments: &Value| {
        let call = Call {
            tool: tool.name.into(),
            arguments: arguments.to_string(),
            front: Front::Ctl,
            format: switches.format(),
            caller: "ctl".into(),
        };
        runtime.block_on(client.call(&call)).inspect_err(|error| print_refusal(error, is_json))
    };
    if switches.follow {
        return follow::follow(arguments, switches, call);
    }
    results::print(call(&arguments)?, switches)
}

fn connect() -> Result<(Runtime, AgentClient), Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| ErrorCode::HostUnavailable.with(error))?;
    Ok((runtime, AgentClient::new(Home::from_env()?)))
}

/// Every refusal goes to stderr in the end. With `--json` it also goes to stdout.
fn print_refusal(error: &Error, is_json: bool) {
    if is_json {
        _ = output::line(json!({ "error": error }));
    }
}

/// What a command line asks for.
struct Invocation {
    tool: &'static Tool,
    arguments: Value,
    switches: Switches,
}

fn parse(words: &[String]) -> Result<Invocation, Error> {
    let ctl = Command::new("ctl").bin_name("oriel ctl").about(ABOUT).no_binary_name(true);
    let position = words.iter().position(|word| !word.starts_with("--")).unwrap_or(0);
    let Some(tool) = words.get(position).and_then(|name| Tool::named(&name.replace('-', "_")))
    else {
        let error = with_all_tools(ctl).try_get_matches_from(words).err();
        return Err(error.map_or_else(
            || ErrorCode::InvalidRequest.with("name a tool; see `oriel ctl --help`"),
            misuse,
        ));
    };
    let flags = Flags::of(tool);
    let words = flags.normalized(&[&words[..position], &words[position + 1..]].concat());
    let matches = with_options(ctl)
        .subcommand(flags.command())
        .try_get_matches_from(words)
        .map_err(misuse)?;
    let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
    let invalid = |reason| ErrorCode::InvalidRequest.with(reason);
    let switches = Switches::read(matches).map_err(invalid)?;
    let mut arguments = flags.arguments(matches).map_err(invalid)?;
    // The default is sized for a model's context, and a script wants all of it.
    if switches.print == Print::Output && arguments.get("max_bytes").is_none() {
        arguments["max_bytes"] = MAX_RESULT_BYTES.into();
    }
    Ok(Invocation { tool, arguments, switches })
}

/// Prints help and exits if that was asked for; anything else is an invalid request.
fn misuse(error: clap::Error) -> Error {
    if matches!(
        error.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    ) {
        error.exit();
    }
    ErrorCode::InvalidRequest.with(error.to_string().trim_start_matches("error: ").trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(line: &str) -> Result<Value, Error> {
        parse(&shell_words::split(line).unwrap()).map(|invocation| invocation.arguments)
    }

    #[track_caller]
    fn all_mean(expected: Value, tool: &str, spellings: &[&str]) {
        for spelling in spellings {
            assert_eq!(
                arguments(&format!("{tool} {spelling}")),
                Ok(expected.clone()),
                "{tool} {spelling}"
            );
        }
    }

    #[test]
    fn the_whole_command_line_is_consistent() {
        crate::definitions().debug_assert();
    }

    #[test]
    fn a_command_may_be_spelled_in_any_obvious_way() {
        let spellings = [
            "--name n -- sh -c 'a, b'",
            "--name n sh -c 'a, b'",
            "--command sh -c 'a, b' --name n",
            "--command sh --command -c --command 'a, b' --name=n",
            r#"--command '["sh", "-c", "a, b"]' --name n"#,
            r#"--command "sh -c 'a, b'" --name n"#,
            r#"--args '{"command": ["sh", "-c", "a, b"], "name": "m"}' --name n"#,
        ];
        all_mean(
            json!({ "command": ["sh", "-c", "a, b"], "name": "n" }),
            "spawn-session",
            &spellings,
        );
        all_mean(
            json!({ "command": ["[", "--name", "--json"] }),
            "spawn_session",
            &["-- [ --name --json"],
        );
    }

    #[test]
    fn words_after_the_dashes_reach_a_shell_as_they_were_typed() {
        let spellings =
            ["s1 -- grep 'a b' c", "-s s1 -- \"grep 'a b' c\"", "s1 \"grep 'a b' c\" --json"];
        all_mean(json!({ "session": "s1", "command": "grep 'a b' c" }), "run-command", &spellings);
    }

    #[test]
    fn lists_of_names_may_be_repeated_spaced_or_joined() {
        let spellings =
            ["--keys up enter", "--keys up,enter", "--keys 'up enter'", "--keys=up --keys enter"];
        all_mean(json!({ "session": "s1", "keys": ["up", "enter"] }), "send-input s1", &spellings);
        let odd = json!({ "session": "s1", "keys": [",", "ctrl+,", "-", "[", " "] });
        all_mean(odd, "send-input s1", &["--keys , ctrl+, - [ ' '"]);
    }

    #[test]
    fn switches_numbers_and_text_keep_their_meaning() {
        let on = ["s1 --submit", "--submit s1", "--submit true -s s1", "--submit=yes --session s1"];
        all_mean(json!({ "session": "s1", "submit": true }), "send-input", &on);
        all_mean(
            json!({ "session": "s1", "submit": false }),
            "send-input s1",
            &["--submit false", "--no-submit"],
        );
        all_mean(json!({ "session": "s1", "text": "--json" }), "send-input s1", &["--text --json"]);
        all_mean(
            json!({ "session": "s1", "at": -2.5 }),
            "read-screen s1",
            &["--at -2.5", "--at=-2.5"],
        );
        all_mean(
            json!({ "session": "1", "command_id": -1 }),
            "read-scrollback 1",
            &["--command_id -1"],
        );
    }

    #[test]
    fn maps_are_pairs_or_json() {
        let spellings =
            ["--env A=1,B=2 C=", "--env A=1,B=2 --env C=", r#"--env '{"A": "1,B=2", "C": ""}'"#];
        all_mean(json!({ "env": { "A": "1,B=2", "C": "" } }), "spawn-session", &spellings);
        let mouse =
            json!({ "session": "s1", "mouse": { "row": 1, "col": 2, "button": "wheel_up" } });
        all_mean(
            mouse,
            "send-input s1",
            &["--mouse row=1,col=2 button=wheel_up", "--mouse row=1 col=2 button=wheel-up"],
        );
    }

    #[test]
    fn a_mistake_is_an_invalid_request_that_names_it() {
        for (line, named) in [
            ("read-scren s1", "read-screen"),
            ("read-screen s1 --sinse 3", "--since"),
            ("read-screen s1 --since soon", "--since"),
            ("read-screen s1 --at inf", "--at"),
            ("read-screen s1 --session s2", "--session"),
            ("read-screen", "--session"),
            ("spawn-session --env A", "NAME=VALUE"),
            ("spawn-session --args [", "--args"),
            ("send-input s1 --text", "--text"),
            ("list-sessions --output-only", "--output-only"),
            ("run-command s1 --json --output-only -- true", "--output-only"),
        ] {
            let error = arguments(line).unwrap_err();
            assert!(
                error.code == ErrorCode::InvalidRequest && error.message.contains(named),
                "{line}: {error}"
            );
        }
    }
}
