//! `prompt_agent`, against a small agent that reports its state. The real ones are in `tests/clients`.

use oriel_test_support::{Instance, Viewer, find_program, json, wait_for};

use crate::{assert_has, string};

pub const AGENT: &str = r#"
report() { printf '\033]7501;state=%s:app=toy\033\\' "$1"; }
report idle
while read -r -e -p 'toy> ' prompt; do
    echo "$prompt" >>prompts
    [[ $prompt == deaf || $prompt == /reset ]] && continue
    [[ $prompt == /exit ]] && exit
    report working
    case $prompt in
    ask) report blocked:kind=permission; read -r -p 'Allow? ' answer; report working; echo "allowed: $answer" ;;
    late) report blocked:kind=question:msg=V2hpY2g/; sleep 0.1; read -r -p 'Pick one: '; sleep 0.4; report working ;;
    slow) echo thinking; until [[ -e go ]]; do sleep 0.05; done ;;
    fail) report error; continue ;;
    quit) exit ;;
    esac
    echo "reply $((++turn))"
    report done
done
"#;

fn with_agent() -> (Instance, String) {
    let oriel = Instance::open();
    oriel.write("toy", AGENT);
    let session = oriel.spawn(&["bash", "toy"]);
    oriel.wait_for_text(&session, "toy>");
    (oriel, session)
}

fn prompts(oriel: &Instance) -> String {
    std::fs::read_to_string(oriel.home().join("prompts")).unwrap_or_default()
}

#[test]
fn case_4_and_7_each_prompt_is_submitted_once_and_gets_its_own_reply() {
    let (oriel, session) = with_agent();
    let long = "word ".repeat(2000) + "end";
    for (turn, prompt) in [(1, "hello"), (2, "hello"), (3, &long)] {
        let result = oriel.call("prompt_agent", json!({ "session": session, "prompt": prompt }));
        assert_has(&result, json!({ "outcome": "done", "delivered": true }));
        let replies: Vec<_> =
            string(&result["output"]).lines().filter(|line| line.starts_with("reply")).collect();
        assert_eq!(replies, [format!("reply {turn}")]);
    }
    assert!(prompts(&oriel) == format!("hello\nhello\n{long}\n"));
}

#[test]
fn case_4_delivery_is_claimed_only_on_evidence() {
    let (oriel, session) = with_agent();
    let result = oriel.call("prompt_agent", json!({ "session": session, "prompt": "deaf" }));
    assert_has(&result, json!({ "outcome": "failed", "delivered": false }));
    assert_eq!(prompts(&oriel), "deaf\n");
}

#[test]
fn case_5_a_dialog_is_never_answered_by_a_prompt() {
    let (oriel, session) = with_agent();
    let blocked = oriel.call("prompt_agent", json!({ "session": session, "prompt": "ask" }));
    assert_has(&blocked, json!({ "outcome": "blocked", "kind": "permission" }));
    oriel.refused("prompt_agent", json!({ "session": session, "prompt": "yes" }), "session_busy");
    oriel.call(
        "send_input",
        json!({ "session": session, "text": "no", "submit": true, "until": "allowed" }),
    );
    let rest = oriel.call("prompt_agent", json!({ "session": session }));
    assert!(
        rest["outcome"] == "done" && string(&rest["output"]).contains("allowed: no\nreply 1"),
        "{rest}"
    );
}

#[test]
fn a_long_turn_is_picked_up_and_errors_and_exits_are_failures() {
    let (oriel, session) = with_agent();
    let begun = oriel
        .call("prompt_agent", json!({ "session": session, "prompt": "slow", "timeout_ms": 0 }));
    assert_has(&begun, json!({ "outcome": "running", "delivered": true }));
    oriel.refused("prompt_agent", json!({ "session": session, "prompt": "more" }), "session_busy");
    oriel.write("go", "");
    assert_has(
        &oriel.call("prompt_agent", json!({ "session": session })),
        json!({ "outcome": "done" }),
    );
    for prompt in ["fail", "quit"] {
        let result = oriel.call("prompt_agent", json!({ "session": session, "prompt": prompt }));
        assert_has(&result, json!({ "outcome": "failed", "delivered": true }));
    }
}

