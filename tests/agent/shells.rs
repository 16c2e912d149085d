//! Shell integration beside the user's own prompts, hooks and marks.

use oriel_test_support::{Instance, Viewer, json, require, wait_until};

use crate::{assert_has, run, shells, string, with_shell};

/// Start-up files that rebuild the prompt each time, print from hooks and make marks of their own.
const FILES: [(&str, &str, &str); 3] = [
    (
        "bash",
        ".bashrc",
        r#"set -u
mine() { local code=$?; printf '\e]133;D;99\a'; echo "hook saw $code"; PS1='two\nlines \[\e]133;B\a\]> '; }
PROMPT_COMMAND=mine
PS0='\e]133;C\a'
trap ': "$BASH_COMMAND"' DEBUG
alias greet='echo from the user'
"#,
    ),
    (
        "zsh",
        ".zshrc",
        r#"mine() { local code=$?; printf '\e]133;D;99\a'; echo "hook saw $code"; PS1=$'two\nlines > '; }
precmd_functions+=(mine)
preexec() { printf '\e]133;C\a' }
zle-line-init() { : }
zle -N zle-line-init
RPROMPT='right'
alias greet='echo from the user'
"#,
    ),
    (
        "fish",
        ".config/fish/config.fish",
        r#"function fish_prompt; echo "hook saw $status"; printf '\e]133;A\alines > '; end
function fish_right_prompt; echo right; end
function mine --on-event fish_postexec; printf '\e]133;D;99\a'; end
alias greet='echo from the user'
"#,
    ),
];

#[test]
fn integration_works_beside_the_users_prompt_hooks_and_marks() {
    for (shell, file, contents) in FILES.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        let path = oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        for code in [5, 0, 6] {
            let result = run(&oriel, &session, &format!("greet; sh -c 'exit {code}'"));
            assert_has(&result, json!({ "output": "from the user", "exit_code": code }));
            oriel.wait_for_text(&session, &format!("hook saw {code}"));
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), contents);
    }
}

#[test]
fn integration_survives_rereading_the_users_file_and_a_changed_prompt() {
    for (shell, file, contents) in FILES.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        run(&oriel, &session, &format!("source {file}"));
        for _ in 0..2 {
            assert_has(&run(&oriel, &session, "sh -c 'exit 3'"), json!({ "exit_code": 3 }));
        }
    }
}

#[test]
fn a_cleared_screen_is_no_draft() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        run(&oriel, &session, "echo before");
        oriel.call(
            "send_input",
            json!({ "session": session, "keys": ["ctrl+l"], "timeout_ms": 20_000 }),
        );
        assert_has(&run(&oriel, &session, "echo after"), json!({ "output": "after" }));
    }
}

#[test]
fn a_shell_that_replaces_itself_is_idle_at_its_new_prompt() {
    let (oriel, session) = with_shell("bash");
    assert_has(&run(&oriel, &session, "exec bash"), json!({ "outcome": "finished" }));
    assert_has(&oriel.wait_for_status(&session, "idle"), json!({ "confidence": "heuristic" }));
}

#[test]
fn the_usual_options_keep_their_meaning() {
    let oriel = Instance::open();
    for (file, word) in
        [(".bashrc", "rc"), (".bash_profile", "profile"), ("other", "other"), (".zshrc", "zshrc")]
    {
        oriel.write(file, format!("read_from={word}\n"));
    }
    let cases: [(&[&str], &str); 6] = [
        (&["bash", "-i"], "rc"),
        (&["bash", "-l"], "profile"),
        (&["bash", "--norc", "--noprofile"], ""),
        (&["bash", "--rcfile", "other"], "other"),
        (&["zsh"], "zshrc"),
        (&["zsh", "-f"], ""),
    ];
    for (argv, expected) in cases.into_iter().filter(|(argv, _)| require(argv[0])) {
        assert_eq!(
            run(&oriel, &oriel.spawn(argv), "echo $read_from")["output"],
            expected,
            "{argv:?}"
        );
    }
}

#[test]
fn a_login_bash_is_one_in_every_respect() {
    let oriel = Instance::open();
    oriel.write(".bash_logout", "touch ~/left");
    let state = "shopt; set -o | grep -v hist; echo $ENV $MAILCHECK";
    let states = [&["bash", "-l"][..], &["sh", "-c", "bash -l; :"]].map(|command| {
        let spawn = json!({ "command": command, "env": { "ENV": "mine" } });
        let session = string(&oriel.call("spawn_session", spawn)["session"]).to_owned();
        let state = run(&oriel, &session, state)["output"].take();
        run(&oriel, &session, "logout");
        oriel.wait_for_status(&session, "exited");
        std::fs::remove_file(oriel.home().join("left")).unwrap();
        state
    });
    assert_eq!(states[0], states[1]);
}

