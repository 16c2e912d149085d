//! Carrying out a viewer's requests.

use std::sync::Arc;

use oriel_protocol::layout::{Edit, Layout, Place};
use oriel_protocol::viewer::{Launch, Restore, ToHost, ToViewer};
use oriel_protocol::{Error, Owner, SessionId, Status};
use oriel_screen::{Input, Size};

use super::select;
use super::viewer::{Pane, Viewer};
use crate::host::{Host, Hosted};
use crate::launch::Spawn;
use crate::session::{Typist, is_typing};

/// The most panes that one viewer shows at once.
const MAX_PANES: usize = 1024;

pub(super) async fn handle(
    host: &Arc<Host>,
    viewer: &Viewer,
    request: ToHost,
) -> Result<(), Error> {
    let desk = &host.desk;
    match request {
        ToHost::Open { launch, restore } => open(host, viewer, launch, restore)?,
        ToHost::Spawn { launch, place } => {
            let session = spawn(host, viewer, launch)?;
            place.into_iter().for_each(|place| {
                desk.arrange(|windows| windows.edit(viewer.id, Edit::Show { session, place }))
            });
            viewer.send(ToViewer::Spawned(session));
        }
        ToHost::Edit(Edit::Show { session, .. }) if host.session(session).is_none() => {}
        ToHost::Edit(edit) => desk.arrange(|windows| windows.edit(viewer.id, edit)),
        ToHost::View { panes, cell_pixels } => view(host, viewer, panes, cell_pixels).await,
        ToHost::Theme(palette) => {
            viewer.state().look.palette = Some(palette);
            let sessions =
                desk.state().windows.of(viewer.id).map(|window| window.layout.sessions());
            for hosted in sessions.into_iter().flatten().filter_map(|id| host.session(id)) {
                hosted.session.lock().await.configure(|options| options.palette = palette);
            }
        }
        ToHost::Sync | ToHost::Confirm => viewer.send(ToViewer::Synced),
        ToHost::Ready => {
            viewer.state().drawing = false;
            viewer.wake.notify_one();
        }
        ToHost::Input { session, input } => {
            if let Input::Focus(focused) = input {
                let focus = &mut viewer.state().focus;
                *focus =
                    if focused { Some(session) } else { focus.filter(|other| *other != session) };
            }
            if let Some(hosted) =
                turn_to(host, viewer, session, is_typing(&input), input != Input::Focus(false))
                    .await
            {
                still_running(hosted.session.send(Typist::Person, &[input], |_| Ok(())).await)?;
            }
        }
        ToHost::Raw { session, bytes } => {
            if let Some(hosted) = turn_to(host, viewer, session, true, true).await {
                still_running(hosted.session.send_raw(&bytes).await)?;
            }
        }
        ToHost::Scroll { session, scroll } => select::scroll(host, viewer, session, scroll).await,
        ToHost::Text { session, selection, token } => {
            viewer.send(ToViewer::Text {
                token,
                text: select::text(host, session, selection).await.unwrap_or_default(),
            });
        }
        ToHost::Find { session, pattern, from, backwards } => {
            viewer.send(ToViewer::Found {
                session,
                found: select::find(host, viewer, session, &pattern, from, backwards).await,
            });
        }
        ToHost::ClearHistory(session) => {
            if let Some(hosted) = host.session(session) {
                hosted.session.lock().await.clear_history();
            }
        }
        ToHost::Close { session, force } => {
            let Some(hosted) = host.session(session) else { return Ok(()) };
            match job(&hosted).await.filter(|_| !force) {
                Some(job) => viewer.send(ToViewer::ConfirmClose { session, job }),
                None => drop(host.close(hosted)),
            }
        }
        ToHost::CloseWindow => {
            let sessions =
                desk.state().windows.of(viewer.id).map(|window| window.layout.sessions());
            for hosted in sessions.into_iter().flatten().filter_map(|id| host.session(id)) {
                if hosted.exposure.owner == Owner::Person && job(&hosted).await.is_none() {
                    drop(host.close(hosted));
                }
            }
        }
        ToHost::Share { session, shared: on } => {
            if let Some(hosted) = host.session(session) {
                hosted.exposure.share(on, hosted.session.now());
                desk.session_changed(session);
                host.changes.send_replace(());
            }
        }
        ToHost::SetAccess(change) => drop(host.set_access(change)?),
        ToHost::Answer { id: number, answer } => {
            if let Some(waiting) = viewer.state().calls.remove(&number) {
                let _ = waiting.send(answer);
            }
        }
    }
    Ok(())
}

/// Keys that were on their way when the program ended are no error.
fn still_running(sent: Result<(), Error>) -> Result<(), Error> {
    sent.or_else(|error| {
        if error.code == oriel_protocol::ErrorCode::SessionExited { Ok(()) } else { Err(error) }
    })
}

