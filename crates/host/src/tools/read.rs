//! Tools that look and return at once.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use itertools::Itertools;
use oriel_link::message::Request;
use oriel_protocol::tools::{
    ChangedRow, GetSessionStatus, ListSessions, Metadata, ReadMetadata, ReadScreen, Screen,
    ScreenImage, ScreenMark, SessionEntry, SessionList,
};
use oriel_protocol::{MachineName, Owner, Status, StatusReport};
use oriel_screen::Snapshot;
use oriel_screen::text::one_line;

use super::context::{budget, check_revision, invalid};
use super::text::{self, Layout};
use super::{Context, Outcome, capture};
use crate::state::{AnySession, Host, Hosted, Machine, listing, unknown_status};
use crate::{blocking, gate};

/// How long a list waits for another machine.
const MACHINE_PATIENCE: Duration = Duration::from_secs(3);
/// A screen names one image for each this many bytes that it may take.
const BUDGET_PER_IMAGE: usize = 256;

pub(super) async fn list_sessions(context: &Context<'_>, arguments: ListSessions) -> Outcome {
    let host = context.host;
    let (_, unanswering) = tokio::join!(listing::read_checkouts(host), refresh_machines(host));
    let current = host.settings.current();
    let mut room = budget(arguments.max_bytes)?;
    let cursor = host.events.cursor();
    let mut seen = host.all_sessions();
    seen.retain(|session| gate::sees(&current, session));
    let entries = seen.iter().rev().map(|session| {
        let mut entry = listing::entry(host, session);
        match session {
            AnySession::Local(hosted) => entry.is_caller = context.is_caller(hosted),
            AnySession::Remote(remote) => {
                if unanswering.contains(&remote.route.machine) && !remote.has_exited() {
                    entry.status = unknown_status("it does not answer");
                }
            }
        }
        entry
    });
    let names = host.machines.all().into_iter().map(|machine| machine.name);
    let machines = names.filter(|name| gate::allow_ssh(&current, name.as_str()).is_ok()).collect();
    let fits = |entry: &SessionEntry| {
        room.checked_sub(context.cost(entry, describe)).map(|left| room = left).is_some()
    };
    let mut sessions: Vec<_> = entries.take_while(fits).collect();
    sessions.reverse();
    let omitted = seen.len() - sessions.len();
    context.reply(SessionList { omitted, sessions, cursor, machines }, |list| {
        let mut lines: Vec<_> = list.sessions.iter().map(describe).collect();
        if list.omitted > 0 {
            lines.push(format!("[{} older sessions cut: raise max_bytes]", list.omitted));
        } else if lines.is_empty() {
            lines.push("No sessions. spawn_session starts one.".into());
        }
        if !list.machines.is_empty() {
            let names = list.machines.iter().join(", ");
            lines.push(format!("[spawn_session can use the machines {names}]"));
        }
        format!("{}\n[event cursor {}]", lines.join("\n"), list.cursor)
    })
}

/// Has each linked machine tell what has changed, and gives those that do not in time. A link can be
/// dead for some seconds before that is noticed.
async fn refresh_machines(host: &Host) -> Vec<MachineName> {
    let refresh = |machine: Arc<Machine>| async move {
        let asked = machine.route.link().ok()?.ask(Request::Refresh, &[]).ok();
        let answered = async { asked?.answer().await };
        let answer = tokio::time::timeout(MACHINE_PATIENCE, answered).await;
        (!matches!(answer, Ok(Some(_)))).then_some(machine.name)
    };
    join_all(host.machines.all().into_iter().map(refresh)).await.into_iter().flatten().collect()
}

