//! Runs a script against a session.

use std::sync::Arc;
use std::time::Duration;

use oriel_host::Session;
use oriel_host::session::{State, Typist, Watch};
use oriel_protocol::Status;
use oriel_replay::Entry;
use regex::Regex;
use tokio::time::Instant;

use super::script::{Script, Step};
use super::{Ending, Error, Sink};

/// A marker waits for this much silence, so that it does not fall inside a redraw.
const MARK_QUIET: Duration = Duration::from_millis(100);
/// It waits no longer than this for a program that never falls silent.
const MARK_PATIENCE: Duration = Duration::from_secs(1);
/// How long a screen must stand still before what was on it already can end a wait.
const STILL: Duration = Duration::from_millis(500);

/// Runs each step, then waits for the program to exit. No wait lasts longer than `timeout`.
pub async fn run(
    script: Script,
    timeout: Duration,
    session: &Arc<Session>,
    sink: &Sink,
) -> Result<Ending, Error> {
    for (line, step) in script.0 {
        let done = match step {
            Step::Wait(pattern) => wait(&pattern, timeout, session).await,
            Step::Type(inputs) => match session.summary().ended() {
                Some(_) => Err(format!("{} before these keys", exited(session))),
                None => {
                    session.send(Typist::Agent, &inputs, |_| Ok(())).await.map_err(|e| e.message)
                }
            },
            Step::Resize(size) => {
                session.lock().await.resize(size);
                Ok(())
            }
            Step::Mark(label) => {
                Watch::new(session).silence(MARK_QUIET, Instant::now() + MARK_PATIENCE).await;
                sink.write(session.lock().await.now(), Entry::Marker(&label));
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
    let (mut watch, deadline) = (Watch::new(session), Instant::now() + timeout);
    watch.search(Some(pattern.clone()), &session.lock().await.since(None));
    let (mut shown, mut still) = (None, Instant::now());
    loop {
        let look = watch.look(|state: &mut State| (state.snapshot(), state.status().status)).await;
        let (screen, status) = look.seen;
        if shown.replace(screen.clone()).as_ref() != Some(&screen) {
            still = Instant::now() + STILL;
        }
        let waits_for_key = || match status {
            Status::AwaitingInput => !session.pty().facts().canonical,
            Status::Idle => screen.modes.alternate_screen,
            Status::Running | Status::Exited => false,
        };
        let on_screen =
            || screen.logical_lines().iter().any(|(_, row)| pattern.is_match(row.trimmed()));
        let now = Instant::now();
        if look.matched.is_some() || now >= still && waits_for_key() && on_screen() {
            return Ok(());
        } else if status == Status::Exited {
            return Err(format!("{} before `{pattern}` appeared", exited(session)));
        } else if now >= deadline {
            return Err(format!(
                "timed out after {} s waiting for `{pattern}`",
                timeout.as_secs_f64()
            ));
        }
        watch.changed(if now < still { still.min(deadline) } else { deadline }).await;
    }
}

fn exited(session: &Session) -> String {
    let code = session.summary().ended().and_then(|ended| ended.shell_code());
    format!("the program exited with code {}", code.unwrap_or(1))
}

async fn failure(problem: String, session: &Session) -> Error {
    Error::Script { problem, screen: session.lock().await.snapshot().text() }
}
