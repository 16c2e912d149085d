//! The steps that wait: for text to come, for text to go, and for the exit.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::Snapshot;
use oriel_session::{Cursor, Session, Wait};
use regex::Regex;
use tokio::time::Instant;

use crate::stillness::{Settled, Verdict, settle};
use crate::submitted::Submitted;

/// How long a screen must stand still before what was on it already can end a wait.
const STILL: Duration = Duration::from_millis(500);
/// How often a wait looks whether it does.
const STILL_CHECK: Duration = Duration::from_millis(100);

/// Waits for new output that matches, as `wait_for` does. An interactive program draws what is
/// typed itself, and leaves rows that are right already; so once such a program waits for a key,
/// its screen counts, as far as it is later than the `submitted` line. Gives the line that matches.
pub async fn wait_for(
    pattern: &Regex,
    submitted: Option<&Submitted>,
    timeout: Duration,
    session: &Arc<Session>,
) -> Result<String, String> {
    let deadline = Instant::now() + timeout;
    let wait = Wait { pattern: Some(pattern.clone()), ..Wait::default() };
    let mut revision = session.revision().await;
    let mut still_since = Instant::now();
    loop {
        // A script's match is never used up, so its waits need not come in the order of the lines.
        let pause_at = deadline.min(Instant::now() + STILL_CHECK);
        let waited = session.wait(wait.clone(), &Cursor::default(), pause_at).await;
        match waited.ending {
            oriel_session::Ending::Matched(found) => return Ok(found.line),
            oriel_session::Ending::Exited => {
                return Err(format!("{} before `{pattern}` appeared", exited(session)));
            }
            _ => {}
        }
        if waited.revision != revision {
            revision = waited.revision;
            still_since = Instant::now();
        }
        if still_since.elapsed() >= STILL
            && let Some(line) = match_while_waiting(pattern, submitted, session).await
        {
            return Ok(line);
        }
        if Instant::now() >= deadline {
            return Err(gave_up(&format!("`{pattern}`"), timeout, session));
        }
    }
}

/// A line of the screen that matches, if the program waits for a key.
async fn match_while_waiting(
    pattern: &Regex,
    submitted: Option<&Submitted>,
    session: &Session,
) -> Option<String> {
    let (screen, history) = session.snapshot_and_transcript().await;
    let waits_for_key = match session.summary().status.status {
        Status::AwaitingInput => !session.pty().facts().canonical,
        Status::Idle => screen.modes.alternate_screen,
        Status::Running | Status::Exited | Status::Unknown => false,
    };
    if !waits_for_key {
        return None;
    }
    match submitted.filter(|_| !screen.modes.alternate_screen) {
        Some(line) => {
            line.later_lines(&screen, &history).into_iter().find(|text| pattern.is_match(text))
        }
        None => matching_line(&screen, pattern),
    }
}

/// Waits until no line of the screen matches. Text that neither `was_seen` before nor is seen now may
/// have yet to come, so the program must then have finished its work.
pub async fn wait_until_gone(
    pattern: &Regex,
    mut was_seen: bool,
    timeout: Duration,
    session: &Session,
) -> Result<(), String> {
    let judge = |&is_shown: &bool| {
        was_seen |= is_shown;
        if was_seen { Verdict::from(!is_shown) } else { Verdict::Unproven }
    };
    match settle(session, timeout, |screen, _| shows(screen, pattern), judge).await {
        Settled::Right(_) => Ok(()),
        Settled::AtWork(_) => {
            Err(gave_up(&format!("`{pattern}` to come and go"), timeout, session))
        }
        _ => Err(gave_up(&format!("`{pattern}` to go"), timeout, session)),
    }
}

/// Waits for the program to exit, and fails unless it has the `expected` code.
pub async fn exit_code(expected: i32, timeout: Duration, session: &Session) -> Result<(), String> {
    match tokio::time::timeout(timeout, session.ended()).await {
        Ok(ended) if ended.shell_code() == Some(expected) => Ok(()),
        Ok(_) => Err(format!("{}, not {expected}", exited(session))),
        Err(_) => Err(gave_up("the program to exit", timeout, session)),
    }
}

pub fn shows(screen: &Snapshot, pattern: &Regex) -> bool {
    matching_line(screen, pattern).is_some()
}

fn matching_line(screen: &Snapshot, pattern: &Regex) -> Option<String> {
    let lines = screen.logical_lines();
    let (_, line) = lines.iter().find(|(_, line)| pattern.is_match(line.trimmed()))?;
    Some(line.trimmed().into())
}

/// Why the wait for `what` has ended without it.
pub fn gave_up(what: &str, timeout: Duration, session: &Session) -> String {
    match session.summary().ended() {
        Some(_) => format!("{} during the wait for {what}", exited(session)),
        None => format!("timed out after {} s waiting for {what}", timeout.as_secs_f64()),
    }
}

pub fn exited(session: &Session) -> String {
    match session.summary().ended().and_then(|ended| ended.shell_code()) {
        Some(code) => format!("the program exited with code {code}"),
        None => "the program exited with an unknown code".into(),
    }
}
