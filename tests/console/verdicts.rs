//! A script must not pass when the program is wrong, nor spoil the files that it is given.

use std::fs;

use oriel_test_support::{Instance, require};

use crate::record::{screen, scripted};
use crate::script::{read, with};

#[test]
fn in_a_repl_neither_the_echo_nor_older_output_ends_a_wait() {
    if !require("bash") {
        return;
    }
    let run = |steps: &str| {
        let script = format!("wait ^>\n{}\nstop", steps.replace(" / ", "\n"));
        // This has a line editor and no shell marks.
        let repl = r#"exec bash -c 'while read -erp "> " line; do eval "$line"; done'"#;
        with(&Instance::new(), &["--timeout", "3s"], &script, repl)
    };
    std::thread::scope(|scope| {
        for steps in [
            "text false && echo PASS / keys enter / wait PASS",
            "text false && echo PASS / keys enter / wait .*PASS",
            "pace 1ms / text false && echo PASS / keys enter / wait PASS",
            "text true / keys enter / text false && echo PASS / keys enter / wait PASS",
            "text echo PASS / keys enter / wait ^PASS / text false / keys enter / wait PASS",
        ] {
            scope.spawn(move || run(steps).assert_fails(1, "PASS`"));
        }
    });
    run("text echo PASS / keys enter / wait PASS / text draft / wait > draft / wait PASS")
        .success();
}

#[test]
fn a_program_that_draws_in_place_still_has_its_whole_screen_count() {
    let menu = "stty raw -echo; printf 'Menu\\r\\n'; head -c1 >/dev/null; printf on; head -c1";
    scripted(&Instance::new(), "wait Menu\nkeys enter\nwait Menu\nstop", menu).success();
}

#[test]
fn stop_notices_a_crash_of_the_last_key_but_not_an_exit_that_was_asked_for() {
    let oriel = Instance::new();
    let program = "echo hi; read x; exit 3";
    scripted(&oriel, "wait hi\nkeys enter\nstop", program).assert_fails(3, "code 3 before `stop`");
    scripted(&oriel, "wait hi\nkeys enter\nexit-code 3\nstop", program).success();
    scripted(&oriel, "wait hi\nkeys ctrl+c\nstop", program).success();
}

#[test]
fn no_file_is_written_over_another_however_it_is_spelled() {
    let oriel = Instance::new();
    scripted(&oriel, "exit-code 0", "echo hi").success();
    oriel.write("s", "check g.txt");
    oriel.write("own", "check ./own");
    oriel.write("pictures", "check a.png\ncheck a.actual.png");
    oriel.write("g.png", "golden");
    oriel.write("000001-0.000s.png", "golden");
    std::os::unix::fs::symlink("a.cast", oriel.home().join("link")).unwrap();
    let files = || ["s", "own", "g.png", "a.cast"].map(|name| read(&oriel, name));
    let before = files();
    for command in [
        "record --script s -o s true",
        "record --script s -o ./g.txt --update true",
        "record --script own --update true",
        "record --script pictures --update true",
        "record -o s ./s",
        "replay a.cast --svg a.cast",
        "replay a.cast --png link",
        "replay a.cast --gif new/../a.cast",
        "replay a.cast --expect a.cast --update",
        "replay a.cast --expect g.png --png g.png",
        "replay a.cast --svg x --png x",
        "replay a.cast --expect 000001-0.000s.png --frames .",
    ] {
        oriel.run(&command.split(' ').collect::<Vec<_>>()).assert_fails(2, "would overwrite");
    }
    assert_eq!(files(), before);
    oriel.run(&["replay", "a.cast", "--svg", "/dev/null", "--png", "/dev/null"]).success();
}

#[test]
fn a_picture_does_not_stand_for_characters_that_it_draws_as_boxes() {
    let oriel = Instance::new();
    with(&oriel, &["--update"], "check a.png", "echo 成功").assert_fails(1, "cannot check them");
    with(&oriel, &["--update"], "mask \\p{Han}\ncheck a.png", "echo is 成功").success();
    let replay =
        |options: &[&str]| oriel.run(&[&["replay", "a.cast", "--bundled-fonts"], options].concat());
    replay(&["--expect", "b.png", "--update"]).assert_fails(1, "cannot check them");
    assert!(!oriel.home().join("b.png").exists());
    replay(&["--png", "b.png"]).assert_fails(0, "drawn as a box");
    replay(&["--expect", "b.png"]).assert_fails(0, "cannot check them");
    replay(&["--expect", "b.png", "--update", "--mask", "\\p{Han}"]).success();
}

#[test]
fn an_update_makes_no_golden_blank_but_keeps_one_that_the_person_made_so() {
    let oriel = Instance::new();
    let program = "printf '\\033[?1049hmenu\\033[?1049l'";
    let update = |name| with(&oriel, &["--update"], &format!("exit-code 0\ncheck {name}"), program);
    oriel.write("old", "menu");
    for name in ["old", "new", "new.png"] {
        update(name).assert_fails(1, "would be blank");
        for option in ["--bundled-fonts", "--attributes"] {
            let arguments = ["replay", "a.cast", option, "--expect", name, "--update"];
            oriel.run(&arguments).assert_fails(1, "would be blank");
        }
    }
    let listing = ["replay", "a.cast", "--scrollback", "--expect", "new", "--update"];
    oriel.run(&listing).assert_fails(1, "would be blank");
    assert_eq!(read(&oriel, "old"), "menu");
    assert!(["new", "new.png"].iter().all(|name| !oriel.home().join(name).exists()));
    oriel.write("empty", "");
    update("empty").success();
}

