//! What brings back a pane whose session has gone.

use std::path::PathBuf;

use oriel_protocol::Owner;
use oriel_screen::Size;
use serde::{Deserialize, Serialize};

use super::hosted::Hosted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LostPane {
    pub cwd: PathBuf,
    pub profile: Option<String>,
    #[serde(default)]
    pub size: Option<Size>,
}

impl LostPane {
    /// What would bring this session's pane back, if it is one that comes back. While the session
    /// runs, this asks the kernel.
    pub fn of(hosted: &Hosted) -> Option<Self> {
        if hosted.exposure.owner == Owner::Agent {
            return None;
        }
        let summary = hosted.session.summary();
        let cwd = hosted.session.pty().cwd().unwrap_or(summary.cwd);
        // JSON cannot hold a path that is not UTF-8; the pane then opens in the default one.
        let cwd = cwd.to_string_lossy().into_owned().into();
        Some(Self { cwd, profile: hosted.profile.clone(), size: Some(summary.size) })
    }
}
