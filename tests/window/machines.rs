//! Another machine in the window.

use std::process::Stdio;

use oriel_test_support::{Running, TwoMachines, binary, json, run, wait_for, wait_until};

use crate::desktop::{BAR, BLOCKED, Desktop, FAILED};
use crate::drag_source::{Manner, drop_file};
use crate::sway::Sway;

/// The default theme's colour for the banner of an upload.
const ACCENT: u32 = 0x6eaaf5;

/// Gives the desktop's Oriel the profile `box`.
fn add_profile(desktop: &Desktop, machines: &TwoMachines, more_settings: &str) {
    let settings = std::fs::read_to_string(machines.local.settings()).unwrap();
    desktop.oriel.write_settings(&format!("{settings}\n{more_settings}"));
    let ssh = format!("exec {}/bin/ssh \"$@\"", machines.remote.home().display());
    desktop.oriel.write_script("bin/ssh", &ssh);
}

/// Connects from the palette, and waits for the prompt of `box:s1`.
fn connect(desktop: &Desktop) {
    desktop.keys("ctrl+shift+p");
    desktop.type_text("Connect: box");
    desktop.keys("Return");
    wait_until("a shell there", || {
        desktop.sessions().iter().any(|listed| listed["session"] == "box:s1")
    });
    desktop.wait_for_focus("box:s1");
    desktop.oriel.wait_for_status("box:s1", "idle");
}

/// Puts an image on the X11 clipboard.
fn offer_image(desktop: &Desktop, png: &[u8]) -> Running {
    let picture = desktop.oriel.write("picture.png", png);
    let mut xclip = desktop.program("xclip");
    xclip.args(["-quiet", "-selection", "clipboard", "-t", "image/png"]).arg(picture);
    let owner = Running::start(xclip.stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("the image is offered", || {
        let mut offered = desktop.program("xclip");
        offered.args(["-o", "-selection", "clipboard", "-t", "TARGETS"]);
        run(&mut offered).stdout.contains("image/png")
    });
    owner
}

/// Pastes the clipboard's image in `box:s1`, and gives the file that the pasted path names.
fn paste_image(desktop: &Desktop, machines: &TwoMachines) -> Vec<u8> {
    desktop.type_text("cp ");
    desktop.keys("ctrl+shift+v");
    desktop.type_text("part; mv part pasted\n");
    wait_for("the copy", || std::fs::read(machines.remote.home().join("pasted")).ok())
}

/// Whether a banner of this colour lies across a pane at the screen's column `x`.
fn has_banner(desktop: &Desktop, x: u32, color: u32) -> bool {
    let picture = desktop.picture();
    (BAR..700).filter(|y| picture.pixel((x, *y)) == color).count() > 4
}

#[test]
fn the_palette_connects_a_machine_whose_pane_takes_an_image_and_shows_a_dead_link() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    let sshd = &machines.sshd;
    add_profile(&desktop, &machines, "[hooks]\non_attention = ['touch', 'hooked']");
    let (_window, _) = desktop.shell();
    connect(&desktop);

    let _owner = offer_image(&desktop, &desktop.live_capture("box:s1"));
    assert!(paste_image(&desktop, &machines).starts_with(b"\x89PNG"));

    let is_banner_shown = || has_banner(&desktop, 500, BLOCKED);
    sshd.set_silent(true);
    sshd.disconnect();
    wait_until("the pane says that the link is down", is_banner_shown);
    sshd.set_silent(false);
    wait_until("it is back", || !is_banner_shown());
    desktop.oriel.call("wait_for", json!({ "session": "box:s1", "status": ["idle"] }));
    assert!(!desktop.oriel.home().join("hooked").exists(), "the end of the login is no news");
    desktop.oriel.run(&["disconnect", "box"]).success();
}

#[test]
fn an_image_is_pasted_in_a_remote_pane_on_wayland() {
    let (Some(sway), Some(machines)) = (Sway::start(), TwoMachines::apart()) else { return };
    let desktop = &sway.desktop;
    add_profile(desktop, &machines, "[window]\ndecorations = false");
    let _window = Running::start(&mut sway.program(binary()));
    desktop.oriel.wait_for_text(&desktop.focused(), "$");
    connect(desktop);

    let image = desktop.live_capture("box:s1");
    let file = std::fs::File::open(desktop.oriel.write("picture.png", &image)).unwrap();
    let _owner = Running::start(
        sway.program("wl-copy").args(["--foreground", "--type", "image/png"]).stdin(file),
    );
    wait_until("the image is offered", || {
        run(sway.program("wl-paste").arg("--list-types")).stdout.contains("image/png")
    });
    assert!(paste_image(desktop, &machines) == image);
}

