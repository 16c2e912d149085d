//! When animated images wake the window.

use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{Bitmap, Image, ImageFrame, PixelSize, Placement, Playback};

use super::*;

const GAP: Duration = Duration::from_millis(100);

fn window_with_an_image(playback: Playback) -> TestWindow {
    let size = PixelSize { width: 1, height: 1 };
    let frame =
        |red| ImageFrame { bitmap: Bitmap::new(size, vec![red, 0, 0, 255]).unwrap(), gap: GAP };
    let image =
        Image { id: 1, frames: vec![frame(1), frame(2)], current: 0, playback, stands_for: None };
    let mut window = TestWindow::new();
    window.show(1, |_| {});
    let pane = window.ui.panes.get_mut(&SessionId::local(1)).unwrap();
    pane.screen.images.push(Placement::whole(Arc::new(image), 0, 0, size));
    window
}

/// Does what drawing a frame does, and gives the time until the window next wakes.
fn draw(ui: &mut Ui, least_gap: Duration) -> Option<Duration> {
    ui.animate_images(least_gap);
    ui.dirty = false;
    ui.screens_changed = false;
    ui.schedule().map(|due| due - ui.now)
}

#[test]
fn an_animation_redraws_only_screens_and_only_while_it_is_drawn() {
    let mut window = window_with_an_image(Playback::Forever);
    let ui = &mut window.ui;
    assert_eq!(draw(ui, 3 * GAP), Some(3 * GAP));
    assert_eq!(draw(ui, Duration::ZERO), Some(GAP));
    ui.advance(ui.now + GAP);
    assert!(ui.screens_changed && !ui.dirty);
    // The window is covered, and so does not draw.
    assert_eq!(ui.schedule(), None);

    assert_eq!(draw(ui, Duration::ZERO), Some(GAP));
    window.action(Action::NewTab);
    window.show(2, |_| {});
    assert_eq!(draw(&mut window.ui, Duration::ZERO), None);
}

#[test]
fn an_image_that_stands_still_has_no_timer() {
    let mut window = window_with_an_image(Playback::Stopped);
    assert_eq!(draw(&mut window.ui, Duration::ZERO), None);
}
