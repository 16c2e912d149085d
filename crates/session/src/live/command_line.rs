//! Writing a command line so that a line editor, and any relay on the way, leave it as it is.

use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Owner};
use oriel_pty::Epoch;
use oriel_screen::Input;

use super::backup::Step;
use super::send::{enter, line_too_long};
use super::state::State;
use crate::launch::bash_syntax::Syntax;
use crate::launch::{Dialect, bash_syntax, typed};
use crate::model::{CommandId, Observation, Readiness, Typist};

/// How long after its prompt a line editor may take to turn bracketed paste on.
const EDITOR_PATIENCE: Duration = Duration::from_secs(1);
/// `ssh` takes a tilde that starts a line for its own: `~~` loses one, and `~.` ends the connection.
const SSH_ESCAPE: &str = "\n~";
/// What a terminal on any machine keeps of a line that is read whole. This is the limit of macOS.
const SHORTEST_LINE_LIMIT: usize = 1023;

impl State {
    /// Until when it is worth waiting for bracketed paste. Without it a line editor acts on each
    /// character as a key, and may expand an abbreviation or close a bracket.
    pub fn paste_expected_by(&self, line: &str) -> Option<Duration> {
        let is_expected = typed::needs_paste(line) || self.model.shell_has_pasted();
        let due = self.model.prompt_time() + EDITOR_PATIENCE;
        let asks_for_it = matches!(self.model.dialect(), Dialect::Bash | Dialect::Nushell);
        let is_off = !self.model.terminal().modes().bracketed_paste;
        (is_expected && asks_for_it && is_off && self.now() < due).then_some(due)
    }

    /// This is no typing, so the line stays a stray reply's until it is empty.
    pub fn press_on_stray_input(&mut self, key: &[u8]) -> Result<(), Error> {
        if self.model.readiness() == Readiness::StrayInput {
            self.write(key)?;
            self.model.reset_key_written(self.now());
            self.back_up(Step::ResetKey);
            self.input_written();
        }
        Ok(())
    }

    /// `syntax` is that of several lines for bash.
    pub fn submit(&mut self, line: &str, syntax: Option<Syntax>) -> Result<CommandId, Error> {
        let takes_pastes = match self.model.dialect() {
            // Our own key brings them, whether zsh has asked for brackets or not.
            Dialect::Zsh => !self.model.shell_splits_pastes(),
            _ => self.model.shell_takes_pastes(),
        };
        let cannot_be_pasted = typed::needs_paste(line) && !takes_pastes;
        let typed = match self.model.dialect() {
            Dialect::Fish if line.contains('\t') => {
                return Err(ErrorCode::Unsupported.with(
                    r"fish drops tabs from a pasted line. Nothing was typed. Write each as \t.",
                ));
            }
            // It would add backslashes to a second paste that begins inside quotes.
            Dialect::Fish if self.model.is_relayed() && line.contains(SSH_ESCAPE) => {
                return Err(ErrorCode::Unsupported.with(
                    r"ssh would act on a line that starts with ~. Nothing was typed. Write the line end before it as \n.",
                ));
            }
            Dialect::Nushell | Dialect::Zsh if cannot_be_pasted => {
                return Err(ErrorCode::Unsupported.with(
                    "this shell has bracketed paste off, so it would act on newlines and tabs as keys. Give one line.",
                ));
            }
            Dialect::Bash if syntax == Some(Syntax::Broken) => bash_syntax::as_eval(line),
            Dialect::Bash if cannot_be_pasted && line.contains('\n') => bash_syntax::as_group(line),
            // A group is read whole, before an alias in it has been defined.
            Dialect::Bash if syntax == Some(Syntax::Whole) && !line.contains("alias ") => {
                bash_syntax::as_group(line)
            }
            _ => line.to_owned(),
        };
        self.write_command_line(line, &typed)?;
        Ok(self.model.latest_command().expect("it has just been added").id)
    }

    /// Whether the shell has said that it reads its lines with no editor.
    fn shell_lacks_editor(&self) -> bool {
        let is_off = |option| self.model.shell_has_option(option) == Some(false);
        match self.model.dialect() {
            Dialect::Zsh => self.model.shell_splits_pastes(),
            _ => is_off("emacs") && is_off("vi"),
        }
    }

    /// Writes the `line` that runs `command`, and its Enter, at an empty prompt.
    fn write_command_line(&mut self, command: &str, line: &str) -> Result<(), Error> {
        let encoded = typed::encoded_command(self.model.dialect(), line);
        let bytes = encoded.clone().map_or_else(|| self.pasted_line(line), String::into_bytes);
        self.line_bytes = 0;
        self.checked_line(&bytes, Typist::Agent)?;
        if self.model.is_relayed() && self.shell_lacks_editor() && bytes.len() > SHORTEST_LINE_LIMIT
        {
            return Err(line_too_long(SHORTEST_LINE_LIMIT));
        }
        self.line_was_given(Epoch::now());
        self.back_up(Step::LineEpoch(self.line_epoch));
        self.write(&bytes)?;
        self.observe(Observation::CommandLine(command));
        if let Some(encoded) = encoded {
            self.hide_encoded_command(line, encoded);
        }
        self.input_written();
        Ok(())
    }

    fn pasted_line(&self, line: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.model.dialect() == Dialect::Nushell {
            // Its editor may hold a stray reply for a while without showing it.
            bytes.extend(typed::KILL_LINE.as_bytes());
            // A blank keeps the line out of the history, but with it nushell goes to no bare directory.
            let is_path = line.starts_with(['/', '.', '~']) || line.ends_with('/');
            let may_be_directory = is_path && !line.contains(char::is_whitespace);
            bytes.extend((self.model.owner() == Owner::Agent && !may_be_directory).then_some(b' '));
        }
        // Whatever begins a paste comes between the line end and the tilde.
        let mut start = 0;
        if self.model.is_relayed() {
            for (line_end, _) in line.match_indices(SSH_ESCAPE) {
                bytes.extend(self.pasted(&line[start..=line_end]));
                start = line_end + 1;
            }
        }
        bytes.extend(self.pasted(&line[start..]));
        bytes.extend(self.model.terminal().encode(&enter()));
        bytes
    }

    fn pasted(&self, text: &str) -> Vec<u8> {
        let terminal = self.model.terminal();
        match self.model.dialect() {
            // It always takes the brackets, though a Ctrl+C can keep it from asking for them.
            Dialect::Fish => typed::bracketed(text).into_bytes(),
            // The blank keeps a tilde from starting the line.
            Dialect::Zsh if self.model.shell_splits_pastes() => format!(" {text}").into_bytes(),
            Dialect::Zsh => [typed::ZSH_PASTE_KEY, &typed::bracketed(text)].concat().into_bytes(),
            // Ctrl+V has its line editor take the next key as text.
            Dialect::Bash if !terminal.modes().bracketed_paste => {
                let nothing = if text.starts_with('~') { " \x7f" } else { "" };
                let quoted = text.replace('\t', "\x16\t").replace('\n', "\x16\n");
                format!("{nothing}{quoted}").into_bytes()
            }
            _ => terminal.encode(&Input::Paste(text.into())),
        }
    }
}
