//! Learning a directory's repository and branch from Git's files.
//!
//! Git itself is never run, because a repository's settings can make it run anything.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use oriel_protocol::{Checkout, Head};
use oriel_screen::text::one_line;

/// Of each file, one path or one name is wanted, which stands near its start.
const MAX_FILE_BYTES: u64 = 4096;
const SHORT_COMMIT: usize = 7;

/// A working tree, and where its state is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct WorkingTree {
    pub checkout: Checkout,
    /// The directory that holds its `HEAD`.
    pub git_dir: PathBuf,
}

/// The working tree that `directory` lies in. This blocks.
pub(super) fn working_tree(directory: &Path) -> Option<WorkingTree> {
    directory.canonicalize().ok()?.ancestors().find_map(tree_at)
}

fn tree_at(root: &Path) -> Option<WorkingTree> {
    let mut git_dir = root.join(".git");
    if git_dir.metadata().ok()?.is_file() {
        // A linked worktree or a submodule.
        git_dir = root.join(first_line(&git_dir)?.strip_prefix("gitdir: ")?);
    }
    let head = head(&git_dir)?;
    let repository = match first_line(&git_dir.join("commondir")) {
        Some(common_dir) => main_directory(git_dir.join(common_dir).canonicalize().ok()?),
        None => root.to_owned(),
    };
    let repository = one_line(&without_verbatim_prefix(&repository), MAX_FILE_BYTES as usize);
    Some(WorkingTree { checkout: Checkout { repository, head }, git_dir })
}

/// Windows gives canonical paths in a form that people do not write.
fn without_verbatim_prefix(path: &Path) -> String {
    let path = path.to_string_lossy();
    match path.strip_prefix(r"\\?\UNC") {
        Some(share) => format!(r"\{share}"),
        None => path.trim_start_matches(r"\\?\").to_owned(),
    }
}

/// A submodule's settings name its directory. Otherwise a hidden one, such as `.git` or `.bare`, belongs
/// to the one that it is in.
fn main_directory(mut common_dir: PathBuf) -> PathBuf {
    let settings = start_of(&common_dir.join("config")).unwrap_or_default();
    let named = settings.lines().find_map(|line| line.trim().strip_prefix("worktree = "));
    if let Some(directory) = named.and_then(|name| common_dir.join(name).canonicalize().ok()) {
        return directory;
    }
    if common_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        common_dir.pop();
    }
    common_dir
}

fn head(git_dir: &Path) -> Option<Head> {
    let line = first_line(&git_dir.join("HEAD"))?;
    if let Some(reference) = line.strip_prefix("ref: ") {
        return Some(branch(reference).unwrap_or(Head::Unknown));
    }
    if line.len() < 40 || !line.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let rebased = ["rebase-merge/head-name", "rebase-apply/head-name"]
        .iter()
        .find_map(|file| branch(&first_line(&git_dir.join(file))?));
    Some(rebased.unwrap_or_else(|| Head::Detached(line[..SHORT_COMMIT].to_owned())))
}

fn branch(reference: &str) -> Option<Head> {
    // A repository that keeps its references in a reftable has this placeholder in `HEAD`.
    let name = reference.strip_prefix("refs/heads/").filter(|name| *name != ".invalid")?;
    Some(Head::Branch(one_line(name, 200)))
}

fn first_line(path: &Path) -> Option<String> {
    Some(start_of(path)?.lines().next()?.to_owned())
}

fn start_of(path: &Path) -> Option<String> {
    // Opening a pipe or a device could wait for ever.
    if !path.metadata().ok()?.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
