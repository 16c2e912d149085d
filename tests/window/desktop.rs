//! An Xvfb with one Oriel on it: keys and clicks go in through xdotool, pixels come out through xwd.

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use oriel_test_support::{
    ALL_ACCESS, Instance, Running, Value, json, require, run, signal, wait_for, wait_until,
};

/// A cell, the padding and the tab bar with the default settings, in pixels.
pub const CELL_WIDTH: u32 = 9;
pub const CELL_HEIGHT: u32 = 20;
pub const PADDING: u32 = 8;
pub const BAR: u32 = 36;
/// The default themes' backgrounds.
pub const DARK: u32 = 0x15171c;
pub const LIGHT: u32 = 0xfbfbfc;

/// The default theme's colours for a session that is blocked, has failed or has finished.
pub const BLOCKED: u32 = 0xe8c272;
pub const FAILED: u32 = 0xf0707a;
pub const FINISHED: u32 = 0x8fd08a;

/// A command that reports a coding agent's state.
pub fn report(state: &str) -> String {
    format!("printf '\\033]7501;state={state}\\033\\\\'")
}

/// Shows every byte that it is sent.
pub const SHOW_BYTES: &str = "stty -icanon -echo -isig -icrnl; echo ready; exec cat -v";

/// The middle of a cell of a lone pane.
pub fn cell(row: u32, col: u32) -> (u32, u32) {
    (
        PADDING + col * CELL_WIDTH + CELL_WIDTH / 2,
        BAR + PADDING + row * CELL_HEIGHT + CELL_HEIGHT / 2,
    )
}

pub struct Desktop {
    pub oriel: Instance,
    pub display: String,
    server: Running,
}

impl Desktop {
    /// With full agent access. `None` if the test must be skipped.
    pub fn new(settings: &str) -> Option<Self> {
        Self::with_settings(&format!("{settings}\n{ALL_ACCESS}"))
    }

    pub fn with_settings(settings: &str) -> Option<Self> {
        if !["Xvfb", "xdotool", "xwd", "xclip", "bash"].into_iter().all(require) {
            return None;
        }
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1000x700x24".split(' '));
        let mut server = Running::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let oriel = Instance::with_settings(settings);
        oriel.write(".bashrc", "PS1='$ '\n");
        oriel.write(".bash_profile", "PS1='$ '\n");
        oriel.write(".hushlogin", "");
        Some(Self { oriel, display: format!(":{}", number.trim()), server })
    }

    /// A program on this display, with `~/bin` first in its `PATH`.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.oriel.program(program);
        let path =
            format!("{}/bin:{}", self.oriel.home().display(), std::env::var("PATH").unwrap());
        command.env("DISPLAY", &self.display).env("PATH", path).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    pub fn command(&self) -> Command {
        self.program(oriel_test_support::binary())
    }

    /// Installs a program that appends its arguments, each in brackets, to the file returned.
    pub fn spy(&self, name: &str) -> PathBuf {
        let script = "#!/bin/sh\necho \"$(printf '[%s]' \"$@\")\" >> \"$0.log\"\n";
        let path = self.oriel.write(&format!("bin/{name}"), script);
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        self.oriel.write(&format!("bin/{name}.log"), "")
    }

    /// Opens a window, and waits until it has the keyboard.
    pub fn launch(&self, command: &mut Command) -> Window {
        let process = Running::start(command);
        let pid = process.id().to_string();
        let search = ["search", "--all", "--onlyvisible", "--pid", &pid, "--class", "^oriel$"];
        let id = wait_for("the window", || {
            run(self.program("xdotool").args(search)).stdout.lines().next().map(str::to_owned)
        });
        wait_until("it to take the keyboard", || {
            run(self.program("xdotool").args(["getwindowfocus", "-f"])).stdout.trim() == id
        });
        Window { process, id }
    }

