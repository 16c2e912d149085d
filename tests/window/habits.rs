//! What people bring along from other terminals: key sequences, layouts, themes and fonts.

use oriel_test_support::{ALL_ACCESS, json, require, run, wait_until};

use crate::desktop::{BAR, CELL_HEIGHT, Desktop, PADDING, SHOW_BYTES, cell, id};

const FIRST_ROW: std::ops::Range<u32> = BAR + PADDING..BAR + PADDING + CELL_HEIGHT;

#[test]
fn a_sequence_runs_its_action_and_leaks_no_key() {
    let keys = "[keys]\n'ctrl+a>%' = 'split_right'\n'ctrl+a>g>t' = { text = 'long' }";
    let Some(desktop) = Desktop::new(keys) else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    desktop.keys("ctrl+a ctrl+a ctrl+a x ctrl+a Escape ctrl+a g t period");
    assert_eq!(desktop.oriel.wait_for_text(&session, "."), "ready\n^Along.");
    desktop.keys("ctrl+a percent");
    desktop.visible(2);
}

#[test]
fn the_key_of_a_tab_that_is_not_there_goes_to_the_program() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    desktop.keys("ctrl+shift+t alt+1 alt+3");
    assert_eq!(desktop.oriel.wait_for_text(&session, "3"), "ready\n^[3");
}

#[test]
fn bindings_work_on_german_and_french_keyboards() {
    let keys = "[keys]\n'ctrl+shift+]' = { text = 'R' }\n'ctrl+shift+[' = { text = 'L' }\n\
        'ctrl+=' = { text = 'E' }\n'ctrl+0' = { text = 'Z' }\n'alt+1' = { text = 'O' }";
    let Some(desktop) = Desktop::new(keys).filter(|_| require("setxkbmap")) else { return };
    desktop.keys("shift");
    let (_window, session) = desktop.script(SHOW_BYTES);
    let mut typed = String::new();
    // By key code: 37 is Ctrl, 50 Shift, 64 Alt and 108 AltGr.
    for (layout, chords, text) in [
        ("de", "37+50+108+18 37+50+108+17 37+50+35 37+50+34 37+50+19 37+19", "RLRLEZ"),
        ("fr", "37+50+108+20 37+50+108+14 37+50+35 37+50+19 37+19 64+10", "RLRZZO"),
    ] {
        run(desktop.program("setxkbmap").arg(layout)).success();
        desktop.keys(chords);
        typed += text;
        desktop.oriel.wait_for_text(&session, &typed);
    }
}

