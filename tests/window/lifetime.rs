//! Starting, closing, crashing and coming back.

use std::process::Stdio;

use oriel_test_support::{Instance, Running, json, require, run, signal, wait_for, wait_until};

use crate::desktop::{Desktop, id};

#[test]
fn without_a_display_it_says_what_to_do_and_starts_nothing() {
    let oriel = Instance::new();
    oriel.run(&[]).assert_fails(1, "oriel attach");
    oriel.run(&["--cwd", "missing"]).assert_fails(2, "missing is not a directory");
    assert_eq!(oriel.host_pid(), None);
}

#[test]
fn a_command_gets_its_arguments_and_directory_and_passes_on_its_exit_code() {
    let Some(desktop) = Desktop::new("") else { return };
    let file = desktop.oriel.write("work/out", "");
    let script = "printf '[%s]' \"$@\" > out; exit 7";
    let arguments = ["--cwd", "work", "-e", "sh", "-c", script, "sh", "--cwd", "a b", "-e"];
    assert_eq!(run(desktop.command().args(arguments)).code, 7);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "[--cwd][a b][-e]");
    assert_eq!(run(desktop.command().args(["-e", "exit 3"])).code, 3);
    run(desktop.command().args(["-e", "no-such-program"])).assert_fails(1, "no-such-program");
    run(desktop.command().args(["--profile", "nowhere"])).assert_fails(1, "nowhere");
}

#[test]
fn a_command_whose_code_is_unknown_does_not_pass_for_a_success() {
    let Some(desktop) = Desktop::new("") else { return };
    let script = "touch began; until test -e go; do sleep 0.02; done; exit 9";
    let mut window = Running::start(desktop.command().args(["-e", "sh", "-c", script]));
    wait_until("the command to begin", || desktop.oriel.home().join("began").exists());
    desktop.visible(1);
    desktop.oriel.kill_keepers();
    desktop.oriel.write("go", "");
    assert_eq!(window.finish(), 125);
}

#[test]
fn the_title_is_the_given_one_or_else_the_programs() {
    let Some(desktop) = Desktop::new("") else { return };
    for (flags, title) in [(&["-T", "Given"][..], "Given\n"), (&[], "Own\n")] {
        let script = ["-e", "sh", "-c", "printf '\\033]2;Own\\007'; read x"];
        let window = desktop.launch(desktop.command().args(flags).args(script));
        wait_until(title, || desktop.xdotool(&format!("getwindowname {}", window.id)) == title);
    }
}

#[test]
fn a_shell_that_cannot_start_does_not_lock_the_person_out() {
    let Some(desktop) = Desktop::new("shell = 'no-such-shell'") else { return };
    let _window = desktop.launch(&mut desktop.command());
    desktop.type_text("echo $((6 * 7))\n");
    desktop.oriel.wait_for_text(&desktop.focused(), "42");
}

#[test]
fn a_killed_window_comes_back_with_its_layout_and_screens() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, first) = desktop.shell();
    desktop.type_text("secret=42; echo set$?\n");
    desktop.keys("ctrl+shift+e ctrl+shift+t alt+1 ctrl+shift+Up");
    wait_until("three sessions", || desktop.sessions().len() == 3 && desktop.has_focus(&first));
    desktop.oriel.wait_for_text(&first, "set0");
    let before: Vec<_> =
        desktop.visible(2).iter().map(|session| (id(session), session["rows"].clone())).collect();
    drop(window);
    desktop.visible(0);

    let _window = desktop.launch(&mut desktop.command());
    assert_eq!(
        desktop
            .visible(2)
            .iter()
            .map(|session| (id(session), session["rows"].clone()))
            .collect::<Vec<_>>(),
        before
    );
    desktop.type_text("echo is$secret\n");
    assert!(desktop.oriel.wait_for_text(&first, "is42").contains("set0"));
    assert_eq!(desktop.sessions().len(), 3);
}

#[test]
fn a_closed_window_comes_back_with_its_idle_shells_and_its_size() {
    let Some(desktop) = Desktop::new("") else { return };
    let (mut window, first) = desktop.shell();
    desktop.type_text("secret=42\n");
    desktop.xdotool(&format!("windowsize {} 700 400", window.id));
    desktop.wait_for_size(&first, |cols, _| cols == 76);
    desktop.keys("ctrl+shift+t alt+1 ctrl+shift+q");
    assert_eq!(window.process.finish(), 0);
    desktop.visible(0);

    let window = desktop.launch(&mut desktop.command());
    wait_until("its old size", || {
        desktop.xdotool(&format!("getwindowgeometry {}", window.id)).contains("700x400")
    });
    desktop.type_text("echo is$secret\n");
    desktop.oriel.wait_for_text(&first, "is42");
    assert_eq!(desktop.sessions().len(), 2);
}

