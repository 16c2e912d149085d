//! What a screen reader gets of the window, through AT-SPI.

use oriel_test_support::{json, wait_until};

use crate::accessibility_bus::{Role, ScreenReader};
use crate::desktop::{Desktop, cell, report};

fn desktop_with_reader() -> Option<(Desktop, ScreenReader)> {
    let desktop = Desktop::new("[window]\nsize = '60x8'")?;
    let reader = ScreenReader::start(&desktop)?;
    Some((desktop, reader))
}

#[test]
fn a_reader_that_comes_late_gets_the_text_the_caret_the_selection_and_new_output() {
    let Some((desktop, reader)) = desktop_with_reader() else { return };
    let script = "printf 'old %s\\n' a b c d e f; stty -echo; echo ready; read; echo new; read; \
                  seq 100000; echo done; read";
    let (_window, _) = desktop.script(script);
    assert_eq!(reader.nodes(), []);

    reader.listen(true);
    let terminal = reader.wait_for_focus(Role::Terminal);
    let text = "old a\nold b\nold c\nold d\nold e\nold f\nready\n";
    wait_until("the text", || reader.text(&terminal).as_deref() == Some(text));
    assert_eq!(reader.caret(&terminal), Some(text.len() as i32));
    desktop.drag(cell(6, 5), (cell(6, 0).0 - 3, cell(6, 0).1));
    wait_until("the selection", || reader.selection(&terminal) == Some((36, 41)));

    desktop.keys("Return");
    let heard = reader.wait_to_hear("new\n");
    assert!(!heard.contains("old") && !heard.contains("ready"), "{heard}");
    assert_eq!(reader.text(&terminal).unwrap(), text.replace("old a\n", "") + "new\n");
    desktop.keys("Return");
    let heard = reader.wait_to_hear("done");
    assert!(heard.contains("lines went by"), "{heard}");

    reader.listen(false);
    wait_until("the window to leave the bus", || reader.nodes().is_empty());
}

#[test]
fn a_reader_uses_the_controls_and_hears_who_needs_the_person() {
    let Some((desktop, reader)) = desktop_with_reader() else { return };
    reader.listen(true);
    let (_window, first) = desktop.shell();
    reader.click(&reader.wait_for_name("New tab"));
    let second = desktop.focus_leaves(&first);

    let asks = format!("{}; read", report("blocked:kind=permission"));
    desktop
        .oriel
        .call("spawn_session", json!({ "name": "helper", "command": ["bash", "-c", asks] }));
    reader.wait_to_hear("helper, needs permission");

    desktop.keys("ctrl+shift+p");
    desktop.type_text("previous tab");
    reader.wait_for_focus(Role::MenuItem);
    wait_until("the line to be chosen", || {
        reader.name(&reader.wait_for_focus(Role::MenuItem)).as_deref() == Some("Previous tab")
    });
    assert!(desktop.has_focus(&second));
    desktop.keys("Return");
    desktop.wait_for_focus(&first);
    reader.wait_for_focus(Role::Terminal);
}

#[test]
fn a_password_is_typed_into_a_field_for_passwords_and_never_heard() {
    let Some((desktop, reader)) = desktop_with_reader() else { return };
    reader.listen(true);
    let (_window, _) =
        desktop.script("echo ready; read -sp 'Password: ' word; echo; echo got ${#word}; read");
    let field = reader.wait_for_focus(Role::Password);
    assert_eq!(reader.name(&field).unwrap(), "Password:");
    desktop.type_text("@%@%@\n");
    let heard = reader.wait_to_hear("got 5");
    assert!(!heard.contains(['@', '%']), "{heard}");
    reader.wait_for_focus(Role::Terminal);
}
