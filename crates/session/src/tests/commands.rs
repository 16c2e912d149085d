//! Commands, their output, and the prompt between them.

use std::path::Path;
use std::time::Duration;

use oriel_pty::Blocked;

use super::{SIZE, TestShell};
use crate::launch::Dialect;
use crate::model::{Adoption, Readiness, ShellPlace};
use crate::{ModelOptions, Note, Observation, Omission, Typist};

#[test]
fn only_the_shells_own_end_mark_ends_a_command() {
    let mut shell = TestShell::new();
    let earlier_end = shell.mark("D;0");
    shell.run("true", "", 0);
    let id = shell.submit("tall");
    shell.print(&"echo\n".repeat(9));
    shell.draw_prompt();
    shell.print(&shell.mark("C"));
    shell.serial += 1;
    shell.draw_prompt();
    shell.serial -= 1;
    shell.print(&format!("\x1b]133;D;0\x07\x1b]133;D;0;oriel=other\x07{earlier_end}late"));
    assert!(!shell.has_ended(id));
    shell.finish(3);
    assert_eq!((shell.exit_code(id), shell.output(id).as_str()), (Some(3), "$ late"));
}

#[test]
fn a_line_that_is_not_started_gives_the_complaint_and_only_a_fresh_code() {
    let mut shell = TestShell::new();
    let refused = shell.submit("echo )");
    shell.print("syntax error\n");
    shell.finish(2);
    let comment = shell.submit("# nothing");
    shell.finish(2);
    let unmarked = shell.submit("echo !x");
    shell.print("event not found\n");
    shell.prompt();
    let results = [refused, comment, unmarked].map(|id| (shell.exit_code(id), shell.output(id)));
    let expected = [(Some(2), "syntax error"), (None, ""), (None, "event not found")];
    assert_eq!(results, expected.map(|(code, text)| (code, text.to_owned())));
    assert!(shell.has_ended(unmarked));
}

#[test]
fn the_next_prompt_finds_a_sane_terminal_and_no_stale_reply() {
    let mut shell = TestShell::new();
    let modes = shell.model.snapshot().modes;
    shell.start("crash");
    shell.print("\x1bZ\x1b[?1049h\x1b[>5u\x1b[?1003h");
    assert!(shell.model.has_replies());
    shell.print(&format!("\x1b[6n{}\x1b[5n", shell.mark("D;137")));
    assert_eq!(shell.model.take_replies(), b"\x1b[0n");
    shell.prompt();
    assert_eq!(shell.model.snapshot().modes, modes);
}

#[test]
fn a_prompt_is_ready_only_once_it_is_known_to_be_empty() {
    for (shown, expected) in [("", Readiness::Ready), ("64;1c", Readiness::StrayInput)] {
        let mut shell = TestShell::new();
        shell.start("query");
        shell.observe(Observation::Reply);
        shell.finish(0);
        assert_eq!(shell.model.readiness(), Readiness::Unsettled);
        shell.print(shown);
        shell.block(Blocked::Polling);
        assert_eq!(shell.model.readiness(), expected);
    }
    for (shown, expected) in [("", Readiness::Ready), ("q", Readiness::Draft)] {
        let mut shell = TestShell::new();
        shell.start("pager");
        shell.type_text(Typist::Agent, "q");
        shell.finish(0);
        assert_eq!(shell.model.readiness(), Readiness::Unsettled);
        shell.print(shown);
        shell.block(Blocked::Polling);
        shell.print("noise of a background job");
        assert_eq!(shell.model.readiness(), expected);
    }
}

#[test]
fn an_inner_shell_has_its_own_commands_and_takes_their_codes_with_it() {
    let mut shell = TestShell::new();
    let login = shell.start("ssh there");
    shell.observe(Observation::Note(Note::Adopted(crate::Adoption {
        key: "inner".into(),
        dialect: crate::launch::Dialect::Bash,
        place: crate::ShellPlace::Relayed,
        round_trip_ms: 0,
        process: None,
    })));
    let inner = |what: &str| format!("\x1b]133;{what};oriel=inner\x07");
    shell.print(&inner("B"));
    let first = shell.submit("false");
    shell.print(&format!("{}one\n{}{}", inner("C"), inner("D;1"), inner("B")));
    let second = shell.submit("sleep 9");
    shell.print(&format!("{}Connection closed\n", inner("C")));
    assert!(!shell.has_ended(login));
    shell.finish(255);
    assert_eq!([login, first, second].map(|id| shell.exit_code(id)), [Some(255), Some(1), None]);
    assert!(shell.has_ended(second));
    assert_eq!(shell.output(first), "one");
}

#[test]
fn a_command_has_the_text_that_the_shell_tells_or_echoes() {
    let mut shell = TestShell::new();
    shell.print("echo \"a      b\"; rm -f x\n");
    shell.print(&shell.mark("C"));
    assert_eq!(shell.model.latest_command().unwrap().text, "echo \"a      b\"; rm -f x");
    shell.finish(0);
    shell.print(&format!("garbled\n{}", shell.mark("C;cmdline_url=a%3Bb%0A%1Bc")));
    assert_eq!(shell.model.latest_command().unwrap().text, "a;b  c");
}

