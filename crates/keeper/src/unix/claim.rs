//! The host's hold on one session in a keeper, with all that it takes to give that to another.

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use oriel_pty::{Exit, Parent, Pty};
use rustix::io::Errno;

use super::connection::Keeper;
use super::wire::{self, Key, Listed, Request};
use crate::lock;

/// A session's place in a keeper.
pub struct Claim {
    holder: Mutex<Holder>,
    began: Instant,
    label: String,
    memory: Option<File>,
}

#[derive(Clone)]
struct Holder {
    keeper: Arc<Keeper>,
    key: Key,
    is_parent: bool,
    is_released: bool,
}

impl Claim {
    pub(super) fn new(keeper: Arc<Keeper>, listed: &Listed, memory: Option<File>) -> Self {
        let Listed { key, is_child, age, .. } = *listed;
        let holder = Mutex::new(Holder { keeper, key, is_parent: is_child, is_released: false });
        Self { holder, began: Instant::now() - age, label: listed.label.clone(), memory }
    }

    fn holder(&self) -> Holder {
        lock(&self.holder).clone()
    }

    /// Whether the keeper still runs, so that the session would outlive this host.
    pub fn is_held(&self) -> bool {
        self.holder().keeper.is_alive()
    }

    /// Whether the keeper that started it still runs. No other can learn its exit code.
    pub fn has_parent(&self) -> bool {
        self.holder().is_parent && self.is_held()
    }

    /// Gives the session, whose terminal is `pty`, to `keeper` if its own has been killed.
    pub fn move_to(&self, keeper: &Arc<Keeper>, pty: &Pty) -> io::Result<()> {
        let mut holder = lock(&self.holder);
        if holder.is_released || holder.keeper.is_alive() {
            return Ok(());
        }
        let terminal = pty.ends().transpose()?;
        let listed = Listed {
            key: holder.key,
            pid: pty.pid(),
            age: self.began.elapsed(),
            label: self.label.clone(),
            exit: None,
            is_child: false,
            has_memory: self.memory.is_some(),
            has_terminal: terminal.is_some(),
        };
        let descriptors = wire::descriptors(self.memory.as_ref(), terminal.as_ref());
        let (key, _): (Option<Key>, _) = keeper.ask_with(&Request::Hold(listed), &descriptors)?;
        let key = key.ok_or(Errno::MFILE)?;
        *holder = Holder { keeper: keeper.clone(), key, is_parent: false, is_released: false };
        Ok(())
    }

    /// Has the keeper forget the session, so that no later host finds it. This does not wait.
    pub fn release(&self) {
        let mut holder = lock(&self.holder);
        holder.is_released = true;
        holder.keeper.tell(&Request::Release(holder.key));
    }
}

impl Parent for Claim {
    fn reap(&self) -> io::Result<Option<Exit>> {
        let Holder { keeper, key, .. } = self.holder();
        keeper.ask(&Request::Reap(key)).map(|(exit, _)| exit)
    }

    fn close_terminal(&self) {
        let Holder { keeper, key, .. } = self.holder();
        keeper.tell(&Request::CloseTerminal(key));
    }
}
