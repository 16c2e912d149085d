//! Another machine in the window.

use std::process::Stdio;

use oriel_test_support::{Running, TwoMachines, json, wait_for, wait_until};

use crate::desktop::{BAR, BLOCKED, Desktop};

#[test]
fn the_palette_connects_a_machine_whose_pane_takes_an_image_and_shows_a_dead_link() {
    let (Some(desktop), Some(machines)) = (Desktop::new(""), TwoMachines::apart()) else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    desktop.oriel.write_settings(&std::fs::read_to_string(local.settings()).unwrap());
    desktop
        .oriel
        .write_script("bin/ssh", &format!("exec {}/bin/ssh \"$@\"", remote.home().display()));
    let (_window, _) = desktop.shell();
    desktop.keys("ctrl+shift+p");
    desktop.type_text("Connect: box");
    desktop.keys("Return");
    wait_until("a shell there", || {
        desktop.sessions().iter().any(|listed| listed["session"] == "box:s1")
    });
    desktop.wait_for_focus("box:s1");
    desktop.oriel.wait_for_status("box:s1", "idle");

    let picture = desktop.oriel.write("picture.png", desktop.live_capture("box:s1"));
    let mut xclip = desktop.program("xclip");
    xclip.args(["-quiet", "-selection", "clipboard", "-t", "image/png"]).arg(picture);
    let _owner = Running::start(xclip.stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("the image is offered", || {
        let mut offered = desktop.program("xclip");
        offered.args(["-o", "-selection", "clipboard", "-t", "TARGETS"]);
        oriel_test_support::run(&mut offered).stdout.contains("image/png")
    });
    desktop.type_text("cp ");
    desktop.keys("ctrl+shift+v");
    desktop.oriel.wait_for_text("box:s1", "image.png");
    desktop.type_text("part; mv part pasted");
    desktop.keys("Return");
    let pasted = wait_for("the copy", || std::fs::read(remote.home().join("pasted")).ok());
    assert!(pasted.starts_with(b"\x89PNG"));

    let is_banner_shown = || {
        let picture = desktop.picture();
        (BAR..700).any(|y| picture.pixel((500, y)) == BLOCKED)
    };
    sshd.set_silent(true);
    sshd.disconnect();
    wait_until("the pane says that the link is down", is_banner_shown);
    sshd.set_silent(false);
    wait_until("it is back", || !is_banner_shown());
    desktop.oriel.call("wait_for", json!({ "session": "box:s1", "status": ["idle"] }));
    desktop.oriel.run(&["disconnect", "box"]).success();
}
