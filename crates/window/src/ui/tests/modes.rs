//! Copy mode and key sequences, while the keyboard moves around.

use oriel_screen::copy::CopyCommand;

use super::*;

fn copy_commands(window: &TestWindow) -> Vec<CopyCommand> {
    let command = |effect: &Effect| match effect {
        Effect::Send(ToHost::Copy { command, .. }) => Some(command.clone()),
        _ => None,
    };
    window.effects.iter().filter_map(command).collect()
}

#[test]
fn copy_mode_lasts_while_the_keyboard_is_elsewhere() {
    use Action::*;
    for (away, typed, back) in [
        (NewTab, "a", Some(Tab1)),
        (SplitRight, "a", Some(FocusLeft)),
        (Sidebar, "escape", None),
        (Palette, "escape", None),
    ] {
        let mut window = TestWindow::new();
        window.action(CopyMode);
        window.keys("v");
        window.action(away);
        window.keys(typed);
        if let Some(back) = back {
            window.action(back);
        }
        assert!(window.ui.copy_mode_label().unwrap().starts_with("Selecting"), "{away:?}");
        window.keys("y b");
        let commands = copy_commands(&window);
        assert!(!commands.contains(&CopyCommand::Leave), "{away:?}");
        assert_eq!(commands.last(), Some(&CopyCommand::Copy), "{away:?}");
        let elsewhere = back.map(|_| (2, key("a")));
        assert_eq!(window.inputs(), Vec::from_iter(elsewhere.into_iter().chain([(1, key("b"))])));
    }
}

#[test]
fn copy_mode_ends_when_its_pane_leaves_the_window() {
    let mut window = TestWindow::new();
    window.action(Action::NewTab);
    window.action(Action::CopyMode);
    window.action(Action::HidePane);
    assert_eq!(copy_commands(&window), [CopyCommand::Enter, CopyCommand::Leave]);
}

#[test]
fn a_sequence_works_in_the_sidebar() {
    let mut window = TestWindow::new();
    let text = "[keys]\n'ctrl+a>b' = 'sidebar'";
    window.ui.settings = Settings::parse(std::path::Path::new("config.toml"), text).unwrap();
    window.keys("ctrl+a b");
    assert!(window.ui.sidebar_input().is_some());
    window.keys("ctrl+a b");
    assert!(!window.ui.has_sidebar());
}

#[test]
fn a_question_does_not_stay_over_the_session_that_the_person_is_taken_to() {
    let mut window = TestWindow::new();
    window.action(Action::ClearHistory);
    assert!(window.ui.overlay.is_some());
    window.ui.receive(ToViewer::Raise { activation: None });
    window.keys("enter");
    assert_eq!(window.inputs(), [(1, key("enter"))]);
}
