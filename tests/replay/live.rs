//! What a live host exports, replayed against what that host shows.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use oriel_test_support::{Instance, Value, json, require, run, wait_for};

fn export(oriel: &Instance, arguments: Value) -> (String, Value) {
    let result = oriel.call("export_replay", arguments);
    (result["path"].as_str().unwrap().into(), result)
}

/// Exports the session at a moment when its screen stands still, and compares the hashes.
#[track_caller]
fn assert_export_is_live(oriel: &Instance, session: &str, from: Option<f64>) -> (String, Value) {
    let read = || oriel.call("read_screen", json!({"session": session}));
    let mut arguments = json!({"session": session});
    if let Some(from) = from {
        arguments["from"] = json!(from);
    }
    let (live, (path, result)) = wait_for("a still screen", || {
        let before = read();
        let exported = export(oriel, arguments.clone());
        (before["revision"] == read()["revision"]).then_some((before, exported))
    });
    let replayed = oriel.run(&["replay", &path, "--json", "--verify"]).json();
    assert_eq!(replayed["lines"], live["lines"]);
    assert_eq!(replayed["hash"], live["hash"]);
    (path, result)
}

fn command(oriel: &Instance, session: &str, command: &str) -> Value {
    oriel.call("run_command", json!({"session": session, "command": command}))
}

#[test]
fn an_export_is_private_and_lists_commands_with_their_exit_codes() {
    if !require("bash") {
        return;
    }
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    command(&oriel, &session, "printf '\\033[1;32m%s\\033[m\\n' 漢字");
    command(&oriel, &session, "(exit 3)");
    let (path, result) = assert_export_is_live(&oriel, &session, None);
    assert_eq!(result["complete"], true);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let timeline = oriel.run(&["replay", &path, "--timeline"]).success();
    let told: Vec<_> =
        timeline.lines().filter_map(|line| Some(line.trim().split_once("  ")?.1)).collect();
    let commands: Vec<_> = told.iter().filter(|text| !text.starts_with("status: ")).collect();
    assert_eq!(commands[1..], [&"exit: 0", &"command: (exit 3)", &"exit: 3"], "{timeline}");
    assert!(told.contains(&"status: idle"), "{timeline}");
}

#[test]
fn an_export_has_the_live_hash_in_vim_after_the_ring_has_wrapped_and_across_resizes() {
    if !require("bash") || !require("vim") {
        return;
    }
    let oriel = Instance::open_with("recorder_bytes = 20000");
    let session = oriel.spawn(&[]);
    command(&oriel, &session, "seq -f 'shell line %g' 20000; seq -f 'file line %g' 5000 >file");
    let keys = |text: &str, until: &str| {
        oriel.call("send_input", json!({"session": session, "text": text}));
        oriel.wait_for_text(&session, until);
    };
    keys("vim -u NONE -N +'set number' file\r", "file line 1");
    for (page, (cols, rows)) in (1..).zip([(61, 17), (140, 50), (90, 30)]) {
        keys(&"\x06\x0c".repeat(20), "file line");
        keys(&format!("{page}000G"), &format!("file line {page}000"));
        oriel.call("resize_session", json!({"session": session, "cols": cols, "rows": rows}));
        let (_, result) = assert_export_is_live(&oriel, &session, None);
        assert_eq!(result["complete"], false);
    }
    keys(":q\r", "shell line 20000");
    assert_export_is_live(&oriel, &session, None);
}

#[test]
fn an_export_from_a_time_has_nothing_that_had_left_the_screen() {
    if !require("bash") {
        return;
    }
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    command(&oriel, &session, "echo earlier-$((6 * 7)); seq 45");
    let (_, whole) = assert_export_is_live(&oriel, &session, None);
    let from = whole["duration"].as_f64().unwrap() + 1e-6;
    command(&oriel, &session, "echo later");
    let (path, _) = assert_export_is_live(&oriel, &session, Some(from));
    assert!(!fs::read_to_string(path).unwrap().contains("earlier"));

    // A taller screen brings it back into view, so now it belongs in the export.
    oriel.call("resize_session", json!({"session": session, "cols": 120, "rows": 60}));
    oriel.wait_for_text(&session, "earlier-42");
    assert_export_is_live(&oriel, &session, Some(from));
}

