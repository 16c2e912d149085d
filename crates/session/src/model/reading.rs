//! What can be asked of the model. Nothing here changes what another reader is told.

use std::sync::Arc;
use std::time::Duration;

use oriel_replay::{Bookmark, Clip, Tape};
use oriel_screen::{Position, Snapshot};
use oriel_vt::{Terminal, Transcript};

use super::{Command, CommandId, Commands, Model, ModelOptions, Phase, Summary, Typist};
use crate::launch::typed::is_question;
use crate::status::{Evidence, Verdict};
use crate::text::{Echo, Moment, Text};

impl Model {
    /// What lists show of the session.
    pub fn summary(&self) -> &Summary {
        &self.known.summary
    }

    /// The published screen.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        self.revisions.snapshot(&mut self.terminal)
    }

    /// The history and the primary screen.
    pub fn transcript(&mut self) -> Transcript {
        self.terminal.transcript()
    }

    /// The line before which agents get no history.
    pub(crate) fn withheld_before(&self) -> u64 {
        self.known.withheld_before
    }

    pub(crate) fn withhold_before(&mut self, line: u64) {
        self.known.withheld_before = line;
    }

    /// The command with this id, if it is still kept.
    pub fn command(&self, id: CommandId) -> Option<&Command> {
        self.known.commands.get(id)
    }

    /// The command that was given last, unless that was only our question to a shell.
    pub fn latest_command(&self) -> Option<&Command> {
        self.known
            .commands
            .newest_first()
            .find(|command| command.is_run || !is_question(&command.text))
    }

    /// The recording up to `now`.
    pub fn tape(&self, now: Duration) -> Tape {
        self.recorder.tape(now, &self.terminal)
    }

    /// The place after the latest entry of the recording.
    pub fn bookmark(&self) -> Bookmark {
        self.recorder.bookmark()
    }

    /// The entries between two bookmarks, if the recorder still holds them.
    pub fn clip(&self, from: Bookmark, to: Bookmark) -> Option<Clip> {
        self.recorder.clip(from, to)
    }

    /// The present, to tell later what is new.
    pub(crate) fn moment(&mut self, time: Duration) -> Moment {
        let mut shown = self.snapshot();
        if !shown.images.is_empty() {
            // A moment is only read for its text, and must not keep images alive.
            Arc::make_mut(&mut shown).images.clear();
        }
        let (primary, alternate) = if shown.modes.alternate_screen {
            (Arc::new(self.terminal.primary_snapshot()), Some(shown))
        } else {
            (shown, None)
        };
        Moment {
            time,
            cursor: self.terminal.cursor_position(),
            primary: Some(primary),
            alternate,
            commands_ended: self.known.commands.ended_count(),
            ..Moment::default()
        }
    }

    /// The current revision, for an agent that may pass it back.
    pub(crate) fn revision(&mut self, time: Duration) -> u64 {
        let moment = self.moment(time);
        self.revisions.remember(moment);
        self.revisions.number()
    }

    /// The latest revision that an agent has been told.
    pub(crate) fn last_told_revision(&self) -> Option<u64> {
        self.revisions.last_told()
    }

    /// An earlier host told an agent that the screen, as it is now, has this revision.
    pub(crate) fn revision_was_told(&mut self, time: Duration, number: u64) {
        self.snapshot();
        self.revisions.skip_to(number);
        self.revision(time);
    }

    pub(crate) fn options(&self) -> &ModelOptions {
        &self.options
    }

    /// The memory that the history, the images and the recording take.
    pub(crate) fn memory_bytes(&self) -> usize {
        self.terminal.history_bytes() + self.terminal.image_bytes() + self.recorder.bytes()
    }

    /// The part of that which is for images.
    pub(crate) fn image_bytes(&self) -> usize {
        self.terminal.image_bytes() + self.recorder.image_bytes()
    }

    pub(crate) fn moment_of(&self, revision: u64) -> Moment {
        self.revisions.recall(revision)
    }

    pub(crate) fn rows_changed_after(&self, revision: u64) -> Vec<u16> {
        self.revisions.rows_changed_after(revision)
    }

    /// The moment of the latest input, or else the session's start.
    pub(crate) fn last_input(&self) -> &Moment {
        &self.known.typing.since
    }

    /// The text, to read without the model. It reaches into what a program has cleared, as long as
    /// only agents have typed since that was written.
    pub(crate) fn text(&mut self) -> Text {
        let typing = &self.known.typing;
        let shell = self.known.shells.innermost();
        let line_start = self.line_start();
        let draft_start = line_start.filter(|_| typing.at_prompt || typing.unread_typing);
        let draft = draft_start.map(|start| start..Position::start_of(u64::MAX));
        let echo = Echo {
            command_lines: self.known.commands.echoes().chain(draft).collect(),
            typed: typing.typed_lines.clone(),
        };
        let prompt_end = line_start.unwrap_or(Position::start_of(u64::MAX));
        let cleared_from = typing.agents_alone_from.unwrap_or(u64::MAX);
        Text {
            prompt: shell.prompt_start.map(|start| start..prompt_end),
            echo,
            transcript: self
                .terminal
                .transcript()
                .with_cleared_from(cleared_from)
                .without_history_before(self.known.withheld_before),
            snapshot: self.snapshot(),
            line_times: self.known.line_times.clone(),
            unattended: self.known.unattended.clone(),
        }
    }

    /// The name of the session's own process.
    pub(crate) fn program(&self) -> &str {
        &self.known.program
    }

    pub(crate) fn owner(&self) -> oriel_protocol::Owner {
        self.options.owner
    }

    pub(crate) fn terminal(&self) -> &Terminal {
        &self.terminal
    }

    pub(crate) fn commands(&self) -> &Commands {
        &self.known.commands
    }

    /// The innermost shell's command that has not ended.
    pub(crate) fn open(&self) -> Option<&Command> {
        self.command(self.known.shells.innermost().command?)
    }

    /// The open command, if no output can have made it up. Nushell does not sign all its marks.
    #[cfg(unix)]
    pub(crate) fn signed_command(&self) -> Option<&Command> {
        let shell = self.known.shells.innermost();
        self.open().filter(|_| shell.signed && !shell.is_nushell())
    }

    pub(crate) fn phase(&self) -> Phase {
        self.known.shells.innermost().phase
    }

    /// Whether the innermost shell has our integration at work.
    pub(crate) fn is_integrated(&self) -> bool {
        self.known.shells.innermost().signed
    }

    /// When the innermost shell last marked the end of a prompt.
    pub(crate) fn prompt_time(&self) -> Duration {
        self.known.shells.innermost().prompt_time
    }

    /// Whether the last line that it was given went as a bracketed paste.
    pub(crate) fn shell_has_pasted(&self) -> bool {
        self.known.shells.innermost().has_pasted
    }

    /// Whether it takes a paste of several lines as one command.
    pub(crate) fn shell_takes_pastes(&self) -> bool {
        self.terminal.modes().bracketed_paste && !self.shell_splits_pastes()
    }

    /// Whether the shell has said that it would not.
    pub(crate) fn shell_splits_pastes(&self) -> bool {
        self.known.shells.innermost().splits_pastes
    }

    /// Whether bash has this option on, if it has told.
    pub(crate) fn shell_has_option(&self, name: &str) -> Option<bool> {
        let options = self.known.shells.innermost().options.as_ref()?;
        Some(options.split(':').any(|option| option == name))
    }

    /// Where the command line starts, while the shell is at its prompt.
    pub(super) fn line_start(&self) -> Option<Position> {
        Some(self.known.shells.innermost().line_start?.position)
    }

    pub(crate) fn evidence(&self) -> &Evidence {
        &self.known.evidence
    }

    /// Whether the program reports its own state.
    pub(crate) fn reports(&self) -> bool {
        self.known.evidence.deciding_report().is_some()
    }

    /// The status as of the latest observation or [`Model::advance`].
    pub(crate) fn status(&self) -> Verdict {
        self.known.assessment.verdict
    }

    /// When that status began.
    pub(crate) fn status_since(&self) -> Duration {
        self.known.assessment.since
    }

    pub(crate) fn last_output(&self) -> Duration {
        self.known.last_output
    }

    pub(crate) fn last_typist(&self) -> Option<Typist> {
        self.known.typing.last
    }

    pub(crate) fn person_typed_at(&self) -> Option<Duration> {
        self.known.typing.person_time
    }

    /// Whether the latest input left a line unfinished.
    pub(crate) fn is_mid_line(&self) -> bool {
        self.known.typing.mid_line
    }

    /// Grows whenever anything that a reader could see may have changed.
    pub(crate) fn change_count(&self) -> u64 {
        self.changes
    }
}
