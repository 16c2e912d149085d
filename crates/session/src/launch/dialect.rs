//! The kinds of shell that have an integration script, and those scripts.

use oriel_protocol::Owner;
use serde::{Deserialize, Serialize};

/// Which script a shell takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// Bash 4.4 or later.
    Bash,
    /// Zsh.
    Zsh,
    /// Fish.
    Fish,
    /// PowerShell.
    PowerShell,
    /// Nushell. Its script signs only the marks of a command, and leaves the prompt's to the shell.
    Nushell,
    /// Any other Bourne shell. It has no hooks, so it marks the start only of what an agent runs.
    Posix,
}

impl Dialect {
    /// From what a shell says of itself: its name, and for bash its version, as in `bash5.2.15(1)`.
    pub(crate) fn of_answer(answer: &str) -> Self {
        match answer {
            "zsh" => Self::Zsh,
            "fish" => Self::Fish,
            "pwsh" | "powershell" => Self::PowerShell,
            "bash" => Self::Bash,
            _ if answer.strip_prefix("bash").is_some_and(has_ps0) => Self::Bash,
            _ => Self::Posix,
        }
    }

    pub(super) fn script(self) -> &'static str {
        match self {
            Self::Bash => include_str!("../../../../assets/shell/oriel.bash"),
            Self::Zsh => include_str!("../../../../assets/shell/oriel.zsh"),
            Self::Fish => include_str!("../../../../assets/shell/oriel.fish"),
            Self::PowerShell => include_str!("../../../../assets/shell/oriel.ps1"),
            Self::Nushell => include_str!("../../../../assets/shell/oriel.nu"),
            Self::Posix => include_str!("../../../../assets/shell/oriel.sh"),
        }
    }
}

/// Whether this version of bash has the `PS0` with which our script marks a command's start.
fn has_ps0(version: &str) -> bool {
    let numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
    numbers.take(2).collect::<Vec<_>>() >= vec![4, 4]
}

/// A new key for one shell to sign its marks with.
pub(crate) fn new_key() -> String {
    format!("{:08x}", fastrand::u32(..))
}

/// The value of `ORIEL_SHELL_FLAGS`, with `flags` and the one that stands for `owner`.
pub(super) fn shell_flags(flags: &[&str], owner: Owner) -> String {
    let agent = (owner == Owner::Agent).then_some("agent");
    flags.iter().copied().chain(agent).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bash_without_ps0_is_only_a_bourne_shell() {
        for version in ["3.2.57(1)-release", "4.3.48(1)-release"] {
            assert_eq!(Dialect::of_answer(&format!("bash{version}")), Dialect::Posix);
        }
        for version in ["4.4.0(1)-release", "5.0.3(1)-release", "10.1.0(1)-release"] {
            assert_eq!(Dialect::of_answer(&format!("bash{version}")), Dialect::Bash);
        }
    }
}
