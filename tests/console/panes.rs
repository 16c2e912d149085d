//! What the host does with a window's panes, seen by a viewer that draws nothing.

use oriel_protocol::SessionId;
use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{Launch, Readable, Reader, Restore, ToHost, ToViewer};
use oriel_screen::Size;
use oriel_screen::copy::CopyCommand;
use oriel_test_support::{Instance, Viewer, json, wait_until};

fn open(oriel: &Instance, launch: Launch) -> Viewer {
    let mut window = Viewer::connect(oriel);
    window.send(&ToHost::Open { launch, restore: Restore::No });
    window.receive(|_, message| matches!(message, ToViewer::Opened { .. }).then_some(()));
    window
}

#[test]
fn a_profiles_pane_that_fails_stays_and_one_that_cannot_start_is_named() {
    let oriel = Instance::open_with(
        r#"[profiles.p]
        cwd = "~/shop"
        panes = [
            { command = ["sh", "-c", "echo at once; exit 1"] },
            { command = ["sh", "-c", "until [ -e go ]; do sleep 0.05; done; echo later; exit 2"] },
            { command = ["sh", "-c", "until [ -e done ]; do sleep 0.05; done"] },
            { command = ["cat"], cwd = "../cart" },
            { command = ["no-such-program"] },
        ]"#,
    );
    oriel.write("shop/file", "");
    oriel.write("cart/file", "");
    let mut window = open(&oriel, Launch { profile: Some("p".into()), ..Viewer::launch(&[]) });
    let failure = window.receive(|_, message| match message {
        ToViewer::Failed(error) => Some(error.message.clone()),
        _ => None,
    });
    assert!(failure.starts_with("Pane p/5: "), "{failure}");
    oriel.write("shop/go", "");
    oriel.wait_for_status("s2", "exited");
    oriel.write("shop/done", "");
    let [first, second, third, fourth] = [1, 2, 3, 4].map(SessionId::local);
    window.receive(|window, _| window.layout.tab_of(third).is_none().then_some(()));
    assert_eq!(window.layout.sessions(), [first, second, fourth]);
    window.view(second);
    window.wait_for_text(second, "later");
    let listed = oriel.call("list_sessions", json!({})).to_string();
    assert!(listed.contains("/cart") && !listed.contains("/../"), "{listed}");
}

#[test]
fn the_host_keeps_copy_mode_for_a_pane_that_is_out_of_view() {
    let oriel = Instance::open();
    let mut window = open(&oriel, Viewer::launch(&["cat"]));
    let session = SessionId::local(1);
    window.view(session);
    window.send(&ToHost::Copy { session, command: CopyCommand::Enter });
    window.sync();
    window.send(&ToHost::View { panes: Vec::new(), cell_pixels: (9, 20) });
    window.sync();
    window.view(session);
    let is_copying = window.receive(|_, message| match message {
        ToViewer::Frames(frames) => frames.last().map(|frame| frame.copy.is_some()),
        _ => None,
    });
    assert!(is_copying);
}

#[test]
fn a_readers_session_is_hidden_from_agents_and_goes_with_its_program() {
    let oriel = Instance::open_with("window.editor = ['sh', '-c', 'cat $0; read line']\n");
    let mut window = open(&oriel, Viewer::launch(&["sh", "-c", "echo secret; cat"]));
    let [session, reader] = [1, 2].map(SessionId::local);
    oriel.wait_for_text("s1", "secret");
    window.send(&ToHost::Read {
        session,
        text: Readable::History,
        reader: Reader::Editor,
        size: Size { cols: 80, rows: 24 },
        place: Some(Place::Tab),
    });
    window.receive(|_, message| matches!(message, ToViewer::Spawned(_)).then_some(()));
    window.view(reader);
    window.wait_for_text(reader, "secret");
    let listed = oriel.call("list_sessions", json!({}));
    assert_eq!(listed["sessions"].as_array().unwrap().len(), 1, "{listed}");
    window.type_text(reader, "\r");
    window
        .receive(|_, message| matches!(message, ToViewer::Gone(id) if *id == reader).then_some(()));
}

#[test]
fn each_new_question_runs_the_hook() {
    let oriel = Instance::open_with("hooks.on_attention = ['sh', '-c', 'cat >> asked']\n");
    let script = r"printf '\033]7501;state=blocked:msg=b25l\a'
        until [ -e go ]; do sleep 0.05; done
        printf '\033]7501;state=blocked:msg=dHdv\a'; cat";
    oriel.spawn(&["sh", "-c", script]);
    for question in ["one", "two"] {
        wait_until(question, || {
            let asked = std::fs::read_to_string(oriel.home().join("asked")).unwrap_or_default();
            asked.contains(&format!(r#""message":"{question}""#))
        });
        oriel.write("go", "");
    }
}