#[test]
fn a_capture_equals_the_picture_of_the_export_and_the_past_equals_at() {
    let oriel = Instance::open();
    let program =
        "printf '\\033[44;1m ┌─┐ \\033[m first'; read line; printf '\\033[Hsecond'; read line";
    let session = oriel.spawn(&["sh", "-c", program]);
    oriel.wait_for_text(&session, "first");
    let (_, result) = export(&oriel, json!({"session": session}));
    let then = result["duration"].as_f64().unwrap() + 1e-6;
    oriel.call("send_input", json!({"session": session, "keys": ["enter"]}));
    oriel.wait_for_text(&session, "second");
    let (path, _) = assert_export_is_live(&oriel, &session, None);

    let capture = |arguments| {
        fs::read(oriel.call("capture_screen", arguments)["path"].as_str().unwrap()).unwrap()
    };
    let picture = |options: &[&str]| {
        oriel.run(&[&["replay", &path, "--png", "out.png"], options].concat()).success();
        fs::read(oriel.home().join("out.png")).unwrap()
    };
    let at = then.to_string();
    assert!(capture(json!({"session": session, "scale": 2})) == picture(&["--scale", "2"]));
    assert!(capture(json!({"session": session, "at": then})) == picture(&["--at", &at]));
    let past = oriel.call("read_screen", json!({"session": session, "at": then}));
    assert_eq!(past["lines"][0], " ┌─┐  first");
    assert_eq!(past["hash"], oriel.run(&["replay", &path, "--json", "--at", &at]).json()["hash"]);
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn a_password_typed_with_echo_off_is_in_no_file() {
    const PASSWORD: &str = "correct-horse";
    let ask = "stty -echo; printf 'Password: '; read word; stty echo; echo \"got ${#word}\"";
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", ask]);
    oriel.wait_for_text(&session, "Password:");
    oriel.call("send_input", json!({"session": session, "text": PASSWORD, "submit": true}));
    oriel.wait_for_text(&session, "got 13");
    export(&oriel, json!({"session": session}));

    let script = format!("wait Password\ntext {PASSWORD}\nkeys enter\nwait got 13\n");
    for (input, options) in [(script, &["--script", "-"][..]), (format!("{PASSWORD}\n"), &[])] {
        let mut record = oriel.command();
        let name = format!("{}.cast", options.len());
        record.args(["record", "-o", &name]).args(options).args(["--", "sh", "-c", ask]);
        oriel_test_support::run_with_input(&mut record, input.as_bytes()).success();
        assert!(oriel.run(&["replay", &name]).success().contains("got 13"));
    }
    oriel.run(&["host", "stop"]).success();

    let mut files = [oriel.home(), oriel.oriel_home()].map(files_under).concat();
    files.retain(|path| path.is_file());
    assert_eq!(
        files.iter().filter(|path| path.extension().is_some_and(|e| e == "cast")).count(),
        3
    );
    for path in files {
        let contents = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(!contents.contains(PASSWORD), "{}", path.display());
    }
}

#[test]
#[ignore = "needs asciinema 3, which few distributions package: cargo install asciinema"]
fn asciinema_reads_an_export_of_a_wrapped_ring() {
    let oriel = Instance::open_with("recorder_bytes = 20000");
    let session = oriel.spawn(&["sh", "-c", "seq 50000; printf '\\033[1mlast line\\033[m'"]);
    oriel.wait_for_status(&session, "exited");
    let (path, _) = assert_export_is_live(&oriel, &session, None);
    let theirs =
        run(oriel.program("asciinema").args(["convert", "-f", "txt", &path, "-"])).success();
    assert!(theirs.ends_with("50000\nlast line\n"));
    assert!(theirs == oriel.run(&["replay", &path, "--scrollback"]).success());
}

#[test]
fn a_result_says_how_long_its_file_is_kept() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    for tool in ["export_replay", "capture_screen"] {
        assert_eq!(oriel.call(tool, json!({"session": session}))["kept_days"], 7);
        let text = oriel.run(&["ctl", &tool.replace('_', "-"), &session]).success();
        assert!(text.contains("kept up to 7 days"), "{text}");
    }
}

#[test]
fn a_session_with_no_window_has_the_colours_of_the_settings() {
    let oriel = Instance::open_with("[theme]\nmode = 'light'\nlight = { background = '#fedcba' }");
    // The terminal's echo shows the answer.
    let session = oriel.spawn(&["sh", "-c", "printf '\\033]11;?\\007'; read x"]);
    assert!(oriel.wait_for_text(&session, "rgb:").contains("rgb:fefe/dcdc/baba"));
}
