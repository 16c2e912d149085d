//! A session's environment: its client's, less what describes the client rather than the user.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// Variables that would tell a program that it runs under an agent or in another terminal. A name
/// that ends in `_` stands for every name that starts with it.
const MARKERS: &[&str] = &[
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_CI",
    "CODEX_MANAGED_",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "ALACRITTY_",
    "BYOBU_BACKEND",
    "BYOBU_TTY",
    "CMUX_",
    "COLORFGBG",
    "COLUMNS",
    "ConEmuANSI",
    "ConEmuPID",
    "CONTOUR_PROFILE",
    "DESKTOP_STARTUP_ID",
    "GHOSTTY_",
    "GNOME_TERMINAL_",
    "GUAKE_TAB_UUID",
    "HERDR_",
    "INSIDE_EMACS",
    "ITERM_",
    "KITTY_",
    "KONSOLE_",
    "LC_TERMINAL",
    "LC_TERMINAL_VERSION",
    "LINES",
    "MLTERM",
    "ORIEL_BATCH_LINE",
    "ORIEL_LINK_LOGIN",
    "ORIEL_SHELL_",
    "OSC7577_TOKEN",
    "PTYXIS_",
    "STY",
    "TERMCAP",
    "TERMINAL_EMULATOR",
    "TERMINAL_NAME",
    "TERMINAL_VERSION_",
    "TERMINATOR_",
    "TERMINOLOGY",
    "TERM_FEATURES",
    "TERM_SESSION_ID",
    "TILIX_ID",
    "TMUX",
    "TMUX_PANE",
    "VSCODE_INJECTION",
    "VSCODE_NONCE",
    "VSCODE_SHELL_INTEGRATION",
    "VTE_VERSION",
    "WARP_CLIENT_VERSION",
    "WARP_HONOR_PS1",
    "WARP_IS_LOCAL_SHELL_SESSION",
    "WEZTERM_",
    "WINDOW",
    "WINDOWID",
    "WT_PROFILE_ID",
    "WT_SESSION",
    "XDG_ACTIVATION_TOKEN",
    "XTERM_",
    "ZED_TERM",
    "ZELLIJ",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SESSION_NAME",
];

/// What a session needs to reach the desktop, and what some MCP clients hold back from servers.
const DESKTOP: &[&str] = &[
    "SSH_AUTH_SOCK",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_",
];

/// Whether `Path` and `PATH` are two variables.
#[derive(Clone, Copy)]
enum NameCase {
    Significant,
    Ignored,
}

const NAME_CASE: NameCase = if cfg!(windows) { NameCase::Ignored } else { NameCase::Significant };

/// The variables of a session that is about to start.
#[derive(Clone, Debug, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// A client's environment, as a program in an Oriel terminal should see it.
    pub fn of_client(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let kept = variables.into_iter().filter(|(name, _)| !listed(MARKERS, name));
        let mut environment = Self(kept.collect());
        // The terminal speaks UTF-8, and with no locale at all programs would assume ASCII.
        if cfg!(unix)
            && ["LANG", "LC_ALL", "LC_CTYPE"].iter().all(|name| environment.get(name).is_none())
        {
            let (name, value) = super::locale::default_variable();
            environment.set(name, value);
        }
        environment.set("TERM", "xterm-256color");
        environment.set("COLORTERM", "truecolor");
        environment.set("TERM_PROGRAM", "oriel");
        environment.set("TERM_PROGRAM_VERSION", env!("CARGO_PKG_VERSION"));
        environment
    }

    /// Sets a variable.
    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        let name = self.spelling(&name.into(), NAME_CASE).to_owned();
        self.0.insert(name, value.into());
    }

    /// Removes a variable, and gives the value that it had.
    pub fn remove(&mut self, name: &str) -> Option<OsString> {
        let name = self.spelling(name.as_ref(), NAME_CASE).to_owned();
        self.0.remove(&name)
    }

    /// A variable's value.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(self.spelling(name.as_ref(), NAME_CASE)).map(OsString::as_os_str)
    }

    /// How the variable of this name is spelled here, if it is set already.
    fn spelling<'a>(&'a self, name: &'a OsStr, case: NameCase) -> &'a OsStr {
        let known = match case {
            NameCase::Significant => None,
            NameCase::Ignored => self.0.keys().find(|known| known.eq_ignore_ascii_case(name)),
        };
        known.map_or(name, OsString::as_os_str)
    }

    /// Takes the desktop variables that are missing here from a window's environment.
    pub fn borrow_desktop(&mut self, window: &Self) {
        for (name, value) in window.desktop() {
            self.0.entry(name).or_insert(value);
        }
    }

    /// Only the variables that lead to the desktop.
    pub fn desktop(&self) -> Vec<(OsString, OsString)> {
        let desktop = self.0.iter().filter(|(name, _)| listed(DESKTOP, name));
        desktop.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// The variables.
    pub fn into_pairs(self) -> Vec<(OsString, OsString)> {
        self.0.into_iter().collect()
    }
}

fn listed(list: &[&str], name: &OsStr) -> bool {
    let Some(name) = name.to_str() else { return false };
    list.iter().any(|entry| name == *entry || entry.ends_with('_') && name.starts_with(entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_a_name_in_another_case_is_the_same_variable() {
        let environment = Environment([("Path".into(), "bin".into())].into());
        assert_eq!(environment.spelling("PATH".as_ref(), NameCase::Ignored), "Path");
        assert_eq!(environment.spelling("Other".as_ref(), NameCase::Ignored), "Other");
        assert_eq!(environment.spelling("PATH".as_ref(), NameCase::Significant), "PATH");
    }
}
