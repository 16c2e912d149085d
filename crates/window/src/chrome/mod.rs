//! Makes the [tree of nodes](crate::tree) from the window's state: the panes, the tab bar or the sidebar, and
//! whatever lies over them. It needs no font and no frame, since every label is measured in cells.

mod bar;
mod carried;
mod chips;
mod colors;
mod dialog;
mod machine_banner;
mod menu;
mod messages;
mod overlay;
mod pane;
mod row_details;
mod session_row;
mod sidebar;

use oriel_render::{Label, Rect, Rgba, label_cols, mix};
use oriel_screen::{Progress, Rgb};

use crate::regions::Navigation;
use crate::tree::{Control, Node, Part, Role, Shape};
use crate::ui::{Badge, Ui};
pub use colors::ChromeColors;

/// Describes the whole window. `navigation` is the last tree's bar or sidebar, if that is still right.
pub fn tree(ui: &Ui, navigation: Option<Node>) -> Node {
    let whole = Rect::new(0, 0, ui.view.size.width, ui.view.size.height);
    let parent = Node::new(Role::Window, ui.title(), whole);
    let mut builder = Builder { ui, colors: ui.appearance.chrome, parent };
    for area in &ui.view.geometry.panes {
        builder.pane(area);
    }
    builder.dividers();
    match (navigation, ui.navigation()) {
        (Some(unchanged), _) => builder.leaf(unchanged),
        (None, Navigation::Bar) => builder.bar(ui.view.regions.navigation),
        (None, Navigation::Sidebar { .. }) => builder.sidebar(ui.view.regions.navigation),
        (None, Navigation::Hidden) => builder.corner_light(),
    }
    builder.row_details();
    builder.messages();
    builder.overlay();
    builder.carried();
    builder.parent
}

struct Builder<'a> {
    ui: &'a Ui,
    colors: ChromeColors,
    /// The node to which parts are being added.
    parent: Node,
}

impl Builder<'_> {
    /// Adds a node, whose parts `fill` adds.
    fn node(&mut self, node: Node, fill: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.parent, node);
        fill(self);
        let filled = std::mem::replace(&mut self.parent, outer);
        self.leaf(filled);
    }

    fn leaf(&mut self, node: Node) {
        self.parent.parts.push(Part::Node(node));
    }

    fn shape(&mut self, shape: Shape) {
        self.parent.parts.push(Part::Shape(shape));
    }

    fn rect(&mut self, area: Rect, color: impl Into<Rgba>) {
        self.shape(Shape::Rect { area, color: color.into() });
    }

    fn rounded(&mut self, area: Rect, radius: u32, color: impl Into<Rgba>) {
        self.shape(Shape::Rounded { area, radius, color: color.into() });
    }

    fn outline(&mut self, area: Rect, radius: u32, thickness: u32, color: impl Into<Rgba>) {
        self.shape(Shape::Outline { area, radius, thickness, color: color.into() });
    }

    fn px(&self, logical: u32) -> i32 {
        self.ui.view.measures.px(logical) as i32
    }

    /// The width of so many cells.
    fn cols(&self, count: u32) -> i32 {
        (self.ui.view.measures.cell.width * count) as i32
    }

    fn width(&self, text: &str) -> i32 {
        self.cols(label_cols(text).min(u16::MAX.into()))
    }

    fn is_hovered(&self, control: Control) -> bool {
        self.ui.mouse.hover == Some(control)
    }

    /// Writes at the left of `room`, cut to fit, and returns the room that is left.
    fn write(&mut self, room: Rect, text: &str, label: Label) -> Rect {
        let cell = self.ui.view.measures.cell;
        let width = (self.width(text) as u32).min(room.width / cell.width * cell.width);
        if width > 0 {
            let y = room.y + (room.height as i32 - cell.height as i32) / 2;
            let role = Role::Text(Label { max_width: Some(width), ..label });
            self.leaf(Node::new(role, text, Rect::new(room.x, y, width, cell.height)));
        }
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

    /// The mark of a status, if it has one, and its colour. Each differs in shape as well.
    fn mark(&self, badge: Badge) -> (&'static str, Rgb) {
        let ChromeColors { faint, accent, warning, good, bad, .. } = self.colors;
        match badge {
            Badge::Idle | Badge::Interactive => ("", faint),
            Badge::Exited => ("■", faint),
            Badge::Running => ("▸", faint),
            Badge::Prompting => ("◇", warning),
            Badge::Working => ("◐", accent),
            Badge::Failed | Badge::NewlyFailed => ("✗", bad),
            Badge::LinkDown => ("⊘", warning),
            Badge::Rang => ("●", accent),
            Badge::Done => ("✓", good),
            Badge::Blocked => ("◆", warning),
        }
    }

    /// Puts a status at the left of `room`, or `placeholder` if there is nothing to report.
    fn badge(&mut self, room: Rect, badge: Badge, placeholder: &str) -> Rect {
        let (glyph, color) = self.mark(badge);
        let glyph = if glyph.is_empty() { placeholder } else { glyph };
        let rest = self.write(room, glyph, Label { bold: true, ..Label::new(color) });
        trim(rest, if glyph.is_empty() { 0 } else { self.px(7) }, 0)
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
        self.rect(track, line);
        self.rect(Rect { width: track.width * u32::from(percent.min(100)) / 100, ..track }, color);
    }
}

/// `area` without so many pixels at its left and right.
fn trim(area: Rect, left: i32, right: i32) -> Rect {
    Rect::between(area.x + left, area.y, area.right() - right, area.bottom())
}
