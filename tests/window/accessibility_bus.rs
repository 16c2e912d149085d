//! The real AT-SPI bus on a private session bus, and a client that does what a screen reader does.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use futures_lite::StreamExt;
use oriel_test_support::{Running, signal, wait_for};
use zbus::connection::Builder;
use zbus::{Connection, MessageStream, OwnedObjectPath, OwnedVariant, Variant, block_on};

use crate::desktop::Desktop;
use crate::session_bus::SessionBus;

const LAUNCHER: &str = "/usr/libexec/at-spi-bus-launcher";
const LAUNCHER_NAME: &str = "org.a11y.Bus";
const LAUNCHER_PATH: &str = "/org/a11y/bus";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";

/// A node: its program's name on the bus, and its path.
pub type Object = (String, OwnedObjectPath);

pub struct ScreenReader {
    session: Connection,
    bus: Connection,
    /// Each text that was inserted or announced, in order.
    heard: Arc<Mutex<Vec<String>>>,
    launcher: Running,
    _session_bus: SessionBus,
}

impl ScreenReader {
    /// It does not listen yet. `None` if the test must be skipped.
    pub fn start(desktop: &Desktop) -> Option<Self> {
        let session_bus = SessionBus::start(&desktop.oriel)?;
        if !oriel_test_support::require(LAUNCHER) {
            return None;
        }
        let mut launcher = desktop.program(LAUNCHER);
        launcher.env("GSETTINGS_BACKEND", "memory").env("XDG_RUNTIME_DIR", desktop.oriel.home());
        let launcher = Running::start(launcher.stdout(Stdio::null()).stderr(Stdio::null()));
        let connect = |address: &str| block_on(Builder::address(address).build()).unwrap();
        let session = connect(&desktop.oriel.session_bus_address());
        let address: String = wait_for("the accessibility bus", || {
            let name = Some(LAUNCHER_NAME);
            let reply = block_on(session.call_method(name, LAUNCHER_PATH, name, "GetAddress", &()));
            reply.ok()?.body().deserialize().ok()
        });
        let heard = overhear(&connect(&address));
        let bus = connect(&address);
        Some(Self { session, bus, heard, launcher, _session_bus: session_bus })
    }

    /// Tells the desktop's programs whether a reader listens.
    pub fn listen(&self, listens: bool) {
        let change = ("org.a11y.Status", "IsEnabled", Variant::Bool(listens));
        let name = Some(LAUNCHER_NAME);
        block_on(self.session.call_method(name, LAUNCHER_PATH, Some(PROPERTIES), "Set", &change))
            .unwrap();
    }

    /// `None` if the node has gone.
    fn call<Arguments>(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        arguments: &Arguments,
    ) -> Option<zbus::Message>
    where
        Arguments: serde::Serialize + zbus::DynamicType,
    {
        let (program, path) = object;
        block_on(self.bus.call_method(
            Some(program.as_str()),
            path,
            Some(interface),
            method,
            arguments,
        ))
        .ok()
    }

    fn property(&self, object: &Object, interface: &str, name: &str) -> Option<OwnedVariant> {
        self.call(object, PROPERTIES, "Get", &(interface, name))?.body().deserialize().ok()
    }

    /// Every node of every program.
    pub fn nodes(&self) -> Vec<Object> {
        let root = "/org/a11y/atspi/accessible/root".try_into().unwrap();
        let mut nodes: Vec<Object> = vec![("org.a11y.atspi.Registry".into(), root)];
        let mut visited = 0;
        while let Some(node) = nodes.get(visited) {
            let reply = self.call(node, ACCESSIBLE, "GetChildren", &());
            let children = reply.and_then(|reply| reply.body().deserialize::<Vec<Object>>().ok());
            nodes.extend(children.unwrap_or_default());
            visited += 1;
        }
        nodes.split_off(1)
    }

    pub fn name(&self, object: &Object) -> Option<String> {
        self.property(object, ACCESSIBLE, "Name")?.try_into().ok()
    }

    #[track_caller]
    pub fn wait_for_name(&self, name: &str) -> Object {
        wait_for(name, || {
            self.nodes().into_iter().find(|node| self.name(node).as_deref() == Some(name))
        })
    }

    /// Waits until a node of this role has the focus.
    #[track_caller]
    pub fn wait_for_focus(&self, role: Role) -> Object {
        const FOCUSED: u32 = 1 << 12;
        let is_it = |node: &Object| {
            let states: Vec<u32> =
                self.call(node, ACCESSIBLE, "GetState", &())?.body().deserialize().ok()?;
            let has: u32 =
                self.call(node, ACCESSIBLE, "GetRole", &())?.body().deserialize().ok()?;
            Some(states[0] & FOCUSED != 0 && has == role as u32)
        };
        wait_for(&format!("the focus on a {role:?}"), || {
            self.nodes().into_iter().find(|node| is_it(node) == Some(true))
        })
    }

    pub fn text(&self, object: &Object) -> Option<String> {
        self.call(object, "org.a11y.atspi.Text", "GetText", &(0, -1))?.body().deserialize().ok()
    }

    pub fn caret(&self, object: &Object) -> Option<i32> {
        self.property(object, "org.a11y.atspi.Text", "CaretOffset")?.try_into().ok()
    }

    pub fn selection(&self, object: &Object) -> Option<(i32, i32)> {
        self.call(object, "org.a11y.atspi.Text", "GetSelection", &0)?.body().deserialize().ok()
    }

    #[track_caller]
    pub fn click(&self, object: &Object) {
        // A node is listed a moment before it can be called.
        wait_for("a click", || self.call(object, "org.a11y.atspi.Action", "DoAction", &0));
    }

    /// Waits until these words have been heard, and returns all that was heard since the last call.
    #[track_caller]
    pub fn wait_to_hear(&self, words: &str) -> String {
        wait_for(&format!("to hear {words:?}"), || {
            let mut heard = self.heard.lock().unwrap();
            heard.concat().contains(words).then(|| std::mem::take(&mut *heard).concat())
        })
    }
}

impl Drop for ScreenReader {
    fn drop(&mut self) {
        // Unlike a kill, this lets it end its bus.
        signal(self.launcher.id(), "TERM");
        _ = self.launcher.wait();
    }
}

/// AT-SPI's numbers.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    MenuItem = 35,
    Password = 40,
    Terminal = 60,
}

/// Gathers what a reader would speak, until the bus ends.
fn overhear(bus: &Connection) -> Arc<Mutex<Vec<String>>> {
    let rule = "type='signal',interface='org.a11y.atspi.Event.Object'";
    let mut events = block_on(MessageStream::for_match_rule(rule, bus, None)).unwrap();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let all_heard = heard.clone();
    std::thread::spawn(move || {
        while let Some(Ok(event)) = block_on(events.next()) {
            type Body = (String, i32, i32, OwnedVariant, HashMap<String, OwnedVariant>);
            let (detail, _, _, data, _): Body = event.body().deserialize().unwrap();
            let member = event.header().member().unwrap().to_string();
            if member == "Announcement" || (member == "TextChanged" && detail == "insert") {
                heard.lock().unwrap().push(data.try_into().unwrap());
            }
        }
    });
    all_heard
}