#[test]
fn bash_without_start_up_files_keeps_the_prompt_from_its_environment() {
    let oriel = Instance::open();
    let arguments =
        json!({ "command": ["bash", "--norc"], "env": { "PS1": "mine> " }, "name": "bare" });
    oriel.call("spawn_session", arguments);
    assert_has(
        &run(&oriel, "bare", "env | grep -c 'PROMPT_COMMAND\\|ORIEL_SHELL'"),
        json!({ "output": "0", "exit_code": 1 }),
    );
    assert!(oriel.screen("bare").starts_with("mine> env"));
}

#[test]
fn nothing_of_the_integration_reaches_commands_or_the_persons_history() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let environment = run(&oriel, &session, "env # secret-word");
        assert!(
            !string(&environment["output"]).contains("ORIEL_SHELL")
                && !string(&environment["output"]).contains("ZDOTDIR"),
            "{environment}"
        );
        run(&oriel, &session, "exit");
        let search =
            oriel_test_support::run(oriel.program("grep").args(["-rl", "secret-word", "."]));
        assert_eq!(search.stdout, "", "{shell}");
    }
}

#[test]
fn history_expansion_that_fails_in_a_persons_bash_is_not_called_success() {
    let oriel = Instance::open();
    let session = Viewer::connect(&oriel).spawn(Viewer::launch(&["bash"]), None).to_string();
    let result = run(&oriel, &session, "echo !nothing");
    assert_has(&result, json!({ "outcome": "finished", "exit_code": null }));
    assert!(string(&result["output"]).contains("event not found"), "{result}");
    assert_has(&run(&oriel, &session, "echo next"), json!({ "output": "next" }));
}

#[test]
fn an_agents_commands_stay_out_of_history_that_a_hook_saves() {
    let files = [
        ("bash", ".bashrc", "HISTFILE=~/saved; PROMPT_COMMAND='history -a'"),
        (
            "bash",
            ".bashrc",
            "HISTFILE=~/saved; [[ $again ]] && PROMPT_COMMAND='history -a'; again=1",
        ),
        ("bash", ".bashrc", "readonly HISTFILE=~/saved; PROMPT_COMMAND='history -a'"),
        ("zsh", ".zshrc", "HISTFILE=~/saved SAVEHIST=9; setopt share_history; precmd() { fc -AI }"),
    ];
    for (shell, file, contents) in files.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        for line in [": secret-word", &format!("source ./{file}"), ": secret-word again", "exit"] {
            run(&oriel, &session, line);
        }
        let search =
            oriel_test_support::run(oriel.program("grep").args(["-rl", "secret-word", "."]));
        assert_eq!(search.stdout, "", "{contents}");
    }
}

#[test]
fn printing_the_shells_variables_and_functions_ends_no_command() {
    let dumps = [
        ("bash", r#"echo -e "$PS0 $PS1 ${PROMPT_COMMAND[*]} $(set; declare -p)""#),
        ("zsh", r#"export PS1; env; echo -e "$PS1 $PROMPT_EOL_MARK $(set; typeset -f)""#),
        ("fish", "echo -e (set; functions (functions -an | string match '*oriel*')); fish_prompt"),
    ];
    for (shell, dump) in dumps.into_iter().filter(|(shell, _)| require(shell)) {
        let (oriel, session) = with_shell(shell);
        let result = run(&oriel, &session, &format!("{dump}; echo; echo last; sh -c 'exit 7'"));
        assert_has(&result, json!({ "exit_code": 7 }));
        assert!(string(&result["output"]).ends_with("last"), "{result:#}");
    }
}

#[test]
fn commands_end_while_the_shells_output_is_redirected() {
    for shell in ["bash", "zsh"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        assert_has(&run(&oriel, &session, "exec >log 2>&1"), json!({ "exit_code": 0 }));
        let result = run(&oriel, &session, "echo seen >/dev/tty; (exit 3)");
        assert_has(&result, json!({ "output": "seen", "exit_code": 3 }));
        let log = std::fs::read_to_string(oriel.home().join("log")).unwrap();
        assert!(!log.contains("133;"), "{log:?}");
    }
}

#[test]
fn marks_number_the_prompts_and_name_the_command_and_the_directory() {
    let signature = regex::Regex::new(";oriel=[0-9a-f]+").unwrap();
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        std::fs::create_dir(oriel.home().join("a;%\u{85}b")).unwrap();
        run(&oriel, &session, "cd a*b; echo '%é'");
        // The longest command line must still fit in a mark.
        let long = run(&oriel, &session, &format!("echo started; false {}", "€".repeat(2100)));
        assert_has(&long, json!({ "output": "started", "exit_code": 1 }));
        let export = oriel.call("export_replay", json!({ "session": session }));
        let cast = std::fs::read_to_string(string(&export["path"])).unwrap();
        let cast = signature.replace_all(&cast, "");
        let mut expected = vec!["133;B;n=1", "133;C;n=1", "133;D;0;n=1", "133;A;n=2"];
        expected.extend(["133;C;n=2", "133;D;1;n=2"]);
        if shell == "bash" {
            expected.extend([
                "133;A;n=1;cwd_url=/",
                "133;D;0;n=1;cwd_url=/",
                "/a%3B%25%C2%85b;job=",
            ]);
        } else {
            expected.extend(["133;A;n=2;cwd_url=/", "/a%3B%25%C2%85b\\u0007"]);
            expected.push("133;C;n=1;cmdline_url=cd a*b%3B echo '%25é'\\u0007");
        }
        for text in expected {
            assert!(cast.contains(text), "{shell} gave no {text} in {cast}");
        }
    }
}

#[test]
fn narrowing_and_widening_leaves_one_whole_prompt_below_the_output() {
    const TOP: &str = "a-first-line-that-will-have-to-wrap";
    // Each shell writes its width to a file when it learns of a resize.
    let files = [
        ("bash", ".bashrc", format!("PS1='{TOP}\\n> '; trap 'echo $COLUMNS >width' WINCH")),
        ("zsh", ".zshrc", format!("PS1=$'{TOP}\\n> '; TRAPWINCH() {{ echo $COLUMNS >width }}")),
        (
            "fish",
            ".config/fish/config.fish",
            format!("function fish_prompt; echo $COLUMNS >width; printf '{TOP}\\n> '; end"),
        ),
    ];
    for (shell, file, contents) in files.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        run(&oriel, &session, "clear; echo output");
        oriel.wait_for_text(&session, &format!("output\n{TOP}\n>"));
        let mut draft = String::from("#");
        oriel.call("send_input", json!({ "session": session, "text": draft, "timeout_ms": 0 }));
        for cols in [30, 20, 60, 25, 80] {
            oriel.call("resize_session", json!({ "session": session, "cols": cols, "rows": 24 }));
            wait_until("the shell to learn its width", || {
                let width = std::fs::read_to_string(oriel.home().join("width"));
                width.is_ok_and(|width| width.trim() == cols.to_string())
            });
            // The echo of a key comes after the redraw.
            oriel.call("send_input", json!({ "session": session, "text": "x", "timeout_ms": 0 }));
            draft.push('x');
            oriel.wait_for_text(&session, &draft);
        }
        assert_eq!(oriel.screen(&session), format!("output\n{TOP}\n> {draft}"), "{shell}");
    }
}