#[test]
fn a_dropped_file_goes_to_the_pane_under_it_and_its_upload_shows_until_ctrl_c() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    add_profile(&desktop, &machines, "");
    let (window, local) = desktop.shell();
    run(desktop.command().args(["connect", "box"])).success();
    let beside = json!({ "machine": "box", "command": ["cat"], "beside": local, "side": "right" });
    desktop.oriel.call("spawn_session", beside);
    desktop.visible(2);
    // Counted from the screen's corner, the left place would lie in the right pane.
    desktop.xdotool(&format!("windowmove --sync {} 300 0", window.id));
    let (left, right) = ((650, 300), (950, 300));
    desktop.catch_up(&local);

    for (manner, name) in [(Manner::LikeTk, "first"), (Manner::Direct, "second")] {
        let file = desktop.oriel.write(name, name);
        drop_file(&desktop, &window, &file, right, manner);
        desktop.wait_for_focus("box:s1");
        let uploads = machines.remote.state().join("uploads");
        wait_until("the upload", || {
            let mut files = uploads.read_dir().into_iter().flatten().flatten();
            files.any(|file| std::fs::read(file.path()).is_ok_and(|read| read == name.as_bytes()))
        });
        drop_file(
            &desktop,
            &window,
            &desktop.oriel.write(&format!("{name} private"), ""),
            left,
            manner,
        );
        desktop.wait_for_focus(&local);
        wait_until("its path", || {
            desktop.oriel.screen(&local).replace('\n', "").contains("private'")
        });
        desktop.keys("ctrl+u");
        wait_until("an empty line", || !desktop.oriel.screen(&local).contains('\''));
    }
    assert_eq!(machines.remote.state().join("uploads").read_dir().unwrap().count(), 2);

    machines.sshd.set_rate(Some(100_000));
    let large = desktop.oriel.write("large", vec![0; 20_000_000]);
    drop_file(&desktop, &window, &large, right, Manner::LikeTk);
    wait_until("the banner", || has_banner(&desktop, right.0, ACCENT));
    desktop.keys("ctrl+c");
    wait_until("it has gone", || !has_banner(&desktop, right.0, ACCENT));
    desktop.oriel.run(&["disconnect", "box"]).success();
}

#[test]
fn an_image_that_x11_carries_in_pieces_arrives_whole() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    add_profile(&desktop, &machines, "");
    let (_window, _) = desktop.shell();
    connect(&desktop);
    let mut png = desktop.live_capture("box:s1");
    png.resize(3 << 20, 0);
    let _owner = offer_image(&desktop, &png);
    assert!(paste_image(&desktop, &machines) == png);
}

#[test]
fn a_late_output_does_not_replace_what_another_program_has_copied() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    add_profile(&desktop, &machines, "");
    let (_window, local) = desktop.shell();
    connect(&desktop);
    desktop.type_text("echo out''put\n");
    desktop.oriel.wait_for_text("box:s1", "output");
    desktop.oriel.wait_for_status("box:s1", "idle");

    machines.sshd.set_silent(true);
    desktop.keys("ctrl+shift+g alt+1");
    desktop.wait_for_focus(&local);
    desktop.type_text("printf newer | xclip -selection clipboard\n");
    desktop.wait_for_board("clipboard", "newer");
    machines.sshd.set_silent(false);
    desktop.wait_for_color(FAILED, true);
    assert_eq!(desktop.board("clipboard"), "newer");

    desktop.keys("alt+2 ctrl+shift+g");
    desktop.wait_for_board("clipboard", "output");
}

#[test]
fn a_slow_split_holds_up_no_other_tab_and_its_keys_reach_no_other_pane() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    add_profile(&desktop, &machines, "");
    let (_window, local) = desktop.shell();
    connect(&desktop);

    machines.sshd.set_silent(true);
    desktop.keys("ctrl+shift+d");
    desktop.type_text("touch misled\n");
    desktop.keys("alt+1");
    desktop.type_text("echo fr''ee\n");
    desktop.oriel.wait_for_text(&local, "free");
    machines.sshd.set_silent(false);

    wait_until("the split", || desktop.sessions().iter().any(|it| it["session"] == "box:s2"));
    desktop.oriel.wait_for_status("box:s2", "idle");
    desktop.type_text("echo sti''ll here\n");
    desktop.oriel.wait_for_text(&local, "still here");
    desktop.keys("alt+2");
    desktop.visible(2);
    for session in [&local, "box:s1", "box:s2"] {
        assert!(!desktop.oriel.screen(session).contains("misled"), "{session}");
    }
}

#[test]
fn the_rest_of_a_line_does_not_run_here_when_the_other_host_is_stopped() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    add_profile(&desktop, &machines, "");
    let (_window, local) = desktop.shell();
    connect(&desktop);
    let mut typist = desktop.program("xdotool");
    let typist = Running::start(typist.args(["type", "--delay", "50", &"q".repeat(999)]));
    desktop.oriel.wait_for_text("box:s1", "qq");
    machines.remote.run(&["host", "stop"]).success();
    desktop.wait_for_focus(&local);
    desktop.wait_for_color(FAILED, true);
    drop(typist);
    desktop.keys("q");
    desktop.click((500, 300), 1, 1);
    desktop.type_text("echo he''re\n");
    desktop.oriel.wait_for_text(&local, "here");
    assert!(!desktop.oriel.screen(&local).contains('q'));
}
