//! The `acp` command: turns the command line and the settings into an [`oriel_acp::Setup`].

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::ArgGroup;
use oriel_acp::{
    Availability, EndReason, Permissions, Provider, Setup, Start, Style, ToolServer, Verbosity,
};
use oriel_config::Settings;
use oriel_console::tty;
use oriel_protocol::{Format, Home};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::output;

const TIMEOUT: Duration = Duration::from_secs(30);
/// For an agent that may have to be downloaded first.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(180);

/// Drive a coding agent over the Agent Client Protocol
///
/// Prints the conversation as text and reads prompts and answers, so that in an Oriel session the
/// agent has a status, events and replays like any program. Without a terminal, each line of
/// standard input is a prompt, a /command or the answer to an open question.
#[derive(clap::Args)]
#[group(skip)]
#[command(group(ArgGroup::new("agent").required(true).args(["provider", "command", "list"])))]
pub struct Args {
    /// The agent, by a name that --list shows
    provider: Option<String>,
    /// The command that launches an agent, in place of a name
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
    /// Show the providers and which are installed
    #[arg(long)]
    list: bool,
    /// Read operations and write events as JSON lines
    #[arg(long)]
    json: bool,
    /// Send this prompt first
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The directory that the agent works in [default: this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Go on with an earlier conversation, and show its history
    #[arg(long, value_name = "ID", conflicts_with = "resume")]
    load: Option<String>,
    /// Go on with an earlier conversation, without showing its history
    #[arg(long, value_name = "ID")]
    resume: Option<String>,
    /// Use this model, of those that the agent offers
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Use this mode, of those that the agent offers
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
    /// Set any other option that the agent offers; can be repeated
    #[arg(long, value_name = "OPTION=VALUE", value_parser = option)]
    set: Vec<(String, String)>,
    /// Log in this way first, of those that the agent offers
    #[arg(long, value_name = "METHOD")]
    login: Option<String>,
    /// Who answers the agent's permission requests [default: ask]. Giving ask or deny also puts
    /// claude and codex in the mode in which they ask, unless you choose a mode
    #[arg(long, value_enum, value_name = "POLICY", ignore_case = true)]
    permissions: Option<Policy>,
    /// How long the agent may take to start, or to answer anything but a prompt or a login
    /// [default: 30, or 180 through npx]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Do not give the agent Oriel's MCP server
    #[arg(long)]
    no_mcp: bool,
    /// Show all of each tool's output, and the agent's standard error
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Policy {
    /// You do
    Ask,
    /// Each is allowed once
    Allow,
    /// Each is rejected
    Deny,
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    let (option, value) = text.split_once('=').ok_or("write it as OPTION=VALUE")?;
    Ok((option.to_owned(), value.to_owned()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above 0")
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let registry = || -> Result<_, Failure> {
        let settings = Settings::load(home.settings()).map_err(Failure::usage)?;
        Ok(oriel_acp::registry(&settings.acp.providers))
    };
    if args.list {
        return list(&registry()?, if args.json { Format::Json } else { Format::Text });
    }
    let provider = match &args.provider {
        Some(name) => find(&registry()?, name)?,
        None => Provider::new(&args.command.join(" "), args.command.clone()),
    };
    let json = args.json;
    let verbosity = if args.verbose { Verbosity::Full } else { Verbosity::Brief };
    let setup = setup(args, provider, &home)?;
    let is_interactive = !json && io::stdin().is_terminal() && io::stdout().is_terminal();
    let raw_mode = is_interactive.then(tty::RawMode::enter).transpose().map_err(Failure::failed)?;
    let columns: fn() -> usize = || tty::size().map_or(80, |size| size.cols.into());
    let columns = raw_mode.is_some().then_some(columns);
    let style = if json { Style::Json } else { Style::Text { columns, verbosity } };
    match oriel_acp::run(setup, style).map_err(Failure::failed)? {
        ending if ending.reason == EndReason::Finished => Ok(ExitCode::SUCCESS),
        ending => Err(Failure::failed(ending)),
    }
}

fn find(registry: &[Provider], name: &str) -> Result<Provider, Failure> {
    let exact = registry.iter().find(|provider| provider.name == name);
    let alike = || registry.iter().find(|provider| provider.name.eq_ignore_ascii_case(name));
    exact.or_else(alike).cloned().ok_or_else(|| {
        let names: Vec<_> = registry.iter().map(|provider| provider.name.as_str()).collect();
        Failure::usage(format!(
            "no provider is called {name:?}. Choose from {}, or give a command: oriel acp -- CMD",
            names.join(", ")
        ))
    })
}

fn setup(args: Args, provider: Provider, home: &Home) -> Result<Setup, Failure> {
    let cwd = args.cwd.unwrap_or_else(|| ".".into());
    let cwd = std::fs::read_dir(&cwd)
        .and_then(|_| std::path::absolute(&cwd))
        .map_err(|error| Failure::usage(format!("cannot work in {}: {error}", cwd.display())))?;
    let named = [("model", args.model), ("mode", args.mode)].into_iter();
    let named = named.filter_map(|(option, value)| Some((option.to_owned(), value?)));
    let mut options: Vec<_> = named.chain(args.set).collect();
    // A policy holds only for what the agent asks.
    if matches!(args.permissions, Some(Policy::Ask | Policy::Deny))
        && !options.iter().any(|(option, _)| option.eq_ignore_ascii_case("mode"))
        && let Some(mode) = provider.asking_mode
    {
        options.push(("mode".to_owned(), mode.to_owned()));
    }
    let downloads = provider.availability() == Availability::OnDemand;
    Ok(Setup {
        provider,
        cwd: unicode(cwd.components().collect())?.into(),
        conversation: match (args.load, args.resume) {
            (Some(id), _) => Start::Load(id),
            (_, Some(id)) => Start::Resume(id),
            _ => Start::New,
        },
        login: args.login,
        options,
        prompt: args.prompt,
        permissions: match args.permissions.unwrap_or(Policy::Ask) {
            Policy::Ask => Permissions::Ask,
            Policy::Allow => Permissions::Allow,
            Policy::Deny => Permissions::Deny,
        },
        timeout: args.timeout.unwrap_or(if downloads { DOWNLOAD_TIMEOUT } else { TIMEOUT }),
        tools: if args.no_mcp { None } else { Some(tools(home)?) },
        lock_directory: home.private_dir("acp").map_err(|error| {
            Failure::failed(format!("cannot write to {}: {error}", home.state().display()))
        })?,
    })
}

/// `oriel mcp`, told which instance and which session it belongs to.
fn tools(home: &Home) -> Result<ToolServer, Failure> {
    let root = home.root().map(|root| unicode(root.into())).transpose()?;
    let env = [("ORIEL_HOME", root), ("ORIEL_SESSION", std::env::var("ORIEL_SESSION").ok())];
    Ok(ToolServer {
        name: "oriel".to_owned(),
        program: unicode(std::env::current_exe().map_err(Failure::failed)?)?.into(),
        args: vec!["mcp".to_owned()],
        env: env.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect(),
    })
}

fn unicode(path: PathBuf) -> Result<String, Failure> {
    path.into_os_string().into_string().map_err(|path| {
        Failure::usage(format!("{path:?} is not valid Unicode, so ACP cannot name it to the agent"))
    })
}

fn list(registry: &[Provider], format: Format) -> Outcome {
    let width = registry.iter().map(|provider| provider.name.chars().count()).max().unwrap_or(0);
    for provider @ Provider { name, command, .. } in registry {
        let availability = provider.availability();
        if format == Format::Json {
            output::line(json!({"name": name, "state": availability, "command": command}))?;
            continue;
        }
        let state = match availability {
            Availability::Installed => "installed",
            Availability::OnDemand => "on demand",
            Availability::Missing => "missing",
        };
        output::line(format!("{name:width$}  {state:9}  {}", command.join(" ")))?;
    }
    Ok(ExitCode::SUCCESS)
}
