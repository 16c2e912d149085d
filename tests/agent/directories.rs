//! The directory that lists give is true, or else empty.

use oriel_test_support::{Instance, Sshd, json, require, wait_until};

use crate::other_shells::nushell;
use crate::{run, string, submit, with_shell};

const ODD_NAMES: [&str; 5] = ["a%20b", "two\nlines", r"back\wslash", "bell\x07;cwd=x", "é $HOME"];

fn cwd(oriel: &Instance) -> String {
    string(&oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"]).to_owned()
}

/// Lines that start each installed shell.
fn shells() -> Vec<String> {
    let lines = ["bash", "zsh -f", "fish --no-config", "dash", "busybox sh"].into_iter();
    let installed = lines.filter(|line| require(line.split(' ').next().unwrap()));
    installed.map(String::from).chain(require("nu").then(nushell)).collect()
}

/// Calls `check` in each shell, both here and over ssh, with whether it is the latter.
fn in_every_shell(check: impl Fn(&Instance, &str, &str, bool)) {
    for shell in shells() {
        for is_remote in [false, true] {
            let (oriel, session) = with_shell("bash");
            let sshd = is_remote.then(|| Sshd::start(&oriel)).flatten();
            let way = sshd.as_ref().map_or("exec".into(), |sshd| format!("{} -t", sshd.login));
            run(&oriel, &session, &format!("{way} {shell}"));
            run(&oriel, &session, &format!("cd {}", oriel.home().display()));
            check(&oriel, &session, &shell, sshd.is_some());
        }
    }
}

#[test]
fn a_directory_may_have_any_name() {
    in_every_shell(|oriel, session, shell, is_remote| {
        let home = oriel.home();
        for (index, name) in ODD_NAMES.into_iter().enumerate() {
            let directory = home.join(format!("{index}/{name}"));
            std::fs::create_dir_all(&directory).unwrap();
            let is_nushell = shell.contains("/nu ");
            // Its `cd` drops the bell from a name.
            if is_nushell && name.contains('\x07') {
                continue;
            }
            let enter = if is_nushell { "cd (^sh -c 'printf %s *')" } else { "cd *" };
            let moved = run(oriel, session, &format!("cd {}/{index}; {enter}", home.display()));
            assert_eq!(moved["exit_code"], 0, "{shell}: {moved}");
            // These cannot encode it, and only a local kernel can tell it in their place.
            let is_unknown = is_remote
                && matches!(shell, "dash" | "busybox sh")
                && name.contains(['\n', '\\', '\x07']);
            let expected = if is_unknown { "" } else { directory.to_str().unwrap() };
            assert_eq!(cwd(oriel), expected, "{shell}, remote: {is_remote}");
        }
    });
}

#[test]
fn a_shell_is_not_believed_where_its_name_for_the_directory_is_false() {
    in_every_shell(|oriel, session, shell, is_remote| {
        // Nushell refuses every command once its directory is gone.
        if shell.contains("/nu ") {
            return;
        }
        let home = oriel.home().display();
        let assert_in = |name| {
            let expected = if is_remote { String::new() } else { format!("{home}/{name}") };
            assert_eq!(cwd(oriel), expected, "{shell}, remote: {is_remote}");
        };
        run(oriel, session, "mkdir old other; cd old");
        run(oriel, session, &format!("mv {home}/old {home}/new; mkdir {home}/old"));
        assert_in("new");
        if !shell.starts_with("fish") {
            run(oriel, session, &format!("cd {home}/other; PWD=/etc"));
            assert_in("other");
        }
        run(oriel, session, "cd /usr");
        assert_eq!(cwd(oriel), "/usr", "{shell}");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_shell_stays_in_a_directory_that_is_removed() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, "mkdir gone; cd gone; rmdir ../gone");
    assert_eq!(cwd(&oriel), format!("{}/gone", oriel.home().display()));
}

#[test]
fn behind_ssh_it_is_unknown_until_a_shell_there_has_named_it() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel) else { return };
    let directories = ["/usr", "/etc", "/bin"];
    run(&oriel, &session, "cd /usr");
    for directory in &directories[1..] {
        run(&oriel, &session, &sshd.login);
        assert_eq!(cwd(&oriel), "");
        run(&oriel, &session, &format!("cd {directory}"));
        assert_eq!(cwd(&oriel), *directory);
    }
    for directory in directories[..2].iter().rev() {
        run(&oriel, &session, "exit");
        assert_eq!(cwd(&oriel), *directory);
    }
}

#[test]
fn the_kernel_tells_that_of_a_nushell_that_has_run_no_command_of_ours() {
    let Some(nu) = require("nu").then(nushell) else { return };
    let oriel = Instance::open();
    let session = oriel.spawn(&nu.split(' ').collect::<Vec<_>>());
    oriel.wait_for_status(&session, "idle");
    submit(&oriel, &session, "mkdir a%20b; cd a%20b");
    wait_until("it has moved", || cwd(&oriel).ends_with("/a%20b"));
    submit(&oriel, &session, "");
    assert!(cwd(&oriel).ends_with("/a%20b"));
}

#[test]
fn the_directory_inside_tmux_is_not_known() {
    if !require("tmux") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    submit(&oriel, &session, "tmux -S ~/socket new -c /usr bash \\; set destroy-unattached");
    wait_until("the directory is empty", || cwd(&oriel).is_empty());
    submit(&oriel, &session, "exit");
    wait_until("the directory is back", || !cwd(&oriel).is_empty());
}

#[test]
fn a_command_may_go_where_the_one_before_has_been() {
    let (oriel, session) = crate::with_shell("bash");
    let start = |command| {
        oriel.call("run_command", json!({ "session": session, "command": command, "until": "up" }));
        wait_until("it is there", || cwd(&oriel) == "/usr");
    };
    start("(cd /usr; echo up; read line)");
    crate::submit(&oriel, &session, "over");
    start("cd /usr; echo up; sleep 99");
}
