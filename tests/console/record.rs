//! `oriel record`: with a script, with a pipe and in a terminal.

use std::fs;

use oriel_test_support::{Instance, Output, binary, require, run_with_input};

use crate::outer::{Outer, signal_oriel};

/// Records a shell program as `a.cast`, with `input` on standard input.
pub fn record(oriel: &Instance, options: &[&str], input: &str, program: &str) -> Output {
    let mut command = oriel.command();
    command.args(["record", "-o", "a.cast"]).args(options).args(["--", "sh", "-c", program]);
    run_with_input(&mut command, input.as_bytes())
}

pub fn scripted(oriel: &Instance, script: &str, program: &str) -> Output {
    record(oriel, &["--size", "40x8", "--script", "-"], script, program)
}

/// The recording's screen, which must have its stored hash.
#[track_caller]
pub fn screen(oriel: &Instance, options: &[&str]) -> String {
    oriel.run(&["replay", "a.cast", "--verify"]).success();
    oriel.run(&[&["replay", "a.cast"], options].concat()).success().trim_end().into()
}

#[test]
fn it_needs_no_terminal_or_host_and_passes_on_the_exit_code() {
    let oriel = Instance::new();
    let output = record(&oriel, &[], "", "stty size; test -t 0 && echo $TERM; exit 7");
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (7, "", ""));
    assert_eq!(screen(&oriel, &[]), "40 120\nxterm-256color");
    assert!(
        fs::read_to_string(oriel.home().join("a.cast")).unwrap().ends_with(", \"x\", \"7\"]\n")
    );
    assert!(!oriel.oriel_home().join("state").exists());
    assert_eq!(record(&oriel, &[], "", "kill -9 $$").code, 137);
}

#[test]
fn it_answers_the_programs_queries() {
    let oriel = Instance::new();
    let ask = "stty raw -echo; printf 'ab\\033[6n'; dd bs=1 count=6 2>/dev/null | tr -d '\\033'";
    record(&oriel, &[], "", ask).success();
    assert_eq!(screen(&oriel, &[]), "ab[1;3R");
}

#[test]
fn piped_input_arrives_whole_and_then_ends() {
    let oriel = Instance::new();
    record(&oriel, &[], &("0123456789\n".repeat(20_000) + "end"), "stty -echo; wc -c").success();
    assert_eq!(screen(&oriel, &[]).trim(), "220003");
    record(&oriel, &[], "", "cat; echo ended").success();
    assert_eq!(screen(&oriel, &[]), "ended");
}

#[test]
fn a_script_types_resizes_and_marks_and_the_file_holds_status_observations() {
    let oriel = Instance::new();
    let script = "wait Name:\ntext Ada\nkeys enter\nwait ^Hello, Ada$\nmark greeted\nresize 30x5\nkeys enter\n";
    let program = "printf 'Name: '; read name; echo \"Hello, $name\"; read more; stty size; exit 4";
    assert_eq!(scripted(&oriel, script, program).code, 4);
    assert_eq!(screen(&oriel, &["--at", "greeted"]), "Name: Ada\nHello, Ada");
    assert_eq!(screen(&oriel, &[]), "Name: Ada\nHello, Ada\n\n5 30");
    let file = fs::read_to_string(oriel.home().join("a.cast")).unwrap();
    assert!(file.contains("\n# oriel-note ") && !file.contains("\"i\""), "{file}");
}

#[test]
fn a_wait_is_not_ended_by_the_echo_of_a_command() {
    if !require("bash") {
        return;
    }
    let oriel = Instance::new();
    let script =
        "wait [$#]$\ntext sleep 1; echo READY\nkeys enter\nwait READY\nmark ready\nkeys ctrl+d\n";
    oriel.write("steps", script);
    oriel.run(&["record", "-o", "a.cast", "--script", "steps", "--", "bash", "--norc"]).success();
    assert!(screen(&oriel, &["--at", "ready"]).contains("\nREADY\n"));
    let timeline = screen(&oriel, &["--timeline"]);
    assert!(
        timeline.contains("command: sleep 1; echo READY") && timeline.contains("exit: 0"),
        "{timeline}"
    );
}

