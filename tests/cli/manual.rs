//! The generated manual pages and completions.

use oriel_test_support::Instance;

#[test]
fn every_command_and_tool_has_a_described_page() {
    let oriel = Instance::new();
    oriel.run(&["manual", "man1"]).success();
    let page =
        |name: &str| std::fs::read_to_string(oriel.home().join(format!("man1/{name}.1"))).unwrap();
    for command in [
        "attach", "mcp", "ctl", "access", "setup", "journal", "record", "replay", "acp", "host",
        "doctor",
    ] {
        assert!(
            page(&format!("oriel-{command}")).contains(&format!("oriel\\-{command} \\- ")),
            "{command}"
        );
    }
    assert!(
        page("oriel").contains("ORIEL_HOME")
            && page("oriel-ctl-run-command").contains("timeout\\-ms")
    );
}

#[cfg(unix)]
#[test]
fn completions_offer_the_tools_and_their_flags() {
    use oriel_test_support::{require, run};

    if !require("fish") || !require("zsh") {
        return;
    }
    let oriel = Instance::new();
    let shell = |name: &str, script: &str| {
        oriel.write(name, oriel.run(&["completions", name]).success());
        run(oriel.program(name).args(["-c", script]))
    };
    let bash = "source ./bash; COMP_WORDS=(oriel ctl wait-for --pat); COMP_CWORD=3; _oriel oriel --pat wait-for; echo $COMPREPLY";
    assert_eq!(shell("bash", bash).success(), "--pattern\n");
    let fish = "function oriel; end; source ./fish; complete -C 'oriel ctl read-scre'";
    assert!(shell("fish", fish).success().starts_with("read-screen"));
    shell("zsh", "zsh -n ./zsh").success();
}
