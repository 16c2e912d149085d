//! The lines that begin with a slash. Those that are not ours go to the agent, which has its own.

use super::screen::{Ink, Screen};
use crate::client::Client;
use crate::event::{Choice, Event, Source};
use crate::operation::{Code, Operation, Refusal};
use crate::options::AgentOption;
use oriel_screen::text::excerpt;

/// Each command's name, its arguments and what it does.
const COMMANDS: &[(&str, &str, &str)] = &[
    ("model", "[NAME]", "Show or choose the model"),
    ("mode", "[NAME]", "Show or choose the mode"),
    ("set", "[OPTION [VALUE]]", "Show or set any option that the agent offers"),
    ("new", "", "Start a new conversation"),
    ("list", "", "List the agent's conversations in this directory"),
    ("load", "ID", "Bring one back and show its history"),
    ("resume", "ID", "Bring one back without showing its history"),
    ("fork", "[ID]", "Go on in a copy of a conversation"),
    ("switch", "[ID]", "Show the attached conversations, or go to one"),
    ("close", "[ID]", "Close a conversation"),
    ("login", "[METHOD]", "Show the ways to log in, or use one"),
    ("cancel", "", "Stop the turn, like Esc and Ctrl+C"),
    ("log", "", "Show what was skipped, and the agent's standard error"),
    ("help", "", "Show this"),
    ("quit", "", "Leave, like Ctrl+D"),
];

const LOG_LINES: usize = 100;

/// The name and arguments of `line`, if it is one of our commands.
pub fn recognize(line: &str) -> Option<(&'static str, &str)> {
    let line = line.trim().strip_prefix('/').filter(|line| !line.contains('\n'))?;
    let (word, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let word = if word == "exit" { "quit" } else { word };
    let (name, ..) = COMMANDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word))?;
    Some((name, arguments.trim()))
}

/// What can be added to `draft` without ruling out any command that begins with it.
pub fn complete(draft: &str, client: &Client) -> String {
    let Some(start) = draft.strip_prefix('/') else { return String::new() };
    let agents = client.current().into_iter().flat_map(|c| &c.commands).map(|c| c.name.as_str());
    let names = COMMANDS.iter().map(|&(name, ..)| name).chain(agents);
    let endings = names.filter_map(|name| Some(name.strip_prefix(start)?.to_owned() + " "));
    let shared = |a: String, b: String| {
        a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
    };
    endings.reduce(shared).unwrap_or_default()
}

/// Gives the operation that a command stands for, or prints what it asks to see.
pub fn run(
    name: &str,
    arguments: &str,
    client: &Client,
    screen: &mut Screen,
) -> Result<Option<Operation>, Refusal> {
    let given = (!arguments.is_empty()).then(|| arguments.to_owned().into());
    let takes = COMMANDS.iter().find(|command| command.0 == name).map_or("", |command| command.1);
    let usage = || Code::InvalidRequest.because(format!("usage: /{name} {takes}"));
    if takes.is_empty() && given.is_some() {
        return Err(usage());
    }
    let operation = match (name, given) {
        ("new", _) => Operation::New {},
        ("list", _) => Operation::List {},
        ("load", session) => Operation::Load { session: session.ok_or_else(usage)? },
        ("resume", session) => Operation::Resume { session: session.ok_or_else(usage)? },
        ("fork", session) => Operation::Fork { session },
        ("close", session) => Operation::Close { session },
        ("switch", Some(session)) => Operation::Switch { session },
        ("login", Some(_)) => Operation::Authenticate { method: arguments.to_owned() },
        ("cancel", _) => Operation::Cancel { session: None },
        ("quit", _) => Operation::Quit {},
        ("model" | "mode", Some(_)) => Operation::set(name, arguments),
        ("set", _) if let Some((option, value)) = arguments.split_once(' ') => {
            Operation::set(option, value.trim())
        }
        _ => return show(name, arguments, client, screen).map(|()| None),
    };
    Ok(Some(operation))
}

fn show(name: &str, arguments: &str, client: &Client, screen: &mut Screen) -> Result<(), Refusal> {
    match name {
        "help" => help(client, screen),
        "log" => log(client, screen),
        "login" if client.agent().logins.is_empty() => {
            screen
                .line(Ink::Plain, "This agent offers no login here. Use its own program for that.");
        }
        "login" => print_choices(&client.agent().logins, "", screen),
        "switch" => {
            let ids = client.conversations().iter().map(|c| Choice::new(&c.id, "", None));
            print_choices(
                &ids.collect::<Vec<_>>(),
                client.current().map_or("", |c| &c.id.0),
                screen,
            );
        }
        _ => {
            let open = client
                .current()
                .ok_or_else(|| Code::NotAttached.because("no conversation is open"))?;
            let options = match if name == "set" { arguments } else { name } {
                "" => open.options.all(),
                option => vec![open.options.find(option)?],
            };
            if options.is_empty() {
                screen.line(Ink::Plain, "This agent offers no options.");
            }
            for AgentOption { id, name, current, choices, .. } in options {
                screen.line(Ink::Bold, &format!("{name} ({id})"));
                print_choices(&choices, &current, screen);
            }
        }
    }
    Ok(())
}

fn print_choices(choices: &[Choice], current: &str, screen: &mut Screen) {
    let width = choices.iter().map(|choice| choice.id.len().min(40)).max().unwrap_or(0);
    for Choice { id, name, description, .. } in choices {
        let mark = if id == current { '*' } else { ' ' };
        let description = description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        screen.line(Ink::Plain, format!("{mark} {id:width$}  {name}{description}").trim_end());
    }
}

fn help(client: &Client, screen: &mut Screen) {
    for (name, takes, does) in COMMANDS {
        screen.line(Ink::Plain, &format!("  {:24}{does}", format!("/{name} {takes}")));
    }
    screen.line(
        Ink::Dim,
        "  Shift+Enter or Alt+Enter adds a line. Prompts sent during a turn wait for it.",
    );
    let agents = client.current().map_or(&[][..], |conversation| &conversation.commands);
    if !agents.is_empty() {
        screen.line(Ink::Bold, "The agent's commands (begin with // where a name is also above)");
    }
    for command in agents {
        screen.line(
            Ink::Plain,
            &format!("  /{:22} {}", command.name, excerpt(&command.description, 70)),
        );
    }
}

fn log(client: &Client, screen: &mut Screen) {
    let lines = client.journal.after(0).filter_map(|entry| match &entry.event {
        Event::Log { source: Source::Stderr, message } => Some(("  agent: ", message)),
        Event::Log { message, .. } => Some(("  oriel: ", message)),
        _ => None,
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        screen.line(Ink::Plain, "The log is empty.");
    }
    for (source, message) in &lines[lines.len().saturating_sub(LOG_LINES)..] {
        screen.lines(Ink::Plain, source, message);
    }
}
