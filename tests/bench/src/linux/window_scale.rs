//! The sidebar, its filter, search and copy mode, at the usual size and at ten times that. Each time is
//! from a key to the pixel that it changes.

use std::thread::sleep;
use std::time::Duration;

use super::Bench;
use super::display::{Display, HEIGHT, PATCH, Probe, WIDTH, key};
use super::inside::COLORS;
use super::sidebar::{self, Navigation};
use super::table::{Measurement, compare, milliseconds, percentile};
use super::windows::{SETTLE, home, open};

/// A pixel in the fill of the sidebar's first row.
const FIRST_ROW: Probe = Probe { x: 12, y: 85 };
const REPEATS: usize = 5;
/// Long enough for the window to act on a key that is not timed.
const PAUSE: Duration = Duration::from_millis(50);

pub fn run(bench: &Bench) {
    let Some(mut display) = Display::start(WIDTH, HEIGHT) else { return };
    let number = |column: &str| column.replace(',', "").parse().expect("a number");
    compare(bench, "Sessions in the sidebar, ms", &["1,000", "100"], |column| {
        with_sessions(bench, &mut display, number(column))
    });
    display.probe = PATCH;
    compare(bench, "Lines of history, ms", &["1,000,000", "100,000"], |column| {
        with_lines(bench, &display, number(column))
    });
}

fn press_slowly(display: &Display, chords: &[&[u8]]) {
    for chord in chords {
        display.press(chord);
        sleep(PAUSE);
    }
}

/// The median time from `keys` until the watched pixel changes. The keys `before` and `after` are not
/// timed, and the latter bring the pixel back.
fn time_keys(display: &Display, before: &[&[u8]], keys: &[&[u8]], after: &[&[u8]]) -> f64 {
    let once = |_| {
        press_slowly(display, before);
        let color = display.pixel();
        let time = milliseconds(|| {
            for chord in keys {
                display.press(chord);
            }
            display.wait_for_other_than(color);
        });
        press_slowly(display, after);
        display.wait_for(color);
        time
    };
    percentile(&(0..REPEATS).map(once).collect::<Vec<_>>(), 0.5)
}

fn with_sessions(bench: &Bench, display: &mut Display, sessions: usize) -> Vec<Measurement> {
    let home = sidebar::host_with(sessions, Navigation::Sidebar);
    let (_window, mut measurements) = sidebar::measure(bench, display, &home, Navigation::Sidebar);
    display.probe = FIRST_ROW;
    let sidebar_key: &[u8] = &[key::CTRL, key::SHIFT, key::B];
    let filter = time_keys(display, &[sidebar_key], &[&[key::SEMICOLON]], &[&[key::ESCAPE]]);
    measurements.push(Measurement::new("A filter that nothing passes", filter));
    // The key goes to the sidebar, and from there closes it.
    press_slowly(display, &[sidebar_key; 2]);
    let opening = time_keys(display, &[], &[sidebar_key], &[sidebar_key]);
    measurements.push(Measurement::new("Opening the sidebar", opening));
    measurements
}

/// The oldest lines have a patch in the first colour and the only semicolon. The screen has a patch in
/// the second colour.
fn with_lines(bench: &Bench, display: &Display, lines: usize) -> Vec<Measurement> {
    let [oldest, newest] =
        COLORS.map(|[r, g, b]| format!(r"\033[48;2;{r};{g};{b}m%60s\n%60s\n%60s\n%60s\033[m"));
    let script = format!(
        r"printf '{oldest};\n'; seq -f 'compiling module %.0f of the workspace' {lines}
          printf '\033[H{newest}'; exec cat"
    );
    let home = home("oriel", &format!("scrollback_lines = {}", 2 * lines));
    display.wait_for([0; 3]);
    let _window = open(bench, display, &home, "oriel", &["sh".into(), "-c".into(), script]);
    display.wait_for(COLORS[1]);
    display.focus();
    sleep(SETTLE);

    let search: &[u8] = &[key::CTRL, key::SHIFT, key::F];
    let copy_mode: &[u8] = &[key::CTRL, key::ALT, key::SHIFT, key::C];
    let to_bottom: &[u8] = &[key::SHIFT, key::END];
    let search_up: &[u8] = &[key::SHIFT, key::SLASH];
    let semicolon: &[u8] = &[key::SEMICOLON];
    let leave: &[u8] = &[key::Q];
    vec![
        Measurement::new(
            "Search, for a match in the oldest line",
            time_keys(display, &[search], &[semicolon], &[&[key::ESCAPE], to_bottom]),
        ),
        Measurement::new(
            "Entering copy mode and going to the oldest line",
            time_keys(display, &[], &[copy_mode, &[key::G]], &[leave]),
        ),
        Measurement::new(
            "Selecting up to there",
            time_keys(display, &[copy_mode, &[key::V]], &[&[key::G]], &[&[key::V], leave]),
        ),
        Measurement::new(
            "Copy mode's search, for the same match",
            time_keys(display, &[copy_mode, search_up], &[semicolon, &[key::ENTER]], &[leave]),
        ),
    ]
}
