//! Selecting, scrolling, links and mouse reporting.

use oriel_test_support::wait_until;

use crate::desktop::{BAR, Desktop, SHOW_BYTES, cell};

/// The left edge of a cell.
fn edge(row: u32, col: u32) -> (u32, u32) {
    let (x, y) = cell(row, col);
    (x - 3, y)
}

#[test]
fn the_mouse_selects_characters_words_lines_and_blocks() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) =
        desktop.script(&format!("echo 'alpha src/beta.rs 日本'; echo 'gamma delta'; {SHOW_BYTES}"));
    desktop.drag(edge(0, 18), edge(1, 3));
    desktop.wait_for_board("primary", "日本\ngam");
    desktop.click(cell(0, 8), 1, 2);
    desktop.wait_for_board("primary", "src/beta.rs");
    desktop.click(cell(1, 1), 1, 3);
    desktop.wait_for_board("primary", "gamma delta");
    desktop.xdotool("keydown alt");
    desktop.drag(edge(2, 4), edge(0, 1));
    desktop.xdotool("keyup alt");
    desktop.wait_for_board("primary", "lph\namm\nead");
    assert_eq!(desktop.board("clipboard"), "");

    desktop.click(cell(1, 8), 1, 2);
    desktop.keys("ctrl+shift+c");
    desktop.wait_for_board("clipboard", "delta");
    desktop.click(cell(9, 9), 2, 1);
    desktop.oriel.wait_for_text(&session, "ready\ndelta");
}

#[test]
fn a_selection_dragged_past_the_top_reaches_into_history() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window =
        desktop.script("printf '\\033[48;2;255;0;0m1 \\033[m\\n'; seq 2 60; printf ready; read");
    let (x, y) = edge(29, 5);
    let (left, _) = edge(0, 0);
    let (third_column, _) = edge(0, 2);
    desktop.xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {left} 2"));
    desktop.xdotool(&format!("mousemove {third_column} 2"));
    desktop.wait_for_pixel(cell(0, 1), 0xff0000);
    desktop.xdotool("mouseup 1");
    let numbers: String = (2..=60).map(|number| format!("{number}\n")).collect();
    desktop.wait_for_board("primary", &format!("\n{numbers}ready"));
}

#[test]
fn the_wheel_and_the_scrollbar_scroll_and_typing_returns() {
    let Some(desktop) = Desktop::new("") else { return };
    let red = "printf '\\033[48;2;255;0;0m  \\033[m\\n'";
    let _window = desktop.script(&format!("{red}; seq 500; {red}; seq 32; printf ready; read"));
    desktop.click(cell(5, 5), 4, 2);
    desktop.wait_for_pixel(cell(2, 0), 0xff0000);
    desktop.drag((911, 600), (911, BAR));
    desktop.wait_for_pixel(cell(0, 0), 0xff0000);
    desktop.keys("x");
    desktop.wait_for_color(0xff0000, false);
}

#[test]
fn a_program_gets_the_mouse_unless_shift_is_held() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[?1002;1006h'; {SHOW_BYTES}"));
    desktop.xdotool("keydown shift");
    desktop.click(cell(0, 1), 1, 2);
    desktop.xdotool("keyup shift");
    desktop.wait_for_board("primary", "ready");
    desktop.drag(cell(2, 4), cell(3, 9));
    desktop.click(cell(3, 9), 5, 1);
    let screen = desktop.oriel.wait_for_text(&session, "<65");
    assert_eq!(screen, "ready\n^[[<0;5;3M^[[<32;10;4M^[[<0;10;4m^[[<65;10;4M");
}

#[test]
fn the_wheel_is_arrow_keys_in_a_pager() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[?1049h'; {SHOW_BYTES}"));
    desktop.click(cell(3, 3), 5, 1);
    desktop.keys("x");
    assert_eq!(desktop.oriel.wait_for_text(&session, "x"), "ready\n^[[B^[[B^[[Bx");
}

#[test]
fn ctrl_click_opens_links_and_paths_but_runs_no_program() {
    let Some(desktop) = Desktop::new("") else { return };
    let opened = desktop.spy("xdg-open");
    desktop.oriel.write("src/main.rs", "");
    let link = "printf '\\033]8;;https://b.example/\\alink\\033]8;;\\a\\n'";
    let _window = desktop
        .script(&format!("{link}; echo src/main.rs:3:1; echo bin/xdg-open; echo ready; read"));
    desktop.click(cell(0, 1), 1, 1);
    desktop.xdotool("keydown ctrl");
    let home = desktop.oriel.home().display();
    let mut expected = String::new();
    for (row, argument) in (0..).zip([
        "https://b.example/".into(),
        format!("{home}/src/main.rs"),
        format!("{home}/bin"),
    ]) {
        desktop.click(cell(row, 3), 1, 1);
        expected += &format!("[{argument}]\n");
        wait_until(&expected, || std::fs::read_to_string(&opened).unwrap() == expected);
    }
}

#[test]
fn a_path_with_a_line_opens_there_in_the_editor() {
    let Some(desktop) = Desktop::new("") else { return };
    let file = desktop.oriel.write("src/main.rs", "");
    let file = file.display();
    let script = "echo src/main.rs:3:9; echo '+++ b/src/main.rs'; echo ready; read";
    for (editor, row, arguments) in [
        ("nano", 0, format!("[+3,9][{file}]\n")),
        ("code", 0, format!("[--goto][{file}:3:9]\n")),
        ("ed", 1, format!("[+1][{file}]\n")),
    ] {
        let opened = desktop.spy(editor);
        let window = desktop
            .launch(desktop.command().env("EDITOR", editor).args(["-e", "bash", "-c", script]));
        let session = desktop.focused();
        desktop.oriel.wait_for_text(&session, "ready");
        desktop.catch_up(&session);
        desktop.xdotool("keydown ctrl");
        desktop.click(cell(row, 8), 1, 1);
        desktop.xdotool("keyup ctrl");
        wait_until(&arguments, || std::fs::read_to_string(&opened).unwrap() == arguments);
        drop(window);
        desktop.visible(0);
    }
}
