//! The coding agents that Oriel can be registered with: how each is told, and where it keeps that.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The server's name in every client.
const NAME: &str = "oriel";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
}

impl Client {
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The arguments that register `server` for every project of this user.
    pub fn add_arguments(self, server: &[String], oriel_home: Option<&Path>) -> Vec<String> {
        let variable = oriel_home.map(|root| format!("ORIEL_HOME={}", root.display()));
        let env = match &variable {
            Some(variable) => vec!["--env", variable],
            None => Vec::new(),
        };
        // `--env` takes any number of values, so another option always follows it.
        let options = match self {
            Self::Claude => [&env[..], &["--scope", "user", NAME, "--"]].concat(),
            Self::Codex => [&[NAME], &env[..], &["--"]].concat(),
            Self::Gemini => [&env[..], &["--scope", "user", NAME]].concat(),
        };
        ["mcp", "add"]
            .into_iter()
            .chain(options)
            .map(String::from)
            .chain(server.iter().cloned())
            .collect()
    }

    /// The arguments that remove a registration, for a client that will not replace one.
    pub fn remove_arguments(self) -> Option<[&'static str; 5]> {
        (self == Self::Claude).then_some(["mcp", "remove", "--scope", "user", NAME])
    }

    /// The program that the client's own settings name as Oriel's server.
    pub fn registered(self) -> Option<String> {
        let (file, section) = match self {
            Self::Claude => {
                (settings_directory("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"), "mcpServers")
            }
            Self::Codex => {
                (settings_directory("CODEX_HOME", ".codex")?.join("config.toml"), "mcp_servers")
            }
            Self::Gemini => (
                settings_directory("GEMINI_CLI_HOME", "")?.join(".gemini/settings.json"),
                "mcpServers",
            ),
        };
        let text = std::fs::read_to_string(file).ok()?;
        let settings: Value = if self == Self::Codex {
            toml_edit::de::from_str(&text).ok()?
        } else {
            serde_json::from_str(&text).ok()?
        };
        settings[section][NAME]["command"].as_str().map(String::from)
    }
}

/// The directory that a client's `variable` names, or else the one `below_home`.
pub fn settings_directory(variable: &str, below_home: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(below_home)))
}

/// Looks for a program in `PATH`. On Windows npm installs scripts, which must be named in full.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ""] } else { &[""] };
    let path = env::var_os("PATH").unwrap_or_default();
    let files = |directory: PathBuf| {
        suffixes.iter().map(move |suffix| directory.join(format!("{name}{suffix}")))
    };
    env::split_paths(&path).flat_map(files).find(|file| file.is_file())
}
