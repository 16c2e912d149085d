//! Other machines, as the person names them and hears of them.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 32;

/// The name of the SSH profile by which a machine is connected. It is part of its sessions' ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct MachineName(ArrayString<MAX_NAME_BYTES>);

impl MachineName {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The machine that `text` begins with, as `box:s3` and `box:build` do, and the rest of it.
    pub fn split_off(text: &str) -> (Option<Self>, &str) {
        let parts = text.split_once(':').and_then(|(name, rest)| Some((name.parse().ok()?, rest)));
        parts.map_or((None, text), |(name, rest)| (Some(name), rest))
    }
}

impl fmt::Display for MachineName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for MachineName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = text.starts_with(char::is_alphanumeric)
            && text.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c));
        ArrayString::from(text).ok().filter(|_| is_plain).map(Self).ok_or_else(|| {
            format!(
                "a machine's profile needs a name of at most {MAX_NAME_BYTES} letters, digits, \
                 `-`, `_`, `.` and `@`"
            )
        })
    }
}

impl From<MachineName> for String {
    fn from(name: MachineName) -> Self {
        name.to_string()
    }
}

impl TryFrom<String> for MachineName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// What the host says of a machine that the person has connected.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MachineStatus {
    /// Its profile.
    pub name: MachineName,
    /// The release of the Oriel there, while the link is up.
    pub version: Option<String>,
    /// Why the link is down, if it is.
    pub down: Option<String>,
    /// Its sessions that have not exited, as last heard.
    pub sessions: usize,
}

#[cfg(test)]
mod tests {
    use crate::SessionId;

    #[test]
    fn an_id_reads_back_as_it_is_written_and_nothing_else_is_one() {
        for id in ["s3", "box:s3", "me@gpu-1.lab:s10"] {
            assert_eq!(id.parse::<SessionId>().unwrap().to_string(), id);
        }
        for text in [":s3", "box:", "box:s03", "a:b:s3", "../x:s3", "-o:s3", "a b:s3"] {
            assert!(text.parse::<SessionId>().is_err(), "{text}");
        }
    }
}
