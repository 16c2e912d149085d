//! The receipt of a call that has acted and now waits, with which another host can finish it.

use std::sync::Mutex;

use oriel_protocol::agent::Receipt;
use oriel_protocol::{Error, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use crate::lock;

type WriteReceipt = Box<dyn FnOnce() -> Receipt + Send>;

/// What one call has done.
#[derive(Default)]
pub(super) struct Acted {
    /// The receipt from an earlier host.
    earlier: Option<Receipt>,
    /// Most calls end before their receipt is needed, so it is written only then.
    write_receipt: Mutex<Option<WriteReceipt>>,
    has_acted: Notify,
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

    fn note(&self, write: WriteReceipt) {
        *lock(&self.write_receipt) = Some(write);
        self.has_acted.notify_one();
    }

    /// Runs `act`, unless an earlier host has. Either way it gives what that came to. All that the
    /// call does afterwards must be safe to do again.
    pub async fn once<T>(&self, act: impl Future<Output = Result<T, Error>>) -> Result<T, Error>
    where
        T: Clone + Send + Serialize + DeserializeOwned + 'static,
    {
        let done = match &self.earlier {
            None => act.await?,
            Some(Receipt(json)) => serde_json::from_str(json).map_err(|_| {
                ErrorCode::HostUnavailable.with(
                    "this call has acted, but Oriel's host was replaced during its wait. Do not \
                     repeat it: read the session.",
                )
            })?,
        };
        let copy = done.clone();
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
