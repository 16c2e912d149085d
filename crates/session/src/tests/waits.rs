//! What ends a wait.

use oriel_pty::Blocked;
use regex::Regex;

use super::TestShell;
use crate::wait::{Progress, Waiter};
use crate::{Cursor, Ending, Match, Scope, Typist, Wait};

fn waiter(shell: &TestShell, pattern: &str, scope: Scope, cursor: &Cursor) -> Waiter {
    let wait = Wait { pattern: Some(Regex::new(pattern).unwrap()), scope, ..Wait::default() };
    Waiter::new(wait, cursor, &shell.model, shell.now)
}

/// The match that a new wait finds at once. It is used up in `cursor`.
fn next_match(shell: &mut TestShell, pattern: &str, cursor: &mut Cursor) -> Option<Match> {
    let mut waiter = waiter(shell, pattern, Scope::Job, cursor);
    let found = waiter.search(&mut shell.model, shell.now)?.run()?;
    cursor.after_match = Some(found.after.clone());
    Some(found)
}

fn next_line(shell: &mut TestShell, pattern: &str, cursor: &mut Cursor) -> Option<String> {
    next_match(shell, pattern, cursor).map(|found| found.line)
}

fn ending(shell: &mut TestShell, waiter: &Waiter) -> Option<Ending> {
    match waiter.progress(&mut shell.model, shell.now) {
        Progress::Ended(ending) | Progress::EndedUnless(ending, _) => Some(ending),
        Progress::Pending(_) => None,
    }
}

#[test]
fn each_reader_gets_each_matching_line_once_wherever_it_has_scrolled() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..50 {
        let mut shell = TestShell::new();
        shell.start("build");
        let mut printed = Vec::new();
        let mut readers = [(); 2].map(|()| (Cursor::default(), Vec::new()));
        for step in 0..60 {
            match random.u8(..6) {
                0 => shell.print(&"other\n".repeat(random.usize(..9))),
                1 => shell.print("\x1b[H\x1b[2J\x1b[3J"),
                2 | 3 => {
                    printed.push(format!("Build {}", step % 3));
                    shell.print(&format!("Build {}\n", step % 3));
                }
                reader => {
                    let (cursor, got) = &mut readers[usize::from(reader - 4)];
                    got.extend(next_line(&mut shell, "^Build", cursor));
                }
            }
        }
        for (cursor, got) in &mut readers {
            got.extend(std::iter::from_fn(|| next_line(&mut shell, "^Build", cursor)));
            assert_eq!(*got, printed);
        }
    }
}

#[test]
fn a_match_tells_when_it_was_printed_and_the_newest_like_it() {
    let mut shell = TestShell::new();
    shell.start("build");
    shell.pass(1000);
    shell.print("Build OK\n");
    let printed = shell.now;
    shell.pass(1000);
    shell.print("Build FAILED\nBuild FAILED again\n");
    let found = next_match(&mut shell, "^Build", &mut Cursor::default()).unwrap();
    assert_eq!(found.printed, Some(printed));
    assert_eq!(found.newest.as_deref(), Some("Build FAILED again"));
}

#[test]
fn a_used_line_matches_again_if_it_is_rewritten_and_later_input_moves_on() {
    let mut shell = TestShell::new();
    let cursor = &mut Cursor::default();
    shell.start("watch");
    shell.print("Build OK");
    assert_eq!(next_line(&mut shell, "Build", cursor).unwrap(), "Build OK");
    assert_eq!(next_line(&mut shell, "Build", cursor), None);
    shell.print("\rBuild FAILED\nBuild stale\n");
    assert_eq!(next_line(&mut shell, "Build", cursor).unwrap(), "Build FAILED");
    shell.type_text(Typist::Agent, "r");
    assert_eq!(next_line(&mut shell, "Build", cursor), None);
}