fn describe(entry: &SessionEntry) -> String {
    let mut line = entry.session.to_string();
    if let Some(name) = &entry.name {
        line += &format!(" {name:?}");
    }
    let status = text::status(&entry.status);
    line += &format!(": {status}, {}x{}", entry.cols, entry.rows);
    if !entry.cwd.is_empty() {
        line += &format!(", {}", one_line(&entry.cwd, 300));
    }
    if let Some(repository) = &entry.repository {
        line += &format!(", repository {:?}", one_line(repository, 300));
    }
    if let Some(branch) = &entry.branch {
        line += &format!(", branch {branch:?}");
    }
    if let Some(message) = &entry.status.message {
        line += &format!(", message {:?}", one_line(message, 200));
    }
    if !entry.title.is_empty() {
        line += &format!(", title {:?}", entry.title);
    }
    let flags = [
        (entry.status.failed && entry.status.status != Status::Exited, ", its last work failed"),
        (entry.owner == Owner::Person, ", the person's"),
        (entry.visible, ", on screen"),
        (entry.is_caller, ", YOUR OWN terminal"),
    ];
    line.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, words)| words));
    line
}

pub(super) async fn get_session_status(
    context: &Context<'_>,
    arguments: GetSessionStatus,
) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    hosted.session.probe().await;
    let screen = hosted.session.screen(None).await;
    context.reply(screen.status, |report| {
        let subject = text::session_is(&hosted, &report, screen.revision);
        let heading = format!("{subject}; {}: {}", report.confidence, report.reason);
        let heading = if report.failed { heading + "; its last work failed" } else { heading };
        Layout::new(&heading).asking(report.kind).body("")
    })
}

pub(super) async fn read_screen(context: &Context<'_>, arguments: ReadScreen) -> Outcome {
    let ReadScreen { session, since, attributes, at, max_bytes } = arguments;
    let hosted = context.session(&session)?;
    let budget = budget(max_bytes)?;
    let attributes = attributes.unwrap_or_default();
    if let Some(at) = at {
        if since.is_some() {
            return Err(invalid("give `since` or `at`, not both"));
        }
        let snapshot = capture::screen_at(context, &hosted, at).await?;
        let screen = screen_of(snapshot.into(), 0, attributes).await;
        return context.reply(fit(context, screen, budget), |screen| {
            show(&hosted, &screen, &format!("at {at} s"), None)
        });
    }
    let oriel_session::Screen { revision, snapshot, status, changed_rows } =
        hosted.session.screen(since).await;
    check_revision(since, revision)?;
    let mut screen = screen_of(snapshot.clone(), revision, attributes).await;
    if let Some(rows) = changed_rows {
        if let Some(runs) = &mut screen.attributes {
            runs.retain(|run| rows.binary_search(&run.row).is_ok());
        }
        let text = |row: u16| snapshot.rows[usize::from(row)].plain_text().into();
        let changed = rows.into_iter().map(|row| ChangedRow { row, text: text(row) });
        screen.changed = Some(changed.collect());
        screen.lines = None;
    }
    context.reply(fit(context, screen, budget), |screen| {
        show(&hosted, &screen, &format!("revision {revision}"), Some(&status))
    })
}

/// Images have to be decoded to be sure of them, which is done on another thread.
async fn screen_of(snapshot: Arc<Snapshot>, revision: u64, attributes: bool) -> Screen {
    let has_images = !snapshot.images.is_empty();
    let describe = move || Screen::of(&snapshot, revision, attributes);
    if has_images { blocking(describe).await } else { describe() }
}

/// Drops the last rows, and the last styles before them, that are over the budget.
fn fit(context: &Context, mut screen: Screen, budget: usize) -> Screen {
    let mut used: usize = 200;
    let mut fits = |length: usize| {
        used += length + 1;
        used <= budget || length == 0
    };
    let image_count = screen.images.len();
    // They come first, but leave most of the room to the text.
    screen.images.truncate(1 + budget / BUDGET_PER_IMAGE);
    screen.images.retain(|image| fits(context.cost(image, describe_image)));
    if let Some(lines) = &mut screen.lines {
        lines.truncate(lines.iter().take_while(|line| fits(line.len())).count());
    }
    if let Some(rows) = &mut screen.changed {
        rows.retain(|row| fits(context.cost(row, numbered)));
    }
    if let Some(runs) = &mut screen.attributes {
        runs.retain(|run| fits(context.cost(run, ToString::to_string)));
    }
    let cut_rows =
        screen.lines.as_ref().is_some_and(|lines| lines.len() < usize::from(screen.rows));
    screen.truncated = cut_rows
        || screen.images.len() < image_count
        || used > budget && (screen.changed.is_some() || screen.attributes.is_some());
    screen
}

