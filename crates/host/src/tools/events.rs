//! `wait_for_events`.

use oriel_protocol::tools::{Event, EventKind, WaitForEvents};

use super::context::budget;
use super::text::{self, Layout};
use super::{Context, Outcome};

pub(super) async fn wait_for_events(context: &Context<'_>, arguments: WaitForEvents) -> Outcome {
    let host = context.host;
    let session = arguments
        .session
        .map(|name| context.any_session(&name))
        .transpose()?
        .map(|session| session.id());
    let (deadline, budget) =
        (context.deadline(arguments.timeout_ms)?, budget(arguments.max_bytes)?);
    let (mut cursor, mut newest) = (arguments.cursor, host.events.subscribe());
    let events = loop {
        newest.mark_unchanged();
        let mut used = 0;
        let events =
            host.events.read(cursor, session, host.settings.current().access.observe, |event| {
                used += context.cost(event, describe);
                used <= budget
            });
        cursor = Some(events.cursor);
        if events.gap
            || !events.events.is_empty()
            || tokio::time::timeout_at(deadline, newest.changed()).await.is_err()
        {
            break events;
        }
    };
    context.reply(events, |events| {
        let mut heading = format!("cursor {}", events.cursor);
        if events.gap {
            heading += "; GAP: earlier events were lost, so check list_sessions";
        }
        if events.more {
            heading += "; more are waiting, so call again with it";
        }
        if events.events.is_empty() {
            heading += "; no events";
        }
        let lines: Vec<_> = events.events.iter().map(describe).collect();
        Layout::new(&heading).body(&lines.join("\n"))
    })
}

fn describe(event: &Event) -> String {
    let what = match &event.what {
        EventKind::SessionOpened => "session_opened".into(),
        EventKind::SessionExited(ended) => format!("session_exited{}", text::ended(*ended)),
        EventKind::StatusChanged { status, input_kind, reason, .. } => {
            let kind = input_kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
            format!("status_changed to {status}{kind}: {reason}")
        }
        EventKind::CommandFinished { command_id, exit_code, seconds } => {
            let code = oriel_session::exit_code_text(*exit_code);
            let took = seconds.map_or("duration unknown".into(), |seconds| format!("{seconds} s"));
            format!("command_finished: command {command_id}, exit code {code}, {took}")
        }
        EventKind::Stalled { seconds } => format!("stalled: no output for {seconds} s"),
        EventKind::Notification { title, body } => format!("notification {title:?} {body:?}"),
        EventKind::Unattended { since } => {
            format!(
                "unattended: no host was reading, so what follows is from any time after {since} s"
            )
        }
        EventKind::InputLost => {
            "input_lost: the host was killed while input waited for the program".into()
        }
        EventKind::Bell => "bell".into(),
    };
    format!("{} at {:.1} s: {what}", event.session, event.time)
}
