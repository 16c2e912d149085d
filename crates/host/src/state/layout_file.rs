//! `layout.json`: the layouts and directories that outlast a reboot.
//!
//! Fields that came after the first release are optional, so that its files still open.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use oriel_files::Readers;
use oriel_protocol::Home;
use serde::{Deserialize, Serialize};

use super::windows::Windows;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    windows: Windows,
}

fn path(home: &Home) -> PathBuf {
    home.state().join("layout.json")
}

pub(super) fn exists(home: &Home) -> bool {
    path(home).exists()
}

/// What the last host left. A file that cannot be read is set aside, not overwritten.
pub(super) fn load(home: &Home) -> Windows {
    let Ok(bytes) = fs::read(path(home)) else { return Windows::default() };
    match serde_json::from_slice::<Stored>(&bytes) {
        Ok(Stored { version: VERSION, mut windows }) => {
            windows.repair();
            windows
        }
        _ => {
            let aside = path(home).with_extension("unread.json");
            tracing::warn!("cannot read the stored layout, which is now {aside:?}");
            let _ = fs::rename(path(home), aside);
            Windows::default()
        }
    }
}

/// Stores the layouts. Without any, there is no file.
pub(super) fn write(home: &Home, windows: Windows) -> io::Result<()> {
    if windows.windows.is_empty() && windows.windowless.is_empty() && windows.parted.is_empty() {
        return match fs::remove_file(path(home)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        };
    }
    let json = serde_json::to_vec(&Stored { version: VERSION, windows })?;
    oriel_files::replace(&path(home), Readers::Owner, |file| {
        file.write_all(&json)?;
        file.sync_all()
    })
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
        assert_eq!(
            windows.windows[0].layout.sessions(),
            [SessionId::local(1), SessionId::local(2)]
        );
        assert_eq!(windows.lost[&SessionId::local(2)].profile.as_deref(), Some("build"));

        // It holds agents' flags, so it is private, even if the file that it replaces was not.
        write(&home, windows).unwrap();
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(fs::metadata(path(&home)).unwrap().permissions().mode() & 0o777, 0o600);
        }

        fs::write(path(&home), &stored[..40]).unwrap();
        assert_eq!(load(&home), Windows::default());
        assert_eq!(
            fs::read_to_string(home.state().join("layout.unread.json")).unwrap(),
            stored[..40]
        );
    }
}
