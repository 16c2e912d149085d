//! Whether the sidebar, with a hundred sessions in it, slows the window down.

use std::thread::sleep;

use oriel_test_support::{ALL_ACCESS, Instance, Running};
use serde_json::json;

use super::Bench;
use super::display::{Display, HEIGHT, PATCH, Probe, WIDTH};
use super::inside::{self, COLORS};
use super::table::{Measurement, compare, milliseconds, percentile};
use super::windows::{SETTLE, open, press_keys};

/// How many windows are started on each host.
const STARTS: usize = 15;
const REPOSITORIES: usize = 5;
/// How many sessions are spawned at once.
const SPAWNERS: usize = 8;
const PANE_COLS: u64 = 100;
const SIDEBAR_COLS: u64 = 36;
const CELL_WIDTH: u64 = 9;

/// What the window has beside or above its pane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Sidebar,
    /// The tab bar, in a window that is as wide as one with the sidebar.
    WideBar,
    /// The tab bar, over a pane that is as wide as the one beside the sidebar.
    Bar,
}

/// A running host with so many sessions, which report states and messages as coding agents do.
pub fn host_with(sessions: usize, navigation: Navigation) -> Instance {
    let has_sidebar = navigation == Navigation::Sidebar;
    let cols = PANE_COLS + if navigation == Navigation::WideBar { SIDEBAR_COLS } else { 0 };
    let window =
        format!("[window]\nsize = '{cols}x40'\nsidebar = {has_sidebar}\n[font]\nsize = 11.25");
    let quiet = "[notifications]\nagents = false";
    let settings = format!("max_agent_sessions = {sessions}\n{ALL_ACCESS}\n{window}\n{quiet}");
    let home = Instance::with_settings(&settings);
    let repository = |number: usize| format!("project-{}", number % REPOSITORIES);
    for number in 0..REPOSITORIES {
        for (file, text) in
            [("objects/none", ""), ("refs/none", ""), ("HEAD", "ref: refs/heads/main\n")]
        {
            home.write(&format!("{}/.git/{file}", repository(number)), text);
        }
    }
    let spawn = |number: usize| {
        let state = ["working", "done", "idle", "blocked:kind=permission"][number % 4];
        let script =
            format!(r"printf '\033]7501;state={state}:msg=UnVuIHRoZSB0ZXN0cz8=\033\\'; exec cat");
        let cwd = home.home().join(repository(number));
        let name = format!("agent {number}");
        home.call(
            "spawn_session",
            json!({ "command": ["sh", "-c", script], "cwd": cwd, "name": name }),
        );
    };
    std::thread::scope(|scope| {
        for first in 0..SPAWNERS {
            scope.spawn(move || (first..sessions).step_by(SPAWNERS).for_each(spawn));
        }
    });
    sleep(SETTLE);
    home
}

/// Times the start of several windows, and keys in the last, which stays open.
pub fn measure(
    bench: &Bench,
    display: &mut Display,
    home: &Instance,
    navigation: Navigation,
) -> (Option<Running>, Vec<Measurement>) {
    let left_cols = if navigation == Navigation::Sidebar { SIDEBAR_COLS } else { 0 };
    display.probe = Probe { x: PATCH.x + left_cols * CELL_WIDTH, ..PATCH };
    let mut window = None;
    let mut starts = Vec::new();
    for _ in 0..STARTS {
        drop(window.take());
        display.wait_for([0; 3]);
        sleep(SETTLE / 10);
        starts.push(milliseconds(|| {
            window = Some(open(bench, display, home, "oriel", &inside::argv(&["blink"])));
            display.wait_for(COLORS[0]);
        }));
    }
    let mut measurements = vec![Measurement::new("Start", percentile(&starts, 0.5))];
    measurements.extend(press_keys(display));
    (window, measurements)
}

pub fn run(bench: &Bench) {
    let Some(mut display) = Display::start(WIDTH, HEIGHT) else { return };
    let cases = [
        ("sidebar, 100 sessions", Navigation::Sidebar, 100),
        ("bar in as wide a window, 100 sessions", Navigation::WideBar, 100),
        ("bar over as wide a pane, 1 session", Navigation::Bar, 1),
    ];
    let title = "Start with a host running, then key press to changed pixel, ms";
    compare(bench, title, &cases.map(|(column, ..)| column), |column| {
        let (_, navigation, sessions) = cases.into_iter().find(|case| case.0 == column).unwrap();
        let home = host_with(sessions, navigation);
        let (_window, measurements) = measure(bench, &mut display, &home, navigation);
        measurements
    });
}
