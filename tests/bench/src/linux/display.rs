//! A private Xvfb, whose pixels can be watched and whose keys can be pressed. For Wayland, sway runs
//! on it and draws with the CPU.

use std::fs::File;
use std::io::{BufRead, BufReader, IoSlice};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use oriel_test_support::{Instance, PATIENCE, Running, signal, wait_until};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{self, ConnectionExt as _, InputFocus, MapState};
use x11rb::rust_connection::RustConnection;

pub const WIDTH: u64 = 1280;
pub const HEIGHT: u64 = 1024;

/// A pixel in the patch of the `blink` role, if the pane starts at the left edge.
pub const PATCH: Probe = Probe { x: 300, y: 60 };

/// The pixel that is watched.
#[derive(Clone, Copy)]
pub struct Probe {
    pub x: u64,
    pub y: u64,
}

/// Key codes of the default keyboard.
pub mod key {
    pub const A: u8 = 38;
    pub const B: u8 = 56;
    pub const C: u8 = 54;
    pub const F: u8 = 41;
    pub const G: u8 = 42;
    pub const Q: u8 = 24;
    pub const T: u8 = 28;
    pub const V: u8 = 55;
    pub const SEMICOLON: u8 = 47;
    pub const SLASH: u8 = 61;
    pub const ENTER: u8 = 36;
    pub const ESCAPE: u8 = 9;
    pub const END: u8 = 115;
    pub const ONE: u8 = 10;
    pub const CTRL: u8 = 37;
    pub const SHIFT: u8 = 50;
    pub const ALT: u8 = 64;
}

pub struct Display {
    pub probe: Probe,
    /// The value for `DISPLAY`.
    name: String,
    /// sway, and its socket.
    compositor: Option<(Running, PathBuf)>,
    width: u64,
    /// What the framebuffer's file has before its pixels.
    header_bytes: u64,
    connection: RustConnection,
    framebuffer: File,
    server: Running,
    folder: Instance,
}

impl Display {
    /// `None`, with a note, where Xvfb is not installed.
    pub fn start(width: u64, height: u64) -> Option<Self> {
        require("Xvfb")?;
        let folder = Instance::new();
        let mut command = folder.program("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -nocursor -noreset -screen 0".split(' '));
        command.arg(format!("{width}x{height}x24")).arg("-fbdir").arg(folder.home());
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number =
            BufReader::new(server.stdout.take()?).lines().next().expect("a display").unwrap();
        let name = format!(":{number}");
        let (connection, _) = RustConnection::connect(Some(&name)).unwrap();
        let framebuffer = File::open(folder.home().join("Xvfb_screen0")).unwrap();
        let compositor = None;
        Some(Self {
            probe: PATCH,
            name,
            compositor,
            width,
            header_bytes: framebuffer.metadata().unwrap().len() - width * height * 4,
            connection,
            framebuffer,
            server,
            folder,
        })
    }

    /// A display on which each window fills the screen. `None`, with a note, where sway is not
    /// installed or does not start, as older releases do not for root.
    pub fn start_wayland(width: u64, height: u64) -> Option<Self> {
        require("sway")?;
        let mut display = Self::start(width, height)?;
        let settings = format!(
            "xwayland disable\nswaybg_command -\ndefault_border none\noutput * mode --custom {width}x{height}\n"
        );
        let mut sway = display.folder.program("sway");
        sway.arg("--config").arg(display.folder.write("sway", settings));
        sway.env("DISPLAY", &display.name).env("XDG_RUNTIME_DIR", display.folder.home());
        sway.env("WLR_BACKENDS", "x11").env("WLR_RENDERER", "pixman");
        let mut sway = Running::start(sway.stdout(Stdio::null()).stderr(Stdio::null()));
        let socket = display.folder.home().join("wayland-1");
        let mut has_ended = || sway.try_wait().unwrap().is_some();
        wait_until("sway's window", || {
            has_ended() || (socket.exists() && display.top_window().is_some())
        });
        if has_ended() {
            println!("(sway does not start)");
            return None;
        }
        display.compositor = Some((sway, socket));
        Some(display)
    }

    /// Has the command's window open here.
    pub fn serve(&self, command: &mut Command) {
        match &self.compositor {
            Some((_, socket)) => {
                command.env("WAYLAND_DISPLAY", socket).env("XDG_RUNTIME_DIR", self.folder.home())
            }
            None => command.env("DISPLAY", &self.name).env("WINIT_X11_SCALE_FACTOR", "1"),
        };
    }

    /// The colour of the watched pixel.
    pub fn pixel(&self) -> [u8; 3] {
        let Probe { x, y } = self.probe;
        let offset = self.header_bytes + (y * self.width + x) * 4;
        let mut pixel = [0; 3];
        self.framebuffer.read_exact_at(&mut pixel, offset).unwrap();
        pixel.reverse();
        pixel
    }

    /// Waits until the watched pixel has this colour.
    #[track_caller]
    pub fn wait_for(&self, color: [u8; 3]) {
        self.watch(|pixel| pixel == color);
    }

    #[track_caller]
    pub fn wait_for_other_than(&self, color: [u8; 3]) {
        self.watch(|pixel| pixel != color);
    }

    #[track_caller]
    fn watch(&self, is_wanted: impl Fn([u8; 3]) -> bool) {
        let start = Instant::now();
        while !is_wanted(self.pixel()) {
            assert!(start.elapsed() < PATIENCE, "the pixel stayed {:?}", self.pixel());
            std::thread::sleep(Duration::from_micros(50));
        }
    }

    fn top_window(&self) -> Option<u32> {
        let x = &self.connection;
        let windows = x.query_tree(x.setup().roots[0].root).unwrap().reply().unwrap().children;
        let shown = |window: &u32| {
            let attributes = x.get_window_attributes(*window).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
        };
        windows.into_iter().rfind(shown)
    }

    /// Gives the topmost window the keyboard, as a window manager would.
    pub fn focus(&self) {
        let window = self.top_window().expect("a window");
        self.connection
            .set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)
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

fn require(program: &str) -> Option<PathBuf> {
    let found = oriel_test_support::find_program(program);
    if found.is_none() {
        println!("({program} is not installed)");
    }
    found
}

impl Drop for Display {
    /// Lets the server remove its socket and lock file.
    fn drop(&mut self) {
        self.compositor = None;
        signal(self.server.id(), "TERM");
        let _ = self.server.wait();
    }
}
