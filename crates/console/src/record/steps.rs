//! Runs a script against a session.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_session::{Cursor, Session, Wait};
use regex::Regex;
use tokio::time::Instant;

use super::script::{Script, Step};
use super::{Ending, Error};

/// A marker waits for this much silence, so that it does not fall inside a redraw.
const MARK_QUIET: Duration = Duration::from_millis(100);
/// It waits no longer than this for a program that never falls silent.
const MARK_PATIENCE: Duration = Duration::from_secs(1);
/// How long a screen must stand still before what was on it already can end a wait.
const STILL: Duration = Duration::from_millis(500);
/// How often a wait looks whether it does.
const STILL_CHECK: Duration = Duration::from_millis(100);

/// Runs each step, then waits for the program to exit. No wait lasts longer than `timeout`.
pub async fn run(
    script: Script,
    timeout: Duration,
    session: &Arc<Session>,
) -> Result<Ending, Error> {
    for (line, step) in script.0 {
        let done = match step {
            Step::Wait(pattern) => wait(&pattern, timeout, session).await,
            Step::Type(inputs) => match session.summary().ended() {
                Some(_) => Err(format!("{} before these keys", exited(session))),
                None => session.send(inputs, None).await.map(drop).map_err(|error| error.message),
            },
            Step::Resize(size) => {
                session.resize(size).await;
                Ok(())
            }
            Step::Mark(label) => {
                session.silence(MARK_QUIET, Instant::now() + MARK_PATIENCE).await;
                session.add_marker(&label).await;
                Ok(())
            }
            Step::Sleep(time) => {
                _ = tokio::time::timeout(time, session.ended()).await;
                Ok(())
            }
            Step::Stop if session.summary().ended().is_none() => return Ok(Ending::Stopped),
            Step::Stop => Ok(()),
        };
        if let Err(problem) = done {
            return Err(failure(format!("line {line}: {problem}"), session).await);
        }
    }
    if tokio::time::timeout(timeout, session.ended()).await.is_err() {
        let problem = format!(
            "the program still runs {} s after the last step. Make it quit, end the script with \
             `stop`, or raise --timeout",
            timeout.as_secs_f64()
        );
        return Err(failure(problem, session).await);
    }
    Ok(Ending::Exited)
}

/// Waits for new output that matches, as `wait_for` does. An interactive program draws what is
/// typed itself, and leaves rows that are right already; so once such a program waits for a key,
/// its whole screen counts.
async fn wait(pattern: &Regex, timeout: Duration, session: &Arc<Session>) -> Result<(), String> {
    let deadline = Instant::now() + timeout;
    let wait = Wait { pattern: Some(pattern.clone()), ..Wait::default() };
    let mut revision = session.revision().await;
    let mut still_since = Instant::now();
    loop {
        // A script's match is never used up, so its waits need not come in the order of the lines.
        let pause_at = deadline.min(Instant::now() + STILL_CHECK);
        let waited = session.wait(wait.clone(), &Cursor::default(), pause_at).await;
        match waited.ending {
            oriel_session::Ending::Matched(_) => return Ok(()),
            oriel_session::Ending::Exited => {
                return Err(format!("{} before `{pattern}` appeared", exited(session)));
            }
            _ => {}
        }
        if waited.revision != revision {
            revision = waited.revision;
            still_since = Instant::now();
        }
        if still_since.elapsed() >= STILL && waits_with_it_on_screen(pattern, session).await {
            return Ok(());
        }
        if Instant::now() >= deadline {
            let seconds = timeout.as_secs_f64();
            return Err(format!("timed out after {seconds} s waiting for `{pattern}`"));
        }
    }
}

async fn waits_with_it_on_screen(pattern: &Regex, session: &Session) -> bool {
    let screen = session.snapshot().await;
    let waits_for_key = match session.summary().status.status {
        Status::AwaitingInput => !session.pty().facts().canonical,
        Status::Idle => screen.modes.alternate_screen,
        Status::Running | Status::Exited => false,
    };
    waits_for_key && screen.logical_lines().iter().any(|(_, row)| pattern.is_match(row.trimmed()))
}

fn exited(session: &Session) -> String {
    let code = session.summary().ended().and_then(|ended| ended.shell_code());
    format!("the program exited with code {}", code.unwrap_or(1))
}

async fn failure(problem: String, session: &Session) -> Error {
    Error::Script { problem, screen: session.snapshot().await.text() }
}
