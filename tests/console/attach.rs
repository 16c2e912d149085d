//! `oriel attach`, against a real host.

use std::process::Stdio;
use std::time::Duration;

use oriel_screen::{Input, Mods, MouseAction, MouseButton, MouseEvent, MouseTracking, Snapshot};
use oriel_test_support::{Instance, Running, json, require};

use crate::outer::{Outer, signal_oriel};

const SH: [&str; 3] = ["env", "PS1=sh> ", "sh"];
/// Turns on every input mode, and shows the bytes that it gets.
const GREEDY: &str = "stty raw -echo; \
    printf '\\033]2;busy\\007\\033[?1;1002;2004h\\033=\\033[>1u\\033[6 q\\033[?25l\\n\\nready '; cat -v";

fn mouse(button: MouseButton) -> Input {
    let action = MouseAction::Press(button);
    Input::Mouse(MouseEvent { action, row: 3, col: 5, pixel: None, mods: Mods::empty() })
}

fn has_line(screen: &Snapshot, text: &str) -> bool {
    screen.lines().any(|line| line == text)
}

#[test]
fn with_no_session_it_starts_a_shell_that_outlives_a_detach_and_needs_no_access() {
    if !require("bash") {
        return;
    }
    let oriel = Instance::new();
    let mut outer = Outer::run(&oriel, &["attach"]);
    outer.sees("Ctrl+\\ then d detaches");
    outer.enter("kept=$((6 * 7)); echo set $kept");
    outer.sees("set 42");
    outer.press("ctrl+\\ d");
    assert!(outer.ends_cleanly(0).contains("Detached from s1"));
    assert!(oriel.run(&["attach", "--list"]).success().starts_with("s1 "));

    let mut outer = Outer::run(&oriel, &["attach"]);
    outer.sees("set 42");
    outer.enter("exit $kept");
    assert!(outer.ends_cleanly(0).contains("s1 exited with code 42"));
}

#[test]
fn it_shows_the_cells_that_an_agent_reads_and_follows_a_resize() {
    let oriel = Instance::open();
    let session =
        oriel.call("spawn_session", json!({"command": SH, "name": "work"}))["session"].clone();
    let mut outer = Outer::run(&oriel, &["attach", "work"]);
    outer.sees("sh>");
    outer.enter("printf '\\033[1;4:3;38;2;1;2;3m漢字\\033[m\\n'; stty size");
    outer.sees("24 80\nsh>");
    let hash = oriel.call("read_screen", json!({"session": session}))["hash"].clone();
    outer.until("the session's hash", |screen| screen.hash() == hash);
    outer.resize(50, 10);
    outer.enter("until [ \"$(stty size)\" = '10 50' ]; do sleep 0.05; done; echo resized");
    outer.until("the new size", |screen| has_line(screen, "resized"));
}

#[test]
fn history_scrolls_by_keys_and_by_wheel_and_typing_returns() {
    let oriel = Instance::new();
    let mut outer = Outer::run(&oriel, &[&["attach", "--"], &SH[..]].concat());
    outer.sees("sh>");
    outer.enter("seq 200");
    outer.sees("200\nsh>");
    outer.press("ctrl+\\ pageup");
    assert!(has_line(&outer.sees("23 lines up"), "160"));
    outer.press("g");
    outer.sees("\n1\n2\n");
    outer.press("q");
    outer.sees("200\nsh>\n");
    outer.send(mouse(MouseButton::WheelUp));
    assert!(!has_line(&outer.sees(" 3 lines up"), "200"));
    outer.press("x");
    outer.sees("200\nsh> x\n");
}

#[test]
fn the_programs_modes_reach_the_outer_terminal_and_its_input_reaches_the_program() {
    let oriel = Instance::new();
    let mut outer = Outer::run(&oriel, &["attach", "--prefix", "ctrl+a", "--", "sh", "-c", GREEDY]);
    let screen = outer.sees("ready");
    let modes = screen.modes;
    assert!(modes.application_cursor && modes.application_keypad && modes.bracketed_paste);
    assert_eq!(
        (modes.mouse, modes.kitty_keyboard, &*screen.title),
        (MouseTracking::Drag, 1, "busy")
    );

    outer.press("shift+enter ctrl+a ctrl+a");
    outer.sees("ready ^[[13;2u^[[97;5u");
    // The program did not ask for SGR reports, so it gets the old encoding.
    outer.send(mouse(MouseButton::Left));
    outer.sees("5u^[[M &$");
    outer.send(Input::Paste("d".into()));
    outer.sees("$^[[200~d^[[201~");
    outer.press("ctrl+a d");
    outer.ends_cleanly(0);
}