#[test]
fn a_script_drives_vim_and_stop_keeps_its_screen() {
    if !require("vim") {
        return;
    }
    let oriel = Instance::new();
    let script = "wait ~\nkeys i\ntext first draft\nwait first draft\nkeys escape b D\nwait ^first$\nwait ~\nstop\n";
    scripted(&oriel, script, "exec vim -u NONE -N -n").success();
    assert!(screen(&oriel, &[]).starts_with("first\n~\n"));
}

#[test]
fn a_failed_step_prints_the_screen_names_its_line_and_keeps_the_recording() {
    let check = |script, program, message| {
        let oriel = Instance::new();
        let output = record(&oriel, &["--script", "-", "--timeout", "4"], script, program);
        output.assert_fails(1, message);
        assert_eq!((&*output.stdout, &*screen(&oriel, &[])), ("shown\n", "shown"));
    };
    std::thread::scope(|scope| {
        for (script, program, message) in [
            (
                "\nwait never",
                "echo shown; sleep 60",
                "line 2: timed out after 4 s waiting for `never`",
            ),
            ("wait never", "echo shown; exit 3", "line 1: the program exited with code 3"),
            ("wait shown", "echo shown; sleep 60", "still runs 4 s after the last step"),
        ] {
            scope.spawn(move || check(script, program, message));
        }
    });
}

#[test]
fn under_nohup_it_outlasts_a_hang_up() {
    let oriel = Instance::new();
    let mut nohup = oriel.program("nohup");
    nohup.arg(binary()).args([
        "record",
        "-o",
        "a.cast",
        "sh",
        "-c",
        "kill -HUP $PPID; read line; exit 9",
    ]);
    assert_eq!(run_with_input(&mut nohup, b"").code, 9);
}

#[test]
fn a_bad_script_or_program_starts_nothing_and_spoils_no_earlier_recording() {
    let oriel = Instance::new();
    let earlier = oriel.write("a.cast", "earlier");
    scripted(&oriel, "keys a\nkeys entre", "touch ran")
        .assert_fails(2, "line 2: \"entre\" is not a key");
    oriel.run(&["record", "-o", "a.cast", "--script", "none", "true"]).assert_fails(2, "none");
    oriel.run(&["record", "-o", "a.cast", "no-such-program"]).assert_fails(1, "no-such-program");
    oriel.run(&["record", "-o", "a.cast/b", "touch", "ran"]).assert_fails(1, "cannot write");
    assert_eq!(fs::read_to_string(earlier).unwrap(), "earlier");
    assert_eq!(fs::read_dir(oriel.home()).unwrap().count(), 1);
}

#[test]
fn in_a_terminal_it_passes_output_keys_and_resizes_through() {
    let oriel = Instance::new();
    let program = "stty size; read name; while [ \"$(stty size)\" != '30 100' ]; do sleep 0.05; done; echo \"hi $name\"; exit 5";
    let mut outer = Outer::run(&oriel, &["record", "-o", "a.cast", "--", "sh", "-c", program]);
    outer.sees("24 80");
    outer.resize(100, 30);
    outer.enter("Ada");
    assert!(outer.ends_cleanly(5).contains("24 80\nAda\nhi Ada\n"));
    assert_eq!(screen(&oriel, &[]), "24 80\nAda\nhi Ada");
    assert_eq!(oriel.run(&["replay", "a.cast", "--json"]).json()["cols"], 100);
}

#[test]
fn a_signal_completes_the_file_and_undoes_the_programs_modes() {
    let oriel = Instance::new();
    let program =
        "printf '\\033[?1049;1003;1006;2004h\\033[?25l\\033[>1u\\033[Hfull screen'; sleep 60";
    let mut outer = Outer::run(&oriel, &["record", "-o", "a.cast", "--", "sh", "-c", program]);
    outer.sees("full screen");
    signal_oriel(&oriel, "TERM");
    outer.ends_cleanly(143);
    assert_eq!(screen(&oriel, &[]), "full screen");
}
