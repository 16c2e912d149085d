//! The window's logic, without a window or a host. `tests/window` runs the real pair.

mod chrome;
mod images;
mod late_answers;
mod machines;
mod modes;
mod search;
pub mod test_window;

use std::time::Duration;

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Place};
use oriel_protocol::viewer::{Activity, Answer, CallId, Frame, SessionInfo, ToViewer, ViewerCall};
use oriel_protocol::{Status, WaitKind};
use oriel_render::{PixelSize, Point};
use oriel_screen::{Input, KeyAction, KeyEvent, Mods, MouseButton, MouseTracking};

use super::*;
use crate::input::pointer::Notches;
use crate::tree::Role;
use test_window::{TestWindow, info};

fn key(chord: &str) -> Input {
    Input::Key(chord.parse().unwrap())
}

#[test]
fn keys_typed_after_a_new_tab_reach_the_new_tab() {
    let mut window = TestWindow::new();
    window.keys(&format!("a {} b {} c", window.chord(Action::NewTab), window.chord(Action::Tab1)));
    assert_eq!(window.inputs(), [(1, key("a")), (2, key("b")), (1, key("c"))]);
}

#[test]
fn enter_does_not_overtake_a_paste() {
    let mut window = TestWindow::new();
    window.keys(&format!("{} enter", window.chord(Action::Paste)));
    assert_eq!(window.inputs(), []);
    window.ui.pasted(SessionId::local(1), "ls".into());
    window.settle();
    assert_eq!(window.inputs(), [(1, Input::Paste("ls".into())), (1, key("enter"))]);
}

#[test]
fn a_key_with_nothing_to_act_on_reaches_the_program() {
    let mut window = TestWindow::new();
    window.show(1, |screen| screen.modes.alternate_screen = true);
    let chords =
        [Action::Tab2, Action::FocusLeft, Action::ScrollPageUp].map(|action| window.chord(action));
    window.keys(&chords.join(" "));
    assert_eq!(window.inputs(), chords.map(|chord| (1, key(&chord))));
}

#[test]
fn a_release_follows_its_press_or_goes_nowhere() {
    let mut window = TestWindow::new();
    window.show(1, |screen| screen.modes.kitty_keyboard = 3);
    let release = |chord: &str| KeyEvent { action: KeyAction::Release, ..chord.parse().unwrap() };
    let split = window.chord(Action::SplitRight);
    window.keys(&format!("a {split}"));
    for event in [release(&split), release("a")] {
        window.ui.typed(Typed::Key(event));
    }
    window.settle();
    assert_eq!(window.inputs(), [(1, key("a")), (1, Input::Key(release("a")))]);
}

#[test]
fn only_an_unbracketed_paste_of_lines_asks_first() {
    for (bracketed, answer, sent) in
        [(true, "", true), (false, "", false), (false, "escape", false), (false, "enter", true)]
    {
        let mut window = TestWindow::new();
        window.show(1, |screen| screen.modes.bracketed_paste = bracketed);
        window.ui.pasted(SessionId::local(1), "a\nb".into());
        window.keys(answer);
        assert_eq!(window.inputs(), Vec::from_iter(sent.then(|| (1, Input::Paste("a\nb".into())))));
    }
}

#[test]
fn shift_takes_the_mouse_back_from_the_program() {
    let mut window = TestWindow::new();
    window.show(1, |screen| screen.modes.mouse = MouseTracking::Click);
    window.click(1, 2);
    assert!(
        matches!(window.inputs()[..], [(1, Input::Mouse(down)), (1, Input::Mouse(_))] if (down.row, down.col) == (1, 2))
    );
    window.ui.set_mods(Mods::SHIFT);
    window.click(0, 1);
    window.click(0, 1);
    assert!(
        matches!(window.effects[..], [Effect::Send(ToHost::Text { .. })]),
        "{:?}",
        window.effects
    );
}

