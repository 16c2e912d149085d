//! A private `dbus-daemon`, and stand-ins for the desktop's services on it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use oriel_test_support::{Instance, Running, require, wait_for, wait_until};
use zbus::connection::Builder;
use zbus::message::Header;
use zbus::{Connection, OwnedVariant, Variant, block_on};

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const PORTAL_PATH: &str = "/org/freedesktop/portal/desktop";
const APPEARANCE: &str = "org.freedesktop.appearance";

/// The portal's values for `color-scheme`.
pub const NO_PREFERENCE: u32 = 0;
pub const PREFER_DARK: u32 = 1;
pub const PREFER_LIGHT: u32 = 2;

/// A bus at the address that an instance's programs are given. It can start no service itself.
pub struct SessionBus {
    address: String,
    pub daemon: Running,
}

impl SessionBus {
    /// Returns `None` if the test must be skipped.
    pub fn start(oriel: &Instance) -> Option<Self> {
        if !require("dbus-daemon") {
            return None;
        }
        let address = oriel.session_bus_address();
        let config = format!(
            "<busconfig><listen>{address}</listen><policy context='default'><allow own='*'/>\
             <allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>"
        );
        let mut command = oriel.program("dbus-daemon");
        command.arg("--config-file").arg(oriel.write("bus.conf", config));
        command.args(["--nofork", "--print-address"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut daemon = Running::start(&mut command);
        // The daemon prints its address once it listens.
        let mut printed = String::new();
        BufReader::new(daemon.stdout.take().unwrap()).read_line(&mut printed).unwrap();
        assert!(printed.starts_with(&address), "dbus-daemon did not start");
        Some(Self { address, daemon })
    }

    pub fn serve_notifications(&self) -> Notifications {
        let received = Arc::new(Mutex::new(Vec::new()));
        let service = NotificationService { received: received.clone() };
        let builder = Builder::address(self.address.as_str()).name(SERVICE).serve_at(PATH, service);
        Notifications { received, connection: block_on(builder.build()).unwrap() }
    }

    pub fn serve_portal(&self, color_scheme: u32) -> Portal {
        let builder = Builder::address(self.address.as_str())
            .name("org.freedesktop.portal.Desktop")
            .serve_at(PORTAL_PATH, PortalService { color_scheme });
        Portal { connection: block_on(builder.build()).unwrap() }
    }
}

/// What the notification service was asked to show.
#[derive(Clone, Debug)]
pub struct Notification {
    pub application: String,
    pub title: String,
    pub body: String,
    /// Its place among all that were sent, from 1.
    pub id: u32,
    sender: String,
    has_click: bool,
    is_closed: bool,
}

/// The test's side of the notification service.
pub struct Notifications {
    received: Arc<Mutex<Vec<Notification>>>,
    connection: Connection,
}

impl Notifications {
    pub fn count(&self) -> usize {
        self.received.lock().unwrap().len()
    }

    #[track_caller]
    pub fn wait_for_first(&self) -> Notification {
        wait_for("a notification", || self.received.lock().unwrap().first().cloned())
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) -> Notification {
        wait_for(&format!("a notification of {part:?}"), || {
            self.received.lock().unwrap().iter().find(|sent| sent.title.contains(part)).cloned()
        })
    }

    pub fn is_closed(&self, notification: &Notification) -> bool {
        self.received.lock().unwrap()[notification.id as usize - 1].is_closed
    }

    /// Clicks until the sender, which listens only once it has been told the id, has heard and left.
    pub fn click(&self, notification: &Notification) {
        assert!(notification.has_click, "{notification:?}");
        wait_until("the click to be heard", || {
            let click = (notification.id, "default");
            let signal =
                self.connection.emit_signal(None::<&str>, PATH, SERVICE, "ActionInvoked", &click);
            block_on(signal).unwrap();
            !self.sender_is_connected(notification)
        });
    }

    /// Sends the token that goes before a click, to that sender alone.
    pub fn give_token(&self, notification: &Notification, token: &str) {
        let sender = Some(notification.sender.as_str());
        let token = (notification.id, token);
        block_on(self.connection.emit_signal(sender, PATH, SERVICE, "ActivationToken", &token))
            .unwrap();
    }

    pub fn sender_is_connected(&self, notification: &Notification) -> bool {
        let bus = "org.freedesktop.DBus";
        let sender = &notification.sender;
        let call = self.connection.call_method(Some(bus), "/", Some(bus), "NameHasOwner", sender);
        block_on(call).unwrap().body().deserialize().unwrap()
    }
}

struct NotificationService {
    received: Arc<Mutex<Vec<Notification>>>,
}

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl NotificationService {
    #[expect(clippy::too_many_arguments, reason = "the specification gives the signature")]
    fn notify(
        &self,
        #[zbus(header)] header: Header<'_>,
        application: String,
        _replaces: u32,
        _icon: String,
        title: String,
        body: String,
        actions: Vec<String>,
        _hints: HashMap<String, OwnedVariant>,
        _timeout: i32,
    ) -> u32 {
        let sender = header.sender().unwrap().to_string();
        let mut received = self.received.lock().unwrap();
        let id = received.len() as u32 + 1;
        let has_click = actions.first().is_some_and(|action| action == "default");
        received.push(Notification {
            application,
            title,
            body,
            id,
            sender,
            has_click,
            is_closed: false,
        });
        id
    }

    fn close_notification(&self, id: u32) {
        self.received.lock().unwrap()[id as usize - 1].is_closed = true;
    }
}

/// The test's side of the settings portal.
pub struct Portal {
    connection: Connection,
}

impl Portal {
    pub fn announce_color_scheme(&self, color_scheme: u32) {
        let change = (APPEARANCE, "color-scheme", Variant::U32(color_scheme));
        let interface = "org.freedesktop.portal.Settings";
        let signal = self.connection.emit_signal(
            None::<&str>,
            PORTAL_PATH,
            interface,
            "SettingChanged",
            &change,
        );
        block_on(signal).unwrap();
    }
}

struct PortalService {
    color_scheme: u32,
}

#[zbus::interface(name = "org.freedesktop.portal.Settings")]
impl PortalService {
    /// Like the real portal, this wraps the value in a second variant.
    fn read(&self, namespace: &str, key: &str) -> Variant<'static> {
        assert_eq!((namespace, key), (APPEARANCE, "color-scheme"));
        Variant::Variant(Box::new(Variant::U32(self.color_scheme)))
    }
}
