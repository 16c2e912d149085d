//! The settings file as a whole.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::appearance::{Cursor, Font, Keys, Mouse, Notifications, Theme, Window};
use crate::file::{self, Error};
use crate::profile::expand_home;
use crate::{Access, Profile};

/// Everything in `config.toml`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The program, with arguments, that a new session runs. Default: the user's shell.
    #[serde(deserialize_with = "some_command")]
    pub shell: Option<Vec<String>>,
    /// Whether bash, zsh and fish are set up to mark their prompts and commands.
    pub shell_integration: bool,
    /// Lines of history for each session.
    #[serde(deserialize_with = "count::<_, 100_000_000>")]
    pub scrollback_lines: usize,
    /// The most memory that a session's flight recorder takes.
    #[serde(deserialize_with = "count::<_, { 1 << 30 }>")]
    pub recorder_bytes: usize,
    /// How long a running job may be silent before it counts as stalled.
    #[serde(deserialize_with = "seconds")]
    pub stall_seconds: f64,
    /// How many sessions agents may hold at once.
    #[serde(deserialize_with = "count::<_, 100_000>")]
    pub max_agent_sessions: usize,
    /// The model credentials that a session keeps when an agent spawns it.
    pub agent_keeps_env: Vec<String>,
    /// `[access]`
    #[serde(deserialize_with = "crate::access::section")]
    pub access: Access,
    /// `[restore]`
    pub restore: Restore,
    /// `[vt]`
    pub vt: Vt,
    /// `[profiles.NAME]`
    pub profiles: BTreeMap<String, Profile>,
    /// `[acp]`
    pub acp: Acp,
    /// `[font]`
    pub font: Font,
    /// `[window]`
    pub window: Window,
    /// `[theme]`
    pub theme: Theme,
    /// `[cursor]`
    pub cursor: Cursor,
    /// `[mouse]`
    pub mouse: Mouse,
    /// `[keys]`
    pub keys: Keys,
    /// `[notifications]`
    pub notifications: Notifications,
    /// `[hooks]`
    pub hooks: Hooks,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shell: None,
            shell_integration: true,
            scrollback_lines: 100_000,
            recorder_bytes: 4 << 20,
            stall_seconds: 30.0,
            max_agent_sessions: 64,
            agent_keeps_env: Vec::new(),
            access: Access::default(),
            restore: Restore::default(),
            vt: Vt::default(),
            profiles: BTreeMap::new(),
            acp: Acp::default(),
            font: Font::default(),
            window: Window::default(),
            theme: Theme::default(),
            cursor: Cursor::default(),
            mouse: Mouse::default(),
            keys: Keys::default(),
            notifications: Notifications::default(),
            hooks: Hooks::default(),
        }
    }
}

impl Settings {
    /// Reads a settings file. A missing one gives the defaults; an unknown key is a mistake.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &file::read(path)?)
    }

    /// The profile of that name. `NAME/2` is the second of its panes.
    pub fn profile(&self, name: &str) -> Option<&Profile> {
        self.profiles.get(name).or_else(|| {
            let (outer, number) = name.rsplit_once('/')?;
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            // An agent can give any name, so the depth must be bounded.
            let outer = self.profile(Some(outer).filter(|outer| outer.len() <= 256)?);
            Some(&outer?.panes.as_ref()?.panes.get(index)?.profile)
        })
    }

    /// The settings that `text` would give as the file at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let mut settings: Self = file::parse(path, text)?;
        let resolved = settings.theme.resolve(&path.with_file_name(""));
        resolved.map_err(|mistake| Error::at(path, text, mistake.span(text), &mistake.message))?;
        Ok(settings)
    }
}

/// `[hooks]`: programs that are told of what happens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// The program, with arguments, to run when a session blocks, finishes or fails unseen.
    #[serde(deserialize_with = "hook")]
    pub on_attention: Vec<String>,
}

/// A command that may be empty. `~` in its program is the home directory.
fn hook<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let mut words = words(from)?;
    if let Some(program) = words.first_mut() {
        *program = expand_home(program).to_string_lossy().into();
    }
    Ok(words)
}

/// `[restore]`: what comes back after a reboot, besides the windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Restore {
    /// What to do for a pane that held an agent's conversation.
    pub agents: RestoreAgents,
    /// Whether each pane's history is stored on disk.
    pub text: bool,
}