#[test]
fn the_outer_terminal_is_restored_however_it_ends() {
    type Ender = fn(&Instance);
    let endings: [(Ender, i32, &str); 3] = [
        (|oriel| signal_oriel(oriel, "TERM"), 0, "Detached"),
        (|oriel| _ = oriel.run(&["host", "stop"]).success(), 0, "stopped"),
        (Instance::kill_everything, 1, "ended unexpectedly"),
    ];
    // The last one finds the keeper through `/proc`.
    let count = if cfg!(target_os = "linux") { 3 } else { 2 };
    for (end, code, message) in endings.into_iter().take(count) {
        let oriel = Instance::new();
        let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", GREEDY]);
        outer.sees("ready");
        end(&oriel);
        let text = outer.ends_cleanly(code);
        assert!(text.contains(message), "{text}");
    }
}

#[test]
fn it_carries_on_through_restarts_and_kills_and_loses_no_key() {
    let oriel = Instance::new();
    let script = "stty -icanon; echo ready; read line; echo \"got $line\"; read line; exit 3";
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", script]);
    outer.sees("ready");
    let mut typed = String::new();
    for _ in 0..2 {
        let mut restart =
            Running::start(oriel.command().args(["host", "restart"]).stdout(Stdio::null()));
        while restart.try_wait().unwrap().is_none() {
            let letter = char::from(b'a' + (typed.len() % 26) as u8);
            typed.push(letter);
            outer.send(Input::Text(letter.into()));
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    outer.press("enter");
    let shows_all =
        |screen: &Snapshot| screen.text().replace('\n', "").contains(&format!("got {typed}"));
    outer.until("every key", shows_all);
    oriel.kill_host();
    outer.press("enter");
    assert!(outer.ends_cleanly(0).contains("exited with code 3"));
}

#[test]
fn keys_that_a_killed_host_never_wrote_are_told_of() {
    let oriel = Instance::open();
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", "echo ready; exec cat"]);
    outer.sees("ready");
    let host = oriel.host_pid().unwrap();
    oriel_test_support::suspend(host);
    // The second is the prefix, whose hint shows that the first has been sent on.
    outer.press("x ctrl+\\");
    outer.sees("new shell");
    outer.press("escape");
    outer.until("the hint to go", |screen| !screen.text().contains("new shell"));
    oriel_test_support::signal(host, "KILL");
    outer.sees("may not have arrived");
}

#[test]
fn it_switches_between_sessions() {
    let oriel = Instance::open();
    for word in ["alpha", "beta"] {
        oriel.spawn(&["sh", "-c", &format!("echo {word}; cat")]);
    }
    let mut outer = Outer::run(&oriel, &["attach"]);
    outer.sees("beta");
    for (keys, shown) in [("ctrl+\\ n", "alpha"), ("ctrl+\\ p", "beta"), ("ctrl+\\ c", "s3 ·")] {
        outer.press(keys);
        outer.sees(shown);
    }
}

#[test]
fn what_it_cannot_show_is_refused_with_the_way_on() {
    let oriel = Instance::new();
    oriel.run(&["attach"]).assert_fails(2, "needs a terminal");
    assert!(Outer::run(&oriel, &["attach", "s9"]).ends_cleanly(1).contains("session_not_found"));
    assert!(
        Outer::run(&oriel, &["attach", "--", "no-such-program"])
            .ends_cleanly(1)
            .contains("spawn_failed")
    );
    let itself = format!("'{}' attach $ORIEL_SESSION; cat", oriel_test_support::binary().display());
    Outer::run(&oriel, &["attach", "--", "sh", "-c", &itself]).sees("own_session");
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_that_ends_with_an_unknown_code_is_not_said_to_be_closed() {
    let oriel = Instance::new();
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", "echo ready; read x; exit 9"]);
    outer.sees("ready");
    oriel.kill_keepers();
    outer.enter("go");
    assert!(outer.ends_cleanly(0).contains("s1 exited, and its exit code is unknown"));
}

#[test]
fn it_says_for_as_long_as_the_link_to_its_session_is_down() {
    let Some(machines) = oriel_test_support::TwoMachines::connected() else { return };
    let session = machines.spawn(&["sh", "-c", "echo ready; exec cat"]);
    let mut outer = Outer::run(&machines.local, &["attach", &session]);
    outer.sees("ready");
    machines.sshd.set_silent(true);
    machines.sshd.disconnect();
    outer.sees("link down");
    machines.sshd.set_silent(false);
    outer.until("the link to be back", |screen| !screen.text().contains("link down"));
}
