//! Finding the host, starting it, or replacing one of an earlier release.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use crate::background::{self, Task};
use crate::endpoint::{BlockingConnection, Reached};
use crate::handshake::{self, Admission, Greeting, Hello, Role, VERSION};
use crate::{Election, Error, ErrorCode, Home, Release, handover};

/// How long a host that has been elected may take to listen.
const START_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(16);

/// Paces the tries to reach a host that is starting, exiting, or opening its sockets again.
struct Tries {
    began: Instant,
    pause: Duration,
}

impl Tries {
    fn new() -> Self {
        Self { began: Instant::now(), pause: Duration::ZERO }
    }

    fn next(&mut self, home: &Home) -> Result<(), Error> {
        if self.began.elapsed() > START_TIMEOUT {
            let why = io::Error::other("another host holds the lock but does not answer");
            return Err(cannot_start(home, &why));
        }
        std::thread::sleep(self.pause);
        self.pause = (self.pause * 2 + Duration::from_millis(1)).min(LONGEST_PAUSE);
        Ok(())
    }
}

fn cannot_start(home: &Home, error: &io::Error) -> Error {
    ErrorCode::HostUnavailable.with(format!(
        "cannot start Oriel's host: {error}. See {}, or run `oriel doctor`.",
        home.log().display()
    ))
}

/// Greets the running host on the viewer endpoint. It is `Nobody` only if no host has been elected.
pub(crate) fn find(home: &Home, role: Role) -> Result<Reached, Error> {
    let hello = Greeting::with(&Hello::new(role));
    let mut tries = Tries::new();
    loop {
        match BlockingConnection::reach(home, &hello)? {
            Reached::Nobody if Election::is_held(home) => tries.next(home)?,
            reached => return Ok(reached),
        }
    }
}

/// Connects to the viewer endpoint. It starts a host if there is none, and replaces an older one.
pub(crate) fn connect(home: &Home, role: Role) -> Result<BlockingConnection, Error> {
    let mut tries = Tries::new();
    let mut has_failed = false;
    loop {
        match find(home, role)? {
            Reached::Host(mut connection) => {
                let admission = connection.admission();
                let care = Care::for_host(connection.host, &admission);
                if care.is_none_or(|care| !care.give(home)) {
                    return admission.map(|_| connection);
                }
            }
            Reached::Silent(pid) => return Err(handshake::silent(pid)),
            Reached::Nobody => match background::start(home, Task::Host) {
                Ok(()) => {}
                // It may have been killed, so it gets one more try.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof && !has_failed => {
                    has_failed = true;
                }
                Err(error) => return Err(cannot_start(home, &error)),
            },
        }
        tries.next(home)?;
    }
}

/// What a client does for the host that it has met, before it connects again.
#[derive(Clone, Copy)]
pub(crate) enum Care {
    Upgrade,
    /// Starts a keeper for the host that has this process id.
    StartKeeper(u32),
}

impl Care {
    pub fn for_host(host: Greeting, admission: &Result<Admission, Error>) -> Option<Self> {
        match admission {
            Ok(admission) if Release::current().is_newer_than(&admission.release) => {
                Some(Self::Upgrade)
            }
            Ok(admission) => admission.needs_keeper.then_some(Self::StartKeeper(host.pid)),
            Err(_) => {
                (handover::FIRST_VERSION..VERSION).contains(&host.version).then_some(Self::Upgrade)
            }
        }
    }

    /// Says whether it has been done. If not, the host serves as it is.
    pub fn give(self, home: &Home) -> bool {
        // This program's file may hold an older release by now, and then the upgrade would never end.
        static HAS_UPGRADED: AtomicBool = AtomicBool::new(false);
        // A keeper that has not helped this host would not help it the next time either.
        static LAST_HOST_HELPED: AtomicU32 = AtomicU32::new(0);
        let (has_tried, task) = match self {
            Self::Upgrade => (HAS_UPGRADED.swap(true, Ordering::Relaxed), Task::Successor),
            Self::StartKeeper(host) => {
                (LAST_HOST_HELPED.swap(host, Ordering::Relaxed) == host, Task::Keeper)
            }
        };
        !has_tried && background::start(home, task).is_ok()
    }
}