#[test]
fn pale_text_is_made_legible_in_the_window_and_not_in_captures() {
    let Some(desktop) = Desktop::new("[theme]\ndark = 'mine'") else { return };
    let theme = "background #102030\ncolor4 #6eaaf5\ncolor7 #c3c8d4\n";
    std::fs::create_dir(desktop.oriel.oriel_home().join("themes")).unwrap();
    std::fs::write(desktop.oriel.oriel_home().join("themes/mine.conf"), theme).unwrap();
    let (_window, session) =
        desktop.script(r"printf '\033[37;44m────\033[m\n\033[37;44m████\033[m\nready'; read");
    desktop.wait_for_pixel(cell(9, 9), 0x102030);
    desktop.wait_for_pixel(cell(1, 1), 0xc3c8d4);
    assert!(!desktop.picture().has(0xc3c8d4, FIRST_ROW));
    let capture = || {
        let capture = desktop.oriel.call("capture_screen", json!({ "session": session }));
        std::fs::read(capture["path"].as_str().unwrap()).unwrap()
    };
    let before = capture();

    let settings = format!("[theme]\ndark = 'mine'\nminimum_contrast = 1\n{ALL_ACCESS}");
    desktop.oriel.write_settings(&settings);
    wait_until("the program's own colour", || desktop.picture().has(0xc3c8d4, FIRST_ROW));
    assert!(capture() == before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_font_that_is_installed_later_is_found() {
    let Some(desktop) = Desktop::new("[font]\nfamily = 'Symbola'") else { return };
    let folder = desktop.oriel.home().join(".fonts");
    let only_ours = format!("<fontconfig><dir>{}</dir></fontconfig>", folder.display());
    let mut command = desktop.command();
    command.env("FONTCONFIG_FILE", desktop.oriel.write("fonts.conf", only_ours));
    let _window = desktop.launch(&mut command);
    let session = desktop.focused();
    desktop.wait_for_size(&session, |cols, _| cols == 100);
    let font = include_bytes!("../../assets/fonts/Symbola_hint.ttf");
    desktop.oriel.write(".fonts/new/font.ttf", font);
    desktop.wait_for_size(&session, |cols, _| cols != 100);
}

#[test]
fn a_profile_opens_a_tab_of_panes_that_come_back_after_a_reboot() {
    let profile = r#"
        [profiles.shop]
        cwd = "~/shop"
        env = { WHERE = "shop" }
        panes = [
            { name = "main", size = 2 },
            { split = "down", panes = [
                { cwd = "web", command = ["sh", "-c", "echo $WHERE in ${PWD##*/}; cat"] },
                { command = "no-such-program" },
                {},
            ] },
        ]"#;
    let Some(desktop) = Desktop::new(profile) else { return };
    desktop.oriel.write("shop/web/index.html", "");
    let check = || {
        let panes = desktop.visible(3);
        let ids: Vec<_> = panes.iter().map(id).collect();
        assert_eq!((&panes[0]["name"], &desktop.focused()), (&json!("main"), &ids[0]));
        desktop.oriel.wait_for_text(&ids[1], "shop in web");
        desktop.wait_for_size(&ids[0], |cols, rows| (62..68).contains(&cols) && rows > 25);
        desktop.wait_for_size(&ids[2], |cols, rows| cols < 34 && rows < 15);
    };
    let window = desktop.launch(desktop.command().args(["--profile", "shop"]));
    check();
    let refusal =
        desktop.oriel.refused("spawn_session", json!({ "profile": "shop" }), "spawn_failed");
    assert!(refusal.contains("shop/1"), "{refusal}");

    let layout = desktop.oriel.state().join("layout.json");
    wait_until("the layout", || {
        std::fs::read_to_string(&layout).is_ok_and(|text| text.contains("shop/2/3"))
    });
    drop(window);
    desktop.oriel.kill_everything();
    let _window = desktop.launch(&mut desktop.command());
    check();
}

#[test]
fn copy_mode_selects_by_keyboard_and_no_key_reaches_the_program() {
    let Some(desktop) = Desktop::new("") else { return };
    let script = format!("echo 'ab1 x'; echo 'cd2 y'; seq 500; {SHOW_BYTES}");
    let (_window, session) = desktop.script(&script);
    desktop.keys("ctrl+alt+shift+c question a b Return ctrl+v j l");
    desktop.wait_for_pixel((cell(1, 0).0 - 3, cell(1, 0).1 - 9), 0x2f4468);
    desktop.keys("y 1");
    desktop.wait_for_board("clipboard", "ab\ncd");
    // The copy key ends it too, but the palette does not.
    desktop.keys("ctrl+alt+shift+c g V ctrl+shift+c 2");
    desktop.keys("ctrl+alt+shift+c g ctrl+shift+p Escape j q 3");
    desktop.wait_for_board("clipboard", "ab1 x");
    assert!(desktop.oriel.wait_for_text(&session, "123").ends_with("ready\n123"));
}

#[test]
fn the_history_opens_in_the_editor() {
    let Some(desktop) = Desktop::new("keys.f2 = 'history_in_editor'") else { return };
    let mut command = desktop.command();
    command.env("EDITOR", "sh -c 'cp \"$0\" part && mv part seen'");
    let _window = desktop.launch(command.args([
        "-e",
        "sh",
        "-c",
        r"printf '\033[31ma\033[m\tb\n'; seq 99; cat",
    ]));
    desktop.oriel.wait_for_text(&desktop.focused(), "99");
    desktop.keys("F2");
    let seen = oriel_test_support::wait_for("the editor", || {
        std::fs::read_to_string(desktop.oriel.home().join("seen")).ok()
    });
    assert!(seen.starts_with("a\tb\n1\n2\n") && seen.contains("\n99\n"), "{seen}");
}