#[test]
fn a_program_is_told_the_logical_cell_of_right_to_left_text() {
    let mut window = TestWindow::new();
    for (explicit_bidi, col) in [(false, 2), (true, 0)] {
        window.show(1, |screen| {
            screen.rows[1] = crate::text::screen(40, &["\u{5d0}\u{5d1}\u{5d2}"]).rows.remove(0);
            screen.modes.mouse = MouseTracking::Click;
            screen.modes.explicit_bidi = explicit_bidi;
        });
        window.click(1, 0);
        let Some((_, Input::Mouse(event))) = window.inputs().pop() else { panic!("no report") };
        let x = u32::from(col) * window.ui.view.measures.cell.width + 1;
        assert_eq!((event.col, event.pixel.unwrap().0), (col, x));
    }
}

#[test]
fn motion_is_reported_once_for_each_cell() {
    let mut window = TestWindow::new();
    window.show(1, |screen| screen.modes.mouse = MouseTracking::Motion);
    let cell = window.ui.view.geometry.panes[0].cell(1, 1);
    for x in cell.x..=cell.right() {
        window.ui.pointer_moved(Some(Point::new(x, cell.y)));
    }
    window.settle();
    assert_eq!(window.inputs().len(), 2);
}

#[test]
fn an_agents_input_reaches_no_binding_and_no_dialog() {
    let mut window = TestWindow::new();
    window.ui.pasted(SessionId::local(1), "secret\nlines".into());
    for (chord, passes) in [(window.chord(Action::Paste), false), ("enter".into(), true)] {
        window.ui.receive(ToViewer::Call {
            id: CallId(7),
            call: ViewerCall::GenerateInput { session: SessionId::local(1), input: key(&chord) },
        });
        window.settle();
        let effects = std::mem::take(&mut window.effects);
        let [Effect::Send(ToHost::Answer { id: CallId(7), answer: Ok(Answer::Inputs(inputs)) })] =
            &effects[..]
        else {
            panic!("{effects:?}")
        };
        assert_eq!(*inputs, Vec::from_iter(passes.then(|| key(&chord))));
    }
    assert!(matches!(window.ui.overlay, Some(Overlay::Confirm(_))));
}

#[test]
fn the_palette_lists_every_action_and_session() {
    let mut window = TestWindow::new();
    window.ui.receive(ToViewer::Session(SessionInfo {
        in_window: false,
        name: Some("nightly".into()),
        ..info(9)
    }));
    window.action(Action::Palette);
    assert!(
        matches!(&window.ui.overlay, Some(Overlay::Menu(_, menu)) if menu.len() == Action::ALL.len() + 2)
    );
    window.keys("n i g h t l y enter");
    assert_eq!(window.ui.focus(), Some(SessionId::local(9)));
}

#[test]
fn a_blocked_agent_comes_before_an_editor_that_waits() {
    let mut window = TestWindow::new();
    let waiting =
        |id| SessionInfo { status: Status::AwaitingInput, kind: Some(WaitKind::Input), ..info(id) };
    window.ui.receive(ToViewer::Session(waiting(2)));
    window.ui.receive(ToViewer::Session(SessionInfo {
        reported: true,
        in_window: false,
        ..waiting(3)
    }));
    window.action(Action::NextWaiting);
    assert_eq!(window.ui.focus(), Some(SessionId::local(3)));
}

#[test]
fn a_spinner_in_a_title_costs_no_frame() {
    let mut window = TestWindow::new();
    let redraws = ["⠋ fix", "⠙ fix", "◐ fix", "[ ! ] fix", "✳ done"].map(|title| {
        window.ui.dirty = false;
        window.ui.receive(ToViewer::Session(SessionInfo { title: title.into(), ..info(1) }));
        window.ui.dirty
    });
    assert_eq!(redraws, [true, false, false, false, true]);
}

