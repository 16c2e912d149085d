//! What comes out of the model.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::{ClipboardKind, NoticeKind};
use oriel_protocol::{Status, StatusReport};
use oriel_screen::{Progress, Size};
use serde::{Deserialize, Serialize};

use crate::resume::ResumeCommand;

/// What a session tells its owner.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Something that `wait_for_events` tells agents of.
    ForAgents(EventKind),
    /// Something that the person may want to hear of.
    Notice {
        /// What happened.
        kind: NoticeKind,
        /// A heading, in plain text.
        title: String,
        /// The detail, in plain text.
        body: String,
    },
    /// The [`Summary`] has changed, by more than a turn of the title's spinner.
    SummaryChanged,
    /// The session's directory has changed.
    DirectoryChanged,
    /// The summary's `resume` has changed.
    ResumeChanged,
    /// The program set a clipboard.
    SetClipboard {
        /// Which one.
        kind: ClipboardKind,
        /// Its new content.
        text: String,
    },
    /// The program asks for a clipboard's content.
    ReadClipboard(ClipboardKind),
}

/// What lists show of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The status.
    pub status: StatusReport,
    /// Whether that is the program's own report.
    pub reported: bool,
    /// When the status or its kind last changed.
    #[serde(default)]
    pub since: Duration,
    /// Whether it may have been earlier, because no host ran then.
    #[serde(default)]
    pub maybe_earlier: bool,
    /// For the person: the question that a job asks, its notification, or the command that failed.
    #[serde(default)]
    pub caption: Option<String>,
    /// Whether the terminal leads to another machine or a container, as far as can be told.
    #[serde(default)]
    pub is_elsewhere: bool,
    /// The program's title.
    pub title: String,
    /// The current directory.
    #[serde(with = "super::exact_path")]
    pub cwd: PathBuf,
    /// The directory that an inner shell is in, by its own word. It may be on another machine.
    /// It is empty where the terminal leads to a directory that nothing has named.
    pub inner_cwd: Option<String>,
    /// The size.
    pub size: Size,
    /// The progress that the program reports.
    pub progress: Option<Progress>,
    /// The command that would bring the program back after a reboot.
    pub resume: Option<Arc<ResumeCommand>>,
}

impl Summary {
    /// The directory that a command would run in, for display.
    pub fn shown_cwd(&self) -> String {
        self.inner_cwd.clone().unwrap_or_else(|| self.cwd.display().to_string())
    }

    /// The directory that a command would run in, if that is on this machine.
    pub fn local_cwd(&self) -> Option<&Path> {
        let cwd = self.inner_cwd.as_ref().map_or(self.cwd.as_path(), Path::new);
        (!self.is_elsewhere && cwd.is_absolute()).then_some(cwd)
    }

    /// How the process ended, if it has.
    pub fn ended(&self) -> Option<Ended> {
        let StatusReport { status, exit_code, signal, .. } = self.status;
        (status == Status::Exited).then_some(Ended { exit_code, signal })
    }
}
