//! Making an unknown shell ready for a command, because one is to be run there.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Error;
use tokio::time::Instant;

use super::state::State;
use super::watch::{Check, Watch};
use super::{Session, refusal};
use crate::model::{Prospect, Readiness};

/// How long output that is no prompt may keep a caller waiting for one.
const LONGEST_LOOK: Duration = Duration::from_secs(2);
/// The longest pause between two looks at the kernel.
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// What one look for a prompt came to.
enum PromptSearch {
    /// The question has been typed, or a shell that we know has come to its prompt.
    Found,
    NotFound,
    AgainAt(Duration),
}

impl Session {
    /// If a shell without our integration seems to be at its prompt, gives it that. Says whether it is
    /// worth trying to type the command again.
    pub(super) async fn adopt_shell(self: &Arc<Self>) -> Result<bool, Error> {
        let _alone = self.agent_input.lock().await;
        let mut watch = Watch::new(self);
        let deadline = Instant::now() + LONGEST_LOOK;
        loop {
            match self.with_blocking(State::look_for_prompt).await? {
                PromptSearch::Found => break,
                PromptSearch::AgainAt(time) if Instant::now() < deadline => {
                    let pause = time.saturating_sub(self.now()).min(LOOK_AGAIN);
                    tokio::time::sleep(pause).await;
                }
                PromptSearch::NotFound | PromptSearch::AgainAt(_) => return Ok(false),
            }
        }
        let outcome = |state: &mut State| {
            if state.is_adopting() {
                Check::Again(None)
            } else {
                Check::Done(state.unanswered.take())
            }
        };
        // The session's thread has deadlines of its own, which come before this one.
        match watch.until(Instant::now() + Duration::from_secs(30), outcome).await.flatten() {
            Some(unanswered) => Err(unanswered.error()),
            None => Ok(true),
        }
    }
}

impl State {
    /// Whether a shell is being given our integration, so that nothing else may be typed.
    pub fn is_adopting(&self) -> bool {
        self.plumbing.as_ref().is_some_and(|plumbing| plumbing.needs_the_terminal())
    }

    /// This blocks.
    fn look_for_prompt(&mut self) -> Result<PromptSearch, Error> {
        self.unanswered = None;
        if self.is_adopting() || self.model.readiness() != Readiness::NoPrompt {
            return Ok(PromptSearch::Found);
        }
        self.admit_agent()?;
        if !self.may_adopt {
            return Ok(PromptSearch::NotFound);
        }
        self.probe();
        match self.model.prospect(self.now()) {
            Prospect::None => Ok(PromptSearch::NotFound),
            Prospect::Unclear(time) => Ok(PromptSearch::AgainAt(time)),
            Prospect::Prompt if self.model.has_typed_on_line() => Err(refusal::draft()),
            Prospect::Prompt => self.ask_for_shell().map(|()| PromptSearch::Found),
        }
    }
}
