//! After a reboot, each pane offers to resume what it held, and can have its text back.

use std::fs;
use std::os::unix::fs::MetadataExt;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{Launch, ToHost};
use oriel_test_support::{
    ALL_ACCESS, Instance, Viewer, binary, is_alive, json, require, signal, wait_for, wait_until,
};

use crate::shutdown::{open_window, reboot, stored_layout};

/// Defines `report FIELDS [TOKEN] [TIME] [PID]`, which prints a signed report, and `encode WORD…`.
const REPORTING: &str = r#"
encode() { for word; do printf %s "$word" | base64 -w0; echo; done | paste -sd,; }
report() {
    body="pid=${4:-$$}:time=${3:-$(date +%s)}:$1"
    mac=$(printf %s "$body:${2:-$OSC7577_TOKEN}" | sha256sum | cut -c1-64)
    printf '\033]7577;%s:mac=%s\033\\' "$body" "$mac"
}
"#;

/// Logs its directory and arguments. Then it runs each line that it is given.
const OBEY: &str = r#"
{ printf %s "$PWD"; printf '[%s]' "$@"; echo; } >>"$HOME/runs"
echo $$ >"$HOME/pid"
echo started
while read -r line; do eval "$line"; done
"#;

/// An instance with stand-ins for an editor that reports, and for agents that run hooks.
pub fn instance(settings: &str) -> Instance {
    let oriel = Instance::open_with(settings);
    oriel.write_script("bin/editor", &format!("{REPORTING}{OBEY}"));
    for client in ["claude", "codex"] {
        let hook = format!(
            r#"hook() {{ printf '{{"session_id":"%s","cwd":"%s","prompt":"%s"}}' "$1" "$PWD" "$2" | '{}' hook {client}; }}
            state() {{ printf '\033]7501;state=%s\033\\' "$1"; }}"#,
            binary().display()
        );
        oriel.write_script(&format!("bin/{client}"), &format!("{hook}{OBEY}"));
    }
    oriel
}

pub fn program(oriel: &Instance, name: &str) -> String {
    oriel.home().join("bin").join(name).display().to_string()
}

fn runs(oriel: &Instance) -> Vec<String> {
    let text = fs::read_to_string(oriel.home().join("runs")).unwrap_or_default();
    text.lines().map(String::from).collect()
}

/// Starts one of the stand-ins at a pane's prompt.
pub fn start(oriel: &Instance, window: &mut Viewer, pane: SessionId, line: &str) {
    oriel.wait_for_status(&pane.to_string(), "idle");
    window.type_text(pane, &format!("{line}\r"));
    oriel.wait_for_text(&pane.to_string(), "started");
}

/// Has a stand-in run `line`, and waits until the host has read all that it printed.
pub fn tell(oriel: &Instance, window: &mut Viewer, pane: SessionId, line: &str) {
    let number = fastrand::u32(..);
    window.type_text(pane, &format!("{line}; echo done-$(({number}))\r"));
    oriel.wait_for_text(&pane.to_string(), &format!("done-{number}"));
}

/// Waits for `text`, blanks aside, since a row may end anywhere in it.
pub fn wait_for_offer(oriel: &Instance, pane: SessionId, text: &str) {
    let unspaced = |text: &str| text.replace(['\n', ' '], "");
    wait_until(text, || unspaced(&oriel.screen(&pane.to_string())).contains(&unspaced(text)));
}

