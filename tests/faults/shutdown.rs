//! The machine goes down, in whatever order, and the next window is as the last one was.

use std::fs;

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit, Layout, Node, Place};
use oriel_protocol::viewer::{Launch, Restore, ToHost, ToViewer};
use oriel_test_support::{Instance, Viewer, is_alive, json, signal, wait_for, wait_until};

use crate::probe::Host;

/// Opens a window, with the kept layout if there is one.
pub fn open_window(oriel: &Instance) -> Viewer {
    let mut window = Viewer::connect(oriel);
    window.send(&ToHost::Open { launch: Viewer::launch(&[]), restore: Restore::Any });
    window.receive(|_, message| matches!(message, ToViewer::Opened { .. }).then_some(()));
    window
}

pub fn stored_layout(oriel: &Instance) -> String {
    fs::read_to_string(oriel.state().join("layout.json")).unwrap_or_default()
}

/// Ends the host as a shutdown does.
pub fn end_host(oriel: &Instance, how: &str) {
    let Host(pid) = Host::of(oriel);
    signal(pid, how);
    wait_until("the host to end", || !is_alive(pid));
}

/// Ends everything, and opens the next window.
pub fn reboot(oriel: &Instance, window: Viewer) -> Viewer {
    drop(window);
    end_host(oriel, "TERM");
    open_window(oriel)
}

/// Has a pane's shell run `command`, and gives that shell's process id.
fn run_in(oriel: &Instance, window: &mut Viewer, pane: SessionId, command: &str) -> u32 {
    let file = oriel.home().join(format!("{pane}.pid"));
    let _ = fs::remove_file(&file);
    oriel.wait_for_status(&pane.to_string(), "idle");
    window.type_text(pane, &format!("echo $$ >{}; {command}\r", file.display()));
    wait_for("the shell's id", || fs::read_to_string(&file).ok()?.trim().parse().ok())
}

fn directories(oriel: &Instance, layout: &Layout) -> Vec<String> {
    let list = oriel.call("list_sessions", json!({}));
    let sessions = list["sessions"].as_array().unwrap();
    let entry = |id| sessions.iter().find(|entry| entry["session"] == json!(id)).unwrap();
    layout.sessions().into_iter().map(|id| entry(id)["cwd"].as_str().unwrap().into()).collect()
}

/// A window with a split in a named tab, and a second tab.
fn three_panes(oriel: &Instance) -> Viewer {
    let mut window = open_window(oriel);
    let beside = window.layout.sessions()[0];
    let at = |directory: &str| Launch { cwd: Some(directory.into()), ..Viewer::launch(&[]) };
    window.spawn(at("/usr"), Some(Place::Split { beside, axis: Axis::Vertical }));
    window.send(&ToHost::Edit(Edit::RenameTab(Some("work".into()))));
    window.spawn(at("/etc"), Some(Place::Tab));
    window
}

fn wait_for_panes(window: &mut Viewer, count: usize) {
    window.receive(|window, _| (window.layout.sessions().len() == count).then_some(()));
}

#[test]
fn the_layout_is_whole_however_its_shells_and_the_host_were_ended() {
    for (command, shell_signal, host_signal) in [
        ("true", "HUP", "TERM"),
        ("true", "KILL", "KILL"),
        ("trap 'exit 0' HUP", "HUP", "TERM"),
        ("trap 'exit 1' TERM; sleep 600 & wait", "TERM", "KILL"),
    ] {
        let oriel = Instance::open();
        let mut window = three_panes(&oriel);
        let before = directories(&oriel, &window.layout);
        let panes = window.layout.sessions();
        let shells: Vec<_> =
            panes.iter().map(|pane| run_in(&oriel, &mut window, *pane, command)).collect();
        wait_until("the layout to be stored", || stored_layout(&oriel).contains("/etc"));
        for (ended, shell) in shells.into_iter().enumerate() {
            signal(shell, shell_signal);
            wait_for_panes(&mut window, 2 - ended);
        }
        drop(window);
        end_host(&oriel, host_signal);

        let layout = open_window(&oriel).layout;
        assert_eq!(directories(&oriel, &layout), before, "{command}");
        assert_eq!(layout.tabs[0].title.as_deref(), Some("work"));
        assert!(matches!(layout.tabs[0].root, Node::Split { axis: Axis::Vertical, .. }));
        assert_eq!(layout.active, 1);
    }
}

