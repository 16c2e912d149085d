//! Refusals and failures, as agents and people read them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a request was refused. It displays in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/tools.md describes each code")]
pub enum ErrorCode {
    ObserveDisabled,
    ActDisabled,
    ExportDisabled,
    ProfileNotAllowed,
    SessionNotFound,
    SessionExited,
    SessionBusy,
    StaleRevision,
    OwnSession,
    SpawnFailed,
    CaptureUnavailable,
    ResizeUnavailable,
    Unsupported,
    InvalidRequest,
    LimitExceeded,
    VersionMismatch,
    HostUnavailable,
    MachineUnavailable,
}

impl ErrorCode {
    /// An error with this code. The message should say what to do.
    pub fn with(self, message: impl fmt::Display) -> Error {
        Error { code: self, message: message.to_string() }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A refusal. It displays as `code: message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    /// What kind of refusal it is.
    pub code: ErrorCode,
    /// What happened and what to do.
    pub message: String,
}

impl Error {
    /// The answer to every call while `observe` is off, which may be for a `mistake` in the settings.
    pub fn observe_disabled(mistake: Option<&oriel_config::Error>) -> Self {
        ErrorCode::ObserveDisabled.with(match mistake {
            Some(mistake) => format!(
                "agent access to Oriel is off until the person corrects its settings: {mistake}"
            ),
            None => "agent access to Oriel is off. Ask the person to run \
                     `oriel access observe=shared act=shared` in their own terminal."
                .into(),
        })
    }
}
