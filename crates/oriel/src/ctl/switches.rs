//! The flags that are not a tool's arguments, but say what `ctl` does with its result.

use clap::{Arg, ArgAction, ArgMatches};
use oriel_protocol::Format;

const JSON: &str = "json";
const EXIT_STATUS: &str = "exit-status";
const OUTPUT_ONLY: &str = "output-only";
const FOLLOW: &str = "follow";

/// A flag that only some tools take.
struct Switch {
    name: &'static str,
    help: &'static str,
    tools: &'static [&'static str],
}

const SWITCHES: &[Switch] = &[
    Switch {
        name: EXIT_STATUS,
        help: "Exit with the command's code; 124 for a timeout, 125 if there is no code",
        tools: &["run_command", "send_input", "wait_for", "prompt_agent"],
    },
    Switch {
        name: OUTPUT_ONLY,
        help: "Print only the output, all of it unless --max-bytes is given",
        tools: &[
            "run_command",
            "send_input",
            "wait_for",
            "prompt_agent",
            "read_screen",
            "read_scrollback",
        ],
    },
    Switch {
        name: FOLLOW,
        help: "Go on printing events, one a line; --timeout-ms ends that after so long without one",
        tools: &["wait_for_events"],
    },
];

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// The flag that every tool takes.
pub fn json_flag() -> Arg {
    flag(JSON, "Print the result as JSON").global(true)
}

/// The further flags that a tool takes.
pub fn flags_of(tool: &str) -> impl Iterator<Item = Arg> {
    switches_of(tool).map(|switch| flag(switch.name, switch.help))
}

/// Whether a word is one of these flags of a tool.
pub fn is_switch(tool: &str, word: &str) -> bool {
    let is_name = |name| name == JSON || switches_of(tool).any(|switch| switch.name == name);
    word.strip_prefix("--").is_some_and(is_name)
}

fn switches_of(tool: &str) -> impl Iterator<Item = &'static Switch> {
    SWITCHES.iter().filter(move |switch| switch.tools.contains(&tool))
}

/// What is printed of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Print {
    Text,
    Json,
    Output,
}

/// The flags that were given.
#[derive(Clone, Copy, Debug)]
pub struct Switches {
    pub print: Print,
    pub exit_status: bool,
    pub follow: bool,
}

impl Switches {
    pub fn read(matches: &ArgMatches) -> Result<Self, String> {
        let is_given = |name| matches!(matches.try_get_one(name), Ok(Some(true)));
        let print = match (is_given(JSON), is_given(OUTPUT_ONLY)) {
            (true, true) => return Err(format!("give --{JSON} or --{OUTPUT_ONLY}, not both")),
            (true, false) => Print::Json,
            (false, true) => Print::Output,
            (false, false) => Print::Text,
        };
        Ok(Self { print, exit_status: is_given(EXIT_STATUS), follow: is_given(FOLLOW) })
    }

    /// The form in which the host must give the result.
    pub fn format(self) -> Format {
        match self.print {
            Print::Text if self.exit_status || self.follow => Format::Both,
            Print::Text => Format::Text,
            Print::Json | Print::Output => Format::Json,
        }
    }
}
