//! What the person does has the same result however late the host answers.

use std::time::Duration;

use oriel_config::appearance::Action;
use oriel_protocol::ErrorCode;
use oriel_protocol::layout::{Axis, Layout, Place};
use oriel_protocol::viewer::ToViewer;
use oriel_render::Point;
use oriel_screen::MouseButton;

use super::test_window::TestWindow;
use crate::ui::*;

/// Places in a window of 900 by 600: tabs, the empty bar, headers, and panes' middles and edges.
const PLACES: [(i32, i32); 9] = [
    (100, 18),
    (330, 18),
    (600, 18),
    (200, 48),
    (700, 48),
    (20, 350),
    (230, 300),
    (690, 300),
    (450, 590),
];

/// The layout after some random drags. Between events, the host takes `steps()` steps.
fn layout_after_drags(seed: u64, mut steps: impl FnMut() -> usize) -> Layout {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut window = TestWindow::new();
    window.spawn(Place::Split { beside: SessionId::local(1), axis: Axis::Horizontal });
    window.spawn(Place::Tab);
    window.settle();
    for _ in 0..3 {
        let [from, to] = [(); 2].map(|()| {
            let (x, y) = random.choice(PLACES).unwrap();
            Pointed::Moved(Point::new(x, y))
        });
        for pointed in [from, Pointed::Pressed(MouseButton::Left), to] {
            window.ui.pointed(pointed);
            window.answer(steps());
        }
        if random.u8(..4) == 0 {
            window.ui.typed(Typed::Key("escape".parse().unwrap()));
            window.answer(steps());
        }
        window.ui.pointed(Pointed::Released(MouseButton::Left));
        window.answer(steps());
    }
    window.settle();
    window.ui.layout
}

#[test]
fn drags_end_in_the_same_layout() {
    for seed in 0..40 {
        let mut lag = fastrand::Rng::with_seed(seed);
        let late = layout_after_drags(seed, || lag.usize(..4));
        assert_eq!(late, layout_after_drags(seed, || usize::MAX), "seed {seed}");
    }
}

#[test]
fn keys_for_a_pane_that_fails_to_open_reach_no_other() {
    let mut window = TestWindow::new();
    window.ui.run(Command::Action(Action::SplitRight));
    window.ui.effects.clear();
    window.keys("r m enter");
    window.ui.advance(window.ui.now + Duration::from_secs(60));
    window.ui.receive(ToViewer::Failed(ErrorCode::MachineUnavailable.with("down")));
    window.ui.receive(ToViewer::Synced);
    window.keys("l s enter");
    assert_eq!(window.inputs(), []);
    window.ui.advance(window.ui.now + Duration::from_secs(1));
    window.keys("a");
    assert_eq!(window.inputs().len(), 1);
    assert!(window.ui.messages.failures[1].text.contains("dropped"));
}
