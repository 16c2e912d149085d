//! One desktop notification, in a process of its own, from showing it to the click on it.

use std::sync::mpsc;
use std::time::Duration;
use std::{io, process, thread};

use notify_rust::Notification;
use oriel_protocol::viewer::Notice;
use oriel_screen::text::printable;

use super::launch;
use crate::Start;

/// How long the desktop may take to show a notification. Its service may have to be started first.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long it may take to take one down.
const CLOSING_TIME: Duration = Duration::from_secs(2);
/// The action of a click on the notification itself.
const CLICK: &str = "default";

/// Takes a notification down, where the desktop lets us.
type TakeDown = Box<dyn FnOnce() + Send>;

/// Shows the notice that is on standard input as a line of JSON, until that input ends. A click goes
/// to its session. Call it on the main thread, which macOS delivers the click to.
pub fn show_notification() -> Result<(), String> {
    let line = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let notice: Notice = serde_json::from_str(&line).map_err(|error| error.to_string())?;
    let body = notice.body.lines().map(printable).collect::<Vec<_>>().join("\n");
    let mut notification = Notification::new();
    notification.appname("Oriel").icon("oriel").action(CLICK, "Show");
    notification.summary(&printable(&notice.title)).body(&body);

    let (shown, is_shown) = mpsc::channel();
    thread::spawn(move || end_when_told(&is_shown));
    let explained = |error| format!("no notification service took it ({error})");
    if show_and_wait(notification, &shown).map_err(explained)? {
        let start = Start { session: Some(notice.session.to_string()), ..Start::default() };
        launch::window(&start, None)?;
    }
    Ok(())
}

/// Ends the process, whose main thread may wait for ever on a desktop that does not answer.
fn end_when_told(is_shown: &mpsc::Receiver<TakeDown>) {
    let take_down = match is_shown.recv_timeout(PATIENCE) {
        Ok(take_down) => take_down,
        Err(mpsc::RecvTimeoutError::Disconnected) => return,
        Err(mpsc::RecvTimeoutError::Timeout) => {
            eprintln!("the desktop does not answer");
            process::exit(1);
        }
    };
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    thread::spawn(take_down);
    thread::sleep(CLOSING_TIME);
    process::exit(0);
}

/// Says whether it was clicked.
#[cfg(all(unix, not(target_os = "macos")))]
fn show_and_wait(
    mut notification: Notification,
    shown: &mpsc::Sender<TakeDown>,
) -> notify_rust::error::Result<bool> {
    use notify_rust::{Hint, NotificationResponse};

    // A freedesktop.org service reads markup in the body, though not in the title.
    notification.body =
        notification.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let handle = std::sync::Arc::new(notification.hint(Hint::DesktopEntry("oriel".into())).show()?);
    let closer = handle.clone();
    let _ = shown.send(Box::new(move || zbus::block_on(closer.close_async())));
    let mut is_clicked = false;
    zbus::block_on(handle.wait_for_action_async(|response| {
        is_clicked = matches!(response, NotificationResponse::Default);
    }));
    Ok(is_clicked)
}

/// Says whether it was clicked.
#[cfg(any(windows, target_os = "macos"))]
fn show_and_wait(
    notification: Notification,
    shown: &mpsc::Sender<TakeDown>,
) -> notify_rust::error::Result<bool> {
    use notify_rust::NotificationResponse;

    #[cfg(target_os = "macos")]
    {
        // macOS shows notifications only in the name of an application bundle. It gives each process
        // the identifier of the bundle that it was started from, which may be another terminal.
        let bundle = std::env::var("__CFBundleIdentifier");
        notify_rust::set_application(bundle.as_deref().unwrap_or("com.apple.Terminal"))?;
    }
    let handle = notification.show()?;
    let _ = shown.send(Box::new(|| {}));
    let mut is_clicked = false;
    handle.wait_for_response(|response: &NotificationResponse| {
        is_clicked =
            matches!(response, NotificationResponse::Default | NotificationResponse::Action(_));
    })?;
    Ok(is_clicked)
}
