//! What the window offers and says for another machine.

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::{SessionInfo, ToHost, ToViewer};

use super::test_window::{TestWindow, info};
use crate::ui::*;

fn remote_session() -> SessionId {
    "box:s1".parse().unwrap()
}

#[test]
fn asking_the_palette_to_connect_a_linked_machine_does_not_disconnect_it() {
    let mut window = TestWindow::new();
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("config.toml");
    std::fs::write(&file, "[profiles.box]\nssh = 'box'").unwrap();
    window.ui.settings = oriel_config::Settings::load(&file).unwrap();
    window.ui.receive(ToViewer::Session(SessionInfo { id: remote_session(), ..info(1) }));
    window.action(Action::Palette);
    window.keys("c o n n e c t");
    window.ui.typed(Typed::Key("enter".parse().unwrap()));
    let subcommand = window.ui.effects.iter().find_map(|effect| match effect {
        Effect::Send(ToHost::Spawn { launch, .. }) => launch.command.get(1),
        _ => None,
    });
    assert_eq!(subcommand.unwrap(), "connect");
}

#[test]
fn a_remote_history_is_not_said_to_be_cleared_before_it_is() {
    let mut window = TestWindow::new();
    window.ui.run(Command::ClearHistory(remote_session()));
    assert!(window.ui.messages.toast.as_ref().unwrap().text.starts_with("Clearing"));
}
