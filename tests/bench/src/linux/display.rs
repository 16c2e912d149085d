//! A private Xvfb, whose pixels can be watched and whose keys can be pressed.

use std::fs::File;
use std::io::{BufRead, BufReader, IoSlice};
use std::os::unix::fs::FileExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use oriel_test_support::{Instance, PATIENCE, Running, signal};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{self, ConnectionExt as _, InputFocus, MapState};
use x11rb::rust_connection::RustConnection;

const WIDTH: u64 = 1280;
const HEIGHT: u64 = 1024;

/// Key codes of the default keyboard.
pub mod key {
    pub const A: u8 = 38;
    pub const T: u8 = 28;
    pub const ONE: u8 = 10;
    pub const CTRL: u8 = 37;
    pub const SHIFT: u8 = 50;
    pub const ALT: u8 = 64;
}

pub struct Display {
    /// The value for `DISPLAY`.
    pub name: String,
    /// How far from the left edge the pane starts.
    pub pane_left: u64,
    connection: RustConnection,
    framebuffer: File,
    server: Running,
    _folder: Instance,
}

impl Display {
    /// `None`, with a note, where Xvfb is not installed.
    pub fn start() -> Option<Self> {
        if oriel_test_support::find_program("Xvfb").is_none() {
            println!("(Xvfb is not installed)");
            return None;
        }
        let folder = Instance::new();
        let mut command = folder.program("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -nocursor -noreset -screen 0".split(' '));
        command.arg(format!("{WIDTH}x{HEIGHT}x24")).arg("-fbdir").arg(folder.home());
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number =
            BufReader::new(server.stdout.take()?).lines().next().expect("a display").unwrap();
        let name = format!(":{number}");
        let (connection, _) = RustConnection::connect(Some(&name)).unwrap();
        let framebuffer = File::open(folder.home().join("Xvfb_screen0")).unwrap();
        Some(Self { name, pane_left: 0, connection, framebuffer, server, _folder: folder })
    }

    /// Waits until the pixel under the patch of the `blink` role has this colour.
    pub fn wait_for(&self, color: [u8; 3]) {
        let (x, y) = (self.pane_left + 300, 60);
        let start = Instant::now();
        let pixels = self.framebuffer.metadata().unwrap().len() - WIDTH * HEIGHT * 4;
        loop {
            let mut pixel = [0; 3];
            self.framebuffer.read_exact_at(&mut pixel, pixels + (y * WIDTH + x) * 4).unwrap();
            pixel.reverse();
            if pixel == color {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "the pixel stayed {pixel:?}, not {color:?}");
            std::thread::sleep(Duration::from_micros(50));
        }
    }

    /// Gives the topmost window the keyboard, as a window manager would.
    pub fn focus(&self) {
        let x = &self.connection;
        let windows = x.query_tree(x.setup().roots[0].root).unwrap().reply().unwrap().children;
        let shown = |window: &u32| {
            let attributes = x.get_window_attributes(*window).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
        };
        let window = windows.into_iter().rfind(shown).expect("a window");
        x.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)
            .unwrap()
            .check()
            .unwrap();
    }

    /// Presses `keys` in order, and releases them.
    pub fn press(&self, keys: &[u8]) {
        let xtest = self.connection.extension_information("XTEST").unwrap().expect("XTEST");
        let presses = keys.iter().map(|key| (xproto::KEY_PRESS_EVENT, key));
        let releases = keys.iter().rev().map(|key| (xproto::KEY_RELEASE_EVENT, key));
        for (kind, &key) in presses.chain(releases) {
            // This is XTEST's FakeInput request, written by hand because Cargo would build x11rb's
            // feature for it into the window too.
            let mut request = [0; 36];
            let [low, high] = 9u16.to_ne_bytes();
            request[..6].copy_from_slice(&[xtest.major_opcode, 2, low, high, kind, key]);
            self.connection.send_request_without_reply(&[IoSlice::new(&request)], vec![]).unwrap();
        }
        self.connection.flush().unwrap();
    }
}

impl Drop for Display {
    /// Lets the server remove its socket and lock file.
    fn drop(&mut self) {
        signal(self.server.id(), "TERM");
        let _ = self.server.wait();
    }
}