/// What to do after a reboot with the command that resumes a pane's program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RestoreAgents {
    /// Put it at the prompt, for the person to run.
    #[default]
    Ask,
    /// Run it.
    Auto,
    /// Nothing. It is not stored either.
    Off,
}

/// `[vt]`: what programs may ask of the terminal, beyond what is safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vt {
    /// Screen checksums and resizing by a program, which conformance suites need.
    pub test_reports: bool,
    /// Reading the clipboard with OSC 52.
    pub clipboard_read: bool,
}

/// `[acp]`
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Acp {
    /// `[acp.providers.NAME]`: agents to add to the built-in ones, or to replace them with.
    pub providers: BTreeMap<String, Provider>,
}

/// How to start an ACP agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// The program and its arguments.
    #[serde(deserialize_with = "command")]
    pub command: Vec<String>,
    /// Additions to its environment.
    #[serde(default, deserialize_with = "environment")]
    pub env: BTreeMap<String, String>,
}

/// A list of a program and its arguments, or a program alone. No shell splits it.
fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    struct Command;

    impl<'de> Visitor<'de> for Command {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of a program and its arguments, such as [\"zsh\", \"-l\"]")
        }

        fn visit_str<E: de::Error>(self, program: &str) -> Result<Self::Value, E> {
            if program.contains(char::is_whitespace) && !Path::new(program).is_file() {
                return Err(E::invalid_type(de::Unexpected::Str(program), &self));
            }
            Ok(vec![program.into()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(words))
        }
    }

    from.deserialize_any(Command)
}

fn command<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let words = words(from)?;
    if words.first().is_none_or(String::is_empty) {
        return Err(de::Error::custom(
            "the command is empty; name a program, or remove the setting",
        ));
    }
    Ok(words)
}

pub(crate) fn some_command<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Vec<String>>, D::Error> {
    command(from).map(Some)
}

pub(crate) fn environment<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let variables = BTreeMap::<String, String>::deserialize(from)?;
    match variables.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        Some(name) => Err(de::Error::custom(format!("{name:?} cannot be a variable's name"))),
        None => Ok(variables),
    }
}

fn count<'de, D: Deserializer<'de>, const MAX: usize>(from: D) -> Result<usize, D::Error> {
    let value = i64::deserialize(from)?;
    let count = usize::try_from(value).ok().filter(|count| *count <= MAX);
    count.ok_or_else(|| {
        de::Error::custom(format!("{value} is out of range; use a number from 0 to {MAX}"))
    })
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let value = f64::deserialize(from)?;
    let seconds = Some(value).filter(|seconds| (0.01..=1e6).contains(seconds));
    seconds.ok_or_else(|| {
        de::Error::custom(format!("{value} is out of range; use a number from 0.01 to 1000000"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Settings, Error> {
        Settings::parse(Path::new("config.toml"), text)
    }

    #[test]
    fn a_missing_or_empty_file_gives_the_defaults() {
        assert_eq!(Settings::load(Path::new("/no/such/config.toml")), Ok(Settings::default()));
        assert_eq!(parse("\u{feff}\r\n# nothing\r\n"), Ok(Settings::default()));
    }

    #[test]
    fn a_command_is_a_list_or_a_program_alone() {
        assert_eq!(parse("shell = 'zsh'").unwrap().shell.unwrap(), ["zsh"]);
        assert_eq!(
            parse("shell = ['zsh', '-l']\nstall_seconds = 2").unwrap().shell.unwrap(),
            ["zsh", "-l"]
        );
    }

    #[test]
    fn a_mistake_names_its_file_line_and_cause() {
        for (mistake, cause) in [
            ("scrolback_lines = 5", "scrollback_lines"),
            ("scrollback_lines = -5", "from 0 to"),
            ("stall_seconds = nan", "out of range"),
            ("shell = 'zsh -l'", "a list"),
            ("shell = []", "empty"),
            ("vt.test_reports = 'yes'", "true or false"),
            ("acp.providers.x = { command = 'a', env = { 'A=B' = 'c' } }", "variable's name"),
            ("shell_integration = = true", ""),
        ] {
            let error = parse(&format!("# é\r\n\r\n{mistake}\r\n")).unwrap_err().to_string();
            assert!(error.starts_with("config.toml, line 3: ") && error.contains(cause), "{error}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_file_is_refused() {
        assert!(Settings::load(Path::new("/dev/zero")).unwrap_err().message.contains("1 MiB"));
    }
}