#[test]
fn enter_resumes_a_reported_command_word_for_word_in_every_shell() {
    for shell in ["bash", "zsh", "fish", "dash"].into_iter().filter(|shell| require(shell)) {
        let oriel = instance(&format!("shell = '{shell}'"));
        oriel.write(".zshrc", "");
        let mut window = open_window(&oriel);
        let pane = window.layout.sessions()[0];
        start(&oriel, &mut window, pane, "bin/editor");
        let words = r#"'a b' "it's" '$(touch planted);!!\' '' '~' '*' =last"#;
        let report = format!(r#"report "argv=$(encode ~/bin/editor {words}):cwd=$(encode /usr)""#);
        tell(&oriel, &mut window, pane, &report);

        // An offer that is not taken outlasts the next reboot too.
        for _ in 0..2 {
            window = reboot(&oriel, window);
            wait_for_offer(&oriel, window.layout.sessions()[0], "=last");
        }
        assert_eq!(runs(&oriel).len(), 1, "{shell} ran it unasked");
        window.type_text(window.layout.sessions()[0], "\r");
        wait_until("it to run", || runs(&oriel).len() == 2);
        assert_eq!(runs(&oriel)[1], r"/usr[a b][it's][$(touch planted);!!\][][~][*][=last]");

        // So does one that has been taken, though the program has not reported again.
        window = reboot(&oriel, window);
        wait_for_offer(&oriel, window.layout.sessions()[0], "=last");
        window.type_text(window.layout.sessions()[0], "\x03");
        wait_until("the offer to be dropped", || !stored_layout(&oriel).contains("=last"));
    }
}

#[test]
fn printed_text_plants_no_command_and_withdraws_none() {
    let oriel = instance("");
    let mut window = open_window(&oriel);
    let pane = window.layout.sessions()[0];
    let other = window.spawn(Viewer::launch(&[]), Some(Place::Tab));
    for pane in [pane, other] {
        start(&oriel, &mut window, pane, "bin/editor");
    }
    let planted = r#""argv=$(encode planted)""#;
    tell(&oriel, &mut window, pane, r#"report "argv=$(encode genuine)"; echo $$ >owner"#);
    tell(&oriel, &mut window, other, &format!("report {planted} '' '' $(cat owner) >foreign"));
    for forgery in [
        format!("report {planted} guess"),
        "report clear=1 guess".into(),
        "cat foreign".into(),
        format!("report {planted} '' $(($(date +%s) - 3600))"),
        format!("report {planted} '' $(($(date +%s) + 3600))"),
        format!("report {planted} '' $(($(date +%s) - 30))"),
        format!("report {planted} '' '' {}", std::process::id()),
    ] {
        tell(&oriel, &mut window, pane, &forgery);
    }
    let window = reboot(&oriel, window);
    wait_for_offer(&oriel, window.layout.sessions()[0], "genuine");
    assert!(!stored_layout(&oriel).contains("planted"));
}

#[test]
fn a_command_goes_when_its_program_is_quit_and_stays_when_that_is_killed() {
    for (ending, stays) in [("exit", false), ("report clear=1", false), ("TERM", true)] {
        let oriel = instance("");
        let mut window = open_window(&oriel);
        let pane = window.layout.sessions()[0];
        start(&oriel, &mut window, pane, "bin/editor");
        tell(&oriel, &mut window, pane, r#"report "argv=$(encode genuine)""#);
        wait_until("it to be stored", || stored_layout(&oriel).contains("genuine"));
        if !stays {
            window.type_text(pane, &format!("{ending}\r"));
            wait_until("it to go", || !stored_layout(&oriel).contains("genuine"));
            continue;
        }
        let pid = fs::read_to_string(oriel.home().join("pid")).unwrap().trim().parse().unwrap();
        signal(pid, ending);
        wait_until("the program to end", || !is_alive(pid));
        oriel.wait_for_status(&pane.to_string(), "idle");
        let window = reboot(&oriel, window);
        wait_for_offer(&oriel, window.layout.sessions()[0], "genuine");
    }
}

#[test]
fn each_pane_gets_its_own_latest_conversation_with_its_flags_and_none_comes_twice() {
    let oriel = instance("");
    let claude = program(&oriel, "claude");
    oriel.write_settings(&format!(
        "[restore]\nagents = 'auto'\n[profiles.agent]\ncommand = ['sh', '-c', '{claude} --verbose']\n{ALL_ACCESS}"
    ));
    let mut window = open_window(&oriel);
    let first = window.layout.sessions()[0];
    let launch = Launch { profile: Some("agent".into()), ..Viewer::launch(&[]) };
    let second = window.spawn(launch, Some(Place::Tab));
    let third = window.spawn(Viewer::launch(&[]), Some(Place::Tab));
    start(&oriel, &mut window, first, "bin/claude --model opus -c 'fix it'");
    start(&oriel, &mut window, third, "bin/claude");
    tell(&oriel, &mut window, first, "hook cleared; hook one");
    tell(&oriel, &mut window, first, "echo hook nested | ~/bin/claude -p");
    tell(&oriel, &mut window, first, "echo hook nested | ~/bin/claude --model haiku");
    tell(&oriel, &mut window, second, "hook two");
    tell(&oriel, &mut window, third, "hook one");
    fs::remove_file(oriel.home().join("runs")).unwrap();

    let mut window = reboot(&oriel, window);
    let third = window.layout.sessions()[2];
    oriel.wait_for_status(&third.to_string(), "idle");
    window.type_text(third, "echo $((6 * 7))\r");
    oriel.wait_for_text(&third.to_string(), "42");
    wait_until("both to be resumed", || runs(&oriel).len() >= 2);
    let mut resumed = runs(&oriel);
    resumed.sort();
    let home = oriel.home().display();
    let expected = ["[--resume][one][--model][opus]", "[--resume][two][--verbose]"];
    assert_eq!(resumed, expected.map(|arguments| format!("{home}{arguments}")));
}

#[test]
fn a_shared_daemons_hook_goes_to_the_pane_that_took_the_prompt_or_to_none() {
    let oriel = instance("");
    let mut window = open_window(&oriel);
    let first = window.layout.sessions()[0];
    let second = window.spawn(Viewer::launch(&[]), Some(Place::Tab));
    start(&oriel, &mut window, first, "bin/codex");
    start(&oriel, &mut window, second, "bin/codex -s read-only");
    // As with the real one, the daemon descends from the first pane.
    let run_hook = |window: &mut Viewer, id: &str, prompt_file: &str| {
        let line = format!("echo hook {id} $(cat {prompt_file}) | ~/bin/codex app-server");
        tell(&oriel, window, first, &line);
    };
    oriel.write("unique", "paint");
    oriel.write("common", "continue");
    tell(&oriel, &mut window, first, "state working; echo build");
    tell(&oriel, &mut window, second, "state working; echo paint");
    run_hook(&mut window, "thread-2", "unique");
    let stored = wait_for("it to be stored", || {
        Some(stored_layout(&oriel)).filter(|stored| stored.contains("thread-2"))
    });
    assert!(stored.contains(r#""resume","thread-2","-s","read-only"]"#), "{stored}");

    for pane in [first, second] {
        tell(&oriel, &mut window, pane, "state done");
        tell(&oriel, &mut window, pane, "state working; echo continue");
    }
    run_hook(&mut window, "doubtful", "common");
    wait_until("neither to have one", || !stored_layout(&oriel).contains("argv"));
}

#[test]
fn an_agents_tab_is_only_offered_and_with_off_nothing_is_stored() {
    let oriel = instance("[restore]\nagents = 'auto'");
    let mut window = open_window(&oriel);
    let spawn = json!({ "command": [program(&oriel, "claude")], "name": "helper" });
    oriel.call("spawn_session", spawn);
    let input = json!({ "session": "helper", "text": "hook one; echo $((6 * 7))", "submit": true, "until": "42" });
    oriel.call("send_input", input);

    for _ in 0..2 {
        window = reboot(&oriel, window);
        wait_for_offer(&oriel, window.layout.sessions()[1], "--resume one");
        assert!(oriel.screen("helper").contains("Press Enter"));
    }
    assert_eq!(runs(&oriel).len(), 1);
    oriel.write_settings(&format!("[restore]\nagents = 'off'\n{ALL_ACCESS}"));
    wait_until("it to be forgotten", || !stored_layout(&oriel).contains("argv"));
}

#[test]
fn text_comes_back_from_private_bounded_files_that_go_with_the_history() {
    let oriel = instance("[restore]\ntext = true");
    let files = || {
        let entries = fs::read_dir(oriel.state().join("text")).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let holds = |text: &str| {
        files().iter().any(|file| fs::read_to_string(file).is_ok_and(|all| all.contains(text)))
    };
    let mut window = open_window(&oriel);
    let pane = window.layout.sessions()[0];
    let print = r"seq -f %060g 20000; printf '\033[31mred\033[m\n'; seq 50; echo started";
    start(&oriel, &mut window, pane, &print.replace("started", "start''ed"));
    wait_until("the text to be stored", || holds("started"));
    let file = files()[0].metadata().unwrap();
    assert!((1_000_000..=1 << 20).contains(&file.len()) && file.mode() & 0o077 == 0, "{file:?}");

    let mut window = reboot(&oriel, window);
    let pane = window.layout.sessions()[0];
    oriel.wait_for_text(&pane.to_string(), "from before this shell");
    let lines = crate::probe::all_lines(&oriel, &pane.to_string());
    assert!(lines.contains(&format!("{:060}", 19_999)) && lines.contains(&"red".into()));
    let own_file = oriel.state().join("text").join(pane.to_string());
    wait_until("the old file to give way", || files() == [own_file.clone()]);
    assert!(holds("31mred"));

    window.send(&ToHost::ClearHistory(pane));
    wait_until("the history to leave the disk", || !holds("19999"));
    wait_until("the screen to be stored again", || !files().is_empty());
    oriel.write_settings(ALL_ACCESS);
    wait_until("the files to go with the setting", || files().is_empty());
}
