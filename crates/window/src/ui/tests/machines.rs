//! What the window offers and says for another machine.

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::{CopyPurpose, SessionInfo, ToHost, ToViewer};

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

#[test]
fn a_late_output_holds_no_key_and_is_neither_pasted_early_nor_put_over_a_newer_copy() {
    for (newer_copy, expected) in [(None, "output"), (Some("newer"), "newer")] {
        let mut window = TestWindow::new();
        window.action(Action::CopyLastOutput);
        window.keys("a");
        assert_eq!(window.inputs().len(), 1);
        window.action(Action::Paste);
        assert!(window.effects.is_empty(), "{:?}", window.effects);

        if let Some(text) = newer_copy {
            window.ui.run(Command::Copy(text.into()));
        }
        window
            .ui
            .receive(ToViewer::Text { token: CopyPurpose::LastOutput(1), text: "output".into() });
        window.action(Action::Paste);
        let is_as_expected = matches!(
            &window.effects[..],
            [Effect::Copy(_, text) | Effect::CopyOutput(text), Effect::Paste(..)] if text == expected
        );
        assert!(is_as_expected, "{:?}", window.effects);
    }
}

#[test]
fn a_late_output_is_dropped_once_anything_else_can_have_been_copied() {
    let by_program = |window: &mut TestWindow| {
        let clipboard = oriel_screen::ClipboardKind::Clipboard;
        window.ui.receive(ToViewer::SetClipboard { clipboard, text: "newer".into() });
    };
    let meanwhile: [fn(&mut TestWindow); 3] = [
        by_program,
        |window| window.action(Action::CopyLastOutput),
        |window| window.ui.set_focused(false),
    ];
    for happens in meanwhile {
        let mut window = TestWindow::new();
        window.action(Action::CopyLastOutput);
        happens(&mut window);
        window
            .ui
            .receive(ToViewer::Text { token: CopyPurpose::LastOutput(1), text: "late".into() });
        window.settle();
        let is_late = |effect: &Effect| matches!(effect, Effect::CopyOutput(_));
        assert!(!window.effects.iter().any(is_late));
    }
}
