//! PowerShell and nushell, which are no Bourne shells.

use oriel_test_support::{Instance, Sshd, find_program, json, require};

use crate::{assert_has, run, string, submit, with_shell};

/// A script that starts PowerShell with no word to the network.
pub fn powershell(oriel: &Instance) -> String {
    let program = find_program("pwsh").unwrap();
    let quiet = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off";
    let line = format!("{quiet} exec {} \"$@\"", program.display());
    oriel.write_script("bin/pwsh", &line).display().to_string()
}

#[track_caller]
fn assert_powershell_codes(oriel: &Instance, session: &str) {
    let like_a_venv = "Copy-Item function:prompt function:old; \
        function global:prompt { Write-Host -NoNewline '(venv) '; old }";
    let cases = [
        ("'hello'", 0, Some("hello")),
        ("sh -c 'exit 7'", 7, Some("")),
        ("Get-Item /nowhere", 1, None),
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
    let screen = oriel.screen(session);
    assert!(screen.contains("if ($true) {") && !screen.contains("oriel_"), "{screen}");
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"], "/usr");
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
fn nushell_is_followed_by_its_own_marks() {
    if !require("nu") {
        return;
    }
    let nu = find_program("nu").unwrap().display().to_string();
    let (oriel, nested) = with_shell("bash");
    run(&oriel, &nested, &format!("{nu} --no-config-file"));
    let Some(sshd) = Sshd::start(&oriel) else { return };
    let remote = oriel.spawn(&["bash"]);
    run(&oriel, &remote, &format!("{} -t {nu} --no-config-file", sshd.login));
    for session in [nested, remote, oriel.spawn(&[&nu, "--no-config-file"])] {
        let failed = run(&oriel, &session, "let kept = 5; sh -c 'echo out; exit 7'");
        assert_eq!(failed["exit_code"], 7);
        assert!(string(&failed["output"]).starts_with("out"), "{failed}");
        assert_has(&run(&oriel, &session, "2 + 3"), json!({ "exit_code": 0, "output": "5" }));
        assert!(!oriel.screen(&session).contains("__oriel"));
        run(&oriel, &session, "bash --norc");
        assert_eq!(run(&oriel, &session, "echo $((2 * 3))")["output"], "6");
        assert_eq!(run(&oriel, &session, "exit")["outcome"], "finished");
        assert_eq!(run(&oriel, &session, "$kept")["output"], "5");
    }
}
