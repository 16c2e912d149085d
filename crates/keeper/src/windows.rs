//! Windows has no keeper, because a pseudoconsole ends with the process that made it. These types
//! have no values, so the host needs no second version of its code.

use std::io;
use std::sync::Arc;

use oriel_protocol::{Home, Inheritance};
use oriel_pty::{Launch, Pty};

use crate::{Kept, Search, StartError};

/// A connection to a keeper.
pub enum Keeper {}

/// A session's place in a keeper.
pub enum Claim {}

/// Fails.
pub fn run(_: &Home) -> io::Result<()> {
    Err(io::Error::other("Windows has no keeper"))
}

#[expect(missing_docs, reason = "the Unix versions have them")]
impl Keeper {
    pub fn find_all(_: &Home, _: &[Arc<Self>]) -> io::Result<Search> {
        Ok(Search::default())
    }

    pub fn inheritance(&self) -> &Inheritance {
        match *self {}
    }

    pub fn is_alive(&self) -> bool {
        match *self {}
    }

    pub fn start(
        self: &Arc<Self>,
        _: &Launch,
        _: Option<&Inheritance>,
        _: String,
    ) -> Result<Kept, StartError> {
        match **self {}
    }

    pub fn wait_for_end(&self) {}

    pub fn set_note(&self, _: String) {}

    pub fn listen_again(&self) {}

    pub fn quit(&self) {}
}

#[expect(missing_docs, reason = "the Unix versions have them")]
impl Claim {
    pub fn is_held(&self) -> bool {
        match *self {}
    }

    pub fn has_parent(&self) -> bool {
        match *self {}
    }

    pub fn move_to(&self, _: &Arc<Keeper>, _: &Pty) -> io::Result<()> {
        match *self {}
    }

    pub fn release(&self) {}
}
