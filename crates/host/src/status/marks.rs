//! Where the shell is, by its marks (OSC 133).

use oriel_screen::MarkKind;

/// Where the shell is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// It has made no mark.
    #[default]
    Unmarked,
    /// It is between a command and its next prompt, or drawing that prompt.
    Prompting,
    /// It waits for a command line.
    Prompt,
    /// An agent has ended a line at the prompt, and no command has started yet.
    Submitted,
    /// A command runs.
    Command,
}

#[derive(Debug, Default)]
pub(super) struct Marks {
    pub phase: Phase,
    pub key: Option<String>,
    /// Our integration has been heard from. From then on, unsigned marks are only output.
    pub signed: bool,
}

impl Marks {
    /// Takes a mark, and says whether it is the shell's.
    pub fn observe(&mut self, kind: MarkKind, params: &str) -> bool {
        let signature = params.split(';').find_map(|param| param.strip_prefix("oriel="));
        if signature.is_some() && signature == self.key.as_deref() {
            self.signed = true;
        } else if self.signed {
            return false;
        }
        self.phase = match (kind, self.phase) {
            (MarkKind::Output, _) => Phase::Command,
            // Line editors redraw their prompt while a line is being typed.
            (MarkKind::Prompt | MarkKind::Input, Phase::Submitted) => Phase::Submitted,
            (MarkKind::Prompt, Phase::Prompt) | (MarkKind::Input, _) => Phase::Prompt,
            (MarkKind::Prompt | MarkKind::End, _) => Phase::Prompting,
        };
        true
    }
}
