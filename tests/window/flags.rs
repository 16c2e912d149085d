//! The flags that shape a window.

use std::process::Stdio;

use oriel_test_support::{Running, json, require, run, wait_until};

use crate::desktop::{Desktop, cell};

#[test]
fn hold_keeps_the_output_until_enter_and_passes_on_the_code() {
    let Some(desktop) = Desktop::new("") else { return };
    let script = "printf '\\033[48;2;255;0;0m \\033[m'; exit 3";
    let mut window = desktop.launch(desktop.command().args(["--hold", "-e", "sh", "-c", script]));
    // The message about the exit lies over the bottom of the pane.
    wait_until("the output and the message", || {
        let picture = desktop.picture();
        picture.pixel(cell(0, 0)) == 0xff0000 && picture.pixel((458, 636)) != crate::desktop::DARK
    });
    desktop.keys("Return");
    assert_eq!(window.process.finish(), 3);
}

#[test]
fn a_held_pane_outlasts_the_host_and_its_command_is_not_run_again() {
    let script = "echo ran >>~/runs; echo kept; exit 3";
    let profile = format!("[profiles.once]\ncommand = ['sh', '-c', '{script}']");
    for start in [&["--profile", "once"][..], &["-e", "sh", "-c", script]] {
        let Some(desktop) = Desktop::new(&profile) else { return };
        let mut window = desktop.launch(desktop.command().arg("--hold").args(start));
        let is_held = || {
            let list = desktop.oriel.try_call("list_sessions", json!({})).unwrap_or_default();
            let first = &list["sessions"][0];
            first["status"] == "exited" && first["visible"] == true && list["sessions"][1].is_null()
        };
        wait_until("the pane is held", is_held);
        desktop.oriel.run(&["host", "restart"]).success();
        wait_until("the pane is held again", is_held);
        desktop.keys("Return");
        assert_eq!(window.process.finish(), 3);
        assert_eq!(std::fs::read_to_string(desktop.oriel.home().join("runs")).unwrap(), "ran\n");
    }
}

#[test]
fn a_command_that_outlives_its_window_has_not_succeeded() {
    let Some(desktop) = Desktop::new("") else { return };
    let (mut window, _) = desktop.script("echo ready; sleep 99");
    desktop.keys("ctrl+shift+q");
    assert_eq!(window.process.finish(), 125);
}

#[test]
fn an_option_counts_for_its_window_alone_and_outlasts_a_change_of_the_file() {
    let Some(desktop) = Desktop::new("") else { return };
    run(desktop.command().args(["-o", "font.size=huge"])).assert_fails(2, "-o font.size=huge");
    run(desktop.command().args(["-o", "access.act=all"])).assert_fails(2, "settings file");
    let options = ["-o", "window.size=40x10", "-o", "theme.dark.background=#0000ff"];
    let _window = desktop.launch(desktop.command().args(options));
    let session = desktop.focused();
    desktop.wait_for_size(&session, |cols, rows| (cols, rows) == (40, 10));
    let file = desktop.oriel.oriel_home().join("config.toml");
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, format!("window.padding = 17\n{text}")).unwrap();
    desktop.wait_for_size(&session, |cols, _| cols == 38);
    desktop.wait_for_pixel(cell(5, 5), 0x0000ff);

    let _plain = desktop.launch(desktop.command().args(["--cwd", "."]));
    desktop.wait_for_pixel(cell(5, 5), crate::desktop::DARK);
}

#[test]
fn a_window_takes_a_class_and_starts_maximized() {
    let Some(desktop) = Desktop::new("").filter(|_| require("openbox")) else { return };
    let _manager =
        Running::start(desktop.program("openbox").stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("the window manager", || {
        run(desktop.program("xdotool").arg("get_num_desktops")).code == 0
    });
    let _window = Running::start(desktop.command().args(["--class", "scratch", "--maximized"]));
    wait_until("its class", || {
        run(desktop.program("xdotool").args(["search", "--class", "^scratch$"])).code == 0
    });
    desktop.wait_for_size(&desktop.focused(), |cols, _| cols == (1000 - 16) / 9);
}

#[test]
fn a_window_is_no_larger_than_the_screen() {
    let Some(desktop) = Desktop::new("") else { return };
    let window = desktop.launch(desktop.command().env("WINIT_X11_SCALE_FACTOR", "2"));
    assert!(desktop.xdotool(&format!("getwindowgeometry {}", window.id)).contains("900x630"));
}