#[test]
fn case_6_a_persons_draft_is_left_alone() {
    let (oriel, session) = with_agent();
    Viewer::connect(&oriel).type_text(session.parse().unwrap(), "my draft");
    oriel.wait_for_text(&session, "my draft");
    let refusal = || {
        oriel.refused("prompt_agent", json!({ "session": session, "prompt": "hi" }), "session_busy")
    };
    wait_for("the keystroke to age", || refusal().contains("unsent text").then_some(()));
    assert_eq!(oriel.screen(&session).trim(), "toy> my draft");
}

#[test]
fn a_shell_is_no_agent() {
    let (oriel, session) = crate::with_shell("bash");
    oriel.refused(
        "prompt_agent",
        json!({ "session": session, "prompt": "touch typed" }),
        "unsupported",
    );
    assert!(!oriel.screen(&session).contains("typed"));
}

#[test]
fn a_wait_gives_a_dialog_that_is_drawn_after_its_report_and_the_answer_its_effect() {
    let (oriel, session) = with_agent();
    oriel.call("prompt_agent", json!({ "session": session, "prompt": "late", "timeout_ms": 0 }));
    let asked = oriel.text("wait_for", json!({ "session": session, "status": ["awaiting_input"] }));
    assert!(asked.contains(r#""Which?""#) && asked.ends_with("Pick one:\n"), "{asked}");
    let answer = json!({ "session": session, "text": "y", "submit": true, "timeout_ms": 20_000 });
    assert_has(&oriel.call("send_input", answer), json!({ "status": "idle" }));
}

#[test]
fn a_slash_command_is_done_without_a_report_even_if_it_ends_the_agent() {
    let (oriel, alone) = with_agent();
    let in_shell = oriel.spawn(&["bash"]);
    oriel.call(
        "run_command",
        json!({ "session": in_shell, "command": "bash toy", "until": "toy>" }),
    );
    for session in [alone, in_shell] {
        for prompt in ["/reset", "/exit"] {
            let result =
                oriel.call("prompt_agent", json!({ "session": session, "prompt": prompt }));
            assert_has(&result, json!({ "outcome": "done", "delivered": true }));
        }
    }
}

#[test]
fn the_question_of_an_agent_without_reports_is_never_answered_for_the_caller() {
    assert_question_is_left(r#"read -re -p "Run '$prompt'? (Y)es/(N)o [Yes]: " answer"#);
}

#[test]
fn nor_is_one_that_ends_with_its_choices() {
    assert_question_is_left(r#"read -re -p "Run '$prompt'? [y/N] " answer"#);
}

#[test]
fn nor_is_a_menu() {
    assert_question_is_left(r"printf 'Run it\n> 1. Yes\n  2. No\n\033[?25l'; read -re answer");
}

/// `ask` is the shell code with which the agent asks.
fn assert_question_is_left(ask: &str) {
    let oriel = Instance::open();
    let agent = r#"bind 'set enable-bracketed-paste on' 2>/dev/null
        read -re -p '> ' prompt
        eval "$0"
        printf '\033[?25hanswered [%s]\n' "$answer"
        read -re -p '> ' prompt"#;
    let program = oriel.home().join("aider");
    std::os::unix::fs::symlink(find_program("bash").unwrap(), &program).unwrap();
    let session = oriel.spawn(&[program.to_str().unwrap(), "-c", agent, ask]);
    oriel.wait_for_text(&session, ">");
    let prompt = json!({ "session": session, "prompt": "clean up" });
    let result = oriel.call("prompt_agent", prompt.clone());
    assert_has(&result, json!({ "outcome": "blocked", "delivered": true }));
    assert!(
        oriel.refused("prompt_agent", prompt, "session_busy").contains("waiting for an answer")
    );
    assert!(!oriel.screen(&session).contains("answered"));
    oriel.call("send_input", json!({ "session": session, "text": "1", "submit": true }));
    let rest = oriel.text("prompt_agent", json!({ "session": session }));
    assert!(rest.contains("probably done") && rest.contains("answered [1]"), "{rest}");
}
