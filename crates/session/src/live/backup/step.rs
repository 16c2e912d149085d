//! Whatever changes a session, apart from its output.

use std::ffi::OsString;
use std::time::Duration;

use oriel_protocol::tools::Ended;
use oriel_pty::Epoch;
use oriel_screen::{Palette, Size};
use serde::{Deserialize, Serialize};

use super::replay::WaitingInput;
use crate::launch::RemoteLogin;
use crate::live::plumbing::Plumbing;
use crate::live::state::State;
use crate::model::{Model, Note, Observation, TypingSummary};

/// Later releases read these.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::live) enum Step {
    Resize(Size),
    Note(Note),
    Marker(String),
    Exit(Ended),
    Typing(TypingSummary),
    CommandLine(String),
    Reply,
    Drained,
    Directory(OsString),
    /// The answers to queries have been taken, to be written.
    RepliesTaken,
    /// An agent has been told this revision of the screen.
    Revision(u64),
    /// A coding agent is about to be given this prompt.
    AgentTurn(String),
    PromptTaken,
    /// Someone has scrolled a coding agent's view up.
    ViewScrolledUp,
    /// What is known of resuming the program after a reboot.
    Resume(String),
    /// One of the keys that reset a line editor has been written, and then all of them.
    ResetKey,
    EditorReset,
    /// The key of a login that has not come to its shell yet, if there is one.
    Login(Option<String>),
    /// What programs are told of the viewer.
    Appearance {
        palette: Palette,
        cell_pixels: (u16, u16),
    },
    /// The session's images may take this many bytes.
    ImageAllowance(usize),
    /// Agents get no history before this line.
    WithheldBefore(u64),
    /// A shell was given a line at this moment.
    LineEpoch(Epoch),
    /// The program that our integration was first heard from.
    ShellImage(Option<Vec<u8>>),
    /// Whether some input waits for room in the terminal.
    InputWaits(bool),
    /// The host has made way, and this is all the input that was still waiting.
    Unwritten(Vec<u8>),
}

impl Step {
    /// The step for an observation that `model` is about to be given. Output has records of its own.
    pub fn of(observation: &Observation, model: &Model) -> Option<Self> {
        Some(match *observation {
            Observation::Output(_) => return None,
            Observation::Resize(size) => Self::Resize(size),
            Observation::Note(ref note) => Self::Note(note.clone()),
            Observation::Marker(label) => Self::Marker(label.to_owned()),
            Observation::Exit(ended) => Self::Exit(ended),
            Observation::Typing { typist, inputs, bytes, continues } => {
                Self::Typing(model.summarize_typing(typist, inputs, bytes, continues))
            }
            Observation::CommandLine(line) => Self::CommandLine(line.to_owned()),
            Observation::Reply => Self::Reply,
            Observation::Drained => Self::Drained,
            Observation::Directory(ref cwd) => Self::Directory(cwd.into()),
        })
    }
}

impl State {
    pub fn appearance_step(&self) -> Step {
        let options = self.model.terminal().options();
        Step::Appearance { palette: options.palette.clone(), cell_pixels: options.cell_pixels }
    }

    /// The steps that set what a saved model does not hold.
    pub fn standing_steps(&self) -> Vec<Step> {
        let shell_image = Step::ShellImage(self.probing.shell_image.clone());
        let login = Step::Login(self.plumbing.as_deref().and_then(Plumbing::login_key));
        let input = Step::InputWaits(self.backup.as_ref().is_some_and(|backup| backup.input_waits));
        let allowance = Step::ImageAllowance(self.model.options().image_allowance);
        let mut steps = vec![self.appearance_step(), login, shell_image, input, allowance];
        if let Some(first) = self.first_line_epoch {
            steps.extend([first, self.line_epoch].map(Step::LineEpoch));
        }
        steps
    }

    /// Does again what an earlier host did at `time`. Input is never written again, so what is still
    /// to be written is left in `input`.
    pub(super) fn retake(&mut self, time: Duration, step: Step, input: &mut WaitingInput) {
        let model = &mut self.model;
        match step {
            Step::Resize(size) => model.observe(time, Observation::Resize(size)),
            Step::Note(note) => model.observe(time, Observation::Note(note)),
            Step::Marker(label) => model.observe(time, Observation::Marker(&label)),
            Step::Exit(ended) => model.observe(time, Observation::Exit(ended)),
            Step::Typing(typed) => model.typed(time, &typed),
            Step::CommandLine(line) => model.observe(time, Observation::CommandLine(&line)),
            Step::Reply => model.observe(time, Observation::Reply),
            Step::Drained => model.observe(time, Observation::Drained),
            Step::Directory(cwd) => model.observe(time, Observation::Directory(cwd.into())),
            Step::RepliesTaken => drop(model.take_replies()),
            Step::Revision(number) => model.revision_was_told(time, number),
            Step::AgentTurn(prompt) => model.begin_agent_turn(time, &prompt),
            Step::Resume(saved) => model.restore_resume(time, &saved),
            Step::PromptTaken => model.agent_took_prompt(),
            Step::ViewScrolledUp => model.view_scrolled_up(),
            Step::ResetKey => model.reset_key_written(time),
            Step::EditorReset => model.editor_was_reset(),
            Step::Login(key) => {
                let for_login = |key| Plumbing::for_login(RemoteLogin { key }, model).into();
                self.plumbing = key.map(for_login);
            }
            Step::Appearance { palette, cell_pixels } => model.configure(|options| {
                options.palette = palette;
                options.cell_pixels = cell_pixels;
            }),
            Step::ImageAllowance(bytes) => model.allow_images(bytes),
            Step::WithheldBefore(line) => model.withhold_before(line),
            Step::LineEpoch(epoch) => self.line_was_given(epoch),
            Step::ShellImage(image) => self.probing.shell_image = image,
            Step::InputWaits(true) => *input = WaitingInput::Lost,
            Step::InputWaits(false) => *input = WaitingInput::Nothing,
            Step::Unwritten(bytes) if bytes.is_empty() => *input = WaitingInput::Nothing,
            Step::Unwritten(bytes) => *input = WaitingInput::Left(bytes),
        }
    }
}
