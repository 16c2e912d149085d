//! Desktop notifications, sent from a thread of their own, since the desktop may never answer.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use notify_rust::Notification;
use oriel_screen::text::printable;

/// Whether notifications go to a freedesktop.org service on the session bus.
const USES_SESSION_BUS: bool = cfg!(all(unix, not(target_os = "macos")));

/// How many notifications may wait for a slow desktop. Further ones are refused.
const MAX_WAITING: usize = 16;

/// How many of the latest notifications keep their connection to the session bus open. GNOME takes
/// down an application's notification as soon as the connection that sent it closes.
const MAX_CONNECTED: usize = 8;

/// A handle to the thread.
pub struct Notifier {
    queue: SyncSender<Notification>,
}

impl Notifier {
    /// Starts the thread. `report_failure` gets the reason for each notification that is not shown.
    pub fn start(report_failure: impl Fn(String) + Send + 'static) -> Self {
        let (queue, waiting) = sync_channel(MAX_WAITING);
        std::thread::spawn(move || show_each(waiting, report_failure));
        Self { queue }
    }

    /// Queues a notification and returns at once. Neither text is taken as markup.
    pub fn notify(&self, title: &str, body: &str) -> Result<(), String> {
        let mut body = printable(body);
        if USES_SESSION_BUS {
            body = escape_markup(&body);
        }
        let mut notification = Notification::new();
        notification.appname("Oriel").icon("oriel").summary(&printable(title)).body(&body);
        self.queue.try_send(notification).map_err(|_| failure("the desktop does not answer"))
    }
}

fn show_each(waiting: Receiver<Notification>, report_failure: impl Fn(String)) {
    #[cfg(target_os = "macos")]
    {
        // macOS shows notifications only in the name of an application bundle. It gives each process
        // the identifier of the bundle that it was started from, which may be another terminal.
        let bundle = std::env::var("__CFBundleIdentifier");
        let bundle = bundle.as_deref().unwrap_or("com.apple.Terminal");
        if let Err(error) = notify_rust::set_application(bundle) {
            report_failure(failure(error));
        }
    }
    let mut connected = VecDeque::new();
    for notification in waiting {
        match notification.show() {
            Ok(handle) if USES_SESSION_BUS => {
                connected.push_front(handle);
                connected.truncate(MAX_CONNECTED);
            }
            // On macOS, dropping the handle is what sends the notification.
            Ok(_handle) => {}
            Err(error) => report_failure(failure(error)),
        }
    }
}

/// A freedesktop.org service reads markup in a notification's body, though not in its title.
fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn failure(reason: impl std::fmt::Display) -> String {
    format!("Cannot show a notification: {reason}")
}
