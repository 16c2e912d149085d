//! What lists say beside the status: the repository, the branch, the message and a failure.

use oriel_protocol::viewer::{SessionInfo, ToViewer};
use oriel_test_support::{Instance, Sshd, Value, Viewer, json, require};

use crate::{assert_has, run, submit, with_shell};

const REPOSITORY: &str = "git() { command git -c user.name=a -c user.email=a@example.com \
    -c protocol.file.allow=always \"$@\"; }; git init -q -b main shop && cd shop && \
    git commit -q --allow-empty -m first";

fn listed(oriel: &Instance, session: &str) -> Value {
    let list = oriel.call("list_sessions", json!({}));
    let mut sessions = list["sessions"].as_array().unwrap().iter();
    sessions.find(|entry| entry["session"] == session).unwrap().clone()
}

fn told(viewer: &mut Viewer, wanted: impl Fn(&SessionInfo) -> bool) -> SessionInfo {
    viewer.receive(|_, message| match message {
        ToViewer::Session(info) if wanted(info) => Some(info.clone()),
        _ => None,
    })
}

#[test]
fn the_repository_and_branch_follow_the_shell() {
    if !require("git") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let home = oriel.home().canonicalize().unwrap();
    let rebase = "GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i --root";
    for (command, repository, branch) in [
        ("true", None, None),
        (REPOSITORY, Some("shop"), Some("main")),
        ("mkdir -p a/b && cd a/b && git switch -qc fix/cart", Some("shop"), Some("fix/cart")),
        ("git worktree add -q -b side ~/tree && cd ~/tree", Some("shop"), Some("side")),
        (rebase, Some("shop"), Some("side")),
        ("git rebase --abort && git switch -q --detach", Some("shop"), None),
        ("git submodule add -q -b main ~/shop lib && cd lib", Some("tree/lib"), Some("main")),
        ("git worktree add -q -b second ~/lib2 && cd ~/lib2", Some("tree/lib"), Some("second")),
        ("git clone -q --bare ~/shop ~/b.git && cd ~/b.git", None, None),
        ("git worktree add -q ~/w main && cd ~/w", Some("b.git"), Some("main")),
        ("ln -s ~/shop/a ~/link && cd ~/link", Some("shop"), Some("fix/cart")),
        ("mkdir -p ~/odd/.git && cd ~/odd && mkfifo .git/HEAD", None, None),
    ] {
        assert_has(&run(&oriel, &session, command), json!({ "exit_code": 0 }));
        let repository = repository.map(|name| home.join(name));
        assert_has(
            &listed(&oriel, &session),
            json!({ "repository": repository, "branch": branch }),
        );
    }
}

#[test]
fn a_viewer_hears_of_a_branch_that_was_changed_from_outside() {
    if !require("git") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let mut viewer = Viewer::connect(&oriel);
    run(&oriel, &session, REPOSITORY);
    for branch in ["one", "two"] {
        let mut git = oriel.program("git");
        git.args(["-C", "shop", "switch", "-qc", branch]);
        oriel_test_support::run(&mut git).success();
        let is_on_it = |info: &SessionInfo| {
            info.checkout.as_ref().is_some_and(|checkout| checkout.branch() == Some(branch))
        };
        assert_eq!(told(&mut viewer, is_on_it).checkout.unwrap().repository_name(), "shop");
    }
}

#[test]
fn a_shell_behind_ssh_is_in_no_repository_of_this_machine() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel).filter(|_| require("git")) else { return };
    run(&oriel, &session, REPOSITORY);
    run(&oriel, &session, &sshd.login);
    assert_has(&listed(&oriel, &session), json!({ "foreground": "ssh", "repository": null }));
    // The same path on another machine is another repository.
    let cd = format!("cd {}/shop", oriel.home().display());
    assert_has(&run(&oriel, &session, &cd), json!({ "exit_code": 0 }));
    assert_has(&listed(&oriel, &session), json!({ "repository": null }));
    run(&oriel, &session, "exit");
    assert_has(&listed(&oriel, &session), json!({ "branch": "main" }));
}

#[test]
fn a_failure_holds_until_the_next_work_begins() {
    let (oriel, session) = with_shell("bash");
    assert_has(&listed(&oriel, &session), json!({ "failed": false }));
    let script = r#"while read -r state; do printf '\033]7501;%s\033\\sent\n' "$state"; done"#;
    oriel.write_script("reporter", script);
    for (command, failed) in [
        ("false", true),
        ("# nothing", true),
        ("true", false),
        ("(exit 3)", true),
        ("./reporter", false),
    ] {
        run(&oriel, &session, command);
        assert_has(&listed(&oriel, &session), json!({ "failed": failed }));
    }
    for (report, message, failed) in [
        ("state=blocked:msg=TWF5IEk/", Some("May I?"), false),
        ("state=error:msg=YSBi", Some("a b"), true),
        ("state=idle", None, true),
        ("state=working", None, false),
        ("state=done", None, false),
    ] {
        let input = json!({ "session": session, "text": report, "submit": true, "until": "^sent" });
        oriel.call("send_input", input);
        assert_has(&listed(&oriel, &session), json!({ "message": message, "failed": failed }));
    }
    let ended = oriel.spawn(&["sh", "-c", "exit 4"]);
    assert_has(&oriel.wait_for_status(&ended, "exited"), json!({ "failed": true }));
}

#[test]
fn a_viewer_is_told_each_question_and_the_command_that_failed() {
    let (oriel, session) = with_shell("bash");
    let mut viewer = Viewer::connect(&oriel);
    let mut says = |text: &str| told(&mut viewer, |info| info.message.as_deref() == Some(text));
    oriel.write_script("ask", "printf 'Name? '; read a; printf 'Sure? '; read b; exit 5");
    run(&oriel, &session, "./ask");
    let first = says("Name?");
    submit(&oriel, &session, "me");
    says("Sure?");
    submit(&oriel, &session, "yes");
    says("exit code 5: ./ask");
    let last = told(&mut Viewer::connect(&oriel), |info| info.failed);
    assert!(last.since > first.since, "{first:?} {last:?}");
}