#[cfg(target_os = "linux")]
#[test]
fn an_update_waits_for_a_program_that_is_at_work() {
    let oriel = Instance::new();
    let loads = "echo loading; sleep 1.5; echo right; read x";
    with(&oriel, &["--update"], "check g\nstop", loads).success();
    assert_eq!(read(&oriel, "g").trim(), "loading\nright");

    let serves =
        |script| with(&oriel, &["--update", "--timeout", "2s"], script, "echo up; sleep 60");
    serves("check h\nstop").assert_fails(1, "still at work");
    serves("wait up\ncheck h\nstop").success();
    assert_eq!(read(&oriel, "h").trim(), "up");
}

#[cfg(target_os = "linux")]
#[test]
fn text_that_has_yet_to_come_is_not_gone() {
    let oriel = Instance::new();
    let script = "wait-gone Building\nstop";
    let builds = "sleep 1; printf Building; sleep 1; printf '\\rFinished'; sleep 60";
    scripted(&oriel, script, builds).success();
    assert_eq!(screen(&oriel, &[]), "Finished");
    with(&oriel, &["--timeout", "1s"], script, "sleep 60").assert_fails(1, "to come and go");
    scripted(&oriel, script, "read x").success();

    // Text that went before the step began has still been seen.
    let clears = "printf Building; read x; printf '\\033cdone'; sleep 60";
    scripted(&oriel, &format!("wait Building\nkeys enter\nwait done\n{script}"), clears).success();
    scripted(&oriel, &format!("wait Building\nsleep 2s\n{script}"), builds).success();
}

#[test]
fn text_that_left_the_screen_while_hidden_is_in_the_file_only_once_it_is_back() {
    let oriel = Instance::new();
    let script = "hide\nwait ready\nshow\nkeys enter\nwait end";
    let scrolls = "echo secret; seq 9; echo ready; read x; echo end";
    scripted(&oriel, script, scrolls).success();
    assert!(!read(&oriel, "a.cast").contains("secret"));
    assert!(screen(&oriel, &[]).ends_with("9\nready\n\nend"));

    let covers = "echo secret; printf '\\033[?1049hready'; read x; printf '\\033[?1049lend'";
    scripted(&oriel, "hide\nwait ready\nshow\nstop", covers).success();
    assert!(!read(&oriel, "a.cast").contains("secret"));
    scripted(&oriel, script, covers).success();
    assert_eq!(screen(&oriel, &[]), "secret\nend");
    scripted(&oriel, "hide\nwait ready\nshow\nresize 40x20\nstop", scrolls).success();
    assert!(screen(&oriel, &[]).starts_with("secret\n1\n"));
}

#[test]
fn a_mask_hides_the_width_of_its_match_and_a_tail_whose_start_has_scrolled_off() {
    let oriel = Instance::new();
    let script = "mask took .*\ncheck a.png";
    with(&oriel, &["--update"], script, "printf 'x took 1s'").success();
    scripted(&oriel, script, "printf 'x took 123s'").success();
    scripted(&oriel, script, "printf 'x took 12s  '").success();
    scripted(&oriel, script, "printf 'y took 1s'").assert_fails(1, "a.diff.png");
    scripted(&oriel, script, "printf 'x took 1s'").success();
    assert!(["a.diff.png", "a.actual.png"].iter().all(|name| !oriel.home().join(name).exists()));

    oriel.write("tail", "\n".repeat(7) + "end");
    scripted(&oriel, "mask took .*\ncheck tail", "printf 'took %0500d\\nend' 7").success();
    assert_eq!(screen(&oriel, &["--mask", "took .*"]).trim(), "end");
}

#[test]
fn an_update_writes_a_golden_once_and_then_compares_with_it() {
    let oriel = Instance::new();
    let program = "echo one; read x; echo two";
    with(&oriel, &["--update"], "wait one\ncheck g\ncheck ./g\nstop", program).success();
    with(&oriel, &["--update"], "wait one\ncheck g\nkeys enter\ncheck ./g", program)
        .assert_fails(1, "a golden of its own");
    assert_eq!(read(&oriel, "g").trim(), "one");
}

#[test]
fn a_mistake_is_told_as_what_it_is() {
    let oriel = Instance::new();
    scripted(&oriel, "mask-area 8,0,1x1", "true").assert_fails(1, "outside the screen");
    oriel.run(&["replay", "a.cast", "--mask-area", "0,40,1x1"]).assert_fails(2, "outside the");
    scripted(&oriel, "check none", "true").assert_fails(1, "The screen is blank");
    assert_eq!(scripted(&oriel, "check none", "echo hi; read x").stdout, "hi\n");
    fs::write(oriel.home().join("wide"), b"\xff\xfeh\0i\0").unwrap();
    scripted(&oriel, "check wide", "echo hi").assert_fails(1, "wide is UTF-16");
}

#[test]
fn a_title_that_was_set_while_hidden_is_not_in_the_file() {
    let oriel = Instance::new();
    let program = "printf '\\033]2;open\\007one\\n'; read x; \
                   printf '\\033]2;secret\\007\\033[22ttwo\\n'; read x; printf '\\033[23tthree'";
    scripted(&oriel, "wait one\nhide\nkeys enter\nwait two\nshow\nkeys enter", program).success();
    assert!(!read(&oriel, "a.cast").contains("secret"));
    assert_eq!(screen(&oriel, &[]), "one\n\ntwo\n\nthree");
}

#[test]
fn a_new_recording_hides_a_window_name_and_keeps_cleared_lines() {
    let oriel = Instance::new();
    scripted(&oriel, "exit-code 0", "printf 'old\\n\\033ca\\033kname\\033\\\\b'").success();
    assert_eq!(screen(&oriel, &["--scrollback"]), "old\nab");
}
