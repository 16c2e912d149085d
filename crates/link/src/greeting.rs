//! The line with which each side of a link opens: `ORIELLINK OLDEST NEWEST RELEASE`.
//!
//! Its form never changes, so any two releases can tell whether they share a version of the
//! protocol, and which of them to upgrade if they do not.

use std::io;
use std::ops::RangeInclusive;

use oriel_protocol::{MachineName, Release};
use oriel_screen::text::one_line;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The versions of the protocol that this release speaks.
pub const VERSIONS: RangeInclusive<u32> = 1..=1;

const MAGIC: &str = "ORIELLINK ";
/// How much a login's start-up files may print before the greeting.
pub const MAX_NOISE_BYTES: u64 = 256 << 10;

/// What one side says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greeting {
    /// The versions of the protocol that it speaks.
    pub versions: RangeInclusive<u32>,
    /// Its release.
    pub release: String,
}

impl Greeting {
    /// This program's.
    pub fn own() -> Self {
        Self { versions: VERSIONS, release: Release::current().to_string() }
    }

    /// The line to send.
    pub fn line(&self) -> String {
        format!("{MAGIC}{} {} {}\n", self.versions.start(), self.versions.end(), self.release)
    }

    /// Reads up to the end of a greeting. It gives `None` if the stream ends without one.
    pub async fn read(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Self>> {
        let mut reader = reader.take(MAX_NOISE_BYTES);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).await? > 0 {
            if let Some(greeting) = Self::find(&String::from_utf8_lossy(&line)) {
                return Ok(Some(greeting));
            }
            line.clear();
        }
        Ok(None)
    }

    /// The greeting in `text`, whatever stands before it.
    pub fn find(text: &str) -> Option<Self> {
        let mut words = text.rsplit_once(MAGIC)?.1.split_whitespace();
        let oldest = words.next()?.parse().ok()?;
        let newest = words.next()?.parse().ok()?;
        Some(Self { versions: oldest..=newest, release: one_line(words.next()?, 40) })
    }

    /// Refuses the Oriel on `machine`, which has greeted so, if it shares no version with this one.
    pub fn check(&self, machine: MachineName) -> Result<(), String> {
        let Self { versions, release } = self;
        let own = Release::current();
        if versions.end() < VERSIONS.start() {
            return Err(format!(
                "Oriel {release} on {machine} is too old for this one, {own}. Run \
                 `oriel connect {machine} --install`; the sessions there carry on."
            ));
        }
        if versions.start() > VERSIONS.end() {
            return Err(format!(
                "Oriel {release} on {machine} is too new for this one, {own}. Install {release} \
                 here, and run `oriel connect {machine}`."
            ));
        }
        Ok(())
    }
}
