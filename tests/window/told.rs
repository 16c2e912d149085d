//! Notifications and the hook, with a window and without.

use oriel_test_support::{Instance, Value, json, run, wait_for, wait_until};

use crate::desktop::{Desktop, id, report};
use crate::session_bus::SessionBus;

const HOOK: &str = "[hooks]\non_attention = ['sh', '-c', 'cat >> \"$0\"', 'hook $(log)']\n";
/// Prints each word of a line as the body of an OSC sequence, all in one write.
const SEQUENCES: &str = r#"stty -echo; printf '\033]7501;state=working\a'; echo ready
    while read -r line; do printf '\033]%s\a' $line; done"#;
const BLOCKED: &str = "7501;state=blocked:kind=permission:app=claude:msg=UnVuIGl0Pw==";

/// Starts a stand-in for an agent, on the branch `fix` of the repository `shop`.
fn agent(oriel: &Instance) -> String {
    oriel.write("shop/.git/HEAD", "ref: refs/heads/fix\n");
    let spawn = json!({ "command": ["sh", "-c", SEQUENCES], "cwd": "shop", "name": "cart" });
    let session = id(&oriel.call("spawn_session", spawn));
    oriel.wait_for_text(&session, "ready");
    session
}

fn say(oriel: &Instance, session: &str, line: &str) {
    oriel.call(
        "send_input",
        json!({ "session": session, "text": line, "submit": true, "timeout_ms": 0 }),
    );
}

/// All that the hook has been given, once that is at least `count` sessions.
#[track_caller]
fn hooked(oriel: &Instance, count: usize) -> Vec<Value> {
    wait_for(&format!("{count} runs of the hook"), || {
        let log = std::fs::read_to_string(oriel.home().join("hook $(log)")).ok()?;
        let runs: Vec<Value> = log.lines().map_while(|line| line.parse().ok()).collect();
        (runs.len() >= count).then_some(runs)
    })
}

#[test]
fn with_no_window_a_blocked_agent_notifies_once_and_a_click_opens_it() {
    let Some(desktop) = Desktop::new("") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    // Each host starts with no display, and has to remember that of a window that has gone.
    let session = agent(&desktop.oriel);
    drop(desktop.launch(desktop.command().args(["-e", "cat"])));
    desktop.visible(0);
    desktop.oriel.run(&["host", "restart"]).success();

    say(&desktop.oriel, &session, &format!("9;Waiting {BLOCKED} {BLOCKED}"));
    let asked = notifications.wait_for_title("permission");
    assert_eq!(asked.title, "cart in shop: claude needs permission");
    assert!(asked.body.starts_with("Run it?\ns1 · fix · "), "{asked:?}");
    say(&desktop.oriel, &session, "9;Again 7501;state=error:app=claude");
    let failed = notifications.wait_for_title("claude failed");
    wait_until("the question to be taken down", || notifications.is_closed(&asked));
    assert_eq!(notifications.count(), 2);

    notifications.click(&failed);
    assert_eq!(desktop.focused(), session);
}

#[test]
fn an_open_question_and_the_hooks_that_wait_outlast_a_restart_of_the_host() {
    assert_news_outlasts(|oriel| _ = oriel.run(&["host", "restart"]).success());
}

#[test]
fn they_outlast_its_crash_too() {
    assert_news_outlasts(|oriel| {
        // The host notes its news a moment after it has come, and a call takes longer than that.
        oriel.call("list_sessions", json!({}));
        oriel.kill_host();
    });
}

#[test]
fn news_that_has_only_just_come_outlasts_a_crash() {
    let oriel = Instance::open_with(HOOK);
    let session = agent(&oriel);
    say(&oriel, &session, BLOCKED);
    oriel.wait_for_status(&session, "awaiting_input");
    oriel.kill_host();
    oriel.call("list_sessions", json!({}));
    assert_eq!(hooked(&oriel, 1)[0]["status"], "awaiting_input");
}

#[test]
fn before_any_window_a_notification_finds_the_bus_of_whoever_started_the_session() {
    let oriel = Instance::open();
    let Some(bus) = SessionBus::start(&oriel) else { return };
    let notifications = bus.serve_notifications();
    // Codex starts its MCP servers, and so the host, without the desktop's variables.
    let without_bus = |arguments: &[&str]| {
        run(oriel.command().args(arguments).env_remove("DBUS_SESSION_BUS_ADDRESS")).success();
    };
    without_bus(&["ctl", "spawn-session", "--", "cat"]);
    let session = agent(&oriel);
    without_bus(&["host", "restart"]);
    say(&oriel, &session, BLOCKED);
    notifications.wait_for_title("permission");
}