    /// A window with a shell at its prompt, and that shell's session.
    pub fn shell(&self) -> (Window, String) {
        let window = self.launch(&mut self.command());
        let session = self.focused();
        self.oriel.wait_for_text(&session, "$");
        (window, session)
    }

    /// A window with a script that has printed `ready`, and its session.
    pub fn script(&self, script: &str) -> (Window, String) {
        let window = self.launch(self.command().args(["-e", "bash", "-c", script]));
        let session = self.focused();
        self.oriel.wait_for_text(&session, "ready");
        self.catch_up(&session);
        (window, session)
    }

    /// Waits until the window has heard all that the host knows, and the host what it asked for.
    pub fn catch_up(&self, session: &str) {
        let mut last = Vec::new();
        wait_until("the window to catch up", || {
            let now = self.live_capture(session);
            std::mem::replace(&mut last, now) == last
        });
    }

    pub fn live_capture(&self, session: &str) -> Vec<u8> {
        let capture =
            self.oriel.call("capture_screen", json!({ "session": session, "mode": "live" }));
        std::fs::read(capture["path"].as_str().unwrap()).unwrap()
    }

    pub fn sessions(&self) -> Vec<Value> {
        let list = self.oriel.try_call("list_sessions", json!({})).unwrap_or_default();
        let sessions = list["sessions"].as_array().cloned().unwrap_or_default();
        sessions.into_iter().filter(|session| session["status"] != "exited").collect()
    }

    /// Waits until so many sessions are on screen, and gives them.
    #[track_caller]
    pub fn visible(&self, count: usize) -> Vec<Value> {
        wait_for(&format!("{count} visible sessions"), || {
            let visible = self.sessions().into_iter().filter(|session| session["visible"] == true);
            Some(visible.collect::<Vec<_>>()).filter(|visible| visible.len() == count)
        })
    }

    /// The session that has the keyboard.
    #[track_caller]
    pub fn focused(&self) -> String {
        wait_for("a focused session", || {
            let mut ids = self.sessions().into_iter().map(|session| id(&session));
            ids.find(|id| self.has_focus(id))
        })
    }

    #[track_caller]
    pub fn wait_for_focus(&self, session: &str) {
        wait_until(&format!("{session} to have the keyboard"), || self.has_focus(session));
    }

    /// Waits until another session than this has the keyboard, and gives that.
    #[track_caller]
    pub fn focus_leaves(&self, session: &str) -> String {
        wait_for("the focus to move", || Some(self.focused()).filter(|id| id != session))
    }

    pub fn has_focus(&self, session: &str) -> bool {
        let metadata = self.oriel.try_call("read_metadata", json!({ "session": session }));
        metadata.is_ok_and(|metadata| metadata["focused"] == true)
    }

    #[track_caller]
    pub fn wait_for_size(&self, session: &str, wanted: impl Fn(u64, u64) -> bool) {
        wait_until("a pane's new size", || {
            let screen = self.oriel.call("read_screen", json!({ "session": session }));
            wanted(screen["cols"].as_u64().unwrap(), screen["rows"].as_u64().unwrap())
        });
    }

    #[track_caller]
    pub fn xdotool(&self, words: &str) -> String {
        run(self.program("xdotool").args(words.split_whitespace())).success()
    }

    #[track_caller]
    pub fn keys(&self, keys: &str) {
        self.xdotool(&format!("key --delay 0 {keys}"));
    }

    #[track_caller]
    pub fn type_text(&self, text: &str) {
        run(self.program("xdotool").args(["type", "--delay", "0", "--", text])).success();
    }

    pub fn click(&self, (x, y): (u32, u32), button: u8, times: u8) {
        self.xdotool(&format!("mousemove {x} {y} click --delay 0 --repeat {times} {button}"));
    }

    pub fn drag(&self, (x, y): (u32, u32), (to_x, to_y): (u32, u32)) {
        self.xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {to_x} {to_y} mouseup 1"));
    }

    /// `board` is `clipboard` or `primary`.
    pub fn board(&self, board: &str) -> String {
        run(self.program("xclip").args(["-o", "-selection", board])).stdout
    }

