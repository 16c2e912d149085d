//! The window on Wayland, under Weston. Weston takes its input from the X server that it
//! is nested in, so xdotool still drives it.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use oriel_test_support::{Running, json, require, wait_until};

use crate::desktop::Desktop;

#[test]
fn it_draws_types_copies_pastes_and_resizes_on_wayland() {
    // Weston 10's software renderer sometimes crashes while it draws winit's decorations.
    let settings = "[window]\nsize = '60x15'\ndecorations = false";
    let Some(desktop) = Desktop::new(settings).filter(|_| require("weston")) else {
        return;
    };
    let runtime = desktop.oriel.write("run/file", "").with_file_name("");
    std::fs::set_permissions(&runtime, std::fs::Permissions::from_mode(0o700)).unwrap();
    let mut weston = desktop.program("weston");
    weston.args("--backend=x11-backend.so --use-pixman --no-config --socket=display --width=1000 --height=700".split(' '));
    let _weston = Running::start(
        weston.env("XDG_RUNTIME_DIR", &runtime).stdout(Stdio::null()).stderr(Stdio::null()),
    );
    wait_until("the compositor", || runtime.join("display").exists());
    let compositor = desktop.xdotool("search --sync --onlyvisible --class weston");
    desktop.xdotool(&format!("windowfocus --sync {}", compositor.trim()));

    let mut command = desktop.command();
    command
        .env_remove("DISPLAY")
        .env("XDG_RUNTIME_DIR", &runtime)
        .env("WAYLAND_DISPLAY", "display");
    let mut window = Running::start(&mut command);
    let session = desktop.focused();
    desktop.oriel.wait_for_text(&session, "$");
    desktop.type_text("printf '\\033[48;2;255;0;0m%x\\033[m\\n' 12345678 99\n");
    desktop.wait_for_color(0xff0000, true);
    desktop.oriel.wait_for_text(&session, "63\n$");
    desktop.keys("ctrl+shift+y a ctrl+shift+v");
    desktop.oriel.wait_for_text(&session, "63\n$ 12345678");

    let resized = desktop
        .oriel
        .try_call("resize_session", json!({ "session": session, "cols": 70, "rows": 20 }));
    assert_eq!(resized.unwrap()["exact"], true);
    desktop.keys("ctrl+shift+q");
    assert_eq!(window.finish(), 0);
}
