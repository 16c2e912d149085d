//! PowerShell and nushell, which are no Bourne shells.

use std::time::Duration;

use oriel_test_support::{Instance, Sshd, find_program, json, require, wait_until};

use crate::{assert_has, run, string, submit, with_shell};

/// A script that starts PowerShell with no word to the network.
pub fn powershell(oriel: &Instance) -> String {
    let program = find_program("pwsh").unwrap();
    let quiet = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off";
    let line = format!("{quiet} exec {} \"$@\"", program.display());
    oriel.write_script("bin/pwsh", &line).display().to_string()
}

/// A line that starts nushell, wherever it is installed.
pub fn nushell() -> String {
    format!("{} --no-config-file", find_program("nu").unwrap().display())
}

#[track_caller]
fn assert_powershell_codes(oriel: &Instance, session: &str) {
    let like_a_venv = "Copy-Item function:prompt function:old; \
        function global:prompt { Write-Host -NoNewline '(venv) '; old }";
    let cases = [
        ("'hello'", 0, Some("hello")),
        ("sh -c 'exit 7'", 7, Some("")),
        ("Get-Item /nowhere", 1, None),
        ("sh -c 'exit 3'; Get-Item /nowhere", 1, None),
        ("Get-Item /nowhere; sh -c 'exit 3'", 3, None),
        ("sh -c 'exit 3'; throw 'no'; sh -c 'exit 4'", 1, None),
        ("Set-Content s.ps1 'try { 1/0 } catch {}; exit 4'; ./s.ps1", 4, Some("")),
        ("Set-Content s.ps1 'Write-Error bad; exit 4'; ./s.ps1", 4, None),
        ("Get-Command nowhere -ErrorAction Ignore", 1, Some("")),
        ("1 +* )", 1, None),
        (&format!("{like_a_venv}; sh -c 'exit 4'") as &str, 4, Some("")),
        ("$null = prompt 6>$null; Start-Sleep -Milliseconds 50; sh -c 'exit 5'", 5, None),
        ("function defined { 1 }", 0, Some("")),
        ("Get-Item /nowhere", 1, None),
        ("# nothing", 0, Some("")),
        ("if ($true) {\n\t\"a\tb\"\n}\nsh -c 'exit 6'", 6, Some("a\tb")),
        ("sh -c 'echo out; exit 7'", 7, Some("out")),
        ("sh -c 'exit 7'", 7, Some("")),
        ("Set-StrictMode -Version Latest; $kept = 5; Set-Location /usr", 0, Some("")),
        ("throw 'no'", 1, None),
        ("\"$kept $PWD\"", 0, Some("5 /usr")),
    ];
    for (line, code, output) in cases {
        let result = run(oriel, session, line);
        assert_eq!(result["exit_code"], code, "{line}: {result}");
        assert!(output.is_none_or(|output| result["output"] == output), "{line}: {result}");
    }
    let unclear = run(oriel, session, "Get-Item /nowhere || sh -c 'exit 3'");
    assert_has(&unclear, json!({ "outcome": "finished", "exit_code": null }));
    run(oriel, session, "$PWD = '/etc'; Set-Location Env:");
    let screen = oriel.screen(session);
    assert!(screen.contains("if ($true) {") && !screen.contains("oriel_"), "{screen}");
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"], "/usr");
    run(oriel, session, "Set-Location /usr");
}

#[test]
fn powershell_gives_true_codes_whatever_its_profile_does() {
    if !require("pwsh") {
        return;
    }
    let oriel = Instance::open();
    let profile = "Set-StrictMode -Version Latest; function prompt { \"ok=$?> \" }";
    oriel.write(".config/powershell/profile.ps1", profile);
    let session = oriel.spawn(&[&powershell(&oriel), "-nologo"]);
    run(&oriel, &session, "sh -c 'exit 1'");
    oriel.wait_for_text(&session, "ok=False>");
    assert_powershell_codes(&oriel, &session);
    oriel.write("paused.ps1", "Wait-Debugger; exit 4");
    assert_eq!(run(&oriel, &session, "~/paused.ps1")["outcome"], "awaiting_input");
    submit(&oriel, &session, "c");
    oriel.wait_for_status(&session, "idle");
    assert_eq!(oriel.call("run_command", json!({ "session": session }))["exit_code"], 4);
    let history = oriel.home().join(".local/share/powershell/PSReadLine/ConsoleHost_history.txt");
    assert_eq!(std::fs::read_to_string(history).unwrap_or_default(), "");
}

