//! The thread that listens to the host, and finds or starts another when that one ends.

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

pub fn listen(home: Home, report: impl Fn(News) + Send + 'static) {
    std::thread::spawn(move || {
        if let Err(error) = stay_connected(&home, &report) {
            report(News::Failed(error.message));
        }
    });
}

fn stay_connected(home: &Home, report: &impl Fn(News)) -> Result<(), Error> {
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
        report(News::Lost);
        sender = receiver.reconnect()?;
    }
}
