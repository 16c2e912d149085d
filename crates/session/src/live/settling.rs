//! The moment after a wait has ended, in which the status and the screen come to agree.
//!
//! Each can be ahead of the other. A REPL prints its prompt before the kernel shows it waiting, and a
//! coding agent reports a dialog before it has drawn it.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use tokio::time::Instant;

use super::Session;
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::Model;
use crate::status::QUIET;
use crate::text::shows_empty_box;

/// How often the kernel is asked about a job that may be at a prompt.
const PROBE_GAP: Duration = Duration::from_millis(10);
/// How long a job may take from printing a prompt to waiting at it.
const TO_WAIT: Duration = Duration::from_millis(50);
/// The silence after which a program has drawn what it reported, and the longest that this may take.
const DRAWING: Duration = Duration::from_millis(200);
const LONGEST_DRAWING: Duration = Duration::from_millis(1500);
/// Claude Code holds a dialog back while its input box has just been typed in.
pub(super) const LATEST_DIALOG: Duration = Duration::from_secs(3);

impl Session {
    /// If the screen may show a prompt, waits until the kernel has said whether the job waits there.
    pub(super) async fn settle_status(self: &Arc<Self>, watch: &mut Watch<'_>, deadline: Instant) {
        let began = self.now();
        let deadline = deadline.min(Instant::now() + QUIET + 2 * TO_WAIT);
        while watch.look(|state| may_be_at_prompt(&mut state.model)).await {
            self.probe().await;
            let is_undecided = |state: &mut State| {
                let model = &state.model;
                let is_at_work =
                    !model.evidence().is_asking(model.phase()) && state.now() >= began + TO_WAIT;
                model.status().status == Status::Running && !is_at_work
            };
            if !watch.look(is_undecided).await || Instant::now() >= deadline {
                return;
            }
            tokio::time::sleep(PROBE_GAP).await;
        }
    }
}

fn may_be_at_prompt(model: &mut Model) -> bool {
    if model.status().status != Status::Running || model.reports() {
        return false;
    }
    let snapshot = model.snapshot();
    snapshot.modes.alternate_screen || snapshot.cursor.col > 0
}

/// Waits until a program that has reported the end of its work, or a question, has also drawn that.
/// If its status changes meanwhile, there is nothing more to wait for.
pub(super) async fn settle_screen(watch: &mut Watch<'_>, deadline: Instant) {
    let mut reported_at = None;
    let is_drawn = |state: &mut State| {
        let lacks_dialog = state.model.status().status == Status::AwaitingInput
            && shows_empty_box(&state.model.snapshot());
        let model = &state.model;
        let since = *reported_at.get_or_insert(model.status_since());
        // It may be about to take back what it has reported, if it has just been answered.
        let began = since.max(model.last_input().time);
        let quiet_at = model.last_output().max(began) + DRAWING;
        let drawn_at = if lacks_dialog {
            since + LATEST_DIALOG
        } else {
            quiet_at.min(began + LONGEST_DRAWING)
        };
        let is_at_rest = model.reports() && model.status().status != Status::Running;
        if !is_at_rest || model.status_since() != since || drawn_at <= state.now() {
            return Check::Done(());
        }
        Check::Again(Some(drawn_at))
    };
    watch.until(deadline, is_drawn).await;
}