#[test]
fn an_agent_that_dies_at_work_has_failed_unless_it_was_closed() {
    let oriel = Instance::open();
    let Some(bus) = SessionBus::start(&oriel) else { return };
    let notifications = bus.serve_notifications();
    oriel.call("close_session", json!({ "session": agent(&oriel) }));
    let dies = |code| format!("{}; exit {code}", report("working:app=codex"));
    oriel.spawn(&["sh", "-c", &dies(3)]);
    assert!(notifications.wait_for_title("s2: codex failed").body.contains("exit code 3"));
    let shell = oriel.spawn(&["bash"]);
    oriel.call("run_command", json!({ "session": shell, "command": format!("({})", dies(4)) }));
    assert!(notifications.wait_for_title("s3: codex failed").body.contains("exit code 4"));
    assert_eq!(notifications.count(), 2);
}

#[test]
fn repositories_of_one_name_are_told_apart() {
    let oriel = Instance::open();
    let Some(bus) = SessionBus::start(&oriel) else { return };
    let notifications = bus.serve_notifications();
    oriel.write("fork/shop/.git/HEAD", "ref: refs/heads/main\n");
    oriel.call("spawn_session", json!({ "command": ["cat"], "cwd": "fork/shop" }));
    say(&oriel, &agent(&oriel), BLOCKED);
    let expected = format!("cart in {}/shop: claude needs permission", oriel.home().display());
    assert_eq!(notifications.wait_for_first().title, expected);
}

fn assert_news_outlasts(end_host: fn(&Instance)) {
    let slow = "until [ -e go ]; do sleep 0.05; done; cat >>told";
    let Some(desktop) = Desktop::new(&format!("hooks.on_attention = ['sh', '-c', '{slow}']"))
    else {
        return;
    };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let _window = desktop.shell();
    let asks = format!("{}; cat", report("blocked:kind=permission"));
    for _ in 0..10 {
        desktop.oriel.spawn(&["sh", "-c", &asks]);
    }
    wait_until("each has asked", || notifications.count() == 10);
    end_host(&desktop.oriel);
    wait_until("each is shown again", || notifications.count() == 20);
    desktop.oriel.write("go", "");
    let told = || std::fs::read_to_string(desktop.oriel.home().join("told")).unwrap_or_default();
    wait_until("the hook has run for each", || told().lines().count() == 10);
}

#[test]
fn with_two_windows_a_notification_comes_once_and_a_click_goes_to_its_tab() {
    let Some(desktop) = Desktop::new(HOOK) else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let _first = desktop.shell();
    let session = agent(&desktop.oriel);
    let _second = desktop.launch(desktop.command().args(["-e", "cat"]));
    say(&desktop.oriel, &session, BLOCKED);
    notifications.click(&notifications.wait_for_first());
    wait_until("its tab", || desktop.has_focus(&session));
    assert_eq!(desktop.sessions().len(), 3);

    // Neither is told of what the person is looking at.
    say(&desktop.oriel, &session, "7501;state=done");
    desktop.oriel.wait_for_status(&session, "idle");
    let ended = desktop.oriel.spawn(&["sh", "-c", "exit 3"]);
    let runs = hooked(&desktop.oriel, 2);
    assert_eq!(runs.iter().map(id).collect::<Vec<_>>(), [session, ended]);
    assert_eq!(notifications.count(), 1);
}

#[test]
fn the_hook_reads_the_session_as_it_is_listed_whenever_that_blocks_finishes_or_fails() {
    let oriel = Instance::open_with(HOOK);
    let session = agent(&oriel);
    let lines = [BLOCKED, "7501;state=done", "7501;state=working 7501;state=error"];
    for (index, line) in lines.into_iter().enumerate() {
        say(&oriel, &session, line);
        let run = hooked(&oriel, index + 1).remove(index);
        assert_eq!(run, oriel.call("list_sessions", json!({}))["sessions"][0]);
        assert_eq!((&run["branch"], &run["failed"]), (&json!("fix"), &json!(index == 2)));
    }
    // An end that somebody asked for is no news, and a new host does not repeat the old.
    oriel.call("close_session", json!({ "session": session }));
    let shell = oriel.spawn(&["bash"]);
    let command = "echo begun; until [ -e go ]; do sleep 0.05; done; sleep 1; false";
    oriel.call("run_command", json!({ "session": shell, "command": command, "until": "^begun" }));
    oriel.write("go", "");
    assert_eq!(hooked(&oriel, 4)[3]["failed"], true);
    say(&oriel, &shell, "sh -c 'printf Sure?; read answer'");
    assert_eq!(hooked(&oriel, 5)[4]["status"], "awaiting_input");
    oriel.run(&["host", "restart"]).success();
    oriel.spawn(&["true"]);
    let runs = hooked(&oriel, 6);
    assert_eq!((runs.len(), &runs[5]["exit_code"]), (6, &json!(0)), "{runs:#?}");
}

#[test]
fn a_hook_that_cannot_run_is_logged() {
    let oriel = Instance::open_with("hooks.on_attention = ['~/missing']\n");
    oriel.spawn(&["true"]);
    wait_until("the log", || oriel.host_log().contains("home/missing: No such file"));
}
