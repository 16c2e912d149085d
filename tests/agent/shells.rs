//! Shell integration beside the user's own prompts, hooks and marks.

use oriel_test_support::{Instance, Viewer, json, require};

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
    assert_has(&run(&oriel, &session, "exec bash"), json!({ "outcome": "awaiting_input" }));
    assert_has(&oriel.wait_for_status(&session, "idle"), json!({ "confidence": "heuristic" }));
    oriel.refused("run_command", json!({ "session": session, "command": "true" }), "unsupported");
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
