//! Starting a session in the pane of one that has gone, with what can be brought back of that.

use std::sync::Arc;

use oriel_config::RestoreAgents;
use oriel_protocol::{Error, Owner, SessionId};
use oriel_screen::Size;
use oriel_session::{ResumeCommand, Resuming};

use crate::blocking;
use crate::state::{self, Host, LostPane, Restored, Spawn, Viewer, pane_text};

const RESTORED: &str = "The text above is from before this shell started.";
const OFFERED: &str = "Press Enter to resume what ran here, or Ctrl+C not to.";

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
    let resume = pane.resume.clone().filter(|command| is_wanted && !is_resumed(host, command));
    let LostPane { cwd, profile, size: old_size, name, .. } = pane;

    let cwd = resume.as_ref().and_then(|command| command.cwd.clone()).unwrap_or(cwd);
    let cwd = blocking(move || cwd.is_dir().then_some(cwd)).await;
    // In another directory the command would do something else.
    let resume = resume.filter(|command| cwd.is_some() && command.is_valid());

    let mut text = String::new();
    if settings.restore.text {
        let home = host.home.clone();
        text = blocking(move || pane_text::load(&home, old)).await;
    }
    if !text.is_empty() {
        text += &note(RESTORED);
    }
    if resume.is_some() && how == Resuming::Offer {
        text += &note(OFFERED);
    }
    let size = old_size.unwrap_or(size);
    let spawn = Spawn {
        owner: Owner::Person,
        command: Vec::new(),
        // Without its profile, the pane is still worth a shell.
        profile: profile.filter(|name| settings.profiles.contains_key(name)),
        cwd,
        inherited_cwd: None,
        env: Vec::new(),
        size: Size::clamped(size.cols.into(), size.rows.into()),
        name: name.filter(|name| host.find(name).is_none_or(|other| !host.is_live(other.id))),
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
    format!("\x1b[2m[Oriel: {words}]\x1b[m\r\n")
}
