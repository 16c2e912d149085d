//! What reaches the screen, and when.

use oriel_test_support::{json, wait_until};

use crate::desktop::{DARK, Desktop, cell};

const RED: u32 = 0xff0000;
const BLUE: u32 = 0x0000ff;
const ACCENT: u32 = 0x6eaaf5;

#[test]
fn both_painters_draw_the_window() {
    for painter in ["auto", "cpu", "gpu"] {
        let Some(desktop) = Desktop::new(&format!("[window]\npainter = '{painter}'")) else {
            return;
        };
        if painter == "gpu" && !std::path::Path::new("/usr/share/vulkan/icd.d").exists() {
            return oriel_test_support::skip("no Vulkan driver is installed");
        }
        let _window = desktop.script("printf 'ready\\033[48;2;255;0;0m \\033[m'; read");
        desktop.wait_for_pixel(cell(0, 5), RED);
        assert_eq!(desktop.picture().pixel(cell(5, 5)), DARK);
    }
}

#[test]
fn no_frame_shows_half_a_synchronized_update() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop.script(
        "echo ready; while :; do for color in '255;0;0' '0;0;255'; do
           printf '\\033[?2026h\\033[48;2;%sm\\033[2H ' $color; read -t 0.01
           printf '\\033[3H \\033[?2026l'
         done; done",
    );
    desktop.wait_for_pixel(cell(2, 0), RED);
    let mut changes = 0;
    let mut last = RED;
    wait_until("twenty changes of colour", || {
        let picture = desktop.picture();
        let color = picture.pixel(cell(1, 0));
        assert_eq!(color, picture.pixel(cell(2, 0)));
        changes += u32::from(std::mem::replace(&mut last, color) != color);
        changes == 20
    });
}

#[test]
fn no_frame_is_blank_during_a_resize() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, session) = desktop.script("printf 'ready\\033[48;2;0;0;255m \\033[m'; read");
    desktop.wait_for_pixel(cell(0, 5), BLUE);
    std::thread::scope(|scope| {
        let resizing = scope.spawn(|| {
            for step in 0..40 {
                desktop.xdotool(&format!(
                    "windowsize {} {} {}",
                    window.id,
                    500 + step * 97 % 400,
                    300 + step * 53 % 300
                ));
            }
        });
        while !resizing.is_finished() {
            assert_eq!(desktop.picture().pixel(cell(0, 5)), BLUE);
        }
    });
    desktop.xdotool(&format!("windowsize {} 376 252", window.id));
    desktop.wait_for_size(&session, |cols, rows| (cols, rows) == (40, 10));
}

#[test]
fn an_idle_window_draws_nothing_even_while_a_hidden_tab_is_busy() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, _) = desktop.shell();
    desktop.oriel.spawn(&["bash", "-c", "while :; do printf '\\r%s' $RANDOM; read -t 0.05; done"]);
    wait_until("the window to sleep", || desktop.sleeps_undisturbed(&window));
}

#[test]
fn the_cursor_blinks_when_a_program_asks() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, _) = desktop.script("stty -echo; printf 'ready\\033[1 q'; read");
    for color in [DARK, 0xdadee7, DARK] {
        desktop.keys("a");
        desktop.wait_for_pixel(cell(0, 5), color);
    }
    assert!(!desktop.sleeps_undisturbed(&window));
}

#[test]
fn progress_shows_on_the_tab() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop.script("printf 'ready\\033]9;4;1;50\\a'; read");
    desktop.wait_for_pixel((100, 31), ACCENT);
    assert_ne!(desktop.picture().pixel((140, 31)), ACCENT);
}

#[test]
fn a_scaled_display_gets_the_same_cells_in_more_pixels() {
    let Some(desktop) = Desktop::new("[window]\nsize = '40x10'") else { return };
    for (scale, width) in [("1.5", 584), ("2", 752)] {
        let mut command = desktop.command();
        let window =
            desktop.launch(command.env("WINIT_X11_SCALE_FACTOR", scale).args(["-e", "cat"]));
        let session = desktop.focused();
        desktop.wait_for_size(&session, |cols, rows| (cols, rows) == (40, 10));
        assert_eq!(
            desktop.oriel.call("capture_screen", json!({ "session": session, "mode": "live" }))["width"],
            width
        );
        drop(window);
        desktop.visible(0);
    }
}

#[test]
fn zooming_changes_the_cells_and_back() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.shell();
    desktop.keys("ctrl+equal ctrl+plus");
    desktop.wait_for_size(&session, |cols, _| cols == 90);
    desktop.keys("ctrl+0");
    desktop.wait_for_size(&session, |cols, rows| (cols, rows) == (100, 30));
}
