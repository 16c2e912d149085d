//! The steps that make a script a test, or a demo.

use std::fs;

use oriel_test_support::{Instance, Output, require};

use crate::record::{record, screen, scripted};

/// Shows what it is sent, up to a `q`, once it has switched these modes on.
fn shows_input(modes: &str) -> String {
    format!(
        "stty raw -echo; printf '{modes}one two\\r\\n中 [ OK ]\\r\\n'; \
         while c=$(dd bs=1 count=1 2>/dev/null) && [ \"$c\" != q ]; do printf %s \"$c\" | tr '\\033' E; done"
    )
}

pub fn with(oriel: &Instance, options: &[&str], script: &str, program: &str) -> Output {
    record(oriel, &[&["--size", "40x8", "--script", "-"], options].concat(), script, program)
}

pub fn read(oriel: &Instance, name: &str) -> String {
    fs::read_to_string(oriel.home().join(name)).unwrap()
}

#[test]
fn one_command_writes_goldens_and_then_is_the_test() {
    let oriel = Instance::new();
    let script = "mask pid \\d+\nmask-area 1,0,1x9\nwait ^ready\ncheck g/a.txt\n\
                  check --attributes g/b.txt\ncheck g/c.png\nkeys enter\nexit-code 3\n";
    let program = |style: &str, word: &str| {
        format!(
            "echo pid $$; echo $PPID; printf '\\033[{style}mready\\033[m {word}'; read x; exit 3"
        )
    };
    let check = |style, word| with(&oriel, &["--timeout", "3s"], script, &program(style, word));
    check("1", "now").assert_fails(1, "line 4: the golden g/a.txt is missing; add --update");
    with(&oriel, &["--update"], script, &program("1", "now")).assert_fails(0, "wrote g/c.png");
    assert_eq!(read(&oriel, "g/a.txt").trim_end(), "\n\nready now");
    check("1", "now").success();
    assert_eq!(screen(&oriel, &["--at", "check g/a.txt"]).lines().last(), Some("ready now"));

    check("1", "soon").assert_fails(1, "\n-ready now\n+ready soon\n");
    check("4", "now").assert_fails(1, "\n-2:0-4 bold\n+2:0-4 underline\n");
    let hides_cursor = format!("printf '\\033[?25l'; {}", program("1", "now"));
    with(&oriel, &["--timeout", "3s"], script, &hides_cursor).assert_fails(1, "See g/c.diff.png");
    assert!(oriel.home().join("g/c.actual.png").exists());
}

#[test]
fn a_check_waits_for_its_screen_but_is_not_satisfied_by_one_in_passing() {
    let oriel = Instance::new();
    oriel.write("golden", "done\n");
    scripted(&oriel, "check golden\nstop", "echo busy; sleep 1; printf '\\033cdone\\n'; read x")
        .success();
    let goes_on = "echo done; sleep 0.01; echo more; read x";
    with(&oriel, &["--timeout", "2s"], "check golden\nstop", goes_on).assert_fails(1, "+more");
}

#[test]
fn a_check_and_a_resize_wait_for_a_program_that_is_slow_to_take_a_key() {
    let oriel = Instance::new();
    // It takes the key late, and answers later still.
    let slow = "stty raw -echo; echo ready; sleep 0.4; head -c1 >/dev/null; sleep 0.05; stty size; head -c1";
    oriel.write("golden", "ready\n");
    with(&oriel, &["--timeout", "3s"], "wait ready\nkeys x\ncheck golden\nstop", slow)
        .assert_fails(1, "8 40");
    scripted(&oriel, "wait ready\nkeys x\nresize 30x5\nkeys x", slow).success();
    assert!(screen(&oriel, &[]).contains("8 40"));
}

#[test]
fn a_golden_is_not_written_of_a_screen_that_keeps_changing_unless_that_is_masked() {
    let oriel = Instance::new();
    let counter = "i=0; while :; do i=$((i+1)); printf '\\rcount %s' $i; sleep 0.02; done";
    let update = |script| with(&oriel, &["--update", "--timeout", "2s"], script, counter);
    update("wait count\ncheck golden\nstop").assert_fails(1, "keeps changing");
    assert!(!oriel.home().join("golden").exists());
    update("wait count\nmask \\d+\ncheck golden\nstop").success();
    assert_eq!(read(&oriel, "golden").trim_end(), "count");
}

