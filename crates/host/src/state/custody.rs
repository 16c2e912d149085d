//! Keeping every session with a keeper, and telling the person where that has failed.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use oriel_protocol::control::KILLED_KEEPER;
use oriel_protocol::{ErrorCode, SessionId};
use oriel_session::Loss;

use super::host::Host;
use super::hosted::Hosted;
use crate::blocking;

/// A shutdown ends the keeper too. By then it has reached the host, which should start nothing new.
const SHUTDOWN_TIME: Duration = Duration::from_secs(1);
/// How many ids a sentence names.
const MAX_NAMED: usize = 10;

/// Gives the sessions of a keeper that is killed to another. Never returns.
pub(crate) async fn keep_held(host: Arc<Host>) {
    loop {
        host.keepers.one_ends().await;
        tokio::time::sleep(SHUTDOWN_TIME).await;
        rescue(&host).await;
    }
}

/// Finds a keeper for each session that has lost its own.
pub(super) async fn rescue(host: &Arc<Host>) {
    let host = host.clone();
    blocking(move || {
        for hosted in host.sessions() {
            let Some(claim) = hosted.claim.as_ref().filter(|claim| !claim.is_held()) else {
                continue;
            };
            let keeper = host.keepers.for_session(None);
            let moved = keeper.map(|keeper| claim.move_to(&keeper, hosted.session.pty()));
            if !matches!(moved, Some(Ok(()))) {
                tracing::warn!("no keeper takes {}, whose own was killed: {moved:?}", hosted.id);
                return host.viewers.warn(ErrorCode::HostUnavailable.with(
                    "The sessions' keeper was killed, so a crash of Oriel's host would end them.",
                ));
            }
        }
    })
    .await;
}

/// Whether the session would outlive this host.
pub(super) fn is_held(hosted: &Hosted) -> bool {
    hosted.claim.as_ref().is_some_and(|claim| claim.is_held())
}

/// Some ids, for a sentence.
pub(super) fn named(ids: &[SessionId]) -> String {
    let more = if ids.len() > MAX_NAMED { " and more" } else { "" };
    format!("{}{more}", ids.iter().take(MAX_NAMED).join(", "))
}

/// What has been lost, and what a crash or a reboot would lose.
pub(crate) async fn warnings(host: &Host) -> Vec<String> {
    let mut troubles = Vec::new();
    for hosted in host.sessions() {
        if hosted.session.summary().ended().is_none() {
            let found = [trouble_with_keeper(&hosted), trouble_with_backup(&hosted).await];
            troubles.extend(found.into_iter().flatten().map(|trouble| (trouble, hosted.id)));
        }
    }
    let by_trouble = troubles.into_iter().into_group_map();
    let sentences = by_trouble.iter().map(|(trouble, ids)| format!("{}: {trouble}", named(ids)));
    let earlier = host.keepers.met_killed_at_start().then(|| KILLED_KEEPER.to_owned());
    let failures = [&host.layout_failure, &host.text_failure, &host.machines_failure];
    let unsaved = failures.into_iter().filter_map(|failure| failure.warning());
    earlier.into_iter().chain(unsaved).chain(sentences.sorted()).collect()
}

fn trouble_with_keeper(hosted: &Hosted) -> Option<String> {
    let trouble = match &hosted.claim {
        // Windows has no keeper, which is not news.
        None if cfg!(windows) => return None,
        None => "no keeper could be started, so a crash of the host would end the session",
        Some(claim) if claim.has_parent() => return None,
        Some(claim) if claim.is_held() => {
            "the keeper was killed and another has taken over, so the session's own exit code will \
             be unknown"
        }
        Some(_) => "the keeper was killed, so a crash of the host would end the session",
    };
    Some(trouble.into())
}

async fn trouble_with_backup(hosted: &Hosted) -> Option<String> {
    if hosted.claim.is_some() && !hosted.session.is_backed_up().await {
        return Some("there is no backup, so a crash of the host would blank the screen".into());
    }
    Some(match hosted.session.loss()? {
        Loss::Screen(why) => format!("the screen and history were lost with the last host: {why}"),
        Loss::Input => "input that waited for the program was lost with the last host".into(),
    })
}
