//! Describes the window's state as a scene: the tab bar, the panes, and whatever lies over them.
//!
//! Each frame is described from scratch, and the painter works out what has changed. Drawing a
//! control also records where it is, so the mouse always hits what the eye sees.

mod bar;
mod colors;
mod dialog;
mod menu;
mod messages;
mod overlay;
mod pane;

use std::sync::Arc;

use oriel_render::{Backdrop, Image, Label, Rect, Scene, mix};
use oriel_screen::{Progress, Rgb};

use crate::geometry::PaneArea;
use crate::ui::{Badge, Control, Ui};
use colors::ChromeColors;

/// Where things are in a frame that was just described.
#[derive(Default)]
pub struct Drawn {
    /// The controls and their areas, back to front.
    pub controls: Vec<(Rect, Control)>,
    /// Where typing shows, for an input method's popup.
    pub caret: Option<Rect>,
}

/// Describes the whole window.
pub fn window(ui: &Ui, scene: &mut Scene, image: Option<Arc<Image>>) -> Drawn {
    let mut canvas = Canvas::begin(ui, scene, image);
    for area in &ui.geometry.panes {
        canvas.pane(area);
    }
    for divider in &ui.geometry.dividers {
        canvas.scene.rect(divider.line, canvas.colors.line);
    }
    canvas.bar();
    canvas.messages();
    canvas.overlay();
    canvas.drawn
}

/// Describes one pane's text as the window shows it, for an agent. Menus and messages are left out:
/// they can show the clipboard, and sessions that the agent may not know of.
pub fn pane_alone(ui: &Ui, scene: &mut Scene, image: Option<Arc<Image>>, area: &PaneArea) {
    Canvas::begin(ui, scene, image).cells(area);
}

struct Canvas<'a> {
    ui: &'a Ui,
    scene: &'a mut Scene,
    colors: ChromeColors,
    drawn: Drawn,
}

impl<'a> Canvas<'a> {
    fn begin(ui: &'a Ui, scene: &'a mut Scene, image: Option<Arc<Image>>) -> Self {
        let backdrop = Backdrop {
            color: ui.colors.palette.background,
            opacity: ui.settings.window.opacity,
            image,
            image_opacity: ui.settings.window.background_image_opacity,
        };
        scene.begin(ui.size.width, ui.size.height, backdrop);
        Self { ui, scene, colors: ChromeColors::new(&ui.colors), drawn: Drawn::default() }
    }

    fn px(&self, logical: u32) -> i32 {
        self.ui.measures.px(logical) as i32
    }

    /// The width of so many cells.
    fn cols(&self, count: u32) -> i32 {
        (self.ui.measures.cell.width * count) as i32
    }

    fn width(&self, text: &str) -> i32 {
        self.scene.label_width(text) as i32
    }

    /// Records a control, and returns whether the pointer is over it.
    fn control(&mut self, area: Rect, control: Control) -> bool {
        self.drawn.controls.push((area, control));
        self.ui.mouse.hover == Some(control)
    }

    /// Writes at the left of `room`, cut to fit, and returns the room that is left.
    fn write(&mut self, room: Rect, text: &str, label: Label) -> Rect {
        let y = room.y + (room.height as i32 - self.ui.measures.cell.height as i32) / 2;
        let width =
            self.scene.label(room.x, y, text, Label { max_width: Some(room.width), ..label });
        trim(room, width as i32, 0)
    }

    fn text(&mut self, room: Rect, text: &str, color: Rgb) -> Rect {
        self.write(room, text, Label::new(color))
    }

    /// Writes at the right of `room`, and returns the room that is left, less a gap.
    fn text_right(&mut self, room: Rect, text: &str, color: Rgb) -> Rect {
        let width = self.width(text).min(room.width as i32);
        self.text(
            Rect::between(room.right() - width, room.y, room.right(), room.bottom()),
            text,
            color,
        );
        trim(room, 0, if text.is_empty() { 0 } else { width + self.cols(1) })
    }

    fn text_centred(&mut self, room: Rect, text: &str, color: Rgb) {
        self.text(trim(room, (room.width as i32 - self.width(text)).max(0) / 2, 0), text, color);
    }

    /// Draws a status at the left of `room`. Each differs in shape as well as in colour.
    /// `placeholder` is drawn when there is nothing to report, so that titles do not jump.
    fn badge(&mut self, room: Rect, badge: Badge, placeholder: &str) -> Rect {
        let ChromeColors { faint, accent, warning, good, bad, .. } = self.colors;
        let (glyph, color) = match badge {
            Badge::Idle | Badge::Interactive => {
                (placeholder, mix(faint, self.colors.background, 0.3))
            }
            Badge::Exited => ("■", faint),
            Badge::Running => ("▸", faint),
            Badge::Working => ("◐", accent),
            Badge::Failed => ("✗", bad),
            Badge::Rang => ("●", accent),
            Badge::Done => ("✓", good),
            Badge::Blocked => ("◆", warning),
        };
        let rest = self.text(room, glyph, color);
        trim(rest, self.px(7), 0)
    }

    /// Draws progress along the bottom of `area`.
    fn progress(&mut self, area: Rect, progress: Progress) {
        let ChromeColors { accent, warning, bad, line, .. } = self.colors;
        let track = Rect::between(area.x, area.bottom() - self.px(2), area.right(), area.bottom());
        let (color, percent) = match progress {
            Progress::Normal(percent) => (accent, percent),
            Progress::Paused(percent) => (warning, percent),
            Progress::Error(0) => (bad, 100),
            Progress::Error(percent) => (bad, percent),
            Progress::Indeterminate => (mix(line, accent, 0.5), 100),
        };
        self.scene.rect(track, line);
        self.scene
            .rect(Rect { width: track.width * u32::from(percent.min(100)) / 100, ..track }, color);
    }
}

/// `area` without so many pixels at its left and right.
fn trim(area: Rect, left: i32, right: i32) -> Rect {
    Rect::between(area.x + left, area.y, area.right() - right, area.bottom())
}
