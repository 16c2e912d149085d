//! Whether the sidebar, with a hundred sessions in it, slows the window down.

use std::thread::sleep;

use oriel_test_support::{ALL_ACCESS, Instance};
use serde_json::json;

use super::Bench;
use super::display::{Display, HEIGHT, PATCH, WIDTH};
use super::inside::{self, COLORS};
use super::table::{Measurement, compare, milliseconds, percentile};
use super::windows::{SETTLE, open, press_keys};

const SESSIONS: usize = 100;
/// How many windows are started on each host.
const STARTS: usize = 7;
const REPOSITORIES: usize = 5;
/// In pixels. The pane lies so much further right.
const SIDEBAR_WIDTH: u64 = 36 * 9;

/// A running host with so many sessions, which report states and messages as coding agents do.
fn host_with(sessions: usize, has_sidebar: bool) -> Instance {
    let window =
        format!("[window]\nsize = '100x40'\nsidebar = {has_sidebar}\n[font]\nsize = 11.25");
    let quiet = "[notifications]\nagents = false";
    let settings = format!("max_agent_sessions = {SESSIONS}\n{ALL_ACCESS}\n{window}\n{quiet}");
    let home = Instance::with_settings(&settings);
    for number in 0..sessions {
        let repository = format!("project-{}", number % REPOSITORIES);
        for (file, text) in
            [("objects/none", ""), ("refs/none", ""), ("HEAD", "ref: refs/heads/main\n")]
        {
            home.write(&format!("{repository}/.git/{file}"), text);
        }
        let state = ["working", "done", "idle", "blocked:kind=permission"][number % 4];
        let script =
            format!(r"printf '\033]7501;state={state}:msg=UnVuIHRoZSB0ZXN0cz8=\033\\'; exec cat");
        let cwd = home.home().join(repository);
        let name = format!("agent {number}");
        home.call(
            "spawn_session",
            json!({ "command": ["sh", "-c", script], "cwd": cwd, "name": name }),
        );
    }
    sleep(SETTLE);
    home
}

pub fn run(bench: &Bench) {
    let Some(mut display) = Display::start(WIDTH, HEIGHT) else { return };
    let columns = ["sidebar, 100 sessions", "bar, 100 sessions", "bar, 1 session"];
    compare(
        bench,
        "Start with a host running, then key press to changed pixel, ms",
        &columns,
        |column| {
            let has_sidebar = column.starts_with("sidebar");
            let home = host_with(if column.contains("100") { SESSIONS } else { 1 }, has_sidebar);
            display.probe.x = PATCH.x + if has_sidebar { SIDEBAR_WIDTH } else { 0 };
            let mut window = None;
            let mut starts = Vec::new();
            for _ in 0..STARTS {
                drop(window.take());
                display.wait_for([0; 3]);
                sleep(SETTLE / 5);
                starts.push(milliseconds(|| {
                    window = Some(open(bench, &display, &home, "oriel", &inside::argv(&["blink"])));
                    display.wait_for(COLORS[0]);
                }));
            }
            let mut measurements = vec![Measurement::new("Start", percentile(&starts, 0.5))];
            measurements.extend(press_keys(&display));
            measurements
        },
    );
}
