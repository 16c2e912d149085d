//! Copy mode and the pager, through `attach`. The window has the same ones.

use oriel_protocol::viewer::ToHost;
use oriel_screen::{Attrs, Input, Size};
use oriel_test_support::{Instance, Viewer, json, require, wait_until};
use oriel_vt::Event;

use crate::outer::Outer;

const TEXT: &str = "first line\n\n  let total = f(a, g[1]) + x_y;\nname\tsize\n日本語 e\u{301}nd\n\
    ab1 Needle\ncd2\nef3 needle needle(\n";

fn copied(outer: &mut Outer) -> String {
    outer.event(|event| match event {
        Event::ClipboardStore { text, .. } => Some(text),
        _ => None,
    })
}

/// Runs a script, which prints `text` first, and waits until that is shown.
fn showing(oriel: &Instance, text: &str, script: &str) -> Outer {
    oriel.write("text", format!("{text}end$ "));
    let mut outer = Outer::run(oriel, &["attach", "--", "sh", "-c", script]);
    outer.sees("end$");
    outer
}

#[test]
fn vis_keys_copy_what_they_would_in_vi_on_either_screen() {
    let long = format!("{} tail", "w".repeat(100));
    let numbers: String = (1..=5000).map(|number| format!("{number}\n")).collect();
    let on_primary = (format!("{TEXT}{long}\n{numbers}"), "cat text; cat");
    let on_alternate = (format!("{TEXT}{long}\n"), r"printf '\033[?1049h\033[H'; cat text; cat");
    for (text, script) in [on_primary, on_alternate] {
        let oriel = Instance::new();
        let mut outer = showing(&oriel, &text, script);
        for (keys, expected) in [
            ("ggyy", "first line"),
            ("gvey", "first"),
            ("gwv$y", "line"),
            ("gwyw", "line"),
            ("g2j^y$", "let total = f(a, g[1]) + x_y;"),
            ("g}wwyw", "total "),
            ("gjjf(v%y", "(a, g[1])"),
            ("gjjf(lvt)\r", "a, g[1]"),
            ("gjj$bviwy", "x_y"),
            ("gjj$ByiW", "x_y;"),
            ("gjjft;;v,,y", "t tot"),
            ("g4jlvly", "本語"),
            ("g4jwye", "e\u{301}nd"),
            ("g5jVjy", "ab1 Needle\ncd2"),
            ("g5jl\x16jjly", "b1\nd2\nf3"),
            ("g5j\x16jjllllly", "ab1 Ne\ncd2\nef3 ne"),
            ("g5jw\x16jj$y", "Needle\n\nneedle needle("),
            ("g5jwvlohy", " Ne"),
            ("g/needle\rnvEy", "needle"),
            ("?needle(\ry$", "needle("),
            ("?Needle\r0ye", "ab1"),
            ("g/tail\rkY", &long),
            ("g/日\rv$y", "日本語 e\u{301}nd"),
            ("g7jw*y$", "needle("),
            ("gGyy", "end$"),
        ] {
            outer.press("ctrl+\\ v");
            outer.send(Input::Text(keys.into()));
            assert_eq!(copied(&mut outer), expected, "{keys:?} after {script}");
        }
    }
}

#[test]
fn a_motion_that_fails_copies_nothing() {
    let oriel = Instance::new();
    let mut outer = showing(&oriel, TEXT, "cat text; cat");
    for keys in ["gyfZ", "gyb", "gyh", "gy0", "gy%", "gwyl"] {
        outer.press("ctrl+\\ v");
        outer.send(Input::Text(keys.into()));
    }
    assert_eq!(copied(&mut outer), "l");
}

#[test]
fn the_text_holds_still_and_matches_are_counted() {
    let oriel = Instance::open();
    let mut outer =
        showing(&oriel, TEXT, "cat text; until [ -e go ]; do sleep 0.05; done; seq 99; cat");
    outer.press("ctrl+\\ [ ? n e e d l e enter");
    outer.sees("1 of 3");
    oriel.write("go", "");
    oriel.wait_for_text("s1", "99");
    outer.press("n n v e");
    outer.until("the selection", |screen| {
        let inverted =
            screen.rows[5].spans().filter(|(_, span)| span.style.attrs.contains(Attrs::INVERSE));
        inverted.map(|(text, _)| text).eq(["Needle"])
    });
    outer.press("y");
    assert_eq!(copied(&mut outer), "Needle");
    outer.press("ctrl+\\ ]");
    outer.sees("99\nNeedle");
}

#[test]
fn the_history_and_the_last_output_open_in_the_pager_and_leave_no_file() {
    if !require("less") || !require("bash") {
        return;
    }
    let oriel = Instance::new();
    oriel.write(".bashrc", "PS1='$ '");
    let mut outer = Outer::run(&oriel, &["attach", "--", "bash"]);
    outer.sees("$");
    outer.enter("seq 300");
    outer.sees("300\n$");
    outer.press("ctrl+\\ h");
    outer.sees("(END)");
    outer.press("g");
    outer.sees("$ seq 300");
    outer.press("q");
    outer.sees("300\n$");
    outer.press("ctrl+\\ o");
    assert!(!outer.sees("\n2\n3\n").text().contains("seq"));
    outer.press("q");
    outer.sees("300\n$");
    wait_until("the files to go", || {
        oriel.state().join("reading").read_dir().unwrap().count() == 0
    });
}

#[test]
fn an_editors_file_outlasts_a_restart_of_the_host_and_goes_when_that_stops() {
    let oriel = Instance::open_with(
        "window.editor = ['sh', '-c', 'echo editing; read x; cat \"$0\"; cat']",
    );
    let mut outer = showing(&oriel, "precious\n", "cat text; cat");
    outer.press("ctrl+\\ H");
    outer.sees("editing");
    oriel.run(&["host", "restart"]).success();
    oriel.call("list_sessions", json!({}));
    let directory = oriel.state().join("reading");
    assert_eq!(directory.read_dir().unwrap().count(), 1);
    oriel.run(&["host", "stop"]).success();
    assert!(!directory.exists());
}

#[test]
fn copy_mode_pans_over_a_screen_that_is_wider_than_the_terminal() {
    let oriel = Instance::open();
    let mut window = Viewer::connect(&oriel);
    let line = format!("left{}right", "-".repeat(110));
    let command = ["sh", "-c", "read go; printf $0; cat", &line];
    let session = window.spawn(Viewer::launch(&command), None);
    let wide = Size { cols: 128, rows: 24 };
    window.send(&ToHost::View { panes: vec![(session, wide)], cell_pixels: (9, 20) });
    window.sync();
    window.type_text(session, "\r");
    oriel.wait_for_text("s1", "right");
    let mut outer = Outer::run(&oriel, &["attach", "s1"]);
    outer.sees("left");
    outer.press("ctrl+\\ v");
    outer.sees("right");
    outer.sees("cut from 128x24");
    outer.press("0");
    outer.sees("left");
}
