//! One call of `send_input` is one step in a debugger, a REPL or a menu.

use oriel_test_support::{Instance, Value, json, require};

use crate::{assert_has, string, with_shell};

/// Long enough for any step on a busy machine. No step may take it.
const PATIENCE_MS: u64 = 20_000;

/// Starts a program, and waits until it shows `ready` and waits.
fn start(oriel: &Instance, command: &[&str], ready: &str) -> String {
    let session = oriel.spawn(command);
    oriel.wait_for_text(&session, ready);
    oriel.wait_for_status(&session, "awaiting_input");
    session
}

/// Sends input, after which the program must wait again. Gives the output.
#[track_caller]
fn step(oriel: &Instance, session: &str, mut input: Value) -> String {
    input["session"] = session.into();
    input["timeout_ms"] = PATIENCE_MS.into();
    let sent = oriel.call("send_input", input);
    assert_has(&sent, json!({ "settled": true, "status": "awaiting_input" }));
    string(&sent["output"]).to_owned()
}

fn line(text: &str) -> Value {
    json!({ "text": text, "submit": true })
}

fn key(name: &str) -> Value {
    json!({ "keys": [name] })
}

/// The rows that a result marks as highlighted.
fn highlighted(output: &str) -> Vec<&str> {
    output.lines().filter(|line| line.contains(" [highlighted")).collect()
}

#[test]
fn a_repl_answers_in_the_same_call_however_long_it_thinks() {
    let oriel = Instance::open();
    for (program, prompt, slow) in [
        ("python3", ">>>", "__import__('time').sleep(0.6) or 6 * 7"),
        ("node", ">", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600) && 6 * 7"),
    ] {
        if !require(program) {
            continue;
        }
        let session = start(&oriel, &[program], prompt);
        for (typed, answer) in [("1 + 1", "2"), (slow, "42")] {
            let output = step(&oriel, &session, line(typed));
            assert!(output.ends_with(&format!("\n{answer}\n{prompt}")), "{output}");
        }
    }
}

#[test]
fn a_match_comes_with_the_status_that_follows_it() {
    if !require("python3") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let command = json!({ "session": session, "command": "python3", "until": ">>> $" });
    assert_has(
        &oriel.call("run_command", command),
        json!({ "outcome": "matched", "kind": "input" }),
    );
    for _ in 0..5 {
        step(&oriel, &session, json!({ "text": "6 * 7", "submit": true, "until": ">>> $" }));
    }
    crate::submit(&oriel, &session, "input('na' + 'me? ')");
    let asked = oriel.call("wait_for", json!({ "session": session, "pattern": r"name\? $" }));
    assert_has(&asked, json!({ "outcome": "matched", "status": "awaiting_input" }));
    step(&oriel, &session, line("me"));

    let busy = "print('at ' + 'work', end='', flush=True); __import__('time').sleep(100)";
    let input = json!({ "session": session, "text": busy, "submit": true, "until": "at work" });
    assert_has(&oriel.call("send_input", input), json!({ "matched": true, "status": "running" }));
}

#[test]
fn pdb_steps_over_a_slow_line() {
    if !require("python3") {
        return;
    }
    let oriel = Instance::open();
    oriel.write("slow.py", "import time\ntime.sleep(0.6)\nanswer = 6 * 7\nprint(answer)\n");
    let session = start(&oriel, &["python3", "-m", "pdb", "slow.py"], "(Pdb)");
    for (typed, shown) in [
        ("next", "-> time.sleep(0.6)"),
        ("next", "-> answer = 6 * 7"),
        ("next", "-> print(answer)"),
    ] {
        let output = step(&oriel, &session, line(typed));
        assert!(output.ends_with(&format!("{shown}\n(Pdb)")), "{output}");
    }
}

#[test]
fn gdb_runs_to_a_breakpoint_past_a_slow_line() {
    if !require("gdb") || !require("gcc") {
        return;
    }
    let oriel = Instance::open();
    let source = "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n  int answer = 6;\n  \
        usleep(600000);\n  printf(\"working\");\n  fflush(stdout);\n  usleep(600000);\n  \
        answer *= 7;\n  return answer;\n}\n";
    oriel.write("slow.c", source);
    oriel_test_support::run(oriel.program("gcc").args(["-g", "slow.c", "-o", "slow"])).success();
    let gdb = ["gdb", "-q", "-nx", "-iex", "set debuginfod enabled off", "./slow"];
    let session = start(&oriel, &gdb, "(gdb)");
    for (typed, shown) in [
        ("break 9", "line 9."),
        ("run", "answer *= 7;"),
        ("next", "return answer;"),
        ("print answer", "$1 = 42"),
    ] {
        let output = step(&oriel, &session, line(typed));
        assert!(output.ends_with(&format!("{shown}\n(gdb)")), "{output}");
    }
}

