//! The host is replaced or killed, and sessions and waits go on as if nothing had happened.
//!
//! `ORIEL_RESTARTS=200 ORIEL_SESSIONS=500` makes these the long tests.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Running, Value, Viewer, is_alive, json, require, wait_until};

use crate::probe::{all_lines, events};

/// The two ways in which one host follows another.
pub const CHANGES: [fn(&Instance); 2] = [restart, crash];

pub fn restart(oriel: &Instance) {
    let old = oriel.host_pid();
    let new = oriel.run(&["host", "restart", "--json"]).json();
    assert_ne!(new["pid"], json!(old));
}

pub fn crash(oriel: &Instance) {
    oriel.kill_host();
    oriel.call("list_sessions", json!({}));
}

fn number_from(variable: &str, quick: usize) -> usize {
    std::env::var(variable).map_or(quick, |number| number.parse().unwrap())
}

fn read(oriel: &Instance, name: &str) -> String {
    fs::read_to_string(oriel.home().join(name)).unwrap_or_default()
}

/// A call through `oriel ctl` that runs while the test goes on.
struct Call {
    process: Running,
    file: &'static str,
}

impl Call {
    fn begin(oriel: &Instance, file: &'static str, tool: &str, mut arguments: Value) -> Self {
        arguments["timeout_ms"] = json!(3_600_000);
        let mut command = oriel.command();
        command.args(["ctl", tool, "--json", "--args", &arguments.to_string()]);
        command.stdin(Stdio::null()).stdout(fs::File::create(oriel.home().join(file)).unwrap());
        Self { process: Running::start(&mut command), file }
    }

    fn finish(mut self, oriel: &Instance) -> Value {
        self.process.finish();
        serde_json::from_str(&read(oriel, self.file)).unwrap()
    }
}

/// Characters of two, three and four bytes and a sequence in each line, so that reads end inside them.
const FLOOD: &str = r#"n=1; until [ -e stop ]; do
    seq -f "$(printf '%%.0f \033[1mé漢\033[m😀')" $n $((n + 499)); n=$((n + 500)); sleep 0.005
done; echo "END $((n - 1))"; exec cat"#;

#[test]
fn a_flood_vim_and_waits_go_through_restarts_and_kills_at_random_moments() {
    if !require("vim") {
        return;
    }
    let oriel = Instance::open_with("scrollback_lines = 10000000");
    let text = oriel.write("text", "first line\n\tsecond 漢字\n");
    let vim = oriel.spawn(&["vim", "-u", "NONE", "-n", "+set number", text.to_str().unwrap()]);
    oriel.wait_for_text(&vim, "2         second");
    oriel.wait_for_status(&vim, "awaiting_input");
    let hash = || oriel.call("read_screen", json!({ "session": vim }))["hash"].clone();
    let vim_hash = hash();
    assert!(vim_hash.is_string());

    let flood = oriel.spawn(&["sh", "-c", FLOOD]);
    let wait = Call::begin(
        &oriel,
        "wait",
        "wait_for",
        json!({ "session": flood, "pattern": r"^END \d+" }),
    );
    let shell = oriel.spawn(&[]);
    let line =
        "echo once >>ran; echo before; until [ -e stop ]; do sleep .05; done; echo after; (exit 7)";
    let command =
        Call::begin(&oriel, "command", "run_command", json!({ "session": shell, "command": line }));
    wait_until("the command to start", || !read(&oriel, "ran").is_empty());

    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..number_from("ORIEL_RESTARTS", 10) {
        for change in CHANGES {
            std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
            change(&oriel);
            assert_eq!(hash(), vim_hash);
        }
    }
    oriel.write("stop", "");

    let waited = wait.finish(&oriel);
    assert_eq!(waited["outcome"], "matched", "{waited}");
    let mut lines = all_lines(&oriel, &flood);
    lines.retain(|line| !line.is_empty());
    let end = lines.pop().unwrap();
    assert_eq!(end, format!("END {}", lines.len()));
    for (number, line) in (1..).zip(&lines) {
        assert_eq!(*line, format!("{number} é漢😀"));
    }
    let ran = command.finish(&oriel);
    assert_eq!((&ran["exit_code"], &ran["output"]), (&json!(7), &json!("before\nafter")), "{ran}");
    assert_eq!(read(&oriel, "ran"), "once\n");
    let journaled = oriel.journal().into_iter().filter(|entry| entry["tool"] == "run_command");
    assert_eq!(journaled.map(|entry| entry["exit_code"].clone()).collect::<Vec<_>>(), [7]);
    oriel.call("send_input", json!({ "session": vim, "text": "dd:wq\r", "timeout_ms": 0 }));
    assert_eq!(oriel.wait_for_status(&vim, "exited")["exit_code"], 0);
    assert_eq!(read(&oriel, "text"), "\tsecond 漢字\n");
    assert_eq!(oriel.host_log(), "");
}