#[test]
fn a_hidden_tabs_titles_wait_for_a_frame_but_its_status_does_not() {
    let mut window = TestWindow::new();
    window.action(Action::NewTab);
    window.show(2, |_| {});
    window.ui.dirty = false;
    window.ui.receive(ToViewer::Session(SessionInfo { title: "step 1".into(), ..info(1) }));
    assert!(!window.ui.dirty && window.ui.schedule().is_some());
    window.ui.receive(ToViewer::Session(SessionInfo { status: Status::Running, ..info(1) }));
    assert!(window.ui.dirty);
}

#[test]
fn the_status_that_a_key_changes_is_drawn_just_after_its_echo() {
    let mut window = TestWindow::new();
    window.show(1, |_| {});
    window.keys("a");
    let ui = &mut window.ui;
    ui.dirty = false;
    ui.receive(ToViewer::Session(SessionInfo { status: Status::Running, ..info(1) }));
    assert!(!ui.dirty);
    let due = ui.schedule().unwrap();
    assert!((due - ui.now).as_millis() <= 10);
    ui.advance(due);
    assert!(std::mem::take(&mut ui.dirty));
    ui.receive(ToViewer::Session(info(1)));
    assert!(ui.dirty);
}

#[test]
fn timers_run_out() {
    let mut window = TestWindow::new();
    window.show(1, |screen| (screen.cursor.visible, screen.cursor.blink) = (true, Some(true)));
    window
        .ui
        .receive(ToViewer::Activity { session: SessionId::local(1), activity: Activity::Read });
    window.ui.show_toast("hello");
    let ticks = std::iter::from_fn(|| window.ui.schedule().map(|due| window.ui.advance(due)));
    assert!((30..40).contains(&ticks.take(100).count()));
    assert!(
        window.ui.messages.toast.is_none()
            && window.ui.sessions[&SessionId::local(1)].activity.is_none()
    );
}

#[test]
fn a_failure_waits_for_a_person_who_is_away() {
    let mut window = TestWindow::new();
    let run_timers = |ui: &mut Ui| {
        while let Some(due) = ui.schedule() {
            ui.advance(due);
        }
    };
    window.ui.advance(window.ui.now + Duration::from_secs(60));
    window.ui.receive(ToViewer::InputLost);
    run_timers(&mut window.ui);
    assert_eq!(window.ui.messages.failures.len(), 1);
    window.keys("a");
    run_timers(&mut window.ui);
    assert!(window.ui.messages.failures.is_empty());
}

#[test]
fn a_click_hits_a_control_that_no_frame_has_shown() {
    let mut window = TestWindow::new();
    window.ui.dirty = false;
    window.spawn(Place::Tab);
    window.spawn(Place::Tab);
    let tree = crate::chrome::tree(&window.ui, None);
    let bar = tree.find(&|node| node.role == Role::TabBar).unwrap();
    let tabs: Vec<_> = bar.children().filter(|node| node.role == Role::Tab).collect();
    assert_eq!(Vec::from_iter(tabs.iter().map(|tab| tab.selected)), [false, false, true]);
    window.ui.pointer_moved(Some(tabs[1].place.origin()));
    window.ui.pointed(Pointed::Pressed(MouseButton::Left));
    window.settle();
    assert_eq!(window.ui.focus(), Some(SessionId::local(2)));
}

