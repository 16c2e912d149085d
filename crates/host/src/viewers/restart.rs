//! Starting a session in the pane of one that has gone, with what can be brought back of that.

use std::collections::HashMap;
use std::sync::Arc;

use oriel_config::RestoreAgents;
use oriel_protocol::{Error, Owner, SessionId};
use oriel_screen::Size;
use oriel_screen::text::printable;
use oriel_session::{ResumeCommand, Resuming};

use crate::blocking;
use crate::state::{self, Host, LostPane, Restored, Spawn, Viewer, Visibility, pane_text};

/// For a session whose size was not stored.
const USUAL_SIZE: Size = Size { cols: 80, rows: 24 };
const RESTORED: &str = "The text above is from before this shell started.";
const OFFERED: &str = "Press Enter to resume what ran here, or Ctrl+C not to.";

/// Starts the sessions that were in no window before a reboot. If `viewer` is a window, each that
/// offers to resume something gets a background tab, so that the offer is seen. Gives the old id
/// for each new one.
pub(crate) async fn restart_windowless(
    host: &Arc<Host>,
    viewer: &Viewer,
) -> HashMap<SessionId, SessionId> {
    let _reviving = host.reviving.lock().await;
    let stored = host.viewers.state().windows.windowless.clone();
    let mut replaced = HashMap::new();
    for old in stored {
        match restart(host, viewer, old, USUAL_SIZE).await {
            Ok(new) => {
                replaced.insert(new, old);
                if offers_to_resume(host, new) {
                    host.viewers.offer(new);
                }
            }
            Err(error) => tracing::warn!("cannot bring {old} back: {error}"),
        }
        host.viewers.forget_windowless(old);
    }
    replaced
}

fn offers_to_resume(host: &Host, session: SessionId) -> bool {
    host.session(session).is_some_and(|hosted| hosted.session.summary().resume.is_some())
}

/// Starts the session that takes the place of `old`. It has `size` unless an older one is known.
pub(super) async fn restart(
    host: &Arc<Host>,
    viewer: &Viewer,
    old: SessionId,
    size: Size,
) -> Result<SessionId, Error> {
    let pane = host.viewers.state().windows.lost.get(&old).cloned().unwrap_or_default();
    let settings = host.settings.current().settings;
    let needs_consent = pane.resume.as_ref().is_some_and(|command| command.needs_consent);
    let how = match settings.restore.agents {
        RestoreAgents::Auto if !needs_consent => Resuming::Run,
        _ => Resuming::Offer,
    };
    let is_wanted = settings.restore.agents != RestoreAgents::Off;
    let mut resume = pane.resume.clone();
    resume.take_if(|command| !is_wanted || !command.is_valid() || is_resumed(host, command));

    let mut text = String::new();
    if settings.restore.text {
        let home = host.home.clone();
        text = blocking(move || pane_text::load(&home, old)).await;
    }
    if !text.is_empty() {
        text += &note(RESTORED);
    }
    let mut cwd = resume.as_ref().and_then(|command| command.cwd.clone()).or(pane.cwd());
    let wanted = cwd.clone();
    // With the dot, this also takes the permission to enter it.
    if let Some(gone) = blocking(move || wanted.filter(|cwd| !cwd.join(".").is_dir())).await {
        cwd = None;
        text += &note(&format!("{} is gone, so this starts in another directory.", gone.display()));
        // There the command would do something else.
        if let Some(command) = resume.take() {
            text += &note(&format!("It ran {}, which is not resumed.", command.argv.join(" ")));
        }
    }
    let LostPane { mut profile, size: old_size, name, .. } = pane;
    // Without its profile, the pane is still worth a shell.
    if let Some(gone) =
        profile.take_if(|name| settings.profile(name).is_none_or(|profile| profile.panes.is_some()))
    {
        text += &note(&format!("The profile {gone} is gone, so this is a shell."));
    }
    if resume.is_some() && how == Resuming::Offer {
        text += &note(OFFERED);
    }
    let size = old_size.unwrap_or(size);
    let spawn = Spawn {
        owner: Owner::Person,
        visibility: Visibility::ByAccess,
        command: Vec::new(),
        profile,
        cwd,
        inherited_cwd: None,
        env: Vec::new(),
        size: Size::clamped(size.cols.into(), size.rows.into()),
        name: name.filter(|name| host.find(name).is_none_or(|other| !host.is_live(other.id()))),
        restored: Some(Restored { text, needs_shell: resume.is_some() }),
    };
    let hosted = state::spawn(host, &viewer.client, spawn).await?;
    if let Some(command) = resume {
        tokio::spawn(hosted.session.resume(command, how).await);
    }
    Ok(hosted.id)
}

/// Whether a running session has resumed the same thing, or offers to.
fn is_resumed(host: &Host, command: &ResumeCommand) -> bool {
    let running = host.sessions().into_iter().filter(|hosted| host.is_live(hosted.id));
    let mut commands = running.filter_map(|hosted| hosted.session.summary().resume);
    commands.any(|other| other.resumes_the_same_as(command))
}

/// A line from Oriel itself, in faint text.
fn note(words: &str) -> String {
    format!("\x1b[2m[Oriel: {}]\x1b[m\r\n", printable(words))
}
