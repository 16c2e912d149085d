//! The `setup` command: from installed to a working agent.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use oriel_protocol::{AccessChange, Home, Level, StoredAccess, control};

use crate::clients::{Client, find_program};
use crate::failure::{Failure, Outcome};
use crate::hook_file::HookFile;
use crate::output;

const ACCESS_QUESTION: &str = "\
With shared access, agents can start sessions, which run commands as you outside the agent's own
sandbox, and can read and type in those and in panes that you share. They do not see other panes.
Allow shared access?";

/// Connect a coding agent to Oriel
///
/// Registers `oriel mcp` with the agent by its absolute path, for all your projects, and asks whether
/// to allow shared access and whether to add the hook with which Oriel can resume its conversations
/// after a reboot. It is safe to run again, as after moving the program.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The agent
    #[arg(ignore_case = true)]
    client: Client,
    /// Only print the command that registers the server
    #[arg(long)]
    print: bool,
}

pub fn run(Args { client, print }: Args) -> Outcome {
    let home = Home::from_env()?;
    let oriel = own_command()?;
    let server = [&oriel[..], &["mcp".into()]].concat();
    let arguments = client.add_arguments(&server, home.root());
    let shown = format!("{} {}", client.program(), shell_words::join(&arguments));
    if print {
        output::line(shown)?;
        return Ok(ExitCode::SUCCESS);
    }
    let program = client.program();
    let title = client.title();
    let Some(program) = find_program(program) else {
        return Err(Failure::failed(format!(
            "`{program}` is not in PATH. Install {title} and try again, or run:\n  {shown}"
        )));
    };
    register(client, &program, &arguments)
        .map_err(|error| Failure::failed(format!("`{shown}` failed: {error}")))?;
    output::line(format!("Registered Oriel with {title}."))?;

    let mut access = StoredAccess::load(&home).access;
    if access.observe.min(access.act) == Level::Off && ask(ACCESS_QUESTION) {
        let at_least_shared = |level: Level| Some(level.max(Level::Shared));
        let change = AccessChange {
            observe: at_least_shared(access.observe),
            act: at_least_shared(access.act),
            export: None,
        };
        access = control::set_access(&home, change)?;
    }
    offer_hook(client, &oriel)?;
    output::line(format!("Access: {access}"))?;
    output::line(if access.observe.min(access.act) == Level::Off {
        "To allow it later: oriel access observe=shared act=shared".into()
    } else {
        format!(
            "Start {title} afresh and try: \"Use Oriel to run top and tell me what is busiest.\""
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Adds the client's hook if the person agrees, or brings an old one up to date.
fn offer_hook(client: Client, oriel: &[String]) -> Result<(), Failure> {
    let Some(file) = HookFile::of(client) else { return Ok(()) };
    let title = client.title();
    let path = file.path.display();
    let question = format!(
        "After a reboot, Oriel can offer to resume each pane's conversation, if a hook of {title}'s\n\
         tells it their ids.\nAdd that hook to {path}?"
    );
    if !file.has_hook() && !ask(&question) {
        return Ok(());
    }
    file.add_hook(oriel)
        .map_err(|error| Failure::failed(format!("cannot add the hook to {path}: {error}")))?;
    let next = if client == Client::Codex { " Codex will ask you to trust it." } else { "" };
    output::line(format!("The hook is in {path}.{next}"))
}

/// The command that starts this program.
fn own_command() -> Result<Vec<String>, Failure> {
    if let Ok(id) = std::env::var("FLATPAK_ID") {
        return Ok(["/usr/bin/flatpak", "run", &id].map(String::from).into());
    }
    let own = std::env::current_exe()
        .map_err(|error| Failure::failed(format!("cannot find this program: {error}")))?;
    // A link in PATH outlasts upgrades, while the file behind it may be in a versioned directory.
    let link = find_program("oriel")
        .filter(|link| link.is_absolute() && link.canonicalize().ok() == own.canonicalize().ok());
    let path = link.unwrap_or(own).into_os_string().into_string();
    let path = path.map_err(|path| {
        Failure::failed(format!("{path:?} is not UTF-8; move the program elsewhere"))
    })?;
    Ok(vec![path])
}

fn register(client: Client, program: &Path, arguments: &[String]) -> io::Result<()> {
    let add = || Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let mut added = add()?;
    if !added.status.success()
        && client.registered().is_some()
        && let Some(remove) = client.remove_arguments()
    {
        Command::new(program).args(remove).stdin(Stdio::null()).output()?;
        added = add()?;
    }
    if added.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(if added.stderr.is_empty() {
        &added.stdout
    } else {
        &added.stderr
    });
    Err(io::Error::other(format!("{}\n{}", added.status, said.trim_end())))
}

/// Asks a question. Any answer but a yes is a no, and so is the end of input.
fn ask(question: &str) -> bool {
    let mut answer = String::new();
    _ = write!(io::stderr(), "{question} [y/N] ");
    _ = io::stdin().read_line(&mut answer);
    if !io::stdin().is_terminal() || answer.is_empty() {
        output::note("");
    }
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