#[test]
fn one_oriel_brings_back_every_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let windows = [(); 3].map(|()| desktop.launch(desktop.command().args(["--cwd", "."])));
    let before: Vec<_> = desktop.visible(3).iter().map(id).collect();
    drop(windows);
    desktop.visible(0);
    let _window = Running::start(&mut desktop.command());
    assert_eq!(desktop.visible(3).iter().map(id).collect::<Vec<_>>(), before);
}

#[test]
fn closing_the_window_can_end_idle_shells_and_keep_jobs_and_agents_sessions() {
    let desktop = Desktop::new("window.on_close = 'end'");
    let Some(desktop) = desktop.filter(|_| require("openbox")) else { return };
    let _manager =
        Running::start(desktop.program("openbox").stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("the window manager", || {
        run(desktop.program("xdotool").arg("get_num_desktops")).code == 0
    });
    let (mut window, busy) = desktop.shell();
    desktop.type_text("sleep 600 & echo started$?\n");
    desktop.oriel.wait_for_text(&busy, "started0");
    desktop.keys("ctrl+shift+t");
    let idle = wait_for("a second shell", || desktop.sessions().get(1).map(id));
    desktop.oriel.wait_for_text(&idle, "$");
    let agents = desktop.oriel.spawn(&[]);

    desktop.keys("alt+F4");
    assert_eq!(window.process.finish(), 0);
    wait_until("the idle shell to end", || {
        desktop.sessions().iter().map(id).eq([busy.clone(), agents.clone()])
    });
    let _window = desktop.launch(&mut desktop.command());
    assert_eq!(desktop.focused(), busy);
    assert_eq!(desktop.sessions().len(), 2);
}

#[test]
fn the_window_carries_on_through_a_restart_and_a_kill() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, first) = desktop.shell();
    desktop.keys("ctrl+shift+d");
    desktop.visible(2);
    let second = desktop.focused();
    desktop.type_text("kept=6; echo set$?\n");
    desktop.oriel.wait_for_text(&second, "set0");

    desktop.oriel.run(&["host", "restart"]).success();
    desktop.type_text("echo $((kept * 7))\n");
    desktop.oriel.wait_for_text(&second, "42");
    desktop.oriel.kill_host();
    desktop.type_text("echo $((kept * 9))\n");
    wait_until("the window to start a host", || desktop.oriel.host_pid().is_some());
    desktop.oriel.wait_for_text(&second, "54");
    assert_eq!(desktop.visible(2).iter().map(id).collect::<Vec<_>>(), [first, second]);
}

#[test]
fn a_command_in_a_window_of_its_own_runs_once_and_gives_its_code_after_a_kill() {
    let Some(desktop) = Desktop::new("") else { return };
    let script = "echo once >>ran; echo ready; read code; exit $code";
    let mut window = desktop.launch(desktop.command().args(["-e", "sh", "-c", script]));
    desktop.oriel.wait_for_text(&desktop.focused(), "ready");
    desktop.oriel.kill_host();
    desktop.type_text("5\n");
    assert_eq!(window.process.finish(), 5);
    assert_eq!(std::fs::read_to_string(desktop.oriel.home().join("ran")).unwrap(), "once\n");
}

#[test]
fn after_everything_is_killed_the_window_gets_its_layout_and_directories_back() {
    let Some(desktop) = Desktop::new("") else { return };
    desktop.oriel.write("work/file", "");
    let (_window, session) = desktop.shell();
    desktop.type_text("cd work; echo in$?\n");
    desktop.oriel.wait_for_text(&session, "in0\n$");
    desktop.keys("ctrl+shift+d");
    desktop.visible(2);
    let saved = desktop.oriel.oriel_home().join("state/layout.json");
    wait_until("the layout to be saved", || {
        std::fs::read_to_string(&saved).is_ok_and(|layout| layout.matches("/work").count() == 2)
    });

    let old = desktop.oriel.host_pid().unwrap();
    desktop.oriel.kill_everything();
    wait_until("a new host", || desktop.oriel.host_pid().is_some_and(|new| new != old));
    assert!(
        desktop
            .visible(2)
            .iter()
            .all(|session| session["cwd"].as_str().unwrap().ends_with("/work"))
    );
    let session = desktop.focused();
    desktop.type_text("echo $((6 * 7))\n");
    desktop.oriel.wait_for_text(&session, "42");
}

#[test]
fn a_stopped_window_holds_up_nobody_and_then_catches_up() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, session) =
        desktop.script("echo ready; read; seq 200000; printf '\\033]11;#ff0000\\aend'; read");
    signal(window.process.id(), "STOP");
    desktop
        .oriel
        .call("send_input", json!({ "session": session, "submit": true, "timeout_ms": 0 }));
    desktop.oriel.wait_for_text(&session, "end");
    signal(window.process.id(), "CONT");
    desktop.wait_for_color(0xff0000, true);
}

#[test]
fn stopping_the_host_closes_the_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let (mut window, _) = desktop.shell();
    desktop.oriel.run(&["host", "stop"]).success();
    assert_eq!(window.process.finish(), 0);
    assert_eq!(desktop.oriel.host_pid(), None);
}
