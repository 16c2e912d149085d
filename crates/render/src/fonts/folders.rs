//! The folders that fonts are installed in, to notice a new font without listing them all again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Where a first font would go, from the home directory. Those that hold fonts are known anyway.
const USUAL: [&str; 6] = [
    ".local/share/fonts",
    ".fonts",
    "Library/Fonts",
    "AppData/Local/Microsoft/Windows/Fonts",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
];

/// A file that had appeared this shortly before a listing may not have been whole yet.
const WRITING_TIME: Duration = Duration::from_secs(2);

pub(super) struct FontFolders {
    folders: BTreeSet<PathBuf>,
    listed: SystemTime,
}

impl FontFolders {
    /// `files` are the fonts that a listing found which began at `listed`.
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>, listed: SystemTime) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        let mut folders: BTreeSet<_> = USUAL.iter().map(|folder| home.join(folder)).collect();
        folders
            .extend(std::env::var_os("XDG_DATA_HOME").map(|data| Path::new(&data).join("fonts")));
        for file in files {
            // A new family usually gets a folder beside the others, somewhere below one named so.
            let above = file.ancestors().skip(2).take_while(|folder| {
                folder.as_os_str().to_string_lossy().to_lowercase().contains("fonts")
            });
            folders.extend(file.parent().into_iter().chain(above).map(Path::to_owned));
        }
        Self { folders, listed }
    }

    pub fn have_changed(&self) -> bool {
        let since_listing = self.listed - WRITING_TIME..=SystemTime::now();
        let mut times =
            self.folders.iter().filter_map(|folder| folder.metadata().ok()?.modified().ok());
        times.any(|time| since_listing.contains(&time))
    }
}
