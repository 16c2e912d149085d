//! Deciding from the model whether a wait has ended.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Status, WaitKind};
use oriel_pty::{Background, Blocked};
use regex::Regex;

use super::{Cursor, Ending, Scope, Start, Wait};
use crate::model::{CommandEnd, CommandId, Model, Phase, Probe};
use crate::status::QUIET;
use crate::text::{InPrompt, Moment, Search};

/// How long a program that polls may take to go on drawing, once it has begun.
const REDRAW_PAUSE: Duration = Duration::from_millis(100);
/// How long a program that reports may take to answer a line. The thread that reads it is seldom the
/// one that acts on it, so the kernel cannot tell when that has happened.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);

/// One wait on one model.
pub(crate) struct Waiter {
    wait: Wait,
    /// The wait's pattern. All its searches share one, because a copy would start with empty caches.
    pub pattern: Option<Arc<Regex>>,
    /// From when text is new.
    pub since: Moment,
    began: Duration,
    /// The ends of this many commands are no news.
    known_ends: u64,
    /// How many commands had ended when the call began.
    ends_before_call: u64,
    /// The job was reading the terminal already when the wait began.
    was_reading: bool,
    /// When the reader was last given a command's output.
    told_of_output: Option<Duration>,
    /// Lines before this one have been searched, and can no longer change.
    searched: Option<u64>,
    /// How many lines left the history before they could be searched.
    pub unsearched_lines: u64,
}

/// How far a wait has come, if its pattern does not match.
pub(crate) enum Progress {
    Ended(Ending),
    /// It has ended, unless the command has left at least this much running in the background.
    EndedUnless(Ending, Background),
    /// It goes on, and could end by silence alone at this time.
    Pending(Option<Duration>),
}

