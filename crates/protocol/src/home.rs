//! Where one instance keeps its settings, state and sockets.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, platform};

/// What tells one version of the settings file from another. The default stands for no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SettingsStamp {
    length: u64,
    /// The time from the Unix epoch to the last change.
    modified: Option<Duration>,
    permissions: u32,
}

impl SettingsStamp {
    /// Whether the file is empty or missing.
    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

/// One instance's places on disk.
///
/// They depend only on `ORIEL_HOME` and the home directory. MCP clients strip `XDG_*` from a
/// server's environment, so honouring those would split one person's clients over two hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    root: Option<PathBuf>,
    settings: PathBuf,
    state: PathBuf,
}

impl Home {
    /// The instance that the environment names.
    pub fn from_env() -> Result<Self, Error> {
        let missing = |why: &dyn std::fmt::Display| {
            ErrorCode::HostUnavailable.with(format!("{why}; set ORIEL_HOME to a directory"))
        };
        if let Some(root) = env::var_os("ORIEL_HOME").filter(|root| !root.is_empty()) {
            return Ok(Self::at(&std::path::absolute(root).map_err(|error| missing(&error))?));
        }
        let home = env::home_dir().ok_or_else(|| missing(&"there is no home directory"))?;
        Ok(Self {
            root: None,
            settings: home.join(".config").join("oriel").join("config.toml"),
            state: home.join(".local").join("state").join("oriel"),
        })
    }

    /// The instance that keeps everything under the absolute path `root`.
    pub fn at(root: &Path) -> Self {
        let root: PathBuf = root.components().collect();
        Self { settings: root.join("config.toml"), state: root.join("state"), root: Some(root) }
    }

    /// The value of `ORIEL_HOME` that names this instance; none for the default one.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The settings file.
    pub fn settings(&self) -> &Path {
        &self.settings
    }

    /// Looks at the settings file, without reading it.
    pub fn settings_stamp(&self) -> SettingsStamp {
        let Ok(file) = self.settings.metadata() else { return SettingsStamp::default() };
        let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).ok();
        SettingsStamp {
            length: file.len(),
            modified: file.modified().ok().and_then(since_epoch),
            permissions: platform::permission_bits(&file),
        }
    }

    /// The directory of the journal, the layout, captures and exports.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// The file that holds the host's log and takes its stderr.
    pub fn log(&self) -> PathBuf {
        self.state.join("host.log")
    }

    /// Makes sure that the state directory exists and that only this user can enter it.
    pub fn prepare(&self) -> io::Result<()> {
        platform::private_dir(&self.state)
    }

    /// A directory for this user only, inside the state directory.
    pub fn private_dir(&self, name: &str) -> io::Result<PathBuf> {
        let path = self.state.join(name);
        self.prepare()?;
        platform::private_dir(&path).map(|()| path)
    }

    /// The places at which its keepers may listen. Windows has none.
    pub fn keeper_sockets(&self) -> io::Result<Vec<PathBuf>> {
        platform::keeper_sockets(self)
    }

    /// The place for one of `ssh`'s sockets, which `purpose` tells from its others. Windows has none.
    pub fn ssh_socket(&self, purpose: &str) -> io::Result<PathBuf> {
        // `ssh` first binds a name that is this much longer.
        const SUFFIX_BYTES: usize = 17;
        let name = format!("ssh-{:016x}", stable_hash(purpose.as_bytes()));
        self.prepare()?;
        Ok(platform::dir_for_socket(self, name.len() + SUFFIX_BYTES)?.join(name))
    }

    /// A short name for this instance.
    pub(crate) fn digest(&self) -> u64 {
        stable_hash(self.state.as_os_str().as_encoded_bytes())
    }
}

/// FNV-1a, which unlike the standard library's hashes is the same in every release.
fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    hash
}
