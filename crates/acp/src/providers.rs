//! Which agents can be launched, and how. A launch command comes from this table, the user's
//! settings or the command line, and from nowhere else.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

/// Providers that the user installs: name, command, and the npm package if there is one.
const INSTALLED_BY_USER: &[(&str, &[&str], Option<&str>)] = &[
    ("claude", &["claude-agent-acp"], Some("@agentclientprotocol/claude-agent-acp")),
    ("codex", &["codex-acp"], Some("@agentclientprotocol/codex-acp")),
    ("cursor", &["cursor-agent", "acp"], None),
    ("droid", &["droid", "exec", "--output-format", "acp"], None),
    ("gemini", &["gemini", "--acp"], Some("@google/gemini-cli")),
    ("grok", &["grok", "agent", "stdio"], None),
    ("kimi", &["kimi", "acp"], None),
    ("opencode", &["opencode", "acp"], None),
    ("opencode2", &["opencode2", "acp"], None),
];

/// Providers that `npx` fetches unless their program, named like the package, is installed.
const FETCHED_BY_NPX: &[(&str, &str)] =
    &[("amp", "amp-acp"), ("glm", "glm-acp-agent"), ("pi", "pi-acp")];

/// The mode in which a provider asks before it changes anything. Left alone, these start in another.
const ASKING_MODES: &[(&str, &str)] = &[("claude", "default"), ("codex", "read-only")];

/// An agent and the command that launches it.
#[derive(Clone, Debug, Default)]
pub struct Provider {
    /// What the user calls it.
    pub name: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Variables added to its environment.
    pub env: BTreeMap<String, String>,
    /// The mode in which it asks before it changes anything, if that is known.
    pub asking_mode: Option<&'static str>,
    package: Option<&'static str>,
}

/// Whether a provider can be launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    /// Its program is on this machine.
    Installed,
    /// `npx` is here, and downloads the agent when it has no copy.
    OnDemand,
    /// Its program was not found.
    Missing,
}

/// The built-in providers and the user's own, by name. The user's replace built-in ones.
pub fn registry(own: &BTreeMap<String, oriel_config::Provider>) -> Vec<Provider> {
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let mut all = BTreeMap::new();
    for &(name, command, package) in INSTALLED_BY_USER {
        let asking_mode =
            ASKING_MODES.iter().find(|(known, _)| *known == name).map(|&(_, mode)| mode);
        all.insert(name, Provider { asking_mode, package, ..Provider::new(name, words(command)) });
    }
    for &(name, package) in FETCHED_BY_NPX {
        let mut provider = Provider::new(name, words(&[package]));
        if provider.program().is_none() {
            provider.command = words(&["npx", "-y", package]);
        }
        all.insert(name, Provider { package: Some(package), ..provider });
    }
    for (name, entry) in own {
        let provider = Provider::new(name, entry.command.clone());
        all.insert(name, Provider { env: entry.env.clone(), ..provider });
    }
    all.into_values().collect()
}

impl Provider {
    /// A provider that runs `command`.
    pub fn new(name: &str, command: Vec<String>) -> Self {
        Self { name: name.to_owned(), command, ..Self::default() }
    }

    /// Whether it can be launched.
    pub fn availability(&self) -> Availability {
        match self.program() {
            None => Availability::Missing,
            Some(_) if self.command[0] == "npx" => Availability::OnDemand,
            Some(_) => Availability::Installed,
        }
    }

    /// Where its program is, by the `PATH` that it will get.
    pub(crate) fn program(&self) -> Option<PathBuf> {
        let path = self.env.get("PATH").map(OsString::from).or_else(|| std::env::var_os("PATH"));
        let found = which::which_in(self.command.first()?, path, std::env::current_dir().ok()?);
        std::path::absolute(found.ok()?).ok()
    }

    /// What to tell someone who lacks the program.
    pub(crate) fn not_installed_message(&self) -> String {
        let program = self.command.first().map_or("", String::as_str);
        let advice = match self.package {
            Some(_) if program == "npx" => "Install Node.js.".to_owned(),
            Some(package) => format!("Install it with `npm install -g {package}`."),
            None => "Install it, or give its full path.".to_owned(),
        };
        format!("the agent is not installed: no executable `{program}` was found. {advice}")
    }
}
