//! Injecting shell integration through arguments and variables, with the user's files untouched.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use oriel_protocol::Owner;

use super::Environment;
use super::dialect::{Dialect, new_key, shell_flags};
use crate::programs::{is_no_editor_option, is_shell, program_name};

/// An interactive shell that is about to start.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Shell {
    /// What its marks will be signed with, if it has integration.
    pub key: Option<String>,
}

/// What a shell's arguments ask for.
#[derive(Default)]
struct Options {
    login: bool,
    no_rc: bool,
    no_profile: bool,
    rc_file: Option<OsString>,
    /// The option that turns the line editor off, if it is given.
    no_editor: Option<OsString>,
}

impl Options {
    /// `None` if the shell is given a script or a command, or an option that is not known here.
    fn parse(name: &str, arguments: &[OsString]) -> Option<Self> {
        let mut options = Self::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match (name, argument.to_str()?) {
                (_, "--login") => options.login = true,
                ("bash", "--norc") | ("zsh", "--no-rcs") => options.no_rc = true,
                ("bash", "--noprofile") => options.no_profile = true,
                ("bash", "--rcfile" | "--init-file") => options.rc_file = arguments.next().cloned(),
                ("bash" | "zsh", option) if is_no_editor_option(option) => {
                    options.no_editor = Some(option.into());
                }
                ("fish", "--no-config" | "--private" | "--interactive") => {}
                ("pwsh" | "powershell", option) if is_plain_powershell_option(option) => {}
                (_, cluster) => {
                    for letter in cluster.strip_prefix('-')?.chars() {
                        match (name, letter) {
                            (_, 'l') => options.login = true,
                            ("zsh", 'f') => options.no_rc = true,
                            (_, 'i') | ("zsh", 'd') | ("fish", 'N' | 'P') => {}
                            _ => return None,
                        }
                    }
                }
            }
        }
        Some(options)
    }
}

/// Whether `argv` starts an interactive shell.
pub fn starts_shell(argv: &[String]) -> bool {
    let argv: Vec<_> = argv.iter().map(OsString::from).collect();
    let Some((program, arguments)) = argv.split_first() else { return false };
    let name = program_name(program);
    is_shell(&name) && Options::parse(&name, arguments).is_some()
}

/// PowerShell takes its options in any case, and cut short.
fn is_plain_powershell_option(option: &str) -> bool {
    let name = option.trim_start_matches('-').to_lowercase();
    name.len() >= 3
        && ["nologo", "noprofile", "interactive"].iter().any(|full| full.starts_with(&name))
}

/// If `argv` starts an interactive shell, says so. If `scripts` names a private directory and the
/// shell is one that we know, also changes `argv` and `environment` to load the integration.
pub fn integrate(
    argv: &mut Vec<OsString>,
    environment: &mut Environment,
    scripts: Option<&Path>,
    owner: Owner,
) -> io::Result<Option<Shell>> {
    let name = argv.first().map(|program| program_name(program)).filter(|name| is_shell(name));
    let Some((options, name)) =
        name.and_then(|name| Some((Options::parse(&name, &argv[1..])?, name)))
    else {
        return Ok(None);
    };
    let Some(scripts) = scripts else { return Ok(Some(Shell { key: None })) };
    let mut bare = options.no_rc;
    let mut posix = false;
    match name.as_str() {
        "bash" => {
            bare = if options.login { options.no_profile } else { options.no_rc };
            let script = install(scripts, "oriel.bash", Dialect::Bash)?;
            if bare {
                // Naming any file would make bash read the system's too, so load at the first prompt.
                let own = environment.get("PROMPT_COMMAND").unwrap_or_default().to_owned();
                environment.set("ORIEL_SHELL_HOOK", own);
                environment.set("ORIEL_SHELL_RC", script);
                environment.set("PROMPT_COMMAND", r#". "$ORIEL_SHELL_RC""#);
            } else if options.login && !may_be_apples_bash(&argv[0]) {
                posix = true;
                argv.truncate(1);
                argv.extend(options.no_editor);
                argv.extend(["--posix".into(), "-l".into()]);
                if let Some(own) = environment.remove("ENV") {
                    environment.set("ORIEL_SHELL_RC", own);
                }
                environment.set("ENV", script);
            } else {
                argv.truncate(1);
                argv.extend(options.no_editor);
                argv.extend(["--rcfile".into(), script.into()]);
                if let Some(file) = options.rc_file {
                    environment.set("ORIEL_SHELL_RC", file);
                }
            }
        }
        "zsh" => {
            install(scripts, ".zshenv", Dialect::Zsh)?;
            if bare {
                argv.truncate(1);
                argv.extend(options.no_editor);
                argv.extend(options.login.then(|| "-l".into()));
            }
            if let Some(own) = environment.get("ZDOTDIR").map(OsString::from) {
                environment.set("ORIEL_SHELL_RC", own);
            }
            environment.set("ZDOTDIR", scripts);
        }
        "fish" => {
            environment.set("ORIEL_SHELL_RC", install(scripts, "oriel.fish", Dialect::Fish)?);
            argv.extend(["-C".into(), "source $ORIEL_SHELL_RC; set -e ORIEL_SHELL_RC".into()]);
        }
        "pwsh" | "powershell" => {
            environment.set("ORIEL_SHELL_RC", install(scripts, "oriel.ps1", Dialect::PowerShell)?);
            // As text, because the default execution policy on Windows refuses script files.
            let load = "Get-Content -Raw -LiteralPath $env:ORIEL_SHELL_RC | Invoke-Expression";
            argv.extend(["-NoExit", "-Command", load].map(Into::into));
        }
        _ => return Ok(Some(Shell { key: None })),
    }
    let flags = [("bare", bare), ("login", options.login), ("posix", posix)];
    let flags: Vec<_> = flags.iter().filter(|(_, on)| *on).map(|(flag, _)| *flag).collect();
    let key = new_key();
    environment.set("ORIEL_SHELL_FLAGS", shell_flags(&flags, owner));
    environment.set("ORIEL_SHELL_KEY", &key);
    Ok(Some(Shell { key: Some(key) }))
}

/// It ignores `ENV`, through which any other login bash is given the script.
fn may_be_apples_bash(program: &OsStr) -> bool {
    cfg!(target_os = "macos") && ["/bin/bash", "bash"].iter().any(|name| program == *name)
}

fn install(directory: &Path, name: &str, dialect: Dialect) -> io::Result<PathBuf> {
    let script = dialect.script();
    let path = directory.join(name);
    if !fs::read(&path).is_ok_and(|found| found == script.as_bytes()) {
        oriel_files::replace(&path, oriel_files::Readers::Owner, |file| {
            io::Write::write_all(file, script.as_bytes())
        })?;
    }
    Ok(path)
}
