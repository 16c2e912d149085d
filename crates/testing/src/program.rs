//! A running program, with a blocking method for each step of a script.

use std::path::Path;

use oriel_playback::named_files::NamedFiles;
use oriel_playback::{Detail, Mask};
use oriel_screen::{Input, Size, Snapshot};
use tokio::runtime::Runtime;

use crate::driver::failure;
use crate::script::{Step, parse_keys, parse_pattern};
use crate::{Driver, Error, Recording, arguments, mouse};

/// A program under test. Dropping this ends it and every job in its terminal.
///
/// Every method blocks, so an asynchronous test must use it on a thread of its own.
pub struct Program {
    pub(crate) runtime: Runtime,
    pub(crate) recording: Recording,
    pub(crate) driver: Driver,
    pub(crate) files: NamedFiles,
}

impl Program {
    /// Waits for a line that matches in the output since the last input, echo aside. Once a
    /// full-screen or raw-mode program has waited for a key for half a second, its screen
    /// counts too, less the last line that was entered and what stood above that.
    pub fn wait(&mut self, pattern: &str) -> Result<(), Error> {
        self.perform(parse_pattern(pattern).map(Step::Wait))
    }

    /// Waits until no line of the screen matches. If none has yet, it also waits for the program to
    /// finish its work.
    pub fn wait_gone(&mut self, pattern: &str) -> Result<(), Error> {
        self.perform(parse_pattern(pattern).map(Step::WaitGone))
    }

    /// Presses keys, such as `"ctrl+a down*3 enter"`.
    pub fn keys(&mut self, keys: &str) -> Result<(), Error> {
        self.perform(parse_keys(keys).map(Step::Type))
    }

    /// Types text as it is, with no Enter.
    pub fn text(&mut self, text: &str) -> Result<(), Error> {
        self.perform(Ok(Step::Type(vec![Input::Text(text.into())])))
    }

    /// Pastes text.
    pub fn paste(&mut self, text: &str) -> Result<(), Error> {
        self.perform(Ok(Step::Type(vec![Input::Paste(text.into())])))
    }

    /// Waits for a match on the screen, and clicks on its first cell.
    pub fn click(&mut self, pattern: &str) -> Result<(), Error> {
        self.perform(parse_pattern(pattern).map(Step::Click))
    }

    /// Sends a mouse event, such as `"3,10 right"` or `"0,0 wheel_down"`: row and column count from 0.
    pub fn mouse(&mut self, event: &str) -> Result<(), Error> {
        self.perform(mouse::parse(event).map(Step::Mouse))
    }

    /// Resizes the terminal.
    pub fn resize(&mut self, cols: u16, rows: u16) -> Result<(), Error> {
        self.perform(Size::checked(cols.into(), rows.into()).map(Step::Resize))
    }

    /// Blanks what matches in later checks, and in [`Program::screen`].
    pub fn mask(&mut self, pattern: &str) -> Result<(), Error> {
        self.perform(Mask::pattern(pattern).map(Step::Mask))
    }

    /// The same for the cells of `"ROW,COL,ROWSxCOLS"`.
    pub fn mask_area(&mut self, area: &str) -> Result<(), Error> {
        self.perform(Mask::area(area).map(Step::Mask))
    }

    /// Waits until the screen is that of a golden: a picture if its name ends in `.png`, else text.
    pub fn check(&mut self, golden: impl AsRef<Path>) -> Result<(), Error> {
        self.perform(arguments::check(golden.as_ref().into(), Detail::Characters))
    }

    /// The same, for a text golden that also lists colours, styles and links.
    pub fn check_attributes(&mut self, golden: impl AsRef<Path>) -> Result<(), Error> {
        self.perform(arguments::check(golden.as_ref().into(), Detail::Attributes))
    }

    /// Waits until the screen has this text and no other. Blanks at the end of a line, and blank
    /// lines at the end, make no difference.
    pub fn check_text(&mut self, expected: &str) -> Result<(), Error> {
        self.perform(Ok(Step::CheckText(expected.into())))
    }

    /// Waits for the program to exit with this code, which for a signal is 128 plus its number.
    pub fn exit_code(&mut self, expected: i32) -> Result<(), Error> {
        self.perform(Ok(Step::ExitCode(expected)))
    }

    /// The masked screen as it is this instant, for assertions of your own.
    pub fn screen(&self) -> Snapshot {
        let (screen, history) =
            self.runtime.block_on(self.recording.session().snapshot_and_transcript());
        self.driver.masks.apply(Snapshot::clone(&screen), Some(&history))
    }

    fn perform(&mut self, step: Result<Step, String>) -> Result<(), Error> {
        let step = step.map_err(Error::Invalid)?;
        if let Step::Check { golden, .. } = &step {
            self.files.add_golden(golden).map_err(|error| Error::Invalid(error.to_string()))?;
        }
        self.runtime.block_on(async {
            match self.driver.perform(step, &self.recording).await {
                Ok(()) => Ok(()),
                Err(problem) => Err(failure(problem, &self.recording).await),
            }
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.runtime.block_on(async {
            if let Err(error) = self.recording.finish_file().await {
                eprintln!("{error}");
            }
            self.recording.session().terminate().await;
        });
    }
}