#[test]
fn whiptail_shows_what_is_now_selected() {
    if !require("whiptail") {
        return;
    }
    let oriel = Instance::open();
    let menu = "whiptail --menu Fruit 15 40 4 1 Apple 2 Banana 3 Cherry";
    let checklist = "whiptail --checklist Fruit 15 40 4 Apple a off Banana b off Cherry c off";
    for command in [menu, checklist] {
        let session = start(&oriel, &Vec::from_iter(command.split(' ')), "Cherry");
        for (pressed, selected) in [
            ("down", "Banana"),
            ("down", "Cherry"),
            ("up", "Banana"),
            ("tab", "[highlighted: <Ok>]"),
            ("tab", "[highlighted: <Cancel>]"),
        ] {
            let output = step(&oriel, &session, key(pressed));
            assert!(
                matches!(highlighted(&output)[..], [row] if row.contains(selected)),
                "{output}"
            );
        }
    }
}

#[test]
fn htop_shows_the_process_that_is_now_selected() {
    if !require("htop") {
        return;
    }
    let oriel = Instance::open();
    let sleepers = ["101", "102", "103"].map(|seconds| {
        oriel.spawn(&["sh", "-c", &format!("echo $$ >{seconds}; exec sleep {seconds}")]);
        let read = || std::fs::read_to_string(oriel.home().join(seconds)).ok()?.trim().parse().ok();
        oriel_test_support::wait_for::<u32>("its process id", read)
    });
    let mut pids = sleepers;
    pids.sort_unstable();
    let list = pids.map(|pid| pid.to_string()).join(",");
    let session = start(&oriel, &["htop", "--sort-key", "PID", "--pid", &list], "sleep 103");
    for (pressed, pid) in [("down", pids[1]), ("down", pids[2]), ("home", pids[0])] {
        let output = step(&oriel, &session, key(pressed));
        let is_selected = |row: &str| row.trim_start().starts_with(&format!("{pid} "));
        assert!(matches!(highlighted(&output)[..], [row] if is_selected(row)), "{output}");
    }
}

#[test]
fn a_menu_among_the_lines_may_select_by_any_style() {
    const MENU: &str = r#"
        selected=0
        while :; do
            for row in 0 1 2; do
                if ((row == selected)); then printf '\033[%sm' "$1"; fi
                printf 'choice %s\033[m\n' $row
            done
            read -rsn1 || exit
            ((++selected))
            printf '\033[3A'
        done"#;
    let oriel = Instance::open();
    for style in ["7", "1", "36", "44", "4"] {
        let session = start(&oriel, &["bash", "-c", MENU, "menu", style], "choice 2");
        for row in [1, 2] {
            assert_eq!(step(&oriel, &session, key("j")), format!("choice {row} [highlighted]"));
        }
    }
}

#[test]
fn a_password_prompt_gets_one_order_from_every_tool() {
    let (oriel, session) = with_shell("bash");
    let ask = "read -rsp 'Password: '";
    let mut texts = vec![oriel.text("run_command", json!({ "session": session, "command": ask }))];
    for (tool, mut arguments) in [
        ("run_command", json!({})),
        ("wait_for", json!({ "status": ["awaiting_input"] })),
        ("get_session_status", json!({})),
    ] {
        arguments["session"] = session.as_str().into();
        texts.push(oriel.text(tool, arguments));
    }
    texts.push(oriel.text("spawn_session", json!({ "command": ["bash", "-c", ask] })));
    for text in texts {
        assert!(text.contains("Leave the password to the person"), "{text}");
        assert!(!text.contains("send_input"), "{text}");
    }
}

#[test]
fn dash_is_idle_once_a_command_that_took_a_line_has_ended() {
    if !require("dash") {
        return;
    }
    let (oriel, session) = with_shell("dash");
    crate::run(&oriel, &session, "read answer");
    let step = oriel.call("send_input", json!({ "session": session, "text": "y", "submit": true }));
    assert_has(&step, json!({ "status": "idle", "exit_code": 0 }));
}

#[test]
fn a_row_that_scrolls_with_its_bar_is_not_newly_highlighted() {
    let (oriel, session) = with_shell("bash");
    let script = r"printf '\e[?1049h\e[Hone\r\ntwo\r\n\e[7mtitle\e[m\r\nthree\r\n'; read -s -n 1
        printf '\e[H\e[M\e[4Hfour'; read -s -n 1";
    oriel.write("scrolls", script);
    crate::run(&oriel, &session, "bash scrolls");
    let step = oriel.call("send_input", json!({ "session": session, "text": "j" }));
    assert_eq!(step["output"], "four");
}