#[test]
fn all_that_tools_tell_of_a_session_stays_the_same() {
    let oriel = Instance::open();
    let session =
        oriel.call("spawn_session", json!({ "name": "work", "cols": 70 }))["session"].clone();
    let run =
        |line: &str| oriel.call("run_command", json!({ "session": session, "command": line }));
    // Enough for a checkpoint, and then steps that follow it.
    run(r"mkdir $'not\xffutf8'; cd not*; seq 200000; (exit 3)");
    run("cd /usr; printf 'a\\tb\\n'; false");
    let told = || {
        let ask = |tool, mut arguments: Value| {
            arguments["session"] = session.clone();
            oriel.call(tool, arguments)
        };
        let listed = &oriel.call("list_sessions", json!({}))["sessions"][0];
        let status = ask("get_session_status", json!({}));
        json!([
            [&listed["session"], &listed["name"], &listed["cwd"], &listed["owner"]],
            [&status["status"], &status["confidence"], &status["foreground"]],
            ask("read_screen", json!({})),
            ask("read_scrollback", json!({ "from_line": 120_000, "count": 3 })),
            ask("read_scrollback", json!({ "command_id": 2 })),
        ])
    };
    let pid = run("echo $$")["output"].clone();
    let before = told();
    for change in CHANGES {
        change(&oriel);
        assert_eq!(told(), before);
    }
    assert_eq!(run("echo $$")["output"], pid);
    let export = oriel.call("export_replay", json!({ "session": session }));
    let path = export["path"].as_str().unwrap();
    oriel.run(&["replay", path, "--verify"]).success();
    assert!(oriel.run(&["replay", path, "--timeline"]).success().contains("cd /usr"));
}

#[test]
fn what_ends_while_no_host_runs_has_its_true_code_and_output() {
    let oriel = Instance::open();
    let script = "echo $$ >pid; until [ -e go ]; do sleep .01; done; echo last words; exit 5";
    let program = oriel.spawn(&["sh", "-c", script]);
    let shell = oriel.spawn(&[]);
    let line = "until [ -e go ]; do sleep .01; done; echo done; touch ended; (exit 6)";
    oriel.call("run_command", json!({ "session": shell, "command": line, "timeout_ms": 0 }));
    wait_until("the program to start", || read(&oriel, "pid").ends_with('\n'));
    oriel.kill_host();
    let status = oriel.run(&["host", "status"]);
    assert!(status.code == 1 && status.stdout.contains("brings them back"), "{status:?}");
    oriel.write("go", "");
    let pid = read(&oriel, "pid").trim().parse().unwrap();
    wait_until("both to end", || !is_alive(pid) && oriel.home().join("ended").exists());

    let ran = oriel.call("run_command", json!({ "session": shell }));
    assert_eq!((&ran["exit_code"], &ran["output"]), (&json!(6), &json!("done")), "{ran}");
    for change in CHANGES {
        assert_eq!(oriel.wait_for_status(&program, "exited")["exit_code"], 5);
        assert_eq!(oriel.screen(&program), "last words");
        change(&oriel);
    }
}

#[test]
fn exits_during_restarts_keep_their_codes() {
    let oriel = Instance::open();
    let script =
        |code| format!("until [ -e go ]; do sleep .01; done; sleep 0.{code:02}; exit {code}");
    let sessions: Vec<_> = (1..16).map(|code| oriel.spawn(&["sh", "-c", &script(code)])).collect();
    oriel.write("go", "");
    for change in CHANGES.repeat(3) {
        change(&oriel);
    }
    for (code, session) in (1..).zip(&sessions) {
        assert_eq!(oriel.wait_for_status(session, "exited")["exit_code"], code);
    }
}

#[test]
fn a_reader_is_not_told_again_what_it_has_been_told() {
    for change in CHANGES {
        let oriel = Instance::open();
        let mut mcp = oriel.mcp_json();
        let session = oriel.spawn(&[]);
        let line =
            "echo Build OK; until [ -e go ]; do sleep .01; done; echo Build FAILED; sleep 600";
        let pattern = "^Build (OK|FAILED)";
        let first = mcp
            .call("run_command", json!({ "session": session, "command": line, "until": pattern }));
        assert_eq!(first.json["output"], "Build OK");
        change(&oriel);
        let wait = mcp.begin_call("wait_for", json!({ "session": session, "pattern": pattern }));
        oriel.write("go", "");
        let second = mcp.finish_call(wait);
        assert!(
            second.text.contains("Build FAILED") && !second.text.contains("Build OK"),
            "{second:?}"
        );
        let rest = mcp.call("run_command", json!({ "session": session, "timeout_ms": 0 }));
        assert_eq!(rest.json["output"], "Build FAILED");
    }
}

