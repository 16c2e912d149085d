//! `layout.json`: the layouts and directories that outlast a killed host.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Home, Owner};
use serde::{Deserialize, Serialize};

use super::windows::{LostPane, Windows};
use crate::host::Host;

const VERSION: u32 = 1;
/// The least time between two saves.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    windows: Windows,
}

fn path(home: &Home) -> PathBuf {
    home.state().join("layout.json")
}

/// What the last host left. A file that cannot be read is set aside, not overwritten.
pub(super) fn load(home: &Home) -> Windows {
    let Ok(bytes) = fs::read(path(home)) else { return Windows::default() };
    match serde_json::from_slice::<Stored>(&bytes) {
        Ok(Stored { version: VERSION, windows }) => windows,
        _ => {
            let aside = path(home).with_extension("unread.json");
            eprintln!("cannot read the stored layout, which is now {aside:?}");
            let _ = fs::rename(path(home), aside);
            Windows::default()
        }
    }
}

/// The layouts as they would be restored: the person's panes, each with its directory.
fn restorable(host: &Host) -> Windows {
    let mut windows = host.desk.state().windows.clone();
    windows.windows.retain(|window| !window.for_command);
    windows.windows.iter_mut().for_each(|window| window.viewer = None);
    let sessions: Vec<_> =
        windows.windows.iter().flat_map(|window| window.layout.sessions()).collect();
    for hosted in sessions.into_iter().filter_map(|id| host.session(id)) {
        if hosted.exposure.owner == Owner::Agent {
            windows.remove(hosted.id);
        } else {
            let cwd = hosted.session.pty().cwd().unwrap_or_else(|| hosted.session.summary().cwd);
            // JSON cannot hold a path that is not UTF-8; the pane then opens in the default one.
            let cwd = cwd.to_string_lossy().into_owned().into();
            windows.lost.insert(hosted.id, LostPane { cwd, profile: hosted.profile.clone() });
        }
    }
    windows
}

fn write(home: &Home, windows: Windows) {
    let written = if windows.windows.is_empty() {
        fs::remove_file(path(home))
            .or_else(|error| if path(home).exists() { Err(error) } else { Ok(()) })
    } else {
        crate::files::replace(&path(home), |file| {
            file.write_all(&serde_json::to_vec(&Stored { version: VERSION, windows })?)
        })
    };
    if let Err(error) = written {
        let _ = writeln!(std::io::stderr(), "cannot store the layout: {error}");
    }
}

/// Stores the layouts whenever they change. Never returns.
pub(crate) async fn keep_layouts(host: Arc<Host>) {
    let mut stored = restorable(&host);
    loop {
        host.desk.unsaved.notified().await;
        let windows = restorable(&host);
        if windows != stored {
            stored = windows.clone();
            write(&host.home, windows);
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// Stores the layouts now.
pub(crate) fn save_layouts(host: &Host) {
    write(&host.home, restorable(host));
}

/// The person has stopped the host, so the next window starts afresh.
pub(crate) fn forget_layouts(host: &Host) {
    host.desk.state().windows = Windows::default();
    save_layouts(host);
}

#[cfg(test)]
mod tests {
    use oriel_protocol::SessionId;

    use super::*;

    #[test]
    fn a_version_1_file_opens_and_a_damaged_one_is_set_aside() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::at(root.path());
        home.prepare().unwrap();
        let stored = r#"{"version":1,"windows":[{"id":7,"layout":{"tabs":[{"root":{"split":{"axis":"vertical",
            "ratio":0.25,"children":[{"pane":"s1"},{"pane":"s2"}]}},"focus":"s2","zoomed":false,"title":"work"}],
            "active":0}}],"panes":{"s1":{"cwd":"/tmp","profile":null},"s2":{"cwd":"/","profile":"build"}}}"#;
        fs::write(path(&home), stored).unwrap();
        let windows = load(&home);
        assert_eq!(windows.windows[0].layout.sessions(), [SessionId(1), SessionId(2)]);
        assert_eq!(windows.lost[&SessionId(2)].profile.as_deref(), Some("build"));

        fs::write(path(&home), &stored[..40]).unwrap();
        assert_eq!(load(&home), Windows::default());
        assert_eq!(
            fs::read_to_string(home.state().join("layout.unread.json")).unwrap(),
            stored[..40]
        );
    }
}
