//! The person's text editor, and how to tell it a line.

use std::ffi::OsString;
use std::path::Path;

use oriel_config::{EDITOR_VARIABLES, command_in};

use crate::text::paths::Location;

/// An editor's program and arguments.
pub struct Editor(Vec<String>);

impl Editor {
    /// The one of the setting, or else of `$VISUAL` or `$EDITOR`.
    pub fn find(setting: &[String]) -> Result<Option<Self>, String> {
        if !setting.is_empty() {
            return Ok(Some(Self(setting.to_vec())));
        }
        Ok(command_in(&EDITOR_VARIABLES, |name| std::env::var(name).ok())?.map(Self))
    }

    fn name(&self) -> &str {
        Path::new(&self.0[0]).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// Whether it is known to need no terminal.
    pub fn has_own_window(&self) -> bool {
        let others = ["subl", "zed", "zeditor", "kate", "gedit", "gvim", "mvim"];
        [&VS_CODE[..], &JETBRAINS, &others].concat().contains(&self.name())
    }

    /// The command that opens a file, whose path is absolute and so cannot be taken for an option.
    pub fn command(&self, path: &Path, location: Option<Location>) -> Vec<OsString> {
        let mut command: Vec<OsString> = self.0.iter().map(Into::into).collect();
        let mut file = OsString::from(path);
        if let Some(Location { line, column }) = location {
            let (options, suffix) = match self.name() {
                name if VS_CODE.contains(&name) => (vec!["--goto".into()], true),
                "hx" | "helix" | "subl" | "zed" | "zeditor" => (Vec::new(), true),
                "vim" | "nvim" | "gvim" | "mvim" => {
                    (vec![format!("+call cursor({line},{column})")], false)
                }
                "nano" => (vec![format!("+{line},{column}")], false),
                "emacs" | "emacsclient" | "kak" | "micro" | "gedit" => {
                    (vec![format!("+{line}:{column}")], false)
                }
                name if name == "kate" || JETBRAINS.contains(&name) => (
                    vec!["--line".into(), line.to_string(), "--column".into(), column.to_string()],
                    false,
                ),
                _ => (vec![format!("+{line}")], false),
            };
            command.extend(options.into_iter().map(OsString::from));
            if suffix {
                file.push(format!(":{line}:{column}"));
            }
        }
        command.push(file);
        command
    }
}

const VS_CODE: [&str; 5] = ["code", "code-insiders", "codium", "cursor", "windsurf"];
const JETBRAINS: [&str; 6] = ["idea", "pycharm", "clion", "goland", "rustrover", "webstorm"];
