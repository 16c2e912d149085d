//! What `attach` takes from the terminal around it, and what it passes on.

use oriel_screen::Input;
use oriel_test_support::{Instance, Viewer, json};
use oriel_vt::Event;

use crate::outer::Outer;

const BLOCKS: &str = r"printf '\033]7501;state=blocked:kind=permission:msg=UnVuIGl0Pw==\a'; cat";

fn notification(outer: &mut Outer) -> String {
    outer.event(|event| match event {
        Event::Notification { body, .. } => Some(body),
        _ => None,
    })
}

#[test]
fn a_program_is_told_the_outer_terminals_colours_and_gets_none_of_its_replies() {
    let oriel = Instance::open();
    let asks = r#"stty -icanon -echo; echo ready; cat -v </dev/tty & while :; do
        printf '\033]11;?\a\033]4;1;?\a'; sleep 0.2; done"#;
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", asks]);
    outer.feed("\x1b]11;#ffffff\x07\x1b]4;1;#120000\x07");
    let screen = outer.sees("^[]11;rgb:ffff/ffff/ffff^G^[]4;1;rgb:1212/0000/0000").text();
    assert!(!screen.contains("]10;") && !screen.contains("[?"), "{screen}");

    outer.send(Input::Focus(false));
    outer.feed("\x1b]11;#010101\x07");
    outer.send(Input::Focus(true));
    outer.sees("rgb:0101/0101/0101");
}

#[test]
fn notifications_are_passed_on_and_with_no_desktop_so_is_another_sessions_question() {
    let oriel = Instance::open();
    let script = r"echo ready; read line; printf '\033]777;notify;Build;4;done\a'; cat";
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", script]);
    outer.sees("ready");
    outer.press("enter");
    assert!(notification(&mut outer).starts_with("s1: Build: 4;done"));
    oriel.call("spawn_session", json!({ "command": ["sh", "-c", BLOCKS], "name": "cart" }));
    let text = notification(&mut outer);
    assert!(text.starts_with("cart: ") && text.contains("needs permission: Run it?"), "{text}");
}

#[test]
fn the_list_tells_a_blocked_agent_from_a_program_that_takes_keys() {
    let oriel = Instance::open();
    for script in [BLOCKS, r"printf '\033[?1049h'; stty raw; cat"] {
        oriel.wait_for_status(&oriel.spawn(&["sh", "-c", script]), "awaiting_input");
    }
    let list = oriel.run(&["attach", "--list"]).success();
    let lines: Vec<_> = list.lines().collect();
    assert!(
        lines[0].ends_with("  needs permission: Run it?") && lines[1].ends_with("home"),
        "{list}"
    );
}

#[test]
fn a_terminal_that_is_too_small_says_so_and_can_take_the_size() {
    let oriel = Instance::open();
    let mut window = Viewer::connect(&oriel);
    let session = window.spawn(Viewer::launch(&["sh", "-c", "echo ready; cat"]), None);
    window.view(session);
    window.sync();
    let mut outer = Outer::run(&oriel, &["attach"]);
    outer.sees("ready");
    outer.resize(60, 10);
    outer.sees("cut from 80x24");
    outer.press("ctrl+\\ f");
    oriel_test_support::wait_until("the size", || {
        oriel.call("read_screen", json!({ "session": "s1" }))["rows"] == 10
    });
    outer.until("no label", |screen| {
        !screen.text().contains("cut from") && !screen.text().contains("detach")
    });
}
