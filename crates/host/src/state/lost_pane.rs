//! What brings back a pane whose session has gone.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use oriel_protocol::Owner;
use oriel_screen::Size;
use oriel_session::ResumeCommand;
use serde::{Deserialize, Serialize};

use super::hosted::Hosted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LostPane {
    cwd: PathBuf,
    /// That directory, if its name is not UTF-8, which a string of JSON cannot hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact_cwd: Option<OsString>,
    pub profile: Option<String>,
    pub size: Option<Size>,
    pub name: Option<String>,
    pub resume: Option<Arc<ResumeCommand>>,
}

impl LostPane {
    /// The directory that it was in, if that is known.
    pub fn cwd(&self) -> Option<PathBuf> {
        let cwd = self.exact_cwd.as_ref().map_or(self.cwd.as_os_str(), |exact| exact);
        (!cwd.is_empty()).then(|| cwd.into())
    }

    /// What would bring this session's pane back, if it is the person's or can be resumed. While the
    /// session runs, this asks the kernel.
    pub fn of(hosted: &Hosted) -> Option<Self> {
        if hosted.exposure.is_private() {
            return None;
        }
        let summary = hosted.session.summary();
        let mut resume = summary.resume;
        if hosted.exposure.owner == Owner::Agent {
            // The agent's access may have been withdrawn by the time that it would run.
            Arc::make_mut(resume.as_mut()?).needs_consent = true;
        }
        let cwd = hosted.session.pty().cwd().unwrap_or(summary.cwd);
        Some(Self {
            cwd: cwd.to_string_lossy().into_owned().into(),
            exact_cwd: cwd.to_str().is_none().then(|| cwd.into()),
            profile: hosted.profile.clone(),
            size: Some(summary.size),
            name: hosted.name.clone(),
            resume,
        })
    }
}
