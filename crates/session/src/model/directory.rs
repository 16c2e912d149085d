//! Where a command would run, by the word of the shell, the kernel or any program.

use std::path::PathBuf;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::file_url::FileUrl;

use super::mark::Mark;
use super::{Event, Model, Phase};
use crate::programs;

impl Model {
    /// A shell names no directory if it has no true name for it, as after it has been moved.
    pub(super) fn directory_marked(&mut self, time: Duration, mark: &Mark) {
        let shell = self.known.shells.innermost_mut();
        let Some(cwd) = mark.cwd.as_deref().filter(|_| shell.signed) else { return };
        shell.directory = (!cwd.is_empty()).then(|| cwd.into());
        if self.known.shells.depth() == 0 && !cwd.is_empty() {
            self.set_directory(time, cwd.into());
        }
    }

    /// Whether only the kernel can tell the directory of a shell that has our integration.
    pub(crate) fn lacks_directory(&self) -> bool {
        let shell = self.known.shells.innermost();
        shell.signed && shell.directory.is_none() && !self.is_relayed()
    }

    /// The shell knows its directory by the name that the person used, so at a prompt it is right.
    pub(super) fn kernel_directory(&mut self, time: Duration, cwd: PathBuf) {
        let shell = self.known.shells.outermost();
        if shell.directory.is_none() || shell.phase == Phase::Command {
            self.set_directory(time, cwd);
        }
    }

    /// Takes OSC 7. Nushell's is left to the kernel, because it does not encode a `%`.
    pub(super) fn directory_printed(&mut self, time: Duration, url: &str) {
        let names = [&self.known.program, &self.known.evidence.probe().facts.foreground];
        if self.is_elsewhere() || names.into_iter().any(|name| programs::is_nushell(name)) {
            return;
        }
        if let Some(url) = FileUrl::parse(url).filter(|url| self.is_here(&url.host)) {
            self.set_directory(time, url.path);
        }
    }

    /// Whether a URL's host is this machine. Either name may lack its domain.
    fn is_here(&self, host: &str) -> bool {
        let host = host.to_lowercase();
        let ours = self.options.host_name.to_lowercase();
        let shortens = |short: &str, long: &str| long.split('.').next() == Some(short);
        ["", "localhost", &ours].contains(&host.as_str())
            || shortens(&host, &ours)
            || shortens(&ours, &host)
    }

    pub(super) fn set_directory(&mut self, time: Duration, cwd: PathBuf) {
        if cwd != self.known.summary.cwd {
            self.summarize(time, |summary| summary.cwd = cwd);
            self.emit(time, Event::DirectoryChanged);
        }
    }

    /// The [`Summary`](super::Summary)'s `inner_cwd`.
    pub(super) fn inner_directory(&self) -> Option<String> {
        let shells = &self.known.shells;
        if self.leads_to_unknown_place() {
            return Some(String::new());
        }
        let directory = shells.innermost().directory.clone().filter(|_| shells.depth() > 0);
        directory.or_else(|| self.is_relayed().then(String::new))
    }

    /// Whether the terminal has been passed on to where neither a shell of ours nor the kernel sees.
    fn leads_to_unknown_place(&self) -> bool {
        if self.is_at_marked_prompt() {
            return false;
        }
        let verdict = self.status();
        let is_at_guessed_prompt = verdict.status == Status::Idle && !verdict.is_precise();
        let facts = &self.known.evidence.probe().facts;
        let is_behind_relay = is_at_guessed_prompt && programs::is_relay(&facts.foreground);
        let is_in_multiplexer = programs::is_multiplexer(&facts.foreground) && !facts.canonical;
        is_behind_relay || is_in_multiplexer || self.job_leads_elsewhere() && !self.is_relayed()
    }

    /// Whether the terminal leads to another machine, a container or another root.
    pub(super) fn is_elsewhere(&self) -> bool {
        let mut outer = self.known.shells.outer_commands().filter_map(|id| self.command(id));
        self.is_relayed()
            || self.job_leads_elsewhere() && !self.is_at_marked_prompt()
            || outer.any(|command| programs::changes_root(&command.text))
    }

    /// A relay takes the terminal out of canonical mode only to pass all of it on. Otherwise, as in
    /// `docker build`, it is a command like any other.
    fn job_leads_elsewhere(&self) -> bool {
        let facts = &self.known.evidence.probe().facts;
        programs::leads_elsewhere(&facts.foreground) && !facts.canonical
    }
}