    #[track_caller]
    pub fn wait_for_board(&self, board: &str, text: &str) {
        let mut last = String::new();
        wait_until(&format!("{text:?} in the {board}"), || {
            let now = self.board(board);
            if now != last {
                println!("the {board} holds {:?}", now.get(..200).unwrap_or(&now));
            }
            last = now;
            last == text
        });
    }

    /// Holds `text` in the clipboard while the result lives.
    pub fn set_clipboard(&self, text: &str) -> Running {
        let mut xclip = self.program("xclip");
        xclip.args(["-quiet", "-selection", "clipboard"]).stdin(Stdio::piped());
        let mut owner = Running::start(xclip.stdout(Stdio::null()).stderr(Stdio::null()));
        owner.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        self.wait_for_board("clipboard", text);
        owner
    }

    /// Whether the window's thread, which draws, sleeps through more than one blink.
    pub fn sleeps_undisturbed(&self, window: &Window) -> bool {
        let wakes = || {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", window.process.id())).unwrap();
            status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
        };
        let cursor = self.oriel.call("list_sessions", json!({}))["cursor"].clone();
        let before = wakes();
        let waited =
            self.oriel.call("wait_for_events", json!({ "cursor": cursor, "timeout_ms": 1200 }));
        waited["events"] == json!([]) && wakes() == before
    }

    /// The whole screen at one instant.
    pub fn picture(&self) -> Picture {
        // xwd lists every window first, and fails if one closes meanwhile.
        oriel_test_support::wait_for("a dump of the screen", || {
            let dump = self.program("xwd").args(["-root", "-silent"]).output().unwrap();
            dump.status.success().then_some(Picture(dump.stdout))
        })
    }

    #[track_caller]
    pub fn wait_for_pixel(&self, at: (u32, u32), color: u32) {
        wait_until(&format!("{color:06x} at {at:?}"), || self.picture().pixel(at) == color);
    }

    /// Waits until a colour is somewhere on the screen, or nowhere.
    #[track_caller]
    pub fn wait_for_color(&self, color: u32, present: bool) {
        wait_until(&format!("{color:06x} to be present: {present}"), || {
            self.picture().has(color, 0..700) == present
        });
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its socket.
        signal(self.server.id(), "TERM");
        _ = self.server.wait();
    }
}

pub fn id(session: &Value) -> String {
    session["session"].as_str().unwrap().into()
}

/// Killed when it is dropped.
pub struct Window {
    pub process: Running,
    pub id: String,
}

/// An X window dump of 32 bits a pixel.
pub struct Picture(Vec<u8>);

impl Picture {
    fn row(&self, y: u32) -> &[[u8; 4]] {
        let field = |index: usize| u32::from_be_bytes(self.0.as_chunks().0[index]) as usize;
        let pixels = field(0) + 12 * field(19);
        let stride = field(12);
        self.0[pixels + y as usize * stride..][..stride].as_chunks().0
    }

    /// As `0xRRGGBB`.
    pub fn pixel(&self, (x, y): (u32, u32)) -> u32 {
        u32::from_le_bytes(self.row(y)[x as usize]) & 0xff_ffff
    }

    pub fn has(&self, color: u32, mut rows: Range<u32>) -> bool {
        let [blue, green, red, _] = color.to_le_bytes();
        rows.any(|y| self.row(y).iter().any(|&[b, g, r, _]| b == blue && g == green && r == red))
    }

    /// Whether a mark of this colour is in an area. Thin strokes cover no pixel wholly.
    pub fn has_mark(&self, color: u32, columns: Range<usize>, mut rows: Range<u32>) -> bool {
        let wanted = color.to_le_bytes();
        let is_near = |pixel: &[u8; 4]| (0..3).all(|at| pixel[at].abs_diff(wanted[at]) < 24);
        rows.any(|y| self.row(y)[columns.clone()].iter().any(is_near))
    }
}
