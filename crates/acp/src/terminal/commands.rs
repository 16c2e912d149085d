//! The lines that begin with a slash. Those that are not ours go to the agent, which has its own.

use agent_client_protocol::v1::schema::AvailableCommand;
use oriel_screen::text::excerpt;

use super::screen::{Screen, TextStyle};
use crate::client::Client;
use crate::event::{Choice, Event, Source};
use crate::operation::{Code, Operation, Refusal};
use crate::options::AgentOption;

struct Command {
    name: &'static str,
    /// What follows the name, as the help shows it.
    arguments: &'static str,
    help: &'static str,
}

const fn command(name: &'static str, arguments: &'static str, help: &'static str) -> Command {
    Command { name, arguments, help }
}

const COMMANDS: &[Command] = &[
    command("model", "[NAME]", "Show or choose the model"),
    command("mode", "[NAME]", "Show or choose the mode"),
    command("set", "[OPTION [VALUE]]", "Show or set any option that the agent offers"),
    command("new", "", "Start a new conversation"),
    command("list", "", "List the agent's conversations in this directory"),
    command("load", "ID", "Bring one back and show its history"),
    command("resume", "ID", "Bring one back without showing its history"),
    command("fork", "[ID]", "Go on in a copy of a conversation"),
    command("switch", "[ID]", "Show the attached conversations, or go to one"),
    command("close", "[ID]", "Close a conversation"),
    command("login", "[METHOD]", "Show the ways to log in, or use one"),
    command("cancel", "", "Stop the turn, like Esc and Ctrl+C"),
    command("log", "", "Show what was skipped, and the agent's standard error"),
    command("help", "", "Show this"),
    command("quit", "", "Leave, like Ctrl+D"),
];

const LOG_LINES: usize = 100;

/// The name and arguments of `line`, if it is one of our commands.
pub fn recognize(line: &str) -> Option<(&'static str, &str)> {
    let line = line.trim().strip_prefix('/').filter(|line| !line.contains('\n'))?;
    let (word, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let word = if word == "exit" { "quit" } else { word };
    let command = COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(word))?;
    Some((command.name, arguments.trim()))
}

/// What can be added to `typed` without ruling out any command that begins with it.
pub fn complete(typed: &str, client: &Client) -> String {
    let Some(start) = typed.strip_prefix('/') else { return String::new() };
    let agents = agents_commands(client).iter().map(|command| command.name.as_str());
    let names = COMMANDS.iter().map(|command| command.name).chain(agents);
    let endings = names.filter_map(|name| Some(name.strip_prefix(start)?.to_owned() + " "));
    let shared = |a: String, b: String| {
        a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
    };
    endings.reduce(shared).unwrap_or_default()
}

fn agents_commands(client: &Client) -> &[AvailableCommand] {
    client.current().map_or(&[], |conversation| &conversation.commands)
}

/// Gives the operation that a command stands for, or prints what it asks to see.
pub fn run(
    name: &str,
    arguments: &str,
    client: &Client,
    screen: &mut Screen,
) -> Result<Option<Operation>, Refusal> {
    let given = (!arguments.is_empty()).then(|| arguments.to_owned().into());
    let takes = COMMANDS
        .iter()
        .find(|command| command.name == name)
        .map_or("", |command| command.arguments);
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
            screen.line(
                TextStyle::Plain,
                "This agent offers no login here. Use its own program for that.",
            );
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
                screen.line(TextStyle::Plain, "This agent offers no options.");
            }
            for AgentOption { id, name, current, choices, .. } in options {
                screen.line(TextStyle::Bold, &format!("{name} ({id})"));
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
        screen
            .line(TextStyle::Plain, format!("{mark} {id:width$}  {name}{description}").trim_end());
    }
}

fn help(client: &Client, screen: &mut Screen) {
    for Command { name, arguments, help } in COMMANDS {
        screen.line(TextStyle::Plain, &format!("  {:24}{help}", format!("/{name} {arguments}")));
    }
    screen.line(
        TextStyle::Dim,
        "  Shift+Enter or Alt+Enter adds a line. Prompts sent during a turn wait for it.",
    );
    let agents = agents_commands(client);
    if !agents.is_empty() {
        screen.line(
            TextStyle::Bold,
            "The agent's commands (begin with // where a name is also above)",
        );
    }
    for command in agents {
        screen.line(
            TextStyle::Plain,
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
        screen.line(TextStyle::Plain, "The log is empty.");
    }
    for (source, message) in &lines[lines.len().saturating_sub(LOG_LINES)..] {
        screen.lines(TextStyle::Plain, source, message);
    }
}
