//! The `doctor` command. It only looks: it starts no host and changes nothing.

mod desktop;
mod logout;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use oriel_config::Settings;
use oriel_config::appearance::Binding;
use oriel_protocol::control::{self, HostStatus};
use oriel_protocol::{Home, Level, StoredAccess};
use serde_json::json;

use crate::clients::{Client, find_program};
use crate::failure::Outcome;
use crate::{host, output};

/// Check the settings, host, display, GPU, fonts, shell integration, access and agents
///
/// The exit code is 1 if something is broken. A note is only something that you may want to know.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// What a check found. The text of a note or a problem says what to do.
enum Finding {
    Fine(String),
    Note(String),
    Problem(String),
}

use Finding::{Fine, Note, Problem};

impl Finding {
    fn state_and_detail(&self) -> (&str, &str) {
        match self {
            Fine(text) => ("ok", text),
            Note(text) => ("note", text),
            Problem(text) => ("problem", text),
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let home = Home::from_env()?;
    let loaded = Settings::load(home.settings());
    let settings = loaded.clone().unwrap_or_default();
    let status = control::status(&home);
    let mut findings = vec![
        ("settings", settings_file(&home, loaded)),
        ("host", host_state(&home, &status)),
        ("display", desktop::display()),
        ("gpu", desktop::gpu(&settings)),
        ("fonts", desktop::fonts(&settings)),
        ("desktop", desktop::services()),
        ("shell", shell(&settings)),
        ("access", access(&home)),
    ];
    for &client in Client::value_variants() {
        findings.push((client.program(), registration(client)));
    }
    findings.push(("logout", logout::check(status.ok().flatten().map(|status| status.pid))));

    let rows = findings.iter().map(|(check, finding)| (check, finding.state_and_detail()));
    output::line(if args.json {
        let row =
            |(check, (state, detail))| json!({ "check": check, "state": state, "detail": detail });
        let rows: Vec<_> = rows.map(row).collect();
        json!({ "checks": rows }).to_string()
    } else {
        let rows: Vec<_> =
            rows.map(|(check, (state, detail))| format!("{state:8}{check:9}{detail}")).collect();
        rows.join("\n")
    })?;
    Ok(if findings.iter().any(|(_, finding)| matches!(finding, Problem(_))) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn settings_file(home: &Home, loaded: Result<Settings, oriel_config::Error>) -> Finding {
    let path = home.settings();
    if let Some(note) = loaded.as_ref().ok().and_then(missing_profiles) {
        return Note(note);
    }
    match loaded {
        Ok(_) if path.exists() => Fine(path.display().to_string()),
        Ok(_) => Fine(format!("the defaults; {} does not exist", path.display())),
        Err(error) => Problem(error.to_string()),
    }
}

/// Keys that are bound to no profile. That is no mistake, since the name may be a connected machine's.
fn missing_profiles(settings: &Settings) -> Option<String> {
    let mut missing = Vec::new();
    for (keys, binding) in settings.keys.bindings() {
        if let Binding::Profile(name) = binding
            && settings.profile(name).is_none()
        {
            missing.push(format!("{keys} opens {name:?}, but there is no such profile"));
        }
    }
    (!missing.is_empty()).then(|| format!("{}; correct `[keys]`", missing.join("; ")))
}

fn host_state(home: &Home, status: &Result<Option<HostStatus>, oriel_protocol::Error>) -> Finding {
    match status {
        Ok(Some(status)) if status.version != env!("CARGO_PKG_VERSION") => Note(format!(
            "{}; that is not this program's version, and `oriel host restart` upgrades an older one",
            host::describe(status, "; ")
        )),
        Ok(Some(status)) if status.warnings.is_empty() => Fine(host::describe(status, "; ")),
        Ok(Some(status)) => Note(host::describe(status, "; ")),
        Ok(None) => match (state_directory(home), control::killed_keeper_warning(home)) {
            (Fine(text) | Note(text), Some(warning)) => Note(format!("{text}; warning: {warning}")),
            (finding, _) => finding,
        },
        Err(error) => Problem(error.to_string()),
    }
}

fn state_directory(home: &Home) -> Finding {
    let nearest = home.state().ancestors().find(|path| path.exists()).unwrap_or(home.state());
    match tempfile::tempfile_in(nearest) {
        Ok(_) if control::has_keeper(home) => Note(host::SESSIONS_RUN_ON.into()),
        Ok(_) => Fine("not running; it starts when it is needed".into()),
        Err(error) => Problem(format!(
            "it cannot write in {nearest:?} ({error}); mend that, or set ORIEL_HOME"
        )),
    }
}

/// Whether a program, named by its path or looked up in `PATH`, is there.
fn is_installed(program: &Path) -> bool {
    if program.is_absolute() {
        program.is_file()
    } else {
        find_program(&program.to_string_lossy()).is_some()
    }
}

fn shell(settings: &Settings) -> Finding {
    let configured = settings.shell.as_ref().and_then(|argv| argv.first()).map(PathBuf::from);
    let from_env =
        || std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).map(PathBuf::from);
    let shell = configured.or_else(from_env).unwrap_or_else(oriel_pty::login_shell);
    let name = shell.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let without = "status at its prompt is a heuristic, and there are no prompt marks";
    if !is_installed(&shell) {
        Problem(format!("{shell:?} was not found; correct `shell` in the settings, or SHELL"))
    } else if !settings.shell_integration {
        Note(format!("shell integration is off in the settings: {without}"))
    } else if ["bash", "zsh", "fish", "pwsh", "powershell"].contains(&&*name) {
        Fine(format!("{}, with shell integration", shell.display()))
    } else {
        Note(format!(
            "{} has no shell integration (bash, zsh and fish do): {without}",
            shell.display()
        ))
    }
}

fn access(home: &Home) -> Finding {
    let StoredAccess { access, problem } = StoredAccess::load(home);
    match problem {
        Some(problem) => Problem(format!("{access}, because {problem}")),
        None if access.observe == Level::Off => Note(format!(
            "{access}; to let agents in, run `oriel access observe=shared act=shared`"
        )),
        None => Fine(access.to_string()),
    }
}

fn registration(client: Client) -> Finding {
    let setup = format!("run `oriel setup {}`", client.program());
    let own = std::env::current_exe().and_then(|own| own.canonicalize()).ok();
    let is_this = |program: &str| {
        let path = find_program(program).unwrap_or(program.into());
        path.canonicalize().ok() == own || std::env::var_os("FLATPAK_ID").is_some()
    };
    match client.registered() {
        Some(program) if is_this(&program) => Fine(format!("registered: {program}")),
        Some(program) if is_installed(program.as_ref()) => {
            Note(format!("registered with another copy, {program}; to use this one, {setup}"))
        }
        Some(program) => Problem(format!("registered with {program}, which is gone; {setup}")),
        None if find_program(client.program()).is_some() => {
            Note(format!("not registered; {setup}"))
        }
        None => Fine("not installed".into()),
    }
}
