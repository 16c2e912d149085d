//! The receipt of a call that has acted and now waits, with which another host can finish it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use oriel_protocol::agent::Receipt;
use oriel_protocol::{Error, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use crate::lock;
use crate::state::Hosted;

/// Follows the error of a call that has failed during its wait.
pub(super) const HAS_ACTED: &str =
    " Any input of this call had been typed by then. Do not send it again: read the session later.";

/// Follows the refusal of a call that had been allowed when it was sent.
const MAY_ACT: &str = " This call was on its way to the other machine by then, and may still be carried \
    out there. Its outcome is unknown: do not send it again before you have looked.";

type WriteReceipt = Box<dyn FnOnce() -> Receipt + Send>;

/// What one call has done.
#[derive(Default)]
pub(super) struct Acted {
    /// The receipt from an earlier host.
    earlier: Option<Receipt>,
    /// Most calls end before their receipt is needed, so it is written only then.
    write_receipt: Mutex<Option<WriteReceipt>>,
    has_acted: Notify,
    is_done: AtomicBool,
    /// It has been sent to another machine, which has not answered.
    is_on_its_way: AtomicBool,
}

impl Acted {
    pub fn new(earlier: Option<Receipt>) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn earlier(&self) -> Option<&Receipt> {
        self.earlier.as_ref()
    }

    /// The host of another machine has acted for this call, and has given this receipt.
    pub fn pass_on(&self, receipt: Receipt) {
        self.note(Box::new(move || receipt));
    }

    pub fn set_on_its_way(&self, is_on_its_way: bool) {
        self.is_on_its_way.store(is_on_its_way, Ordering::Relaxed);
    }

    /// Whether it may yet act on another machine, though it has been stopped here.
    pub fn may_act(&self) -> bool {
        self.is_on_its_way.load(Ordering::Relaxed)
    }

    fn note(&self, write: WriteReceipt) {
        *lock(&self.write_receipt) = Some(write);
        self.is_done.store(true, Ordering::Relaxed);
        self.has_acted.notify_one();
    }

    /// The error for a call that has failed with `error`. One that has acted must not seem to have
    /// mistyped a name or been refused, or its caller would repeat it.
    pub fn explain(&self, mut error: Error) -> Error {
        let has_acted = self.earlier.is_some() || self.is_done.load(Ordering::Relaxed);
        match error.code {
            ErrorCode::SessionNotFound if self.earlier.is_some() => {
                session_lost(ErrorCode::HostUnavailable)
            }
            ErrorCode::SessionNotFound if has_acted => session_lost(error.code),
            ErrorCode::ObserveDisabled | ErrorCode::ActDisabled | ErrorCode::ProfileNotAllowed
                if has_acted =>
            {
                error.message += HAS_ACTED;
                error
            }
            _ if self.may_act() => {
                error.message += MAY_ACT;
                error
            }
            _ => error,
        }
    }

    /// Runs `act` on `session`, unless an earlier host has. Either way it gives what that came to. All that the
    /// call does afterwards must be safe to do again.
    pub async fn once<T>(
        &self,
        session: &Hosted,
        act: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error>
    where
        T: Clone + Send + Serialize + DeserializeOwned + 'static,
    {
        let (acted_on, done): (u64, T) = match &self.earlier {
            None => (session.nonce, act.await?),
            Some(Receipt(json)) => serde_json::from_str(json).map_err(|_| {
                ErrorCode::HostUnavailable.with(
                    "this call has acted, but Oriel's host was replaced during its wait. Do not \
                     repeat it: read the session.",
                )
            })?,
        };
        // Another session may have the lost one's name or id by now.
        if acted_on != session.nonce {
            return Err(session_lost(ErrorCode::HostUnavailable));
        }
        let copy = (acted_on, done.clone());
        let write = move || Receipt(serde_json::to_string(&copy).expect("it is plain data"));
        self.note(Box::new(write));
        Ok(done)
    }

    /// Waits until the call has acted, and then for `delay`. Only one caller may.
    pub async fn receipt(&self, delay: impl Future<Output = ()>) -> Receipt {
        self.has_acted.notified().await;
        delay.await;
        let write = lock(&self.write_receipt).take().expect("it is set before that is told");
        write()
    }
}

fn session_lost(code: ErrorCode) -> Error {
    code.with(
        "this call has acted, and any input of its was typed, but then it lost its session. Its \
         outcome is unknown. Do not repeat it before you have checked what it did.",
    )
}