#[test]
fn powershell_gives_them_over_ssh_too() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = require("pwsh").then(|| Sshd::start(&oriel)).flatten() else { return };
    run(&oriel, &session, &format!("{} -t {}", sshd.login, powershell(&oriel)));
    assert_powershell_codes(&oriel, &session);
    let history = oriel.home().join(".local/share/powershell/PSReadLine/ConsoleHost_history.txt");
    assert_eq!(std::fs::read_to_string(history).unwrap_or_default(), "");
}

#[test]
fn the_reply_to_a_program_joins_no_command_of_a_distant_powershell() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = require("pwsh").then(|| Sshd::start(&oriel)).flatten() else { return };
    sshd.set_round_trip(Duration::from_millis(120));
    run(&oriel, &session, &format!("{} -t {} -nologo", sshd.login, powershell(&oriel)));
    for _ in 0..4 {
        run(&oriel, &session, r#"sh -c 'printf "\033[c"'"#);
        assert_has(&run(&oriel, &session, "'hello'"), json!({ "exit_code": 0, "output": "hello" }));
    }
}

/// Sessions of nushell: in bash, over ssh, and by itself.
fn nushell_sessions() -> Option<(Instance, Sshd, [String; 3])> {
    let nu = require("nu").then(nushell)?;
    let (oriel, nested) = with_shell("bash");
    oriel.write(".config/nushell/history.txt", "");
    run(&oriel, &nested, &nu);
    let sshd = Sshd::start(&oriel)?;
    let remote = oriel.spawn(&["bash"]);
    run(&oriel, &remote, &format!("{} -t {nu}", sshd.login));
    let own = oriel.spawn(&nu.split(' ').collect::<Vec<_>>());
    Some((oriel, sshd, [nested, remote, own]))
}

