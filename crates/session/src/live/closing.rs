//! Whether ending a session would throw away something that has been typed in it.

use std::time::Duration;

use tokio::time::Instant;

use super::Session;
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::Readiness;

/// How long a shell may take to show what it has been sent.
const ECHO_PATIENCE: Duration = Duration::from_secs(10);

impl Session {
    /// Whether part of a line has been typed and not entered. If the shell does not show, it may be.
    pub async fn has_unfinished_line(&self) -> bool {
        let look = |state: &mut State| match state.model.readiness() {
            Readiness::Unsettled => Check::Again(None),
            Readiness::Draft => Check::Done(true),
            Readiness::Ready | Readiness::Unconfirmed | Readiness::StrayInput => Check::Done(false),
            Readiness::PromptComing | Readiness::NoPrompt => Check::Done(state.model.is_mid_line()),
        };
        Watch::new(self).until(Instant::now() + ECHO_PATIENCE, look).await.unwrap_or(true)
    }
}