#[test]
fn event_cursors_hold_through_a_restart_and_report_a_gap_after_a_kill() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    let cursor = oriel.call("list_sessions", json!({}))["cursor"].clone();
    oriel.call("run_command", json!({ "session": session, "command": r"printf '\a'" }));
    let since = || oriel.call("wait_for_events", json!({ "cursor": cursor, "timeout_ms": 0 }));
    restart(&oriel);
    assert_eq!(since()["gap"], false);
    assert_eq!(events(&oriel, &session, "bell").len(), 1);
    crash(&oriel);
    assert_eq!(since()["gap"], true);
    assert_eq!(events(&oriel, &session, "bell").len(), 0, "none is told twice");
}

#[test]
fn sharing_stays_as_the_person_left_it() {
    let oriel = Instance::with_settings("[access]\nobserve = 'shared'");
    let mut person = Viewer::connect(&oriel);
    let [shared, withdrawn, _private] =
        [(); 3].map(|()| person.spawn(Viewer::launch(&["cat"]), None));
    for (session, shared) in [(shared, true), (withdrawn, true), (withdrawn, false)] {
        person.send(&ToHost::Share { session, shared });
    }
    person.sync();
    for change in CHANGES {
        change(&oriel);
        let listed = oriel.call("list_sessions", json!({}))["sessions"].clone();
        let ids: Vec<_> =
            listed.as_array().unwrap().iter().map(|entry| &entry["session"]).collect();
        assert_eq!(ids, [&json!(shared)]);
    }
}

#[test]
fn input_that_waits_for_the_program_is_written_once_by_the_next_host() {
    let oriel = Instance::open();
    let script = "stty raw -echo; echo ready; until [ -e go ]; do sleep .01; done; exec cat >got";
    let session = oriel.spawn(&["sh", "-c", script]);
    oriel.wait_for_text(&session, "ready");
    let text: String = (0..30_000).map(|number| format!("{number},")).collect();
    oriel.call("send_input", json!({ "session": session, "text": text, "timeout_ms": 0 }));
    restart(&oriel);
    oriel.write("go", "");
    wait_until("all of it", || read(&oriel, "got").len() >= text.len());
    crash(&oriel);
    oriel.call("send_input", json!({ "session": session, "text": "end", "timeout_ms": 0 }));
    wait_until("the end", || read(&oriel, "got").ends_with("end"));
    assert!(read(&oriel, "got") == text + "end");
}

#[test]
fn many_sessions_come_back_and_none_outlives_a_stop() {
    let count = number_from("ORIEL_SESSIONS", 30);
    let oriel = Instance::open_with(&format!("max_agent_sessions = {count}"));
    let mut mcp = oriel.mcp_json();
    let mut screens = Vec::new();
    for _ in 0..count {
        let command = ["sh", "-c", "seq 100; echo pid $$; exec cat"];
        let session =
            mcp.call("spawn_session", json!({ "command": command })).json["session"].clone();
        let session = session.as_str().unwrap().to_owned();
        screens.push((oriel.wait_for_text(&session, "pid "), session));
    }
    for (name, change) in ["restart", "kill"].into_iter().zip(CHANGES) {
        let began = Instant::now();
        change(&oriel);
        println!("a {name} with {count} sessions took {:?}", began.elapsed());
        for (screen, session) in &screens {
            assert_eq!(oriel.screen(session), *screen);
        }
    }
    let mut processes = oriel.keeper_pids();
    assert_eq!(processes.len(), 1);
    let pid_on = |screen: &str| screen.rsplit(' ').next().unwrap().parse::<u32>().unwrap();
    processes.extend(screens.iter().map(|(screen, _)| pid_on(screen)));
    oriel.kill_host();
    assert!(oriel.run(&["host", "stop"]).success().starts_with("stopped"));
    // A process closes its connections a moment before it has ended.
    wait_until("every process to end", || !processes.iter().copied().any(is_alive));
}

#[test]
fn a_shell_that_was_adopted_stays_so_and_the_talk_with_it_stays_hidden() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["env", "PS1=$ ", "sh"]);
    let run =
        |line: &str| oriel.call("run_command", json!({ "session": session, "command": line }));
    for change in CHANGES {
        assert_eq!(run("echo one; (exit 3)")["exit_code"], 3);
        let screen = oriel.wait_for_text(&session, "one\n$");
        change(&oriel);
        assert_eq!(oriel.screen(&session), screen);
    }
    assert_eq!(run("echo two")["output"], "two");
}
