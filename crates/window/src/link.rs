//! The thread that listens to the host, and finds or starts another when that one dies.

use std::time::{Duration, Instant};

use oriel_protocol::Home;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{self, Sender, ToViewer};

/// A host that dies sooner than this after starting, three times running, is not started again.
const SHORT_LIFE: Duration = Duration::from_secs(2);

/// What becomes of the connection.
pub enum News {
    Connected(Sender),
    Message(ToViewer),
    Lost,
    Failed(String),
}

pub fn listen(home: Home, report: impl Fn(News) + Send + 'static) {
    std::thread::spawn(move || {
        if let Err(why) = stay_connected(&home, &report) {
            report(News::Failed(why));
        }
    });
}

fn stay_connected(home: &Home, report: &impl Fn(News)) -> Result<(), String> {
    let mut short_lives = 0;
    while short_lives < 3 {
        let (sender, mut receiver) =
            viewer::connect(home, Role::Window).map_err(|error| error.message)?;
        let began = Instant::now();
        report(News::Connected(sender));
        while let Ok(message) = receiver.receive() {
            let stopping = matches!(message, ToViewer::Stopping);
            report(News::Message(message));
            if stopping {
                return Ok(());
            }
        }
        report(News::Lost);
        short_lives = if began.elapsed() < SHORT_LIFE { short_lives + 1 } else { 0 };
    }
    Err(format!("the host keeps ending. See {}, or run `oriel doctor`.", home.log().display()))
}
