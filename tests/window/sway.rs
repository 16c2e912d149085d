//! Sway, nested in a test's X server so that xdotool drives it, and an input method on it.

use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use oriel_test_support::{Running, require, run, wait_for, wait_until};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_registry, wl_seat::WlSeat};
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle, delegate_noop};
use wayland_protocols_misc::zwp_input_method_v2::client::zwp_input_method_manager_v2::ZwpInputMethodManagerV2;
use wayland_protocols_misc::zwp_input_method_v2::client::zwp_input_method_v2::{
    self, ZwpInputMethodV2,
};

use crate::desktop::Desktop;

const CONFIG: &str = "xwayland disable\nswaybg_command -\ndefault_border none\nfocus_follows_mouse no\n\
    focus_on_window_activation focus\noutput * mode 1000x700\n";
const DISPLAY: &str = "wayland-1";
const NOBODY: u32 = 65534;

pub struct Sway {
    _process: Running,
    runtime: tempfile::TempDir,
    control: PathBuf,
    pub desktop: Desktop,
}

impl Sway {
    /// `None` if the test must be skipped.
    pub fn start() -> Option<Self> {
        let is_installed = || ["sway", "swaymsg", "wl-copy", "wl-paste"].into_iter().all(require);
        let desktop = Desktop::new("[window]\ndecorations = false").filter(|_| is_installed())?;
        let runtime = tempfile::tempdir().unwrap();
        let config = runtime.path().join("config");
        std::fs::write(&config, CONFIG).unwrap();
        let control = runtime.path().join("control");
        let mut sway = desktop.program("sway");
        sway.arg("--config").arg(config).current_dir(runtime.path());
        sway.env("XDG_RUNTIME_DIR", runtime.path()).env("SWAYSOCK", &control);
        sway.env("WLR_BACKENDS", "x11").env("WLR_RENDERER", "pixman").env("HOME", runtime.path());
        // Sway is not to be run as root.
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(runtime.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        let process = Running::start(sway.stdout(Stdio::null()).stderr(Stdio::null()));
        let sway = Self { _process: process, runtime, control, desktop };
        wait_until("sway", || sway.message("nop"));
        Some(sway)
    }

    /// Says whether sway has carried it out.
    pub fn message(&self, words: &str) -> bool {
        run(self.program("swaymsg").arg("--socket").arg(&self.control).arg(words)).code == 0
    }

    /// A program on this compositor.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.desktop.program(program);
        command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", DISPLAY);
        command.env("XDG_RUNTIME_DIR", self.runtime.path());
        command
    }

    pub fn input_method(&self) -> InputMethod {
        let socket = UnixStream::connect(self.runtime.path().join(DISPLAY)).unwrap();
        let connection = Connection::from_socket(socket).unwrap();
        let (globals, events) = registry_queue_init::<Heard>(&connection).unwrap();
        let queue = events.handle();
        let seat: WlSeat = globals.bind(&queue, 1..=1, ()).unwrap();
        let manager: ZwpInputMethodManagerV2 = globals.bind(&queue, 1..=1, ()).unwrap();
        let method = manager.get_input_method(&seat, &queue, ());
        let mut input_method = InputMethod { method, events, heard: Heard::default() };
        input_method.events.roundtrip(&mut input_method.heard).unwrap();
        input_method
    }
}

pub struct InputMethod {
    method: ZwpInputMethodV2,
    events: EventQueue<Heard>,
    heard: Heard,
}

#[derive(Default)]
struct Heard {
    is_active: bool,
    serial: u32,
}

impl InputMethod {
    /// Types `done` and shows `composing`, once a window takes text.
    pub fn send(&mut self, done: &str, composing: &str) {
        let serial = wait_for("a window that takes text", || {
            self.events.roundtrip(&mut self.heard).unwrap();
            self.heard.is_active.then_some(self.heard.serial)
        });
        if !done.is_empty() {
            self.method.commit_string(done.into());
        }
        self.method.set_preedit_string(composing.into(), 0, 0);
        self.method.commit(serial);
        self.events.roundtrip(&mut self.heard).unwrap();
    }
}

delegate_noop!(Heard: ignore WlSeat);
delegate_noop!(Heard: ZwpInputMethodManagerV2);

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for Heard {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<ZwpInputMethodV2, ()> for Heard {
    fn event(
        heard: &mut Self,
        _: &ZwpInputMethodV2,
        event: zwp_input_method_v2::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            zwp_input_method_v2::Event::Activate => heard.is_active = true,
            zwp_input_method_v2::Event::Deactivate => heard.is_active = false,
            zwp_input_method_v2::Event::Done => heard.serial += 1,
            _ => {}
        }
    }
}
