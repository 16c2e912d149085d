//! Hosts and clients of different releases. A copy of the program with another number plays the newer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_keeper::Keeper;
use oriel_protocol::handover::{Successor, take_post};
use oriel_protocol::{Home, Release};
use oriel_pty::{Launch, WindowSize};
use oriel_test_support::{Instance, Value, binary, json, run, run_with_input};

use crate::restarts::restart;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The files are written by children, because a test that forks meanwhile would keep them busy.
fn install(oriel: &Instance, path: &Path) {
    run(oriel.program("cp").arg("--remove-destination").arg(binary()).arg(path)).success();
}

/// A copy of the program whose release starts with a 9.
fn newer_program(oriel: &Instance) -> PathBuf {
    let path = oriel.home().join("oriel-newer");
    install(oriel, &path);
    let label = "oriel-release ";
    let found = run(oriel.program("grep").args(["-abo", &format!("{label}{RELEASE}")]).arg(&path));
    let offset: usize = found.success().split(':').next().unwrap().parse().unwrap();
    let mut patch = oriel.program("dd");
    patch.args(["bs=1", "conv=notrunc", &format!("seek={}", offset + label.len())]);
    run_with_input(patch.arg(format!("of={}", path.display())), b"9").success();
    path
}

fn status(oriel: &Instance) -> Value {
    oriel.run(&["host", "status", "--json"]).json()
}

#[test]
fn a_newer_client_upgrades_the_host_and_an_older_one_never_takes_that_back() {
    let oriel = Instance::open();
    let newer = newer_program(&oriel);
    let newer_release = format!("9{}", &RELEASE[1..]);
    let mut older_mcp = oriel.mcp_json();
    let session = oriel.spawn(&["cat"]);
    let wait =
        older_mcp.begin_call("wait_for", json!({ "session": session, "status": ["exited"] }));
    assert_eq!(status(&oriel)["version"], RELEASE);

    assert!(run(oriel.program(&newer).args(["ctl", "list-sessions"])).success().contains(&session));
    let upgraded = status(&oriel);
    assert_eq!(upgraded["version"], newer_release);
    oriel.run(&["host", "restart"]).assert_fails(1, "newer than this program's");
    oriel.call("list_sessions", json!({}));
    assert_eq!(status(&oriel)["pid"], upgraded["pid"]);

    oriel.kill_host();
    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+d"] }));
    assert_eq!(status(&oriel)["version"], newer_release, "even if the older client starts it");
    assert_eq!(older_mcp.finish_call(wait).json["outcome"], "matched");
}

#[test]
fn a_new_host_that_cannot_start_leaves_the_old_one_serving() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "echo alive; exec cat"]);
    let host = oriel.host_pid();
    let newer = newer_program(&oriel);
    // The client has been loaded when its file is replaced, as by an installation that fails.
    let mut client =
        oriel_test_support::McpClient::connect(oriel.program(&newer).args(["mcp", "--json"]));
    let broken = oriel.write_script("broken", "exit 127");
    std::fs::rename(broken, &newer).unwrap();

    assert!(client.call("read_screen", json!({ "session": session })).text.contains("alive"));
    assert_eq!(oriel.host_pid(), host);
    restart(&oriel);
    oriel.wait_for_text(&session, "alive");
}

#[test]
fn a_host_does_not_make_way_for_one_that_could_not_read_its_sessions() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let host = oriel.host_pid();
    let successor = Successor { release: Release::current(), readable: 98..=99 };
    let refusal = take_post(&Home::at(oriel.oriel_home()), &successor).err().unwrap().to_string();
    assert!(refusal.contains(&session) && refusal.contains("cannot read version"), "{refusal}");
    assert_eq!(oriel.host_pid(), host);
}

#[test]
fn a_session_that_a_killed_host_left_in_an_unknown_form_keeps_its_process_and_says_so() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    oriel.kill_host();
    // This plays a host of another release, whose log begins with a record of version 99.
    let keeper =
        Keeper::find_all(&Home::at(oriel.oriel_home()), &[]).unwrap().found.remove(0).keeper;
    let launch = Launch {
        argv: vec![
            "/bin/sh".into(),
            "-c".into(),
            "read line; echo got $line; read line; exit 5".into(),
        ],
        cwd: oriel.home().into(),
        env: Vec::new(),
        size: WindowSize { cols: 200, rows: 10, cell_pixels: (8, 16) },
    };
    let label = json!({ "id": "s7", "name": "strange", "origin": "in another form" });
    let mut kept = keeper.start(&launch, None, label.to_string()).unwrap();
    let version_record = (Duration::ZERO, 6_u32, vec![99_u8]);
    kept.memory.as_mut().unwrap().backup.steps.append(&version_record).unwrap();
    drop((kept, keeper));

    let input = json!({ "session": "s7", "text": "on", "submit": true, "timeout_ms": 0 });
    oriel.call("send_input", input.clone());
    let screen = oriel.wait_for_text("strange", "got on");
    assert!(screen.contains("lost this screen") && screen.contains("version 99"), "{screen}");
    let warning = status(&oriel)["warnings"][0].to_string();
    assert!(warning.contains("s7: the screen") && warning.contains("version 99"), "{warning}");
    restart(&oriel);
    oriel.call("send_input", input);
    assert_eq!(oriel.wait_for_status("s7", "exited")["exit_code"], 5);
}

#[test]
fn a_full_disk_does_not_stand_in_the_way() {
    let oriel = Instance::new();
    // A mount namespace of the test's own, with a small disk for the instance.
    let inside = |script: &str| {
        let mount = r#"mount -t tmpfs -o size=256k tmpfs "$ORIEL_HOME""#;
        let script = format!("{mount} || exit\n{script}");
        run(oriel.program("unshare").args(["-rm", "sh", "-c", &script]).arg(binary()))
    };
    if !oriel_test_support::require("unshare") || inside("true").code != 0 {
        return oriel_test_support::skip("this user cannot make a mount namespace");
    }
    let script = r#"trap '"$0" host stop >/dev/null' EXIT; set -e
        "$0" access observe=all act=all >/dev/null
        "$0" ctl spawn-session --name kept -- sh -c 'echo still here; exec cat' >/dev/null
        ! cat /dev/zero >"$ORIEL_HOME/filler" 2>/dev/null
        "$0" host restart
        kill -s KILL "$("$0" host status --json | sed 's/.*"pid":\([0-9]*\).*/\1/')"
        "$0" ctl read-screen kept"#;
    let output = inside(script).success();
    assert!(output.contains("still here"), "{output}");
}