fn describe_image(image: &ScreenImage) -> String {
    let ScreenImage { row, col, rows, cols, width, height, cropped, damaged, not_drawn } = *image;
    let what = match (damaged, cropped) {
        _ if not_drawn => "image past the screen's limit on pixels, drawn as a grey box,",
        (true, _) => "damaged image, drawn as a cross,",
        (false, true) => "part of an image",
        (false, false) => "image",
    };
    let last_row = row + rows - 1;
    let last_col = col + cols - 1;
    format!(
        "[{what} of {width}x{height} pixels in rows {row}-{last_row}, columns {col}-{last_col}]"
    )
}

fn numbered(row: &ChangedRow) -> String {
    format!("{}| {}", row.row, row.text)
}

fn show(hosted: &Hosted, screen: &Screen, when: &str, status: Option<&StatusReport>) -> String {
    let cursor = screen.cursor;
    let name = text::session(hosted);
    let mut heading = format!(
        "{name} {}x{}, {when}, cursor row {} col {}",
        screen.cols, screen.rows, cursor.row, cursor.col
    );
    if !cursor.visible {
        heading += " (hidden)";
    }
    if let Some(status) = status {
        heading += &format!(", {}", text::status(status));
    }
    let mut body = screen.lines.as_deref().unwrap_or_default().join("\n").trim_end().to_owned();
    match screen.changed.as_deref() {
        Some([]) => body += "(no row has changed)",
        Some(rows) => body += &rows.iter().map(numbered).collect::<Vec<_>>().join("\n"),
        None if body.is_empty() && !screen.images.is_empty() => body += "(no text)",
        None if body.is_empty() => body += "(the screen is blank)",
        None => {}
    }
    body += &text::suggestion(screen.suggestion.as_deref());
    if !screen.images.is_empty() {
        body.extend(screen.images.iter().map(|image| format!("\n{}", describe_image(image))));
        body += "\n[capture_screen shows images]";
    }
    if let Some(runs) = &screen.attributes {
        body += "\n[styles, as row:columns]";
        body.extend(runs.iter().map(|run| format!("\n{run}")));
    }
    if screen.truncated {
        body += "\n[the rest is cut: call read_screen with a larger max_bytes]";
    }
    Layout::new(&heading).asking(status.and_then(|status| status.kind)).body(&body)
}

pub(super) async fn read_metadata(context: &Context<'_>, arguments: ReadMetadata) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    hosted.session.probe().await;
    let oriel_session::Screen { revision, snapshot, .. } = hosted.session.screen(None).await;
    let summary = hosted.session.summary();
    let marks = (0..).zip(&snapshot.rows).flat_map(|(row, cells)| {
        cells.marks.iter().map(move |mark| ScreenMark { row, col: mark.col, kind: mark.kind })
    });
    let metadata = Metadata {
        title: summary.title.clone(),
        name: hosted.name.clone(),
        cwd: summary.shown_cwd(),
        links: snapshot.styled_runs().into_iter().filter(|run| run.link.is_some()).collect(),
        marks: marks.collect(),
        progress: summary.progress,
        modes: snapshot.modes,
        focused: context.host.viewers.is_focused(hosted.id),
        revision,
    };
    context.reply(metadata, |metadata| serde_json::to_string_pretty(&metadata).unwrap_or_default())
}