#[test]
fn what_is_rewritten_under_a_full_screen_program_is_new_after_it() {
    let mut shell = TestShell::new();
    shell.start("git");
    shell.print("old\nwait\x1b[?1049hpage");
    shell.type_text(Typist::Agent, "q");
    shell.print("\x1b[?1049l\r\x1b[KA\nB\n");
    let mut new = Vec::new();
    let since = shell.model.last_input().clone();
    shell.model.text().each_new_line(&since, 0..u64::MAX, |_, line| new.push(line.to_owned()));
    assert_eq!(new.join("|"), "A|B|");
}

#[test]
fn typing_ahead_of_a_prompt_never_matches_however_it_is_echoed() {
    let mut shell = TestShell::new();
    let cursor = &mut Cursor::default();
    shell.start("slow");
    shell.print(&shell.mark("D;0"));
    shell.type_text(Typist::Agent, "echo READY\r");
    shell.print("echo READY\n");
    shell.prompt();
    for echo in ["echo \x1b[1mREADY", "\n"] {
        shell.print(echo);
        assert_eq!(next_line(&mut shell, "READY", cursor), None);
    }
    shell.print(&format!("{}READY\n", shell.mark("C")));
    assert_eq!(next_line(&mut shell, "READY", cursor).unwrap(), "READY");
}

#[test]
fn a_wait_sees_the_first_end_even_if_another_command_has_begun() {
    let mut shell = TestShell::new();
    let waiter = waiter(&shell, "never", Scope::Job, &Cursor::default());
    shell.run("first", "", 1);
    shell.run("second", "", 2);
    shell.start("third");
    assert!(matches!(ending(&mut shell, &waiter), Some(Ending::Finished)));
    assert_eq!(waiter.command_end(&shell.model).unwrap().exit_code, Some(1));
}

#[test]
fn an_end_is_no_news_while_the_shell_has_typing_to_go_on_with() {
    let mut shell = TestShell::new();
    shell.start("sleep 1");
    shell.type_text(Typist::Agent, "serve\r");
    let waiter = waiter(&shell, "never", Scope::Job, &Cursor::default());
    shell.finish(0);
    shell.print(&format!("serve\n{}", shell.mark("C")));
    assert!(ending(&mut shell, &waiter).is_none());
    shell.finish(7);
    shell.block(Blocked::Polling);
    assert!(matches!(ending(&mut shell, &waiter), Some(Ending::Finished)));
    assert_eq!(waiter.command_end(&shell.model).unwrap().exit_code, Some(7));
}

#[test]
fn a_prompt_ends_a_wait_only_if_it_is_new_and_the_job_is_stuck_on_it() {
    for (blocked, ends) in [(Blocked::Reading, true), (Blocked::Polling, false)] {
        let mut shell = TestShell::new();
        shell.start("job");
        let early = waiter(&shell, "never", Scope::Job, &Cursor::default());
        shell.print("Continue? ");
        shell.block(blocked);
        assert_eq!(matches!(ending(&mut shell, &early), Some(Ending::Prompt)), ends);
        let late = waiter(&shell, "never", Scope::Job, &Cursor::default());
        shell.block(blocked);
        assert!(ending(&mut shell, &late).is_none());
    }
}

#[test]
fn a_commands_pattern_matches_neither_the_next_prompt_nor_the_next_command() {
    let mut shell = TestShell::new();
    let id = shell.run("false", "", 1);
    let search = |shell: &mut TestShell, pattern| {
        let mut waiter = waiter(shell, pattern, Scope::Command(id), &Cursor::default());
        waiter.search(&mut shell.model, shell.now).unwrap().run().map(|found| found.line)
    };
    assert_eq!(search(&mut shell, r"\$"), None);
    shell.print("UP\n");
    assert_eq!(search(&mut shell, "^UP$").unwrap(), "UP");
    shell.run("other", "later\n", 0);
    assert_eq!(search(&mut shell, "later"), None);
}

#[test]
fn a_tab_in_the_output_matches_a_tab_or_blanks() {
    let mut shell = TestShell::new();
    shell.start("go test");
    shell.print("ok\tpackage\n");
    for pattern in [r"^ok\tpackage$", "^ok +package$"] {
        assert!(next_line(&mut shell, pattern, &mut Cursor::default()).is_some(), "{pattern}");
    }
}