impl Waiter {
    pub fn new(mut wait: Wait, cursor: &Cursor, model: &Model, now: Duration) -> Self {
        let ended = model.commands().ended_count();
        let (since, began, ends_before_call) = match &wait.start {
            Start::Cursor => (latest_moment(&wait, cursor, model), now, ended),
            Start::Revision(revision) => (model.moment_of(*revision), now, ended),
            Start::Input(sent) => (sent.since.clone(), sent.time, sent.since.commands_ended),
        };
        // Of the commands that ended before the call, only one that the shell still rests after is news.
        let at_prompt = matches!(model.phase(), Phase::Prompt | Phase::Prompting);
        let unannounced = u64::from(at_prompt && ends_before_call == ended);
        let known_ends = ends_before_call
            .saturating_sub(unannounced)
            .max(since.commands_ended)
            .max(cursor.commands_ended.min(ends_before_call));
        let is_reading = model.evidence().probe().facts.blocked == Blocked::Reading;
        let was_reading = is_reading && !matches!(wait.start, Start::Input(_));
        Self {
            pattern: wait.pattern.take().map(Arc::new),
            wait,
            since,
            began,
            known_ends,
            ends_before_call,
            was_reading,
            told_of_output: cursor.output_moment.as_ref().map(|moment| moment.time),
            searched: None,
            unsearched_lines: 0,
        }
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    /// Passes over lines in which the pattern is known not to match. Says whether those reach back to
    /// where its own searches have ended.
    pub fn skip(&mut self, lines: Range<u64>) -> bool {
        let Some(searched) = self.searched.filter(|searched| *searched >= lines.start) else {
            return false;
        };
        self.searched = Some(searched.max(lines.end));
        true
    }

    /// The search for the pattern in what is new, if there is a pattern.
    pub fn search(&mut self, model: &mut Model, now: Duration) -> Option<Search> {
        let pattern = self.pattern.clone()?;
        let mut lines = self.since.first_line()..u64::MAX;
        if let Scope::Command(id) = self.wait.scope {
            lines.start = lines.start.max(model.command(id)?.start?.position.line);
            let next = model.command(CommandId(id.0 + 1)).filter(|next| next.has_started());
            if let Some(next) =
                next.filter(|_| model.command(id).is_some_and(|own| own.end.is_some()))
            {
                lines.end = next.typed.position.line;
            }
        }
        let text = model.text();
        lines.start = lines.start.max(self.searched.unwrap_or(0));
        let first_new = lines.start.max(self.since.cursor.line);
        let first_kept = text.transcript.range().start;
        self.unsearched_lines += first_kept.saturating_sub(first_new);
        let unchanging = if text.is_alternate() { 0 } else { text.snapshot.top.line };
        self.searched = Some(lines.start.max(first_kept).max(unchanging));
        let follows_command = model.commands().ended_count() > self.since.commands_ended;
        let in_prompt = match self.wait.scope {
            Scope::Command(_) => InPrompt::Nothing,
            _ if follows_command && model.is_integrated() => InPrompt::ItsEnd,
            _ => InPrompt::Anything,
        };
        Some(Search { text, pattern, since: self.since.clone(), lines, in_prompt, time: now })
    }

    pub fn progress(&self, model: &mut Model, now: Duration) -> Progress {
        let verdict = model.status();
        if self.wait.statuses.contains(&verdict.status)
            && (verdict.is_precise() || !self.has_pattern())
        {
            return Progress::Ended(Ending::Status);
        }
        let silent_at = self.silent_at(model);
        if silent_at.is_some_and(|time| time <= now) {
            return Progress::Ended(Ending::Silence);
        }
        if verdict.status == Status::Exited {
            return Progress::Ended(Ending::Exited);
        }
        let ended = match self.wait.scope {
            Scope::Output => None,
            Scope::Job => self.job_progress(model),
            Scope::Command(id) => self.command_progress(model, id),
            Scope::Input => match self.input_handled_at(model) {
                Some(time) if time <= now => Some(Progress::Ended(Ending::InputHandled)),
                time => Some(Progress::Pending(time)),
            },
        };
        ended.unwrap_or(Progress::Pending(silent_at))
    }

    /// The end of the command that the result tells of.
    pub fn command_end<'a>(&self, model: &'a Model) -> Option<&'a CommandEnd> {
        if let Scope::Command(id) = self.wait.scope {
            return model.command(id)?.end.as_ref();
        }
        let during_call = model.commands().ends_after(self.ends_before_call);
        self.unannounced_end(model).or(during_call.max_by_key(|end| end.order))
    }

    /// The first end that the reader has not been told of, and after which the shell came to rest.
    fn unannounced_end<'a>(&self, model: &'a Model) -> Option<&'a CommandEnd> {
        let ends = model.commands().ends_after(self.known_ends);
        ends.filter(|end| end.came_to_rest).min_by_key(|end| end.order)
    }

    fn silent_at(&self, model: &Model) -> Option<Duration> {
        let last_output = model.last_output();
        if matches!(self.wait.start, Start::Input(_)) && last_output <= self.since.time {
            return None;
        }
        Some(last_output.max(self.began).saturating_add(self.wait.silence?))
    }

    fn job_progress(&self, model: &Model) -> Option<Progress> {
        if let Some(end) = self.unannounced_end(model) {
            return Some(finished(end));
        }
        self.new_prompt(model)
    }

    fn command_progress(&self, model: &Model, id: CommandId) -> Option<Progress> {
        let Some(command) = model.command(id) else {
            return Some(Progress::Ended(Ending::Finished));
        };
        let may_tell_of_job = model.is_relayed() && model.phase() == Phase::Prompting;
        match &command.end {
            Some(end) if self.has_pattern() && (end.left_unseen_job || may_tell_of_job) => {
                return None;
            }
            Some(end) if self.has_pattern() && command.has_started() => return Some(finished(end)),
            Some(_) => return Some(Progress::Ended(Ending::Finished)),
            None => {}
        }
        let verdict = model.status();
        let is_other_shell = verdict.status == Status::Idle && !verdict.is_precise();
        // An incomplete line has started nothing that could ever match.
        let is_firm = !self.has_pattern() || !command.has_started() || verdict.is_precise();
        let is_guess = !verdict.is_precise()
            && verdict.kind != Some(WaitKind::Password)
            && command.has_started()
            && model.evidence().probe().facts.blocked != Blocked::Reading;
        // A reader who has been told of a guess, and waits on, does not believe it.
        let is_disbelieved =
            is_guess && self.told_of_output.is_some_and(|told| told >= model.status_since());
        if is_firm && !is_disbelieved && (verdict.status == Status::AwaitingInput || is_other_shell)
        {
            return Some(Progress::Ended(Ending::Prompt));
        }
        self.new_prompt(model)
    }

    /// A prompt ends a wait if it has appeared during it, and the job is known to be stuck on it.
    fn new_prompt(&self, model: &Model) -> Option<Progress> {
        let verdict = model.status();
        let is_same_prompt = self.was_reading && model.last_output() <= self.began;
        if model.status_since() <= self.began || is_same_prompt && !verdict.is_precise() {
            return None;
        }
        let Probe { facts, alternate, after_text, .. } = model.evidence().probe();
        // A server may keep one thread reading the terminal while the others work.
        let is_stuck =
            facts.blocked == Blocked::Reading && (!facts.threaded || *after_text || *alternate);
        let ending = match (verdict.status, verdict.is_precise()) {
            (Status::AwaitingInput, true) => return Some(Progress::Ended(Ending::Prompt)),
            (Status::AwaitingInput, false) if is_stuck => Ending::Prompt,
            // This is a shell without marks, which is back at its prompt.
            (Status::Idle, false) if is_stuck => Ending::Finished,
            _ => return None,
        };
        Some(Progress::EndedUnless(ending, Background::Job))
    }

    /// When the program counts as having dealt with the input, if nothing more happens until then.
    fn input_handled_at(&self, model: &mut Model) -> Option<Duration> {
        if model.awaits_drain() {
            return None;
        }
        let last_output = model.last_output();
        // Input may be written in pieces, and the echo of an early one is no answer to the last.
        let has_answered = last_output > self.began;
        let quiet_for = |pause| Some(last_output.max(self.began) + pause);
        let after_pause = quiet_for(if has_answered { REDRAW_PAUSE } else { QUIET });
        let facts = &model.evidence().probe().facts;
        let does_nothing_else = facts.blocked == Blocked::Reading && !facts.threaded;
        match model.status().status {
            Status::Running if model.reports() || model.evidence().title_spins() => None,
            _ if model.reports() && !has_answered && !model.is_mid_line() => {
                quiet_for(ANSWER_PATIENCE)
            }
            _ if model.reports() => after_pause,
            _ if model.phase() == Phase::Prompting => None,
            // Beyond the prompt of a shell without hooks, a line that was typed ahead may run.
            Status::Idle if model.phase() == Phase::Prompt => Some(self.began),
            Status::Running if model.phase() == Phase::Submitted || does_nothing_else => None,
            // Silence is all that it lacks to count as waiting, and then its status changes.
            Status::Running if model.evidence().is_asking(model.phase()) => None,
            Status::Running => {
                // A program that has only taken a line, like a REPL at work, has yet to answer it.
                let cursor = model.snapshot().cursor;
                let is_at_work = !model.is_mid_line() && cursor.visible && cursor.col == 0;
                quiet_for(QUIET).filter(|_| !is_at_work)
            }
            _ if does_nothing_else || has_answered => Some(self.began),
            _ => after_pause,
        }
    }
}

/// What a command has left behind may yet do what the caller waits for. After a failure only a job
/// counts, since orphans are then more likely the helpers of a server that has crashed.
fn finished(end: &CommandEnd) -> Progress {
    let failed = end.exit_code != Some(0);
    let least = if failed { Background::Job } else { Background::Orphans };
    Progress::EndedUnless(Ending::Finished, least)
}

/// The last input, or what the reader has been told since.
fn latest_moment(wait: &Wait, cursor: &Cursor, model: &Model) -> Moment {
    let mut told = vec![&cursor.after_match];
    if matches!(wait.scope, Scope::Command(_)) {
        told.push(&cursor.output_moment);
    }
    // Of equal times the last wins: a line that matched came after the input before it.
    let moments = [model.last_input()].into_iter().chain(told.into_iter().flatten());
    moments.max_by_key(|moment| moment.time).cloned().unwrap_or_default()
}