#[test]
fn a_logout_that_spares_the_host_loses_no_window() {
    let oriel = Instance::open();
    let mut window = three_panes(&oriel);
    let before = directories(&oriel, &window.layout);
    let panes = window.layout.sessions();
    let shells: Vec<_> = panes.iter().map(|id| run_in(&oriel, &mut window, *id, "true")).collect();
    for shell in shells {
        signal(shell, "HUP");
    }
    wait_for_panes(&mut window, 0);
    drop(window);
    wait_until("the window to be gone", || {
        oriel.run(&["host", "status", "--json"]).json()["viewers"] == 0
    });
    assert_eq!(directories(&oriel, &open_window(&oriel).layout), before);
}

#[test]
fn a_pane_that_the_person_has_ended_or_seen_end_stays_gone() {
    for keys in ["\x04", "exit\r", "kill -9 $$\r"] {
        let oriel = Instance::open();
        let mut window = three_panes(&oriel);
        let panes = window.layout.sessions();
        oriel.wait_for_status(&panes[2].to_string(), "idle");
        wait_until("the layout to be stored", || stored_layout(&oriel).contains("/etc"));
        window.type_text(panes[2], keys);
        wait_for_panes(&mut window, 2);
        if keys.starts_with("kill") {
            window.type_text(panes[0], "x");
        }
        wait_until("the pane to be forgotten", || !stored_layout(&oriel).contains("/etc"));
    }
}

#[test]
fn a_window_whose_programs_all_finish_or_fail_to_start_is_not_opened_again() {
    for ending in ["exit 0", "exit 255", "kill -SEGV $$"] {
        let script = format!("until test -e go; do sleep 0.02; done; {ending}");
        let oriel =
            Instance::open_with(&format!("profiles.job.command = ['sh', '-c', '{script}']"));
        let launch = Launch { profile: Some("job".into()), ..Viewer::launch(&[]) };
        let mut window = Viewer::connect(&oriel);
        window.send(&ToHost::Open { launch: launch.clone(), restore: Restore::No });
        wait_for_panes(&mut window, 1);
        window.spawn(launch, Some(Place::Tab));
        wait_until("both to be stored", || stored_layout(&oriel).matches("job").count() == 2);
        oriel.write("go", "");
        wait_for_panes(&mut window, 0);
        drop(window);
        wait_until("the window to be forgotten", || stored_layout(&oriel).is_empty());
    }
}

#[test]
fn a_layout_that_no_host_could_have_written_opens_and_takes_keys() {
    let oriel = Instance::open();
    let split =
        json!({ "axis": "vertical", "ratio": 7, "children": [{ "pane": "s2" }, { "pane": "s1" }] });
    let tabs = json!([
        { "root": { "split": split }, "focus": "s9", "zoomed": false, "title": null },
        { "root": { "pane": "s1" }, "focus": "s1", "zoomed": true, "title": null },
    ]);
    let stored = json!({
        "version": 1,
        "windows": [
            { "id": 1, "layout": { "tabs": [], "active": 0 } },
            { "id": 1, "layout": { "tabs": tabs, "active": 5 } },
        ],
        "panes": { "s2": { "cwd": "/usr", "profile": "gone", "size": { "cols": 0, "rows": 0 } } },
    });
    fs::create_dir(oriel.state()).unwrap();
    fs::write(oriel.state().join("layout.json"), stored.to_string()).unwrap();

    let mut window = open_window(&oriel);
    assert_eq!(directories(&oriel, &window.layout), ["/usr", oriel.home().to_str().unwrap()]);
    let tab = window.layout.active_tab().unwrap().clone();
    assert!(matches!(tab.root, Node::Split { ratio, .. } if ratio < 1.0));
    window.view(tab.focus);
    window.type_text(tab.focus, "echo $((6 * 7))\r");
    window.wait_for_text(tab.focus, "42");
}
