//! Another program on the X server, from which a file is dragged by the XDND protocol.

use std::path::Path;

use oriel_test_support::wait_for;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::desktop::{Desktop, Window};

/// How the program goes about it.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// It talks to the window's proxy, and gives its list the type of any text.
    LikeTk,
    /// It knows nothing of proxies.
    Direct,
}

/// Drops a file at a place on the screen, and returns once the window has said that it has taken it.
pub fn drop_file(desktop: &Desktop, window: &Window, path: &Path, at: (u32, u32), manner: Manner) {
    let (server, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let atom =
        |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let root = server.setup().roots[screen].root;
    let source = server.generate_id().unwrap();
    let class = WindowClass::INPUT_ONLY;
    server.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
    server.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME).unwrap();
    let target: u32 = window.id.parse().unwrap();
    let proxy = wait_for("the window's proxy", || {
        let proxy = server.get_property(false, target, atom("XdndProxy"), AtomEnum::WINDOW, 0, 1);
        proxy.unwrap().reply().unwrap().value32()?.next()
    });
    let (receiver, list_type) = match manner {
        Manner::LikeTk => (proxy, atom("UTF8_STRING")),
        Manner::Direct => (target, atom("text/uri-list")),
    };
    let send = |name, data: [u32; 5]| {
        let message = ClientMessageEvent::new(32, target, atom(name), data);
        server.send_event(false, receiver, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    };
    // Hands the list to whoever asks, until the window says `name`.
    let hear = |name| {
        wait_for(name, || match server.poll_for_event().unwrap()? {
            Event::ClientMessage(said) if said.type_ == atom(name) => Some(said.data.as_data32()),
            Event::SelectionRequest(asked) => {
                let list = format!("file://{}\r\n", path.display());
                let (requestor, property) = (asked.requestor, asked.property);
                let mode = PropMode::REPLACE;
                server
                    .change_property8(mode, requestor, property, list_type, list.as_bytes())
                    .unwrap();
                let done = SelectionNotifyEvent {
                    response_type: SELECTION_NOTIFY_EVENT,
                    sequence: 0,
                    time: asked.time,
                    requestor,
                    selection: asked.selection,
                    target: asked.target,
                    property,
                };
                server
                    .send_event(false, requestor, EventMask::NO_EVENT, done)
                    .unwrap()
                    .check()
                    .unwrap();
                None
            }
            _ => None,
        })
    };

    desktop.xdotool(&format!("mousemove {} {}", at.0, at.1));
    send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), NONE, NONE]);
    send("XdndPosition", [source, 0, at.0 << 16 | at.1, CURRENT_TIME, atom("XdndActionCopy")]);
    let [from, accepts, ..] = hear("XdndStatus");
    assert_eq!((from, accepts & 1), (target, 1));
    send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    assert_eq!(hear("XdndFinished")[..2], [target, 1]);
}