#[test]
fn ctrl_c_stops_all_the_lines_of_a_command() {
    for shell in ["zsh", "fish"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        let command = "sh -c 'echo started; exec sleep 100'\ntouch ran";
        let arguments = json!({ "session": session, "command": command, "until": "started" });
        oriel.call("run_command", arguments);
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        let result = oriel.call("run_command", json!({ "session": session }));
        assert_has(&result, json!({ "exit_code": 130 }));
        assert!(!oriel.home().join("ran").exists(), "{shell}");
    }
}

#[test]
fn the_variables_of_another_terminal_are_left_out() {
    let foreign = [
        "LC_TERMINAL",
        "KONSOLE_VERSION",
        "GNOME_TERMINAL_SCREEN",
        "TILIX_ID",
        "TERMINATOR_UUID",
        "XTERM_VERSION",
        "TERMINAL_EMULATOR",
        "HERDR_PANE_ID",
        "CMUX_SURFACE_ID",
    ];
    let oriel = Instance::open();
    let mut client = oriel.command();
    client.envs(foreign.map(|name| (name, "inherited"))).env("TERMINAL", "inherited");
    let arguments = json!({ "command": ["bash"], "name": "new" }).to_string();
    oriel_test_support::run(client.args(["ctl", "spawn_session", "--args", &arguments])).success();
    let result = run(&oriel, "new", "env | grep inherited");
    assert_has(&result, json!({ "output": "TERMINAL=inherited" }));
}

#[test]
fn widening_a_command_line_of_several_lines_erases_no_output() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let resize = |cols| {
            oriel.call("resize_session", json!({ "session": session, "cols": cols, "rows": 20 }))
        };
        resize(40);
        run(&oriel, &session, "seq 6");
        let lines = format!("echo {}\necho last", "a".repeat(90));
        oriel.call("send_input", json!({ "session": session, "paste": lines }));
        resize(120);
        oriel.call("send_input", json!({ "session": session, "text": "!" }));
        oriel.wait_for_text(&session, "last!");
        let screen = oriel.screen(&session);
        assert!(screen.contains("\n4\n5\n6\n"), "{shell}: {screen}");
    }
}

#[test]
fn nor_does_widening_the_command_line_of_a_shell_without_marks() {
    let (oriel, session) = with_shell("bash");
    let resize = |cols| {
        oriel.call("resize_session", json!({ "session": session, "cols": cols, "rows": 20 }))
    };
    resize(40);
    run(&oriel, &session, "bash --norc");
    crate::submit(&oriel, &session, "seq 6");
    oriel.call("send_input", json!({ "session": session, "text": "a".repeat(90) }));
    resize(120);
    oriel.call("send_input", json!({ "session": session, "text": "!" }));
    oriel.wait_for_text(&session, "a!");
    let screen = oriel.screen(&session);
    assert!(screen.contains("\n4\n5\n6\n"), "{screen}");
}