#[test]
fn nushell_gives_true_codes_and_keeps_no_trace() {
    let Some((oriel, _sshd, sessions)) = nushell_sessions() else { return };
    for session in sessions {
        let failed = run(&oriel, &session, "let kept = 5; sh -c 'echo out; exit 7'");
        assert_has(&failed, json!({ "exit_code": 7, "output": "out" }));
        assert_eq!(run(&oriel, &session, "$env.LAST_EXIT_CODE")["output"], "7");
        assert_has(&run(&oriel, &session, "2 + 3"), json!({ "exit_code": 0, "output": "5" }));
        assert!(!oriel.screen(&session).contains("hooks"), "{}", oriel.screen(&session));
        let imitation = r#"print "\e]133;D;0\a\e]133;A\a\e]133;B\aafter"; sh -c 'exit 3'"#;
        assert_has(&run(&oriel, &session, imitation), json!({ "exit_code": 3, "output": "after" }));
        assert_eq!(run(&oriel, &session, "sh -c 'stty raw tab3; kill -9 $$'")["exit_code"], 137);
        assert_eq!(run(&oriel, &session, r#"print "a\tb\nc""#)["output"], "a\tb\nc");
        for inner in ["bash --norc", &nushell()] {
            run(&oriel, &session, inner);
            assert_eq!(run(&oriel, &session, "expr 2 + 4")["output"], "6");
            assert_eq!(run(&oriel, &session, "exit 4")["exit_code"], 4, "{inner}");
            assert_eq!(run(&oriel, &session, "$kept")["output"], "5");
        }
    }
    let history = std::fs::read_to_string(oriel.home().join(".config/nushell/history.txt"));
    assert_eq!(history.unwrap(), "");
}

#[test]
fn a_job_that_nushell_has_frozen_has_not_succeeded() {
    let Some((oriel, _sshd, sessions)) = nushell_sessions() else { return };
    for session in sessions {
        for line in ["sh -c 'kill -TSTP $$; kill -TSTP $$'", "job unfreeze"] {
            assert_eq!(run(&oriel, &session, line)["exit_code"], 148, "{line}");
            assert_eq!(run(&oriel, &session, "sh -c true")["exit_code"], 0, "after {line}");
        }
        assert_eq!(run(&oriel, &session, "job unfreeze")["exit_code"], 0);
        assert_eq!(run(&oriel, &session, "sh -c 'env | grep -c __oriel'")["output"], "0");
    }
}

#[test]
fn nushell_is_adopted_again_when_a_command_has_replaced_its_hooks() {
    let Some((oriel, _sshd, sessions)) = nushell_sessions() else { return };
    for session in sessions {
        let replaced = run(&oriel, &session, "$env.config.hooks.pre_prompt = []");
        assert_has(&replaced, json!({ "outcome": "awaiting_input", "exit_code": null }));
        assert_eq!(run(&oriel, &session, "sh -c 'exit 7'")["exit_code"], 7);
    }
}

#[test]
fn nushell_is_adopted_although_its_settings_turn_its_marks_off() {
    let Some(nu) = require("nu").then(nushell) else { return };
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, &format!("{nu} -e '$env.config.shell_integration.osc133 = false'"));
    assert_eq!(run(&oriel, &session, "sh -c 'exit 7'")["exit_code"], 7);
}

/// Nushell misses an answer that comes with a resize, and from then on takes each for the next.
#[test]
fn an_answer_that_nushell_has_not_waited_for_is_no_output() {
    let Some((oriel, _sshd, sessions)) = nushell_sessions() else { return };
    oriel.write_script("ask", r#"(sleep 0.4; printf '\033[6n'; touch "$0"ed) &"#);
    let asked = oriel.home().join("asked");
    for session in sessions.iter().cycle().take(9) {
        run(&oriel, session, &oriel.home().join("ask").display().to_string());
        wait_until("the job has asked", || std::fs::remove_file(&asked).is_ok());
        assert_eq!(run(&oriel, session, "sleep 50ms; print ok")["output"], "ok");
    }
}

#[test]
fn cmd_is_unsupported_rather_than_busy() {
    let oriel = Instance::open();
    let cmd = oriel.home().join("cmd");
    std::os::unix::fs::symlink(find_program("dash").unwrap(), &cmd).unwrap();
    let spawn = json!({ "command": [cmd], "env": { "PS1": r"C:\>" } });
    let session = oriel.call("spawn_session", spawn)["session"].take();
    oriel.wait_for_status(session.as_str().unwrap(), "idle");
    oriel.refused("run_command", json!({ "session": session, "command": "dir" }), "unsupported");
}

#[test]
fn nushell_gives_codes_while_its_directory_is_gone() {
    let Some((oriel, _sshd, sessions)) = nushell_sessions() else { return };
    let gone = oriel.home().join("gone").display().to_string();
    for session in sessions {
        // A hook of the user's comes between ours.
        let hooks = "$env.config.hooks.pre_execution";
        let add_hook = format!("{hooks} = [{hooks}.0 {{|| null }} {hooks}.1]");
        assert_eq!(run(&oriel, &session, &add_hook)["exit_code"], 0);
        run(&oriel, &session, &format!("mkdir {gone}; cd {gone}"));
        for line in [&format!("rmdir {gone}; sh -c true"), "ls"] {
            let refused = run(&oriel, &session, line);
            assert_has(&refused, json!({ "outcome": "finished", "exit_code": 1 }));
            assert!(string(&refused["output"]).contains("non-existent directory"), "{refused}");
        }
        assert_eq!(run(&oriel, &session, "cd /usr")["exit_code"], 0);
        // Its process never gets to a directory that has gone before the prompt.
        run(&oriel, &session, &format!("mkdir {gone}; cd {gone}; rmdir {gone}"));
        let listed = oriel.call("list_sessions", json!({}))["sessions"].take();
        let own = listed.as_array().unwrap().iter().find(|entry| entry["session"] == *session);
        assert_eq!(own.unwrap()["cwd"], *gone);
        run(&oriel, &session, "cd /usr");
        assert_has(&run(&oriel, &session, "pwd"), json!({ "exit_code": 0, "output": "/usr" }));
    }
}
