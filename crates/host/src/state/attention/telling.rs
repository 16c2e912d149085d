//! Which news goes where, and in which words.

use std::sync::Arc;
use std::time::Duration;

use oriel_config::appearance::Notifications;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{Notice, NoticeKind, ToViewer};
use oriel_protocol::{Checkout, ErrorCode, Owner};
use oriel_screen::text::one_line;

use super::news::{News, Sight, Unfinished, is_question};
use super::{desktop, hook};
use crate::state::any_session::AnySession;
use crate::state::host::Host;
use crate::state::viewer::Viewer;
use crate::state::{listing, unseen};

/// What a session does within this time is one piece of news, and a question that is answered
/// within it is none.
const GATHERING: Duration = Duration::from_millis(100);

/// Tells the news as it comes. Never returns.
pub(crate) async fn keep_telling(host: Arc<Host>) {
    tokio::spawn(hook::keep_running(host.clone()));
    loop {
        host.attention.has_news.notified().await;
        tokio::time::sleep(GATHERING).await;
        listing::read_checkouts(&host).await;
        let settings = host.settings.current().settings;
        for (id, news) in host.attention.take() {
            let Some(session) = host.any_session(id) else { continue };
            let entry = listing::entry(&host, &session);
            let is_for_hook =
                |news: &News| is_for_hook(news, entry.status.failed, &settings.notifications);
            if !settings.hooks.on_attention.is_empty() && news.iter().any(is_for_hook) {
                host.attention.hook.push(&entry);
                host.attention.changed.notify_one();
            }
            notify(&host, &session, news, &settings.notifications);
        }
    }
}

/// Goes on with what the last host has left, once its sessions have been taken over.
pub(crate) fn go_on_with(host: &Arc<Host>, unfinished: Unfinished) {
    host.attention.hook.extend(unfinished.for_hook);
    host.attention.changed.notify_one();
    let still_holds = |notice: &Notice| {
        let session = host.any_session(notice.session);
        session.is_some_and(|session| !is_question(notice.kind) || session.may_await_input())
    };
    for notice in unfinished.shown.into_iter().filter(still_holds) {
        show_on_desktop(host, notice, None);
    }
    for news in unfinished.waiting.into_iter().filter(|news| still_holds(&news.notice)) {
        host.attention.keep(news);
    }
}

fn is_for_hook(news: &News, has_failed: bool, settings: &Notifications) -> bool {
    news.sight == Sight::Unseen
        && match news.notice.kind {
            NoticeKind::Program => false,
            NoticeKind::Command(seconds) => has_failed || unseen::is_long(seconds, settings),
            _ => true,
        }
}

fn is_wanted(kind: NoticeKind, session: &AnySession, settings: &Notifications) -> bool {
    match kind {
        NoticeKind::Program => settings.programs,
        NoticeKind::Blocked | NoticeKind::Finished => settings.agents,
        // An agent answers the questions of the jobs that it has started.
        NoticeKind::Question => settings.agents && session.exposure().owner == Owner::Person,
        NoticeKind::Command(seconds) | NoticeKind::Exited(seconds) => {
            settings.asks_for_command(seconds)
        }
    }
}

/// Sends one notification for all of a session's news, if any of it deserves one.
fn notify(host: &Arc<Host>, session: &AnySession, mut news: Vec<News>, settings: &Notifications) {
    let id = session.id();
    let viewers = host.viewers.state().viewers.clone();
    let showing = viewers.iter().rfind(|viewer| viewer.role == Role::Attach && viewer.shows(id));
    // The terminal around an `attach` knows whether the person is looking at it.
    let is_passed_on = |news: &News| news.notice.kind == NoticeKind::Program && showing.is_some();
    news.retain(|news| news.sight != Sight::Focused || is_passed_on(news));
    news.retain(|news| is_wanted(news.notice.kind, session, settings));
    let urgency =
        |news: &News| (is_question(news.notice.kind), news.notice.kind != NoticeKind::Program);
    let Some(news) = news.into_iter().max_by_key(urgency) else { return };
    if !host.attention.admit(id, news.notice.kind) {
        return;
    }
    let last_attach = viewers.last().filter(|viewer| viewer.role == Role::Attach).cloned();
    let over_ssh = last_attach.as_ref().filter(|viewer| is_over_ssh(viewer));
    let attach = showing.filter(|_| is_passed_on(&news)).or(over_ssh);
    let notice = with_names(host, session, news.notice);
    if let Some(attach) = attach {
        return attach.send(ToViewer::Notice(notice));
    }
    if let Some(window) = host.viewers.window_for(id) {
        window.send(ToViewer::Notice(notice.clone()));
    }
    show_on_desktop(host, notice, last_attach);
}

/// If the desktop cannot show it, it goes to `last_attach`.
fn show_on_desktop(host: &Arc<Host>, notice: Notice, last_attach: Option<Arc<Viewer>>) {
    let outdated = host.attention.show(notice.clone());
    let host = host.clone();
    tokio::spawn(async move {
        let shown = desktop::show(&host, &notice, outdated).await;
        host.attention.changed.notify_one();
        let Err(why) = shown else { return };
        match last_attach {
            Some(attach) => attach.send(ToViewer::Notice(notice)),
            None => host
                .viewers
                .warn(ErrorCode::SpawnFailed.with(format!("Cannot show a notification: {why}"))),
        }
    });
}

/// Then the person is not at this machine's desktop.
fn is_over_ssh(viewer: &Viewer) -> bool {
    viewer.client.environment.get("SSH_CONNECTION").is_some()
}

/// Adds which session and which repository the news is from.
fn with_names(host: &Host, session: &AnySession, notice: Notice) -> Notice {
    let id = session.id().to_string();
    let state = listing::state(host, session);
    let placement = host.viewers.state().windows.placements().remove(&session.id());
    let name = state.name.or(placement.and_then(|placement| placement.tab_name));
    let mut source = match (name, session.id().machine) {
        (Some(name), Some(machine)) => format!("{} on {machine}", one_line(&name, 80)),
        (Some(name), None) => one_line(&name, 80),
        (None, _) => id.clone(),
    };
    let mut details = vec![id];
    if let Some(checkout) = &state.checkout {
        source += &format!(" in {}", repository_label(host, session, checkout));
        details.extend(checkout.head_name().map(str::to_owned));
    }
    let cwd = state.inner_cwd.unwrap_or(state.cwd);
    details.push(if state.title.is_empty() { cwd } else { state.title });
    let details = one_line(&details.join(" · "), 300);
    let Notice { title, body, .. } = &notice;
    Notice {
        title: if title.is_empty() { source } else { format!("{source}: {title}") },
        body: if body.is_empty() { details } else { format!("{body}\n{details}") },
        ..notice
    }
}

/// The repository's name, or its path if another session of that machine works in a namesake.
fn repository_label<'a>(host: &Host, session: &AnySession, own: &'a Checkout) -> &'a str {
    let mut others = host.all_sessions();
    others.retain(|other| other.id().machine == session.id().machine && host.is_live(other.id()));
    let mut checkouts = others.iter().filter_map(|other| listing::state(host, other).checkout);
    if checkouts.any(|other| other.is_namesake_of(own)) {
        return &own.repository;
    }
    own.repository_name()
}
