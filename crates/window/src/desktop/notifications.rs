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

struct Click {
    /// The desktop's token, which lets a window take the focus.
    activation: Option<String>,
}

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
    if let Some(click) = show_and_wait(notification, &shown).map_err(explained)? {
        let start = Start { session: Some(notice.session.to_string()), ..Start::default() };
        launch::window(&start, click.activation)?;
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

/// Waits until it is clicked or closed. `notify_rust` would drop the token that comes with a click.
#[cfg(all(unix, not(target_os = "macos")))]
fn show_and_wait(
    notification: Notification,
    shown: &mpsc::Sender<TakeDown>,
) -> zbus::Result<Option<Click>> {
    use std::collections::HashMap;

    use futures_lite::StreamExt;

    const SERVICE: &str = "org.freedesktop.Notifications";
    const SERVICES_OWN_TIMEOUT: i32 = -1;

    let Notification { appname, icon, summary, body, actions, .. } = notification;
    // The service reads markup in the body, though not in the title.
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let hints = HashMap::from([("desktop-entry", zbus::Variant::from("oriel"))]);
    let request = (appname, 0u32, icon, summary, body, actions, hints, SERVICES_OWN_TIMEOUT);
    zbus::block_on(async {
        let bus = zbus::Connection::session().await?;
        let service =
            zbus::Proxy::new(&bus, SERVICE, "/org/freedesktop/Notifications", SERVICE).await?;
        let mut signals = service.receive_all_signals().await?;
        let id: u32 = service.call("Notify", &request).await?;
        let _ = shown.send(Box::new(move || {
            zbus::block_on(service.call_method("CloseNotification", &id)).ok();
        }));
        let mut activation = None;
        while let Some(signal) = signals.next().await {
            let header = signal.header();
            let body = signal.body();
            let text = body.deserialize::<(u32, String)>().ok().filter(|(about, _)| *about == id);
            let is_closed = body.deserialize::<(u32, u32)>().is_ok_and(|(about, _)| about == id);
            match (header.member().map(|member| member.as_str()), text) {
                (Some("ActivationToken"), Some((_, token))) => activation = Some(token),
                (Some("ActionInvoked"), Some(_)) => return Ok(Some(Click { activation })),
                (Some("NotificationClosed"), _) if is_closed => break,
                _ => {}
            }
        }
        Ok(None)
    })
}

/// Waits until it is clicked or closed.
#[cfg(any(windows, target_os = "macos"))]
fn show_and_wait(
    notification: Notification,
    shown: &mpsc::Sender<TakeDown>,
) -> notify_rust::error::Result<Option<Click>> {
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
    Ok(is_clicked.then_some(Click { activation: None }))
}