/// The session that the person gives input to. Typing scrolls it down and makes it this viewer's size.
async fn turn_to(
    host: &Host,
    viewer: &Viewer,
    session: SessionId,
    typed: bool,
    present: bool,
) -> Option<Arc<Hosted>> {
    let hosted = host.session(session)?;
    if typed {
        viewer.scroll_to(session, None);
    }
    if present && host.desk.used(viewer, typed.then_some(session)) {
        fit(host, session).await;
    }
    Some(hosted)
}

fn spawn(host: &Arc<Host>, viewer: &Viewer, launch: Launch) -> Result<SessionId, Error> {
    host.refresh();
    host.desk.used(viewer, None);
    let beside = launch.beside.and_then(|id| host.session(id));
    let spawn = Spawn {
        owner: Owner::Person,
        command: launch.command,
        profile: launch.profile,
        cwd: launch.cwd.map(Into::into),
        inherited_cwd: beside.and_then(|hosted| {
            Some(hosted.session.summary().cwd)
                .filter(|cwd| cwd.is_dir())
                .or_else(|| hosted.session.pty().cwd())
        }),
        env: Vec::new(),
        size: Size::clamped(launch.size.cols.into(), launch.size.rows.into()),
        name: None,
    };
    host.spawn(&viewer.client, spawn).map(|hosted| hosted.id)
}

fn open(host: &Arc<Host>, viewer: &Viewer, launch: Launch, restore: Restore) -> Result<(), Error> {
    let desk = &host.desk;
    let kept = desk.state().windows.restorable(restore).cloned();
    let mut for_command = kept.as_ref().is_some_and(|window| window.for_command);
    let (id, mut layout) =
        kept.map_or((None, Layout::default()), |window| (Some(window.id), window.layout));
    for old in layout.sessions().into_iter().filter(|id| host.session(*id).is_none()) {
        let lost = desk.state().windows.lost.remove(&old);
        let (cwd, profile) = lost
            .map_or((None, None), |lost| (Some(lost.cwd).filter(|cwd| cwd.is_dir()), lost.profile));
        let again = Launch {
            command: Vec::new(),
            profile,
            cwd: cwd.map(Into::into),
            beside: None,
            size: launch.size,
        };
        match spawn(host, viewer, again) {
            Ok(new) => layout.replace(old, new),
            Err(error) => {
                layout.apply(Edit::Hide(old));
                viewer.send(ToViewer::Failed(error));
            }
        }
    }
    if layout.tabs.is_empty() {
        for_command = !launch.command.is_empty();
        layout.apply(Edit::Show { session: spawn(host, viewer, launch)?, place: Place::Tab });
    }
    let (window, kept) = desk.arrange(|windows| {
        (windows.open(viewer.id, id, layout, for_command), windows.kept().count())
    });
    viewer
        .send(ToViewer::Opened { window, others: if restore == Restore::Any { kept } else { 0 } });
    Ok(())
}

async fn view(
    host: &Host,
    viewer: &Viewer,
    panes: Vec<(SessionId, Size)>,
    cell_pixels: (u16, u16),
) {
    let mut concerned = viewer.shown();
    {
        let state = &mut *viewer.state();
        let old = std::mem::take(&mut state.panes);
        state.showings += 1;
        for (id, size) in panes.into_iter().take(MAX_PANES) {
            let showing = old.get(&id).map_or(state.showings, |pane| pane.showing);
            state.panes.insert(
                id,
                Pane { size: Size::clamped(size.cols.into(), size.rows.into()), showing },
            );
            concerned.push(id);
        }
        state.look.cell_pixels =
            Some(cell_pixels).filter(|&(width, height)| width > 0 && height > 0);
    }
    for session in concerned {
        fit(host, session).await;
    }
    viewer.wake.notify_one();
}

/// Gives a session the size and the look of the viewer that decides them.
pub(super) async fn fit(host: &Host, session: SessionId) {
    let Some(hosted) = host.session(session) else { return };
    let mut state = hosted.session.lock().await;
    if let Some((size, look)) = host.desk.fit_of(session) {
        state.configure(|options| look.apply(options));
        state.resize(size);
    }
}

/// What would be lost by ending a session: the name of its job, if it has one.
async fn job(hosted: &Hosted) -> Option<String> {
    let mut state = hosted.session.lock().await;
    state.probe();
    let (status, reports) = (state.status(), state.judge.report().is_some());
    // A shell that is still starting has marked nothing yet, and has nothing to lose.
    let starting = state.commands.latest().is_none() && state.typing.last.is_none();
    drop(state);
    match status.status {
        Status::Exited => None,
        _ if hosted.shell.is_some() && starting => None,
        Status::Idle if hosted.shell.is_some() && !reports => {
            hosted.session.pty().has_jobs().then(|| "a background job".into())
        }
        _ => Some(status.foreground.unwrap_or_else(|| "a job".into())),
    }
}
