//! After a reboot: the sessions that were in no window, and panes whose surroundings have changed.

use std::fs;

use oriel_protocol::layout::{Edit, Place};
use oriel_protocol::viewer::{Launch, ToHost};
use oriel_test_support::{ALL_ACCESS, Instance, Value, Viewer, json, signal, wait_until};

use crate::resume::{instance, program, start, tell, wait_for_offer};
use crate::shutdown::{end_host, open_window, reboot, stored_layout};

fn sessions(oriel: &Instance) -> Vec<Value> {
    oriel.call("list_sessions", json!({}))["sessions"].as_array().unwrap().clone()
}

fn shell_in(directory: &str) -> Launch {
    Launch { cwd: Some(directory.into()), ..Viewer::launch(&[]) }
}

#[test]
fn a_hidden_pane_comes_back_hidden_and_a_conversation_in_one_gets_a_tab() {
    let oriel = instance("");
    let mut window = open_window(&oriel);
    let hidden = window.spawn(shell_in("/usr"), Some(Place::Tab));
    let closed = window.spawn(shell_in("/etc"), None);
    let agent = window.spawn(Viewer::launch(&[]), None);
    start(&oriel, &mut window, agent, "bin/claude --model opus");
    tell(&oriel, &mut window, agent, "hook one");
    window.send(&ToHost::Edit(Edit::Hide(hidden)));
    wait_until("it to be stored", || stored_layout(&oriel).contains("/etc"));
    window.send(&ToHost::Close { session: closed, force: true });
    wait_until("it to be forgotten", || !stored_layout(&oriel).contains("/etc"));

    for _ in 0..2 {
        window = reboot(&oriel, window);
        window.sync();
        let [_, offering] = window.layout.sessions()[..] else { panic!("{:?}", window.layout) };
        wait_for_offer(&oriel, offering, "--resume one --model opus");
        let all = sessions(&oriel);
        assert_eq!(all.len(), 3);
        assert_eq!(all.iter().filter(|entry| entry["cwd"] == "/usr").count(), 1);
    }
}

#[test]
fn with_no_window_at_all_attach_finds_an_agents_conversation_whichever_ended_first() {
    for is_agent_first in [false, true] {
        let oriel = instance("[restore]\nagents = 'auto'");
        oriel.spawn(&["cat"]);
        let spawn = json!({ "command": [program(&oriel, "claude")], "name": "helper" });
        oriel.call("spawn_session", spawn);
        let text = "hook one; echo $((6 * 7))";
        let input = json!({ "session": "helper", "text": text, "submit": true, "until": "^42" });
        oriel.call("send_input", input);
        if is_agent_first {
            let pid = fs::read_to_string(oriel.home().join("pid")).unwrap();
            signal(pid.trim().parse().unwrap(), "TERM");
            oriel.wait_for_status("helper", "exited");
        }
        end_host(&oriel, "TERM");

        // A host that no person has come to starts nothing, and forgets nothing.
        assert_eq!(sessions(&oriel).len(), 0);
        end_host(&oriel, "TERM");
        for _ in 0..2 {
            assert!(oriel.run(&["attach", "--list"]).success().contains("helper"));
        }
        let [helper] = &sessions(&oriel)[..] else { panic!("{:?}", sessions(&oriel)) };
        wait_for_offer(
            &oriel,
            helper["session"].as_str().unwrap().parse().unwrap(),
            "--resume one",
        );
        assert!(oriel.screen("helper").contains("Press Enter"));
    }
}

#[test]
fn a_restart_starts_no_second_session_for_one_in_no_window() {
    let oriel = Instance::open();
    let session = Viewer::connect(&oriel).spawn(shell_in("/usr"), None);
    wait_until("it to be stored", || stored_layout(&oriel).contains("/usr"));
    for change in crate::restarts::CHANGES {
        change(&oriel);
        oriel.run(&["attach", "--list"]).success();
        assert_eq!(sessions(&oriel).len(), 1);
    }
    oriel.wait_for_status(&session.to_string(), "idle");
    Viewer::connect(&oriel).type_text(session, "exit\r");
    wait_until("it to be forgotten", || stored_layout(&oriel).is_empty());
}

#[test]
fn a_pane_says_that_its_directory_or_profile_has_gone_and_resumes_nothing_elsewhere() {
    let oriel = instance("profiles.old.command = ['bash']");
    let work = oriel.write("work\x1b[2J/file", "").parent().unwrap().to_owned();
    let mut window = open_window(&oriel);
    let launch = Launch { profile: Some("old".into()), ..shell_in(work.to_str().unwrap()) };
    let pane = window.spawn(launch, Some(Place::Tab));
    start(&oriel, &mut window, pane, "~/bin/claude");
    // The stand-in's hook would not escape that name.
    tell(&oriel, &mut window, pane, "PWD=/; hook one");
    fs::remove_dir_all(&work).unwrap();
    oriel.write_settings(ALL_ACCESS);

    let pane = reboot(&oriel, window).layout.sessions()[1];
    for said in ["/work", "[2J is gone", "--resume one, which is not resumed", "old is gone"] {
        wait_for_offer(&oriel, pane, said);
    }
    assert!(!oriel.screen(&pane.to_string()).contains("Press Enter"));
}

#[test]
fn restored_text_ends_with_its_last_line_and_any_directory_comes_back() {
    let oriel = Instance::open_with("restore.text = true");
    let mut window = open_window(&oriel);
    let pane = window.layout.sessions()[0];
    start(&oriel, &mut window, pane, r"mkdir $'a\xff'; cd a*; PS1=last; clear; echo start''ed");
    oriel.wait_for_text(&pane.to_string(), "started\nlast");

    let mut window = reboot(&oriel, window);
    let pane = window.layout.sessions()[0];
    oriel.wait_for_text(&pane.to_string(), "started\nlast\n[Oriel: The text above");
    window.type_text(pane, "test $PWD = ~/$'a\\xff' && echo the-sa''me\r");
    oriel.wait_for_text(&pane.to_string(), "the-same");
}