#[test]
fn no_input_at_any_size_panics() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut window = TestWindow::new();
    window.spawn(Place::Split { beside: SessionId::local(1), axis: Axis::Horizontal });
    let buttons = [MouseButton::Left, MouseButton::Left, MouseButton::Right, MouseButton::Middle];
    for _ in 0..4000 {
        let PixelSize { width, height } = window.ui.view.size;
        match random.u8(..12) {
            0 => window.ui.resize(
                PixelSize::new(
                    random.u32(1..900) >> random.u8(..5),
                    random.u32(1..600) >> random.u8(..5),
                ),
                window.ui.view.measures,
            ),
            1 | 2 => match random.choice(Action::ALL).unwrap() {
                Action::CloseWindow | Action::HidePane | Action::OpenSettings => {}
                &action => window.action(action),
            },
            3 | 4 => window.ui.pointer_moved(Some(Point::new(
                random.i32(-9..width as i32 + 9),
                random.i32(-9..height as i32 + 9),
            ))),
            5 => window.ui.pointed(Pointed::Pressed(random.choice(buttons).unwrap())),
            6 => window.ui.pointed(Pointed::Released(random.choice(buttons).unwrap())),
            7 => window.ui.wheel(Notches { left: 0.0, up: random.f32() * 6.0 - 3.0 }),
            8 => window.ui.set_mods(Mods::from_bits_truncate(random.u8(..8))),
            9 => window.show(window.ui.focus().unwrap().number, |_| {}),
            10 => window.ui.pasted(SessionId::local(1), "日本\nx".into()),
            _ => window.keys(
                random
                    .choice(["a", "e", "(", "up", "escape", "backspace", "ctrl+r", "pagedown"])
                    .unwrap(),
            ),
        }
        window.settle();
        window.effects.clear();
    }
}

#[test]
fn a_remote_pane_uploads_a_dropped_file_and_opens_no_local_one() {
    let mut window = TestWindow::new();
    let remote: SessionId = "box:s1".parse().unwrap();
    let local = SessionId::local(1);
    window.ui.receive(ToViewer::Session(SessionInfo { id: remote, in_window: false, ..info(1) }));
    let file = std::env::current_exe().unwrap();
    for (session, is_local) in [(local, true), (remote, false)] {
        window.ui.run(Command::GoTo(session));
        window.settle();
        assert_eq!(window.ui.focus(), Some(session));
        let screen = crate::text::screen(400, &[&file.to_string_lossy()]);
        let screen = oriel_protocol::ScreenUpdate::between(None, &screen);
        let frame = Frame { session, screen, history: 0..0, scrolled: false, copy: None };
        window.ui.receive(ToViewer::Frames(vec![frame]));
        window.action(Action::OpenHint);
        assert_eq!(window.ui.overlay.take().is_some(), is_local);
        window.effects.clear();
        window.ui.dropped(&file, None);
        window.settle();
        let uploads = |effect: &Effect| matches!(effect, Effect::Send(ToHost::Upload { .. }));
        assert_eq!(window.effects.iter().any(uploads), !is_local);
    }
}

#[test]
fn a_file_goes_to_the_pane_that_it_is_dropped_on() {
    let mut window = TestWindow::new();
    window.action(Action::SplitRight);
    let first = window.ui.view.geometry.panes[0];
    assert_ne!(window.ui.focus(), Some(first.session));
    window.inputs();
    window.ui.dropped("report".as_ref(), Some(first.body.origin()));
    window.settle();
    assert!(window.inputs().contains(&(first.session.number, Input::Paste("report ".into()))));
    assert_eq!(window.ui.focus(), Some(first.session));
}

#[test]
fn a_file_is_not_uploaded_unless_it_is_known_to_be_dropped_on_the_remote_pane() {
    let mut window = TestWindow::new();
    let remote: SessionId = "box:s1".parse().unwrap();
    window.ui.receive(ToViewer::Session(SessionInfo { id: remote, ..info(1) }));
    let place = Place::Split { beside: SessionId::local(1), axis: Axis::Horizontal };
    window.ui.edit_layout(oriel_protocol::layout::Edit::Show { session: remote, place });
    window.settle();
    assert_eq!(window.ui.focus(), Some(remote));
    let on_pane = window.ui.view.geometry.pane(remote).unwrap().body.origin();
    let on_bar = oriel_render::Point::new(on_pane.x, 1);
    for (at, is_uploaded) in [(None, false), (Some(on_bar), false), (Some(on_pane), true)] {
        window.effects.clear();
        window.ui.dropped("report".as_ref(), at);
        window.settle();
        let uploads = |effect: &Effect| matches!(effect, Effect::Send(ToHost::Upload { .. }));
        assert_eq!(window.effects.iter().any(uploads), is_uploaded);
        assert_eq!(window.ui.messages.toast.take().is_none(), is_uploaded);
    }
}
