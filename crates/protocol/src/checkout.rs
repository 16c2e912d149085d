//! The Git repository that a session works in.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// A working tree of a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    /// The repository's directory. Linked worktrees have that of the main one.
    pub repository: String,
    /// What is checked out.
    pub head: Head,
}

/// What a working tree has checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Head {
    /// This branch, which may be in the middle of a rebase.
    Branch(String),
    /// No branch, but the commit whose id starts so.
    Detached(String),
    /// It is stored in a form that we do not read.
    Unknown,
}

impl Checkout {
    /// What a person calls the repository.
    pub fn repository_name(&self) -> &str {
        let name = Path::new(&self.repository).file_name().and_then(|name| name.to_str());
        let name = name.unwrap_or(&self.repository);
        name.strip_suffix(".git").unwrap_or(name)
    }

    /// Whether it is of another repository that has the same name.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.repository != other.repository && self.repository_name() == other.repository_name()
    }

    /// The branch, if there is one.
    pub fn branch(&self) -> Option<&str> {
        match &self.head {
            Head::Branch(branch) => Some(branch),
            Head::Detached(_) | Head::Unknown => None,
        }
    }

    /// The branch or the commit, to show to a person.
    pub fn head_name(&self) -> Option<&str> {
        match &self.head {
            Head::Branch(name) | Head::Detached(name) => Some(name),
            Head::Unknown => None,
        }
    }
}
