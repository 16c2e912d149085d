//! The file in which a coding agent keeps its hooks, and Oriel's entries in it.

use std::path::PathBuf;
use std::{fs, io};

use serde_json::{Value, json};

use crate::clients::{Client, settings_directory};

/// The seconds after which the agent goes on without the hook.
const TIMEOUT_SECONDS: u32 = 5;

pub struct HookFile {
    pub path: PathBuf,
    /// The events at which the hook runs.
    events: &'static [&'static str],
    /// How Oriel's command ends, wherever the program is.
    arguments: String,
}

impl HookFile {
    /// The client's file, if Oriel can resume that client by a hook on this system.
    pub fn of(client: Client) -> Option<Self> {
        let (path, events): (_, &[&str]) = match client {
            _ if cfg!(windows) => return None,
            Client::Claude => {
                let directory = settings_directory("CLAUDE_CONFIG_DIR", ".claude")?;
                (directory.join("settings.json"), &["SessionStart"])
            }
            // Only the prompt tells for which pane its shared daemon runs a hook.
            Client::Codex => {
                let directory = settings_directory("CODEX_HOME", ".codex")?;
                (directory.join("hooks.json"), &["SessionStart", "UserPromptSubmit"])
            }
            Client::Gemini => return None,
        };
        Some(Self { path, events, arguments: format!(" hook {}", client.program()) })
    }

    /// Whether it has a hook of Oriel's.
    pub fn has_hook(&self) -> bool {
        let Ok(mut settings) = self.read() else { return false };
        self.events.iter().any(|event| self.find(&mut settings["hooks"][event]).is_some())
    }

    /// Adds the hook, or makes it name `oriel`, which is the command that starts this program. The
    /// rest of the file keeps its meaning and order.
    pub fn add_hook(&self, oriel: &[String]) -> io::Result<()> {
        let command = shell_words::join(oriel) + &self.arguments;
        let before = self.read()?;
        let mut settings = before.clone();
        for event in self.events {
            let groups = &mut settings["hooks"][event];
            if let Some(hook) = self.find(groups) {
                hook["command"] = json!(command);
                continue;
            }
            let hook = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
            match groups {
                Value::Array(groups) => groups.push(json!({ "hooks": [hook] })),
                Value::Null => *groups = json!([{ "hooks": [hook] }]),
                _ => return Err(io::Error::other(format!("`{event}` is not a list"))),
            }
        }
        if settings == before {
            return Ok(());
        }
        oriel_config::write_atomically(&self.path, format!("{settings:#}\n").as_bytes())
    }

    /// An object whose `hooks`, if it has that, is an object too.
    fn read(&self) -> io::Result<Value> {
        let text = match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read?,
        };
        let settings =
            if text.trim().is_empty() { json!({}) } else { serde_json::from_str(&text)? };
        if !settings.is_object() || !matches!(settings["hooks"], Value::Null | Value::Object(_)) {
            return Err(io::Error::other("it is not an object with an object of `hooks`"));
        }
        Ok(settings)
    }

    /// Oriel's hook among one event's groups of hooks.
    fn find<'a>(&self, groups: &'a mut Value) -> Option<&'a mut Value> {
        let groups = groups.as_array_mut()?.iter_mut();
        let mut hooks = groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
        hooks.find(|hook| {
            let program =
                hook["command"].as_str().and_then(|line| line.strip_suffix(&self.arguments));
            program.is_some_and(|program| program.to_lowercase().contains("oriel"))
        })
    }
}