#[test]
fn output_that_the_recorder_has_dropped_comes_from_the_history_and_says_so() {
    let terminal = oriel_vt::Options { history_lines: 1000, ..Default::default() };
    let mut shell = TestShell::with(SIZE, ModelOptions { terminal, ..ModelOptions::default() });
    let mut random = fastrand::Rng::with_seed(1);
    let id = shell.start("flood");
    for _ in 0..1000 {
        shell.print(&(0..100).map(|_| format!("{:x}\n", random.u64(..))).collect::<String>());
    }
    shell.finish(0);
    let printed = shell.printed(id);
    let missing = 100_000 - printed.lines.len() as u64;
    assert!(printed.from_history && missing > 0);
    assert_eq!(printed.omissions, [Omission::EarlierLines(missing)]);
}

#[test]
fn the_persons_clear_has_lost_no_line_of_its_own() {
    let mut shell = TestShell::new();
    shell.type_text(Typist::Person, "clear; echo shown\r");
    shell.print(&format!("clear; echo shown\n{}\x1b[H\x1b[2J\x1b[3Jshown\n", shell.mark("C")));
    shell.finish(0);
    let id = shell.model.latest_command().unwrap().id;
    let printed = shell.model.output_after(id, None, Some(Duration::ZERO)).unwrap().read();
    assert_eq!((printed.lines.join().as_str(), &printed.omissions[..]), ("shown", &[][..]));
}

#[test]
fn agents_get_cleared_text_only_of_their_own_commands_within_their_access() {
    const CLEARED: &str = "secret\n\x1b[H\x1b[2J\x1b[3Jshown\n";
    let mut shell = TestShell::new();
    let agents = shell.run("cat; clear", CLEARED, 0);
    shell.type_text(Typist::Person, "cat; clear\r");
    shell.print(&format!("cat; clear\n{}{CLEARED}", shell.mark("C")));
    shell.finish(0);
    let persons = shell.model.latest_command().unwrap().id;
    let later = shell.now;
    let mut read = |id, from| shell.model.output_after(id, None, Some(from)).unwrap().read();
    assert_eq!(read(agents, Duration::ZERO).lines.join(), "secret\nshown");
    assert_eq!(read(agents, later).lines.join(), "");
    let printed = read(persons, Duration::ZERO);
    assert_eq!(printed.lines.join(), "shown");
    assert_eq!(printed.omissions, [Omission::EarlierLines(1)]);
    shell.model.clear_history(later);
    assert_eq!(shell.output(agents), "");
}

#[test]
fn only_a_directory_on_this_machine_is_taken() {
    let options = ModelOptions { host_name: "here.example".into(), ..ModelOptions::default() };
    let mut shell = TestShell::with(SIZE, options);
    for (host, taken) in
        [("elsewhere.example", false), ("here.other", false), ("HERE", true), ("", true)]
    {
        shell.print(&format!("\x1b]7;file://localhost/start\x07\x1b]7;file://{host}/etc\x07"));
        assert_eq!(shell.model.summary().cwd == Path::new("/etc"), taken, "{host}");
    }
}

/// A shell in which `line` has led to another, which has been adopted.
fn with_inner_shell(line: &str, dialect: Dialect, place: ShellPlace) -> TestShell {
    let mut shell = TestShell::new();
    shell.start(line);
    let adoption =
        Adoption { key: "inner".into(), dialect, place, round_trip_ms: 0, process: None };
    shell.observe(Observation::Note(Note::Adopted(adoption)));
    shell
}

/// A mark of that other shell.
fn inner(what: &str) -> String {
    format!("\x1b]133;{what};oriel=inner;n=1\x07")
}

#[test]
fn an_inner_shell_that_goes_after_a_commands_end_is_lost_unless_that_was_an_exit() {
    for (line, is_lost) in [("exit", false), ("make", true)] {
        let mut shell = with_inner_shell("ssh far", Dialect::Fish, ShellPlace::Relayed);
        shell.print(&inner("B"));
        shell.submit(line);
        // The prompt is drawn once more before the line is taken.
        shell.print(&[inner("B"), inner("C"), inner("D;0")].concat());
        shell.finish(0);
        assert_eq!(shell.model.has_lost_shell(None, None), is_lost, "{line}");
    }
}

#[test]
fn the_directory_of_a_shell_under_another_root_is_none_of_ours() {
    for (line, is_ours) in [("bash", true), ("chroot /srv/jail bash", false)] {
        let mut shell = with_inner_shell(line, Dialect::Bash, ShellPlace::Nested);
        shell.print("\x1b]133;A;oriel=inner;n=1;cwd=/etc\x07");
        assert_eq!(shell.model.summary().local_cwd().is_some(), is_ours, "{line}");
    }
}

#[test]
fn a_line_that_was_typed_ahead_of_a_remote_shell_does_not_answer_for_a_command() {
    for (started, exit_code) in [("mine", Some(9)), ("ahead", None)] {
        let mut shell = with_inner_shell("ssh far", Dialect::Fish, ShellPlace::Relayed);
        shell.type_text(Typist::Agent, "ahead\r");
        shell.print(&inner("B"));
        let id = shell.submit("mine");
        shell.print(&[inner(&format!("C;cmdline_url={started}")), inner("D;9")].concat());
        assert!(shell.has_ended(id));
        assert_eq!(shell.exit_code(id), exit_code);
    }
}
