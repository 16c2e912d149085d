//! The thread that listens to the host, and finds or starts another when that one ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{self, Sender, ToViewer};
use oriel_protocol::{Error, Home};

/// What becomes of the connection.
pub enum News {
    Connected(Sender),
    Message(Box<ToViewer>),
    Lost,
    Failed(String),
}

/// A handle to the thread.
#[derive(Clone, Default)]
pub struct Link {
    is_stopped: Arc<AtomicBool>,
}

impl Link {
    pub fn listen(home: Home, report: impl Fn(News) + Send + 'static) -> Self {
        let link = Self::default();
        let on_thread = link.clone();
        std::thread::spawn(move || {
            if let Err(error) = stay_connected(&on_thread, &home, &report) {
                report(News::Failed(error.message));
            }
        });
        link
    }

    /// Lets the thread end with the present connection.
    pub fn stop_reconnecting(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
    }
}

fn stay_connected(link: &Link, home: &Home, report: &impl Fn(News)) -> Result<(), Error> {
    let (mut sender, mut receiver) = viewer::connect(home, Role::Window)?;
    loop {
        report(News::Connected(sender));
        while let Ok(message) = receiver.receive() {
            let stopping = matches!(message, ToViewer::Stopping);
            report(News::Message(message.into()));
            if stopping {
                return Ok(());
            }
        }
        if link.is_stopped.load(Ordering::SeqCst) {
            return Ok(());
        }
        report(News::Lost);
        sender = receiver.reconnect()?;
    }
}