#[test]
fn exit_code_is_the_verdict_and_a_test_needs_no_file() {
    let oriel = Instance::new();
    scripted(&oriel, "exit-code 3", "exit 3").success();
    scripted(&oriel, "exit-code 137", "kill -9 $$").success();
    scripted(&oriel, "exit-code 3", "exit 0").assert_fails(1, "exited with code 0, not 3");
    scripted(&oriel, "exit-code 0", "exit 7").assert_fails(1, "exited with code 7, not 0");
    with(&oriel, &["--timeout", "300ms"], "exit-code 0", "sleep 60")
        .assert_fails(1, "timed out after 0.3 s waiting for the program to exit");
    oriel.write("steps", "exit-code 1");
    oriel.run(&["record", "--script", "steps", "false"]).success();
    oriel.run(&["record", "false"]).assert_fails(2, "--output");
}

#[test]
fn wait_gone_waits_until_the_text_has_left_the_screen() {
    let oriel = Instance::new();
    let script = "wait Loading\nwait-gone Loading\nstop";
    scripted(&oriel, script, "printf Loading; sleep 1; printf '\\rLoaded '; read x").success();
    assert_eq!(screen(&oriel, &[]), "Loaded");
    scripted(&oriel, script, "printf Loading").assert_fails(1, "`Loading` to go");
}

#[test]
fn the_mouse_reaches_the_cell_of_a_text_or_of_two_numbers() {
    let oriel = Instance::new();
    let script = "click OK\nmouse 0,4 ctrl right press\nmouse wheel-down 7 39\ntext q";
    scripted(&oriel, script, &shows_input("\\033[?1000;1006h")).success();
    let sent: String = screen(&oriel, &[]).lines().skip(2).collect();
    assert_eq!(sent, "E[<0;6;2ME[<0;6;2mE[<18;5;1ME[<65;40;8M");
    let fails = |script, message| {
        with(&oriel, &["--timeout", "2s"], script, &shows_input("")).assert_fails(1, message);
    };
    fails("click OK", "has not asked for the mouse");
    fails("wait OK\nmouse 1,1", "has not asked for the mouse");
    fails("wait OK\nmouse 8,0", "outside the 40x8 screen");
    fails("click Cancel", "waiting for `Cancel` to click on");
}

#[test]
fn under_the_kitty_protocol_each_key_has_its_release_at_any_pace() {
    let oriel = Instance::new();
    for pace in ["off", "1ms"] {
        let script = format!("pace {pace}\nwait OK\nkeys a*2\ntext q");
        scripted(&oriel, &script, &shows_input("\\033[>11u")).success();
        assert_eq!(screen(&oriel, &[]).lines().last(), Some("E[97uE[97;1:3uE[97uE[97;1:3u"));
    }
}

#[test]
fn a_demo_types_at_its_pace_and_holds_nothing_of_its_hidden_parts() {
    if !require("bash") {
        return;
    }
    let oriel = Instance::new();
    let script = "hide\nwait [$#]$\ntext PS1='> ' TOKEN=secret; sleep 3; clear\nkeys enter\nwait ^>$\n\
                  resize 30x5\nshow\npace 100ms\ntext echo hi\nkeys enter\nwait ^hi\nhide\npace off\n\
                  text echo $TOKEN; exit\nkeys enter\nexit-code 0";
    oriel.write("steps", script);
    oriel
        .run(&["record", "-o", "a.cast", "--theme", "nord", "--script", "steps", "bash", "--norc"])
        .success();
    let file = read(&oriel, "a.cast");
    assert!(
        !file.contains("secret") && !file.contains("TOKEN") && file.contains("#2e3440"),
        "{file}"
    );
    assert_eq!(screen(&oriel, &[]), "> echo hi\nhi\n>");
    assert_eq!(screen(&oriel, &["--at", "0.001"]), ">");
    let events = oriel.run(&["replay", "a.cast", "--timeline", "--json"]).json()["events"].clone();
    let command =
        events.as_array().unwrap().iter().find(|event| event["kind"] == "command").unwrap();
    assert!((0.8..3.0).contains(&command["time"].as_f64().unwrap()), "{command}");
}

#[test]
fn a_failure_in_a_hidden_part_shows_its_screen() {
    let oriel = Instance::new();
    scripted(&oriel, "hide\nwait never", "echo broken").assert_fails(1, "line 2");
    assert_eq!(screen(&oriel, &[]), "broken");
}
